"""The explore page."""

import streamlit as st

from doctally.ui import explore, frame

with frame.page("Explore") as workspace:
    st.title("Explore", anchor=False)
    if documents := workspace.documents():
        kinds, first = list(explore.KINDS), explore.first_kind(documents)
        kind = st.pills("Kind", kinds, default=first, key="kind", required=True, label_visibility="collapsed")
        left, right = st.columns(2)
        names = [document.name for document in documents]
        scope = left.multiselect("Documents", names, key="explored", placeholder="All documents", select_all=False)
        search = right.text_input("Search", type="search", live=True, placeholder="A name or a word")
        explore.show_findings(kind, scope, search)
    else:
        st.write("The projects, people, places, dates, lists and tables of your documents will be here.")
        st.page_link("pages/documents.py", label="Add documents", icon=":material/upload:")
