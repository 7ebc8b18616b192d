"""The saved chats: which one this session has open, the list of them, and what can be done with one."""

import streamlit as st

from doctally.store.chats import Chat
from doctally.ui import dialogs, evidence
from doctally.ui.shared import shared
from doctally.ui.text import label, show
from doctally.workspace.exports import file_name
from doctally.workspace.transcript import as_markdown

CHATS_SHOWN = 12


def current() -> Chat | None:
    """The address names it, so that a reload finds it again."""
    wanted = st.query_params.get("chat") or st.session_state.get("chat")
    chat = next((own for own in shared().chats.all() if own.id == wanted), None)
    switch_to(chat.id if chat else None)
    return chat


def switch_to(chat: str | None) -> None:
    if chat != st.session_state.get("chat"):
        evidence.close()
        st.session_state.chat = chat
        if chat and (turns := shared().chats.turns(chat)):
            st.session_state.scope = turns[-1].documents or []
    if chat != st.query_params.get("chat"):
        st.query_params.from_dict({"chat": chat} if chat else {})


def show_list(on_chat_page: bool) -> None:
    if not (chats := shared().chats.all()):
        return
    opened = st.session_state.get("chat") if on_chat_page else None
    clicked = st.button("New chat", "chats", icon=":material/add:", width="stretch", on_click=switch_to, args=(None,))
    with st.container(gap=None):
        for chat in chats if st.session_state.get("all_chats") else chats[:CHATS_SHOWN]:
            key = "chat-open" if chat.id == opened else f"chat-{chat.id}"
            clicked |= st.button(
                label(chat.title),
                key,
                on_click=switch_to,
                args=(chat.id,),
                type="tertiary",
                width="stretch",
                wrap=False,
                size="medium",
            )
    if len(chats) > CHATS_SHOWN:
        st.toggle("Show older chats", key="all_chats")
    if clicked and not on_chat_page:
        st.switch_page("app.py")


def show_actions(chat: Chat) -> None:
    chats = shared().chats
    with st.container(horizontal=True, horizontal_alignment="right"):
        dialogs.button(
            "Rename", "Rename this chat", _rename, chat, icon=":material/edit:", type="tertiary", size="small"
        )
        st.download_button(
            "Export",
            lambda: as_markdown(chat.title, chats.turns(chat.id)),
            file_name(chat.title, "md"),
            "text/markdown",
            on_click="ignore",
            icon=":material/download:",
            type="tertiary",
            size="small",
        )
        dialogs.button(
            "Delete", "Delete this chat?", _delete, chat, icon=":material/delete:", type="tertiary", size="small"
        )


def _rename(chat: Chat) -> None:
    with st.form("rename", border=False):
        title = st.text_input("Name", chat.title, max_chars=120)
        is_saved = st.form_submit_button("Save", type="primary")
    if is_saved:
        with dialogs.finishing():
            shared().chats.rename(chat.id, title.strip() or chat.title)


def _delete(chat: Chat) -> None:
    show(("title", chat.title), ("plain", "Its questions and answers are deleted. Your corrections stay."))
    if st.button("Delete for good", type="primary"):
        with dialogs.finishing():
            shared().chats.delete(chat.id)
