"""Tables that only alignment holds together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Sheet, bounds
from doctally.reading.pdf.grid import Grid, Row, filled, gather_rows
from doctally.reading.pdf.lines import clean_breaks, one_line, split_at_gaps

MAX_ROW_GAP = 2.6  # in font sizes
MAX_LONE_ROWS = 12  # in a row; the lines of a wrapped cell

TextRow = list[Line]


def with_tables(rows: list[TextRow], sheet: Sheet) -> Iterator[Line | Grid]:
    """The rows of one flow as lines, except that those which line up become a table."""
    start = 0
    while start < len(rows):
        end = _run_end(rows, start) if len(rows[start]) > 1 else start + 1
        grid = _grid_of(rows[start:end], sheet) if end - start > 1 else None
        if grid:
            yield grid
            start = end
        else:
            yield one_line(rows[start])
            start += 1


def _gaps(row: TextRow) -> list[tuple[float, float]]:
    return [(left.right, right.left) for left, right in pairwise(row)]


def _crosses(line: Line, gap: tuple[float, float]) -> bool:
    return line.left < gap[0] + 1 and line.right > gap[1] - 1


def _run_end(rows: list[TextRow], start: int) -> int:
    """How far the rows keep to the gaps of those above."""
    end, model = start + 1, rows[start]
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        size, distance = model[0].style.size, row[0].top - max(line.bottom for line in above)
        if distance > MAX_ROW_GAP * size or index - end > MAX_LONE_ROWS or cues.is_caption(row[0].text):
            break
        crossed = sum(any(_crosses(line, gap) for line in row) for gap in _gaps(model))
        if len(row) > 1:
            if crossed > (len(model) - 1) / 2:
                break
            end, model = index + 1, max(row, model, key=len)
            continue
        in_first_column = row[0].left < model[0].right
        outranks = row[0].style.size > 1.15 * size
        if crossed > (len(model) > 3) or outranks or (in_first_column and _is_bulleted(row[0])):
            break
        if end == index and distance < 0.7 * size and _ends_a_cell(rows[start:index], row[0], model):
            end = index + 1
    return end


def _is_bulleted(line: Line) -> bool:
    return cues.is_bullet(cues.marker_of(line.text))


def _ends_a_cell(above: list[TextRow], line: Line, model: TextRow) -> bool:
    return line.left > model[0].right or line.text[0].islower() or not clean_breaks([*above[-8:], [line]])[-1]


def _grid_of(rows: list[TextRow], sheet: Sheet) -> Grid | None:
    if sum(len(row) > 1 for row in rows) < 2:
        return None
    rows = _with_numbers_apart(rows)
    columns = _columns(rows)
    if len(columns) < 2:
        return None
    box = bounds([line for row in rows for line in row])
    rules = [rule for rule in sheet.rules if rule.width > rule.height and rule.overlap_x(box) > 0.6 * box.width]
    cells = gather_rows([_placed(row, columns) for row in rows], rules, sheet.scanned)
    paired = [row for row in cells if len(filled(row)) > 1]
    if len(paired) < 2 or len(paired) < 0.4 * len(cells) or _is_justified_text(rows, columns):
        return None
    return Grid(columns, cells, ruled=False)


def _with_numbers_apart(rows: list[TextRow]) -> list[TextRow]:
    """Where the header has a cell over the rows' numbers, those are a column and no list markers."""
    parted = [[*_number_apart(row[0]), *row[1:]] for row in rows]
    return parted if len(rows[0]) >= max(map(len, parted[1:])) else rows


def _number_apart(line: Line) -> list[Line]:
    return split_at_gaps(line.words) if cues.marker_of(line.text)[:1].isdigit() else [line]


def _columns(rows: list[TextRow]) -> list[Box]:
    """Start from the fullest rows, so that a cell across several columns cannot fuse them."""
    columns: list[Box] = []
    for row in sorted(rows, key=len)[::-1]:
        for line in row if len(row) > 1 else []:
            under = [i for i, column in enumerate(columns) if column.overlap_x(line) > 0]
            if not under:
                columns.append(bounds([line]))
            elif len(under) == 1:
                columns[under[0]] = bounds([columns[under[0]], line])
    columns.sort(key=lambda column: column.left)
    # A header set to the left of figures that are set to the right makes two columns of one.
    for index in reversed(range(len(columns) - 1)):
        pair = columns[index : index + 2]
        users = [{i for i, row in enumerate(rows) if any(c.overlap_x(line) > 0 for line in row)} for c in pair]
        others = [box for box in columns[max(index - 1, 0) : index + 3] if box not in pair]
        nearest = all(-pair[0].overlap_x(pair[1]) <= -bounds(pair).overlap_x(box) for box in others)
        if not users[0] & users[1] and {0} in users and (nearest or users[0] == {0}) and index:
            columns[index : index + 2] = [bounds(pair)]
    return columns


def _placed(row: TextRow, columns: Sequence[Box]) -> Row:
    cells: Row = [[] for _ in columns]
    for line in (part for whole in row for part in _parted(whole, columns)):
        under = [i for i, column in enumerate(columns) if column.overlap_x(line) > 0 and not cells[i]]
        if len(under) > 1:
            cell = [line]
            for index in under:
                cells[index] = cell
        else:
            index = under[0] if under else max(range(len(columns)), key=lambda i: columns[i].overlap_x(line))
            cells[index][:] = [one_line([*cells[index], line])]
    return cells


def _parted(line: Line, columns: Sequence[Box]) -> list[Line]:
    """Part cells that stand so close that they were taken for one line."""
    starts = [0]
    for index, (last, word) in enumerate(pairwise(line.words), 1):
        for left, right in pairwise(columns):
            between = last.right <= right.left + 1 and word.left >= max(left.right, right.left) - 1
            aligned = abs(word.left - right.left) < 1 or word.left - last.right > 0.45 * word.style.size
            if between and line.left < left.right and (aligned or cues.is_number(word.text)):
                starts.append(index)
                break
    if len(starts) == 1:
        return [line]
    return [Line(line.words[start:end]) for start, end in pairwise([*starts, len(line.words)])]


def _is_justified_text(rows: list[TextRow], columns: list[Box]) -> bool:
    """Stretched spaces look like gaps between cells, but they do not line up."""
    lines = [line for row in rows if len(row) > 1 for line in row[1:]]
    if len(rows) > 4 or any(cues.is_figure(line.text) for line in lines):
        return False

    def lines_up(line: Line) -> bool:
        others = (other for other in lines if other is not line)
        return any(min(abs(o.left - line.left), abs(o.centre - line.centre)) < 2 for o in others)

    return sum(map(lines_up, lines)) < 0.6 * len(lines)
