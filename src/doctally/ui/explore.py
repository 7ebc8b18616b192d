"""What was found in the documents, to browse without a question."""

from collections.abc import Sequence

import streamlit as st

from doctally.ui import tables
from doctally.ui.shared import shared
from doctally.workspace import findings, sheets

KINDS: dict[str, findings.Kind] = {
    "Projects": "projects",
    "People": "people",
    "Places": "locations",
    "Dates": "dates",
    "Organisations": "organizations",
    "Lists": "lists",
    "Tables": "tables",
}


def show_findings(kind: str, scope: Sequence[str], search: str) -> None:
    with shared().workspace.corpus() as corpus, st.spinner("Gathering"):
        documents = [own for own in corpus.documents.values() if not scope or own.name in scope]
        every = findings.found(KINDS[kind], corpus.narrowed(documents))
    items = findings.matching(search, every)
    if not items:
        st.caption(f"None of the {len(every):,} matches your search." if every else f"No {kind.lower()} were found.")
        return
    caution = (
        "" if kind in ("Lists", "Tables") else " Names are recognised automatically, so some may be missing or wrong."
    )
    st.caption(f"{len(items):,} found. Select a row to see its pages.{caution}")
    key = f"found-{hash((kind, search, *(own.id for own in documents)))}"
    tables.show_items(items, {own.name: own.digest for own in documents}, key, rows_shown=12)
    with st.container(horizontal=True):
        tables.show_exports(kind, lambda: {kind: sheets.of_items(items, for_export=True)}, "found")
