"""Counts that the text states itself, as in "the trust employs 86 staff"."""

import re
from collections.abc import Iterator

from doctally.text.amounts import NUMBER_WORDS
from doctally.text.dates import find_dates
from doctally.text.terms import MEASURES, terms

_FIGURE = re.compile(
    rf"(?i)(?<![\w.,$€£/#-])(\d{{1,3}}(?:,\d{{3}})+|\d{{1,12}}|{'|'.join(NUMBER_WORDS)})\)?(?: million| \(\d+\))?"
    rf"(?=[ -]([^\W\d][^,.;:|\n]{{0,45}}))"
)
_ANY_FIGURE = re.compile(rf"(?i)(?<![\w.,])(?:\d+(?:[.,]\d+)*|(?:{'|'.join(NUMBER_WORDS)})\b)")
_NUMBERING = re.compile(
    r"(?i)(?:\b(?:section|chapter|part|article|clause|annex|appendix|table|figure|page|phase|step|tier|no\.) |#)$"
)
_UNIT = re.compile(r"(?i) ?%|(?![km]\b)[a-z]|[:/]\d")


def counts_in(text: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Yield each figure but a year, with the terms of the next four words. A word without a term gives a dash."""
    for found in _FIGURE.finditer(text, start):
        if not re.fullmatch(r"(19|20)\d\d", found[1]) and not _is_numbering(text, found.start()):
            figure = found[1].lower().replace(",", "")
            number = NUMBER_WORDS[figure] if figure in NUMBER_WORDS else int(figure)
            yield number, [term for word in found[2].split()[:4] for term in terms(word) or ["-"]]


def figures_that_may_count(text: str, noun: str) -> Iterator[str]:
    """Yield the figures that are no date, price or measure, and do not number a section or one of the things."""
    dates = [range(start, end) for start, end, _ in find_dates(text)]
    for found in _ANY_FIGURE.finditer(text):
        before, after = text[: found.start()], text[found.end() :]
        named, following = re.search(r"\b([A-Z]\w*[^\Ws]) $", before), terms(" ".join(after.split()[:1]))[:1]
        is_a_name = _is_numbering(text, found.start()) or (named and terms(named[1]) == [noun])
        has_unit = before.endswith(tuple("$£€¥₹")) or _UNIT.match(after) or MEASURES.intersection(following)
        if not (is_a_name or has_unit or any(found.start() in date for date in dates)):
            yield found[0]


def _is_numbering(text: str, start: int) -> bool:
    return bool(_NUMBERING.search(text, max(start - 10, 0), start))
