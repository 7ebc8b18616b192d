"""Find the titles, tables and notes on a sheet. Empty rows and columns may part tables, or only space one out."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile

from doctally.errors import DoctallyError
from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.cells import Row, compact, filled, grid_blocks, is_bold, values_of
from doctally.reading.rows import MAX_HEADER_WORDS, header_depth
from doctally.reading.tree import heading_block, text_block
from doctally.text.dates import find_dates
from doctally.text.values import is_blank

MAX_PLACES = 20_000_000  # in one grid, empty or not
SAMPLE = 30  # rows, which show what a column holds
MAX_FIELDS = 12  # a longer run of pairs is a table
TITLE_LEVEL = 2  # below the sheet's name


def sheet_blocks(grid: Sequence[Row]) -> Iterator[Block]:
    """Yield the blocks of a sheet. All rows must be of one length."""
    for section in _sections(grid):
        if gap := _gap_between_tables(section):
            left = [row[:gap] for row in section]
            yield from sheet_blocks(left)
            taken = {cell for row in left for cell in row if cell.text}  # a title may reach across both
            yield from sheet_blocks([row[gap:] for row in section if taken.isdisjoint(row[gap:])])
        else:
            yield from _section_blocks(section)


def check_spread(rows: int, columns: int) -> None:
    if rows * columns > MAX_PLACES:
        raise DoctallyError(f"its cells spread over {rows:,} rows and {columns:,} columns, which is too far")


def could_be_header(row: Row, below: Row = ()) -> bool:
    """Whether the row has several cells, and they hold words, or dates that stand over numbers."""
    figures = [(at, cell.text) for at, cell in enumerate(row) if cues.is_figure(cell.text)]
    return len(filled(row)) > 1 and all(
        any(find_dates(text)) and at < len(below) and cues.is_number(below[at].text) for at, text in figures
    )


def _sections(grid: Sequence[Row]) -> Iterator[list[Row]]:
    """Yield each table's rows, together with the lines above it."""
    section: list[Row] = []
    table: list[Row] = []  # the section's rows of several cells
    between: list[Row] = []  # the empty rows and lone cells since the last of those
    has_groups = False
    for index, row in enumerate(grid):
        if len(filled(row)) < 2:
            between.append(row)
            continue
        is_titled = any(map(filled, between))
        if table and (between or (is_bold(row) and not is_bold(table[-1]))):
            if not is_titled and _texts(row) == _texts(table[0]):
                between = []
                continue
            below = [other for other in grid[index + 1 : index + SAMPLE] if len(filled(other)) > 1]
            # Were the title that of a group of rows, the rows above would have one too.
            has_own_title = is_titled and not filled(between[0]) and not has_groups
            if _starts_a_table(row, below, table, is_parted=bool(between), has_own_title=has_own_title):
                notes = next((at for at, other in enumerate(between) if not filled(other)), 0)
                yield section + between[:notes]
                section, table, between = [], [], between[notes:]
        has_groups = bool(table) and (has_groups or is_titled)
        section += [*between, row]
        table.append(row)
        between = []
    yield section + between


def _starts_a_table(row: Row, below: Sequence[Row], table: Sequence[Row], is_parted: bool, has_own_title: bool) -> bool:
    """Whether the row is the header of what is below it, and no part of the table above."""
    body, columns = table[1:][-SAMPLE:], _columns([row])
    known = _columns([table[0], *body])
    if is_parted and columns.isdisjoint(known):
        return True
    if not below or not could_be_header(row, below[0]) or 2 * len(columns) <= len(filled(below[0])):
        return False
    if any(row[at].text == other[at].text for at in columns for other in body):
        return False  # its values are those of these columns
    stands_out = is_bold(row) and not is_bold(below[0])
    if not body:
        return is_parted and len(columns - known) > 1 and not is_bold(table[0])
    if (
        stands_out
        or has_own_title
        or len(columns - known) > 1
        or not set(_texts(row)).isdisjoint({*_texts(table[0])} - {""})
    ):
        return True
    above, under = _figure_columns(body), _figure_columns(below[:3])
    words = [row[at].text for at in columns & (above | under)]
    return any(not is_blank(word) and word[0].islower() == filled(table[0])[-1].text[0].islower() for word in words)


def _gap_between_tables(section: Sequence[Row]) -> int:
    """The first empty column that has a table of its own on each side, or 0."""
    rows = [row for row in section if len(filled(row)) > 1]
    used = _columns(rows)
    for gap in sorted({at + 1 for at in used} - used)[:-1]:
        left, right = (
            {at: cells for at, row in enumerate(rows) if len(cells := filled(row[side])) > 1}
            for side in (slice(gap), slice(gap, None))
        )
        if min(len(left), len(right)) < 2:
            continue
        shares_a_header = {cell.text for cell in left[min(left)]} & {cell.text for cell in right[min(right)]}
        is_labelled = not any(cues.is_figure(cells[0].text) for cells in right.values())
        is_unbroken = max(right) - min(right) == len(right) - 1
        one_sided = (row for row in rows if not (filled(row[:gap]) and filled(row[gap:])))
        differ_in_length = any(not cues.is_total(filled(row)[0].text) for row in one_sided)
        if is_labelled and (shares_a_header or (is_unbroken and differ_in_length)):
            return gap
    return 0


