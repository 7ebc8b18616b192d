"""Find the characters that a line strikes out, and close the gaps that deleted text leaves."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pypdfium2

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Word, bounds, text_of, turned
from doctally.reading.pdf.lines import split_at_gaps
from doctally.reading.pdf.visibility import CLEAR, Camera

BAND = (0.3, 0.68)  # of a word's box from its top; an underline lies below the baseline, at 0.8
OVERHANG = 1.0  # in font sizes; a line that reaches further past its words may be a rule
DARK = 110  # levels of 255 by which such a line must differ from its ground
MIN_SHARE = 0.12  # of its length, which must cross words


class Deleted(Word):
    """A word that is struck out or covered. It keeps its place until its line has been put together."""

    __slots__ = ()


@dataclass
class Strikes:
    """Finds the text on a page that is struck out. Its boxes lie on the unrotated page."""

    strokes: Sequence[Box]
    areas: list[Box]  # of struck text: those that annotations mark, and then those that strokes cross
    camera: Camera
    found: list[Box] = field(default_factory=list)  # the strokes that struck something, and so are no rules

    def characters(self, textpage: pypdfium2.PdfTextPage, by_direction: dict[int, list[Word]]) -> set[int]:
        for direction, words in by_direction.items():
            if direction >= 0 and self.strokes:
                self.areas += self._struck_areas(words, direction)
        struck = set()
        for index in range(textpage.count_chars() if self.areas else 0):
            box = self.camera.character_box(textpage, index)
            if any(area.holds(box) for area in self.areas):
                struck.add(index)
        return struck

    def _struck_areas(self, words: list[Word], direction: int) -> Iterator[Box]:
        size = self.camera.width, self.camera.height
        words = sorted(words, key=lambda word: word.top)
        tops, tallest = [word.top for word in words], max((word.height for word in words), default=0)
        lines = [turned(stroke, direction, *size) for stroke in self.strokes]
        for stroke, line in zip(self.strokes, lines):
            if line.width < 2 * line.height:
                continue
            near = words[bisect_left(tops, line.middle - tallest) : bisect_right(tops, line.middle)]
            crossed = [word for word in near if _crosses(line, word)]
            if not crossed:
                continue
            fits = _fits(line, crossed)
            if not fits and not _strikes_row(line, crossed, lines):
                continue
            parts = [Box(max(w.left, line.left), w.top, min(w.right, line.right), w.bottom) for w in crossed]
            areas = [turned(part, -direction, *(size[::-1] if direction % 2 else size)) for part in parts]
            if shown := [area for area in areas if self._contrast(area, direction) > (CLEAR if fits else DARK)]:
                self.found.append(stroke)
                yield from shown

    def _contrast(self, area: Box, direction: int) -> float:
        """How plainly a line shows behind the middle of a word. It may be white, covered or switched off."""
        patch = np.rot90(self.camera.crop(self.camera.ground, area), -direction).astype(int)
        middle = patch[int(0.2 * len(patch)) : int(0.75 * len(patch)) + 1]
        return float(np.median(np.ptp(middle, axis=0).max(axis=1))) if middle.size else 0.0


def _crosses(line: Box, word: Word) -> bool:
    at_height = BAND[0] < (line.middle - word.top) / word.height < BAND[1] and line.height < 0.5 * word.height
    return at_height and word.overlap_x(line) > min(0.35 * word.height, 0.6 * word.width)


def _fits(line: Box, crossed: list[Word]) -> bool:
    """Whether it starts and ends with its words."""
    extent = bounds(crossed)
    return max(extent.left - line.left, line.right - extent.right) < OVERHANG * extent.height


def _strikes_row(line: Box, crossed: list[Word], lines: list[Box]) -> bool:
    """Whether the line strikes out a whole row.

    A chart's grid line or a table's rule does not: it has others of its length, and meets a label only by chance.
    """
    if sum(word.overlap_x(line) for word in crossed) < MIN_SHARE * line.width:
        return False
    cells = split_at_gaps(sorted(crossed, key=lambda word: word.left))
    alike = sum(abs(other.left - line.left) < 1 and abs(other.right - line.right) < 1 for other in lines)
    on_one_baseline = np.ptp([word.bottom for word in crossed]) < 2
    return bool(on_one_baseline) and (alike < 3 or (len(cells) > 1 and any(map(str.isalpha, text_of(crossed)))))


def without_deleted(words: list[Word]) -> list[Word]:
    """Return the live words. A neighbour takes up each deleted word's room, or the gap would seem to end a cell."""
    deleted = [word for word in words if isinstance(word, Deleted)]
    if not deleted:
        return words
    runs = [line.words for line in split_at_gaps(_overtyping_in_place(words, deleted))]
    kept = []
    for run, following in pairwise([*runs, []]):
        live = _closed_up(run)
        next_is_gone = bool(following) and following[0].is_level_with(run[0]) and not _live(following)
        is_marker = bool(live) and cues.marker_of(text_of(live)) == text_of(live) and live[0] is run[0]
        is_figure = bool(live) and live[-1].text[-1].isdigit()
        if not (is_marker and not is_figure and (len(live) < len(run) or next_is_gone)):  # a deleted item's bullet
            kept += live
    return kept


def _overtyping_in_place(words: list[Word], deleted: Sequence[Word]) -> list[Word]:
    """What is typed over a word is often drawn last, but belongs where that word was."""
    for word in _live(words):
        if old := next((old for old in deleted if old.holds(word)), None):
            word.order, word.glued = old.order - 0.5 + word.order * 1e-7, old.glued
            old.left = max(old.left, min(word.right, old.right))
    return sorted(words, key=lambda word: word.order)


def _closed_up(run: list[Word]) -> list[Word]:
    live: list[Word] = []
    spaced = False
    for word in run:
        if isinstance(word, Deleted):
            spaced = spaced or not word.glued
            if live:
                live[-1].right = max(live[-1].right, word.right)
        else:
            word.glued = word.glued and (not spaced or word.text[0] in ".,;:!?)")
            word.left = word.left if live else min(word.left, run[0].left)
            live.append(word)
            spaced = False
    return live


def _live(words: list[Word]) -> list[Word]:
    return [word for word in words if not isinstance(word, Deleted)]
