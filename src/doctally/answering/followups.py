"""Make a follow-up stand alone. This is the only use of the chat's history."""

import re
from typing import TYPE_CHECKING

from doctally.answer import Answer
from doctally.language import keywords

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span, Token

_OPENER = re.compile(r"(?i)^(?:(?:and|so|then|ok|okay|also)\b[ ,]*)*(?:(?P<about>(?:what|how) about)\s+)?")
_QUESTION_WORD = re.compile(
    r"(?i)(?:\w+ )?(?:wh(?:at|o|om|ose|en|ere|ich|y)|how)\b|(?:is|are|was|were|does|do|did|has|have|can|will|list|name"
    r"|tell|give|show|count|describe|explain)\b"
)
_THOSE = re.compile(r"(?i)\bof (?:those|these|them)\b|(?<=^list )(?:them|those)\b")
_OF_THESE_THINGS = re.compile(r"(?i)\bof (?:these|those) (?:documents|files|pdfs)\b")
_ASKING = re.compile(
    r"(?i)^(?:[^,]*, )?(?:how many|list|name|which|what|who)(?: are| all| every| of| the)*\s+|(?: are there)?[?.]*$"
)
_THAT_ONE = re.compile(r"(?i)\b(?:that|this|the same) (?:one|project)\b")
_PERSONAL = {"he", "she", "him", "his", "her"}
_PRONOUNS = {"it", "its", "they", "them", "their", *_PERSONAL}


def standalone(question: str, previous: Answer, before: str, nlp: "Language") -> str:
    """`before` is the previous question. One that needs no context comes back unchanged."""
    opener = _OPENER.match(question)
    assert opener
    rest = question[opener.end() :]
    asked, topic = nlp(before), _topic(nlp(before))
    if _THOSE.search(rest) and not _OF_THESE_THINGS.search(rest):
        things = _ASKING.sub("", re.sub(r"(?i)\bevery (\w+)(?= (?:in|on|of|under|with)\b|\W*$)", r"\1s", before))
        things = re.sub(r"(?<=s) (?=(?:are|is|were|have|has|cost|start|end)\b)", " that ", things, count=1)
        things += " and" * (" that " in things and not rest.rstrip("?. ").endswith(("those", "them", "these")))
        return _THOSE.sub(lambda found: ("of the " if found[0].startswith("of") else "the ") + things, rest, 1)
    if not rest or topic is None:
        return question
    if _THAT_ONE.search(rest):
        resolved = _THAT_ONE.sub(lambda _: topic.text, rest, 1)
    elif pronoun := _loose_pronoun(nlp(rest)):
        who = previous.trace.get("extract") if re.match(r"(?i)who\b", before) else None
        is_person = pronoun.lower_ in _PERSONAL
        resolved = _replaced(pronoun, who if who and is_person else topic.text)
    elif opener[0] and not _QUESTION_WORD.match(rest):
        return _with_new_part(asked, topic, rest.rstrip("?. "))
    elif len(keywords(rest)) <= (1 if opener[0] else 0):
        resolved = f"{rest.rstrip('?. ')} for {topic.text}?"
    else:
        return question
    return resolved if _QUESTION_WORD.match(resolved) else f"What is {resolved.rstrip('?. ')}?"


def _topic(question: "Doc") -> "Span | None":
    """What the question is about: its last name, or else its last noun phrase."""
    phrases = [p for p in question.noun_chunks if p.root.pos_ != "PRON" and p[0].tag_ not in ("WDT", "WP", "WRB")]
    phrases = phrases or [p for p in question.noun_chunks if p.root.pos_ != "PRON"]
    named = [phrase for phrase in phrases if any(token.text[0].isupper() and token.i for token in phrase)]
    if not phrases:
        return None
    topic = (named or phrases)[-1]
    return question[topic.start : next((token.i for token in topic if token.tag_ == "POS"), topic.end)]


def _loose_pronoun(question: "Doc") -> "Token | None":
    """A pronoun with nothing before it in the question that it could stand for."""
    for token in question:
        if token.lower_ in _PRONOUNS and token.text != "IT":
            earlier = [t for t in question[: token.i] if t.pos_ in ("NOUN", "PROPN") and t.dep_.startswith("nsubj")]
            asked_for = [t for t in earlier if any(child.tag_ in ("WDT", "WP") for child in t.children)]
            dummy = token.lower_ == "it" and re.search(r"(?i)\bit (?:take|\w+) to \w+", question.text)
            return None if dummy or (len(earlier) > len(asked_for)) else token
    return None


def _replaced(pronoun: "Token", referent: str) -> str:
    doc = pronoun.doc
    before = doc.text[: pronoun.idx]
    if pronoun.tag_ != "PRP$":
        return before + referent + doc.text[pronoun.idx + len(pronoun) :]
    end = pronoun.head.i + 1 if pronoun.head.i > pronoun.i else min(pronoun.i + 2, len(doc))
    owned = doc[pronoun.i + 1 : end]
    return f"{before}the {owned.text} of {referent}{doc.text[owned.end_char :]}"


def _with_new_part(asked: "Doc", topic: "Span", part: str) -> str:
    """ "And for Leeds?" asks the same of something else; "and the budget?" something else of the same."""
    first = part.split()[0].lower() if part else ""
    preposition = next((t for t in reversed(asked) if t.lower_ == first and t.pos_ == "ADP"), None)
    if preposition is not None:
        return f"{asked.text[: preposition.idx]}{part}?"
    like_topic = any(c.isupper() or c.isdigit() for c in part) or set(keywords(part)) & set(keywords(topic.text))
    if like_topic or len(list(asked.noun_chunks)) == 1:
        return asked.text[: topic.start_char] + re.sub(r"(?i)^(?:for|in|of) ", "", part) + asked.text[topic.end_char :]
    return f"What is {part} of {topic.text}?"
