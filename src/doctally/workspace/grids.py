"""A table across documents: sort it, save the one that the chat gave, and make sheets of it to export."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import count
from typing import NamedTuple

from doctally.across import MAX_NAME
from doctally.answer import Grid, GridCell
from doctally.question import parse_grid
from doctally.store.chats import Turn
from doctally.store.corpus import Corpus
from doctally.tally import LikeDocuments
from doctally.text.words import fold, plural, singular_of
from doctally.workspace.columns import Cell, typed, with_unit
from doctally.workspace.pages import place_within
from doctally.workspace.sheets import Sheet, told_apart
from doctally.workspace.workspace import Workspace


def with_sorted_rows(grid: Grid, column: str | None, descending: bool) -> Grid:
    """Sort a table by a column, or by its documents' names. Amounts and dates go by value, and other cells last."""

    def key(name: str) -> float | str | None:
        if column not in grid.columns:
            return fold(name)
        cell = grid.rows[name][column]
        return cell.number if has_numbers else cell.date if has_dates else fold(cell.text) or None

    found = [row[column] for row in grid.rows.values() if column in row and row[column].text]
    has_numbers = 2 * sum(cell.number is not None for cell in found) > len(found)
    has_dates = 2 * sum(cell.date is not None for cell in found) > len(found)
    keys = {name: value for name in grid.rows if (value := key(name)) is not None}
    names = [*sorted(keys, key=keys.__getitem__, reverse=descending), *(one for one in grid.rows if one not in keys)]
    return replace(grid, rows={name: grid.rows[name] for name in names})


def question_about(corpus: Corpus) -> str | None:
    """Suggest a table that these documents can fill from their own labels: a name, an amount and a date."""
    like = LikeDocuments([*map(corpus.catalogue, corpus.documents)])
    telling = [label for label in like.labels() if all(like.values(label)) and len(set(like.values(label))) > 1]
    firsts = (
        next((label for label in telling if like.kinds[label] == kind), "") for kind in ("text", "amount", "date")
    )
    labels = [label.lower() for label in firsts if label]
    if len(labels) < 2:
        return None
    question = f"Show the {', '.join(labels[:-1])} and {labels[-1]} of each {singular_of(like.noun)}"
    asked = parse_grid(question)
    return question if asked and asked.is_plain and [column.lower() for column in asked.columns] == labels else None


def summary_of(grid: Grid) -> str:
    """Sum up a table, as in "5 documents · 1 not found · 3 checked"."""
    counts = {
        "waiting": sum(cell.state == "waiting" for cell in grid.cells),
        "not found": sum(cell.state == "not_found" for cell in grid.cells),
        "corrected": sum(cell.found_by == "user" for cell in grid.cells),
        "checked": sum(cell.is_checked for cell in grid.cells),
    }
    return " · ".join([plural(len(grid.rows), "document"), *(f"{n:,} {what}" for what, n in counts.items() if n)])


class Source(NamedTuple):
    """Where a table's rows come from: a collection, documents that are to become one, or else the whole library."""

    collection: str | None = None
    documents: Sequence[str] = ()


def source_for(grid: Grid, turn: Turn, workspace: Workspace) -> Source:
    """Work out the source of a table that the chat gave. Documents that have been removed since are left out."""
    documents = workspace.documents()
    older = [one for one in documents if not turn.asked or datetime.fromisoformat(one.added) <= turn.asked]
    if not turn.documents and all(one.digest in turn.digests.values() for one in older):
        return Source()
    rows = {turn.digests.get(name) for name in grid.rows}
    names = [one.name for one in documents if one.digest in rows or one.name in grid.rows]
    same = next((one.name for one in workspace.collections.all() if one.documents == names), None)
    return Source(same) if same else Source(documents=names)


def save(grid: Grid, name: str, source: Source, workspace: Workspace) -> None:
    """Save a table. It is made before its collection, so that a refused name leaves no collection behind."""
    workspace.tables.create(name, grid.columns, source.collection, "" if any(source) else grid.kind)
    if source.documents:
        free = _free(name, [one.name for one in workspace.collections.all()])
        workspace.tables.change(name, grid.columns, workspace.collections.add(free, source.documents).name)


def free_name(name: str, workspace: Workspace) -> str:
    return _free(name, workspace.tables.names())


def _free(name: str, taken: Sequence[str]) -> str:
    names = (name if number == 1 else f"{name[: MAX_NAME - 6]} ({number})" for number in count(1))
    return next(one for one in names if one.casefold() not in map(str.casefold, taken))


def sheets_of(grid: Grid, later_warnings: Sequence[str] = ()) -> dict[str, Sheet]:
    """Make the sheets to export. The first has the values and then their sources, and the second a row per cell."""
    by_column = {column: [row[column] for row in grid.rows.values()] for column in grid.columns}
    columns: list[tuple[str, Sequence[Cell]]] = [
        ("Document", [*grid.rows]),
        *(_typed(column, cells) for column, cells in by_column.items()),
        *((f"Source of “{column}”", [*map(_source, cells)]) for column, cells in by_column.items()),
    ]
    rows = [list(row) for row in zip(*(cells for _, cells in columns))]
    sources: list[list[Cell]] = [
        [name, column, cell.text or None, cell.status or None, *_place_and_quote(cell)]
        for name, row in grid.rows.items()
        for column, cell in row.items()
    ]
    caveats = [*later_warnings, *(warning.message for warning in grid.warnings)]
    return {
        "Table": Sheet(told_apart(name for name, _ in columns), rows, caveats),
        "Sources": Sheet(["Document", "Column", "Value", "State", "Place", "Quote"], sources),
    }


def _typed(column: str, cells: Sequence[GridCell]) -> tuple[str, list[Cell]]:
    """Convert a column for export. A figure without a unit may be a code, so `typed` decides about those."""
    found = [cell for cell in cells if cell.text]
    units = {cell.unit for cell in found}
    if found and all(cell.date for cell in found):
        return column, [date.fromisoformat(cell.date) if cell.date else None for cell in cells]
    if len(units) == 1 and "" not in units:
        numbers = (cell.number for cell in cells)
        return with_unit(column, units.pop()), [int(one) if one and one.is_integer() else one for one in numbers]
    return typed(column, [cell.text or None for cell in cells])


def _source(cell: GridCell) -> str:
    place, quote = _place_and_quote(cell)
    return "; ".join(filter(None, [cell.status, place, quote and f"“{quote}”"]))


def _place_and_quote(cell: GridCell) -> tuple[str | None, str | None]:
    return (place_within(cell.evidence) or None, cell.evidence.quote) if cell.evidence else (None, None)
