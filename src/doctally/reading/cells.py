"""A table as spreadsheets, slides and web pages hold it: a grid of cells, some of them merged."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from doctally.reading.blocks import Block
from doctally.reading.lines import joined_entries
from doctally.reading.rows import Values, table_blocks


@dataclass(frozen=True, eq=False, slots=True)
class Cell:
    """A merged cell is one object, which stands in each of the places that it covers."""

    text: str = ""
    is_bold: bool = False
    sums_column: bool = False  # by its formula


Row = Sequence[Cell]
EMPTY = Cell()


def cell_text(lines: Iterable[str]) -> str:
    tidy = [" ".join(line.split()) for line in lines if line.strip()]
    return joined_entries(tidy) if len(tidy) > 1 else "".join(tidy)


def filled(row: Row) -> list[Cell]:
    """Return the cells that have text. A merged cell comes only once."""
    return list(dict.fromkeys(cell for cell in row if cell.text))


def is_bold(row: Row) -> bool:
    return all(cell.is_bold for cell in row if cell.text)


def values_of(grid: Sequence[Row]) -> list[Values]:
    """Return the texts and merges of each row. All rows must be of one length."""
    return [
        Values(
            [cell.text for cell in row],
            [bool(cell.text) and cell is left for cell, left in zip(row, [EMPTY, *row])],
            style=is_bold(row),
            merged_up=[bool(cell.text) and cell is up for cell, up in zip(row, above)],
        )
        for row, above in zip(grid, [[EMPTY] * len(grid[0]), *grid] if grid else [])
    ]


def compact(grid: Sequence[Row]) -> list[Row]:
    """Return the grid without the rows and columns in which no cell with text begins."""
    seen: set[Cell] = set()
    rows, columns = [], set()
    for row in grid:
        count = len(seen)
        for column, cell in enumerate(row):
            if cell.text and cell not in seen:
                seen.add(cell)
                columns.add(column)
        if len(seen) > count:
            rows.append(row)
    return [[row[column] if column < len(row) else EMPTY for column in sorted(columns)] for row in rows]


def grid_blocks(grid: Sequence[Row], header_rows: int | None = None) -> list[Block]:
    """Return the blocks of a table. `header_rows` is None where the file does not say."""
    rows = values_of(grid := compact(grid))
    sums = {tuple(values.without_repeats()) for values, row in zip(rows, grid) if any(cell.sums_column for cell in row)}
    blocks = table_blocks(rows, header_rows)
    for block in blocks:
        if block.kind == "table":  # the lines of a header are one name
            block.text, block.cells = block.text.replace("; ", " "), [_header(header) for header in block.cells]
        elif block.kind == "row" and tuple(block.cells) in sums:
            block.kind = "total"
    return blocks


def _header(text: str) -> str:
    """A dash in a row of units stands for no unit."""
    return text.replace("; ", " ").removesuffix(" -")
