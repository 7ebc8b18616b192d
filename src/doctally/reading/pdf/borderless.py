"""Tables that only alignment holds together."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.pdf.geometry import Box, Line, Sheet, bounds
from doctally.reading.pdf.grid import Grid, Row, filled, gather_rows
from doctally.reading.pdf.lines import one_line, row_breaks, split_at_gaps
from doctally.reading.pdf.rules import level_and_plumb
from doctally.reading.pdf.tall_cells import share_tall_cells

MAX_ROW_GAP = 2.6  # in font sizes
MAX_CELL_LINES = 20
MAX_HEADER_LINES = 5
MAX_LONE_ROWS = 12  # in a row; the lines of a wrapped cell

TextRow = list[Line]


def with_tables(rows: list[TextRow], sheet: Sheet, carried: Sequence[Box]) -> Iterator[Line | Grid]:
    """The rows of one flow as lines, except that those which line up become a table.

    `carried` are the columns of a table that ended the page before. A single row is enough to go on with it.
    """
    groups = list(_tall_rows(rows))
    outlines = [_outline(group) for group in groups]

    def rows_between(start: int, end: int | None) -> list[TextRow]:
        return [row for group in groups[start:end] for row in group]

    done = seed = 0
    while seed < len(groups):
        opens = len(outlines[seed]) > 1 and not _is_dated_item(outlines[seed])
        end = _run_end(outlines, seed) if opens else seed + 1
        start = seed - (seed > done and _spans_columns(outlines[seed - 1], outlines[seed:end]))
        grid = _grid_of(rows_between(start, end), outlines[start:end], sheet) if opens else None
        if not grid and not seed and _fits(outlines[0], carried):
            placed = [_placed(row, carried) for row in rows_between(0, end)]
            grid = Grid(
                [Box(c.left, rows[0][0].top, c.right, rows[0][0].top) for c in carried],
                gather_rows(placed, [], True),
                False,
            )
        if grid:
            yield from map(one_line, rows_between(done, start))
            yield grid
            done = seed = end
        else:
            seed += 1
    yield from map(one_line, rows_between(done, None))


def _fits(row: TextRow, columns: Sequence[Box]) -> bool:
    under = [[i for i, column in enumerate(columns) if column.overlap_x(line) > 0] for line in row]
    return (
        len(row) > 1 and all(len(places) == 1 for places in under) and len({places[0] for places in under}) == len(row)
    )


def _tall_rows(rows: list[TextRow]) -> Iterator[list[TextRow]]:
    """Group the rows of text that were drawn cell by cell: their lines need not be level with each other."""
    starts = [index for index, clean in enumerate(row_breaks(rows)) if clean] if rows else []
    for start, end in pairwise([*starts, len(rows)]):
        group = rows[start:end]
        yield from [group] if len(group) <= MAX_CELL_LINES and len(_outline(group)) > 1 else ([row] for row in group)


def _outline(group: list[TextRow]) -> TextRow:
    """Return one line for each cell of the group, as large as that cell."""
    if len(group) == 1:
        return group[0]
    cells: list[list[Line]] = []
    for line in sorted((line for row in group for line in row), key=lambda line: line.left):
        if cells and line.left < max(other.right for other in cells[-1]):
            cells[-1].append(line)
        else:
            cells.append([line])
    outline, whole = (
        [Line(min(cell, key=lambda line: line.top).words) for cell in cells],
        bounds([line for cell in cells for line in cell]),
    )
    for line, box in zip(outline, map(bounds, cells)):
        line.left, line.top, line.right, line.bottom = box.left, whole.top, box.right, whole.bottom
    return outline


def _spans_columns(row: TextRow, below: list[TextRow]) -> bool:
    """Whether a line just above a table of figures is a header over some of its columns."""
    line, model = one_line(row), max(below, key=len)
    near = below[0][0].top - line.bottom < 0.9 * line.style.size <= 1.05 * model[0].style.size
    return near and line.left > model[0].right and len(line.words) < 8 and cues.is_number(below[-1][-1].text)


def _gaps(row: TextRow) -> list[tuple[float, float]]:
    return [(left.right, right.left) for left, right in pairwise(row)]


def _crosses(line: Line, gap: tuple[float, float]) -> bool:
    return line.left < gap[0] + 1 and line.right > gap[1] - 1


def _run_end(rows: list[TextRow], start: int) -> int:
    """Return the end of the run of rows that keep to the gaps of those above them."""
    end, model = start + 1, rows[start]
    for index in range(start + 1, len(rows)):
        row, above = rows[index], rows[index - 1]
        size, distance = (
            max(model[0].style.size, above[0].style.size, row[0].style.size),
            row[0].top - max(line.bottom for line in above),
        )
        has_figures = len(row) > 1 and cues.is_number(row[-1].text) and abs(row[-1].right - model[-1].right) < 3
        in_step = len(row) == len(above) > 3 and all(abs(a.left - b.left) < 1 for a, b in zip(row[:2], above))
        if (
            distance > MAX_ROW_GAP * size * (1 + has_figures + in_step)
            or index - end > MAX_LONE_ROWS
            or cues.is_caption(row[0].text)
            or _heads_other_columns(row, rows[end - 1], model)
        ):
            break
        crossed = sum(any(_crosses(line, gap) for line in row) for gap in _gaps(model))
        if len(row) > 1:
            under_headers = index - start <= MAX_HEADER_LINES and row[0].right < model[0].left
            if crossed > (len(model) - 1) / 2 and not under_headers:
                break
            end, model = index + 1, row if under_headers else max(row, model, key=len)
            continue
        in_first_column = row[0].left < model[0].right
        outranks = row[0].style.size > 1.15 * model[0].style.size and not _goes_on_below(
            rows[index + 1 : index + 2], rows[start], rows[end - 1]
        )
        states_unit = index - start <= MAX_HEADER_LINES and row[0].text.startswith("(")
        if (crossed > (len(model) > 3) and not states_unit) or outranks or (in_first_column and _is_bulleted(row[0])):
            break
        if end == index and distance < 0.7 * size and _ends_a_cell(row[0], model):
            end = index + 1
    return end


def _heads_other_columns(row: TextRow, last: TextRow, model: TextRow) -> bool:
    """Whether bold words, some way below a row of data, head a table with columns of its own."""

    def is_header(lines: TextRow) -> bool:
        return len(lines) > 1 and all(line.bold and cues.may_head_column(line.text) for line in lines)

    if not is_header(row) or is_header(last) or row[0].top - last[0].bottom < 1.5 * row[0].style.size:
        return False
    return len(row) > len(model) or not all(any(_is_aligned(line, cell) for cell in model) for line in row)


def _is_aligned(line: Line, other: Line) -> bool:
    return min(abs(line.left - other.left), abs(line.centre - other.centre), abs(line.right - other.right)) < 2


def _goes_on_below(below: list[TextRow], first: TextRow, last: TextRow) -> bool:
    """Whether data follows a large line, which then titles a group of rows and not the next table."""
    if not below or not len(below[0]) == len(last) > 2 or below[0][0].text == first[0].text:
        return False
    styles, last_styles = ([line.style for line in row] for row in (below[0], last))
    aligned = all(abs(line.left - other.left) < 6 for line, other in zip(below[0], last))
    return styles[-1] != last_styles[-1] if last is first else aligned and styles == last_styles


def _is_bulleted(line: Line) -> bool:
    return cues.is_bullet(cues.marker_of(line.text))


def _is_dated_item(row: TextRow) -> bool:
    """Whether this is an item of a list, with a date or a sum set at the right margin."""
    return len(row) == 2 and _is_bulleted(row[0]) and len(row[0].words) > 1 and not _is_bulleted(row[1])


def _ends_a_cell(line: Line, model: TextRow) -> bool:
    return line.left > model[0].right or line.text[0].islower()


def _grid_of(rows: list[TextRow], outlines: list[TextRow], sheet: Sheet) -> Grid | None:
    tall = len(rows) > len(outlines) > 1
    paired_at = [index for index, row in enumerate(outlines if tall else rows) if len(row) > 1]
    if len(paired_at) < 2 or (len(paired_at) == 2 and paired_at[1] - paired_at[0] > 1 and max(map(len, outlines)) < 3):
        return None
    rows = _with_numbers_apart(rows)
    columns = _columns(max(rows, outlines, key=lambda some: max(map(len, some))))
    if len(columns) < 2:
        return None
    box = bounds([line for row in rows for line in row])
    level, _ = level_and_plumb(sheet.rules)
    rules = [rule.at for rule in level if min(rule.end, box.right) - max(rule.start, box.left) > 0.6 * box.width]
    cells = gather_rows([_placed(row, columns) for row in rows], rules, sheet.scanned)
    paired = [row for row in cells if len(filled(row)) > 1]
    if len(paired) < 2 or len(paired) < 0.4 * len(cells) or _is_justified_text(rows):
        return None
    share_tall_cells(cells, columns, [rule for rule in level if rule.start < box.right and box.left < rule.end])
    return Grid(columns, cells, ruled=False)


def _with_numbers_apart(rows: list[TextRow]) -> list[TextRow]:
    """Where the header has a cell over the rows' numbers, those are a column and no list markers."""
    parted = [[*_number_apart(row[0]), *row[1:]] for row in rows]
    return parted if len(rows[0]) >= max(map(len, parted[1:])) else rows


