"""Apply a user's corrections to a plan's rows, before anything is counted or computed.

What was excluded from "projects" is also no "project in Leeds", and what was added to the "projects in Leeds" is also a
"project". The reverse holds for neither.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property

from doctally.answer import Citation, Corrected
from doctally.reading.quotes import find_quote
from doctally.records import FOUND_BY_A_MODEL, Key, Place, Record, name_key, row_fields
from doctally.store.corrections import Anchor, Correction
from doctally.store.grids import Cell, key_of
from doctally.tally.cells import Sheet
from doctally.tally.conditions import meets
from doctally.tally.describing import narrowing_of
from doctally.tally.plan import Plan
from doctally.tally.rows import Entry, Result, Row
from doctally.tally.sources import columns_read
from doctally.text.terms import kind_of_term, terms

SIBLINGS_KEPT = 20


class Subject:
    """What a tally is of, in the terms that a correction is stored in."""

    def __init__(self, plan: Plan, sheets: Sequence[Sheet]) -> None:
        self.plan, self.sheets = plan, sheets
        chosen_by = (f"“{term}”" for sheet in sheets for term in sheet.set.conditions)
        self.noun, self.narrowing = noun_of(plan), sorted({*narrowing_of(plan), *chosen_by})

    def names_in(self, digest: str) -> list[str]:
        """Return the names of all the set's records in one document, whatever the conditions."""
        sheets = [sheet for sheet in self.sheets if sheet.catalogue.document.digest == digest]
        return [sheet.text(record, self.plan.name or "@name") for sheet in sheets for record in sheet.set.records]

    def siblings_in(self, digest: str) -> list[str]:
        names = self.names_in(digest)
        return names[:: len(names) // SIBLINGS_KEPT + 1]

    @cached_property
    def keys(self) -> dict[str, Counter[Key]]:
        digests = {sheet.catalogue.document.digest for sheet in self.sheets}
        return {digest: Counter(map(name_key, self.names_in(digest))) for digest in digests}

    def is_the_set_of(self, correction: Correction) -> bool:
        present = sum(any(name_key(name) in keys for keys in self.keys.values()) for name in correction.siblings)
        return present > 0 and present >= len(correction.siblings) / 2

    def compared_with(self, correction: Correction) -> int:
        """Return by how many records this set is larger than the correction's, or 0 where they are the same set."""
        sheets = [sheet for sheet in self.sheets if sheet.catalogue.document.digest == correction.item[0].digest]
        if not correction.set_size or any(sheet.set.signature == correction.set_title for sheet in sheets):
            return 0
        if correction.set_title.endswith(FOUND_BY_A_MODEL) and any(one.set.shape == "extracted" for one in sheets):
            return 0  # their conditions tell those apart, while their size may differ from one reading to the next
        return sum(len(sheet.set.records) for sheet in sheets) - correction.set_size


def noun_of(plan: Plan) -> str:
    """Return a key for the plan's noun, which is the same for "staff" and "people"."""
    head = "".join(terms(plan.noun)[-1:])
    return kind_of_term(head) or head


def corrected(result: Result, corrections: Sequence[Correction]) -> Result:
    subject = Subject(result.plan, result.sheets)
    for correction in (one for one in corrections if one.action in _ACTIONS):
        is_related = subject.is_the_set_of(correction) or correction.noun == subject.noun
        if is_related and _ACTIONS[correction.action](correction, result, subject):
            result.corrections.append(Corrected(correction.id, correction.message))
    for sheet, cell in cells_read(result):
        if cell.correction and all(one.id != cell.correction.id for one in result.corrections):
            result.corrections.append(Corrected(cell.correction.id, f"{cell.correction.message} in {sheet.document}"))
    return result


def cells_read(result: Result) -> Iterator[tuple[Sheet, Cell]]:
    """The cells of saved tables that the result rests on."""
    for source, sheet in zip(result.plan.sets, result.sheets):
        if sheet.set.shape == "document" and sheet.catalogue.cells:
            keys = {key_of(sheet.label(column)) for column in columns_read(result.plan, source)}
            for cell in sheet.catalogue.cells.values():
                if cell.key in keys or key_of(cell.label) in keys:
                    yield sheet, cell


def _exclude(correction: Correction, result: Result, subject: Subject) -> bool:
    if not set(correction.narrowing) <= set(subject.narrowing) or subject.compared_with(correction) > 0:
        return False
    result.untested = [name for name in result.untested if name not in correction.item[0].names]
    found = _found(correction.item, result.rows + result.undecided, subject)
    for row, entries in found.items():
        row.entries = [] if "merged" in row.corrections else [entry for entry in row.entries if entry not in entries]
    result.rows = [row for row in result.rows if row.entries]
    result.undecided = [row for row in result.undecided if row.entries]
    return bool(found)


def _rename(correction: Correction, result: Result, subject: Subject) -> bool:
    for row in (found := _found(correction.item, result.rows, subject)):
        row.name = correction.name
        _mark(row, "renamed")
    return bool(found)


def _merge(correction: Correction, result: Result, subject: Subject) -> bool:
    first = list(_found(correction.item, result.rows, subject))
    others = [row for row in _found(correction.merged, result.rows, subject) if row not in first]
    if not others:
        return False
    if not first and others[0].entries[0].record.is_mention:  # a bare name meets a condition wherever a mention does
        first = [others.pop(0)]
        first[0].name = correction.name
    # Otherwise the item has the first one's values, and so stands or falls with that one.
    for row in first[:1]:
        row.entries += [entry for other in others for entry in other.entries]
        _mark(row, "merged")
    result.rows = [row for row in result.rows if row not in others]
    return True


def _add(correction: Correction, result: Result, subject: Subject) -> bool:
    (anchor,), key = correction.item, name_key(correction.name)
    namesakes = [entry for row in result.rows for entry in row.entries if entry.key == key]
    is_there = any(anchor.is_only or any(map(anchor.is_at, entry.citations())) for entry in namesakes)
    if is_there or not subject.is_the_set_of(correction) or subject.compared_with(correction) < 0:
        return False
    sheets = [sheet for sheet in subject.sheets if sheet.catalogue.document.digest == anchor.digest]
    if not sheets:
        return False
    entry = _added(correction, sheets[0])
    if not set(subject.narrowing) <= set(correction.narrowing):
        where = (*result.plan.sets[result.sheets.index(sheets[0])].where, *result.plan.where)
        if key in subject.keys[anchor.digest]:  # the conditions have judged it already
            return False
        if not (verdict := meets(where, entry.record, entry.sheet) if entry.record.fields else None):
            result.untested += [correction.name] * (verdict is None)
            return False
    result.untested = [name for name in result.untested if name != correction.name]
    result.rows.append(Row(correction.name, [entry], ["added"]))
    return True


def _added(correction: Correction, sheet: Sheet) -> Entry:
    """Make an entry for an added item. It gets its row's fields, unless that row is another item's."""
    (anchor,), name, catalogue = correction.item, correction.name, sheet.catalogue
    blocks = catalogue.blocks(range(catalogue.overview.block_count))
    if not (found := find_quote(anchor.quote, blocks, anchor.page)):
        return Entry(Record(name, [], is_mention=True), sheet, name, Citation(sheet.document, anchor.page, ""))
    position, start, end = found
    block = blocks[position]
    for record in sheet.set.records:
        if record.block == position and record.key == name_key(name):
            return Entry(record, sheet, name)
    is_anothers = any(record.block == position for record in sheet.set.records)
    if block.kind in ("row", "total") and not is_anothers:
        whole = Place(position, 0, len(block.text), position + 1, block.page)
        return Entry(Record(name, [whole], row_fields(blocks, block)), sheet, name)
    if is_anothers and (narrower := find_quote(name, [block])):  # only its own words are evidence for it
        _, start, end = narrower
    return Entry(Record(name, [Place(position, start, end, 0, block.page)], is_mention=True), sheet, name)


_ACTIONS = {"exclude": _exclude, "rename": _rename, "merge": _merge, "add": _add}


def _found(anchors: Sequence[Anchor], rows: Sequence[Row], subject: Subject) -> dict[Row, list[Entry]]:
    """Find the entries that the anchors mean: by name, and by quote too where several have that name."""
    found: dict[Row, list[Entry]] = {}
    for anchor in anchors:
        keys, counts = set(map(name_key, anchor.names)), subject.keys.get(anchor.digest, Counter())
        here = [(row, e) for row in rows for e in row.entries if e.sheet.catalogue.document.digest == anchor.digest]
        named = [(row, entry) for row, entry in here if entry.key in keys or entry.record.key in keys]
        if not anchor.is_only:
            # A row is the same row under whichever of its columns names it.
            whole_rows = [(r, e) for r, e in here if e.sheet.set.shape == "rows" and not subject.plan.distinct]
            quoted = [(r, e) for r, e in named or whole_rows if any(map(anchor.is_at, e.citations()))]
            named = (quoted + [(row, entry) for row, entry in named if counts[entry.key] < 2])[:1]
        for row, entry in named:
            found.setdefault(row, []).append(entry)
    return found


def _mark(row: Row, mark: str) -> None:
    row.corrections = list(dict.fromkeys([*row.corrections, mark]))
