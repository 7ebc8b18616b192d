"""The blocks of a table, and of the lists and tables in its cells."""

from collections.abc import Iterator

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.lines import joined_entries
from doctally.reading.rows import Values, header_depth, table_blocks
from doctally.reading.word.content import Cell, Table
from doctally.reading.word.paragraphs import line_blocks
from doctally.text.ticks import TICKED, UNTICKED


def blocks_of_table(table: Table, label: str = "") -> list[Block]:
    """Return the table's blocks. For a table inside a cell, `label` says what that cell holds."""
    rows = [_values(row, bold=table.bold_first_row and not index) for index, row in enumerate(table.rows)]
    is_checklist = _is_checklist(rows)
    depth = table.header_rows or header_depth(rows) or int(is_checklist)
    # The lines of a header are one name, not several entries.
    rows[:depth] = [row._replace(texts=[text.replace("; ", " ") for text in row.texts]) for row in rows[:depth]]
    blocks = table_blocks(rows, depth if table.header_rows or is_checklist else None)
    head = next((block for block in blocks if block.kind == "table"), None)
    if head is None:
        has_structure = any(cell.tables or _is_list(cell) for row in table.rows for cell in row)
        return [block for row in table.rows for block in _form_row(row)] if has_structure else blocks
    head.label = head.label or label
    inner = list(_inner_tables(table, head.cells))
    # A row that lacks only its tick, or whose value is a table, titles no other rows.
    labels = {name for name, _ in inner}
    labels |= {row.texts[0] for row in rows if is_checklist and not (row.style or any(row.merged))}
    for block in blocks:
        if block.kind == "group" and block.text.rstrip(" :") in labels:
            block.kind = "row"
    return blocks + [block for name, nested in inner for block in blocks_of_table(nested, name)]


def _values(row: list[Cell], bold: bool) -> Values:
    bold = bold or all(paragraph.bold for cell in row for paragraph in cell.paragraphs)
    texts, merged = [_text(cell) for cell in row], [cell.merged_left for cell in row]
    return Values(texts, merged, bold, merged_up=[cell.merged_up for cell in row])


def _text(cell: Cell) -> str:
    lines = []
    for paragraph in cell.paragraphs:
        first, *rest = paragraph.lines or [""]
        if first or not cues.is_bullet(paragraph.marker):  # a number alone may be all that a cell shows
            lines += [f"{paragraph.marker} {first}".strip(), *rest]
    return joined_entries([line for line in lines if line])


def _is_checklist(rows: list[Values]) -> bool:
    """Whether a column has a name, and below it only ticks and blanks."""
    columns = list(zip(*(row.without_repeats() for row in rows)))[1:]
    ticks = [[text in {*TICKED, *UNTICKED} for text in column if text] for column in columns if column[0]]
    is_form = rows[0].texts[0].endswith(":")
    return not is_form and any(below and all(below) and not name for name, *below in ticks)


def _is_list(cell: Cell) -> bool:
    return sum(block.kind == "item" for paragraph in cell.paragraphs for block in line_blocks(paragraph)) > 1


def _inner_tables(table: Table, headers: list[str]) -> Iterator[tuple[str, Table]]:
    """Yield each nested table with its label: the start of its row, the words in its cell, or its column's header."""
    for row in table.rows:
        for column, cell in enumerate(row):
            if cell.has_own_text and cell.tables:
                names = [text for text in map(_text, row[: column + 1]) if any(map(str.isalpha, text))]
                yield from (([*names, headers[column]][0].rstrip(" :"), nested) for nested in cell.tables)


def _form_row(row: list[Cell]) -> Iterator[Block]:
    """Labels and their values side by side, where a value may be a list or a table."""
    cells = [cell if cell.has_own_text else Cell([]) for cell in row if not cell.merged_left]
    for name, value in zip(cells[::2], [*cells[1::2], Cell([])]):
        label = _text(name).rstrip(" :")
        if name.tables or _is_list(name):
            yield from (*_cell_blocks(name, ""), *_cell_blocks(value, ""))
        elif value.tables or _is_list(value):
            yield from [Block("paragraph", f"{label}:")] if label else []
            yield from _cell_blocks(value, label)
        elif label and _text(value):
            yield Block("field", f"{label}: {_text(value)}", label=label)
        elif text := _text(name) or _text(value):
            yield Block("paragraph", text)


def _cell_blocks(cell: Cell, label: str) -> Iterator[Block]:
    for part in cell.content:
        yield from blocks_of_table(part, label) if isinstance(part, Table) else line_blocks(part)
