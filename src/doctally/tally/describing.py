"""A plan in words."""

import re
from collections.abc import Iterator, Sequence
from typing import get_args

from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.plan import AnyOf, Condition, Plan, Where, WordTest, conditions_in
from doctally.text.terms import line_of
from doctally.text.words import capitalised

RELATIONS = {
    ">": "above",
    "<": "below",
    ">=": "at least",
    "<=": "at most",
    "=": "equal to",
    "between": "between",
    "during": "in",
    "after": "after",
    "before": "before",
    "since": "from",
    "until": "by",
}
_FIGURES = {"min": "smallest", "max": "largest"}
BOUNDS_IN_WORDS = {"=": "exactly", ">": "more than", ">=": "at least", "<": "fewer than", "<=": "at most"}
_UNNAMED = (plan.AMOUNT, plan.DATE, plan.PERIOD, plan.NUMBER)
_ASKS_FOR = re.compile(r"(?i)(?:what|who)(?:['’]s| is| are| was| were) the ((?:\S+ ){0,3}\S+)\?")
_HAS_NO_NAME = re.compile(r"(?i)(?:ed|\b(?:about|for|of|to|in|on|by|due|worth))$")  # "What is the fee for?"


def counted(of: Plan, sheets: Sequence[Sheet]) -> str:
    """What was counted: the sets, the conditions on them, and what was done with their records."""
    described = []
    for source, sheet in zip(of.sets, sheets):
        named = f"values of “{column_name(of.name)}” in the " if of.name and of.distinct else ""
        title = "distinct " * of.distinct + named + title_of(sheet)
        described.append(", ".join([title, *in_words((*source.where, *of.where))]))
    return ", ".join(["; ".join(dict.fromkeys(described)), *_steps_in_words(of)])


def title_of(sheet: Sheet) -> str:
    return "documents" if sheet.set.shape == "document" else sheet.set.title


def _steps_in_words(of: Plan) -> Iterator[str]:
    if of.name and not of.distinct:
        yield f"named by {column_name(of.name)}"
    if of.occurs:
        yield f"whose number of records is {RELATIONS[of.occurs.op]} {of.occurs.value}"
    if of.in_every_document:
        yield "in every document"
    if of.group_by:
        yield f"grouped by {f'the {of.per} of ' if of.per else ''}{column_name(of.group_by)}"
    if of.compute:
        yield f"the {_FIGURES.get(of.compute.op, of.compute.op)} of {column_name(of.compute.column or 'their number')}"
    if of.compute and of.compute.part:
        yield f"among those with any {' and '.join(map(column_name, of.compute.part))}"
    if of.limit:
        several = f" {of.limit}" * (of.limit > 1)
        by = f" by {column_name(of.order_by)}" if of.order_by else ""
        yield f"the{several} {'highest' if of.descending else 'lowest'}{by}"
    if shown := [column_name(column) for column in of.show if column != of.name]:
        yield f"showing {' and '.join(shown)}"


def in_words(where: Where) -> list[str]:
    return [_either(entry.any) if isinstance(entry, AnyOf) else wording(entry) for entry in where]


def _either(tests: Sequence[Condition]) -> str:
    """A word that may stand in an item's text, over it or in its older text is simply mentioned."""
    places = {plan.TEXT, plan.SECTION, plan.OLD_AND_NEW}
    is_one_word = len({(test.op, test.value, test.negated) for test in tests}) == 1
    if is_one_word and {test.column for test in tests} == places:
        tests = [test for test in tests if test.column == plan.TEXT]
    return " or ".join(map(wording, tests))


def column_name(column: str) -> str:
    """Return the name to show for a column: "Notice period" for "What is the notice period?"."""
    if (asked := _ASKS_FOR.fullmatch(column)) and not _HAS_NO_NAME.search(asked[1]):
        return capitalised(asked[1])
    return column.removeprefix("@").capitalize() if column in plan.BUILT_IN else column


def wording(condition: Condition) -> str:
    if condition.note:
        return condition.note
    column, no = column_name(condition.column), "not " * condition.negated
    if condition.op == "filled":
        return f"{'without' if condition.negated else 'with'} {column}"
    values = (condition.other_column,) if condition.other_column else condition.values
    if condition.op in get_args(WordTest):
        quoted = " or ".join(f"“{value}”" for value in values)
        if condition.op == "is" and condition.column == plan.SECTION and condition.values:
            return f"{no}under {quoted}"
        if condition.op == "is":
            return f"{column} is {no}{condition.other_column or quoted}"
        if condition.op == "starts_with":
            return f"{no}starting with {quoted}"
        if condition.op == "quotes":
            return f"{'without' if condition.negated else 'with'} the very words {quoted}"
        places = {
            plan.SECTION: f"under {quoted}",
            plan.NAME: f"{quoted} in the name",
            plan.TEXT: f"mentioning {quoted}",
        }
        return no + places.get(condition.column, f"{quoted} in {column}")
    if condition.column == plan.PAGE and condition.op == "=":
        return f"{no}on page {' or '.join(values)}"
    subject = [] if condition.column in _UNNAMED else [column]
    edge = [f"{condition.edge}ing"] if condition.edge and not subject else []
    bounds = (" and " if condition.op == "between" else " or ").join(values)
    return " ".join([*subject, *no.split(), *edge, RELATIONS[condition.op], bounds])


def narrowing_of(of: Plan) -> list[str]:
    """One key for each condition. It is the same whether "Leeds" was found as a section or as a value."""
    return sorted({" or ".join(map(_key, conditions_in((entry,)))) for entry in of.all_where})


def _key(condition: Condition) -> str:
    if condition.op in ("is", "contains") and not condition.note and not condition.other_column:
        phrases = (line_of(value).strip() or value.casefold() for value in condition.values)
        return " or ".join(f"{'not ' * condition.negated}“{phrase}”" for phrase in phrases)
    return wording(condition).casefold()
