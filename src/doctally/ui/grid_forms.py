"""Make a table across documents, change one, or save the one that the chat gave."""

import streamlit as st

from doctally.across import MAX_NAME
from doctally.answer import Answer, Grid
from doctally.store.chats import Turn
from doctally.text.words import capitalised, plural, plural_of
from doctally.ui import dialogs, evidence, tables
from doctally.ui.grid import show_grid
from doctally.ui.shared import shared
from doctally.ui.text import show
from doctally.workspace import grids
from doctally.workspace.changes import later_warnings

FIRST_COLUMNS = 8


def show_form(old: Grid | None) -> None:
    workspace = shared().workspace
    choices: dict[tuple[str | None, str], str] = {(one.name, ""): one.summary for one in workspace.collections.all()}
    choices[None, ""] = "All documents"
    if old and old.kind:
        choices[old.collection, old.kind] = f"Every {old.kind} in {old.collection or 'the library'}"
    present = (old.collection, old.kind) if old else None
    first = list(choices).index(present) if present in choices else 0
    collection, kind = st.selectbox("A row for each of", list(choices), first, choices.__getitem__)
    with st.spinner("Reading their labels"):
        suggested = workspace.tables.suggest(collection, kind)
    start = old.columns if old else suggested[:FIRST_COLUMNS]
    columns = st.multiselect(
        "Columns",
        list(dict.fromkeys([*start, *suggested])),
        start,
        placeholder="A field such as “Rent”, or a question",
        accept_new_options=True,
        select_all=False,
    )
    offered = "The list has the labels that these documents share." if suggested else "These documents share no labels."
    st.caption(f"{offered} For any other field or question, type it and press Enter.")
    usual = old.name if old else grids.free_name(collection or "Documents", workspace)
    name = st.text_input("Name", usual, max_chars=MAX_NAME)
    if st.button("Save" if old else "Make the table", type="primary"):
        with dialogs.finishing():
            if old:
                workspace.tables.change(old.name, columns, collection, kind, new_name=name or old.name)
            else:
                workspace.tables.create(name, columns, collection, kind)
            _open(name or usual)


def show_in_chat(turn: Turn, answer: Answer) -> None:
    grid, workspace = answer.grid, shared().workspace
    assert grid
    with st.container(horizontal=True, gap="xsmall"):
        options = {"key": f"save-{turn.id}", "icon": ":material/table:", "size": "medium"}
        dialogs.button("Save as a table", "Save as a table", _save, turn, answer, **options)
        tables.show_exports(
            answer.question, lambda: grids.sheets_of(grid, later_warnings(workspace, turn)), str(turn.id)
        )
    show(("note", "Click a cell to see it in its document. In a saved table, you can also correct it."))
    show_grid(grid, turn.digests, f"grid-{turn.id}")


def _save(turn: Turn, answer: Answer) -> None:
    grid, workspace = answer.grid, shared().workspace
    assert grid
    source = grids.source_for(grid, turn, workspace)
    if source.collection:
        rows = f"Its rows are from the collection “{source.collection}”."
    elif source.documents:
        rows = f"Its {plural(len(source.documents), 'document')} become a collection of the same name."
    else:
        rows = f"It gets a row for every {grid.kind or 'document'} in the library, also for those that you add later."
    with st.form("save", border=False):
        usual = source.collection or capitalised(plural_of(grid.kind or "document"))
        name = st.text_input("Name", grids.free_name(usual, workspace), max_chars=MAX_NAME)
        show(("note", rows))
        is_sent = st.form_submit_button("Save and open", type="primary")
    if is_sent:
        with dialogs.finishing():
            grids.save(grid, name, source, workspace)
            _open(name)
            st.switch_page("pages/tables.py")


def _open(name: str) -> None:
    evidence.close()
    st.session_state.table = " ".join(name.split())
    shared().filler.start()
