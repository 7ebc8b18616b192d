"""A plan's `compare`: the sets again, with each thing once, and with columns that say how its documents differ.

A thing stands in the newest set that has it. So conditions, groups, figures and corrections work as on any other set.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal

from doctally.answer import Difference
from doctally.errors import DoctallyError
from doctally.records import Place, Record
from doctally.store.catalogue import Catalogue
from doctally.tally import plan as columns
from doctally.tally.cells import Sheet
from doctally.tally.comparing.attendance import ATTENDED
from doctally.tally.comparing.differences import NAME, Found, differences, sentences_of, title_over
from doctally.tally.comparing.matching import Thing, labels_of, matched, matched_columns
from doctally.tally.conditions import meets
from doctally.tally.plan import BEFORE, DIFFERENCE, PERCENT, Plan, Source, conditions_in
from doctally.text.amounts import Amount
from doctally.text.values import Style

WORDING, ADDED_TEXT, DROPPED_TEXT = "Wording", "Added text", "Dropped text"
NOTHING = "–"  # a blank cell could not be judged
_AMOUNTS = Style(kind="amount")
_OF_CHANGES = dict.fromkeys((columns.CHANGE, columns.WHAT_CHANGED, columns.OLD_AND_NEW), Style())
_OF_PRESENCE = {
    columns.TIMES_FOUND: _AMOUNTS,
    columns.TIMES_MISSING: _AMOUNTS,
    columns.FOUND_IN: Style(),
    columns.MISSING_FROM: Style(),
}
Evidence = list[tuple[Catalogue, Place]]


@dataclass(eq=False)
class Compared(Sheet):
    evidence: dict[Record, Evidence] = field(default_factory=dict)  # in every document that has the thing
    differences: dict[Record, list[Difference]] = field(default_factory=dict)
    near_names: dict[Record, list[str]] = field(default_factory=dict)  # that were taken for its own
    lone_columns: list[str] = field(default_factory=list)  # of its tables, which the other version lacks

    def add(self, thing: Thing, fields: dict[str, str], evidence: Evidence, others: Sequence[Thing] = ()) -> Record:
        names = dict.fromkeys([*thing.record.aliases, *(other.record.name for other in others)])
        record = replace(
            thing.record,
            fields=fields | thing.record.fields,
            aliases=[name for name in names if name != thing.record.name],
        )
        self.set.records.append(record)
        self.evidence[record] = list(dict.fromkeys(evidence))
        return record


def changes_in(sheets: Sequence[Sheet], plan: Plan) -> list[Sheet]:
    if len(sheets) != 2:
        raise DoctallyError('"compare": "changes" takes two sets: the older one, and then the newer one.')
    old, new = (_relabelled(sheet, {}, _OF_CHANGES) for sheet in sheets)
    labels = matched_columns(old, new)
    old = _relabelled(old, labels, {})
    shared = {label: label for label in labels_of(new) if label in labels.values()}
    olds, news = (_things(sheet, once=plan.distinct and not plan.name) for sheet in (old, new))
    pairs = matched(olds, news)
    if plan.sets[1].take == "parts" and olds and news and news[0] not in pairs and olds[0] not in pairs.values():
        pairs |= {news[0]: olds[0]} if not news[0].record.block and not olds[0].record.block else {}  # their titles
    titles = {*map(title_over, olds)} & {*map(title_over, news)}
    older, newer = (_with_columns(sheet, _columns_of_changes(old, new, sheet)) for sheet in (old, new))
    for thing in news:
        if earlier := pairs.get(thing):
            _add_pair(newer, earlier, thing, differences(earlier, thing, shared, titles))
        else:
            _add_single(newer, thing, columns.ADDED)
    kept = set(pairs.values())
    for thing in (thing for thing in olds if thing not in kept):
        _add_single(older, thing, columns.DROPPED)
    for sheet, things in ((older, kept), (newer, pairs.keys())):
        rows = (
            thing for thing in things if not thing.record.is_mention and sheet.catalogue.block(thing.record.block).cells
        )
        sheet.lone_columns = sorted({label for row in rows for label in row.record.fields} - shared.keys())
    return [older, newer]


def _things(sheet: Sheet, once: bool) -> list[Thing]:
    """A name that only occurs somewhere is one thing, however often it does."""
    sheet.catalogue.blocks(
        sorted(
            {at for one in sheet.set.records for p in one.places for at in range(p.block, max(p.until, p.block + 1))}
        )
    )
    firsts: dict[object, Thing] = {}
    for record in sheet.set.records:
        thing = firsts.setdefault(record.key if once or record.is_mention else record, Thing(record, sheet))
        thing.namesakes.append(record)
    return list(firsts.values())


def _relabelled(sheet: Sheet, labels: Mapping[str, str], taken: Iterable[str]) -> Sheet:
    """Return the sheet with its columns renamed by `labels`, and with "(as printed)" after those that are taken."""
    labels = {**{label: f"{label} (as printed)" for label in taken}, **labels}
    if all(labels.get(label, label) == label for label in labels_of(sheet)):
        return sheet
    records = [
        replace(record, fields={labels.get(label, label): cell for label, cell in record.fields.items()})
        for record in sheet.set.records
    ]
    styles = {labels.get(label, label): style for label, style in sheet.set.columns.items()}
    return Sheet(
        replace(sheet.set, records=records, columns=styles), sheet.catalogue, passages_read=sheet.passages_read
    )


def _with_columns(sheet: Sheet, styles: dict[str, Style]) -> Compared:
    return Compared(replace(sheet.set, records=[], columns=styles), sheet.catalogue, passages_read=sheet.passages_read)


def _columns_of_changes(old: Sheet, new: Sheet, sheet: Sheet) -> dict[str, Style]:
    styles = new.set.columns | old.set.columns | sheet.set.columns
    amounts = [label for label, style in styles.items() if style.kind == "amount"]
    derived = {BEFORE.format(label): style for label, style in old.set.columns.items()}
    derived |= {form.format(label): _AMOUNTS for label in amounts for form in (DIFFERENCE, PERCENT)}
    return styles | _OF_CHANGES | {label: style for label, style in derived.items() if label not in styles}


def _add_pair(sheet: Compared, old: Thing, new: Thing, found: Sequence[Found]) -> None:
    changed = [_what_changed(one.difference) for one in found]
    is_renamed = old.key != new.key and found and max(len(old.key), len(new.key)) <= 8
    fields = {
        columns.CHANGE: columns.CHANGED if found else columns.UNCHANGED,
        columns.WHAT_CHANGED: "; ".join(dict.fromkeys([NAME] * bool(is_renamed) + changed)) or NOTHING,
        columns.OLD_AND_NEW: "; ".join(one.difference.in_words for one in found) or NOTHING,
    }
    ours = [one.old_place for one in found if one.old_place] or old.record.places[:1]
    theirs = [one.new_place for one in found if one.new_place] or new.record.places[:1]
    evidence = [*((new.sheet.catalogue, place) for place in theirs), *((old.sheet.catalogue, place) for place in ours)]
    record = sheet.add(new, fields | _values(old, new), evidence, [old])
    sheet.differences[record] = [one.difference for one in found]


def _add_single(sheet: Compared, thing: Thing, change: str) -> None:
    """Add a thing that only one version has, so that its values and its text are all new, or all gone."""
    is_added, record = change == columns.ADDED, thing.record
    cells = (
        {} if record.is_mention else {label: cell for label, cell in record.fields.items() if cell not in record.name}
    )
    sentences = [] if record.is_mention else sentences_of(thing, record.fields)
    text = " ".join(one.text for one in sentences)
    said = [*cells.items(), *([("", text)] if text and text.strip(" .") != thing.name else [])]
    found = [Difference(label, "", cell) if is_added else Difference(label, cell, "") for label, cell in said]
    fields = {
        columns.CHANGE: change,
        columns.WHAT_CHANGED: NOTHING,
        columns.OLD_AND_NEW: "; ".join(f"{label}: {cell}" if label else cell for label, cell in said) or NOTHING,
    }
    fields |= _values(None, thing) if is_added else _values(thing, None)
    sheet.differences[sheet.add(thing, fields, [(sheet.catalogue, record.places[0])])] = found


def _values(old: Thing | None, new: Thing | None) -> dict[str, str]:
    """The older values, and the differences of amounts. What was added or dropped differs by its whole amount."""
    fields = {BEFORE.format(label): cell for label, cell in old.record.fields.items()} if old else {}
    thing = new or old
    assert thing
    for label in (label for label in thing.record.fields if thing.sheet.style(label).kind == "amount"):
        before, after = (one.sheet.value(one.record, label).amount if one else Amount(Decimal(0)) for one in (old, new))
        if before and after and len({before.unit, after.unit} - {""}) < 2:
            fields[DIFFERENCE.format(label)] = str(Amount(after.value - before.value, after.unit or before.unit))
            if before.value:
                fields[PERCENT.format(label)] = f"{100 * (after.value - before.value) / abs(before.value):.2f}%"
    return fields


def _what_changed(difference: Difference) -> str:
    return difference.column or (ADDED_TEXT if not difference.old else WORDING if difference.new else DROPPED_TEXT)


def presence_in(sheets: Sequence[Sheet], plan: Plan) -> list[Sheet]:
    """A document has a thing if it meets the plan's other conditions there, as "red in every report" asks."""
    if len({sheet.document for sheet in sheets}) < max(len(sheets), 2):
        raise DoctallyError('"compare": "presence" takes one set of each of two or more documents.')
    aligned = [_relabelled(sheet, {}, _OF_PRESENCE) for sheet in sheets]
    aligned = [_relabelled(sheet, matched_columns(sheet, aligned[-1]), {}) for sheet in aligned]
    styles = {label: style for sheet in aligned for label, style in sheet.set.columns.items()}
    compared = {sheet: _with_columns(sheet, styles | sheet.set.columns | _OF_PRESENCE) for sheet in aligned}
    sources = dict(zip(aligned, plan.sets))
    for things in _same_things(aligned):
        found = [*filter(None, (_counting(thing, sources[thing.sheet], plan) for thing in things))]
        names = [thing.sheet.document for thing in found]
        fields = {
            columns.TIMES_FOUND: str(len(found)),
            columns.TIMES_MISSING: str(len(aligned) - len(found)),
            columns.FOUND_IN: "; ".join(names) or NOTHING,
            columns.MISSING_FROM: "; ".join(sheet.document for sheet in aligned if sheet.document not in names)
            or NOTHING,
        }
        latest = (found or things)[-1]
        cited = [latest, *found, *(thing for thing in things if thing.sheet.document not in names)]
        evidence = [(thing.sheet.catalogue, thing.record.places[0]) for thing in cited]
        record = compared[latest.sheet].add(latest, fields, evidence, things)
        compared[latest.sheet].near_names[record] = [
            one.record.name for one in things if _spelling(one) != _spelling(latest)
        ]
    return list(compared.values())


def _spelling(thing: Thing) -> list[str]:
    """Return the words of its name without initials, which leave no doubt."""
    return [word for word in thing.key if len(word) > 1]


def _same_things(sheets: Sequence[Sheet]) -> list[list[Thing]]:
    """Each thing in each of its documents, which are matched one after the other."""
    by_latest: dict[Thing, list[Thing]] = {}
    for sheet in sheets:
        things = _things(sheet, once=True)
        pairs = matched(list(by_latest), things)
        for thing in things:
            by_latest[thing] = [*(by_latest.pop(pairs[thing]) if thing in pairs else ()), thing]
    return list(by_latest.values())


def _counting(thing: Thing, source: Source, plan: Plan) -> Thing | None:
    """The first of the document's records of that name that meets the conditions."""
    tests = [
        one
        for one in (*source.where, *plan.where)
        if _OF_PRESENCE.keys().isdisjoint(test.column for test in conditions_in((one,)))
    ]
    for record in thing.namesakes:
        if not (source.take and record.fields.get(ATTENDED) == "No") and meets(tuple(tests), record, thing.sheet):
            return Thing(record, thing.sheet)
    return None
