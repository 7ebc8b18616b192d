"""The documents, each with what was read from it and what can be done with it."""

import math
from collections.abc import Sequence

import streamlit as st

from doctally.answer import Citation, Item
from doctally.reading.blocks import Block
from doctally.store.records import Document
from doctally.text.words import capitalised, fold, page_list, plural, shortened
from doctally.ui import dialogs, evidence, pointing
from doctally.ui.explore import KINDS
from doctally.ui.shared import shared
from doctally.ui.text import label, show
from doctally.workspace import correcting
from doctally.workspace.pages import place_within

PER_PAGE = 15
MAX_HEADINGS = 150


def show_all(documents: Sequence[Document]) -> None:
    count, pages = plural(len(documents), "document"), sum(document.pages or 0 for document in documents)
    show(("lead", "All documents"), ("note", f"{count}, {plural(pages, 'page')}" if pages else count))
    if len(documents) > PER_PAGE:
        search = st.text_input(
            "Find a document", type="search", live=True, label_visibility="collapsed", placeholder="Find a document"
        )
        documents = [document for document in documents if fold(search) in fold(document.name)]
    start = PER_PAGE * (st.pagination(math.ceil(len(documents) / PER_PAGE)) - 1) if len(documents) > PER_PAGE else 0
    for document in documents[start : start + PER_PAGE]:
        with st.container(border=True, key=f"document-{document.digest}"):
            _show_facts(document)
            _show_actions(document)
            _show_outline(document)
            _show_corrections(document)
            pointing.show_sets(document)


def _show_facts(document: Document) -> None:
    size = plural(document.pages, "page") if document.pages else document.extent or "Text without pages"
    by_ocr = f" · read by OCR: {page_list(document.ocr_pages)}" if document.ocr_pages else ""
    names = ", ".join(
        f"{name.lower()}\xa0{count:,}" for name, kind in KINDS.items() if (count := document.entities.get(kind))
    )
    show(
        ("lead", document.name),
        ("note", f"{size}{by_ocr} · added {document.added[:10]}"),
        ("note", names and f"Names tagged: {names}"),
    )
    if document.unread:
        advice = "so counts and answers miss whatever is there." + " A better scan helps." * bool(document.unread_pages)
        show(("warning", f"{capitalised(document.unread)} could not be read, {advice}"))
    if not shared().workspace.has_original(document):
        show(("note", "The library lacks this file as it was added. Add it again, and it can be downloaded."))


def _show_actions(document: Document) -> None:
    workspace, key = shared().workspace, document.digest
    start = [Item(document.name, evidence=[Citation(document.name, 1, "")])]
    with st.container(horizontal=True, gap="xsmall"):
        st.button(
            "Open",
            f"open-{key}",
            on_click=_open,
            args=(document, start, 0),
            icon=":material/visibility:",
            size="medium",
        )
        st.download_button(
            "Download",
            lambda: workspace.original(document),
            document.name,
            "application/octet-stream",
            f"download-{key}",
            on_click="ignore",
            disabled=not workspace.has_original(document),
            icon=":material/download:",
            size="medium",
        )
        dialogs.button(
            "Rename",
            "Rename this document",
            _rename,
            document,
            key=f"rename-{key}",
            icon=":material/edit:",
            size="medium",
        )
        st.button(
            "Re-index", f"reindex-{key}", on_click=_reindex, args=(document,), icon=":material/refresh:", size="medium"
        )
        dialogs.button(
            "Remove",
            "Remove this document?",
            _remove,
            document,
            key=f"remove-{key}",
            icon=":material/delete:",
            size="medium",
        )


def _show_outline(document: Document) -> None:
    outline = st.expander("Outline", key=f"headings-{document.digest}", type="compact", on_change="rerun")
    if not outline.open:
        return
    with shared().workspace.corpus() as corpus:
        blocks = corpus.blocks(document.id) if document.id in corpus.documents else []
        every = [position for position, block in enumerate(blocks) if block.kind == "heading"]
        shown = _top_levels(every, blocks)
        items = [Item(blocks[position].text, evidence=[corpus.cite(document.id, position)]) for position in shown]
    with outline, st.container(gap=None):
        for at, (item, position) in enumerate(zip(items, shown)):
            indent = "&emsp;" * (blocks[position].level - 1)
            place = place_within(item.evidence[0])
            st.button(
                indent + label(shortened(item.name, 120), aside="" if place == item.name else place),
                f"outline-{document.digest}-{at}",
                on_click=_open,
                args=(document, items, at),
                type="tertiary",
                size="small",
            )
        if not every:
            st.caption("No headings were found.")
        elif len(shown) < len(every):
            st.caption(f"These are {len(shown)} of {len(every):,} headings.")


def _top_levels(headings: Sequence[int], blocks: Sequence[Block]) -> list[int]:
    """Keep as many whole levels of headings as fit the outline, or else the start of the first level."""
    for depth in range(9, 0, -1):
        kept = [position for position in headings if blocks[position].level <= depth]
        if len(kept) <= MAX_HEADINGS:
            break
    return kept[:MAX_HEADINGS]


def _show_corrections(document: Document) -> None:
    workspace = shared().workspace
    if made := correcting.made_in(workspace, document):
        with st.expander(plural(len(made), "correction"), type="compact"):
            for correction in made:
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    show(("note", correction.message))
                    st.button(
                        "Undo",
                        f"undo-{correction.id}-{document.id}",  # a plan over several documents stands under each
                        on_click=correcting.undo,
                        args=(workspace, correction.id),
                        type="tertiary",
                    )


def _open(document: Document, items: Sequence[Item], at: int) -> None:
    evidence.open_at(evidence.Listing(items, {document.name: document.digest}, noun="heading"), at)


def _reindex(document: Document) -> None:
    shared().indexer.reindex(document)
    st.toast("It is being read again. Your corrections stay.")


def _rename(document: Document) -> None:
    with st.form("rename", border=False):
        name = st.text_input("Name", document.name)
        is_sent = st.form_submit_button("Rename", type="primary")
    if is_sent:
        with dialogs.finishing():
            shared().workspace.rename(document.name, name)


def _remove(document: Document) -> None:
    gone = "The library's copy, its index and your corrections to it are deleted. Your own file is not touched."
    show(("title", document.name), ("plain", gone), ("note", "Saved chats keep what they quote from it."))
    if st.button("Remove for good", type="primary"):
        with dialogs.finishing():
            shared().workspace.remove(document.name)
