"""The documents page."""

import streamlit as st

from doctally.ui import documents, frame, uploads

with frame.page("Documents") as workspace:
    st.title("Documents", anchor=False)
    uploads.show_box()
    with st.container():
        uploads.show_files()
    if present := workspace.documents():
        documents.show_all(present)
    elif not uploads.is_indexing():
        st.write("The library is empty. Add your own files, or try three fictional ones:")
        uploads.show_samples_button()
