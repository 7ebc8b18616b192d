"""The documents page."""

import streamlit as st

from doctally.ui import documents, frame, progress, uploads

with frame.page("Documents") as workspace:
    st.title("Documents", anchor=False)
    progress.show_files()
    progress.show_problems()
    if present := workspace.documents():
        documents.show_all(present)
    elif not progress.is_indexing():
        st.write("The library is empty. Add your own files, or try three fictional ones:")
        uploads.show_samples_button()
