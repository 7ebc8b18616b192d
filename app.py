"""The chat page."""

import streamlit as st

from doctally.ui import chat, frame

ALL = "All documents"

library = frame.open_page("Chat")
names = [document.name for document in library.documents()]

with st.sidebar:
    # Kept apart from the widget, whose state is dropped on another page. A selection that has been
    # removed stays listed, so that a question gets an error instead of an answer from all documents.
    selected = st.session_state.get("selected", ALL)
    options = list(dict.fromkeys([ALL, *names, selected]))
    st.selectbox(
        "Ask",
        options,
        options.index(selected),
        key="filter",
        on_change=lambda: st.session_state.update(selected=st.session_state.filter),
    )
    frame.uploads()
    if chat.turns():
        st.button("New chat", icon=":material/add:", on_click=chat.turns().clear)

if question := st.chat_input("Ask about your documents", submit_mode="disable"):
    chat.turns().append(chat.Turn(question, None if selected == ALL else [selected]))

if not chat.turns():
    st.title("Get counts you can check", anchor=False)
    st.write("Ask for a fact, a count or a list. Every answer shows the page that it comes from.")
    if frame.is_indexing():
        st.caption("Reading your documents. You can ask as soon as one is added.")
    elif names:
        st.caption("For example: “How many projects are there?” or “List all locations”.")
if not names and not frame.is_indexing():
    st.write("Add documents in the sidebar, or try three fictional ones.")
    frame.samples_button()

chat.show_conversation(library)
