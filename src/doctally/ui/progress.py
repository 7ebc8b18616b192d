"""How far the files and the models have got in the background, and how each file ended."""

import time
from collections.abc import Sequence

import streamlit as st

from doctally.errors import UNLOCKED_COPY
from doctally.ui import uploads
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.ui.watching import watching
from doctally.workspace.jobs import Job

NEWS_FOR = 120  # seconds
FILES_SHOWN = 6  # of those that wait, and of those that are done


def note_busy() -> None:
    """Before a page reads the library: whatever ends after this runs the page again."""
    st.session_state.indexing = [job for job in shared().indexer.jobs if job.is_busy]


def is_indexing() -> bool:
    return bool(st.session_state.indexing)


def show_files() -> None:
    jobs, busy = shared().indexer.jobs, st.session_state.indexing
    watching(busy, lambda: _show_busy(busy))
    # Good news goes stale; a problem stays until it is cleared.
    is_stale = not busy and all(time.monotonic() - job.ended_at > NEWS_FOR for job in jobs)
    ended = [job for job in jobs if not job.is_busy and not (is_stale and job.state in ("done", "cancelled"))]
    for job in (own for own in ended if own.state == "locked"):
        _ask_password(job)
    done = [
        job.result if job.state == "done" else f"Cancelled {job.name}"
        for job in ended
        if job.state in ("done", "cancelled")
    ]
    show(
        *(("error", job.message) for job in ended if job.state == "failed"),
        *(("line", message) for message in done[-FILES_SHOWN:]),
        ("note", f"…and {len(done) - FILES_SHOWN} more" if len(done) > FILES_SHOWN else ""),
    )
    if ended and not busy:
        st.button(
            "Clear this list",
            type="tertiary",
            size="small",
            icon=":material/clear_all:",
            on_click=_clear,
            args=(ended,),
        )


def show_background(with_files: bool) -> None:
    models, jobs = shared().models, st.session_state.indexing if with_files else []
    assert models
    if models.state == "failed":
        show(("error", models.message))
        st.button("Try again", on_click=setattr, args=(shared(), "models", None))

    def draw() -> None:
        if models.is_busy:
            is_slow = models.message.startswith(("Downloading", "Preparing"))
            show(("note", models.message if is_slow else "Warming up the models…"))
            if models.fraction:
                st.progress(models.fraction)
        _show_busy(jobs)

    watching([models, *jobs] if models.is_busy else jobs, draw)


def _show_busy(jobs: Sequence[Job]) -> None:
    busy = [job for job in jobs if job.is_busy]
    for job in busy[:FILES_SHOWN]:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap=None):
                step = f"{job.message}, {job.fraction:.0%}" if job.fraction else job.message
                show(("line", job.name), ("line", step))
                if job.state == "working":
                    st.progress(job.fraction)
            st.button(
                "Cancel",
                f"cancel-{id(job)}",
                on_click=job.cancel,
                type="tertiary",
                size="small",
                disabled=job.is_unwanted,
            )
    if len(busy) > 1:
        st.button(f"Cancel all {len(busy)}", on_click=_cancel, args=(busy,), size="small")


def _cancel(jobs: Sequence[Job]) -> None:
    for job in reversed(jobs):  # or the next would start when the first ends
        job.cancel()


def _clear(jobs: Sequence[Job]) -> None:
    shared().indexer.dismiss(*jobs)
    uploads.empty_box()


def _ask_password(job: Job) -> None:
    key = f"password-{id(job)}"
    with st.form(f"unlock-{id(job)}", clear_on_submit=True):
        show(("warning", job.message), ("note", UNLOCKED_COPY))
        st.text_input("Password", type="password", autocomplete="off", key=key)
        with st.container(horizontal=True):
            st.form_submit_button(
                "Unlock", type="primary", on_click=lambda: shared().indexer.unlock(job, st.session_state[key])
            )
            st.form_submit_button("Skip", on_click=shared().indexer.dismiss, args=(job,))
