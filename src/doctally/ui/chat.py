"""The conversation: the question box, the turns so far, and the one that is being answered."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from doctally.errors import DoctallyError
from doctally.library import MAX_QUESTION_LENGTH
from doctally.store.chats import Preview, Turn
from doctally.store.records import Document
from doctally.text.words import shortened
from doctally.ui import collections, history
from doctally.ui.answers import show_answer
from doctally.ui.shared import shared
from doctally.ui.text import label, run_script, show, show_link_button
from doctally.ui.watching import watching
from doctally.workspace.changes import new_names
from doctally.workspace.chats import TURNS_PER_PAGE
from doctally.workspace.jobs import Job
from doctally.workspace.suggestions import suggestions

POLL = 0.3  # seconds, times the number of open questions: polling must not crowd out the answering
_TO_THE_TURN = 'document.querySelector(".st-key-turn-{} .stChatMessage")?.scrollIntoView({{behavior: "smooth"}})'


def show_question_box(names: Sequence[str]) -> None:
    # Kept apart from the widget, whose state is dropped on another page. A choice that has been removed
    # stays listed, so that a question gets an error instead of an answer from all documents.
    scope = st.session_state.scope_box = _scope()
    groups = collections.as_choices()
    with st.bottom:
        history.show_notice()
        if len(names) > 1 or scope:
            st.multiselect(
                "Ask",
                list(dict.fromkeys([*groups, *names, *scope])),
                format_func=lambda choice: collections.wording(choice, groups),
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
            on_submit=lambda: _ask(st.session_state.question, _scope()),
        )


def show_suggestions() -> None:
    try:
        names = collections.documents_in(_scope())
    except DoctallyError:  # a question will say what is wrong
        return
    with shared().workspace.corpus(names) as corpus:
        found = suggestions(corpus)
    for at, (question, document) in enumerate(found):
        st.button(label(question, aside=document), f"suggestion-{at}", on_click=_ask, args=(question, [document]))
    if across := collections.suggestion(_scope()):
        question, choice = across
        name = collections.as_choices()[choice].summary
        st.button(label(question, aside=name), "suggestion-table", on_click=_ask, args=(question, [choice]))


def show_turns(chat: str, documents: Sequence[Document]) -> None:
    until, opened = history.place()
    running, page = shared().chats.running(), shared().chats.page(chat, until, opened)
    with st.container(horizontal=True):
        if page.earlier:
            _page_button(f"Earlier questions ({len(page.earlier):,})", "keyboard_arrow_up", page.earlier[-1])
        if len(page.earlier) > TURNS_PER_PAGE:
            _page_button("First", "keyboard_double_arrow_up", page.earlier[TURNS_PER_PAGE - 1])
    for number, turn in page.turns.items():
        with st.container(key=f"turn-{number}", gap="xsmall"):
            with st.chat_message("user", avatar=":material/person:"):
                show(("title", turn.question))
            with st.chat_message("assistant", avatar=":material/fact_check:"):
                if isinstance(turn, Preview):
                    _show_folded(number, turn, until)
                else:
                    _show_whole(chat, turn, running, documents)
    with st.container(horizontal=True):
        if page.later:
            following = page.later[TURNS_PER_PAGE - 1] if len(page.later) > TURNS_PER_PAGE else None
            _page_button(f"Later questions ({len(page.later):,})", "keyboard_arrow_down", following)
        if len(page.later) > TURNS_PER_PAGE:
            _page_button("Latest", "keyboard_double_arrow_down", None)
    if page.later or len(page.turns) > 1:
        last = page.turns[max(page.turns)]
        run_script(_TO_THE_TURN.format(opened or max(page.turns)), when=bool(last.answer))


def _page_button(name: str, icon: str, until: int | None) -> None:
    show_link_button(name, f"page-{icon}", icon, history.go_to, until)


def _show_folded(number: int, turn: Preview, until: int | None) -> None:
    show_link_button(
        label("Open", aside=shortened(" · ".join(filter(None, turn.answer.splitlines())), 100)),
        f"source-turn-{number}",
        "unfold_more",
        history.go_to,
        until,
        number,
    )


def _show_whole(chat: str, turn: Turn, running: dict[int, Job], documents: Sequence[Document]) -> None:
    with st.container():
        if job := running.get(turn.id):
            watching([job], partial(_show_working, job, turn), POLL * len(running))
        elif turn.error or not turn.answer:
            show(("error", turn.error) if turn.error else ("note", "This was stopped before it was answered."))
            st.button(
                "Ask again", f"again-{turn.id}", on_click=shared().chats.ask_again, args=(chat, turn), size="medium"
            )
    if turn.answer:  # it stays while it is counted again, so that the page does not jump
        show_answer(chat, turn, turn.answer, documents)


def _scope() -> list[str]:
    """Return the chosen collections, and the chosen documents by the names that they have now."""
    if not (scope := st.session_state.get("scope")):
        return []
    documents = shared().workspace.documents()
    renamed = new_names(st.session_state.get("scope_digests", {}), documents)
    chosen = st.session_state.scope = [renamed.get(name, name) for name in scope]
    st.session_state.scope_digests = {one.name: one.digest for one in documents if one.name in chosen}
    return chosen


def _ask(question: str, documents: list[str] | None) -> None:
    opened = st.session_state.get("chat")
    try:
        documents = collections.documents_in(documents or [])
    except DoctallyError as error:
        st.session_state.notice = str(error)
        return
    chat = shared().chats.ask(opened, question, documents or None)
    history.switch_to(chat)
    if opened and chat != opened:
        history.note_deleted("Your question has started a new chat, which does not know the earlier ones.")


def _show_working(job: Job, turn: Turn) -> None:
    if job.is_unwanted:  # somebody else has stopped it or deleted the chat, and its last step may take long
        st.rerun()
    is_hidden = job.message.startswith("Trying") and not shared().workspace.settings.show_repairs
    show(("plain", job.draft))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(("working", "Searching" if is_hidden else job.message))
        if st.button("Stop", f"stop-{turn.id}", type="tertiary", icon=":material/stop_circle:"):
            shared().chats.stop(turn.id)
            st.rerun()
    if job.fraction:
        st.progress(job.fraction)
