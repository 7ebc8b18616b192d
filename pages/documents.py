"""The documents page."""

import streamlit as st

from doctally.ui import collections, documents, frame, progress, uploads

with frame.page("Documents") as workspace:
    st.title("Documents", anchor=False)
    progress.show_problems()  # first, so that their buttons do not move while other files finish
    progress.show_files()
    if present := workspace.documents():
        collections.show_all(present)
        documents.show_all(present)
    elif not progress.is_indexing():
        st.write("The library is empty. Add your own files, or try some fictional ones:")
        uploads.show_samples_button()
