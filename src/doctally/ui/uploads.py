"""The ways to add documents: the upload box, and the samples."""

import streamlit as st

from doctally.reading.files import SUFFIXES
from doctally.ui.server import SAMPLE_DOCS
from doctally.ui.shared import shared


def show_box() -> None:
    # The files of one drop arrive over several runs, so the box is emptied only when the user clears the list.
    key = f"upload-{st.session_state.get('cleared', 0)}"

    def take() -> None:
        taken = st.session_state.setdefault("taken", set())
        for file in (own for own in st.session_state[key] if own.file_id not in taken):
            taken.add(file.file_id)
            shared().indexer.add(file.name, file.getvalue())

    kinds = [suffix.lstrip(".") for suffix in SUFFIXES]
    st.file_uploader("Add documents", kinds, accept_multiple_files=True, key=key, on_change=take)


def empty_box() -> None:
    st.session_state.cleared = st.session_state.get("cleared", 0) + 1


def show_samples_button() -> None:
    def take() -> None:
        for path in sorted(SAMPLE_DOCS.glob("*.pdf")):
            shared().indexer.add(path.name, path.read_bytes())

    st.button("Load the samples", type="primary", icon=":material/library_add:", on_click=take)
