"""Bind what a question wants computed to the columns of one set."""

from collections.abc import Callable
from typing import Any

from doctally.question import Aggregate
from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.plan import Compute
from doctally.text.terms import edge_of, near, terms
from doctally.text.values import Value

Steps = dict[str, Any]  # fields of a plan
ENOUGH = 0.4  # the share of the records that must have a value
_TIME = set(terms("timeline schedule duration period date time long"))
STRETCHES = ("month", "quarter", "year")


def steps_for(aggregate: Aggregate, sheet: Sheet) -> Steps | None:
    """Return the plan's fields for the computation, or None where the set has no such columns."""
    grouping = grouping_for(aggregate.group, sheet) if aggregate.group else {}
    if len(sheet.set.records) < 2 or grouping is None:
        return None
    if aggregate.operation == "group":
        return grouping
    if aggregate.operation == "compare":
        return {"show": shown} if (shown := shown_for(aggregate.subject, sheet)) else None
    is_extreme = aggregate.operation in ("largest", "smallest")
    descending = aggregate.operation == "largest"
    column = _dated(aggregate.subject, descending, sheet) if is_extreme else None
    if not (column := column or measure_for(aggregate.subject, sheet)):
        return None
    if is_extreme:
        return {"order_by": column, "descending": descending, "limit": aggregate.limit}
    return grouping | {"compute": Compute(op="sum" if aggregate.operation == "total" else "average", column=column)}


def is_named_exactly(aggregate: Aggregate, steps: Steps) -> bool:
    """Whether a column has one of the very words that were asked for, and not only a like one."""
    compute = steps.get("compute")
    columns = [*filter(None, [compute and compute.column, steps.get("order_by"), *steps.get("show", ())])]
    is_timeline = not {plan.START, plan.END, plan.DURATION}.isdisjoint(columns)
    return (
        is_timeline
        or not columns
        or not set(terms(aggregate.subject)).isdisjoint(terms(" ".join(columns).replace("@", "")))
    )


def labels_for(words: str, sheet: Sheet) -> list[str]:
    """The columns that the words name, the closest first. One that is typed exactly beats all like ones."""
    asked = terms(words)

    def fit(label: str) -> float:
        of_label = set(terms(label))
        shared = sum(1 if term in of_label else 0.5 * bool(near(term) & of_label) for term in asked)
        return shared - 0.01 * len(of_label) + (label.casefold() == words.casefold().strip())

    return sorted((label for label in sheet.set.columns if fit(label) > 0), key=lambda label: -fit(label))


def measure_for(words: str, sheet: Sheet) -> str | None:
    """The column of amounts that the words mean."""
    asked = set(terms(words))
    for label in labels_for(words, sheet) if "date" not in asked else []:
        if _is_common(sheet, label, lambda value: value.amount):
            return label
    column = plan.DURATION if asked & _TIME else plan.AMOUNT if asked & near("cost") else None
    return column if column and "date" not in asked and _is_common(sheet, column, lambda value: value.amount) else None


def grouping_for(words: str, sheet: Sheet) -> Steps | None:
    labels, stretch = labels_for(words, sheet), next((one for one in STRETCHES if one in words.lower()), None)
    dated = [label for label, style in sheet.set.columns.items() if style.kind == "date"]
    if stretch and dated and not (labels and stretch in labels[0].lower()):
        return {"group_by": next((label for label in labels if label in dated), dated[0]), "per": stretch}
    if labels:
        return {"group_by": labels[0]}
    if set(terms(words)) & set(terms("document file pdf")):
        return {"group_by": plan.DOCUMENT}
    return {"group_by": plan.SECTION} if len({tuple(r.sections[:1]) for r in sheet.set.sample}) > 1 else None


def shown_for(words: str, sheet: Sheet) -> tuple[str, ...]:
    if not words:
        return tuple(sheet.set.columns)
    columns: list[str] = []
    for part in words.replace(" and ", ",").split(","):
        named, asked = labels_for(part, sheet)[:1], set(terms(part))
        has_spans = any(
            _is_common(sheet, label, lambda v: v.period and v.period.start != v.period.end) for label in named
        )
        is_of_time = (asked & _TIME or edge_of(part)) and (has_spans or not named or asked <= _TIME)
        is_timeline = is_of_time and _is_common(sheet, plan.PERIOD, lambda value: value.period)
        columns += [plan.START, plan.END, plan.DURATION] if is_timeline else named
    return tuple(dict.fromkeys(columns))


def _dated(words: str, is_latest: bool, sheet: Sheet) -> str | None:
    """The column that "first" or "latest" goes by."""
    if "date" not in terms(words):
        return None
    edge = edge_of(words)
    dated = [label for label, style in sheet.set.columns.items() if style.kind == "date"]
    named = [label for label in labels_for(words.replace("date", ""), sheet) if label in dated]
    of_period = plan.END if edge == "end" or (is_latest and not edge) else plan.START
    candidates = [*named, of_period, *sorted(dated, key=lambda label: edge_of(label) != edge), plan.DATE]
    return next((column for column in candidates if _is_common(sheet, column, lambda value: value.period)), None)


def _is_common(sheet: Sheet, column: str, test: Callable[[Value], object]) -> bool:
    sample = sheet.set.sample
    return sum(bool(test(sheet.value(record, column))) for record in sample) >= max(ENOUGH * len(sample), 1)
