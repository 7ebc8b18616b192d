"""A plan that the language model had a hand in, with what is still open about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from doctally.answer import Caveat, Citation
from doctally.errors import DoctallyError
from doctally.question import Requirement, Steps
from doctally.tally import POSITION, Plan, plan_from


class StatedFigure(NamedTuple):
    text: str
    source: Citation


@dataclass
class Draft:
    plan: Plan
    judge: str | None  # a condition in words that has yet to be decided for each record
    gaps: list[Caveat] = field(default_factory=list)  # which make its count a minimum
    doubts: list[Caveat] = field(default_factory=list)
    stated: list[StatedFigure] = field(default_factory=list)  # what the documents themselves give as the result


def plan_with(steps: Steps, any_of: Iterable[Requirement] = (), part: Sequence[str] = (), **keys: Any) -> Plan:
    """Turn the steps that the model gave into a plan. Raises DoctallyError if they make no valid one."""
    either = [*map(_condition, any_of)]
    if steps.compute == "share" and not (steps.where or either or steps.judge or steps.group_by):
        raise DoctallyError("A share needs a condition that sets its part apart.")
    part = [] if steps.compute != "share" else part or [POSITION] * bool(steps.judge)  # where the verdicts will go
    compute = {"op": steps.compute, "column": steps.compute_on or None, "part": part}
    is_of_groups = steps.group_by and steps.order_by != steps.group_by
    return plan_from(
        {
            "where": [*map(_condition, steps.where), *([{"any": either}] if either else [])],
            "in_every_document": steps.in_every_document,
            "group_by": steps.group_by or None,
            "per": steps.per if steps.group_by else None,
            "compute": compute if steps.compute else None,
            "order_by": None if is_of_groups else steps.order_by or None,
            "descending": steps.descending,
            "limit": steps.limit or None,
            "show": steps.show,
            **keys,
        }
    )


def doubts_in(remarks: Iterable[str | None]) -> list[Caveat]:
    said = [" ".join(remark.split())[:300] for remark in remarks if remark and len(remark.split()) > 2]
    return [Caveat("uncertain_choice", f"The language model notes: {remark}") for remark in said[:1]]


def _condition(one: Requirement) -> dict[str, Any]:
    value = one.values[0] if len(one.values) == 1 else one.values or None
    return {"column": one.field, "op": one.op, "value": value, "negated": one.negated}
