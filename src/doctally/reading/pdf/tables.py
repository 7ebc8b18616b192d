"""Grids -> blocks: find the header, join the parts across pages, and tell what each row is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.pdf.cells import with_entries_parted, without_raised_marks
from doctally.reading.pdf.geometry import Box, Line, Sheet, Style, bounds
from doctally.reading.pdf.grid import Cell, Grid, Row, filled
from doctally.reading.pdf.repair import Vocabulary
from doctally.reading.pdf.writing import CELL_SEPARATOR, write_block, write_text
from doctally.reading.rows import (
    MAX_LABEL_WORDS,
    Values,
    header_depth,
    header_repeats,
    headers_of,
    holds_fields,
    repeats_header,
    row_kinds,
    table_starts,
    title_depth,
)
from doctally.text.values import is_blank

MAX_BREAK = 8.0  # points between two grids that are one table
BOLD_WEIGHT = 1.1  # bold type stands out as much as type this many times larger

PlacedRow = tuple[Row, Sheet]


@dataclass
class Table:
    """The grids of one table, each with the sheet that it is on."""

    parts: list[tuple[Grid, Sheet]]

    def takes(self, grid: Grid, sheet: Sheet, vocabulary: Vocabulary) -> bool:
        """Append the grid if it carries this table on, just below, in the next column or overleaf."""
        first, (last, last_sheet) = self.parts[0][0], self.parts[-1]
        overleaf = sheet.page == last_sheet.page + 1
        broken_off = sheet is last_sheet and not grid.ruled and -MAX_BREAK < grid.top - last.bottom < MAX_BREAK
        if not (overleaf or broken_off) and (sheet is not last_sheet or grid.top > last.top + last.height / 2):
            return False
        head = [_texts(row, vocabulary) for row in first.rows[: max(_head_of(first.rows, vocabulary)[1], 1)]]
        repeats = 0
        while repeats < min(len(head), len(grid.rows)) and _texts(grid.rows[repeats], vocabulary) in head:
            repeats += 1
        retitled = overleaf and repeats_header(_values(grid.rows[0], vocabulary), _values(first.rows[0], vocabulary))
        same_header = bool(repeats) or retitled
        if not same_header and (
            not (overleaf or broken_off) or grid.ruled != last.ruled or _has_own_header(grid, last)
        ):
            return False
        places = _places(grid.columns, last.columns, same_header)
        if places is None:
            return False
        rows = [[row[places.index(i)] if i in places else [] for i in range(len(last.columns))] for row in grid.rows]
        grid.rows, grid.columns = (rows[repeats:], grid.columns if len(places) == len(last.columns) else last.columns)
        if grid.rows:
            self.parts.append((grid, sheet))
        return True

    def takes_across(self, line: Line, at: Sheet, grid: Grid, sheet: Sheet, vocabulary: Vocabulary) -> bool:
        """Append a grid from the next page, and the lone line between the two as a row, if both carry this table on."""
        last, last_sheet = self.parts[-1]
        if last.ruled or grid.ruled:
            return False
        trails, size = at is last_sheet, line.style.size
        near = last if trails else grid
        gap = line.top - last.bottom if trails else grid.top - line.bottom
        is_close = 0 <= gap < 1.5 * size and size < 1.05 * near.lines()[-1].style.size
        in_first_column = near.left - size < line.left and line.right < near.columns[1].left
        is_name = not (cues.ends_sentence(line.text) or cues.label_of(line.text) or cues.is_caption(line.text))
        titles_table = not trails and all(cell[0].bold for cell in filled(grid.rows[0]))
        if sheet is last_sheet or titles_table or not (is_close and in_first_column and is_name):
            return False
        if not self.takes(grid, sheet, vocabulary):
            return False
        near.rows.insert(len(last.rows) if trails else 0, [[line], *([] for _ in last.columns[1:])])
        return True

    def blocks(self, vocabulary: Vocabulary) -> Iterator[Block]:
        rows = [(row, sheet) for grid, sheet in self.parts for row in grid.rows]
        values = [_values(row, vocabulary) for row, _ in rows]
        _, body_start = _head_of([row for row, _ in rows], vocabulary)
        starts = [0]
        for start in table_starts(values):
            if start > body_start and not repeats_header(values[start], values[starts[-1] or max(body_start - 1, 0)]):
                starts.append(start)
        for start, end in pairwise([*starts, len(rows)]):
            yield from _table_blocks(rows[start:end], self.parts[0][0], vocabulary)


def _table_blocks(rows: list[PlacedRow], first: Grid, vocabulary: Vocabulary) -> Iterator[Block]:
    columns = first.columns
    titles, start = _head_of([row for row, _ in rows], vocabulary)
    captions = [write_block("caption", filled(row), sheet, vocabulary) for row, sheet in rows[:titles]]
    yield from captions
    head = [row for row, _ in rows[titles:start]]
    head_values = [_values(row, vocabulary) for row in head]
    repeats = header_repeats([_values(row, vocabulary) for row, _ in rows[start:]], head_values)
    body = [placed for index, placed in enumerate(rows[start:]) if index not in repeats]
    names = headers_of(head_values, len(columns))
    parted = with_entries_parted([row for row, _ in body], names, columns if first.ruled else [])
    body = [(row, sheet) for row, (_, sheet) in zip(parted, body)]
    if not head and (len(body) == 1 or holds_fields([_values(row, vocabulary) for row, _ in body])):
        yield from (field for row, sheet in body for field in _fields(row, sheet, vocabulary))
        return
    for index in range(len(head) - 1):
        _spread(head[index], head[index + 1 :], columns, vocabulary)
    if head:
        head[-1], body = _with_headers_as_groups(rows[start - 1], body, vocabulary)
    table = write_block("table", [cell for row in head for cell in filled(row)], rows[titles][1], vocabulary)
    table.cells = headers_of([_values(row, vocabulary) for row in head], len(columns))
    table.label = captions[0].text if captions else ""
    width = _period(table.cells)
    table.cells = table.cells[:width]
    yield table
    strips = [(row[at : at + width], sheet) for at in range(0, len(columns), width) for row, sheet in body]
    yield from _row_blocks(strips, vocabulary)


def _with_headers_as_groups(
    header: PlacedRow, body: list[PlacedRow], vocabulary: Vocabulary
) -> tuple[Row, list[PlacedRow]]:
    """The header and body, less repeats of the header. Where their first cells differ, each titles a group."""
    model = _values(header[0], vocabulary)
    again = {id(row): row for row, _ in body if repeats_header(_values(row, vocabulary), model)}
    if all(_cell_text(row[0], vocabulary) == model.texts[0] for row in again.values()):
        return header[0], [(row, sheet) for row, sheet in body if id(row) not in again]
    titled = [([row[0]] * len(row) if id(row) in again or row is header[0] else row, s) for row, s in [header, *body]]
    return [[], *header[0][1:]], titled


def _spread(row: Row, below: list[Row], columns: list[Box], vocabulary: Vocabulary) -> None:
    """Let a centred header cover all of its columns, where those would otherwise have the same names."""
    names = headers_of([_values(lower, vocabulary) for lower in below], len(columns))
    if len(set(names)) == len(names):
        return
    for cell in filled(row):
        covered = [index for index, other in enumerate(row) if other is cell]
        errors = {
            (first, last): abs(bounds(columns[first : last + 1]).centre - cell[0].centre) / cell[0].style.size
            for first in range(1, covered[0] + 1)
            for last in range(covered[-1], len(row))
            if all(other is cell or not other for other in row[first : last + 1])
            and len(set(names[first : last + 1])) == last + 1 - first
        }
        spans = [span for span, error in errors.items() if error < min(min(errors.values()) + 0.5, 2)]
        first, last = max(spans, key=lambda span: span[1] - span[0], default=(covered[0], covered[-1]))
        row[first : last + 1] = [cell] * (last + 1 - first)


def _period(headers: list[str]) -> int:
    """The number of columns, which is less than it looks where a narrow table is set in strips side by side."""
    count = len(headers)
    strips = (n for n in range(2, count) if all(headers) and headers == headers[:n] * (count // n))
    return next((n for n in strips if len(set(headers[:n])) == n), count)


def _row_blocks(body: list[PlacedRow], vocabulary: Vocabulary) -> Iterator[Block]:
    seen: set[int] = set()
    above: Block | None = None
    rows = [row for row, _ in body]
    all_values = [_values(row, vocabulary, upper) for row, upper in zip(rows, [[], *rows])]
    for (row, sheet), values, kind in zip(body, all_values, row_kinds(all_values)):
        new_cells = [cell for cell in filled(row) if id(cell) not in seen]
        seen.update(map(id, new_cells))
        if not new_cells:
            continue
        block = write_block(kind, new_cells, sheet, vocabulary)
        block.cells, block.merged = values.without_repeats(), values.shared_columns()
        if above and above.page != block.page and _is_rest_of(above, block):
            above.cells = [f"{start} {rest}".strip() for start, rest in zip(above.cells, block.cells)]
            block.kind, block.continues, block.cells, block.merged = "row", True, [], []
        else:
            above = block
        yield block


def _is_rest_of(above: Block, block: Block) -> bool:
    """Whether a page's first row is the end of the row that the page before broke off."""
    pairs = [(start, rest) for start, rest in zip(above.cells, block.cells) if rest]
    if any(not start or (cues.is_figure(start) and cues.is_figure(rest)) for start, rest in pairs):
        return False
    unfinished = any(rest[0].islower() or cues.ends_open(start) for start, rest in pairs)
    sparse = len(pairs) < sum(map(bool, above.cells))
    return sparse and (unfinished or (not block.cells[0] and block.kind == "row"))