def _number_apart(line: Line) -> list[Line]:
    return split_at_gaps(line.words) if cues.marker_of(line.text)[:1].isdigit() else [line]


def _columns(rows: list[TextRow]) -> list[Box]:
    """Return the table's columns. The fullest rows come first, so that a cell across columns cannot fuse them."""
    header, *body = [row for row in rows if len(row) > 1]
    columns: list[Box] = []
    for row in [*sorted(body, key=len)[::-1], header]:
        # A centred header need not stand over any of its values, so it adds only a column that has none.
        for line in row if row is not header or len(header) > len(columns) else []:
            under = [i for i, column in enumerate(columns) if column.overlap_x(line) > 0]
            if not under:
                columns.append(bounds([line]))
            elif len(under) == 1:
                columns[under[0]] = bounds([columns[under[0]], line])
    columns.sort(key=lambda column: column.left)
    # Two values in one cell make two columns of it, which most rows then straddle.
    for index in reversed(range(len(columns) - 1)):
        left, right = columns[index : index + 2]
        straddling = sum(line.left < left.right + 3 and line.right > right.left for row in body for line in row)
        if straddling > len(body) / 2 or left.overlap_x(right) > 0.3 * min(left.width, right.width):
            columns[index : index + 2] = [bounds([left, right])]
    if len(columns) > 2 and _is_indent(columns[1], [header, *body]):
        columns[:2] = [bounds(columns[:2])]
    return columns


def _is_indent(second: Box, rows: list[TextRow]) -> bool:
    """Whether the second column only holds those names of the first that are indented."""
    names = [[line for line in row if line.left < second.right] for row in rows]
    return all(len(row) == 1 and not cues.is_number(row[0].text) for row in names if row)


def _placed(row: TextRow, columns: Sequence[Box]) -> Row:
    if len(row) == len(columns) and all(li.right < c.right and li.left < c.left for li, c in zip(row, columns[1:])):
        return [[line] for line in row]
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


def _is_justified_text(rows: list[TextRow]) -> bool:
    """Stretched spaces look like gaps between cells, but they do not line up."""
    lines = [line for row in rows if len(row) > 1 for line in row[1:]]
    if len(rows) > 4 or any(cues.is_figure(line.text) for line in lines):
        return False

    def lines_up(line: Line) -> bool:
        others = (other for other in lines if other is not line)
        return any(min(abs(o.left - line.left), abs(o.centre - line.centre)) < 2 for o in others)

    flush = all(abs(row[-1].right - rows[0][-1].right) < 1 for row in rows)
    return sum(map(lines_up, lines)) < 0.6 * len(lines) or (flush and not any(line.text[0].isupper() for line in lines))
