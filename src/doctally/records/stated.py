"""Counts that the text states itself, as in "the trust employs 86 staff"."""

import re
from collections.abc import Iterator

from doctally.text.amounts import NUMBER_WORDS
from doctally.text.terms import terms

_FIGURE = re.compile(
    rf"(?i)(?<![\w.,$€£/#-])(\d{{1,3}}(?:,\d{{3}})+|\d{{1,12}}|{'|'.join(NUMBER_WORDS)})\)?(?: million| \(\d+\))?"
    rf"(?=[ -]([^\W\d][^,.;:|\n]{{0,45}}))"
)


def counts_in(text: str, start: int = 0) -> Iterator[tuple[int, list[str]]]:
    """Each figure but a year, with the terms of the four words after it. "-" stands for a word without one."""
    for found in _FIGURE.finditer(text, start):
        if not re.fullmatch(r"(19|20)\d\d", found[1]):
            figure = found[1].lower().replace(",", "")
            number = NUMBER_WORDS[figure] if figure in NUMBER_WORDS else int(figure)
            yield number, [term for word in found[2].split()[:4] for term in terms(word) or ["-"]]
