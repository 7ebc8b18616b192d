"""The conditions for the change that a question asks about: added, renamed, went up, turned red."""

import re
from collections.abc import Sequence

from doctally.question import DifferenceQuestion, parse_conditions
from doctally.tally.cells import Sheet
from doctally.tally.comparing.columns import shared_labels
from doctally.tally.comparing.differences import NAME, SECTION
from doctally.tally.comparing.sheets import ADDED_TEXT, DROPPED_TEXT
from doctally.tally.conditions import contains
from doctally.tally.plan import (
    ADDED,
    BEFORE,
    CHANGE,
    CHANGED,
    DIFFERENCE,
    DROPPED,
    PERCENT,
    UNCHANGED,
    WHAT_CHANGED,
    AnyOf,
    Condition,
    Plan,
    Where,
    conditions_in,
    one_or_all,
    where_of,
)

_TURNED = {">": "<", ">=": "<=", "<": ">", "<=": ">=", "=": "="}


def of_the_change(question: DifferenceQuestion, labels: list[str], plan: Plan, sheets: Sequence[Sheet]) -> Where | None:
    """Return the conditions for the change that is asked about, or None where the sets have no such values."""
    where = _as_if_not_denied(question, labels, plan, sheets)
    where = _opposite(where) if where and question.is_denied else where
    return (*where, *_having_the_column(where, sheets)) if where and plan.sets[0].take == "parts" else where


def _having_the_column(where: Where, sheets: Sequence[Sheet]) -> Where:
    """A section that has no budget is none of the budgets that stayed the same."""
    kept = {one for test in conditions_in(where) if test.column == WHAT_CHANGED and test.negated for one in test.values}
    labels = [label for label in shared_labels(sheets) if label in kept and sheets[1].style(label).kind != "tick"]
    return where_of([[Condition(column=label, op="filled") for label in labels]]) if labels else ()


def _opposite(where: Where) -> Where | None:
    """Return the conditions for the other items that both versions have."""
    tests = list(conditions_in(where))
    if tests[0].column == CHANGE:
        others = [change for change in (CHANGED, UNCHANGED) if change not in tests[0].values]
        return (Condition(column=CHANGE, value=one_or_all(others)),) if others else None
    if len(tests) > len(where):  # a plan cannot say "neither this nor that" within "or"
        return None
    denied = AnyOf(any=tuple(test.model_copy(update={"negated": True}) for test in tests))
    return Condition(column=CHANGE, value=(CHANGED, UNCHANGED)), denied


def _as_if_not_denied(
    question: DifferenceQuestion, labels: list[str], plan: Plan, sheets: Sequence[Sheet]
) -> Where | None:
    direction = "down" if labels and question.may_mean_down else question.direction
    if question.new_value:
        return _of_values(question, labels, sheets)
    if direction:
        return _of_direction(direction, question.by, labels, sheets)
    if question.is_of_names:
        return (Condition(column=WHAT_CHANGED, value=NAME),)
    if labels and question.changes == (UNCHANGED,):
        kept = Condition(column=CHANGE, value=(CHANGED, UNCHANGED))
        return kept, Condition(column=WHAT_CHANGED, value=one_or_all(labels), negated=True)
    if labels:
        return (Condition(column=WHAT_CHANGED, value=one_or_all(labels)),)
    changes = question.changes or (ADDED, DROPPED, CHANGED)
    tests = [Condition(column=CHANGE, value=one_or_all(changes))]
    texts = [text for change, text in ((ADDED, ADDED_TEXT), (DROPPED, DROPPED_TEXT)) if change in changes]
    if plan.sets[0].take == "parts" and plan.noun == "items" and texts and CHANGED not in changes:
        tests.append(Condition(column=WHAT_CHANGED, value=one_or_all(texts)))  # a sentence in a section that stays
    return where_of([tests])


def _of_values(question: DifferenceQuestion, labels: Sequence[str], sheets: Sequence[Sheet]) -> Where | None:
    """Return the conditions for a change such as "from amber to red", on the column that has those values."""
    records = [record for sheet in sheets for record in sheet.set.records]
    for label in labels or shared_labels(sheets):
        cells = {record.fields.get(column, "") for record in records for column in (label, BEFORE.format(label))}
        if label != SECTION and any(contains(cell, question.new_value) and len(cell) < 60 for cell in cells):
            values = {label: question.new_value, BEFORE.format(label): question.old_value}
            tests = (Condition(column=column, op="contains", value=value) for column, value in values.items() if value)
            return Condition(column=WHAT_CHANGED, value=label), *tests
    return None


def _of_direction(direction: str, by: str, labels: Sequence[str], sheets: Sequence[Sheet]) -> Where | None:
    kind = "date" if direction in ("later", "earlier") else "amount"
    fitting = [label for label in labels or shared_labels(sheets) if sheets[1].style(label).kind == kind]
    changed = {label for record in sheets[1].set.records for label in record.fields[WHAT_CHANGED].split("; ")}
    fitting = [label for label in fitting if label in changed] or fitting[:1]
    tests = [_moved(label, direction, by) for label in fitting]
    if not tests or None in tests:
        return None
    return where_of([[Condition(column=WHAT_CHANGED, value=one_or_all(fitting))], [*filter(None, tests)]])


def _moved(label: str, direction: str, by: str) -> Condition | None:
    """`by` is a bound such as "more than 10%"."""
    if direction in ("later", "earlier"):
        if by:
            return None
        if direction == "later":
            return Condition(column=label, op="after", other_column=BEFORE.format(label), edge="end")
        return Condition(column=label, op="before", other_column=BEFORE.format(label), edge="start")
    if not by:
        return Condition(column=DIFFERENCE.format(label), op=">" if direction == "up" else "<", value="0")
    bound = next(iter(parse_conditions(by).comparisons or parse_conditions(f"exactly {by}").comparisons), None)
    if not bound or bound.op not in _TURNED or not isinstance(bound.value, str):
        return None
    column = (PERCENT if re.search(r"%|per ?cent", by) else DIFFERENCE).format(label)
    op, value = (bound.op, bound.value) if direction == "up" else (_TURNED[bound.op], f"-{bound.value}")
    if bound.op in ("<", "<="):  # a fall is no small rise
        return Condition(column=column, op="between", value=("0", value))
    return Condition.model_validate({"column": column, "op": op, "value": value})
