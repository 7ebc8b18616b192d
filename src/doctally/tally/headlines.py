"""The first line of a result: the thing that was asked for."""

import re

from doctally.answer import Headline
from doctally.tally import plan as columns
from doctally.tally.arithmetic import size_of
from doctally.tally.cells import Sheet
from doctally.tally.conditions import meets
from doctally.tally.describing import column_name
from doctally.tally.plan import Plan, conditions_in
from doctally.tally.rows import Figure, Result, Row
from doctally.text.amounts import DAYS_IN, Amount
from doctally.text.words import capitalised, first_few, plural, plural_of, singular_of

GROUPS_IN_TEXT = 24
_SCALES = {10**3: "thousand", 10**6: "million", 10**9: "billion"}
_OPERATIONS = {
    "sum": "Total",
    "average": "Average",
    "median": "Median",
    "min": "Smallest",
    "max": "Largest",
    "range": "Difference in",
}


def headline_of(result: Result, count: Headline | None = None) -> Headline:
    plan, count = result.plan, count or count_line(result)
    basis = f"Of {count.before.lower()}{count.figure}{count.after}"
    if result.by_document:
        lines = (f"{headline_of(one).line} in {one.sheets[0].document}" for one in result.by_document)
        return Headline("; ".join(lines), rest=basis)
    if plan.group_by:
        return _of_groups(result, basis)
    if plan.compute and plan.compute.op == "share":
        part, whole = (shown(size_of(rows, plan.measured, plan.is_of_values)) for rows in (result.rows, result.whole))
        return Headline(
            f"{figure_name(plan)}: ", shown(result.figure) or "none", f" ({part or 0} of {whole or 0})", basis
        )
    if plan.compute:
        if plan.limit:
            basis = f"Of {len(result.rows):,} of the {count.figure}{count.after}"
        return Headline(f"{figure_name(plan)}: ", shown(result.figure) or _nothing(result), _as_printed(result), basis)
    if plan.order_by and plan.limit:
        also = [column for column in (plan.order_by, *plan.show) if column not in (columns.POSITION, plan.name)]
        found = [(row.name, "; ".join(filter(None, (_in_brackets(row, c) for c in also)))) for row in result.rows]
        listed = first_few([f"{name} ({values})" if values else name for name, values in found], GROUPS_IN_TEXT)
        return Headline(f"{_extreme(result)}: ", after=listed or "none", rest=basis)
    if plan.name and plan.show == (plan.name,):
        names = first_few([row.name for row in result.rows], GROUPS_IN_TEXT)
        return Headline(f"{column_name(plan.name)}: ", after=names or "none", rest=basis)
    if len(plan.show) == 1 and len(result.rows) == 1 and (text := _with_scale(result.rows[0], plan.show[0])):
        return Headline(f"{column_name(plan.show[0])} of {result.rows[0].name}: ", text, rest=basis)
    return count


def figures_of(result: Result) -> Figure:
    """Return the amounts that the headline gives as the result, or else the count."""
    plan = result.plan
    if result.by_document:
        return [amount for one in result.by_document for amount in figures_of(one)]
    if plan.group_by:
        return [amount for group in result.groups[:GROUPS_IN_TEXT] for amount in group.figure]
    if plan.compute:
        return result.figure
    if (plan.order_by and plan.limit) or len(plan.show) == len(result.rows) == 1:
        listed = [*filter(None, [plan.order_by]), *plan.show]
        return [amount for row in result.rows[:GROUPS_IN_TEXT] for name in listed if (amount := row.value(name).amount)]
    return size_of(result.considered, None)


def noun_for(count: int, plan: Plan) -> str:
    """Return the plan's noun in the form that follows this count."""
    return singular_of(plural_of(plan.noun)) if count == 1 else plural_of(plan.noun)


def count_line(result: Result, before: str = "") -> Headline:
    """Return a headline such as "5 projects in plan.pdf"."""
    plan, count = result.plan, len(result.considered)
    documents = list(dict.fromkeys(sheet.document for sheet in _sheets_meant(result)))
    where = plural(len(documents), "document") if len(documents) > 1 else documents[0]
    if phrase := plan.sets[0].phrase:
        return Headline(before, f"{count:,}", f" mention{'s' * (count != 1)} of “{phrase}” in {where}")
    noun = noun_for(count, plan)
    are_the_documents = all(sheet.set.shape == "document" for sheet in result.sheets)
    if not are_the_documents:
        return Headline(before, f"{count:,}", f" {noun} in {where}")
    quoting = [test for test in conditions_in(plan.where) if test.op == "quotes"]
    words = "".join(
        f" {'without' if test.negated else 'with'} “{test.values[0]}”" for test in quoting[:1] if test.values
    )
    return Headline(before, f"{count:,}", f" {noun}{words}")


