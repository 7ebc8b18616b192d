"""A document's own fields, with the cells of saved tables and the user's corrections laid over them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from doctally.records import Place, RecordSet
from doctally.store.grids import Cell
from doctally.text.labels import short_period_in
from doctally.text.values import Convention, Style, period_of_rate, style_of


def with_cells(itself: RecordSet, cells: Iterable[Cell], convention: Convention) -> RecordSet:
    """A corrected value also takes the place of the field that the cell was read from."""
    (record,) = itself.records
    texts, styles, places = {}, {}, dict[str, Place]()
    replaced = set()
    for cell in cells:
        namesakes = [label for label in itself.columns if label.casefold() == cell.key]
        labels = [cell.column, *namesakes, *([cell.label] if cell.correction and cell.label else [])]
        replaced.update(labels)
        for label in dict.fromkeys(labels) if cell.text else ():
            texts[label], styles[label] = text_of(cell), style_in(itself, cell, convention)
            places |= {label: cell.place} if cell.place else {}
    kept = [label for label in itself.columns if label not in replaced]
    return replace(
        itself,
        records=[replace(record, fields=texts | {label: record.fields[label] for label in kept})],
        columns=styles | {label: itself.columns[label] for label in kept},
        field_places=places | {label: place for label, place in itself.field_places.items() if label in kept},
    )


def text_of(cell: Cell) -> str:
    """In a column "Rent", a "Monthly rent" has to say that it is one, or it would be added to yearly ones."""
    period = short_period_in(cell.label)
    is_a_bare_price = re.search(r"[$£€¥₹]", cell.text) and not period_of_rate(cell.text)
    is_untold = period and is_a_bare_price and not short_period_in(cell.column)
    return f"{cell.text} per {period}" if is_untold else cell.text


def style_in(itself: RecordSet, cell: Cell, convention: Convention) -> Style:
    """The document's own label may give the unit, as "Revenue ($m)" does."""
    has_own_unit = cell.correction and re.search(r"[^\d\s.,-]", cell.text)
    if cell.label in itself.columns and not cell.correction and itself.records[0].fields[cell.label] == cell.text:
        return itself.columns[cell.label]
    return style_of(cell.column if has_own_unit else cell.label or cell.column, [cell.text], convention)
