"""The panel beside the page: a quote, highlighted where it stands in its document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from doctally.answer import Citation, Item
from doctally.errors import DoctallyError
from doctally.reading.quotes import find_quote
from doctally.store.records import Document
from doctally.ui.section import boxes_html, picture_html, section_html
from doctally.ui.shared import shared
from doctally.ui.text import run_script, show
from doctally.workspace.changes import has_newer_version
from doctally.workspace.pages import boxes_of, page_image, places_of, sections

# The page reflows around the panel, which would carry off what was clicked.
_KEEP_IN_SIGHT = """const open = document.querySelector(".st-key-evidence");
if (open) window.evidenceOpener = document.activeElement.closest(".stElementContainer");
window.evidenceOpener?.scrollIntoView({block: "nearest"});
if (!open) window.evidenceOpener = null;"""
# Whatever else is open has the key first.
_CLOSE_ON_ESCAPE = """window.closeOnEscape ??= (event) => {
  if (event.key !== "Escape" || document.querySelector('[role="dialog"], [role="listbox"], [role="menu"]')) return;
  document.querySelector(".st-key-close-evidence button")?.click();
};
window.addEventListener("keydown", window.closeOnEscape, true);"""
_TO_THE_MARK = """const pane = document.querySelector(".st-key-evidence").lastElementChild;
pane.scrollTop = 0;
pane.querySelector("mark")?.scrollIntoView({block: "center"});"""


@dataclass(frozen=True)
class Listing:
    """What the panel steps through."""

    items: Sequence[Item]
    digests: Mapping[str, str]  # by name: a document of the same name may be another by now
    table: str | None = None  # the key of the table that lists the items
    actions: Callable[[Item], None] | None = None
    noun: str = "item"


@dataclass
class _View:
    listing: Listing
    at: int
    place: int = 0  # among the item's citations
    turned: int = 0  # pages or sections away from it

    @property
    def item(self) -> Item:
        return self.listing.items[self.at]

    def cited_in(self, document: str) -> list[tuple[Item, Citation]]:
        """Return what to mark in a document. For a count that is every item, so that a missed one stands out."""
        items = self.listing.items if self.listing.table else [self.item]
        return [(item, citation) for item in items for citation in item.evidence if citation.document == document]


def open_at(listing: Listing, at: int) -> None:
    st.session_state.view = _View(listing, at)


def follow(listing: Listing, key_prefix: str) -> None:
    """Move the panel to a corrected table's items, so that checking goes on where it was."""
    view: _View | None = st.session_state.get("view")
    if view and (view.listing.table or "").startswith(key_prefix) and view.listing.items != listing.items:
        close()
        if listing.items:
            _step_to(listing, min(view.at, len(listing.items) - 1))


def opened_from(table: str | None) -> tuple[Sequence[Item], int] | None:
    """Return the items and the position of the one that is shown, if the panel was opened from this table."""
    view: _View | None = st.session_state.get("view")
    return (view.listing.items, view.at) if view and view.listing.table == table else None


def close() -> None:
    st.session_state.pop("view", None)


