"""Keep a part of the page up to date with work in the background."""

from collections.abc import Callable, Sequence

import streamlit as st

from doctally.workspace.jobs import Job


def watching(busy: Sequence[Job], draw: Callable[[], None], every: float = 1) -> None:
    """Redraw a part of the page while jobs run, and run the whole page again when one of them ends.

    `busy` are the jobs that had not ended when the page read its data.
    """
    is_first = True

    def poll() -> None:
        nonlocal is_first
        if not is_first and not all(job.is_busy for job in busy):  # the first time, it would cut this run short
            st.rerun()
        is_first = False
        draw()

    if busy:
        st.fragment(poll, run_every=every)()
