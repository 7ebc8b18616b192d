"""One line on what a language model would add, with the way to turn one on."""

from dataclasses import replace

import streamlit as st

from doctally.answer import Answer
from doctally.store.chats import Turn
from doctally.ui.shared import shared
from doctally.ui.text import show, show_link_button
from doctally.workspace import invitation


def show_on_first_page() -> None:
    if not shared().workspace.settings.llm:
        _show_with_link(invitation.AT_FIRST, "invitation")


def show_for_answer(chat: str, turn: Turn, answer: Answer) -> None:
    if not invitation.model_would_help(answer):
        return
    if not shared().workspace.settings.llm:
        _show_with_link(invitation.AFTER_A_DOUBT, f"invitation-{turn.id}")
        return
    show_link_button(
        "Ask again with the language model",
        f"source-model-{turn.id}",
        "refresh",
        shared().chats.ask_again,
        chat,
        replace(turn, reading=None, plan=None),
        disabled=shared().chats.is_running(turn),
    )


def _show_with_link(line: str, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=key):
        show(("note", line))
        st.page_link("pages/settings.py", label="Set one up")
