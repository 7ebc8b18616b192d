"""A plan as an English question."""

import re
from collections.abc import Sequence

from doctally.tally import plan as columns
from doctally.tally.cells import Sheet
from doctally.tally.describing import RELATIONS, column_name
from doctally.tally.headlines import figure_name
from doctally.tally.plan import AnyOf, Condition, Plan
from doctally.text.terms import line_of
from doctally.text.words import plural_of

_RELATIONS = RELATIONS | {"=": "exactly", "since": "in or after"}


def question_for(plan: Plan, sheets: Sequence[Sheet], counts: bool) -> str:
    """Word the plan as a question. `counts` makes that "How many …?" for a plan that would otherwise list."""
    if plan.group_by:
        return _of_groups(plan, sheets)
    if plan.compute:
        return f"What is the {_figure(plan)} of {items_of(plan, sheets)}?"
    items = items_of(plan.changed(limit=None), sheets)
    if plan.limit and not plan.show and plan.order_by not in (None, columns.POSITION):
        many, have = (f" {plan.limit}", "have") if plan.limit > 1 else ("", "has")
        return f"Which{many} of {items} {have} {_extreme(plan, sheets)}?"
    items = items_of(plan, sheets)
    order = ""
    if plan.order_by and not plan.limit:
        order = f", sorted by {_name(plan.order_by)}{' in descending order' * plan.descending}"
    if plan.show:
        *others, last = map(_name, plan.show)
        shown = f"are the {', '.join(others)} and {last}" if others else f"is the {last}"
        return f"What {shown} of each of {items}{order}?"
    return f"How many {_things(plan, sheets, ' are there')}?" if counts and not order else f"What are {items}{order}?"


def items_of(plan: Plan, sheets: Sequence[Sheet]) -> str:
    """A noun phrase: "the projects whose status is Amber"."""
    return f"the {_things(plan, sheets)}"


def rank_of(plan: Plan, sheets: Sequence[Sheet]) -> str:
    """Where a plan's limit has put its items: "among the 3 with the largest budget"."""
    if plan.group_by:
        return f"in the {_groups(plan)} with {_leading(plan, plural_of(plan.noun))}"
    if plan.order_by in (None, columns.POSITION):
        return f"among the {'last' if plan.descending else 'first'} {plan.limit}"
    if plan.limit == 1:
        return f"those with {_extreme(plan, sheets)}"
    return f"among the {plan.limit} with {_extreme(plan, sheets)}"


def _things(plan: Plan, sheets: Sequence[Sheet], verb: str = "") -> str:
    """Each set has the same conditions in its own terms, so the first speaks for all."""
    clauses = [_clause(entry, sheets) for entry in (*plan.where, *plan.sets[0].where)]
    clauses += [f"that are {rank_of(plan, sheets)}"] if plan.limit and not plan.group_by else []
    clauses.sort(key=lambda clause: not clause.startswith("whose"))
    return f"{plural_of(plan.noun)}{verb} {' and '.join(clauses)}".strip()


def _of_groups(plan: Plan, sheets: Sequence[Sheet]) -> str:
    if plan.limit:
        figure = _leading(plan, _things(plan, sheets)) + f" of {items_of(plan, sheets)}" * bool(plan.compute)
        return f"Which {_groups(plan)} {'have' if plan.limit > 1 else 'has'} {figure}?"
    by = plan.per or _name(plan.group_by or "")
    if plan.compute:
        return f"What is the {_figure(plan)} of {items_of(plan, sheets)}, by {by}?"
    return f"How many {_things(plan, sheets, ' are there')}, by {by}?"


def _groups(plan: Plan) -> str:
    by = plan.per or _name(plan.group_by or "")
    return by if plan.limit == 1 else f"{plan.limit} {plural_of(by)}"


def _leading(plan: Plan, things: str) -> str:
    if plan.compute:
        return f"the {'largest' if plan.descending else 'smallest'} {_figure(plan)}"
    return f"the {'most' if plan.descending else 'fewest'} {things}"


def _figure(plan: Plan) -> str:
    name = figure_name(plan)
    return name[0].lower() + name[1:]


def _extreme(plan: Plan, sheets: Sequence[Sheet]) -> str:
    column = plan.order_by or ""
    words = ("smallest", "largest")
    if column == columns.DURATION:
        words = ("shortest", "longest")
    elif column in (columns.START, columns.END, columns.DATE) or any(s.style(column).kind == "date" for s in sheets):
        words = ("earliest", "latest")
    elif column == columns.NAME:
        words = ("first", "last")
    return f"the {words[plan.descending]} {_name(column)}"


def _name(column: str) -> str:
    """Return the column's name in lower case, except for abbreviations."""
    name = " ".join(word.lower() if word.istitle() and word[1:] else word for word in column_name(column).split())
    return f"{name} date" if name in ("start", "end", "finish", "due") else name


def _clause(entry: Condition | AnyOf, sheets: Sequence[Sheet]) -> str:
    if isinstance(entry, AnyOf):
        first = entry.any[0]
        if all(one.model_copy(update={"value": first.value}) == first for one in entry.any) and first.op != "between":
            return _clause(first.model_copy(update={"value": sum((one.values for one in entry.any), ())}), sheets)
        return " or ".join(_clause(one, sheets) for one in entry.any)
    if entry.note:
        return f"that are {entry.note}"
    column, no = _name(entry.column), "not " * entry.negated
    if entry.op == "filled":
        is_tick = any(sheet.style(entry.column).kind == "tick" for sheet in sheets)
        return f"that are {no}marked as {column}" if is_tick else f"whose {column} is {no}given"
    if entry.other_column:
        relation = f"{_RELATIONS[entry.op]} " if entry.op in _RELATIONS else ""
        return f"whose {column} is {no}{relation}their {_name(entry.other_column)}"
    return _of_comparison(entry) if entry.op in _RELATIONS else _of_words(entry, sheets)


def _of_words(condition: Condition, sheets: Sequence[Sheet]) -> str:
    column, no, negated = _name(condition.column), "not " * condition.negated, condition.negated
    quoted = " or ".join(f"“{value}”" for value in condition.values)
    if condition.op == "starts_with":
        return f"whose {column} {'does not start' if negated else 'starts'} with {quoted}"
    if condition.column == columns.SECTION:
        return f"that are {no}under {quoted}"
    if condition.column == columns.TEXT:
        return f"that {'do not ' * negated}mention {quoted}"
    if condition.column == columns.NAME:
        return f"that {'do not ' * negated}have {quoted} in the name"
    texts = (sheet.text(record, condition.column) for sheet in sheets for record in sheet.set.records)
    cells = {line_of(text): text for text in texts}
    if condition.op == "is":
        return f"whose {column} is {no}{' or '.join(condition.values)}"
    if all(line_of(value) in cells for value in condition.values):
        return f"whose {column} is {no}{' or '.join(cells[line_of(value)] for value in condition.values)}"
    return f"whose {column} {'does not contain' if negated else 'contains'} {quoted}"


def _of_comparison(condition: Condition) -> str:
    bounds = (" and " if condition.op == "between" else " or ").join(condition.values)
    relation, no = f"{_RELATIONS[condition.op]} {bounds}", "not " * condition.negated
    if condition.op == "during" and re.match(r"\d\d? [A-Z]", bounds):  # one day
        relation = f"on {bounds}"
    if condition.edge:
        return f"that {'do not ' * condition.negated}{condition.edge} {relation}"
    if condition.column == columns.PAGE and condition.op == "=":
        return f"that are {no}on page {bounds}"
    return f"whose {_name(condition.column)} is {no}{relation}"
