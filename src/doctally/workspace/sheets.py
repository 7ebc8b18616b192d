"""An answer's tables with real numbers and dates, to sort on the page and to export."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field, replace

from doctally.answer import Answer, Item
from doctally.workspace.columns import Cell, is_long, typed, with_unit
from doctally.workspace.fields import in_page_words
from doctally.workspace.headline import headline_of
from doctally.workspace.pages import place_within


@dataclass
class Sheet:
    columns: list[str]
    rows: list[list[Cell]]
    caveats: list[str] = field(default_factory=list)  # what nobody should use the rows without

    @property
    def with_header(self) -> list[list[Cell]]:
        return [list(self.columns), *self.rows]

    def column(self, name: str) -> list[Cell]:
        at = self.columns.index(name)
        return [row[at] for row in self.rows]


def of_items(items: Sequence[Item], for_export: bool = False) -> Sheet:
    are_documents = all(item.name == item.evidence[0].document for item in items)
    is_of_several = len({citation.document for item in items for citation in item.evidence}) > 1
    names_documents = for_export or (is_of_several and not are_documents)
    labels = dict.fromkeys(label for item in items for label in item.fields)
    fields = [typed(label, [item.fields.get(label) for item in items]) for label in labels]
    columns: list[tuple[str, list[Cell]]] = [
        ("Name", [item.name for item in items]),
        ("Corrected", [item.correction for item in items]),
        ("Document", [item.evidence[0].document if names_documents else None for item in items]),
        ("Page", [item.evidence[0].page for item in items]),
        *sorted(fields, key=lambda column: is_long(column[1])),
        ("Also on", [_other_places(item) for item in items]),
        ("Also written", ["; ".join(item.aliases) or None for item in items]),
        ("Quote", [item.evidence[0].quote if for_export else None for item in items]),
    ]
    return _sheet([(name, cells) for name, cells in columns if name == "Name" or any(c is not None for c in cells)])


def told_apart(names: Iterable[str]) -> list[str]:
    """Number each name that comes again, so that all are distinct."""
    seen, distinct = Counter[str](), []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def items_in(answer: Answer) -> list[Item]:
    """Return an answer's items. If its table has a row for each, the table's columns replace their fields."""
    if not answer.table or not _is_of_items(answer):
        return answer.items
    labels = answer.table.columns[1:]
    if labels[1:] == ["Unit"] and len(units := {row[-1] for row in answer.table.rows}) == 1:
        labels = [with_unit(labels[0], str(units.pop() or ""))]
    cells = (
        {label: _text(cell) for label, cell in zip(labels, row[1:]) if cell is not None} for row in answer.table.rows
    )
    return [replace(item, fields=fields) for item, fields in zip(answer.items, cells)]


def _is_of_items(answer: Answer) -> bool:
    names = [item.name for item in answer.items]
    return bool(answer.table and answer.table.columns[0] == "Name" and [row[0] for row in answer.table.rows] == names)


def of_table(answer: Answer) -> Sheet | None:
    """Return an answer's table of groups, documents or sides. Its first column names the rows, and stays text."""
    if not answer.table or not answer.table.rows or _is_of_items(answer):
        return None
    rows = answer.table.rows
    if answer.table.columns == ["Document", "Count"]:  # like any groups, the largest first
        rows = sorted(rows, key=lambda row: -int(row[1] or 0))
    first, *others = zip(answer.table.columns, map(list, zip(*rows)))
    return _sheet([first, *(typed(label, cells) for label, cells in others)])


def warnings_of(answer: Answer, later_warnings: Sequence[str], fixed: Set[str]) -> list[str]:
    """Return an answer's warnings as the page words them. `fixed` are the settings that the environment gives."""
    return [
        in_page_words(message, fixed)
        for message in (*later_warnings, *(warning.message for warning in answer.warnings))
    ]


def of_answer(answer: Answer, later_warnings: Sequence[str] = (), fixed: Set[str] = frozenset()) -> dict[str, Sheet]:
    """Return the sheets of an export by title. The first is the one that answers the question."""
    warnings = warnings_of(answer, later_warnings, fixed)
    headline = headline_of(answer)
    minimum = [f"{headline.rest or headline.line}."] if answer.complete is False and answer.counted else []
    caveats = [*minimum, *warnings, *(f"Correction: {one.message}." for one in answer.corrections)]
    groups = of_table(answer)
    table = {"Table": groups} if groups else {}
    items = {"Items": of_items(items_in(answer), for_export=True)} if answer.counted else {}
    only_sums_up = groups and groups.columns[0] == "Document"
    tables = items | table if only_sums_up else table | items
    return {title: replace(one, caveats=caveats) for title, one in tables.items()} | {"About": _about(answer, warnings)}


def with_caveats(sheet: Sheet) -> Sheet:
    """Add the caveats as a last column, on every row.

    In rows of their own they would be counted, and in a single cell a filter could hide them.
    """
    if not sheet.caveats:
        return sheet
    rows = sheet.rows or [[None] * len(sheet.columns)]
    return Sheet(told_apart([*sheet.columns, "Caveats"]), [[*row, " ".join(sheet.caveats)] for row in rows])


def _about(answer: Answer, warnings: Sequence[str]) -> Sheet:
    """Make the sheet that somebody who gets only the file needs in order to trust it."""
    rows = [
        ("Question", answer.question),
        ("Answer", answer.summary),
        ("Documents", "; ".join(answer.trace["filter"])),
        ("Counted", answer.counted),
        ("Written by", answer.written_by),
        *(("Correction", correction.message) for correction in answer.corrections),
        *(("Warning", message) for message in warnings),
    ]
    return Sheet(["About", ""], [[name, value] for name, value in rows if value])


def _other_places(item: Item) -> str | None:
    first, *others = item.evidence
    places = (
        place_within(other) if other.document == first.document else other.place
        for other in others
        if other.place != first.place
    )
    return "; ".join(dict.fromkeys(places)) or None


def _text(cell: str | float) -> str:
    """Write a float with six decimals, since exactly three would be read back as thousands."""
    return cell if isinstance(cell, str) else f"{cell:.6f}"


def _sheet(columns: Sequence[tuple[str, Sequence[Cell]]]) -> Sheet:
    rows = zip(*(cells for _, cells in columns))
    return Sheet(told_apart(name for name, _ in columns), [list(row) for row in rows])
