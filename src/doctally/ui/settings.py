"""The Settings page's plain forms."""

import streamlit as st

from doctally.ui.forms import Form
from doctally.workspace.fields import TABS


def show_web_search() -> None:
    form = Form("web", ["searxng_url"])
    st.caption("Where the documents have no answer, you are offered a web search. Only the question is sent.")
    form.show_field("searxng_url", placeholder="Off")
    form.show_save_button()
    form.show_outcome()


def show_tab(tab: str) -> None:
    form = Form(tab.lower(), TABS[tab])
    form.show_fields(explained=True)
    with st.container(horizontal=True):
        form.show_save_button()
        st.button("Restore the defaults", f"restore-{form.key}", on_click=form.restore_defaults)
    form.show_outcome()
