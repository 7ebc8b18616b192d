"""One page of an answer. The count and the figures are always those of the whole."""

from doctally.answer import Answer, Caveat, Cell, Citation, Difference, Item, Table
from doctally.assistants.paging import PAGE_CHARACTERS, continuation, page_of, size_of
from doctally.assistants.results import ItemEntry, OtherReading, Quote, Result, TablePage
from doctally.errors import DoctallyError
from doctally.text.words import shortened

VALUE, QUOTE, MESSAGE, TEXT, PLAN = 300, 600, 600, 3000, 4000  # characters, at most
ITEM_PART = 2500  # characters for an item's fields, and as many for its differences
PLACES, ALIASES, WARNINGS = 3, 8, 12


def result_of(answer: Answer, offset: int, table_offset: int, page_size: int, names_only: bool) -> Result:
    """The first page starts both the items and the table. Each offset goes on with its own alone."""
    if table_offset and not answer.table:
        raise DoctallyError("This result has no table. Leave table_offset out.")
    result = _outline_of(answer)
    notes = _remarks_on(answer)
    shows_items = bool(offset) or not table_offset
    if answer.table and (table_offset or not offset):
        room = PAGE_CHARACTERS // 2 if shows_items else PAGE_CHARACTERS
        result.table, more = _table_page(answer.table, table_offset, page_size, room)
        notes.append(more)
    room = PAGE_CHARACTERS - size_of(result.table)
    if shows_items and answer.count is None:
        quotes = (_quote_of(citation, QUOTE) for citation in answer.citations[offset:])
        result.citations = page_of(quotes, page_size, room)
        result.next_offset, more = continuation(offset, len(result.citations), len(answer.citations), "citations")
        notes.append(more)
    elif shows_items:
        result.items = page_of((_entry_of(item, names_only) for item in answer.items[offset:]), page_size, room)
        result.next_offset, more = continuation(offset, len(result.items), len(answer.items), "items")
        notes.append(more)
    result.note = " ".join(filter(None, notes))
    return result


def _outline_of(answer: Answer) -> Result:
    return Result(
        status=answer.status,
        text=shortened(_text_of(answer), TEXT),
        count=answer.count,
        counted=answer.counted and shortened(answer.counted, MESSAGE),
        complete=answer.complete,
        warnings=[Caveat(one.code, shortened(one.message, MESSAGE)) for one in answer.warnings[:WARNINGS]],
        corrections=[shortened(one.message, VALUE) for one in answer.corrections[:WARNINGS]],
        next_offset=None,
        plan=answer.plan if size_of(answer.plan) <= PLAN else None,
        alternatives=[
            OtherReading(
                id=one.id,
                counted=shortened(one.source, VALUE),
                count=one.count,
                examples=[shortened(name, VALUE // 3) for name in one.examples],
            )
            for one in answer.alternatives
        ],
        table=None,
        items=[],
        citations=[],
    )


def _text_of(answer: Answer) -> str:
    """A tally's text goes on to name its items, which the result has already."""
    if answer.headline and not answer.choices:
        return f"{answer.headline.line}\n{answer.headline.rest}".strip()
    return answer.text


def _remarks_on(answer: Answer) -> list[str]:
    remarks = {
        "Nothing matched. To see which values a column has, run the plan without where, and with group_by.": (
            answer.count == 0
        ),
        "Doctally cannot tell which things are meant, so do not report this count yet. It is that of one reading, and "
        "alternatives has the others. Check which fits, and pass its id as reading.": bool(answer.choices),
        "The plan is too long to show.": size_of(answer.plan) > PLAN,
        "The text is cut.": len(_text_of(answer)) > TEXT,
        f"These are the first of {len(answer.warnings)} warnings.": len(answer.warnings) > WARNINGS,
        f"These are the first of {len(answer.corrections)} corrections.": len(answer.corrections) > WARNINGS,
        answer.repair_message: bool(answer.searched_for),
    }
    return [remark for remark, applies in remarks.items() if applies]


def _table_page(table: Table, offset: int, page_size: int, room: int) -> tuple[TablePage, str]:
    width = min(VALUE, room // len(table.columns))

    def cut(cell: Cell) -> Cell:
        return shortened(cell, width) if isinstance(cell, str) else cell

    rows = page_of(([*map(cut, row)] for row in table.rows[offset:]), page_size, room)
    next_offset, more = continuation(offset, len(rows), len(table.rows), "table rows", "table_offset")
    columns = [shortened(column, width) for column in table.columns]
    return TablePage(columns=columns, rows=rows, total=len(table.rows), next_offset=next_offset), more


def _entry_of(item: Item, names_only: bool) -> ItemEntry:
    name = shortened(item.name, VALUE)
    if names_only:
        return ItemEntry(name=name)
    values = ((label, shortened(value, VALUE)) for label, value in item.fields.items())
    changes = (Difference(one.column, shortened(one.old, VALUE), shortened(one.new, VALUE)) for one in item.differences)
    entry = ItemEntry(
        name=name,
        aliases=[shortened(alias, VALUE) for alias in item.aliases[:ALIASES]],
        fields=dict(page_of(values, len(item.fields), ITEM_PART)),
        differences=page_of(changes, len(item.differences), ITEM_PART),
        correction=item.correction,
        evidence=[_quote_of(citation, VALUE) for citation in item.evidence[:PLACES]],
    )
    further = {
        "aliases": len(item.aliases) - len(entry.aliases),
        "fields (a plan's show gives any)": len(item.fields) - len(entry.fields),
        "differences": len(item.differences) - len(entry.differences),
        "quotes": len(item.evidence) - len(entry.evidence),
    }
    entry.left_out = ", ".join(f"{count} more {what}" for what, count in further.items() if count)
    return entry


def _quote_of(citation: Citation, length: int) -> Quote:
    return Quote(
        document=citation.document,
        page=citation.page,
        part=citation.part,
        block=citation.position,
        quote=shortened(citation.quote, length),
    )
