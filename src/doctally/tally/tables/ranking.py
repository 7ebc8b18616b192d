"""Pair each filter with each step, rank the plans, and say how sure the first is.

The weights are fitted by benchmarks/fit_tables.py.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from doctally.features import Features, weigh
from doctally.question import TableQuestion
from doctally.tally.executor import run_on
from doctally.tally.headlines import shown
from doctally.tally.interpretations import Interpretation, may_join
from doctally.tally.plan import Plan, Source
from doctally.tally.rows import Result
from doctally.tally.tables.demands import Demand, demands_of, unmet
from doctally.tally.tables.filters import Filter, filters_of, part_of_a_share
from doctally.tally.tables.steps import FEW_NAMESAKES, Step, steps_of
from doctally.tally.tables.table import Span, Table

MOST_RUN = 8  # of the best plans, to see which of them agree
LONG_SHOT = 5  # a plan that scores this much less than the best is run only to find one other reading
_OF_SEVERAL_ROWS = ("distinct", "pick", "peak", "end", "commonest", "best group", "groups")
_OF_A_MEASURE = {"pick": "an extreme", "peak": "an extreme", "sum": "a total", "average": "a total"}


@dataclass(eq=False)
class Option:
    table: Table
    filter: Filter
    step: Step
    shared: Features  # of the two together
    unmet: list[Demand]

    @property
    def features(self) -> Features:
        return self.filter.features | self.step.features | self.shared

    @property
    def is_a_lookup(self) -> bool:
        """Whether it only shows what one row says, and computes nothing."""
        return bool(self.step.keys.get("show")) and len(self.filter.rows) < 2

    @property
    def used(self) -> Span:
        of_limit = (at for at, term in enumerate(self.table.question.terms) if term == str(self.step.keys.get("limit")))
        return self.filter.span | self.filter.headers | self.step.span | Span(of_limit)

    @cached_property
    def plan(self) -> Plan:
        sheets = self.table.sheets
        sets = tuple(Source(id=sheet.set.id) for sheet in sheets)
        plan = Plan(sets=sets, where=self.filter.where, join=may_join(sheets), **self.step.keys)
        if plan.compute and plan.compute.op == "share":
            part = part_of_a_share(self.table.question, self.filter)
            plan = plan.changed(compute=plan.compute.model_copy(update={"part": part}))
        names = [test.column for test in self.filter.where if test.op == "is" and not test.negated]
        return plan.changed(name=names[0]) if self.step.kind == "cell" and len(names) == 1 else plan

    @cached_property
    def result(self) -> Result:
        return run_on(self.plan, self.table.sheets)

    @property
    def gist(self) -> tuple[str, ...]:
        """A key that is the same for plans that say the same. An extreme gives both its row's name and its value."""
        kind, columns = self.step.kind, self.step.columns
        if kind != "peak" and not (kind == "pick" and columns[1].names_rows):
            return self.outcome
        question = self.table.question
        is_for_the_value = question.opening != "which" and columns[0].hinted_by.intersection(question.noun[-1:])
        names = (row.entries[0].record.name for row in self.result.rows)
        return (*names, *[columns[0].label] * bool(is_for_the_value))

    @cached_property
    def outcome(self) -> tuple[str, ...]:
        """What it answers: a figure, some names, or a cell."""
        result, kind = self.result, self.step.kind
        if result.by_document or kind in ("count", "distinct"):
            return (str(len(result.rows)),)
        if kind in ("cell", "peak"):
            return tuple(dict.fromkeys(row.value(self.step.columns[0].label).text for row in result.rows))
        if kind == "groups":
            return tuple(f"{group.name}: {shown(group.figure)}" for group in result.groups)
        if self.plan.group_by:
            return tuple(group.name for group in result.groups)
        return (shown(result.figure),) if self.plan.compute else tuple(dict.fromkeys(row.name for row in result.rows))


def options_in(tables: Sequence[Table], weights: Features) -> list[Option]:
    return [option for table in tables for option in _options_in(table, weights)]


def _options_in(table: Table, weights: Features) -> Iterator[Option]:
    question, filters, steps = table.question, filters_of(table, weights), list(steps_of(table))
    classes, demands = _classes_of_words(table, filters), demands_of(table)
    is_document = "is" if table.is_the_document else "is not"
    for one in filters:
        size = len(one.rows)
        kept = "all" if not one.where else "many" if size > 2 else size
        filtered = {condition.column for condition in one.where}
        unused = [at for at in classes if at not in one.span and at not in one.headers]
        for step in steps:
            is_of_filtered = any(column.label in filtered for column in step.columns)
            if not _suits(question, one, step) or (step.kind == "cell" and is_of_filtered):
                continue
            left = Counter(classes[at] for at in unused if at not in step.span)
            shared: Features = {f"leaves out {name}": min(count, 3) for name, count in left.items()}
            if "a value" in left:
                shared[f"{step.kind} leaves out a value"] = 1
            shared[f"{step.kind} of {kept} rows"] = 1
            shared[f"leaves out {min(left.total(), 4)} words where the table {is_document} the document"] = 1
            if not one.span.isdisjoint(step.span):
                shared[f"{step.kind}: a word is both a value and its column"] = 1
            if step.kind == "count" and step.columns and step.columns[0].traits.get("repeats", 0) > FEW_NAMESAKES:
                shared["count: the noun is a column of few values"] = 1
            if is_of_filtered:
                shared[f"{step.kind} of the filtered column"] = 1
            if not one.span.isdisjoint(question.noun):
                has_quantity = any(each.is_a_quantity for each in step.columns or table.columns)
                shared[f"{step.kind}: the noun is a value{', and has a quantity' * has_quantity}"] = 1
            if step.kind in _OF_A_MEASURE:
                shared |= {f"{_OF_A_MEASURE[step.kind]} leaves out {name}": 1 for name in left}
            if left_unmet := unmet(demands, one, step):
                shared["leaves a demand unmet"] = 2 * sum(demand.steers for demand in left_unmet)
                shared["leaves a doubt"] = any(not demand.steers for demand in left_unmet)
            yield Option(table, one, step, shared, left_unmet)