def _section_blocks(section: Sequence[Row]) -> Iterator[Block]:
    wide = [at for at, row in enumerate(section) if len(filled(row)) > 1]
    if not wide:
        yield from _lone_cells(section)
        return
    start, end = _table_start(section, wide), wide[-1] + 1
    while end < len(section) and _could_be_record(section[end]):
        end += 1
    yield from _lines(section[:start], are_titles=True)
    table = compact(section[start:end])
    yield from grid_blocks(table, _header_rows(table))
    yield from _lone_cells(section[end:], are_titles=False)


def _table_start(section: Sequence[Row], wide: Sequence[int]) -> int:
    """Return the table's first row, which comes after titles and after pairs such as "Printed | 3 May"."""
    start = wide[0]
    for at, under in pairwise(wide[:SAMPLE]):
        row = section[at]
        is_pair = len(filled(row)) == sum(bool(cell.text) for cell in row) == 2
        if not (is_pair and min(_columns([row])) <= min(_columns([section[under]]))):
            goes_on = len(filled(section[under])) > 2 or len(filled(row)) > 3
            start = at if goes_on and could_be_header(row, section[under]) else start
            break
    spanned = _columns(section[start - 1 : start]) if start else set()
    heads_some_columns = len(spanned) > 1 and min(spanned) > min(_columns([section[start]]))
    return start - heads_some_columns


def _header_rows(table: Sequence[Row]) -> int:
    """Return how many rows the header has: 0 where the table looks like labels beside their values."""
    first, *body = table[:SAMPLE]
    if not body:
        return int(len(first) > 2 and could_be_header(first))
    if len(first) == 2 and not is_bold(first):
        values = [row[1].text for row in body if not is_blank(row[1].text) and not row[1].text.islower()]
        is_mixed = len({*map(cues.is_figure, values)}) == 2 and sum(map(cues.is_number, values)) <= len(values) / 2
        if (is_mixed and len(table) <= MAX_FIELDS) or all(row[0].is_bold or row[0].text.endswith(":") for row in table):
            return 0
    recurs = any(cell.text and cell.text == row[at].text for at, cell in enumerate(first) for row in body[:3])
    return header_depth(values_of([first, *body])) or int(could_be_header(first, body[0]) and not recurs)


def _lone_cells(rows: Sequence[Row], are_titles: bool = True) -> Iterator[Block]:
    """Yield the blocks of rows that have one cell each. A run of short ones is a table of one column."""
    runs = [list(run) for has_text, run in groupby(rows, lambda row: bool(filled(row))) if has_text]
    start = next((at for at, run in enumerate(runs) if _is_list(run)), len(runs))
    yield from _lines([row for run in runs[:start] for row in run], are_titles)
    if start < len(runs):
        further = list(takewhile(lambda run: _goes_on(runs[start], run), runs[start + 1 :]))
        yield from grid_blocks([row for run in (runs[start], *further) for row in run], header_rows=1)
        yield from _lone_cells([row for run in runs[start + 1 + len(further) :] for row in (*run, [])], are_titles)


def _goes_on(column: Sequence[Row], run: Sequence[Row]) -> bool:
    """Whether the run is more of that list, after a gap."""
    has_header = is_bold(run[0]) and not is_bold(column[-1])
    return _columns(run) == _columns(column[:1]) and not has_header and _could_be_record(run[0])


def _is_list(run: Sequence[Row]) -> bool:
    notes = sum(_is_note(filled(row)[0].text) for row in run)
    return len(run) > 2 and len(_columns(run)) == 1 and notes < len(run) / 2


def _lines(rows: Sequence[Row], are_titles: bool) -> Iterator[Block]:
    """Yield a field, a heading or a paragraph for each row. The first row, and any bold one, may be a title."""
    for index, row in enumerate(row for row in rows if filled(row)):
        label, *values = (cell.text for cell in filled(row))
        if values:
            yield Block("field", f"{label.rstrip(' :')}: {' '.join(values)}", label=label.rstrip(" :"))
        elif are_titles and (not index or is_bold(row)) and not _is_note(label) and not cues.is_caption(label):
            yield heading_block(label, TITLE_LEVEL)
        else:
            yield text_block(label)


def _could_be_record(row: Row) -> bool:
    return any(any(map(str.isalnum, cell.text)) and not _is_note(cell.text) for cell in row)


def _is_note(text: str) -> bool:
    is_sentence = len(text.split()) > MAX_HEADER_WORDS or (len(text.split()) > 3 and text.endswith("."))
    return is_sentence or text.startswith(("*", "†")) or text_block(text).kind == "field"


def _texts(row: Row) -> list[str]:
    return [cell.text for cell in row]


def _columns(rows: Sequence[Row]) -> set[int]:
    return {at for row in rows for at, cell in enumerate(row) if cell.text}


def _figure_columns(rows: Sequence[Row]) -> set[int]:
    return {at for at in _columns(rows) if all(cues.is_figure(row[at].text) or is_blank(row[at].text) for row in rows)}
