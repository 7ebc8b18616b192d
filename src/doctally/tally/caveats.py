"""What the reader of a result should know, whoever wrote its plan."""

from collections.abc import Iterator
from typing import get_args

from doctally.answer import Caveat
from doctally.records import row_fields
from doctally.records.pointing import IN_AN_EARLIER_VERSION
from doctally.tally import plan as columns
from doctally.tally.conditions import meets
from doctally.tally.describing import column_name
from doctally.tally.headlines import headline_of, shown
from doctally.tally.plan import AmountTest, AnyOf, conditions_in
from doctally.tally.rows import Result
from doctally.text.amounts import DAYS_IN
from doctally.text.values import period_of_rate, value_of
from doctally.text.words import first_few, plural_of

CONFLICTS_NAMED = 3


def caveats_of(result: Result) -> list[Caveat]:
    checks = (
        _missing_values,
        _empty_cells,
        _mixed_units,
        _mixed_rates,
        _incomplete_sets,
        _other_way,
        _conflicts,
        _stated_total,
    )
    found = [caveat for one in (result, *result.by_document) for check in checks for caveat in check(one)]
    return list({caveat.message: caveat for caveat in found}.values())


def _missing_values(result: Result) -> Iterator[Caveat]:
    plan = result.plan
    if rows := result.undecided:
        names = first_few([row.name for row in rows])
        lack = f"had no value to compare, or one in another unit, and {'was' if len(rows) == 1 else 'were'} left out"
        yield Caveat("missing_values", f"{len(rows)} {lack}: {names}.")
    column = plan.measured or plan.order_by or ""
    rows = result.without_value
    if plan.show and not column:
        column, rows = plan.show[0], [row for row in result.rows if not any(row.value(c).text for c in plan.show)]
    if rows:
        cells = [(row.name, row.value(column).text[:40]) for row in rows]
        names = first_few([f"{name} (“{text}”)" if text else name for name, text in cells])
        lack = f"had no single value for {column_name(column)}, and played no part"
        yield Caveat("missing_values", f"{len(rows)} of the {plural_of(plan.noun)} {lack}: {names}.")
    if result.untested:
        added = "; ".join(f"“{name}”" for name in result.untested)
        advice = "It could not be tested against the condition, and is left out. Add it here if it belongs."
        yield Caveat("missing_values", f"You added {added} to this set. {advice}")


def _empty_cells(result: Result) -> Iterator[Caveat]:
    """An empty cell is not the value that was asked for. But where most cells are filled, it may only be unread."""
    for source, sheet in zip(result.plan.sets, [] if result.plan.compare else result.sheets):
        where, records = (*source.where, *result.plan.where), sheet.set.records
        for test in where:
            if isinstance(test, AnyOf) or test.op != "is" or test.negated or test.column in columns.BUILT_IN:
                continue
            empty = [record for record in records if not sheet.text(record, test.column)]
            others = tuple(other for other in where if other is not test)
            names = [record.name for record in empty if meets(others, record, sheet)]
            if names and len(empty) < len(records) / 2:
                lack = f"had nothing under “{test.column}”, and {'was' if len(names) == 1 else 'were'} left out"
                yield Caveat("missing_values", f"{len(names)} {lack}: {first_few(names)}.")


def _mixed_units(result: Result) -> Iterator[Caveat]:
    plan = result.plan
    column = plan.measured or plan.order_by
    amounts = (row.value(column).amount for row in result.considered) if column and column != columns.DURATION else ()
    units = list(dict.fromkeys(amount.unit or "none" for amount in amounts if amount))
    are_ranked_lengths = not plan.measured and set(units) <= DAYS_IN.keys()  # which are converted
    if len(units) > 1 and not are_ranked_lengths:
        how = "Each is computed by itself, and nothing is converted."
        yield Caveat("mixed_units", f"The values are in different units ({', '.join(units)}). {how}")


def _mixed_rates(result: Result) -> Iterator[Caveat]:
    """One bound cannot suit both a monthly fee and a yearly one."""
    for column in {test.column for test in conditions_in(result.plan.all_where) if test.op in get_args(AmountTest)}:
        cells = (record.fields.get(sheet.label(column), "") for sheet in result.sheets for record in sheet.set.records)
        if len(periods := sorted({period for cell in cells if (period := period_of_rate(cell))})) > 1:
            said = f"“{column}” is given per {' and per '.join(periods)}"
            yield Caveat("mixed_units", f"{said}. Each amount was compared as it stands, and nothing is converted.")


def _incomplete_sets(result: Result) -> Iterator[Caveat]:
    pointed = [sheet for sheet in result.sheets if sheet.set.shape == "pointed"]
    if documents := [sheet.document for sheet in result.sheets if sheet.set.is_incomplete and sheet not in pointed]:
        yield Caveat("incomplete_scan", f"The language model's reading of {first_few(documents)} had gaps.")
    changed = (one for one in pointed if one.set.is_incomplete or one.set.title.endswith(IN_AN_EARLIER_VERSION))
    if documents := [sheet.document for sheet in changed]:
        since = f"{first_few(documents)} has changed, or was read differently, since you pointed at these."
        yield Caveat("check_the_marks", f"{since} Check the marks under Point at it.")


def _other_way(result: Result) -> Iterator[Caveat]:
    if not (other := result.other_way):
        return
    column, doubt = next(iter(result.doubts.items()))
    names = "" if headline_of(other).rest else f": {first_few([row.name for row in other.rows])}"
    message = f"Nothing in the document settles the {doubt} in “{column}”. Read the other way, the result is"
    code = "ambiguous_dates" if doubt == "order of day and month" else "ambiguous_amounts"
    yield Caveat(code, f"{message} “{headline_of(other).line}”{names}.")


def _conflicts(result: Result) -> Iterator[Caveat]:
    clashes = [
        f"{row.name} has {column} {one.text(column)} in {one.sheet.document} "
        f"and {other.text(column)} in {other.sheet.document}"
        for row, column, (one, other) in result.conflicts[:CONFLICTS_NAMED]
    ]
    more = f"; and {unnamed} more" if (unnamed := len(result.conflicts) - len(clashes)) else ""
    outcome = "So each document is computed by itself." if result.by_document else "The first is shown."
    if clashes:
        yield Caveat("conflicting_values", f"{'; '.join(clashes)}{more}. {outcome}")


def _stated_total(result: Result) -> Iterator[Caveat]:
    """Where all of a table's rows were added up, its own last line should agree."""
    plan, (sheet, *others) = result.plan, result.sheets
    is_whole = not others and len(result.rows) == len(sheet.set.records) and not result.corrections
    if not (plan.compute and plan.compute.op == "sum" and is_whole and sheet.set.shape == "rows" and result.figure):
        return
    catalogue, label = sheet.catalogue, sheet.label(plan.compute.column or "")
    first, after = catalogue.block(sheet.set.records[0].block), sheet.set.records[-1].places[0].until
    following = range(after, min(after + 2, catalogue.overview.block_count))
    totals = [block for block in catalogue.blocks(following) if block.kind == "total" and block.parent == first.parent]
    for total in totals[:1]:
        text = row_fields(catalogue.blocks(range(after)), total).get(label, "")
        stated = value_of(text, sheet.style(label)).amount
        if stated and stated.value != sum(amount.value for amount in result.figure):
            page = f" on page {total.page}" if total.page else ""
            said = f"The table's own total for {label}{page} is {text}"
            yield Caveat("stated_total_differs", f"{said}, but its rows add up to {shown(result.figure)}.")
