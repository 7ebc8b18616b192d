"""Exclude, merge, rename or add the items of a tally."""

from functools import partial

import streamlit as st

from doctally.answer import Corrected, Item
from doctally.errors import DoctallyError
from doctally.store.chats import Turn
from doctally.ui import dialogs
from doctally.ui.shared import shared
from doctally.ui.text import label, show
from doctally.workspace import correcting
from doctally.workspace.changes import OUTDATED

TITLE = "Correct this tally"
CORRECTIONS_SHOWN = 2  # more are folded
_EXPLANATIONS = {
    "Exclude": "Leave out what does not belong here.",
    "Merge": "Count several as one. The first that you choose keeps its name and values.",
    "Rename": "Give an item a better name.",
    "Add": "Count something that was missed. Write its name as the document does, and its page is found.",
}


def show_button(chat: str, turn: Turn) -> None:
    dialogs.button(
        "Correct", TITLE, _form, chat, turn, None, key=f"correct-{turn.id}", icon=":material/edit:", size="medium"
    )


def show_item_button(chat: str, turn: Turn, item: Item) -> None:
    """Show the button that corrects the item which is open in the evidence panel."""
    dialogs.button("Correct", TITLE, _form, chat, turn, item, key="correct-item", icon=":material/edit:", size="small")


def drop(chat: str, turn: Turn, item: Item) -> None:
    """Exclude an item. If its reading was in doubt, dropping an item of it also says that this reading is meant."""
    assert turn.answer
    try:
        correcting.exclude(shared().workspace, turn, [item])
    except DoctallyError as error:
        st.toast(label(str(error)))
        return
    if turn.answer.choices and turn.answer.reading:
        shared().chats.pick(chat, turn, turn.answer.reading.id)
    else:
        shared().chats.ask_again(chat, turn)
    shared().chats.wait_briefly(turn.id)


def show_applied(chat: str, turn: Turn, can_correct: bool, is_outdated: bool) -> None:
    if is_outdated and not shared().chats.is_running(turn):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(("warning", OUTDATED))
            st.button("Count again", f"recount-{turn.id}", on_click=shared().chats.ask_again, args=(chat, turn))
    assert turn.answer
    made = [one for one in turn.answer.corrections if one.id != turn.answer.trace.get("your_plan")]
    is_folded = len(made) > CORRECTIONS_SHOWN
    if made:
        with st.expander(f"Your {len(made)} corrections", type="compact") if is_folded else st.container(gap="xsmall"):
            for correction in made:
                _show_correction(chat, turn, correction, can_correct)


def _show_correction(chat: str, turn: Turn, correction: Corrected, can_undo: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(("good", f"Your correction: {correction.message}"))
        st.button(
            "Undo",
            f"undo-{turn.id}-{correction.id}",
            on_click=shared().chats.undo,
            args=(chat, turn, correction.id),
            icon=":material/undo:",
            type="tertiary",
            size="medium",
            disabled=not can_undo,
        )


def _form(chat: str, turn: Turn, chosen: Item | None) -> None:
    assert turn.answer
    items, workspace = turn.answer.items, shared().workspace
    actions = list(_EXPLANATIONS) if items else ["Add"]
    action = st.segmented_control("Action", actions, default=actions[0], required=True, label_visibility="collapsed")
    st.caption(f"{_EXPLANATIONS[action]} Later questions follow it, and you can undo it.")
    names = [f"{number}. {item.name}" for number, item in enumerate(items, 1)]
    start = [
        at for at, item in enumerate(items) if chosen and (item.name, item.evidence) == (chosen.name, chosen.evidence)
    ][:1]
    if action in ("Exclude", "Merge"):
        picked = st.multiselect(
            "Items", range(len(items)), start, names.__getitem__, placeholder="Choose items", select_all=False
        )
        change = correcting.exclude if action == "Exclude" else correcting.merge
        apply = partial(change, workspace, turn, [items[at] for at in picked])
    elif action == "Rename":
        item = items[st.selectbox("Item", range(len(items)), start[0] if start else 0, names.__getitem__)]
        apply = partial(correcting.rename, workspace, turn, item, st.text_input("New name", item.name))
    else:
        name, documents = st.text_input("Name"), turn.answer.trace["filter"]
        likely = items[0].evidence[0].document if items else documents[0]
        document = st.selectbox("Document", documents, documents.index(likely)) if len(documents) > 1 else documents[0]
        page = st.number_input("Page", 1, value=None, placeholder="Optional")
        apply = partial(correcting.add, workspace, turn, name, document, page)
    if st.button("Save the correction", type="primary"):
        with dialogs.finishing():
            apply()
            shared().chats.ask_again(chat, turn)
