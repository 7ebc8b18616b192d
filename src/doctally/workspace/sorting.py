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

Place = tuple[bool, Decimal, str]  # whether it has no such value, the value, and the text


def sorted_by(items: Sequence[Item], column: str, descending: bool) -> list[Item]:
    """What has no value comes last, either way."""
    sheet = sheets.of_items(items)
    if column not in sheet.columns:
        return list(items)
    places = _places(column, sheet.column(column))
    ranked = sorted(places, key=places.__getitem__, reverse=descending)
    in_order = sorted(ranked, key=lambda row: places[row][0])
    return [items[row] for row in (*in_order, *(row for row in range(len(items)) if row not in places))]


def place_of(value: Value, as_a_date: bool) -> Place:
    if as_a_date and value.period:
        return False, Decimal(value.period.start.first().toordinal()), ""
    if not as_a_date and value.amount:
        return False, value.amount.value, ""
    return True, Decimal(0), _natural(value.text)


def _places(label: str, cells: Sequence[Cell]) -> dict[int, Place]:
    """By row. A column with a few other words among its figures, such as "TBC", is still one of figures."""
    given = {row: cell for row, cell in enumerate(cells) if cell is not None and not is_blank(str(cell))}
    if not any(isinstance(cell, str) for cell in given.values()):
        figures = {row: cell.toordinal() if isinstance(cell, date) else cell for row, cell in given.items()}
        return {row: (False, Decimal(figure), "") for row, figure in figures.items()}
    style = style_of(label, [str(cell) for cell in given.values()], Convention())
    if style.kind not in ("amount", "date"):
        return {row: (False, Decimal(0), _natural(str(cell))) for row, cell in given.items()}
    return {row: place_of(value_of(str(cell), style), style.kind == "date") for row, cell in given.items()}


def _natural(text: str) -> str:
    """So that "Task 9" comes before "Task 10"."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), fold(text))
