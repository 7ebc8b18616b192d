"""The Tables page: a saved table across documents, and what can be done with it and with its cells."""

import time
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from doctally.answer import Grid
from doctally.store.records import Document
from doctally.text.words import plural_of
from doctally.ui import dialogs, grid_forms, tables
from doctally.ui.grid import show_grid
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.ui.watching import watching
from doctally.workspace.grids import sheets_of, summary_of
from doctally.workspace.jobs import Job

REDRAW = 4  # seconds
_INTRODUCTION = (
    "A table has a row for each document, and a column for each field or question. "
    "Every cell shows where it comes from, and you can correct it."
)


def show_page(documents: Sequence[Document]) -> None:
    names = shared().workspace.tables.names()
    if not names:
        st.write(_INTRODUCTION)
        if documents:
            with st.container(border=True):
                grid_forms.show_form(None)
        else:
            st.page_link("pages/documents.py", label="Add documents", icon=":material/upload:")
        return
    name, job = _chosen(names), shared().filler.job  # the job first: one that has ended by now has stored its cells
    is_filling = bool(job and job.is_busy)
    with st.spinner("Opening the table"):  # after an upgrade, its documents are read again first
        grid = shared().workspace.tables.get(name, fill=False)
    _show_actions(grid)
    _show_filling(grid, job, is_filling)
    of = (grid.collection and f"the collection “{grid.collection}”") or "the library"
    rows = f"the {plural_of(grid.kind)} in {of}" if grid.kind else of
    if not grid.rows:
        show(("plain", f"This table has no rows yet. They will come from {rows}."))
        return
    show(("note", f"{summary_of(grid)}. The rows are from {rows}. Click a cell to see it in its document."))
    with st.container(key="wide"):
        digests = {document.name: document.digest for document in documents}
        show_grid(grid, digests, f"saved-{names.index(name)}", partial(_show_cell_actions, grid))
    show(("note", "In the chat, you can total, group and filter by these columns. Your corrections count there too."))


def _chosen(names: Sequence[str]) -> str:
    """Show the choice of table, and return its name. That is kept in the URL, so that a reload finds it again."""
    wanted = st.session_state.get("table") or st.query_params.get("table")
    st.session_state.table_box = wanted if wanted in names else names[0]
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, width=520):
        name = st.selectbox(
            "Table",
            names,
            key="table_box",
            on_change=lambda: st.session_state.update(table=st.session_state.table_box),
            label_visibility="collapsed",
        )
        dialogs.button("New table", "New table", grid_forms.show_form, None, icon=":material/add:")
    if st.query_params.get("table") != name:
        st.query_params["table"] = name
    return name


def _show_actions(grid: Grid) -> None:
    with st.container(horizontal=True, gap="xsmall"):
        dialogs.button("Change", "Change this table", grid_forms.show_form, grid, icon=":material/edit:", size="medium")
        tables.show_exports(grid.name, partial(sheets_of, grid), "saved")
        dialogs.button("Delete", "Delete this table?", _delete, grid.name, icon=":material/delete:", size="medium")


def _show_filling(grid: Grid, job: Job | None, is_filling: bool) -> None:
    """Show how the filling goes. An opened table is filled once, as a language model may have been set up since."""
    filler, seen = shared().filler, (grid.name, shared().workspace.settings.llm)
    is_waiting = any(cell.state == "waiting" for cell in grid.cells)
    has_stopped = job and job.state in ("failed", "cancelled")
    is_new_to_the_model = seen[1] and st.session_state.get("filled") != seen
    if not is_filling and not has_stopped and (is_waiting or is_new_to_the_model):
        filler.start()
        job, is_filling = filler.job, True
    st.session_state.filled = seen
    outcome = filler.outcomes.get(grid.name, grid)
    with st.container():
        if job and is_filling:
            watching([job], partial(_show_progress, job, job.fraction, time.monotonic()))
        elif job and has_stopped and (is_waiting or job.state == "failed"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                show(("error", job.message) if job.state == "failed" else ("note", "The filling was stopped."))
                st.button("Fill the rest", on_click=filler.start)
        failures = [warning for warning in outcome.warnings if warning.code == "model_failed"]
        show(*(("warning", warning.message) for warning in (*grid.warnings, *failures)))
        for offer in outcome.offers if not is_filling else []:
            with st.container(border=True):
                show(("plain", offer.message))
                st.button("Start the scan", on_click=filler.start, args=(grid.name,))


def _show_progress(job: Job, drawn_fraction: float, drawn_at: float) -> None:
    """Show the progress, and now and then run the page again to show the rows that are done."""
    if job.fraction != drawn_fraction and time.monotonic() > drawn_at + REDRAW and "dialog" not in st.session_state:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(("working", "Filling the table" if job.message in ("Waiting", "Starting") else job.message))
        st.button("Stop", "stop-filling", on_click=shared().filler.stop, type="tertiary", icon=":material/stop_circle:")
    st.progress(job.fraction)


def _show_cell_actions(grid: Grid, document: str, column: str, go_on: Callable[[], None]) -> None:
    saved, cell = shared().workspace.tables, grid.rows[document][column]
    address = grid.name, document, column

    def button(name: str, icon: str, change: Callable[[], None]) -> None:
        st.button(name, f"cell-{icon}", on_click=dialogs.reporting(change), icon=f":material/{icon}:", size="small")

    def check() -> None:
        saved.check(*address)
        go_on()

    if cell.found_by == "user":
        button("Undo the correction", "undo", partial(saved.restore, *address))
    elif cell.is_checked:
        button("Uncheck", "remove_done", partial(saved.check, *address, is_checked=False))
    else:
        button("Mark as checked", "check", check)
    options = {"key": "correct-cell", "icon": ":material/edit:", "size": "small"}
    dialogs.button("Correct", "Correct this cell", _correct, *address, cell.text, **options)


def _correct(table: str, document: str, column: str, text: str) -> None:
    show(("title", column), ("note", document))
    with st.form("correct", border=False):
        value = st.text_input("Value", text, placeholder="Leave it empty if the document has none")
        is_sent = st.form_submit_button("Save the correction", type="primary")
    if is_sent:
        with dialogs.finishing():
            shared().workspace.tables.correct(table, document, column, value)


def _delete(name: str) -> None:
    show(("title", name), ("plain", "It is deleted for everybody. The documents and your corrections stay."))
    if st.button("Delete for good", type="primary"):
        with dialogs.finishing():
            shared().workspace.tables.remove(name)
