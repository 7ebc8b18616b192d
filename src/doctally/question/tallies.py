"""A question, taken apart: what to count, on which conditions, and what to compute from it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from doctally.question.comparisons import Comparison, take_comparisons
from doctally.question.computation import COUNT, SMALL_NUMBER, Aggregate, take_aggregate, whole_number
from doctally.question.filler import without_filler
from doctally.question.roles import Word, read_words
from doctally.text.kinds import EntityKind
from doctally.text.terms import GENERAL_NOUNS, is_plural, kind_of_noun, terms

# How plainly a question asks for a tally. "Who wrote it?" and "What is on the agenda?" may have one answer or many.
Cue = Literal["count", "list", "which", "open"]


@dataclass
class TallyQuestion:
    text: str  # without filler
    cue: Cue
    noun: str  # as typed: "backend projects"
    head: str  # the term of its last word
    kind: EntityKind | None  # of the things that the noun stands for
    words: list[Word]
    comparisons: list[Comparison]
    any_comparison: bool  # they are joined by "or"
    aggregate: Aggregate | None
    hints: set[str]
    expected: int | None  # "the four switches"

    @cached_property
    def terms(self) -> set[str]:
        return {word.term for word in self.words}

    @cached_property
    def telling(self) -> list[Word]:
        """The words that say more than the noun does."""
        return [word for word in self.words if not word.idle and word.role != "head"]

    @cached_property
    def form(self) -> str:
        """How it is worded.

        That hints at whether its further words pick some things, or only say which set is meant.
        """
        return next((form for form, pattern in _FORMS.items() if re.search(pattern, self.text.lower())), self.cue)

    @property
    def names_no_set(self) -> bool:
        """Whether it names no set of things. "Who chaired it?" and "What is the highest fee?" are mostly look-ups."""
        if self.aggregate and self.aggregate.operation in ("largest", "smallest"):
            return self.noun in ("items", self.aggregate.subject)
        return self.cue == "open"

    @property
    def is_literal(self) -> bool:
        """Whether it asks for the very words, whatever they mean."""
        return "in name" in self.hints or bool(
            re.search(r"(?i)\b(?:mention|contain|words?\b|titled|called|named)", self.text)
        )

    @property
    def is_bare(self) -> bool:
        """Whether it names the things and says nothing else."""
        return not (self.telling or self.comparisons or self.aggregate) and self.cue != "open"

    @property
    def wants_all_entities(self) -> bool:
        """Whether it asks for every entity of a kind, as "List all people" means everybody who is named anywhere."""
        return self.is_bare and self.head in GENERAL_NOUNS and self.kind != "projects"


_OPENING = re.compile(r"(?i)^(?:(?:i want|i need|i'd like|to know|tell me|and|so)\b,? ?)+")
_AGAIN = re.compile(
    r"(?i)(?<=[?.]) +(?:please )?(?:list|name|give)\b.*|,? and (?:list|name) them\b.*|,? and (?:what|who) are they"
)
_GIVE = "give|show|get|make|provide|find|extract|identify"
_CUES: dict[Cue, re.Pattern[str]] = {
    "count": COUNT,
    "list": re.compile(
        rf"""(?ix) ^(?:{_GIVE}) (?:\ me|\ us)? (?:\ an?|\ the)? (?:\ full|\ complete)? \ list\ of
        | ^(?:list|enumerate|name(?!\ of))\b
        | ^(?:{_GIVE}) (?:\ me|\ us)? (?=\ (?:all|every|each|the\ (?:name|title)|(?:\w+\ ){{0,4}}\w+s\b))
        | ^(?=all\ )
        | \b(?:what|which|who)\ (?:are|were)(?=\ all\b)"""
    ),
    "which": re.compile(
        r"""(?ix) ^who\ (?:are|were)\b | \b(?:which|what)(?:\ (?:are|were))?\b
        | ^(?=(?!what|who|is|was|does|has)\w+s\ (?:with|in|under|that|over|by)\ )"""
    ),
}
# These name no noun, and may well have several answers.
_WHO = re.compile(r"(?i)^who (?=(?:is|was|are|were|sits?|has) (?!the |a |all )|(?!is|was|are|were)\w+[^s] |else)")
_WHAT = re.compile(
    r"""(?ix) ^what (?=['’]s\ (?:on|in|under)\ | \ (?:is|was|comes?|goes)\ (?:on|in|under|out|\w+ed)\ | \ has\ to
    | \ (?:does|do)\ .*\ (?:include|contain|cover|need|offer|consist\ of)\W*$ | \ \w+ed\b
    | \ (?:was|will\ be)\ done | \ is\ .*\ responsible\ for)"""
)
_HINTS = {
    "distinct": r"different|distinct|unique|separate|(?:kinds|types|sorts) of",
    "whole": r"in total|altogether|in all|overall|total|combined|across|together|both|including",
    "main": r"main|top[- ]level|major|principal",
    "numbered": r"numbered|lettered",
    "listed": r"listed|mentioned|named|described|featured|included|shown|given|defined|identified|covered|appears?",
    "in name": r"in (?:the|its|their)(?: \w+)? (?:names?|titles?|wording)|titles? (?:mention|contain)\w*",
}
_FORMS = {
    "how many of": r"(?:many|which) of ",
    "which": r"\bwhich\b",
    "what": r"^what",
    "who": r"^who",
    "does it have": r"\b(?:does|do|did)\b",
    "are there": r" there\b",
}
_AMONG = re.compile(r"(?i)^(?:out of|of|among) (?:all )?the ([^,]+), (which|how many) (?:ones )?")
_INCLUDING = re.compile(r"(?i), (?:including|counting)\b[^?]*|, \w+ included\b| \(including [^)]*\)")
_SINGULAR_AND_VERB = re.compile(r" \w*[^s ] \w+s (?:an?|the|[A-Z]\w*)\b")
_SEVERAL = re.compile(r"(?i)(?:types|kinds) of|^what (?:work|information|correspondence|equipment) ")
_EXPECTED = re.compile(rf"(?i)\W*(?:(?:all|the|of) )*({SMALL_NUMBER}) (?=[a-z])")


def parse_tally(text: str) -> TallyQuestion | None:
    """None where the question plainly asks for no count, list or computation."""
    plain = _OPENING.sub("", without_filler(_OPENING.sub("", text.strip())))
    rest, aggregate = take_aggregate(_AGAIN.sub("", _AMONG.sub(r"\2 of the \1 ", plain)))
    if not (cued := _take_cue(rest, insists=bool(aggregate or _AGAIN.search(plain)))):
        return None
    return _tally_of(plain, *cued, aggregate)


def parse_things(phrase: str) -> TallyQuestion | None:
    """Parse a bare noun phrase, such as "the open risks", as a question for them. None where it names one thing."""
    rest, aggregate = take_aggregate(phrase)
    cued = _take_cue(rest, insists=True) if aggregate else ("which", rest)
    return cued and _tally_of(phrase, *cued, aggregate)


def _tally_of(plain: str, cue: Cue, rest: str, aggregate: Aggregate | None) -> TallyQuestion | None:
    """`plain` is the text without filler, and `rest` is that from its noun on."""
    rest, comparisons, any_comparison = take_comparisons(_INCLUDING.sub(" , ", rest).replace("at least one", "a"))
    expected = _EXPECTED.match(rest)
    rest = re.sub(r"(?i)^\W*everything\b", "items", rest[expected.end() if expected else 0 :])
    noun, words = read_words(re.sub(r"(?i)top[- ]level", "main", rest))
    head = "".join(terms(noun)[-1:]) or "item"
    if cue == "which" and not is_plural(noun.rpartition(" ")[2]) and not _SEVERAL.search(plain):
        return None
    return TallyQuestion(
        plain,
        cue,
        noun or "items",
        head,
        "people" if re.match(r"(?i)who\b", plain) else kind_of_noun(noun),
        words,
        comparisons,
        any_comparison,
        aggregate,
        _hints_in(plain),
        whole_number(expected[1]) if expected else None,
    )


def parse_conditions(text: str) -> TallyQuestion:
    """Parse conditions without a noun, as a follow-up has them: "are in York and end in 2026"."""
    rest, comparisons, any_comparison = take_comparisons(text)
    _, (_, *words) = read_words(f"items that {rest}")
    return TallyQuestion(
        text, "list", "items", "item", None, words, comparisons, any_comparison, None, _hints_in(text), None
    )


def _hints_in(text: str) -> set[str]:
    return {hint for hint, pattern in _HINTS.items() if re.search(rf"(?i)\b(?:{pattern})\b", text)}


def _take_cue(text: str, insists: bool) -> tuple[Cue, str] | None:
    """Return the cue, and the question from its noun on. `insists` says that it surely asks for several things."""
    if found := _WHO.match(text) or (insists and re.match(r"(?i)who (?!are|were)", text)):
        return "list" if insists else "open", f"people {text[found.end() :]}"
    if found := _WHAT.match(text):
        return "list" if insists else "open", f"items {re.sub(r'^.s', 'is', text[found.end() :])}"
    for cue, pattern in _CUES.items():
        if found := pattern.search(text):
            before = text[: found.start()]
            rest = f"{text[found.end() :]} , {before[:1].lower()}{before[1:]}"
            if cue == "which" and not insists and _SINGULAR_AND_VERB.match(rest):
                return None  # "which body maintains the index"
            nameless = found[0].lower().startswith("who") and not any(map(is_plural, re.findall(r"\w+", rest)[:5]))
            return "list" if insists and cue == "which" else cue, "people " * nameless + rest
    return None
