"""A question, taken apart: what to count, on which conditions, and what to compute from it."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from doctally.indexing.mentions import EntityKind
from doctally.language import STOP_WORDS
from doctally.tally.computation import COUNT, SMALL_NUMBER, Aggregate, take_aggregate, whole_number
from doctally.tally.conditions import Condition, take_conditions
from doctally.tally.terms import DOCUMENT_NOUNS, GENERAL_NOUNS, STATE_TERMS, is_plural, kind_of, terms


class Word(NamedTuple):
    text: str
    term: str
    exact: bool  # quoted, capitalised, a number or a status: a value that must be honoured
    negated: bool
    joint: str  # "and" or "or" where one stands before it; "" inside a phrase; otherwise " "

    @property
    def names_document(self) -> bool:
        return self.term in DOCUMENT_NOUNS and not self.exact and not self.text.endswith(("ed", "ing"))


@dataclass
class TallyQuestion:
    text: str
    cue: Literal["count", "list", "which"]  # how plainly it asks for a tally
    noun: str  # as typed: "backend projects"
    head: str  # the term of its last word
    words: list[Word]
    conditions: list[Condition] = field(default_factory=list)
    aggregate: Aggregate | None = None
    hints: set[str] = field(default_factory=set)
    expected: int | None = None  # "the four switches"
    any_condition: bool = False  # they are joined by "or"

    @property
    def kind(self) -> EntityKind | None:
        return kind_of(self.head)

    @property
    def wants_all_entities(self) -> bool:
        """ "List all people" means everybody who is named anywhere."""
        bare = all(word.term == self.head or word.names_document for word in self.words)
        return (
            bare and self.head in GENERAL_NOUNS and self.kind != "projects" and not (self.conditions or self.aggregate)
        )


_POLITE = re.compile(
    r"(?i)^(?:(?:please|can you|could you|would you|i want|i need|i'd like|to know|tell me|and|so)\b,? ?)+"
)
_LIST = re.compile(
    r"(?i)^(?:(?:give|show|get|make|provide)(?: me| us)?"
    r"(?: an?| the)?(?: full| complete)? list of|list|enumerate"
    r"|name(?! of)"
    r"|(?:give|show|find|get|extract|identify)(?: me| us)?(?= (?:all|every|each|the (?:\w+ ){0,3}\w+s\b|the "
    r"(?:name|title)|\w+s\b))|(?=all ))"
    r"|\b(?:what|which|who) (?:are|were)(?= all\b)"
)
_WHICH = re.compile(
    r"(?i)\b(?:which|what)(?: (?:are|were))?\b|^who (?:are|were)\b|^(?=\w+s (?:with|in|under|that|over|by) )"
)
_WHO = re.compile(
    r"(?i)^who (?=(?:is|was|are|were|sits?) (?:on|in|mentioned|named|listed|present|absent)\b|attended|else)"
)
_AGAIN = re.compile(
    r"(?i)(?<=[?.]) +(?:please )?(?:list|name|give)\b.*|,? and (?:list|name) them\b.*|,? and (?:what|who) are they"
)
_HINTS = {
    "distinct": r"different|distinct|unique|separate",
    "whole": r"in total|altogether|in all|overall|total|combined|across|together|both",
    "main": r"main|top[- ]level|major|principal",
    "numbered": r"numbered|lettered",
    "listed": r"listed|mentioned|named|described|featured|included|shown|given|defined|identified"
    r"|covered|appears?|there",
    "in_name": r"in (?:the|its|their)(?: \w+)? (?:names?|titles?)",
}
_IDLE = re.compile(
    r"(?i)\b(?:(?:this|the|these|all|my|our|each) (?:documents?|pdfs?|files?|text|library)"
    r"|(?:this|these)(?: [a-z]+)? \w+(?=\W*(?:$|,)| (?:has|have|describe|list))|every|each|already|still"
    r"|currently|exactly|individual"
    r"|mentions?|mentioning|contains?|containing|under|out|up|get|got|come|comes"
    r"|falls?(?! \d)"
    r"|(?:names?|titles?) of(?= \w)|the word|everything|anything)\b"
)
_INCLUDING = re.compile(r"(?i), (?:including|counting)\b[^?]*|, \w+ included\b")
_SINGULAR_AND_VERB = re.compile(r" \w*[^s ] \w+s (?:an?|the|[A-Z]\w*)\b")
_NEGATION = {"not", "no", "without", "except", "excluding", "non", "never", "outside", "besides", "n't"}
_TOKEN = re.compile(r"""["“]([^"“”]+)["”]|n['’]t\b|[^\W_]+?(?=n['’]t\b)|[^\W_]+(?:\.\d+)*(?:['’]s)?|[,;(]""")