def _sheets_meant(result: Result) -> list[Sheet]:
    """Return the result's sheets, without those that a condition on the document rules out."""
    meant = []
    for source, sheet in zip(result.plan.sets, result.sheets):
        where = (*source.where, *result.plan.where)
        tests = tuple(one for one in where if all(test.column == columns.DOCUMENT for test in conditions_in((one,))))
        if not tests or any(meets(tests, record, sheet) for record in sheet.set.records[:1]):
            meant.append(sheet)
    return meant or result.sheets


def figure_name(plan: Plan) -> str:
    """Return the name of what the plan computes, such as "Total budget"."""
    assert plan.compute
    column = _in_a_sentence(column_name(plan.compute.column or ""))
    if plan.compute.op == "share":
        return f"Share of {column}" if column else "Share"
    return re.sub(r"(?i)^(\w+) \1\b", r"\1", f"{_OPERATIONS[plan.compute.op]} {column}")


def title_of_groups(plan: Plan) -> str:
    """Return a title such as "Total budget by city"."""
    what = figure_name(plan) if plan.compute else capitalised(plural_of(plan.noun))
    return f"{what} by {plan.per or _in_a_sentence(column_name(plan.group_by or ''))}"


def shown(figure: Figure) -> str:
    return " and ".join(map(str, figure))


def _in_brackets(row: Row, column: str) -> str:
    """Return the value to show in brackets. A loss that is printed in brackets gets a minus instead."""
    value = row.value(column)
    return str(value.amount) if value.amount and value.text.startswith("(") else _with_scale(row, column)


def _with_scale(row: Row, column: str) -> str:
    """Return the cell as it is printed, and what that means where the table gives a scale."""
    value, entry = row.value(column), row.entry_with(column)
    is_scaled = entry.sheet.style_in(entry.record, column).factor > 1
    return f"{value.text} = {value.amount}" if value.amount and is_scaled else value.text


def _as_printed(result: Result) -> str:
    """A table in thousands is checked against its own figures, so the result is given in its scale too."""
    entries = (entry for row in result.rows for entry in row.entries)
    factors = {entry.sheet.style_in(entry.record, result.plan.measured or "").factor for entry in entries}
    if len(factors) != 1 or len(result.figure) != 1 or (factor := factors.pop()) not in _SCALES:
        return ""
    return f" ({Amount(result.figure[0].value / factor)} {_SCALES[factor]})"


def _nothing(result: Result) -> str:
    """The sum of no rows is 0, but rows without amounts have no sum."""
    is_empty_sum = not result.rows and result.plan.compute and result.plan.compute.op == "sum"
    return "0" if is_empty_sum else "not given"


def _of_groups(result: Result, basis: str) -> Headline:
    plan = result.plan
    by = plan.per or _in_a_sentence(column_name(plan.group_by or ""))
    if plan.limit:
        what = _in_a_sentence(figure_name(plan)) if plan.compute else plural_of(plan.noun)
        word = ("fewest", "most", "smallest", "largest")[plan.descending + 2 * bool(plan.compute)]
        listed = first_few([f"{group.name} ({shown(group.figure)})" for group in result.groups], GROUPS_IN_TEXT)
        return Headline(
            f"{capitalised(plural_of(by) if plan.limit > 1 else by)} with the {word} {what}: ",
            after=listed or "none",
            rest=basis,
        )
    groups = [f"{group.name}: {shown(group.figure) or 'not given'}" for group in result.groups]
    lead = title_of_groups(plan) if plan.compute else f"By {by}"
    return Headline(f"{lead}: ", after=first_few(groups, GROUPS_IN_TEXT) or "none", rest=basis)


def _extreme(result: Result) -> str:
    column, descending = result.plan.order_by or "", result.plan.descending
    if column == columns.POSITION:
        return ("First", "Last")[descending]
    if column == columns.DURATION:
        return ("Shortest", "Longest")[descending]
    values = [row.value(column) for row in result.rows]
    if values and all(value.amount and value.amount.unit in DAYS_IN for value in values):
        return f"{('Shortest', 'Longest')[descending]} {_in_a_sentence(column_name(column))}"
    is_date = values and all(value.period for value in values) and result.sheets[0].style(column).kind != "amount"
    word = (("Smallest", "Largest"), ("Earliest", "Latest"))[bool(is_date)][descending]
    return f"{word} {_in_a_sentence(column_name(column))}"


def _in_a_sentence(label: str) -> str:
    """Return the label in lower case, except for abbreviations. A column that is a question is quoted."""
    if label.endswith("?"):
        return f"answer to “{label}”"
    return re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), label)
