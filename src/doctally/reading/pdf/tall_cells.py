"""Cells merged downwards in a table that has no frame to show them."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from doctally.reading.pdf.geometry import Box, bounds
from doctally.reading.pdf.grid import Row
from doctally.reading.pdf.rules import Rule


def share_tall_cells(rows: list[Row], columns: Sequence[Box], rules: Sequence[Rule]) -> None:
    """Put each cell that spans several rows into every row that it covers. `rules` are the horizontal ones."""
    for index, column in enumerate(columns):
        if all(row[index] for row in rows):
            continue
        beside = [[line for cell in row if cell is not row[index] for line in cell] for row in rows]
        boxes = [bounds(lines or row[index]) for lines, row in zip(beside, rows)]
        for run in [*_left_open(boxes, column, rules), *_centred(rows, index, boxes)]:
            cells = [rows[at][index] for at in run if rows[at][index]]
            if len(cells) == 1 and all(beside[at] for at in run):
                for at in run:
                    rows[at][index] = cells[0]


def _left_open(boxes: list[Box], column: Box, rules: Sequence[Rule]) -> Iterator[range]:
    """Where a rule follows every row: the runs of rows between which it stops short of the column."""
    between = [[rule for rule in rules if a.middle < rule.at < b.middle] for a, b in pairwise(boxes)]
    is_open = [not any(rule.reaches(column.centre) for rule in some) for some in between]
    if all(between) and not all(is_open):
        for opens, run in groupby(range(len(between)), is_open.__getitem__):
            gaps = list(run)
            if opens:
                yield range(gaps[0], gaps[-1] + 2)


def _centred(rows: list[Row], index: int, boxes: list[Box]) -> Iterator[range]:
    """The runs of rows whose one cell in the column stands halfway between two of them."""
    for at, (above, below) in enumerate(pairwise(boxes)):
        cell = rows[at][index] or rows[at + 1][index]
        if not cell or abs(bounds(cell).middle - (above.bottom + below.top) / 2) > 0.2 * cell[0].style.size:
            continue
        start, end = at, at + 2
        while start > 0 and end < len(rows) and not rows[start - 1][index] and not rows[end][index]:
            start, end = start - 1, end + 1
        yield range(start, end)
