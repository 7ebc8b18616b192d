"""From a result to an answer. Its text, headline, table and items are each made from the result's data."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from doctally.answer import Answer, Cell, Citation, Headline, Item, Table
from doctally.store.catalogue import Catalogue
from doctally.tally import plan as columns
from doctally.tally.caveats import caveats_of
from doctally.tally.corrections import cells_read
from doctally.tally.describing import column_name, counted, title_of
from doctally.tally.headlines import count_line, figure_name, figures_of, headline_of, shown
from doctally.tally.rows import Result, Row
from doctally.text.words import first_few
from doctally.trace import Read

NAMES_IN_TEXT = 12


def answer_from(result: Result, is_minimum: bool = False) -> Answer:
    is_minimum = is_minimum or any(sheet.set.is_incomplete for sheet in result.sheets)
    headline = headline_of(result, count_line(result, "At least " * is_minimum))
    items = _items_of(result)
    return Answer(
        "answered",
        "\n".join(filter(None, [headline.line, headline.rest, _listing(result, headline)])),
        "exhaustive",
        count=len(items),
        items=items,
        counted=counted(result.plan, result.sheets),
        complete=not is_minimum,
        table=_table(result),
        citations=[item.evidence[0] for item in items],
        warnings=caveats_of(result),
        confidence=1.0,
        corrections=result.corrections,
        plan=result.plan.to_dict(),
        headline=headline,
        trace={
            "read": _what_was_read(result),
            "titles": list(dict.fromkeys(map(title_of, result.sheets))),
            "figures": [float(amount.value) for amount in figures_of(result)],
            "uses_cells": any(cells_read(result)),
        },
    )


def _what_was_read(result: Result) -> Read:
    sheets = result.sheets
    return {
        "sets": len(sheets),
        "records": sum(len(sheet.set.records) for sheet in sheets),
        "tags": sorted({sheet.set.tag for sheet in sheets} - {""}),
        "tagged_passages": sum(sheet.passages_read for sheet in sheets),
    }


def _items_of(result: Result) -> list[Item]:
    wanted: dict[Catalogue, set[int]] = defaultdict(set)
    for entry in (entry for row in result.rows for entry in row.entries):
        wanted[entry.sheet.catalogue].update(place.block for place in entry.first_on_each_page)
    for catalogue, positions in wanted.items():
        catalogue.blocks(sorted(positions))  # in one query for each document
    return [item_of(row) for row in result.rows]


def item_of(row: Row) -> Item:
    evidence: dict[object, Citation] = {}
    for entry in row.entries:
        for citation in entry.citations(entry.first_on_each_page):
            # One for each page, but an item that the user merged keeps each of its places.
            evidence.setdefault((citation.document, citation.page, bool(row.corrections) and entry), citation)
    names = (name for entry in row.entries for name in (entry.name, *entry.record.aliases))
    aliases = [name for name in dict.fromkeys(names) if name != row.name]
    first = row.entries[0]
    has_fields = not first.record.is_mention and not (first.is_named_by_a_cell and len(row.entries) > 1)
    fields = {label: value for label, value in first.record.fields.items() if value != first.name and has_fields}
    return Item(row.name, aliases, fields, list(evidence.values()), ", ".join(row.corrections) or None)


def _listing(result: Result, headline: Headline) -> str:
    """List the first rows, for those who read only the text."""
    rows, show = result.rows, result.plan.show
    if headline.rest or result.sheets[0].set.shape == "mentions":
        return ""
    if not show:
        return first_few([row.name for row in rows], NAMES_IN_TEXT)
    values = ((row.name, (row.value(column).text or "not given" for column in show)) for row in rows[:NAMES_IN_TEXT])
    return "\n".join(f"{name}: {'; '.join(texts)}" for name, texts in values)


def _table(result: Result) -> Table | None:
    plan = result.plan
    if result.by_document:
        rows: list[list[Cell]] = [[one.sheets[0].document, headline_of(one).line] for one in result.by_document]
        return Table(["Document", "Result"], rows)
    if plan.group_by:
        figures = [figure_name(plan)] if plan.compute else []
        rows = [[group.name, len(group.rows), *(shown(group.figure) for _ in figures)] for group in result.groups]
        return Table([plan.per.capitalize() if plan.per else column_name(plan.group_by), "Count", *figures], rows)
    if plan.compute and (column := plan.compute.column):
        amounts = [(row, row.value(column).amount) for row in result.rows]
        rows = [[row.name, amount and float(amount.value), amount and amount.unit] for row, amount in amounts]
        return Table(["Name", column_name(column), "Unit"], rows)
    if listed := list(dict.fromkeys([*filter(None, [plan.order_by]), *plan.show])):
        listed = [column for column in listed if column != columns.NAME]
        rows = [[row.name, *(row.value(column).text or None for column in listed)] for row in result.rows]
        return Table(["Name", *map(column_name, listed)], rows)
    return _per_document(result.rows, [sheet.document for sheet in result.sheets if sheet.set.shape != "document"])


def _per_document(rows: Sequence[Row], documents: Sequence[str]) -> Table | None:
    counts = Counter(document for row in rows for document in {entry.sheet.document for entry in row.entries})
    names = list(dict.fromkeys(documents))
    return Table(["Document", "Count"], [[name, counts[name]] for name in names]) if len(names) > 1 else None
