"""How deep each list item lies, also where its list goes on in another column or on another page."""

from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.pdf.paragraphs import Paragraph


class _Open(NamedTuple):
    family: str
    item: Paragraph


class Nesting:
    def __init__(self) -> None:
        self._open: list[_Open] = []

    def close(self) -> None:
        self._open.clear()

    def item_level(self, item: Paragraph) -> int:
        family = self._family(item.marker)
        peers = [i for i, entry in enumerate(self._open) if entry.family == family]
        aligned = [i for i in peers if abs(_shift(item, self._open[i].item)) < _slack(item)]
        in_sequence = [i for i in peers if _follows(self._open[i].item.marker, item.marker)]
        moved = peers and self._open[-1].item.column is not item.column
        if in_sequence or aligned:
            del self._open[(in_sequence or aligned)[-1] :]
        elif moved and not any(abs(_shift(item, e.item)) < 4 * _slack(item) for e in self._open):
            del self._open[peers[0] :]
        else:
            while self._open and not self._goes_under(self._open[-1], family, item):
                self._open.pop()
        self._open.append(_Open(family, item))
        return len(self._open)

    def text_level(self, paragraph: Paragraph) -> int:
        """Above 0 for text that is indented under an item, and so belongs to it."""
        while self._open and not 0.4 * _slack(paragraph) < _shift(paragraph, self._open[-1].item) < 100:
            self._open.pop()
        return len(self._open) + 1 if self._open else 0

    def _family(self, marker: str) -> str:
        """ "(i)" after "(h)" is a letter."""
        lettered = (e.family for e in self._open if _follows(e.item.marker, marker) and "a" in e.family.lower())
        return next(lettered, cues.marker_family(marker))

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


def _follows(marker: str, following: str) -> bool:
    one, other = marker.strip("()[]."), following.strip("()[].")
    if one.isdecimal() and other.isdecimal():
        return int(other) == int(one) + 1
    return len(one) == len(other) == 1 and one.isalpha() and ord(other) == ord(one) + 1
