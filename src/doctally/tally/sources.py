"""Open the sets that a plan names, and check that they have its columns."""

import re
from dataclasses import replace
from difflib import get_close_matches

from doctally.errors import DoctallyError
from doctally.records import Record, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally.cells import Sheet
from doctally.tally.comparing.attendance import attendance_in
from doctally.tally.comparing.parts import parts_of
from doctally.tally.comparing.sheets import changes_in, presence_in
from doctally.tally.plan import BUILT_IN, Plan, Source, Where, conditions_in
from doctally.text.words import first_few

MAX_NAME = 190


def sheets_for(plan: Plan, corpus: Corpus) -> list[Sheet]:
    sheets = [_sheet_of(source, corpus) for source in plan.sets]
    _read_by_tag(sheets, corpus)
    if plan.compare:
        sheets = changes_in(sheets, plan) if plan.compare == "changes" else presence_in(sheets, plan)
    shared = [
        plan.name,
        plan.group_by,
        plan.order_by,
        plan.measured,
        *plan.show,
        *(plan.compute.part if plan.compute else ()),
    ]
    _check([*filter(None, shared), *_columns_in(plan.where)], sheets)
    for source, sheet in zip(plan.sets, sheets):
        _check(_columns_in(source.where), [sheet])
        if sheet.set.shape == "document":
            _cite_the_field(sheet, columns_read(plan, source))
    return sheets


def columns_read(plan: Plan, source: Source) -> list[str]:
    """Return the columns that the plan reads in this set. The one that matters most to the result comes first."""
    tested = _columns_in((*source.where, *plan.where))
    return [*filter(None, [plan.measured, plan.order_by, *tested, *plan.show, plan.group_by, plan.name])]


def _cite_the_field(sheet: Sheet, columns: list[str]) -> None:
    """Make the line with the value a document's evidence, in place of its title."""
    places = sheet.set.field_places
    place = next((places[label] for label in map(sheet.label, columns) if label in places), None)
    if place and not any(column in BUILT_IN for column in columns):
        (record,) = sheet.set.records
        whole = record.places[-1]._replace(start=0, end=0)
        sheet.set = replace(sheet.set, records=[replace(record, places=[place, whole])])


def _sheet_of(source: Source, corpus: Corpus) -> Sheet:
    if not (opened := corpus.set_with_id(source.id)):
        raise DoctallyError(f'There is no set "{source.id}". {_advice_on(source.id, corpus)}')
    catalogue, found = opened
    if source.phrase is not None:
        if found.shape != "document" or not re.search(r"\w", source.phrase):
            raise DoctallyError('"phrase" takes some words, and goes with the set "the document itself".')
        found = _mentions(source.phrase, catalogue)
    if source.take:
        if found.shape != "document":
            raise DoctallyError('"take" goes with the set "the document itself", and without a phrase.')
        found = replace(parts_of(catalogue) if source.take == "parts" else attendance_in(catalogue), id=found.id)
    return Sheet(found, catalogue, source.columns)


def _advice_on(unknown: str, corpus: Corpus) -> str:
    """Suggest the set that was meant, as an id may be mistyped or a title may stand in its place."""
    sets = corpus.summaries()
    known = {one.title: one for one in reversed(sets)} | {one.id: one for one in sets}
    if not (near := get_close_matches(unknown, known, 1, 0.8)):
        return "Its document may have been removed; list the sets again."
    meant = known[near[0]]
    return f'Did you mean "{meant.id}" ({meant.title}, in {meant.document})?'


def _read_by_tag(sheets: list[Sheet], corpus: Corpus) -> None:
    """Chroma's filter says which chunks are read, and an entity counts only where it stands in one of them."""
    for tag in {sheet.set.tag for sheet in sheets} - {""}:
        tagged = [sheet for sheet in sheets if sheet.set.tag == tag]
        read = corpus.tagged(tag, [sheet.catalogue.document.id for sheet in tagged])
        for sheet in tagged:
            chunks = read.get(sheet.catalogue.document.id, {})
            blocks = set[int]().union(*chunks.values())
            records = [record for record in sheet.set.records if any(place.block in blocks for place in record.places)]
            sheet.set, sheet.passages_read = replace(sheet.set, records=records), len(chunks)


def _columns_in(where: Where) -> list[str]:
    return [column for test in conditions_in(where) for column in (test.column, test.other_column) if column]


def _check(columns: list[str], sheets: list[Sheet]) -> None:
    """Refuse a column that no set has. Where only some lack it, their records simply have no value there."""
    for column in (column for column in columns if not any(sheet.has(column) for sheet in sheets)):
        known = list(dict.fromkeys(label for sheet in sheets for label in sheet.set.columns))
        by_case = {label.casefold(): label for label in [*known, *BUILT_IN]}
        hint = "".join(f' Did you mean "{by_case[near]}"?' for near in get_close_matches(column.casefold(), by_case, 1))
        raise DoctallyError(f'There is no column "{column}".{hint} The columns are: {first_few(known, 20) or "none"}.')


def _mentions(phrase: str, catalogue: Catalogue) -> RecordSet:
    found = [
        Record(catalogue.cite(place).quote[:MAX_NAME], [place], is_mention=True) for place in catalogue.quoting(phrase)
    ]
    title = f"the very words “{phrase}” in any case, outside running headers and contents pages"
    return RecordSet("mentions", title, found)
