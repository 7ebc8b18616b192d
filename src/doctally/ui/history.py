"""The saved chats: which one this session has open, the list of them, and what can be done with one."""

from functools import partial
from itertools import groupby

import streamlit as st

from doctally.store.chats import Chat
from doctally.ui import collections, dialogs, evidence, times
from doctally.ui.shared import Shared, shared
from doctally.ui.text import label, run_script, show
from doctally.workspace import preferences
from doctally.workspace.changes import later_warnings
from doctally.workspace.chats import Match
from doctally.workspace.exports import file_name
from doctally.workspace.transcript import as_markdown

CHATS_SHOWN = 12
_TITLE_STYLE = "<style>:has(> .st-key-title) { min-width: 14rem; }</style>"  # on a phone, the buttons go under it
# Below 768 pixels Streamlit lays the sidebar over the page, where it would hide what was chosen in it.
_CLOSE_THE_SIDEBAR = """window.closeSidebar ??= (event) => {
  const choices = '.stSidebar :is(.stPageLink a, .st-key-chats button, [class*="st-key-chat-"] button)';
  if (768 > window.innerWidth && event.target.closest(choices))
    setTimeout(() => document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click());
};
document.addEventListener("click", window.closeSidebar, true);"""


def current() -> Chat | None:
    """Return the open chat. Its id is kept in the URL, so that a reload finds it again."""
    wanted = st.query_params.get("chat") or st.session_state.get("chat")
    chat = shared().chats.find(wanted) if wanted else None
    if wanted != st.session_state.get("chat"):
        switch_to(wanted)
    if wanted and not chat:
        switch_to(None)
        dialogs.close()
        note_deleted("Its questions and answers are gone, and any question that was still running in it was stopped.")
    elif chat:
        st.session_state.titled = chat
        _put_in_address(chat.id)
    return chat


def switch_to(chat: str | None, turn: int | None = None) -> None:
    """Open a chat at a turn, or else at its end."""
    if chat and chat != st.session_state.get("chat"):
        st.session_state.update(scope=collections.choices_for(shared().chats.scope(chat)), scope_digests={})
    st.session_state.update(left=st.session_state.get("chat"), chat=chat, notice="")
    go_to(turn)
    _put_in_address(chat)


def go_to(until: int | None, opened: int | None = None) -> None:
    """Show the page of the chat that ends with the turn `until`."""
    evidence.close()
    st.session_state.place = until, opened


def place() -> tuple[int | None, int | None]:
    until, opened = st.session_state.get("place", (None, None))
    return until, opened


def note_deleted(consequence: str) -> None:
    """Tell the user that the chat which they have just had to leave was deleted."""
    known: Chat | None = st.session_state.get("titled")
    name = f"The chat “{known.title}”" if known and known.id == st.session_state.left else "That chat"
    st.session_state.notice = f"{name} has been deleted, by somebody else or in another tab. {consequence}"


def show_notice() -> None:
    with st.container():
        show(("warning", st.session_state.get("notice")))


def show_list(on_chat_page: bool) -> None:
    run_script(_CLOSE_THE_SIDEBAR, when="once")
    # Noted by the click, as the button of a chat that has been deleted meanwhile is not drawn again.
    if st.session_state.pop("is_chat_chosen", False) and not on_chat_page:
        st.switch_page("app.py")
    limit = st.session_state.get("chats_shown", CHATS_SHOWN)
    if not (latest := shared().chats.all(limit + 1)):
        return
    st.button("New chat", "chats", icon=":material/add:", width="stretch", on_click=_choose, args=(None,))
    search = st.text_input(
        "Search the chats",
        key="search_chats",
        type="search",
        placeholder="Search the chats",
        label_visibility="collapsed",
        live=True,
        persist_state="session",
    ).strip()
    matches = _found(search) if search else [Match(chat, None) for chat in latest]
    opened = st.session_state.get("chat") if on_chat_page else None
    for day, of_that_day in groupby(matches[:limit], lambda match: times.day(match.chat.asked)):
        with st.container(gap=None):
            show(("note", day))
            for chat, turn in of_that_day:
                st.button(
                    label(chat.title),
                    "chat-open" if chat.id == opened else f"chat-{chat.id}",
                    on_click=_choose,
                    args=(chat.id, turn),
                    type="tertiary",
                    width="stretch",
                    wrap=False,
                    size="medium",
                )
    if not matches:
        show(("note", "No chat has those words."))
    if len(matches) > limit:
        more = partial(st.session_state.update, chats_shown=limit + 2 * CHATS_SHOWN)
        st.button("Show older chats", on_click=more, type="tertiary", size="small")


def show_actions(chat: Chat) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(_TITLE_STYLE)
        with st.container(key="title", gap=None):
            show(("lead", chat.title), ("note", f"Last question: {times.moment(chat.asked)}" if chat.asked else None))
        with st.container(horizontal=True, width="content"):
            dialogs.button(
                "Rename", "Rename this chat", _rename, chat, icon=":material/edit:", type="tertiary", size="small"
            )
            st.download_button(
                "Export",
                partial(_transcript, shared(), chat),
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


def _put_in_address(chat: str | None) -> None:
    if chat != st.query_params.get("chat"):
        st.query_params.from_dict({"chat": chat} if chat else {})


def _choose(chat: str | None, turn: int | None = None) -> None:
    st.session_state.is_chat_chosen = True
    switch_to(chat, turn)


def _found(search: str) -> list[Match]:
    """Search the chats. The result is kept until a chat changes, as each click would read every turn again."""
    wanted = search, shared().chats.revision
    if st.session_state.get("searched") != wanted:
        st.session_state.update(matches=shared().chats.search(search), searched=wanted)
    return list(st.session_state.matches)


def _transcript(app: Shared, chat: Chat) -> str:
    if not (turns := app.chats.turns(chat.id)):
        return "This chat was deleted, by somebody else or in another tab, before it could be exported.\n"
    return as_markdown(chat.title, turns, partial(later_warnings, app.workspace), preferences.fixed(app.given))


def _rename(chat: Chat) -> None:
    with st.form("rename", border=False):
        title = st.text_input("Name", chat.title, max_chars=120)
        is_saved = st.form_submit_button("Save", type="primary")
    if is_saved:
        with dialogs.finishing():
            shared().chats.rename(chat.id, title.strip() or chat.title)


def _delete(chat: Chat) -> None:
    show(
        ("title", chat.title), ("plain", "Its questions and answers are deleted, for everybody. Your corrections stay.")
    )
    if st.button("Delete for good", type="primary"):
        with dialogs.finishing():
            shared().chats.delete(chat.id)
            switch_to(None)