def _cell_text(cell: Cell, vocabulary: Vocabulary) -> str:
    return cues.without_marks(write_text(without_raised_marks(cell), vocabulary))


def _texts(row: Row, vocabulary: Vocabulary) -> list[str]:
    return [_cell_text(cell, vocabulary) for cell in filled(row)]


def _values(row: Row, vocabulary: Vocabulary, above: Sequence[Cell] = ()) -> Values:
    return Values(
        [_cell_text(cell, vocabulary) for cell in row],
        [index > 0 and bool(cell) and cell is row[index - 1] for index, cell in enumerate(row)],
        _shared_style(row),
        next((cell[0].style.size * (BOLD_WEIGHT if cell[0].bold else 1) for cell in row if cell), 0),
        [cell is upper for cell, upper in zip(row, above)],
    )


def _shared_style(row: Row) -> Style | None:
    """The style that all of the row's cells have, if they have one."""
    styles = {cell[0].style._replace(bold=cell[0].bold) for cell in filled(row)}
    return styles.pop() if len(styles) == 1 else None


def _head_of(rows: list[Row], vocabulary: Vocabulary) -> tuple[int, int]:
    """Where the title ends, and where the header does."""
    values = [_values(row, vocabulary) for row in rows[:14]]
    titles = title_depth(values)
    return titles, titles + header_depth(values[titles : titles + 12])


