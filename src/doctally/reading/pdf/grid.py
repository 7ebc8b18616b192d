"""A table as it lies on one page, and how lines of text fall into its rows."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Piece, bounds
from doctally.reading.pdf.lines import row_breaks

Cell = list[Line]  # a merged cell is the same list in each place that it covers
Row = list[Cell]


class Grid(Piece):
    def __init__(self, columns: list[Box], rows: list[Row], ruled: bool) -> None:
        self.columns, self.rows, self.ruled = columns, rows, ruled
        lines = self.lines()
        box = bounds([*lines, *columns])
        super().__init__(box.left, box.top, box.right, box.bottom)
        self.first, self.last = min(line.first for line in lines), max(line.last for line in lines)

    def lines(self) -> list[Line]:
        cells = {id(cell): cell for row in self.rows for cell in row}
        return [line for cell in cells.values() for line in cell]


def filled(row: Row) -> list[Cell]:
    """The cells that hold text, a merged one once."""
    return list({id(cell): cell for cell in row if cell}.values())


def gather_rows(text_rows: Sequence[Row], rules: Sequence[float], scanned: bool) -> list[Row]:
    """Join each row of text that only carries on wrapped cells to the row above it."""
    lines = [[line for cell in filled(row) for line in cell] for row in text_rows]
    boxes = [bounds(row) for row in lines]
    clean = row_breaks(lines)
    cell_by_cell = not scanned and any(clean[1:]) and not all(clean)
    gaps = [0.0, *(below.top - above.bottom for above, below in pairwise(boxes))]
    ruled = [
        index > 0 and any(boxes[index - 1].middle < rule < box.middle for rule in rules)
        for index, box in enumerate(boxes)
    ]
    fullest = max(len(filled(row)) for row in text_rows)
    starts = clean if cell_by_cell else [len(filled(row)) == fullest for row in text_rows]
    row_gap = median([gap for gap, starts_row in zip(gaps[1:], starts[1:]) if starts_row] or [0])
    seconds = _second_lines(text_rows, gaps)
    rows = [text_rows[0]]
    for index, row in enumerate(text_rows[1:], 1):
        size, above = lines[index][0].style.size, rows[-1]
        apart = _stands_apart(above, row, max(row_gap - 1, 0.4 * size))
        if ruled[index] or (gaps[index] > 0.7 * size and (clean[index] or not cell_by_cell)):
            wraps = False
        elif cell_by_cell and not clean[index]:
            wraps = not _stands_alone(above, row) and not apart
        elif cell_by_cell and row[0] and clean[index + 1 : index + 2] == [False]:
            wraps = False  # the top of a row of wrapped cells
        elif any(_is_figure(a) and _is_figure(b) for a, b in zip(above, row)):
            wraps = False
        else:
            crowded = (gaps[index] < row_gap - 0.2 * size and not apart) or index in seconds
            wraps = crowded or sum(ruled) > max(3, len(ruled) / 3) or _carries_on(above, row, cell_by_cell)
        if wraps:
            rows[-1] = _stacked(above, row)
        else:
            rows.append(row)
    return rows


def _second_lines(text_rows: Sequence[Row], gaps: list[float]) -> set[int]:
    """Return the second lines of entries set as in a CV, where a plain line stands close under a bold one."""
    bold = [bool(row[0]) and row[0][0].bold for row in text_rows]
    seconds = {index for index in range(1, len(bold)) if bold[index - 1] and not bold[index]}
    if len(text_rows[0]) != 2 or len(seconds) < max(2, len(bold) / 3):
        return set()
    apart = median(gaps[index - 1] for index in seconds if index > 1)
    return {index for index in seconds if gaps[index] < apart - 1}


def _stacked(above: Row, row: Row) -> Row:
    merged: dict[tuple[int, int], Cell] = {}
    return [
        merged.setdefault((id(upper), id(lower) if lower else 0), upper + lower) for upper, lower in zip(above, row)
    ]


def _stands_alone(above: Row, row: Row) -> bool:
    """Whether this has a name and a value of its own, and so is a row in whatever order it was drawn."""
    pairs = [(upper[-1].text, lower[0].text) for upper, lower in zip(above, row) if upper and lower]
    valued = any(upper == lower or (cues.is_number(upper) and cues.is_number(lower)) for upper, lower in pairs[1:])
    return valued and bool(above[0] and row[0]) and not pairs[0][1][0].islower() and not cues.ends_open(pairs[0][0])


def _stands_apart(above: Row, row: Row, row_gap: float) -> bool:
    """Whether several cells are as far below those above as rows are. A tall cell beside them may hide that."""
    gaps = [lower[0].top - upper[-1].bottom for upper, lower in zip(above, row) if upper and lower]
    return len(gaps) > 1 and min(gaps) > row_gap


def _is_figure(cell: Cell) -> bool:
    return bool(cell) and cues.is_figure(cell[-1].text)


def _carries_on(above: Row, row: Row, cell_by_cell: bool) -> bool:
    used, used_above = ([i for i, cell in enumerate(cells) if cell] for cells in (row, above))
    unfinished = [bool(above[i]) and (row[i][0].text[0].islower() or cues.ends_open(above[i][-1].text)) for i in used]
    if used_above == [0] and used[0] == 0:
        return unfinished[0] and not above[0][-1].text.endswith(":")  # a long name, its values on its last line
    if used == [0] and len(row[0][0].words) > 7 and not row[0][0].bold and not cues.is_title_case(row[0][0].text):
        return True  # a remark under the row's name
    if len(used) == 1 and used[0] > 0:
        return used[0] in used_above and (not cell_by_cell or used[0] == used_above[-1])
    partial = set(used) < set(used_above)
    return partial and not cell_by_cell and (all(unfinished) or (used[0] > 0 and any(unfinished)))
