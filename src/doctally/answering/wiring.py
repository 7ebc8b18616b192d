"""Steps as a LangGraph graph. LangGraph takes a second to import, so that waits for the first question."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from doctally.answering.state import Request
from doctally.trace import Trace, merged

END = "__end__"
MAX_STEPS = 50  # three retries take up to 42
Step = Callable[[Any, Request], Any]  # given the state, it returns what changes
Turning = Callable[[Any, Request], str]  # given the state, it returns the name of the next step


@dataclass
class Graph:
    state: Any  # a TypedDict
    following: Mapping[Step, str | Turning]  # what comes after each step; the first step starts

    def run(self, start: Any, request: Request) -> Any:
        import langsmith

        # An inherited LANGSMITH_TRACING would upload the documents' text.
        with langsmith.tracing_context(enabled=False):
            return self._compiled.invoke(start, {"recursion_limit": MAX_STEPS}, context=request)

    @cached_property
    def _compiled(self) -> Any:
        from langgraph.graph import StateGraph

        graph = StateGraph(self.state, context_schema=Request)
        for step, after in self.following.items():
            graph.add_node(step.__name__, _timed(step))
            if isinstance(after, str):
                graph.add_edge(step.__name__, after)
            else:
                graph.add_conditional_edges(step.__name__, _given_the_request(after))
        return graph.set_entry_point(next(iter(self.following)).__name__).compile()


def _timed(step: Step) -> Any:
    def node(state: Any, runtime: Any) -> Any:
        started = time.perf_counter()
        update = step(state, runtime.context)
        took: Trace = {"seconds": {step.__name__: time.perf_counter() - started}}
        return update | {"trace": merged(update.get("trace", {}), took)}

    return node


def _given_the_request(turning: Turning) -> Any:
    return lambda state, runtime: turning(state, runtime.context)
