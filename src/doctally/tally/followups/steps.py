"""Change what a plan computes, groups, orders or shows."""

from collections.abc import Sequence
from typing import NamedTuple

from doctally.question import Aggregate, Change
from doctally.tally import plan as columns
from doctally.tally.cells import Sheet
from doctally.tally.plan import Compute, Plan, conditions_in
from doctally.tally.planner.computing import grouping_for, labels_for, measure_for, shown_for, steps_for
from doctally.text.labels import short_period_in
from doctally.text.terms import are_akin, terms
from doctally.text.values import holds_money

PLAIN = {
    "compute": None,
    "group_by": None,
    "per": None,
    "order_by": None,
    "descending": False,
    "limit": None,
    "show": (),
}
_BY_POSITION = ("first", "last")


class Stepped(NamedTuple):
    plan: Plan
    rivals: Sequence[str] = ()  # other columns of amounts, where the follow-up names none


def with_step(plan: Plan, change: Change, sheets: Sequence[Sheet]) -> Stepped | None:
    """None where the sets have no such column."""
    match change.step:
        case "count" | "list":
            return Stepped(plan.changed(**PLAIN))
        case "show":
            return _showing(plan, change.subject, sheets)
        case "total" | "average":
            return _computing(plan, change, sheets)
        case "share":
            summed = plan.measured if plan.compute and plan.compute.op == "sum" else None
            return Stepped(plan.changed(compute=Compute(op="share", column=summed), show=()))
        case "rank":
            return _ranking(plan, change, sheets)
        case "sort":
            return _sorting(plan, change, sheets)
    return Stepped(plan)


def with_groups(plan: Plan, words: str, sheets: Sequence[Sheet]) -> Plan | None:
    def column_in(sheet: Sheet) -> str | None:
        column = (grouping_for(words, sheet) or {}).get("group_by")
        # The planner falls back on the sections, which "by colour" does not mean.
        return column if column != columns.SECTION or _means_sections(words, sheet) else None

    plan, column = _bound(plan, [*map(column_in, sheets)])
    per = next((found.get("per") for sheet in sheets if (found := grouping_for(words, sheet))), None)
    return plan.changed(**PLAIN | {"compute": plan.compute, "group_by": column, "per": per}) if column else None


def with_column(plan: Plan, words: str, sheets: Sequence[Sheet]) -> Plan | None:
    """For "what about the spend?": the named column in place of the one that the plan works on."""
    if not any(_is_named_by(label, words) for sheet in sheets for label in labels_for(words, sheet)[:1]):
        return None
    renamed, measure = _bound(plan, [measure_for(words, sheet) for sheet in sheets])
    if measure and plan.compute:
        return renamed.changed(compute=Compute(op=plan.compute.op, column=measure))
    if plan.group_by:
        regrouped = with_groups(plan, words, sheets)
        return regrouped.changed(limit=plan.limit, descending=plan.descending) if regrouped else None
    if measure and plan.order_by and plan.limit:
        return renamed.changed(order_by=measure)
    shown = _showing(plan, words, sheets)
    return shown.plan if shown else None


def _showing(plan: Plan, words: str, sheets: Sequence[Sheet]) -> Stepped | None:
    shown: list[str] = []
    for part in words.replace(" and ", ",").split(","):
        found = [shown_for(part, sheet) if _names_a_column(part, sheet) else () for sheet in sheets]
        if not any(found):
            return None
        plan, first = _bound(plan, ["".join(labels[:1]) for labels in found])
        shown += [first or "", *next(filter(None, found))[1:]]
    is_of_all = plan.group_by or plan.limit == 1  # "their" is not the one that came first
    order = {} if is_of_all else {"order_by": plan.order_by, "descending": plan.descending, "limit": plan.limit}
    return Stepped(plan.changed(**PLAIN | order | {"show": tuple(dict.fromkeys(shown))}))


def _computing(plan: Plan, change: Change, sheets: Sequence[Sheet]) -> Stepped | None:
    plan, column, rivals = _measure(plan, change.subject, sheets)
    if not column:
        return None
    compute = Compute(op="sum" if change.step == "total" else "average", column=column)
    if plan.group_by and not plan.limit and (plan.compute != compute):
        return Stepped(plan.changed(compute=compute), rivals)
    is_of_the_top = (plan.limit or 0) > 1 and not plan.group_by
    return Stepped(plan.changed(**({"show": ()} if is_of_the_top else PLAIN) | {"compute": compute}), rivals)


