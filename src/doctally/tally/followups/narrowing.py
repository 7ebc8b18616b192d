"""Bind a follow-up's words to the columns and values of sets that are chosen already."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from doctally.indexing.places import is_place
from doctally.question import Comparison, TallyQuestion
from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.conditions import contains, verdict
from doctally.tally.plan import Condition, Where, one_or_all, where_of
from doctally.tally.planner.binding import Binding, as_typed, filters_for, words_naming
from doctally.text.amounts import amounts_in
from doctally.text.terms import line_of, terms
from doctally.text.values import holds_money

MAX_VALUE_WORDS = 6  # a longer cell is a description
# "Based in York" says no more than "in York".
_LINKING = set(terms("located situated priced held dated run led managed owned belong placed one"))


class Narrowing(NamedTuple):
    wheres: list[Where]  # for each sheet
    unbound: list[str]  # the words that became no condition, as typed
    is_by_wording: bool  # a word was only found in a name or in running text, and is no value or section
    rivals: list[str]  # the columns that an amount might just as well have been compared with


class _Bound(NamedTuple):
    conditions: Sequence[Condition | None]  # for each sheet, where it has such a value or column
    words: frozenset[int]  # the positions of the question's words that it accounts for
    is_alternative: bool = False  # to the one before
    is_by_wording: bool = False


def narrowing_for(question: TallyQuestion, sheets: Sequence[Sheet], favoured: Collection[str]) -> Narrowing:
    """Turn the question's words into conditions on each sheet. `favoured` are the columns that have one already."""
    on_columns = [_on_columns(question, sheet) for sheet in sheets]
    compared: list[_Bound] = []
    unbound: list[str] = []
    rivals: list[str] = []
    for comparison in question.comparisons:
        fitting = [_in_its_unit(comparison, found, sheet) for found, sheet in zip(on_columns, sheets)]
        best = [_best(found, favoured) for found in fitting]
        if (first := best[0]) and not first.naming and first.condition.column not in favoured:
            columns = [one.condition.column for one in fitting[0] if one.condition.column != first.condition.column]
            rivals += [column for column in columns if sheets[0].style(column).kind == "amount"]
        if any(best):
            compared.append(_joined(best, is_alternative=question.any_comparison and bool(compared)))
        else:
            unbound.append(comparison.text)
    bounds = [*_phrases(question, sheets, favoured, _accounted_for(compared)), *compared]
    taken = _accounted_for(bounds)
    flags = [_best([one for one in found if not one.comparison and one.naming - taken], ()) for found in on_columns]
    bounds += [_joined(flags)] if any(flags) else []
    taken = _accounted_for(bounds)
    unbound += [
        word.text
        for at, word in enumerate(question.words)
        if at not in taken and not word.idle and not (bounds and word.term in _LINKING)
    ]
    wheres = [_where(bounds, at, sheet) for at, sheet in enumerate(sheets)]
    is_by_wording = any(bound.is_by_wording for bound in bounds)
    return Narrowing(wheres, list(dict.fromkeys(unbound)), is_by_wording, list(dict.fromkeys(rivals)))


def _in_its_unit(comparison: Comparison, bindings: Sequence[Binding], sheet: Sheet) -> list[Binding]:
    """Return the comparison's bindings. "$5,000" is compared with money, unless the question names another column."""
    found = [one for one in bindings if one.comparison == comparison]
    if not any(amount.is_money for amount in amounts_in(comparison.text)):
        return found
    return [
        one for one in found if one.naming or holds_money(one.condition.column, sheet.style(one.condition.column))
    ] or found


def _on_columns(question: TallyQuestion, sheet: Sheet) -> list[Binding]:
    """The ways to apply its comparisons, and the columns that it asks to be ticked or filled in."""
    filters = filters_for(sheet, question, settled=set(range(len(question.words))))
    return list(dict.fromkeys(binding for one in filters for binding in one.bindings))


def _best(bindings: Sequence[Binding], favoured: Collection[str]) -> Binding | None:
    def fit(one: Binding) -> tuple[int, bool, int]:
        return len(one.naming), one.condition.column in favoured, -len(one.undecided)

    return max(bindings, key=fit, default=None)


def _joined(bindings: Sequence[Binding | None], is_alternative: bool = False) -> _Bound:
    naming = frozenset(at for binding in bindings if binding for at in binding.naming)
    return _Bound([binding.condition if binding else None for binding in bindings], naming, is_alternative)


def _accounted_for(bounds: Sequence[_Bound]) -> set[int]:
    return {at for bound in bounds for at in bound.words}


