"""What a question's wording demands of a plan, beside its conditions. Without it, another question is answered."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from doctally.question import SUPERLATIVE_CUES
from doctally.tally.tables.filters import Filter
from doctally.tally.tables.steps import Step
from doctally.tally.tables.table import Column, Span, Table
from doctally.text.terms import is_plural

_MET_BY: dict[str, Callable[[Step], bool]] = {
    "share": lambda step: step.op == "share",
    "rate": lambda step: step.op == "share",
    "average": lambda step: step.op in ("average", "median"),
    "difference": lambda step: step.op == "range",
    "most": lambda step: "limit" in step.keys or step.op in ("min", "max"),
    "least": lambda step: "limit" in step.keys or step.op in ("min", "max"),
    "extreme": lambda step: "limit" in step.keys or step.op in ("min", "max"),
    "distinct": lambda step: "group_by" not in step.keys or "limit" in step.keys,
    "beyond plans": lambda step: False,
}


class Demand(NamedTuple):
    words: Span
    is_met: Callable[[Filter, Step], bool]
    steers: bool = False  # the ranking, and does not only raise a doubt


def demands_of(table: Table) -> list[Demand]:
    return [*_computations(table), *_groupings(table), *_measures(table), *_relations(table), *_group_sizes(table)]


def unmet(demands: list[Demand], one: Filter, step: Step) -> list[Demand]:
    """Return the demands that the plan does not meet. A word that is a value, as "First" may be, demands nothing."""
    return [demand for demand in demands if demand.words.isdisjoint(one.span) and not demand.is_met(one, step)]


def _computations(table: Table) -> Iterator[Demand]:
    def demand(cue: str, words: Span) -> Demand:
        steers = cue in ("share", "rate") or "group" in table.question.cues
        return Demand(words, lambda _, step: _MET_BY[cue](step), steers)

    for cue in _MET_BY:
        words = Span(table.question.cues.get(cue, [])) - table.in_headers
        if words and not all("title" in table.whereabouts(at) for at in words):
            yield demand(cue, words)


def _groupings(table: Table) -> Iterator[Demand]:
    """Yield a demand to group for "per month", for each of "by region and owner", and for "the top 3 clients"."""

    def demand(column: Column, words: Span) -> Demand:
        def is_met(one: Filter, step: Step) -> bool:
            return step.keys.get("group_by") == column.label or not words.isdisjoint(one.headers)

        return Demand(words, is_met, steers=True)

    question = table.question
    named = {*question.grouped_by, *question.cues.get("group", [])}
    ranked = question.after(*SUPERLATIVE_CUES) if "by" in question.words else []
    for column in table.columns:
        is_best = not any(column.named_by < other.named_by for other in table.columns)
        if (words := column.named_by & {*question.grouped_by, *ranked}) and column.sorts_into_kinds and is_best:
            yield demand(column, words)
    periods = Span(named.intersection(question.cues.get("period", []))) - table.in_headers
    if periods and any(column.has_months for column in table.columns):
        yield Demand(periods, lambda _, step: "per" in step.keys, steers=True)


def _measures(table: Table) -> Iterator[Demand]:
    """A column of amounts that the question names in full. No column stands in for that of "total profit"."""

    def demand(words: Span) -> Demand:
        return Demand(words, lambda one, step: not words.isdisjoint(one.headers | step.span))

    for column in table.columns:
        words = column.named_by.intersection(table.question.content)
        if words and column.kind == "amount" and column.fit >= 1 and not column.is_an_id:
            yield demand(words)
    question, hinted = table.question, Span().union(*(column.hinted_by for column in table.columns))
    for at in (at + 1 for at, word in enumerate(question.words) if word == "total"):
        if at in question.content and at not in hinted and not is_plural(question.words[at]):
            yield Demand(Span([at]), lambda *_: False)


def _relations(table: Table) -> Iterator[Demand]:
    """ "Over budget" and "above the average" need a condition. "Most over budget" would need the difference."""
    question = table.question
    figures = {at for column in table.columns if column.has_amounts for at in column.named_by}
    figures.update(question.cues.get("average", []))
    compared = Span().union(*(bound.span for bound in table.bounds))
    for at in (at for cue in ("above", "below") for at in question.cues.get(cue, []) if at not in compared):
        if at not in table.in_headers and not figures.isdisjoint((at + 1, at + 2)):
            is_ranked = at - 1 in (*question.cues.get("most", []), *question.cues.get("least", []))
            yield Demand(Span([at - is_ranked]), lambda *_: False)


def _group_sizes(table: Table) -> Iterator[Demand]:
    """ "More than 3 orders" counts rows, where those are the orders."""
    for at in (max(bound.span) for bound in table.bounds_on_rows):
        if at in table.in_headers or "title" in table.whereabouts(at):
            yield Demand(Span([at]), lambda _, step: "occurs" in step.keys, steers=True)