def show_panel() -> None:
    view: _View | None = st.session_state.get("view")
    run_script(_KEEP_IN_SIGHT + _CLOSE_ON_ESCAPE, when=bool(view))
    if not view:
        return

    def dismiss() -> None:
        _select(view.listing.table, None)  # so that the same row can be selected again
        close()

    citation = view.item.evidence[view.place]
    with st.container(key="evidence"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show(("title", view.item.name))
            st.button("Close", "close-evidence", icon=":material/close:", type="tertiary", on_click=dismiss)
        _show_steps(view)
        document = shared().workspace.with_digest(view.listing.digests.get(citation.document, ""))
        try:
            if not document:
                is_replaced = has_newer_version(citation.document, view.listing.digests, shared().workspace.documents())
                fate = "replaced by a newer version" if is_replaced else "removed from the library"
                raise DoctallyError(f"{citation.document} has been {fate}. The quote was:")
            show_source = _show_page if document.pages and citation.page else _show_section
            show_source(view, document, citation)
        except DoctallyError as error:
            show(("warning", str(error)), ("note", citation.place), ("quote", citation.quote))


def _show_steps(view: _View) -> None:
    def move(to: int) -> None:
        view.place, view.turned = to, 0

    listing, places = view.listing, len(view.item.evidence)
    if len(listing.items) > 1 or places > 1 or listing.actions:
        with st.container(horizontal=True, vertical_alignment="center"):
            _stepper(listing.noun, view.at, len(listing.items), partial(_step_to, listing))
            _stepper("place", view.place, places, move)
            if listing.actions:
                listing.actions(view.item)


def _step_to(listing: Listing, at: int) -> None:
    open_at(listing, at)
    _select(listing.table, at)


def step_button(name: str, key: str, to: int, count: int, go: Callable[[int], None], noun: str = "") -> None:
    """Show a button for one step, whose `name` is "Previous" or "Next". It is disabled at either end."""
    options: dict[str, Any] = {
        "icon": f":material/chevron_{'right' if name == 'Next' else 'left'}:",
        "size": "medium",
        "disabled": not 0 <= to < count,
    }
    st.button(f"{name} {noun or key}", f"step-{name}-{key}", on_click=go, args=(to,), **options)


def _stepper(noun: str, at: int, count: int, go: Callable[[int], None], more: str = "") -> None:
    if count > 1:
        with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall", wrap=False):
            step_button("Previous", noun, at - 1, count, go)
            step_button("Next", noun, at + 1, count, go)
            st.text(f"{noun.capitalize()} {at + 1:,} of {count:,}{more}")


def _select(table: str | None, row: int | None) -> None:
    if table:
        st.session_state[table] = {"selection": {"cells": [] if row is None else [(row, "Name")]}}


def _show_page(view: _View, document: Document, citation: Citation) -> None:
    first = citation.page or 1
    number = first + view.turned
    printed = f" ({label})" if (label := document.page_labels.get(str(number))) else ""
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        _stepper("page", number - 1, document.pages or 1, lambda to: setattr(view, "turned", to + 1 - first), printed)
        show(("line", document.name))
        zoom = 2 if st.toggle("Zoom", key="zoom") else 1
    image, shape = page_image(shared().workspace.readable_copy(document), number)
    cited = [(item, source) for item, source in view.cited_in(citation.document) if source.page == number]
    blocks = shared().workspace.blocks_at(document, [source.position or 0 for _, source in cited])
    faint = marks = ""
    for (item, source), spot in zip(cited, places_of(cited, blocks)):
        boxes = boxes_of(blocks[spot.block], spot.start, spot.end) if spot else source.boxes
        if item is view.item:
            marks += boxes_html("mark", boxes)
        else:
            faint += boxes_html('span class="dt-also"', boxes)
    show(("quote", citation.quote if not marks and not view.turned else ""))
    _scrolled(picture_html(image, shape, number, faint + marks, zoom))


def _show_section(view: _View, document: Document, citation: Citation) -> None:
    blocks = shared().workspace.blocks(document)
    parts = sections(blocks)
    near = citation.position or 0
    position, start, end = find_quote(citation.quote, blocks, near=near) or (near, 0, 0)
    first = next((at for at, part in enumerate(parts) if position in part), 0)
    with st.container(horizontal=True, vertical_alignment="center"):
        _stepper("section", first + view.turned, len(parts), lambda to: setattr(view, "turned", to - first))
        show(("line", ", ".join(filter(None, [document.name, blocks[parts[first + view.turned][-1]].part]))))
    show(("quote", "" if end else citation.quote))
    part = parts[first + view.turned]
    cited = [(item, source) for item, source in view.cited_in(citation.document) if (source.position or 0) in part]
    others = []
    for (_, source), spot in zip(cited, places_of(cited, {at: blocks[at] for at in part})):
        if spot and source is citation:
            position, start, end = spot
        elif spot:
            others.append(spot)
    _scrolled(section_html(blocks, part, position, start, end, others))


def _scrolled(html: str) -> None:
    with st.container(gap=None):
        st.html(html)
        run_script(_TO_THE_MARK, when=html)
