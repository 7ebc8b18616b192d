"""The chat page."""

import streamlit as st

from doctally.ui import chat, frame, history, uploads

with frame.page("Chat") as workspace:
    names, current = [document.name for document in workspace.documents()], history.current()
    # The upload box stays where it is until its files are read: moving it would drop those still on their way.
    is_new = st.session_state.is_new = not current and (
        not names or (st.session_state.get("is_new") and uploads.is_indexing())
    )

    if current:
        history.show_actions(current)
        chat.show_turns(current.id)
    else:
        st.title("Get counts you can check", anchor=False)
        st.write("Ask your documents for a fact, a count or a list. Every answer shows the page that it comes from.")

    with st.container() if is_new else st.sidebar:
        uploads.show_box()
        uploads.show_files()
    if not names and not uploads.is_indexing():
        st.write("Or try three fictional documents:")
        uploads.show_samples_button()

    chat.show_question_box(names)
    if names and not current:
        st.caption("Try one of these")
        chat.show_suggestions()
