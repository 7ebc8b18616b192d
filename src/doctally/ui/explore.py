"""What was found in the documents, to browse without a question."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from doctally.answer import Item
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.text.words import plural
from doctally.ui import evidence, tables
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
NAMES_CAVEAT = "Names are recognised automatically, so some may be missing or wrong."


def first_kind(documents: Sequence[Document]) -> str:
    """Return the first kind of name that these documents have any of."""
    return next((name for name, kind in KINDS.items() if any(one.entities.get(kind) for one in documents)), "Lists")


def show_findings(kind: str, scope: Sequence[str], search: str) -> None:
    with shared().workspace.corpus(scope) as corpus:
        every = _gathered(kind, corpus)
    items = findings.matching(search, every)
    if not items:
        st.caption(f"None of the {len(every):,} matches your search." if every else f"No {kind.lower()} were found.")
        return
    caveats = [] if kind in ("Lists", "Tables") else [NAMES_CAVEAT]
    st.caption(" ".join([f"{len(items):,} found. Select a row to see its pages.", *caveats]))
    digests = {document.name: document.digest for document in corpus.documents.values()}
    key = f"found-{hash((kind, search, tables.order_of(kind), *corpus.documents))}"
    tables.show_items(evidence.Listing(tables.as_sorted(items, kind), digests, key), kind, rows_shown=12)
    with st.container(horizontal=True):
        tables.show_exports(
            kind, lambda: {kind: replace(sheets.of_items(items, for_export=True), caveats=caveats)}, "found"
        )


def _gathered(kind: str, corpus: Corpus) -> list[Item]:
    """Gather the findings once, as every click runs the page again.

    A re-read document has a new id, and renews them.
    """
    wanted = kind, *corpus.documents
    kept, items = st.session_state.get("gathered", (None, []))
    if kept != wanted:
        with st.spinner(f"Gathering the {kind.lower()} of {plural(len(corpus.documents), 'document')}", show_time=True):
            items = findings.found(KINDS[kind], corpus)
            st.session_state.gathered = wanted, items  # in here, so that a click meanwhile does not lose it
    return items
