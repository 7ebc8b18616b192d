"""Words -> lines -> rows of lines that stand level with each other."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import TypeVar

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Piece, Word, bounds
from doctally.reading.pdf.repair import repair_words

# Gaps, in font sizes.
CELL_GAP = 0.9  # wider than a space: the next cell or column
MONO_CELL_GAP = 1.5
SPACE_GAP = 0.5  # what was drawn at another time must be this close to join a line
MARKER_GAP = 4.5
CURRENCY_GAP = 12  # accounts set the sign at the far left of its cell
CURRENCY_SIGNS = ("$", "€", "£", "¥")

B = TypeVar("B", bound=Box)


def build_lines(words: Iterable[Word], dots: Sequence[Box] = ()) -> list[Line]:
    """Lines, each with its bullet or number, whether that is typed or drawn."""
    rows = rows_of(split_at_gaps(words))
    lines = [Line(repair_words(line.words)) for row in rows for line in _joined(row)]
    lines = [line for line in lines if line.text.strip("_")]
    return [_with_drawn_bullet(line, dots) for line in lines] if dots else lines


def split_at_gaps(words: Iterable[Word]) -> list[Line]:
    """Runs of words that were drawn one after the other, side by side."""
    runs: list[list[Word]] = []
    for word in words:
        if runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Line(run) for run in runs]


def rows_of(boxes: Iterable[B]) -> list[list[B]]:
    """Group the boxes into rows, from top to bottom, each of which runs from left to right."""
    rows: list[list[B]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if rows and box.is_level_with(rows[-1][0]) and box.is_level_with(rows[-1][-1]):
            rows[-1].append(box)
        else:
            rows.append([box])
    return [sorted(row, key=lambda box: box.left) for row in rows]


def one_line(row: Sequence[Line]) -> Line:
    return row[0] if len(row) == 1 else Line([word for line in row for word in line.words])


def clean_breaks(rows: Sequence[Sequence[Piece]]) -> list[bool]:
    """For each row: was everything above it drawn before anything from it on?

    Columns and table cells are drawn one at a time, so no clean break runs through the middle of them.
    """
    latest = accumulate((max(piece.last for piece in row) for row in rows), max)
    earliest = list(accumulate((min(piece.first for piece in row) for row in reversed(rows)), min))[::-1]
    return [True, *(above < below for above, below in zip(latest, earliest[1:]))]


def row_breaks(rows: Sequence[Sequence[Line]]) -> list[bool]:
    """The clean breaks of a table, whose links, titles or wrapped cells may have been drawn after the rest."""
    main = max(_passes([line for row in rows for line in row]), key=len)
    in_main, extent = set(map(id, main)), bounds(main)
    kept = [
        [line for line in row if id(line) in in_main or not extent.top < line.middle < extent.bottom] for row in rows
    ]
    breaks = [*clean_breaks([row for row in kept if row]), True]
    return [breaks[at] for at in accumulate(map(bool, kept[:-1]), initial=0)]


def _passes(lines: list[Line]) -> list[list[Line]]:
    """The lines as they were drawn, cut wherever the pen goes back up to a row that it had finished."""
    drawn = sorted(lines, key=lambda line: line.first)
    passes, finished = [drawn[:1]], -math.inf
    for last, line in pairwise(drawn):
        if line.middle < finished:
            passes.append([])
            finished = -math.inf
        elif max(line.right, line.left + 3 * line.height) < last.left and line.top > last.middle:
            finished = last.bottom  # back to the left, for the next row
        passes[-1].append(line)
    return passes


def _follows(last: Word, word: Word) -> bool:
    size = max(last.style.size, word.style.size)
    reach = size * (MONO_CELL_GAP if word.style.mono else CELL_GAP)
    if last.text[-1] in "0123456789)" and word.text[0] in "0123456789$€£¥" and not word.style.mono:
        reach = SPACE_GAP * size  # two figures are two cells sooner than two words are
    near = last.left - 0.3 * size <= word.left < last.right + reach
    return near and abs(word.bottom - last.bottom) < 0.62 * size


def _belongs_to(last: Line, line: Line) -> bool:
    gap, size = line.left - last.right, min(last.style.size, line.style.size)
    if last.text in CURRENCY_SIGNS and cues.is_number(line.text):
        return gap < CURRENCY_GAP * size
    if cues.marker_of(last.text) == last.text and not cues.is_number(line.text):
        drawn_together = 0 < line.first - last.last < 12  # "30.0" may be a figure in the column beside
        return gap < MARKER_GAP * line.style.size and (
            drawn_together or not cues.is_number(last.text) or last.text[-1] in ".)"
        )
    return -size < gap < SPACE_GAP * size


def _joined(row: list[Line]) -> list[Line]:
    lines = row[:1]
    for line in row[1:]:
        if _belongs_to(lines[-1], line):
            line.words[0].glued = abs(line.left - lines[-1].right) < 0.08 * line.style.size
            lines[-1] = one_line([lines[-1], line])
        else:
            lines.append(line)
    return lines


def _with_drawn_bullet(line: Line, dots: Sequence[Box]) -> Line:
    size = line.style.size
    for dot in dots:
        beside = line.top < dot.middle < line.bottom and 0.1 * size < line.left - dot.right < 2 * size
        if beside and dot.height < 0.6 * size and not cues.marker_of(line.text):
            line.words[0].glued = False
            bullet = Word(dot.left, line.top, dot.right, line.bottom, "•", line.style, line.first)
            return Line([bullet, *line.words])
    return line
