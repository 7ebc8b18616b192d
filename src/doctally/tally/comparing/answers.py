"""The answer to a plan that compares: its headline, and each item's differences and its evidence in every document."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from doctally.answer import Answer, Caveat, Cell, Headline, Item, Table
from doctally.tally import plan as columns
from doctally.tally.comparing.sheets import NOTHING, Compared
from doctally.tally.describing import BOUNDS_IN_WORDS, column_name
from doctally.tally.headlines import noun_for
from doctally.tally.plan import (
    BEFORE,
    CHANGE,
    CHANGES,
    DIFFERENCE,
    FOUND_IN,
    MISSING_FROM,
    PERCENT,
    TIMES_FOUND,
    TIMES_MISSING,
    WHAT_CHANGED,
    AnyOf,
    Condition,
    Plan,
    conditions_in,
)
from doctally.tally.rows import Result, Row
from doctally.text.words import first_few, shortened

LINES_IN_TEXT, MAX_LINE = 20, 300
COLUMNS_SIDE_BY_SIDE = 6


def as_comparison(answer: Answer, result: Result) -> Answer:
    """Reword a result's ordinary answer as a comparison. A figure, a group or a ranking keeps its first line."""
    plan, documents = result.plan, [sheet.document for sheet in result.sheets]
    table = _table(result)
    items = [_item(item, row, table.columns) for item, row in zip(answer.items, result.rows)]
    is_of_changes, is_computed = plan.compare == "changes", bool(plan.compute or plan.group_by)
    headline = _of_changes(result) if is_of_changes else _of_presence(result)
    has_own_line = is_computed or (is_of_changes and (plan.limit or (len(plan.show) == 1 == len(items))))
    if has_own_line and answer.headline:
        basis = _of_changes(result, before_a_verb="that ") if is_of_changes else headline
        headline = replace(answer.headline, rest=f"Of {basis.line}")
    listing = "" if is_computed else _listing(result)
    return replace(
        answer,
        text="\n".join(filter(None, [headline.line, headline.rest, listing])),
        headline=headline,
        items=items,
        citations=[item.evidence[0] for item in items],
        table=answer.table if is_computed else table,
        warnings=[*answer.warnings, *_caveats(result)],
        trace=answer.trace | {"compared": documents},
    )


def _item(item: Item, row: Row, shown: Collection[str]) -> Item:
    """Of the older values and the differences, only those that are `shown` are among its fields."""
    compared = [(entry.sheet, entry.record) for entry in row.entries if isinstance(entry.sheet, Compared)]
    evidence = [
        catalogue.cite(place) for sheet, record in compared for catalogue, place in sheet.evidence.get(record, [])
    ]
    differences = [one for sheet, record in compared for one in sheet.differences.get(record, [])]
    derived = {form.format(label) for label in item.fields for form in (BEFORE, DIFFERENCE, PERCENT)}.difference(shown)
    fields = {label: cell for label, cell in item.fields.items() if label not in derived and cell != NOTHING}
    return replace(item, fields=fields, evidence=evidence or item.evidence, differences=differences)


def _tests_on(column: str, plan: Plan) -> list[Condition]:
    return [one for one in plan.where if isinstance(one, Condition) and one.column == column and not one.negated]


def _of_changes(result: Result, before_a_verb: str = "") -> Headline:
    """Return a headline such as "2 projects added", followed by which document is which and the totals."""
    plan, count, (old, new) = result.plan, len(result.considered), result.sheets
    found = Counter(record.fields[CHANGE] for sheet in result.sheets for record in sheet.set.records)
    totals = ", ".join(f"{found[change]:,} {change.lower()}" for change in CHANGES if found[change]) or "nothing"
    what = f" {noun_for(count, plan)} {_change_in_words(plan, count, before_a_verb)}".rstrip()
    return Headline("", f"{count:,}", what, f"Older: {old.document}. Newer: {new.document}. In all: {totals}.")


def _change_in_words(plan: Plan, count: int, before_a_verb: str = "") -> str:
    for entry in plan.where:
        if isinstance(entry, AnyOf) and entry.any[0].column == WHAT_CHANGED and entry.any[0].negated:
            affirmed = tuple(test.model_copy(update={"negated": False}) for test in entry.any)
            return f"in both, apart from any {_change_in_words(plan.changed(where=affirmed), count)}"
    tests = list(conditions_in(plan.where))
    changes = next((test.values for test in reversed(tests) if test.column == CHANGE and not test.negated), ())
    named = next(
        (one for one in reversed(plan.where) if isinstance(one, Condition) and one.column == WHAT_CHANGED), None
    )
    if not named:
        if len(changes) > 2:
            return before_a_verb + ("differs" if count == 1 else "differ")
        if tuple(changes) == (columns.CHANGED, columns.UNCHANGED):
            return "in both"
        in_part = ", in whole or in part" * any(test.column == WHAT_CHANGED for test in tests)
        return " or ".join(changes).lower() + in_part * bool(count)
    verb = "stayed the same" if named.negated else "changed"
    for test in tests:
        if test.other_column == BEFORE.format(test.column) and test.op in ("after", "before"):
            verb = "moved later" if test.op == "after" else "moved earlier"
        elif test.column in (form.format(label) for label in named.values for form in (DIFFERENCE, PERCENT)):
            is_negative = "".join(test.values[-1:]).startswith("-")
            if is_negative or (test.op, test.value) == ("<", "0"):
                verb = "went down"
            elif test.op[0] == ">":
                verb = "went up"
    return f"whose {' or '.join(named.values)} {verb}"


