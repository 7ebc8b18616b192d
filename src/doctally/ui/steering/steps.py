"""The panels for what is done with the items: naming, grouping, computing, order and the columns shown."""

from collections.abc import Sequence

import streamlit as st

from doctally.store.corpus import Corpus
from doctally.tally import Plan
from doctally.tally.plan import NAME, PAGE, POSITION
from doctally.text.words import capitalised
from doctally.ui.steering.editor import Editor
from doctally.ui.text import show
from doctally.workspace import editing
from doctally.workspace.column_offers import Column

_OPERATIONS = {
    "sum": "Total",
    "average": "Average",
    "median": "Median",
    "min": "Smallest",
    "max": "Largest",
    "range": "Largest less smallest",
    "share": "Share of all",
}
_DIRECTIONS = {
    "text": ("A to Z", "Z to A"),
    "amount": ("Smallest first", "Largest first"),
    "date": ("Earliest first", "Latest first"),
    "position": ("From the start", "From the end"),
}


def show_naming(editor: Editor, plan: Plan, columns: Sequence[Column], corpus: Corpus) -> None:
    def change(column: str | None, distinct: bool) -> None:
        editor.apply(editing.named(plan, column or None, distinct, editor.noun), then=editor.opened)

    names = {"": "Their own names"} | {
        one.key: one.name for one in columns if one.key != NAME and not one.is_running_text
    }
    editor.one_of("Name the items by", names, plan.name or "", lambda column: change(column, plan.distinct))
    editor.widget(st.toggle, "Count each name once", plan.distinct, then=lambda distinct: change(plan.name, distinct))


def show_grouping(editor: Editor, plan: Plan, columns: Sequence[Column], corpus: Corpus) -> None:
    groupings: dict[tuple[str, str | None], str] = {
        (one.key, per): capitalised(f"{per} of {one.name}") if per else one.name
        for one in sorted(columns, key=lambda one: not one.is_a_category)
        for per in ((None, "month", "quarter", "year") if one.kind == "date" else (None,))
        if not one.is_running_text
    }
    chosen = plan.group_by or "", plan.per
    editor.one_of("Group by", groupings, chosen, lambda by: editor.apply(editing.grouped(plan, *by)))


def show_computing(editor: Editor, plan: Plan, columns: Sequence[Column], corpus: Corpus) -> None:
    def change(op: str, column: str) -> None:
        editor.apply(editing.computing(plan, op if column else "share", column or None), then=editor.opened)

    measures = {one.key: one.name for one in columns if one.is_a_measure or one.key == plan.measured}
    op, column = plan.compute.op if plan.compute else None, plan.measured or next(iter(measures), "")
    show(("note", "" if measures else "These items have no amounts to add up."))
    operations = _OPERATIONS if measures else {"share": _OPERATIONS["share"]}
    editor.one_of("Compute", operations, op, lambda to: change(to, (plan.measured or "") if to == "share" else column))
    if measures:
        options = measures | ({"": "Their number"} if op == "share" else {})
        editor.one_of("Of", options, (plan.measured or "") if op else None, lambda to: change(op or "sum", to))


def show_order(editor: Editor, plan: Plan, columns: Sequence[Column], corpus: Corpus) -> None:
    def change(column: str | None, descending: bool, limit: int | None) -> None:
        editor.apply(editing.ordered(plan, column or None, descending, limit), then=editor.opened)

    kinds: dict[str, str] = {one.key: one.kind for one in columns} | {POSITION: "position"}
    if plan.group_by:
        names = {"": "Their figure", plan.group_by: "Their name"}
        by = plan.group_by if plan.order_by == plan.group_by else ""
        kinds = {"": "amount", plan.group_by: "date" if plan.per else "text"}
    else:
        names = {one.key: one.name for one in columns if not one.is_running_text and one.key != PAGE}
        names, by = names | {POSITION: "Place in the document"}, plan.order_by or POSITION
    is_fixed = plan.group_by and not by and not plan.limit  # all groups always start with the largest
    descending = bool(plan.descending or is_fixed)
    editor.one_of("Sort by", names, by, lambda to: change(to, kinds[to] == "amount", plan.limit))
    if not is_fixed:
        directions = dict(zip((False, True), _DIRECTIONS[kinds[by]]))
        editor.one_of("Order", directions, descending, lambda to: change(by, to, plan.limit))
    editor.widget(
        st.number_input,
        "Keep only the first",
        min_value=1,
        value=plan.limit,
        placeholder="All",
        width=200,
        then=lambda limit: change(by, descending, limit),
    )


def show_columns(editor: Editor, plan: Plan, columns: Sequence[Column], corpus: Corpus) -> None:
    keys = {one.name: one.key for one in columns if one.key != NAME}

    def change(names: list[str]) -> None:
        editor.apply(plan.changed(show=tuple(keys[name] for name in names)), then=editor.opened)

    editor.some_of("Show", dict.fromkeys(keys, ""), [name for name, key in keys.items() if key in plan.show], change)