def _suits(question: TableQuestion, one: Filter, step: Step) -> bool:
    if "occurs" in step.keys and not one.span.isdisjoint(step.span):
        return False
    if step.op == "share" and "share" not in question.cues:  # a rate is of something: "the win rate"
        return question.cues["rate"][0] - 1 in one.span
    if any(test.column == step.keys.get("group_by") and test.op == "is" and not test.values[1:] for test in one.where):
        return any(test.negated for test in one.where)  # or else there is only one group
    if step.kind in ("cell", "range") or (step.kind == "sum" and not question.computes):
        return len(one.rows) == 1 if step.kind == "cell" else len(one.rows) > 1
    return not (step.kind in _OF_SEVERAL_ROWS and one.names_a_row)


def _classes_of_words(table: Table, filters: Sequence[Filter]) -> dict[int, str]:
    """For each word that a plan should use, what it would leave out without it."""
    question, single = table.question, [one for one in filters if len(one.where) == 1]
    values = Span().union(*(one.span for one in single if one.where[0].op == "is"))
    in_cells = Span().union(*(one.span for one in filters))
    classes = {}
    for at in question.content:
        if headers := [column for column in table.columns if at in column.named_by]:
            name = "a header of amounts" if all(column.has_amounts for column in headers) else "a header"
        elif at in in_cells:
            name = "a part of a value" if at not in values else "a name" if at in question.names else "a value"
        elif any(at in column.hinted_by for column in table.columns):
            name = "a hint"
        else:
            name = f"{'a number' if question.terms[at].isdigit() else 'a word'} {table.whereabouts(at)}"
        classes[at] = name + ", in the noun" * (at in question.noun) + ", as a condition" * (at in question.conditions)
    classes |= dict.fromkeys(question.cues.get("not", []), "a negation")
    classes |= {at: "a relation" for cue in ("above", "below", "same") for at in question.cues.get(cue, [])[:1]}
    classes |= {min(one.span): "a sign" for one in single if "signed" in one.features}
    bounds = {max(span): f"a bound on {bound.about}" for bound, span in table.bounds}
    return classes | {at: name for at, name in bounds.items() if not any(at in one.named_by for one in table.columns)}


def ranked(options: Sequence[Option], weights: Features) -> list[tuple[float, Option]]:
    """Return the options with their scores, the best first."""
    parts = {id(part): part for option in options for part in (option.filter, option.step)}
    scores = {key: weigh(part.features, weights) for key, part in parts.items()}
    scored = [(scores[id(one.filter)] + scores[id(one.step)] + weigh(one.shared, weights), one) for one in options]
    return sorted(scored, key=lambda pair: -pair[0])


def readings_of(options: Sequence[Option], weights: Features) -> list[Interpretation[Option]]:
    """Group the best options by their results, and return those readings, the best first."""
    scored = ranked(options, weights)
    total = sum(math.exp(score - scored[0][0]) for score, _ in scored)
    readings: dict[tuple[str, ...], Interpretation[Option]] = {}
    for score, option in scored[:MOST_RUN]:
        if score > scored[0][0] - LONG_SHOT or len(readings) < 2:
            share = math.exp(score - scored[0][0]) / total
            readings.setdefault(option.gist, Interpretation(option, 0)).share += share
    return sorted(readings.values(), key=lambda reading: -reading.share)


def doubts(readings: Sequence[Interpretation[Option]]) -> Features:
    """What the confidence in the first reading is fitted on: its rivals, and its own features."""
    (first, *others), option = readings, readings[0].candidate
    features = {name: value for name, value in option.features.items() if name.count("~") < 2}
    return features | {
        "": 2,
        "odds": math.log(min(max(first.share, 0.01), 0.99) / max(1 - first.share, 0.01)),
        "margin": 4 * (first.share - (others[0].share if others else 0)),
        "gives nothing": 2 * (not any(option.outcome) or option.outcome == ("0",)),
        "computes beside prose": 2 * (option.step.kind in _OF_A_MEASURE and not option.table.is_the_document),
        "gives several": 2 * (len(option.outcome) > 1 and not option.table.question.wants_several),
    }
