"""The conversation: the question box, the turns so far, and the one that is being answered."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from doctally.library import MAX_QUESTION_LENGTH
from doctally.store.chats import Turn
from doctally.store.records import Document
from doctally.ui import history
from doctally.ui.answers import show_answer
from doctally.ui.shared import shared
from doctally.ui.text import label, run_script, show
from doctally.ui.watching import watching
from doctally.workspace.jobs import Job
from doctally.workspace.suggestions import suggestions

POLL = 0.3  # seconds, times the number of open questions: polling must not crowd out the answering
_TO_THE_LAST_QUESTION = """const messages = document.querySelectorAll(".stChatMessage");
if (messages.length > 2) messages[messages.length - 2].scrollIntoView({behavior: "smooth"});"""


def show_question_box(names: Sequence[str]) -> None:
    # Kept apart from the widget, whose state is dropped on another page. A choice that has been removed
    # stays listed, so that a question gets an error instead of an answer from all documents.
    scope = st.session_state.scope_box = st.session_state.get("scope", [])
    with st.bottom:
        if len(names) > 1 or scope:
            st.multiselect(
                "Ask",
                list(dict.fromkeys([*names, *scope])),
                key="scope_box",
                on_change=lambda: st.session_state.update(scope=st.session_state.scope_box),
                placeholder=f"Ask all {len(names):,} documents, or choose some",
                label_visibility="collapsed",
                select_all=False,
            )
        st.chat_input(
            "Ask for a fact, a count or a list" if names else "Add a document first",
            key="question",
            max_chars=MAX_QUESTION_LENGTH,
            disabled=not names,
            on_submit=lambda: _ask(st.session_state.question, st.session_state.get("scope")),
        )


def show_suggestions() -> None:
    with shared().workspace.corpus(st.session_state.get("scope", [])) as corpus:
        found = suggestions(corpus)
    for at, (question, document) in enumerate(found):
        st.button(label(question, aside=document), f"suggestion-{at}", on_click=_ask, args=(question, [document]))


def show_turns(chat: str, documents: Sequence[Document]) -> None:
    chats, present = shared().chats, {document.digest for document in documents}
    running, turns = chats.running(), chats.turns(chat)
    for turn in turns:
        with st.chat_message("user", avatar=":material/person:"):
            show(("title", turn.question))
        with st.chat_message("assistant", avatar=":material/fact_check:"):
            with st.container():
                if job := running.get(turn.id):
                    watching([job], partial(_show_working, job, turn), POLL * len(running))
                elif turn.error or not turn.answer:
                    show(("error", turn.error) if turn.error else ("note", "This was stopped before it was answered."))
                    st.button(
                        "Ask again", f"again-{turn.id}", on_click=chats.ask_again, args=(chat, turn), size="medium"
                    )
            if turn.answer:  # it stays while it is counted again, so that the page does not jump
                show_answer(chat, turn, turn.answer, present)
    run_script(_TO_THE_LAST_QUESTION, when=tuple((turn.id, bool(turn.answer)) for turn in turns[-1:]))


def _ask(question: str, documents: list[str] | None) -> None:
    history.switch_to(shared().chats.ask(st.session_state.get("chat"), question, documents or None))


def _show_working(job: Job, turn: Turn) -> None:
    is_hidden = job.message.startswith("Trying") and not shared().workspace.settings.show_repairs
    show(("plain", job.draft))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(("working", "Searching" if is_hidden else job.message))
        if st.button("Stop", f"stop-{turn.id}", type="tertiary", icon=":material/stop_circle:"):
            shared().chats.stop(turn)
            st.rerun()
    if job.fraction:
        st.progress(job.fraction)
