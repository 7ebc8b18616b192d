"""The chat page."""

import streamlit as st

from doctally.ui import chat, frame, history, progress, uploads

with frame.page("Chat") as workspace:
    documents, current = workspace.documents(), history.current()
    names = [document.name for document in documents]
    # The upload box stays where it is until its files are read: moving it would drop those still on their way.
    is_first_upload = st.session_state.get("is_new") and progress.is_indexing()
    is_new = st.session_state.is_new = not current and (not names or is_first_upload)

    if current:
        history.show_actions(current)
        chat.show_turns(current.id, documents)
    else:
        st.title("Get counts you can check", anchor=False)
        st.write("Ask your documents for a fact, a count or a list. Every answer shows the page that it comes from.")

    with st.container() if is_new else st.sidebar:
        uploads.show_box()
        progress.show_files()
    if not names and not progress.is_indexing():
        st.write("Or try three fictional documents:")
        uploads.show_samples_button()

    chat.show_question_box(names)
    if names and not current:
        st.caption("Try one of these")
        chat.show_suggestions()
