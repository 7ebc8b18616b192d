"""The web app. Streamlit imports this file for the server, and then runs it for each view of the chat page."""

import streamlit as st

from doctally.settings import Settings
from doctally.ui import access, chat, frame, history, inviting, progress, uploads
from doctally.ui.server import keep_replies_over_reruns
from doctally.workspace.workspace import Workspace


def show_chat_page(workspace: Workspace) -> None:
    documents, current = workspace.documents(), history.current()
    names = [document.name for document in documents]
    # The box of a first upload stays on the page until a question is asked, and with it what it reports.
    is_new = st.session_state.is_new = not current and (not names or st.session_state.get("is_new"))

    with st.container():
        if current:
            history.show_actions(current)
            chat.show_turns(current.id, documents)
        else:
            st.title("Get counts you can check", anchor=False)
            st.write(
                "Ask your documents for a fact, a count or a list. Every answer shows the page that it comes from."
            )
            inviting.show_on_first_page()

    with st.bottom if current else st.container():  # below a chat's answers they would be out of sight
        progress.show_problems()
    with st.container() if is_new else st.sidebar:
        progress.show_files()
        if not is_new:
            progress.show_reminder()
    if not names and not progress.is_indexing():
        st.write("Or try some fictional documents:")
        uploads.show_samples_button()

    chat.show_question_box(names)
    if names and not current:
        st.caption("Try one of these")
        chat.show_suggestions()


if __name__ == "__main__":
    with frame.page("Chat") as workspace:
        show_chat_page(workspace)
else:
    keep_replies_over_reruns()
    app = st.App("app.py", middleware=access.guards(Settings()))
