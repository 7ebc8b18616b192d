"""Figures, groups and order, over the rows that a plan has selected. All of it is in decimals."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from statistics import median
from typing import TypeVar

from doctally.tally.plan import BUILT_IN, Plan
from doctally.tally.rows import Figure, Group, Result, Row
from doctally.text.amounts import DAYS_IN, Amount
from doctally.text.dates import Day
from doctally.text.values import entries_of, is_blank
from doctally.text.words import fold

NO_GROUP = "(none)"
T = TypeVar("T")
SortKey = tuple[str, Decimal | str]  # a unit, and the place among the values that have it
_OPERATIONS: dict[str, Callable[[list[Decimal]], Decimal]] = {
    "sum": lambda values: sum(values, Decimal(0)),
    "average": lambda values: round(sum(values, Decimal(0)) / len(values), 2 if max(map(abs, values)) >= 1 else 4),
    "median": median,
    "min": min,
    "max": max,
    "range": lambda values: max(values) - min(values),
}


def computed(result: Result) -> Result:
    plan = result.plan
    if plan.compute and (column := plan.compute.column):
        result.without_value = [row for row in result.rows if not _amounts([row], column, plan.is_of_values)]
    if plan.group_by:
        result.groups = _in_order(_groups(result), plan)
        kept = {row for group in result.groups for row in group.rows}
        result.rows = [row for row in result.rows if row in kept]
        return result
    if plan.order_by:
        keys = _sort_keys(result.rows, plan.order_by, plan.descending)
        unsorted = [row for row in result.rows if row not in keys]
        result.rows = _first(keys, plan.descending, plan.limit) + ([] if plan.limit else unsorted)
        result.without_value = list(dict.fromkeys([*result.without_value, *unsorted]))
    elif plan.limit:
        result.rows = result.rows[-plan.limit :] if plan.descending else result.rows[: plan.limit]
    if plan.compute:
        result.figure = _figure(result.rows, result.whole, plan)
    return result


def size_of(rows: Sequence[Row], column: str | None, of_all_entries: bool = False) -> Figure:
    """The sum of the column, or without one the number of rows."""
    return _apply("sum", _amounts(rows, column, of_all_entries)) if column else [Amount(Decimal(len(rows)))]


def _groups(result: Result) -> list[Group]:
    """Return the groups with their figures.

    A share with a `part` is a rate: each group then has its own whole, and may have no rows in the part.
    """
    plan, groups = result.plan, _grouped(result.rows, result.plan)
    if not (plan.compute and plan.compute.part) or plan.group_by in plan.compute.part:
        return [Group(name, rows, _figure(rows, result.whole, plan)) for name, rows in groups.items()]
    parts = defaultdict(list, {fold(name): rows for name, rows in groups.items()})
    wholes = _grouped(result.whole, plan).items()
    return [Group(name, parts[fold(name)], _figure(parts[fold(name)], whole, plan)) for name, whole in wholes]


def _figure(rows: Sequence[Row], whole: Sequence[Row], plan: Plan) -> Figure:
    compute, of_all = plan.compute, plan.is_of_values
    if not compute:
        return size_of(rows, None)
    if compute.op != "share":
        return _apply(compute.op, _amounts(rows, compute.column or "", of_all))
    parts = {amount.unit: amount.value for amount in size_of(rows, compute.column, of_all)}
    wholes = [amount for amount in size_of(whole, compute.column, of_all) if amount.value]
    return [Amount(round(100 * parts.get(one.unit, Decimal(0)) / one.value, 1), "%") for one in wholes]


def _amounts(rows: Sequence[Row], column: str, of_all_entries: bool) -> list[Amount]:
    """A cell that is merged over several rows gives its amount once.

    Where a row stands for all records of one name, each of them counts, if they are of one document.
    """
    cells: dict[Hashable, Amount] = {}
    for row in rows:
        first = row.entry_with(column)
        is_all = of_all_entries and "merged" not in row.corrections
        for entry in [one for one in row.entries if one.sheet is first.sheet] if is_all else [first]:
            if amount := entry.value(column).amount:
                shared = entry.record.shared_cells.get(entry.sheet.label(column))
                cells[entry.sheet.document, entry.record if shared is None else shared] = amount
    return list(cells.values())


def _apply(operation: str, amounts: Sequence[Amount]) -> Figure:
    by_unit = defaultdict(list)
    for amount in amounts:
        by_unit[amount.unit].append(amount.value)
    return [Amount(_OPERATIONS[operation](values), unit) for unit, values in by_unit.items()]


def _grouped(rows: Sequence[Row], plan: Plan) -> dict[str, list[Row]]:
    """A row with several entries in the cell is in the group of each."""
    assert plan.group_by
    groups, spellings = defaultdict(list), dict[str, str]()
    for row in sorted(rows, key=lambda row: _day_of(row, plan) or Day(9999, 0, 0)) if plan.per else rows:
        if plan.per:
            names = [_stretch_of(_day_of(row, plan), plan.per)]
        else:
            text = row.entry_with(plan.group_by).text(plan.group_by)
            names = [NO_GROUP] if is_blank(text) else [text] if plan.group_by in BUILT_IN else entries_of(text)
        for name in dict.fromkeys(spellings.setdefault(fold(name), name) for name in names):
            groups[name].append(row)
    return groups


def _day_of(row: Row, plan: Plan) -> Day | None:
    period = row.value(plan.group_by or "").period
    return period.start if period else None


def _stretch_of(day: Day | None, per: str) -> str:
    if not day or not (day.year if per == "year" else day.month):
        return NO_GROUP
    if per == "quarter":
        return f"Q{(day.month + 2) // 3} {day.year or ''}".strip()
    return str(Day(day.year, day.month * (per == "month"), 0))


def _in_order(groups: list[Group], plan: Plan) -> list[Group]:
    """Sort groups by their figures, the largest first unless there is a limit. Months and years keep their order."""
    if plan.order_by == plan.group_by:
        ordered = groups if plan.per else sorted(groups, key=lambda group: fold(group.name))
        return (ordered[::-1] if plan.descending else ordered)[: plan.limit]
    if plan.per and not plan.limit:
        return groups
    ranked = [group for group in groups if group.figure and (group.name != NO_GROUP or not plan.limit)]
    keys: dict[int, SortKey] = {at: (group.figure[0].unit, group.figure[0].value) for at, group in enumerate(ranked)}
    first = [ranked[at] for at in _first(keys, plan.descending or not plan.limit, plan.limit)]
    return first if plan.limit else first + [group for group in groups if not group.figure]


def _sort_keys(rows: Sequence[Row], column: str, descending: bool) -> dict[Row, SortKey]:
    """Key the rows by date, amount or text, whichever most values are. A row without such a value has no key."""
    values = {row: value for row in rows if not is_blank((value := row.value(column)).text)}
    by_date: dict[Row, SortKey] = {
        row: ("", Decimal((value.period.end if descending else value.period.start).first().toordinal()))
        for row, value in values.items()
        if value.period
    }
    by_amount: dict[Row, SortKey] = {row: _by_size(value.amount) for row, value in values.items() if value.amount}
    typed = by_date if len(by_date) > len(by_amount) else by_amount
    return typed if 2 * len(typed) >= len(values) else {row: _by_text(value.text) for row, value in values.items()}


def _by_text(text: str) -> SortKey:
    """Return a key that sorts numbers within text by size, so that "9:40" comes before "10:05"."""
    return "", re.sub(
        r"(?<![\d.])\d+", lambda number: number[0].zfill(20), re.sub(r"(?<=\d),(?=\d{3})", "", fold(text))
    )


def _by_size(amount: Amount) -> SortKey:
    days = DAYS_IN.get(amount.unit)
    return ("days", amount.value * days) if days else (amount.unit, amount.value)


def _first(keys: dict[T, SortKey], descending: bool, limit: int | None) -> list[T]:
    """Return the first `limit` of each unit, and whatever ties with the last of them."""
    kept: list[T] = []
    for unit in dict.fromkeys(unit for unit, _ in keys.values()):
        ranked = sorted((one for one in keys if keys[one][0] == unit), key=keys.__getitem__, reverse=descending)
        last = keys[ranked[:limit][-1]]
        kept += [one for place, one in enumerate(ranked) if not limit or place < limit or keys[one] == last]
    return kept
