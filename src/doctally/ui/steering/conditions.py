"""The panel in which to add or change a condition."""

import re
from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from doctally.store.corpus import Corpus
from doctally.tally import Condition, Plan
from doctally.text.words import shortened
from doctally.ui.steering.editor import Editor
from doctally.ui.text import show
from doctally.workspace import editing
from doctally.workspace.column_offers import RELATIONS, Column, Relation, condition_on, likeliest, values_of

MAX_VALUES = 2000  # that are listed


def show_panel(editor: Editor, plan: Plan, columns: Sequence[Column], corpus: Corpus) -> None:
    opened, by_key = editor.opened, {column.key: column for column in columns}
    old = opened.test if isinstance(opened.test, Condition) else None
    column = by_key.get(opened.column or (old.column if old else "")) or likeliest(columns, editor.answer.question)
    old = old if old and old.column == column.key else None
    relation = opened.relation or (Relation(old.op, old.negated) if old else column.relations[0])
    values = old.values if old and _are_alike(relation, Relation(old.op)) else ()

    def change(to: Relation, given: Sequence[str], other: str | None = None) -> None:
        new = condition_on(column, to, given, other)
        if new and old:
            new = new.model_copy(update={"edge": old.edge})
        if new or (old and to == relation):  # without its last value, a condition is dropped
            editor.apply(
                editing.with_test(plan, opened.test, new), replace(opened, test=new, column=column.key, relation=to)
            )
        else:
            editor.note(relation=to)

    def relate(to: Relation) -> None:
        is_alike = _are_alike(to, relation)
        change(to, values if is_alike else (), old.other_column if old and is_alike else None)

    names = {one.key: one.name for one in columns}
    editor.one_of("Keep the items whose", names, column.key, lambda key: editor.note(column=key, relation=None))
    relations = {one: RELATIONS.get(one) or _negated(one) for one in (*column.relations, relation)}
    editor.one_of("Test", relations, relation, relate)
    if relation.op == "filled":
        return
    counts = {} if column.is_running_text else values_of(column, editing.with_test(plan, opened.test, None), corpus)
    if relation.op == "is":
        are_shared = any(count > 1 for count in counts.values())
        offered = {value: f"{count:,}" * are_shared for value, count in list(counts.items())[:MAX_VALUES]}
        offered |= {value: "" for value in values if value not in offered}
        editor.some_of("Any of", offered, values, lambda given: change(relation, given))
        show(("note", f"For others than these {MAX_VALUES:,}, use another test." * (len(counts) > MAX_VALUES)))
        return
    parting = " and " if relation.op == "between" else " or "
    editor.widget(
        st.text_input,
        {"text": "Words", "amount": "Amount", "date": "Date"}[column.kind],
        parting.join(values),
        then=lambda text: change(relation, re.split(" and | to " if relation.op == "between" else " or ", text)),
        placeholder=_hint(column, relation, list(counts)),
        autocomplete="off",
    )
    peers = {one.key: one.name for one in columns if one.kind == column.kind != "text" and one.is_a_field}
    if (others := {key: name for key, name in peers.items() if key != column.key}) and relation.op != "between":
        editor.one_of(
            "Or its own", others, old.other_column if old else None, lambda other: change(relation, (), other)
        )


def _are_alike(one: Relation, other: Relation) -> bool:
    """Whether the values that were given for one test can be used for the other."""
    return (one.op == "between") == (other.op == "between") and "filled" not in (one.op, other.op)


def _negated(relation: Relation) -> str:
    """Word a negated test that the panel does not offer, but that a planner may have written."""
    return f"not: {RELATIONS[Relation(relation.op)]}"


def _hint(column: Column, relation: Relation, values: Sequence[str]) -> str:
    if column.kind == "text" or not values:
        return "Type, and press Enter"
    ends = f" {'and' if relation.op == 'between' else 'or'} ".join(
        shortened(value, 20) for value in (values[0], values[-1])
    )
    return f"Such as {ends}"
