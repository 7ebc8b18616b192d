"""What every page has: the library, the navigation and the uploads."""

from dataclasses import dataclass

import streamlit as st

from doctally.errors import UNLOCKED_COPY, DoctallyError
from doctally.events import log_to_terminal
from doctally.library import Library
from doctally.reading.files import SUFFIXES
from doctally.settings import Settings
from doctally.ui.indexer import Indexer, Job, warm_up
from doctally.ui.server import WEB_FOLDER
from doctally.ui.text import STYLE, show

# Tally marks. Streamlit would fetch a Material icon for the browser's tab from another host.
_ICON = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" stroke="#0f766e" stroke-width="2.4" '
    'stroke-linecap="round"><path d="M5 4v16M10 4v16M15 4v16M20 4v16M2 17L23 7"/></svg>'
)


@dataclass(frozen=True)
class _Shared:
    library: Library
    indexer: Indexer
    models: Job


@st.cache_resource(show_spinner=False)
def _shared() -> _Shared:
    log_to_terminal()
    settings = Settings()
    library = Library(settings.home, settings)
    return _Shared(library, Indexer(library), warm_up(settings.embedder))


def open_page(title: str) -> Library:
    st.set_page_config(page_title=f"{title} · Doctally", page_icon=_ICON)
    st.html(STYLE)
    try:
        shared = _shared()
    except DoctallyError as error:
        show(("error", str(error)))
        st.stop()
    with st.sidebar:
        st.header("Doctally", anchor=False)
        st.page_link("app.py", label="Chat", icon=":material/forum:")
        st.page_link("pages/documents.py", label="Documents", icon=":material/description:")
    return shared.library


def uploads() -> None:
    """The upload box, and how far each file has got."""
    files = st.file_uploader("Add documents", [s.lstrip(".") for s in SUFFIXES], accept_multiple_files=True)
    # The files of one drop may arrive over several runs, so the box is never emptied behind the user's back.
    taken = st.session_state.setdefault("taken_uploads", set())
    if arrived := [file for file in files if file.file_id not in taken]:
        taken.update(file.file_id for file in arrived)
        _start([Job(file.name, file.getvalue()) for file in arrived])
    busy = [job for job in [_shared().models, *_jobs()] if job.state == "working"]
    st.fragment(_progress, run_every=0.5 if busy else None)(busy)
    for index, job in enumerate(_jobs()):
        if job.state == "locked":
            _ask_password(job, index)


def samples_button() -> None:
    st.button("Load the samples", type="primary", icon=":material/library_add:", on_click=_take_samples)


def is_indexing() -> bool:
    return any(job.state == "working" for job in _jobs())


def _jobs() -> list[Job]:
    return st.session_state.setdefault("jobs", [])


def _start(jobs: list[Job]) -> None:
    names = {job.name for job in jobs}
    earlier = [job for job in _jobs() if job.state == "working" or job.name not in names]
    st.session_state.jobs = earlier + [_shared().indexer.submit(job) for job in jobs]


def _take_samples() -> None:
    _start([Job(path.name, path.read_bytes()) for path in sorted((WEB_FOLDER / "sample_docs").glob("*.pdf"))])


def _progress(were_busy: list[Job]) -> None:
    if any(job.state != "working" for job in were_busy):
        st.rerun()  # the whole page, for the new document
    for job in [_shared().models, *_jobs()]:
        if job.state == "working":
            show(("note", job.message if job is _shared().models else f"{job.name}: {job.message}"))
            st.progress(job.fraction)
        elif job.state == "failed":
            show(("error", job.message))
        elif job.state == "done" and job is not _shared().models:
            show(("note", job.message))


def _ask_password(job: Job, index: int) -> None:
    with st.form(f"password-{index}", clear_on_submit=True):
        show(("warning", job.message), ("note", UNLOCKED_COPY))
        password = st.text_input("Password", type="password", autocomplete="off")
        with st.container(horizontal=True):
            if st.form_submit_button("Unlock", type="primary"):
                _shared().indexer.submit(job, password)
                st.rerun()
            if st.form_submit_button("Skip"):
                _jobs().remove(job)
                st.rerun()