def _ranking(plan: Plan, change: Change, sheets: Sequence[Sheet]) -> Stepped | None:
    order = {"limit": change.limit, "descending": change.descending}
    is_by_place = not change.subject and change.superlative in _BY_POSITION
    if plan.group_by and (not change.subject or any(measure_for(change.subject, s) == plan.measured for s in sheets)):
        return None if is_by_place else Stepped(plan.changed(**order, order_by=None))
    is_sorted = plan.order_by and not plan.group_by and not _is_amount(plan.order_by, sheets)
    if is_by_place or (is_sorted and not change.subject and change.superlative in ("top", "bottom")):
        from_the_end = change.superlative in ("last", "bottom")
        order["descending"] = from_the_end != (plan.descending and bool(plan.order_by))
        return Stepped(plan.changed(**PLAIN | order | {"order_by": plan.order_by or columns.POSITION}))
    if "date" in terms(change.subject):
        aggregate = Aggregate("largest" if change.descending else "smallest", change.subject)
        plan, column = _bound(plan, [(steps_for(aggregate, sheet) or {}).get("order_by") for sheet in sheets])
        rivals: Sequence[str] = ()
    else:
        plan, column, rivals = _measure(plan, change.subject, sheets)
    return Stepped(plan.changed(**PLAIN | order | {"order_by": column}), rivals) if column else None


def _sorting(plan: Plan, change: Change, sheets: Sequence[Sheet]) -> Stepped | None:
    def column_in(sheet: Sheet) -> str | None:
        if terms(change.subject) == ["name"]:
            return columns.NAME
        dated = (steps_for(Aggregate("smallest", change.subject), sheet) or {}).get("order_by")
        named = labels_for(change.subject, sheet)[:1] if _names_a_column(change.subject, sheet) else []
        return next(iter(named), dated)

    plan, column = _bound(plan, [*map(column_in, sheets)])
    if not column:
        return None
    if plan.group_by and column in (plan.group_by, columns.NAME):
        return Stepped(plan.changed(order_by=plan.group_by, descending=change.descending, limit=None))
    if plan.group_by and column == plan.measured:
        return Stepped(plan.changed(order_by=None, limit=None))  # groups go by their figures
    return Stepped(plan.changed(**PLAIN | {"order_by": column, "descending": change.descending, "show": plan.show}))


def _measure(plan: Plan, words: str, sheets: Sequence[Sheet]) -> tuple[Plan, str | None, Sequence[str]]:
    """The column of amounts that the words name. Without words, the one that the plan is about, or the likeliest."""
    words = " ".join(word for word in words.split() if terms(word) != terms(plan.noun)[-1:])
    named = [measure_for(words, sheet) if words and _names_a_column(words, sheet) else None for sheet in sheets]
    is_any_price = words.lower() == "cost" and not any(named)  # what things cost may be their fee or their rent
    if words and not is_any_price:
        return *_bound(plan, named), ()
    if is_any_price:
        prices = [[label for label in _amounts_in(sheet) if holds_money(label, sheet.style(label))] for sheet in sheets]
        return *_bound(plan, ["".join(labels[:1]) for labels in prices]), prices[0][1:]
    tested = (test.column for test in conditions_in((*plan.where, *plan.sets[0].where)))
    for column in filter(None, [plan.measured, plan.order_by, *plan.show, *tested]):
        if _is_amount(column, sheets):
            return plan, column, ()
    plan, likeliest = _bound(plan, ["".join(_amounts_in(sheet)[:1]) for sheet in sheets])
    return plan, likeliest, _amounts_in(sheets[0])[1:]


def _amounts_in(sheet: Sheet) -> list[str]:
    """Its columns of money, or else of other amounts, with a total first."""
    labels = [label for label in sheet.set.columns if _is_amount(label, [sheet])]
    amounts = ((label, sheet.value(record, label).amount) for label in labels for record in sheet.set.sample)
    priced = list(dict.fromkeys(label for label, amount in amounts if amount and amount.is_money))
    by_name = measure_for("cost", sheet)
    found = priced or [*filter(None, [by_name])] or labels
    return sorted(found, key=lambda label: ("total" not in label.lower(), label != by_name))


def _is_amount(column: str, sheets: Sequence[Sheet]) -> bool:
    return column in (columns.AMOUNT, columns.DURATION) or any(s.style(column).kind == "amount" for s in sheets)


def _names_a_column(words: str, sheet: Sheet) -> bool:
    """Whether no word is left over, as "marketing" would be in "their marketing budget"."""
    labels = labels_for(words, sheet)
    return _is_named_by(f"{labels[0]} date" if labels else "timeline cost start end long", words)


def _is_named_by(label: str, words: str) -> bool:
    return all(any(are_akin(term, known) for known in terms(label)) for term in terms(words))


def _means_sections(words: str, sheet: Sheet) -> bool:
    """The sections are called so, or say what they are, or the sheet has no columns that could be meant."""
    titles = " ".join(title for record in sheet.set.sample for title in record.sections)
    return not sheet.set.columns or _is_named_by(f"section heading category status area {titles}", words)


def _bound(plan: Plan, labels: Sequence[str | None]) -> tuple[Plan, str | None]:
    """The column by its name in the first set that has it, and the plan with each other set's own name for it."""
    column = next(filter(None, labels), None)
    labels = [one if one and short_period_in(one) == short_period_in(column or "") else None for one in labels]
    sources = [
        source.model_copy(update={"columns": source.columns | {column: label}}) if label and label != column else source
        for source, label in zip(plan.sets, labels)
    ]
    return plan.changed(sets=tuple(sources)), column
