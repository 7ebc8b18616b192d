"""Ask a question again of something else, as "and for Leeds?" does."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from doctally.models.loading import Models
from doctally.question.grammar import AUXILIARIES, PREPOSITIONS, after_wh, is_attribute, subject_of
from doctally.text.words import STOP_WORDS, keywords

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

MAX_SPANS = 60
_FRAGMENT = re.compile(
    rf"(?i)(?:(?P<preposition>{'|'.join(PREPOSITIONS)}) )?(?P<article>(?:the|an?) )?"
    r"(?P<words>.+?)(?:(?P<one> ones?)|['’]s)?"
)


def with_new_part(before: str, part: str, models: Models) -> str:
    """The question, with the part in place of the words that are most like it."""
    question, fragment = models.nlp(before), _FRAGMENT.fullmatch(part)
    spans = list(_spans(question))[-MAX_SPANS:]
    if not fragment or not spans:
        return f"{before.rstrip('?. ')} {part}?"
    words, preposition = fragment["words"], (fragment["preposition"] or "").lower()
    if fragment["article"] and not preposition and is_attribute(words):
        spans = [span for span in spans if is_attribute(span.text)]
        if not spans:
            return f"What is {part} of {subject_of(question)}?"
    new, *olds = models.embedder.embed_queries([words, *(span.text for span in spans)])
    likeness = [
        float(new @ old) + _fit(span, words, preposition, bool(fragment["one"])) for span, old in zip(spans, olds)
    ]
    span = spans[likeness.index(max(likeness))]
    if preposition and preposition != _preposition_before(span) and not _is_parallel(span.text, words):
        return f"{before.rstrip('?. ')} {part}?"
    lead = before[: span.start_char]
    if fragment["article"] and not re.search(r"(?i)\b(?:the|an?|its|his|her|their) (?:\S+ )?$|['’]s $", lead):
        lead += fragment["article"].lower()
    return lead + words + before[span.end_char :]


def _spans(question: "Doc") -> "Iterator[Span]":
    ends = [token.i for token in question[after_wh(question) :] if _is_content(token)]
    for first in ends:
        for last in ends:
            is_short = last - first < 3 and all(map(_is_content, question[first : last + 1]))
            is_clause = any(token.tag_ in ("WP", "WRB") for token in question[first:last])
            if first <= last and not is_clause and (is_short or (_opens(question[first]) and _closes(question[last]))):
                yield question[first : last + 1]


def _is_content(token: "Token") -> bool:
    is_function = token.lower_ in STOP_WORDS | AUXILIARIES | PREPOSITIONS and (token.is_lower or not token.i)
    return token.lower_ in ("he", "she") or not (is_function or token.text in ("?", ",", "."))


def _opens(token: "Token") -> bool:
    if not token.i or not _is_content(before := token.nbor(-1)):
        return True
    return bool(before.whitespace_) and before.is_lower and (not token.is_lower or before.pos_ == "VERB")


def _closes(token: "Token") -> bool:
    if token.i + 1 == len(token.doc) or not _is_content(after := token.nbor()):
        return True
    return bool(token.whitespace_) and after.is_lower and (not token.is_lower or after.pos_ == "VERB")


def _preposition_before(span: "Span") -> str:
    found = re.search(r"(\w+) (?:(?:the|an?) )?$", span.doc.text[: span.start_char].lower())
    return found[1] if found else ""


def _shape(text: str) -> str:
    """Return the pattern of the text's letters: "a" for "red car", "A" for "New York", "A #0" for "Keynote #12"."""
    kinds = "".join("0" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in text)
    return re.sub(r"a+(?: a+)*|A+a*(?: A+a*)*|0+", lambda run: run[0][0], kinds)


def _is_parallel(old: str, new: str) -> bool:
    return (_shape(old) == _shape(new) != "a") or bool(set(keywords(old)) & set(keywords(new)))


def _fit(span: "Span", words: str, preposition: str, keeps_noun: bool) -> float:
    """Score the span as the words to replace, by all but its meaning. "The red one" keeps the noun after it."""
    ends_in_noun = _closes(span[-1]) and span[-1].is_lower and span[-1].is_alpha
    # "The solar project" replaces "the wind project", and not just its noun, however alike the two are.
    is_only_the_noun = not _opens(span[0]) and set(keywords(span.text)) < set(keywords(words))
    return (
        0.3 * (bool(preposition) and preposition == _preposition_before(span))
        + 0.2 * (_shape(span.text) == _shape(words))
        + 0.15 * (words.islower() == span.text.islower())
        + 0.2 * _opens(span[0])
        - 0.1 * is_only_the_noun
        + (-0.4 * ends_in_noun if keeps_noun else 0.2 * _closes(span[-1]))
        - 0.2 * (span[0].pos_ == "VERB" and span[0].is_lower)
        - 0.2 * (not is_attribute(words) and any(is_attribute(token.text) for token in span))
        - 0.02 * abs(len(span.text.split()) - len(words.split()))
        + 0.1 * span.end / len(span.doc)
    )
