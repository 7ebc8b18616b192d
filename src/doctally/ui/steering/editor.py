"""Which part of a plan is open, and what its panel's widgets share."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import streamlit as st

from doctally.answer import Answer
from doctally.errors import DoctallyError
from doctally.store.chats import Turn
from doctally.store.corpus import Corpus
from doctally.tally import Plan
from doctally.text.words import shortened
from doctally.ui.shared import shared
from doctally.ui.text import label
from doctally.workspace import editing
from doctally.workspace.column_offers import Relation
from doctally.workspace.sheets import told_apart

MAX_PILLS, MAX_PILL = 16, 48  # more options, and they are searched in a list; characters
T = TypeVar("T")


@dataclass(frozen=True)
class Opened:
    turn: int
    kind: editing.Kind
    test: editing.Test | None = None  # the condition that is being changed
    # What has been chosen, while it is not yet enough to change the plan.
    column: str | None = None
    relation: Relation | None = None
    pages: int = 1  # of the sets that are listed
    error: str = ""


def opened_in(turn: Turn) -> Opened | None:
    opened: Opened | None = st.session_state.get("steering")
    return opened if opened and opened.turn == turn.id else None


def open_part(opened: Opened | None) -> None:
    st.session_state.steering = opened


@dataclass(frozen=True)
class Editor:
    chat: str
    turn: Turn
    answer: Answer
    opened: Opened

    @property
    def noun(self) -> str:
        return editing.noun_in(self.answer)

    def corpus(self) -> AbstractContextManager[Corpus]:
        """Open the documents that the question was asked of, whatever they are called now."""
        digests = {self.turn.digests.get(name) for name in self.answer.trace["filter"]}
        names = [document.name for document in shared().workspace.documents() if document.digest in digests]
        if not names:
            raise DoctallyError("The documents of this answer are no longer in the library.")
        return shared().workspace.corpus(names)

    def note(self, **chosen: Any) -> None:
        open_part(replace(self.opened, error="", **chosen))

    def apply(self, plan: Plan, then: Opened | None = None) -> None:
        """Answer by a changed plan, unless it cannot run. The panel closes, or `then` says what is open afterwards."""
        try:
            with self.corpus() as corpus:
                editing.check(plan, corpus)
        except DoctallyError as error:
            open_part(replace(self.opened, error=str(error)))
            return
        shared().chats.steer(self.chat, self.turn, plan)
        shared().chats.wait_briefly(self.turn.id)
        open_part(then and replace(then, error=""))

    def widget(self, draw: Callable[..., Any], name: str, *args: Any, then: Callable[[Any], None], **more: Any) -> None:
        """Draw a widget whose key changes with the plan and the panel, so that it never shows an earlier state."""
        key = f"plan-{name}-{hash((str(self.answer.plan), replace(self.opened, error='')))}"
        draw(name, *args, key=key, on_change=lambda: then(st.session_state[key]), **more)

    def one_of(self, name: str, options: Mapping[T, str], chosen: T | None, then: Callable[[T], None]) -> None:
        values, names = list(options), _short(list(options.values()))
        at = values.index(chosen) if chosen in values else None

        def pick(place: int | None) -> None:
            if place is not None:
                then(values[place])

        places = range(len(values))
        if len(values) > MAX_PILLS:
            self.widget(st.selectbox, name, places, at, names.__getitem__, then=pick, placeholder="Choose or type")
        else:
            style = {"format_func": lambda place: label(names[place]), "wrap": True}
            self.widget(st.pills, name, places, default=at, required=at is not None, then=pick, **style)

    def some_of(
        self, name: str, options: Mapping[str, str], chosen: Sequence[str], then: Callable[[list[str]], None]
    ) -> None:
        """Let the user pick several options. `options` maps each to a remark, such as how often it occurs."""
        names = dict(zip(options, _short(list(options))))
        if len(options) > 2 * MAX_PILLS:
            lines = {value: " · ".join(filter(None, [value, remark])) for value, remark in options.items()}
            style = {"placeholder": "Choose or type", "select_all": False, "filter_mode": "contains"}
            self.widget(st.multiselect, name, list(options), list(chosen), lines.__getitem__, then=then, **style)
        else:
            style = {"format_func": lambda value: label(names[value], options[value]), "wrap": True}
            self.widget(st.pills, name, list(options), selection_mode="multi", default=list(chosen), then=then, **style)


def _short(names: Sequence[str]) -> list[str]:
    """Shorten names and keep them distinct, since Streamlit knows an option by its label."""
    return told_apart(shortened(" ".join(name.split()), MAX_PILL) for name in names)