def _of_presence(result: Result) -> Headline:
    plan, rows, total = result.plan, result.rows, len(result.sheets)
    is_attendance = plan.sets[0].take == "attendance"
    verbs = dict(zip((TIMES_FOUND, TIMES_MISSING), ("attended", "missed") if is_attendance else ("in", "missing from")))
    nouns = "meetings" if is_attendance else "documents"
    if len(plan.show) == 1 == len(rows) and plan.show[0] in verbs:
        found = rows[0].entries[0]
        lists = (f"{label}: {found.text(label)}" for label in (FOUND_IN, MISSING_FROM) if found.text(label) != NOTHING)
        lead = f"{rows[0].name} {'' if is_attendance else 'is '}{verbs[plan.show[0]]} "
        return Headline(lead, found.text(plan.show[0]), f" of {total} {nouns}", "\n".join(lists))
    said = _documents_in_words(plan)
    for column, verb in verbs.items() if not said else ():
        if plan.limit and plan.order_by == column and rows:
            figure = f" ({rows[0].entries[0].text(column)} of {total})" * (plan.limit == 1)
            said.append(f"{verb} the {'most' if plan.descending else 'fewest'} {nouns}{figure}")
            continue
        for test in (test for test in _tests_on(column, plan) if test.op in BOUNDS_IN_WORDS and test.values):
            if (test.op, test.value) != ("=", "0"):
                said.append(f"{verb} {BOUNDS_IN_WORDS[test.op]} {test.values[0]} of {total} {nouns}")
            else:
                every = "none of the" if column == TIMES_FOUND else "both" if total == 2 else f"all {total}"
                said.append(f"{verbs[TIMES_FOUND]} {every} {nouns}")
    ranked = f", by the number of {nouns}" * (plan.order_by in verbs)
    where = " and ".join(said) or f"in {total} documents{ranked}"
    compared = first_few([sheet.document for sheet in result.sheets])
    return Headline("", f"{len(rows):,}", f" {noun_for(len(rows), plan)} {where}", f"Compared: {compared}")


def _documents_in_words(plan: Plan) -> list[str]:
    """Return words such as "in a.pdf but not in b.pdf", where the plan names documents."""
    only = "only " * any((test.op, test.value) == ("=", "1") for test in _tests_on(TIMES_FOUND, plan))
    sides = [
        " and ".join(f"{lead}in {' or '.join(test.values)}" for test in _tests_on(column, plan))
        for column, lead in ((FOUND_IN, only), (MISSING_FROM, "not "))
    ]
    return [" but ".join(filter(None, sides))] if any(sides) else []


def _listing(result: Result) -> str:
    """List the first rows, for those who read only the text."""
    if result.plan.compare == "presence":
        column = result.plan.order_by if result.plan.order_by in (TIMES_FOUND, TIMES_MISSING) else None
        names = [f"{row.name} ({row.value(column).text})" if column else row.name for row in result.rows]
        return first_few(names, LINES_IN_TEXT)
    lines = []
    for row in result.rows[:LINES_IN_TEXT]:
        change, details = (row.entries[0].text(column) for column in (CHANGE, columns.OLD_AND_NEW))
        lines.append(
            shortened(
                f"{change or columns.ADDED}: {row.name}" + f" ({details})" * (change == columns.CHANGED), MAX_LINE
            )
        )
    return "\n".join(lines + ["…"] * (len(result.rows) > LINES_IN_TEXT))


def _table(result: Result) -> Table:
    plan = result.plan
    if plan.compare == "presence":
        shown = [TIMES_FOUND, FOUND_IN, MISSING_FROM]
    else:
        changed = Counter(label for row in result.rows for label in row.entries[0].text(WHAT_CHANGED).split("; "))
        labels = [label for label, _ in changed.most_common() if BEFORE.format(label) in result.sheets[1].set.columns]
        forms = (form.format(label) for label in labels[:COLUMNS_SIDE_BY_SIDE] for form in (BEFORE, "{}", DIFFERENCE))
        shown = [CHANGE, columns.OLD_AND_NEW, *filter(result.sheets[1].has, forms)]
    asked = [column for column in (plan.order_by, *plan.show) if column and column != columns.NAME]
    shown = list(dict.fromkeys([shown[0], *asked, *shown]))
    rows: list[list[Cell]] = [[row.name, *(_cell(row, column) for column in shown)] for row in result.rows]
    return Table(["Name", *map(column_name, shown)], rows)


def _cell(row: Row, column: str) -> str | None:
    """What was dropped has no newer value, though conditions go by its last one."""
    entry = row.entries[0]
    is_gone = entry.text(CHANGE) == columns.DROPPED and entry.text(BEFORE.format(column))
    return None if is_gone or entry.text(column) in ("", NOTHING) else entry.text(column)


def _caveats(result: Result) -> Iterator[Caveat]:
    sheets = [sheet for sheet in result.sheets if isinstance(sheet, Compared)]
    if lone := [
        f"Only {one.document} has {first_few([f'“{c}”' for c in one.lone_columns])}."
        for one in sheets
        if one.lone_columns
    ]:
        yield Caveat("columns_differ", f"Some columns could not be compared. {' '.join(lone)}")
    near = [
        f"“{name}” for “{row.name}”"
        for row in result.rows
        for sheet in sheets
        for name in dict.fromkeys(sheet.near_names.get(row.entries[0].record, []))
    ]
    if near:
        yield Caveat("near_names", f"Like names were taken for the same: {first_few(near, 5)}.")
