"""What every page has: the style, the navigation, the saved chats, and the evidence and dialogs over it."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files

import streamlit as st

from doctally.errors import DoctallyError
from doctally.ui import access, dialogs, evidence, history, progress
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.workspace.workspace import Workspace

# Tally marks. Streamlit would fetch a Material icon for the browser's tab from another host.
_MARKS = (
    '<path d="M5 4v16M10 4v16M15 4v16M20 4v16M2 17L23 7" stroke="#14a394" stroke-width="2.4" stroke-linecap="round"/>'
)
_ICON = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">{_MARKS}</svg>'
_NAME = '<text x="30" y="18" font-family="sans-serif" font-size="16" font-weight="600" fill="#14a394">Doctally</text>'
_LOGO = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 110 24">{_MARKS}{_NAME}</svg>'
_PAGES = {
    "Chat": ("app.py", "forum"),
    "Documents": ("pages/documents.py", "description"),
    "Tables": ("pages/tables.py", "table"),
    "Explore": ("pages/explore.py", "explore"),
    "Settings": ("pages/settings.py", "tune"),
}


@contextmanager
def page(title: str) -> Iterator[Workspace]:
    st.set_page_config(f"{title} · Doctally", _ICON, initial_sidebar_state=256)
    st.html(f"<style>{files(__package__).joinpath('style.css').read_text(encoding='utf-8')}</style>")
    st.logo(_LOGO)
    try:
        shared()
    except DoctallyError as error:  # the library cannot be opened
        show(("error", str(error)))
        st.stop()
    if st.session_state.get("page") != title:
        st.session_state.update(page=title, outcomes={})
        evidence.close()
        dialogs.close()
    for name, (path, icon) in _PAGES.items():
        st.sidebar.page_link(path, label=name, icon=f":material/{icon}:")
    with st.sidebar:
        access.show_sign_out()
    # Always there, so that opening the panel or a dialog does not move the page's own elements.
    main, over = st.container(), st.container()
    try:
        progress.note_busy()
        status = st.sidebar.container()
        with main:
            yield shared().workspace
        with st.sidebar:
            history.show_list(on_chat_page=title == "Chat")
        with over:
            evidence.show_panel()
            dialogs.show()
        shared().warm_up()  # last, as its imports would hold up the page
        with status:
            progress.show_background(with_files=title not in ("Chat", "Documents"))
    except DoctallyError as error:
        with main:
            show(("error", str(error)))
