"""How an answer came about. It is a dictionary, so that it is JSON as it stands."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, TypedDict

Intent = Literal["FACT", "CONCEPT", "COMPARISON"]
Signal = Literal["D0_none", "D1_instruction", "D3_flow", "D5_information", "R2_rewrite_query", "RE3_auto"]


class Grade(TypedDict):
    keywords: float
    reranker: float


class Call(TypedDict):
    task: str
    seconds: float
    ok: bool


class ModelUse(TypedDict):
    model: str
    calls: list[Call]


class Read(TypedDict):
    """What a plan was run on."""

    sets: int
    records: int
    tags: list[str]
    tagged_passages: int


class Trace(TypedDict, total=False):
    # Every finished answer has these.
    mode: str
    intent: Intent
    k: int | None
    filter: list[str]  # the names of the documents in scope
    queries: list[str]
    grades: list[Grade]
    signals: list[Signal]
    retries: int
    seconds: dict[str, float]  # by step
    is_tally: bool  # a count or a list was asked for, whether or not one was found
    # Only some have these.
    parts: list[str]  # the questions that it was split into
    sides: list[str]  # of a comparison
    llm: ModelUse
    extract: str  # the very words that answer, where the reader found some
    weighed: int  # the sentences and rows among which the reader chose
    read: Read
    titles: list[str]  # of its plan's sets
    figures: list[float]  # those that its headline gives as the result
    lists_a_set: bool  # an overview, made of a set's items
    is_a_lookup: bool  # its plan only picks a cell
    is_by_model: bool  # a language model wrote its plan, or found its set
    compared: list[str]  # the documents whose items its plan matches, the oldest first
    uses_cells: bool  # its plan reads a column of a saved table, or a corrected field
    changed_plan: bool  # its plan is the last answer's, changed by a follow-up
    your_plan: int  # the user wrote its plan; this is the id of the correction that keeps it


def merged(before: Trace, more: Trace) -> Trace:
    """Signals and seconds add up. Of anything else, the later value stands."""
    earlier, later = before.get("seconds", {}), more.get("seconds", {})
    both = before | more
    both["seconds"] = {step: round(earlier.get(step, 0) + later.get(step, 0), 3) for step in earlier | later}
    signals = dict.fromkeys([*before.get("signals", []), *more.get("signals", [])])
    both["signals"] = [signal for signal in signals if signal != "D0_none"] or ["D0_none"]
    return both


def completed(*traces: Trace) -> Trace:
    """Merged, and with a value for whatever no step has set."""
    unset: Trace = {"intent": "FACT", "k": None, "queries": [], "grades": [], "retries": 0, "is_tally": False}
    return reduce(merged, traces, unset)


def of_parts(traces: Sequence[Trace]) -> Trace:
    whole = completed(*traces)
    return {
        "intent": traces[0]["intent"],
        "k": max(filter(None, (trace["k"] for trace in traces)), default=None),
        "is_tally": any(trace["is_tally"] for trace in traces),
        "queries": [query for trace in traces for query in trace["queries"]],
        "grades": [grade for trace in traces for grade in trace["grades"]],
        "signals": whole["signals"],
        "retries": sum(trace["retries"] for trace in traces),
        "seconds": whole["seconds"],
    }