def _phrases(
    question: TallyQuestion, sheets: Sequence[Sheet], favoured: Collection[str], taken: set[int]
) -> Iterator[_Bound]:
    """From left to right, the longest run of words that some record has."""
    words, start = question.words, 0
    while start < len(words):
        end = start
        while end < len(words) and end not in taken and not words[end].idle and (end == start or not words[end].joint):
            end += 1
        spans = (range(start, stop) for stop in range(end, start, -1))
        found = next(filter(None, (_phrase(question, span, sheets, favoured) for span in spans)), None)
        if found:
            taken = taken | found.words
            yield found
        start += 1


def _phrase(question: TallyQuestion, span: range, sheets: Sequence[Sheet], favoured: Collection[str]) -> _Bound | None:
    first, typed = question.words[span[0]], as_typed(question, span)
    # "Not started" may be a column's very value.
    for value, negated in [(f"not {typed}", False), (typed, True)] if first.negated else [(typed, False)]:
        places = [_place_of(value, question, span, sheet, favoured) for sheet in sheets]
        if any(places):
            conditions = [place and place.model_copy(update={"negated": negated}) for place in places]
            naming = (at for one in conditions if one for at in words_naming(one.column, question))
            is_by_wording = not any(one and is_a_value(one, sheet) for one, sheet in zip(places, sheets))
            return _Bound(conditions, frozenset([*span, *naming]), first.joint == "or" and not negated, is_by_wording)
    return None


def _place_of(
    value: str, question: TallyQuestion, span: range, sheet: Sheet, favoured: Collection[str]
) -> Condition | None:
    """The condition on the column that is likeliest to be meant, among those in which some record has the value."""
    columns = [*sheet.set.columns, plan.SECTION, plan.NAME, plan.TEXT]
    if "in name" in question.hints:
        columns = [plan.NAME]
    elif re.match(r"(?i)(?:do not |don['’]t )?mention", question.text):
        columns = [plan.TEXT]
    found = [condition for column in columns if (condition := _holding(value, column, sheet))]
    labels = [label for label in sheet.set.columns if contains(label, value)]
    if labels or question.words[span[0]].term in _LINKING:  # "status" of "whose status is red" is in every text
        found = [condition for condition in found if condition.op == "is"]

    def fit(one: Condition) -> tuple[bool, ...]:
        is_named = one.column not in plan.BUILT_IN and bool(words_naming(one.column, question) - set(span))
        return is_named, is_a_value(one, sheet), one.column in favoured, one.op == "is"

    return max(found, key=fit, default=None)


def _holding(value: str, column: str, sheet: Sheet) -> Condition | None:
    condition = Condition(column=column, op="contains", value=value)
    holders = [record for record in sheet.set.records if verdict(condition, record, sheet)]
    if not holders or column in plan.BUILT_IN:
        return condition if holders else None
    cells = list(dict.fromkeys(sheet.text(record, column) for record in holders))
    whole = tuple(cell for cell in cells if line_of(cell) == line_of(value))
    if whole and all(cell in whole or is_place(cell) for cell in cells):  # New York is not York
        return Condition(column=column, value=one_or_all(whole))
    return condition


def is_a_value(condition: Condition, sheet: Sheet) -> bool:
    """Whether it is on a section, or on a column whose cells are short and do not name the records."""
    if condition.column in plan.BUILT_IN:
        return condition.column == plan.SECTION
    cells = [(record.name, sheet.text(record, condition.column)) for record in sheet.set.sample]
    are_short = sum(len(cell.split()) for _, cell in cells) <= MAX_VALUE_WORDS * len(cells)
    return are_short and not all(name == cell for name, cell in cells)


def _where(bounds: Sequence[_Bound], at: int, sheet: Sheet) -> Where:
    groups: list[list[Condition]] = []
    for bound in bounds:
        condition = bound.conditions[at] or _borrowed(next(filter(None, bound.conditions)), sheet)
        # No cell is two values at once, so "in Leeds and York" means either.
        is_rival = groups and all(_is_one_value(one, condition.column) for one in (condition, *groups[-1]))
        if groups and (bound.is_alternative or is_rival):
            groups[-1].append(condition)
        else:
            groups.append([condition])
    return where_of(groups)


def _is_one_value(condition: Condition, column: str) -> bool:
    is_exact = condition.op == "is" or column == plan.SECTION
    return condition.column == column and is_exact and not condition.negated


def _borrowed(condition: Condition, sheet: Sheet) -> Condition:
    """Another set's condition, on the records' whole text where this set lacks the column."""
    if sheet.has(condition.column):
        return condition
    if condition.op in ("is", "contains", "filled"):
        value = condition.value or condition.column
        return Condition(column=plan.TEXT, op="contains", value=value, negated=condition.negated)
    return condition.model_copy(update={"column": plan.DATE if condition.op.isalpha() else plan.AMOUNT})
