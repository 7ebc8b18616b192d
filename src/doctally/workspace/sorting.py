"""Items in the order of one of their table's columns. Amounts and dates go by their value, however they are written."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from doctally.answer import Item
from doctally.text.values import Convention, Value, is_blank, style_of, value_of
from doctally.text.words import fold
from doctally.workspace import sheets
from doctally.workspace.columns import Cell

SortKey = tuple[bool, Decimal, str]  # whether it has no such value, the value, and the text


def sorted_items(items: Sequence[Item], column: str, descending: bool) -> list[Item]:
    """Sort items by a column of their table. Those without a value come last in either direction."""
    sheet = sheets.of_items(items)
    if column not in sheet.columns:
        return list(items)
    keys = _sort_keys(column, sheet.column(column))
    ranked = sorted(keys, key=keys.__getitem__, reverse=descending)
    in_order = sorted(ranked, key=lambda row: keys[row][0])
    return [items[row] for row in (*in_order, *(row for row in range(len(items)) if row not in keys))]


def sort_key_of(value: Value, as_a_date: bool) -> SortKey:
    if as_a_date and value.period:
        return False, Decimal(value.period.start.first().toordinal()), ""
    if not as_a_date and value.amount:
        return False, value.amount.value, ""
    return True, Decimal(0), _natural(value.text)


def _sort_keys(label: str, cells: Sequence[Cell]) -> dict[int, SortKey]:
    """Return a key for each row that has a value. A few words such as "TBC" do not stop a column being of figures."""
    given = {row: cell for row, cell in enumerate(cells) if cell is not None and not is_blank(str(cell))}
    if not any(isinstance(cell, str) for cell in given.values()):
        figures = {row: cell.toordinal() if isinstance(cell, date) else cell for row, cell in given.items()}
        return {row: (False, Decimal(figure), "") for row, figure in figures.items()}
    style = style_of(label, [str(cell) for cell in given.values()], Convention())
    if style.kind not in ("amount", "date"):
        return {row: (False, Decimal(0), _natural(str(cell))) for row, cell in given.items()}
    return {row: sort_key_of(value_of(str(cell), style), style.kind == "date") for row, cell in given.items()}


def _natural(text: str) -> str:
    """Pad the numbers in a text, so that "Task 9" sorts before "Task 10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), fold(text))
