"""What a file needs from the user before it can be added: a password, or a choice about a name that is taken."""

from collections.abc import Callable, Sequence
from datetime import datetime

import streamlit as st

from doctally.errors import UNLOCKED_COPY
from doctally.text.words import plural
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.workspace.indexing import Entry, Locked, NameTaken

QUESTIONS_SHOWN = 6


def show_all(entries: Sequence[Entry]) -> None:
    asking, indexer = [entry for entry in entries if entry.question], shared().indexer
    for entry in _in_their_places(asking[:QUESTIONS_SHOWN]):
        if not entry:
            st.empty()
            continue
        with st.container(border=True, key=f"asking-{entry.id}"):
            if isinstance(entry.question, Locked):
                _ask_password(entry, entry.question)
            elif entry.question:
                _ask_about_name(entry, entry.question)
    if len(asking) > QUESTIONS_SHOWN:
        st.caption(f"…and {plural(len(asking) - QUESTIONS_SHOWN, 'more file')} with a question")
    if len(clashes := [entry for entry in asking if isinstance(entry.question, NameTaken)]) > 1:
        with st.container(horizontal=True):
            st.button(f"Replace all {len(clashes)}", on_click=_answer_all, args=(indexer.replace, clashes))
            st.button(f"Keep both of all {len(clashes)}", on_click=_answer_all, args=(indexer.keep_both, clashes))


def _in_their_places(shown: Sequence[Entry]) -> list[Entry | None]:
    """An answered question leaves a gap, because a field that moves up may lose the keyboard while somebody types."""
    by_id = {entry.id: entry for entry in shown}
    earlier = st.session_state.get("question_places", []) if shown else []
    st.session_state.question_places = places = list(dict.fromkeys([*earlier, *by_id]))
    return [by_id.get(place) for place in places]


def _ask_about_name(entry: Entry, question: NameTaken) -> None:
    indexer, present = shared().indexer, question.by
    added = datetime.fromisoformat(present.added).astimezone()
    show(
        ("warning", f"The library already has a different {present.name}, added {added:%Y-%m-%d at %H:%M}."),
        ("note", f"{_size(entry)} Replace deletes the old version. With Keep both, answers draw on both."),
    )
    with st.container(horizontal=True):
        st.button("Replace", f"replace-{entry.id}", type="primary", on_click=indexer.replace, args=(entry,))
        st.button("Keep both", f"keep-{entry.id}", on_click=indexer.keep_both, args=(entry,))
        st.button("Skip", f"skip-{entry.id}", on_click=indexer.skip, args=(entry,))


def _ask_password(entry: Entry, question: Locked) -> None:
    indexer, key = shared().indexer, f"password-{entry.id}"
    with st.form(f"unlock-{entry.id}", clear_on_submit=True, border=False):
        show(("warning", question.message), ("note", f"{_size(entry)} {UNLOCKED_COPY}"))
        st.text_input("Password", type="password", autocomplete="off", key=key)
        with st.container(horizontal=True):
            st.form_submit_button(
                "Unlock", type="primary", on_click=lambda: indexer.unlock(entry, st.session_state[key])
            )
            st.form_submit_button("Skip", on_click=indexer.skip, args=(entry,))


def _answer_all(answer: Callable[[Entry], None], entries: Sequence[Entry]) -> None:
    for entry in entries:
        answer(entry)


def _size(entry: Entry) -> str:
    """Give the file's size, which tells two files of one name apart."""
    assert entry.upload
    return f"The new file has {plural(entry.upload.size, 'byte')}."
