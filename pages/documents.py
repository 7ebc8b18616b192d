"""The documents page."""

import streamlit as st

from doctally.ui import documents, frame

library = frame.open_page("Documents")
with st.sidebar:
    frame.uploads()

st.title("Documents", anchor=False)
present = library.documents()
if not present:
    st.write("The library is empty. Add documents in the sidebar, or try three fictional ones.")
    frame.samples_button()
for document in present:
    documents.show_card(library, document)
