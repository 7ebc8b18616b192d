"""How deep each list item lies, also where its list goes on in another column or on another page."""

from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.paragraphs import Paragraph

MAX_UNMARKED_LINES = 4  # of an item that has no bullet


class _Open(NamedTuple):
    family: str
    item: Paragraph


def unmarked_items(flow: Sequence[Paragraph | None], headings: Collection[Paragraph]) -> set[Paragraph]:
    """Short paragraphs set in under a colon: a list whose bullets are pictures, or are missing."""
    runs: list[list[Paragraph]] = []
    for above, paragraph in pairwise(flow):
        if not above or not paragraph or paragraph.marker or paragraph in headings:
            continue
        if above.text.endswith(":") and 1.5 * _slack(paragraph) < _shift(paragraph, above) < 60:
            runs.append([paragraph])
        elif runs and runs[-1][-1] is above and _stands_like(paragraph, above):
            runs[-1].append(paragraph)
    return {item for run in runs if len(run) > 1 and all(map(_could_be_item, run)) for item in run}


def _stands_like(paragraph: Paragraph, other: Paragraph) -> bool:
    return abs(_shift(paragraph, other)) < 2 and paragraph.style.size == other.style.size


def _could_be_item(paragraph: Paragraph) -> bool:
    first, last = paragraph.lines[0], paragraph.lines[-1]
    plain = not paragraph.style.mono and not paragraph.lead and not cues.label_of(paragraph.text)
    opens = not paragraph.text[0].islower() and paragraph.text[0] not in "(-"
    return plain and opens and len(paragraph.lines) <= MAX_UNMARKED_LINES and last.left > first.left - 1


class Nesting:
    """Gives each item, and the text between items, its level in reading order."""

    def __init__(
        self,
        flow: Sequence[Paragraph | None],
        sequences: Sequence[Sequence[Paragraph]],
        headings: Collection[Paragraph],
    ) -> None:
        self._open: list[_Open] = []
        sections, section = {}, 0
        for paragraph in flow:
            section += paragraph in headings
            sections[paragraph] = section
        self._next = {a: b for run in sequences for a, b in pairwise(run) if sections[a] == sections[b]}

    def close(self) -> None:
        self._open.clear()

    def item_level(self, item: Paragraph) -> int:
        in_sequence = [i for i, entry in enumerate(self._open) if self._next.get(entry.item) is item]
        family = self._open[in_sequence[0]].family if in_sequence else cues.marker_family(item.marker)
        peers = [i for i, entry in enumerate(self._open) if entry.family == family]
        aligned = [i for i in peers if abs(_shift(item, self._open[i].item)) < _slack(item)]
        moved = peers and self._open[-1].item.column is not item.column
        if in_sequence or aligned:
            del self._open[(in_sequence or aligned)[-1] :]
        elif moved and not any(abs(_shift(item, e.item)) < 4 * _slack(item) for e in self._open):
            del self._open[peers[0] :]
        else:
            self._close_unless(lambda top: self._goes_under(top, family, item))
        self._open.append(_Open(family, item))
        return len(self._open)

    def text_level(self, paragraph: Paragraph | None) -> int:
        """Return the level of text, or of a table (None), that belongs to an open item, and otherwise 0.

        It belongs to the item where it is indented, or where the item's numbering goes on after it.
        """
        self._close_unless(lambda top: bool(paragraph and 0.4 * _slack(paragraph) < _shift(paragraph, top.item) < 100))
        return len(self._open) + 1 if self._open else 0

    def _close_unless(self, holds: Callable[[_Open], bool]) -> None:
        while self._open and self._open[-1].item not in self._next and not holds(self._open[-1]):
            self._open.pop()

    @staticmethod
    def _goes_under(top: _Open, family: str, item: Paragraph) -> bool:
        shift = _shift(item, top.item)
        if abs(shift) >= _slack(item):
            return shift > 0
        return family != top.family and not cues.is_bullet(top.family)


def _shift(paragraph: Paragraph, other: Paragraph) -> float:
    """How far it starts to the right of the other: on the page, or each within its column."""
    on_page = paragraph.lines[0].left - other.lines[0].left
    return on_page if abs(on_page) < 90 else paragraph.indent - other.indent


def _slack(paragraph: Paragraph) -> float:
    return 0.7 * paragraph.style.size