def _has_own_header(grid: Grid, last: Grid) -> bool:
    top, style = filled(grid.rows[0]), _shared_style(grid.rows[0])
    dated = any(cell and cues.is_date(cell[0].text) for row in last.rows[1:][-2:] for cell in row)
    if len(top) < 2 or any(cues.is_figure(c[0].text) if dated else not cues.may_head_column(c[0].text) for c in top):
        return False
    if style and style.bold and not any(_shared_style(row) == style for row in last.rows[1:][-5:]):
        return True
    figures = [
        all(row[i] and cues.is_figure(row[i][0].text) for row in last.rows[-2:]) for i in range(len(last.columns))
    ]
    return len(top) == len(figures) and any(over and not is_blank(cell[0].text) for over, cell in zip(figures, top))


def _places(columns: list[Box], known: list[Box], same_header: bool) -> list[int] | None:
    """For each column, which of the known ones it is. A column that is empty on a page goes unseen there."""
    if len(columns) == len(known):
        shift = known[0].left - columns[0].left  # facing pages have other margins
        moved = [Box(box.left + shift, 0, box.right + shift, 0) for box in columns]
        fits = all(max(a.overlap_x(k), b.overlap_x(k)) > -6 for a, b, k in zip(columns, moved, known))
        return list(range(len(known))) if fits or same_header else None
    places = [max(range(len(known)), key=lambda i: known[i].overlap_x(column)) for column in columns]
    fits = all(known[i].overlap_x(c) > 0 and c.width < 2 * known[i].width for i, c in zip(places, columns))
    return places if fits and len(set(places)) == len(places) else None


def _fields(row: Row, sheet: Sheet, vocabulary: Vocabulary) -> Iterator[Block]:
    pairs: list[list[Cell]] = [filled(row[i : i + 2]) for i in range(0, len(row), 2)]
    for cells in pairs if len(row) % 2 == 0 and len(filled(row)) > 2 else [filled(row)]:
        label = write_text(cells[0], vocabulary) if cells else ""
        if len(cells) == 2 and len(label.split()) <= MAX_LABEL_WORDS:
            block = write_block("field", cells, sheet, vocabulary)
            # The same length as the separator, so the spans stay true.
            block.text = block.text.replace(CELL_SEPARATOR, "   " if label.endswith(":") else ":  ", 1)
            block.label = label.rstrip(" :")
            yield block
        elif cells:
            yield write_block("paragraph", cells, sheet, vocabulary)
