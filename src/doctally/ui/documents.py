"""One document's card."""

import streamlit as st

from doctally.errors import DoctallyError
from doctally.language import page_list
from doctally.library import Library
from doctally.store.records import Document
from doctally.ui.text import show


def show_card(library: Library, document: Document) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        with st.container(gap=None):
            tagged = ", ".join(f"{kind} {count:,}" for kind, count in document.entities.items() if count)
            show(
                ("lead", document.name),
                ("note", f"{document.summary} · added {document.added[:10]}"),
                ("note", f"Names tagged: {tagged}" if tagged else ""),
            )
            if document.unread_pages:
                show(("warning", f"Counts and answers miss whatever is on {page_list(document.unread_pages)}."))
        if st.button("Remove", key=f"remove-{document.digest}", icon=":material/delete:"):
            _confirm_removal(library, document.name)


@st.dialog("Remove this document?")
def _confirm_removal(library: Library, name: str) -> None:
    show(("lead", name), ("plain", "The library's copy and its index are deleted. Your own file is not touched."))
    if st.button("Remove for good", type="primary"):
        try:
            library.remove(name)
        except DoctallyError as error:
            show(("error", str(error)))
        else:
            st.rerun()
