"""Run a plan. This is the only place where anything is counted or computed."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from doctally.records import Record
from doctally.store.corpus import Corpus
from doctally.store.corrections import Correction
from doctally.tally import arithmetic
from doctally.tally.cells import Sheet
from doctally.tally.conditions import COMPARE, meets
from doctally.tally.corrections import corrected
from doctally.tally.plan import CHANGE, CHANGES, DATE, DURATION, END, NAME, PERIOD, START, Plan, Where, conditions_in
from doctally.tally.rows import Conflict, Entry, Result, Row
from doctally.tally.sources import sheets_for
from doctally.text.values import entries_of, is_blank

MAX_COMPARED = 80  # characters; two longer texts differ anyway


def run(plan: Plan, corpus: Corpus) -> Result:
    return run_in(plan, sheets_for(plan, corpus), corpus)


def run_in(plan: Plan, sheets: Sequence[Sheet], corpus: Corpus) -> Result:
    """Run a plan whose sets are open already. Where a column is in doubt, it is also run the other way."""
    corrections = corpus.corrections()
    result = run_on(plan, sheets, corrections)
    columns = _columns_computed_on(plan, sheets)
    styles = ((column, sheet.style(column)) for sheet in sheets for column in columns)
    result.doubts = {column: style.doubt for column, style in styles if style.doubt}
    if result.doubts:
        other = run_on(
            plan, [Sheet(one.set, one.catalogue, one.renamed, other_way=True) for one in sheets], corrections
        )
        result.other_way = other if _outcome(other) != _outcome(result) else None
    return result


def run_on(plan: Plan, sheets: Sequence[Sheet], corrections: Sequence[Correction] = ()) -> Result:
    """Run a plan once. `sheets` are those of the plan's sets, in their order."""
    result = selected(plan, sheets, corrections)
    # Two orders of one customer differ, and do not contradict each other.
    if not plan.is_of_values and not plan.compare:
        result.conflicts = list(_conflicts(result.rows))
    computed_on = {plan.measured, plan.order_by, plan.group_by}
    if any(conflict.column in computed_on for conflict in result.conflicts):
        result.by_document = [
            run_on(plan.changed(sets=(source,)), [sheet], corrections) for source, sheet in zip(plan.sets, sheets)
        ]
        return result
    if plan.compute and plan.compute.op == "share":
        result.whole = run_on(_whole_of(plan, plan.compute.part), sheets, corrections).rows
    return arithmetic.computed(result)


def _whole_of(plan: Plan, part: Sequence[str]) -> Plan:
    """What a share is taken of: the plan without its conditions on these columns, or without any."""

    def kept(where: Where) -> Where:
        return tuple(one for one in where if part and all(test.column not in part for test in conditions_in((one,))))

    sets = tuple(source.model_copy(update={"where": kept(source.where)}) for source in plan.sets)
    return plan.changed(sets=sets, where=kept(plan.where), compute=None, group_by=None, limit=None)


def selected(plan: Plan, sheets: Sequence[Sheet], corrections: Sequence[Correction]) -> Result:
    """The rows that meet the conditions, before anything is computed from them."""
    passed, undecided = _judged(plan, sheets)
    result = Result(plan, list(sheets), _rows_of(passed, plan), [], undecided=_rows_of(undecided, plan))
    result = corrected(result, corrections)
    if occurs := plan.occurs:
        result.rows = [row for row in result.rows if COMPARE[occurs.op](len(row.entries), occurs.value)]
    if plan.in_every_document:
        documents = {sheet.document for sheet in sheets}
        result.rows = [row for row in result.rows if {entry.sheet.document for entry in row.entries} == documents]
    if plan.compare == "changes":
        places = {change: at for at, change in enumerate(CHANGES)}
        result.rows.sort(key=lambda row: places.get(row.entries[0].text(CHANGE), 0))
    result.considered = result.rows
    return result


def _judged(plan: Plan, sheets: Sequence[Sheet]) -> tuple[list[Entry], list[Entry]]:
    """The entries that meet the conditions, and those that they cannot judge."""
    passed: list[Entry] = []
    undecided: list[Entry] = []
    by_cell = plan.name not in (None, NAME)
    for source, sheet in zip(plan.sets, sheets):
        where = (*source.where, *plan.where)
        for record in sheet.set.records:
            if (verdict := meets(where, record, sheet)) is not False:
                names = _names_in(record, sheet, plan.name, plan.distinct) if plan.name else [record.name]
                entries = (Entry(record, sheet, name or record.name, is_named_by_a_cell=by_cell) for name in names)
                (passed if verdict else undecided).extend(entries)
    return passed, undecided


def _names_in(record: Record, sheet: Sheet, column: str, is_of_values: bool) -> list[str]:
    """Where values are counted, a cell may hold several, or none. The cell that names its row holds one."""
    cell = sheet.text(record, column)
    if not is_of_values:
        return [cell]
    is_its_name = sheet.set.shape == "rows" and sheet.label(column) == sheet.set.label
    return [] if is_blank(cell) else [cell] if is_its_name else entries_of(cell)


def _rows_of(entries: Sequence[Entry], plan: Plan) -> list[Row]:
    """Two records of one document are two rows, however alike, unless the plan asks for distinct names."""
    rows: dict[Hashable, Row] = {}
    seen = Counter[Hashable]()
    for entry in entries:
        document = entry.sheet.document
        key = entry.key if plan.distinct else entry.record.key  # two orders from Leeds are not one order
        seen[document, key] += 1
        is_one_anywhere = plan.join and not plan.compare and entry.sheet.set.shape not in ("document", "mentions")
        is_apart = not (is_one_anywhere or plan.distinct)
        identity = key, 1 if plan.distinct else seen[document, key], document if is_apart else None
        rows.setdefault(identity, Row(entry.name, [])).entries.append(entry)
    return list(rows.values())


def _conflicts(rows: Sequence[Row]) -> Iterator[Conflict]:
    for row in rows:
        first, *others = row.entries
        for other in others if not first.record.is_mention and "merged" not in row.corrections else []:
            if other.sheet.document == first.sheet.document or other.record.is_mention:
                continue
            plan_names = {label: column for column, label in first.sheet.renamed.items()}
            for column in (plan_names.get(label, label) for label in first.record.fields):
                if _differ(first, other, column):
                    yield Conflict(row, column, (first, other))


def _differ(one: Entry, other: Entry, column: str) -> bool:
    ours, theirs = one.text(column), other.text(column)
    if not theirs or len(ours) > MAX_COMPARED or ours.casefold().strip(" .") == theirs.casefold().strip(" ."):
        return False
    ours_typed, theirs_typed = one.value(column)[1:], other.value(column)[1:]
    return ours_typed != theirs_typed or not any(ours_typed)


def _columns_computed_on(plan: Plan, sheets: Sequence[Sheet]) -> set[str]:
    compared = [column for test in conditions_in(plan.all_where) for column in (test.column, test.other_column)]
    columns = {*filter(None, [*compared, plan.measured, plan.order_by, plan.group_by])}
    is_of_periods = columns & {DATE, PERIOD, START, END, DURATION}
    return columns | {label for sheet in sheets for label in sheet.set.columns if is_of_periods}


def _outcome(result: Result) -> object:
    groups = [result.figure, *((group.name, group.figure) for group in result.groups)]
    return [row.name for row in result.rows], groups
