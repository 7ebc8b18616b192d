"""The row of a plan's parts, and the panel of the one that is open."""

from dataclasses import replace
from typing import Any

import streamlit as st

from doctally.answer import Answer
from doctally.errors import DoctallyError
from doctally.store.chats import Turn
from doctally.tally import Plan, plan_from, sheets_for
from doctally.text.words import shortened
from doctally.ui import pointing
from doctally.ui.shared import shared
from doctally.ui.steering import conditions, sets, steps
from doctally.ui.steering.editor import Editor, Opened, open_part, opened_in
from doctally.ui.text import label, show, show_link_button
from doctally.workspace import editing
from doctally.workspace.column_offers import columns_of

MAX_WORDS = 150  # characters of one part
_TO_ADD: dict[editing.Kind, str] = {
    "condition": "Condition",
    "group": "Group",
    "compute": "Total",
    "order": "Sort",
    "name": "Name by",
    "distinct": "Each once",
}
_PANELS = {
    "condition": conditions.show_panel,
    "name": steps.show_naming,
    "distinct": steps.show_naming,
    "group": steps.show_grouping,
    "compute": steps.show_computing,
    "order": steps.show_order,
    "show": steps.show_columns,
}


def show_plan(chat: str, turn: Turn, answer: Answer, can_change: bool) -> None:
    """Show an answer's plan. A failed count has none, and gets the offer to count something instead."""
    plan = plan_from(answer.plan) if answer.plan else None
    is_busy = shared().chats.is_running(turn)
    editor = Editor(chat, turn, answer, opened_in(turn) or Opened(turn.id, "fixed"))
    if answer.grid or not (plan and can_change and answer.trace.get("titles")):
        show(("counted", answer.counted and f"Counted: {answer.counted}"))
    if not can_change or answer.grid or (not plan and (answer.counted or answer.table)):
        return
    with st.container(key=f"plan-{turn.id}", gap="xsmall"):
        if plan:
            _show_parts(editor, plan, is_busy)
        else:
            _show_ways_to_count(editor, is_busy)
        if editor.opened.kind != "fixed" and not is_busy:
            _show_panel(editor, plan)
        show(("error", editor.opened.error))
    if "your_plan" in answer.trace:
        _show_way_back(editor, is_busy)


def _show_ways_to_count(editor: Editor, is_busy: bool) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        if editing.could_be_counted(editor.answer):
            _opener(editor, editing.Part("set", "Count something"), "count", is_busy, icon=":material/tag:")
        pointing.show_button(editor.chat, editor.turn)


def _show_parts(editor: Editor, plan: Plan, is_busy: bool) -> None:
    number, parts = editor.turn.id, editing.parts_of(plan, editor.answer.trace.get("titles", []), editor.noun)
    with st.container(horizontal=True, gap="xsmall"):
        for at, part in enumerate(parts):
            with st.container(horizontal=True, gap=None, width="content", wrap=False, key=f"part-{number}-{at}"):
                icon = ":material/expand_more:" if part.kind == "set" else None
                _opener(editor, part, at, is_busy or part.kind == "fixed", icon=icon, icon_position="right", wrap=True)
                if part.without:
                    st.button(
                        label(f"Drop {shortened(part.words, MAX_WORDS)}"),
                        f"drop-{number}-{at}",
                        on_click=editor.apply,
                        args=(part.without,),
                        icon=":material/close:",
                        size="medium",
                        disabled=is_busy,
                    )
    present = {part.kind for part in parts} - {"condition"}
    if plan.compare:  # which matches the items by their own names
        present |= {"name", "distinct"}
    with st.container(horizontal=True, gap="xsmall", key=f"additions-{number}"):
        for kind, name in ((kind, name) for kind, name in _TO_ADD.items() if kind not in present):
            style: dict[str, Any] = {"icon": ":material/add:", "type": "tertiary", "size": "small"}
            if kind == "distinct":  # which needs no panel
                once = editing.named(plan, plan.name, True, editor.noun)
                st.button(name, f"once-{number}", on_click=editor.apply, args=(once,), disabled=is_busy, **style)
            else:
                _opener(editor, editing.Part(kind, name), kind, is_busy, **style)


def _opener(editor: Editor, part: editing.Part, name: object, disabled: bool, **style: Any) -> None:
    is_open = part.kind != "fixed" and (editor.opened.kind, editor.opened.test) == (part.kind, part.test)
    st.button(
        label(shortened(part.words, MAX_WORDS)),
        f"{'opened' if is_open else 'open'}-{editor.turn.id}-{name}",
        on_click=open_part,
        args=(None if is_open else Opened(editor.turn.id, part.kind, part.test),),
        disabled=disabled,
        size=style.pop("size", "medium"),
        **style,
    )


def _show_panel(editor: Editor, plan: Plan | None) -> None:
    if plan and editor.opened.test not in (None, *editing.tests_of(plan)):  # it was dropped in another window
        editor = replace(editor, opened=replace(editor.opened, test=None))
    with st.container(border=True, gap="xsmall", key=f"panel-{editor.turn.id}"):
        try:
            with editor.corpus() as corpus:
                if not plan or editor.opened.kind == "set":
                    sets.show_panel(editor, plan, corpus)
                elif not editing.has_its_sets(plan, corpus):
                    show(("warning", "Its document has been read again since. Ask again, or choose what to count."))
                else:
                    _PANELS[editor.opened.kind](editor, plan, columns_of(plan, sheets_for(plan, corpus)), corpus)
        except DoctallyError as error:
            show(("error", str(error)))
        st.button("Done", f"done-{editor.turn.id}", on_click=open_part, args=(None,), size="medium")


def _show_way_back(editor: Editor, is_busy: bool) -> None:
    def go_back() -> None:
        open_part(None)
        shared().chats.undo(editor.chat, editor.turn, editor.answer.trace["your_plan"])

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"yours-{editor.turn.id}"):
        show(("note", "This is your plan. It is remembered for this question."))
        show_link_button(
            "Back to Doctally's reading", f"source-back-{editor.turn.id}", "undo", go_back, disabled=is_busy
        )
