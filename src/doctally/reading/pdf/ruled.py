"""Tables whose cells are drawn."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Sheet, Word, bounds
from doctally.reading.pdf.grid import Cell, Grid, Row, filled, gather_rows
from doctally.reading.pdf.lines import build_lines, one_line, rows_of
from doctally.reading.pdf.rules import SNAP, Rule, distinct, level_and_plumb

MAX_RULES = 600  # more separate rules than this make a drawing
SIDEWAYS = 3  # times as many upended cells as upright words are more than a header

Place = tuple[int, int]  # row, column


def take_ruled_tables(sheet: Sheet, strays: Sequence[Word], dots: Sequence[Box]) -> list[Grid]:
    """Find the ruled tables, and take their words off the sheet. `strays` may be upended headers."""
    level, plumb = level_and_plumb(sheet.rules)
    grids = []
    for across, down in _frames(level, plumb) if len(level) + len(plumb) < MAX_RULES else []:
        xs = distinct([r.at for r in down] + [min(r.start for r in across), max(r.end for r in across)])
        ys = distinct([r.at for r in across] + [min(r.start for r in down), max(r.end for r in down)])
        frame = Box(xs[0], ys[0], xs[-1], ys[-1])
        upright, upended = ([word for word in words if frame.holds(word)] for words in (sheet.words, strays))
        inside = upright + upended
        is_sideways = len(upended) >= SIDEWAYS * len(upright)  # and so left to the sheet of those words
        if len(xs) < 3 or len(across) < 2 or is_sideways:
            continue
        rows = _cells(inside, xs, ys, _merges(xs, ys, across, down), dots)
        columns = [Box(left, ys[0], right, ys[-1]) for left, right in pairwise(xs)]
        if _holds_lists(rows):
            _order_by_column(inside, xs)
        elif _is_table(rows, frame, sheet):
            rows = [part for row in rows if filled(row) for part in _unstacked(row, len(rows), sheet.scanned)]
            if header := _header_above(rows[0], columns, sheet.words):
                rows.insert(0, header)
                frame.top = min(line.top for cell in header for line in cell)
            grids.append(_without_idle_columns(columns, rows))
            sheet.words = [word for word in sheet.words if not frame.holds(word)]
    return grids


def _frames(level: list[Rule], plumb: list[Rule]) -> Iterator[tuple[list[Rule], list[Rule]]]:
    """Sets of rules that touch one another, the smallest first, as a frame may hold a table."""
    frames: list[tuple[set[Rule], list[Rule]]] = []
    for down in plumb:
        crossed = {across for across in level if across.reaches(down.at) and down.reaches(across.at)}
        touching = [frame for frame in frames if frame[0] & crossed]
        frames = [frame for frame in frames if not frame[0] & crossed]
        frames.append((crossed.union(*(f[0] for f in touching)), [down, *(r for f in touching for r in f[1])]))
    for rules, downs in sorted(frames, key=lambda frame: max(rule.end - rule.start for rule in frame[1])):
        if rules:
            yield sorted(rules), downs


def _merges(xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]) -> dict[Place, Place]:
    """For each place in the grid, the top left place of the cell that covers it."""
    at_x = [[rule for rule in down if abs(rule.at - x) <= SNAP] for x in xs]
    at_y = [[rule for rule in across if abs(rule.at - y) <= SNAP] for y in ys]
    home: dict[Place, Place] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not any(r.start < (top + bottom) / 2 < r.end for r in at_x[column]):
                home[row, column] = home[row, column - 1]
            elif row and not any(r.start < (left + right) / 2 < r.end for r in at_y[row]):
                home[row, column] = home[row - 1, column]
            else:
                home[row, column] = row, column
    return home


def _cells(
    words: list[Word], xs: list[float], ys: list[float], home: dict[Place, Place], dots: Sequence[Box]
) -> list[Row]:
    def column_at(x: float) -> int:
        return bisect(xs, x, 1, len(xs) - 1) - 1

    held: dict[Place, list[Word]] = defaultdict(list)
    for word in words:
        held[home[bisect(ys, word.middle, 1, len(ys) - 1) - 1, column_at(word.centre)]].append(word)
    covers: dict[Place, list[Place]] = defaultdict(list)
    for place, corner in home.items():
        covers[corner].append(place)
    cells: dict[Place, Cell] = {}
    for corner, places in covers.items():
        lines = build_lines(held[corner], dots)
        columns = {(column_at(line.left + 1), column_at(line.right - 1)) for line in lines}
        in_one_row = all(row == corner[0] for row, _ in places)
        if in_one_row and len(columns) > 1 and all(first == last for first, last in columns):
            # Only the rules between these cells are left out.
            for place in places:
                cells[place] = [line for line in lines if column_at(line.centre) == place[1]]
        elif _has_figure_in_each_row(lines, places, ys):
            cells.update(zip(places, ([line] for line in lines)))
        else:
            shared = [one_line(row) for row in rows_of(lines)]
            cells.update(dict.fromkeys(places, shared))
    return [[cells[row, column] for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]


def _has_figure_in_each_row(lines: list[Line], places: list[Place], ys: list[float]) -> bool:
    """Whether what looks like one tall cell is a column of figures with no rules between them."""
    return len(lines) == len(places) > 1 and all(
        column == places[0][1] and ys[row] < line.middle < ys[row + 1] and cues.is_figure(line.text)
        for line, (row, column) in zip(lines, places)
    )


def _holds_lists(rows: list[Row]) -> bool:
    """Whether these are lists in boxes side by side, each under its title, as dos and don'ts are."""
    used = [filled(row) for row in rows if filled(row)]
    titles, lists = used[::2], used[1::2]
    titled = len(titles) == len(lists) and all(len(cell) <= 2 for row in titles for cell in row)
    return titled and all(
        len(row) > 1 and all(sum(bool(cues.marker_of(line.text)) for line in cell) > 1 for cell in row) for row in lists
    )


