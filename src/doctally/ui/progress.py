"""How far the files and the models have got in the background, and how each file ended."""

from collections.abc import Sequence

import streamlit as st

from doctally.text.words import plural
from doctally.ui import questions, uploads
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.ui.watching import watching
from doctally.workspace.indexing import Entry

FILES_SHOWN = 6  # of those that wait, and of those that are done


def note_busy() -> None:
    """Before a page reads the library: whatever ends after this runs the page again."""
    uploads.take_sent()
    shared().indexer.refresh()
    st.session_state.indexing = [entry for entry in shared().indexer.entries() if entry.job.is_busy]


def is_indexing() -> bool:
    return bool(st.session_state.indexing)


def show_problems() -> None:
    """The questions, errors and warnings. They belong on the page itself, as a phone's sidebar is closed."""
    indexer = shared().indexer
    entries = indexer.entries()
    with st.container(key="problems"):
        questions.show_all(entries)
        for entry in (own for own in entries if own.is_problem):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                show(("warning" if entry.outcome else "error", _report(entry)))
                st.button("Dismiss", f"dismiss-{entry.id}", on_click=indexer.dismiss, args=(entry,), type="tertiary")


def show_files() -> None:
    """The upload box, the files on their way, and those that ended well."""
    entries, busy = shared().indexer.entries(), st.session_state.indexing
    with st.container():
        uploads.show_transfers(with_box=True)
        watching([entry.job for entry in busy], lambda: _show_busy(busy))
        over = [entry for entry in entries if entry.is_over]
        news = [_report(entry) for entry in over if not entry.is_problem]
        _show_lines(news[-FILES_SHOWN:])
        if earlier := news[:-FILES_SHOWN]:
            with st.expander(f"{len(earlier)} more", type="compact"):
                _show_lines(earlier)
        if over and not busy:
            st.button(
                "Clear this list",
                type="tertiary",
                size="small",
                icon=":material/clear_all:",
                on_click=shared().indexer.dismiss,
                args=tuple(over),
            )


def show_reminder() -> None:
    """For the sidebar, which may cover the questions and errors, or stand beside a page that has none."""
    if count := sum(bool(entry.question) or entry.is_problem for entry in shared().indexer.entries()):
        st.page_link("pages/documents.py", label=f"{plural(count, 'file')} to check", icon=":material/warning:")


def show_background(with_files: bool) -> None:
    models, busy = shared().models, st.session_state.indexing if with_files else []
    assert models
    if with_files:
        uploads.show_transfers(with_box=False)
        show_reminder()
    if models.state == "failed":
        show(("error", models.message))
        st.button("Try again", on_click=setattr, args=(shared(), "models", None))

    def draw() -> None:
        if models.is_busy:
            is_slow = models.message.startswith(("Downloading", "Preparing"))
            show(("note", models.message if is_slow else "Warming up the models…"))
            if models.fraction:
                st.progress(models.fraction)
        _show_busy(busy)

    jobs = [entry.job for entry in busy]
    watching([models, *jobs] if models.is_busy else jobs, draw)


def _show_busy(entries: Sequence[Entry]) -> None:
    busy, cancel = [entry for entry in entries if entry.job.is_busy], shared().indexer.cancel
    for entry in busy[:FILES_SHOWN]:
        job = entry.job
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                step = f"{job.message}, {job.fraction:.0%}" if job.fraction else job.message
                show(("line", job.name), ("line", step))
                if job.state == "working":
                    st.progress(job.fraction)
            st.button(
                "Cancel",
                f"cancel-{entry.id}",
                on_click=cancel,
                args=(entry,),
                type="tertiary",
                size="small",
                disabled=job.is_unwanted,
            )
    if len(busy) > 1:
        st.button(f"Cancel all {len(busy)}", "cancel-all", on_click=cancel, args=tuple(busy), size="small")


def _show_lines(lines: Sequence[str]) -> None:
    show(*(("note", line) for line in lines))


def _report(entry: Entry) -> str:
    if entry.outcome:
        return entry.outcome.message
    return entry.job.message if entry.job.state == "failed" else f"Cancelled {entry.job.name}"