def parse_tally(text: str) -> TallyQuestion | None:
    """None where the question plainly asks for no count, list or computation."""
    plain = _POLITE.sub("", text.strip())
    repeated = bool(_AGAIN.search(plain))
    rest, aggregate = take_aggregate(_AGAIN.sub("", plain))
    rest = re.sub(r"(?i)^who ", "which people ", rest) if repeated else _WHO.sub("which people ", rest)
    cues = {"count": COUNT.search(rest), "list": _LIST.search(rest), "which": _WHICH.search(rest)}
    cue, found = next(((cue, found) for cue, found in cues.items() if found), ("", None))
    if not found:
        return None
    rest = f"{rest[found.end() :]} , {rest[: found.start()]}"
    if cue == "which" and _SINGULAR_AND_VERB.match(rest) and not aggregate:
        return None  # "which body maintains the index": a verb, and no plural
    if re.match(r"(?i)who\b", found[0]) and not any(map(is_plural, rest.split()[:5])):
        rest = f"people {rest}"
    included = _INCLUDING.search(rest)
    rest, conditions, any_condition = take_conditions(_INCLUDING.sub(" , ", rest))
    hints = {hint for hint, pattern in _HINTS.items() if re.search(rf"(?i)\b(?:{pattern})\b", plain)}
    rest = re.sub(
        rf"(?i)\b(?:{'|'.join(_HINTS.values())})\b", "the", _IDLE.sub("the", re.sub(r"(?i)other than", "not", rest))
    )
    hints |= {"whole"} if included else set()
    expected = re.match(rf"(?i)\W*(?:(?:all|the|of) )*({SMALL_NUMBER}) (?=[a-z])", rest)
    noun = _noun(rest[expected.end() :] if expected else rest)
    if cue == "which" and not (aggregate or repeated or (noun and is_plural(noun[-1]))):
        return None
    question = TallyQuestion(text, "list" if repeated and cue == "which" else cue, " ".join(noun) or "items", "", [])  # type: ignore[arg-type]
    question.head, question.words = (
        "".join(terms(question.noun)[-1:]),
        _words(rest[expected.end() :] if expected else rest),
    )
    question.conditions, question.any_condition, question.aggregate, question.hints = (
        conditions,
        any_condition,
        aggregate,
        hints,
    )
    question.expected = whole_number(expected[1]) if expected else None
    return question


def _noun(rest: str) -> list[str]:
    """The first phrase, up to its plural: "past performance projects" of "...projects are listed"."""
    rest = re.sub(r"(?i)\b(?:kinds|types|sorts|sets) of\b", "", rest)
    phrase: list[str] = []
    for word in re.findall(r"[^\W_][\w'’/.-]*\w|\w|[,;?]", rest):
        if word.lower() in STOP_WORDS - {"and", "or"} or word in ",;?" or (word in ("and", "or") and not phrase):
            if phrase:
                break
        elif phrase and is_plural(phrase[-1]) and not (is_plural(word) and phrase[-1][0].isupper()):
            break
        else:
            phrase.append(word)
    return phrase[:-1] if phrase[-1:] in (["and"], ["or"]) else phrase


def _words(rest: str) -> list[Word]:
    words: list[Word] = []
    negated, joint = False, " "
    rest = re.sub(r"(?i)\b(?:not counting|leave out|leaving out)\b", "not", rest)
    rest = re.sub(r"(?i)\b(in|on|under|behind|called) (progress|hold|way|schedule|off)\b", r'"\1 \2"', rest)
    shouting = rest.isupper() or rest.istitle()
    for token in _TOKEN.finditer(rest):
        text, lower = token[1] or token[0], token[0].lower().replace("’", "'")
        own = ["aa"] if text == "A" else terms(text)
        if lower in _NEGATION:
            negated, joint = True, joint or " "
        elif not own:
            joint = lower if lower in ("and", "or") else joint or (" " if lower not in ("of", "the") else "")
            negated = negated and lower not in ("and", "but", ",", "that", "which")
        for term in own if lower not in _NEGATION else []:
            exact = bool(token[1]) or (not text.islower() and not shouting) or term in STATE_TERMS
            words.append(Word(text, term, exact, negated, joint))
            joint = ""
    return words