def _order_by_column(words: list[Word], xs: list[float]) -> None:
    """Make it seem that one column was drawn after the other, so that they are read as columns of text."""
    first = min(word.order for word in words)
    for index, word in enumerate(sorted(words, key=lambda word: (bisect(xs, word.centre), word.order))):
        word.order = first + index


def _header_above(top: Row, columns: list[Box], words: list[Word]) -> Row | None:
    """A header that has no rules of its own, such as a shaded band on top of the frame."""
    frame = bounds(columns)
    near = (w for w in words if 0 < frame.top - w.middle < 1.5 * w.height and frame.overlap_x(w) > 0)
    lines = build_lines(near)
    row = [[li for li in lines if box.left - SNAP < li.left and li.right < box.right + SNAP] for box in columns]
    fits = sum(map(len, row)) == len(lines) == len(filled(row)) >= max(2, 0.75 * len(columns))
    worded = all(cues.may_head_column(line.text) and ":" not in line.text for line in lines)
    has_header = all(cell[0].bold and cues.may_head_column(cell[0].text) for cell in filled(top))
    return row if fits and worded and not has_header else None


def _is_table(rows: list[Row], frame: Box, sheet: Sheet) -> bool:
    """Charts have empty cells, and the frames of a page's layout have few and very full ones."""
    used = [filled(row) for row in rows if filled(row)]
    paired = [row for row in used if len(row) > 1]
    if not paired or len(paired) < 0.3 * len(used) or len(used) < 0.3 * len(rows):
        return False
    page_frame = frame.height > 0.85 * sheet.height and frame.width > 0.9 * sheet.width and len(used) <= 3
    sizes = [[line.style.size for line in cell] for row in used for cell in row if len(cell) >= 6]
    holds_headings = len(used) <= 8 and any(max(cell) > 1.2 * median(cell) for cell in sizes)
    plain_rows = sum(len(row) > 2 and max(map(len, row)) < 6 for row in used)
    return not page_frame and (plain_rows >= 4 or not holds_headings)


def _unstacked(row: Row, row_count: int, scanned: bool) -> list[Row]:
    """Part a ruled row that holds several, as in a table with rules only between its columns."""
    cells = filled(row)
    tall = [cell for cell in cells if len(cell) > 1]
    if len(tall) < 2 or len(cells) != sum(map(bool, row)):
        return [row]
    stacked_figures = any(sum(cues.is_number(line.text) for line in cell) == len(cell) for cell in tall)
    wrapped = all(sum(line.text[0].islower() for line in cell) > len(cell) / 3 for cell in tall)
    if not stacked_figures and (row_count > 3 or min(len(cell) for cell in tall) < 3 or wrapped):
        return [row]
    column_of = {id(line): index for index, cell in enumerate(row) for line in cell}
    text_rows = [
        [[line for line in lines if column_of[id(line)] == index] for index in range(len(row))]
        for lines in rows_of(line for cell in cells for line in cell)
    ]
    parts = gather_rows(text_rows, [], scanned)
    named = sum(bool(part[row.index(cells[0])]) and len(filled(part)) > 1 for part in parts)
    return parts if named > 1 else [row]


def _without_idle_columns(columns: list[Box], rows: list[Row]) -> Grid:
    """Drop the slivers that double rules and padding leave: columns that never have a cell of their own."""
    kept = list(range(len(columns)))
    for index in sorted(kept, key=lambda i: columns[i].width):
        at = kept.index(index)
        beside = kept[max(at - 1, 0) : at] + kept[at + 1 : at + 2]
        shared = [bool(row[index]) and any(row[index] is row[other] for other in beside) for row in rows]
        if all(is_shared or not row[index] for is_shared, row in zip(shared, rows)):
            kept.remove(index)
    return Grid([columns[i] for i in kept], [[row[i] for i in kept] for row in rows], ruled=True)
