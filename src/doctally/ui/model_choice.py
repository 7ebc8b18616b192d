"""Help with choosing a model: the server's own list, and a download into Ollama. Each waits for a click."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from doctally.llm import Endpoint, installed
from doctally.llm.installed import RECOMMENDED, RECOMMENDED_SIZE
from doctally.network import is_loopback
from doctally.ui.shared import shared
from doctally.ui.text import label, show
from doctally.ui.watching import watching
from doctally.workspace.jobs import Job

Choose = Callable[[str], None]  # puts a model's name into the form


def start_listing(server: Endpoint) -> None:
    st.session_state.outcomes["models", server] = Job("Models", lambda _: installed.models_at(server))


def show_list(server: Endpoint, choose: Choose) -> None:
    if not (job := _listing(server)):
        return
    if job.is_busy:
        watching([job], lambda: show(("working", "Asking for its models")))
    elif job.state != "done":
        show(("error", job.message))
    elif not job.result:
        show(("note", "This server has no models yet."))
    else:
        st.selectbox(
            "Models on this server",
            job.result,
            index=None,
            key="listed-model",
            placeholder=f"Choose one of {len(job.result):,}",
            on_change=lambda: choose(st.session_state["listed-model"] or ""),
        )


def show_download(server: Endpoint | None, choose: Choose) -> None:
    """Offer to download a model into Ollama. A running download stays in view, whatever the form shows by then."""
    job = shared().download
    if job and job.is_busy:
        watching([job], partial(_show_progress, job))
        return
    if not server or server.provider != "ollama" or not is_loopback(server.url):
        return
    if job and job.name == server.url and job.state == "done" and not _listing(server):
        show(("good", f"{RECOMMENDED} is downloaded."))
        return
    if RECOMMENDED in (getattr(_listing(server), "result", None) or []):
        return
    if job and job.name == server.url and job.state == "failed":
        show(("error", job.message))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(f"Download {label(RECOMMENDED)}", on_click=_start_download, args=(server, choose))
        show(("note", f"A good first model. Ollama fetches it from the internet: {RECOMMENDED_SIZE}."))


def _listing(server: Endpoint) -> Job | None:
    return st.session_state.outcomes.get(("models", server))


def _start_download(server: Endpoint, choose: Choose) -> None:
    if not ((running := shared().download) and running.is_busy):  # somebody else may have been quicker
        shared().download = Job(server.url, partial(installed.pull, server, RECOMMENDED))
    st.session_state.outcomes.pop(("models", server), None)  # it will be out of date
    choose(RECOMMENDED)


def _show_progress(job: Job) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        with st.container(gap="xsmall"):
            show(("note", job.message))
            st.progress(job.fraction)
        st.button("Cancel", "cancel-download", on_click=job.cancel, type="tertiary", disabled=job.is_unwanted)
