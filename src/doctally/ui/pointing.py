"""Point at it: the document, in which the user clicks what is to be counted, and what has been found so far."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from html import escape
from importlib.resources import files
from typing import Any

import streamlit as st

from doctally.answer import Answer
from doctally.errors import DoctallyError
from doctally.records.pointing import Spot
from doctally.store.chats import Turn
from doctally.store.records import Document
from doctally.text.words import page_list, plural, shortened, singular_of
from doctally.ui import dialogs, evidence
from doctally.ui.section import picture_html
from doctally.ui.shared import shared
from doctally.ui.targets import Targets, leaf_links, marked_list
from doctally.ui.text import label, show, show_headline, show_link_button
from doctally.workspace import pointed
from doctally.workspace.pages import Leaf, leaves_of, matches_in, page_image
from doctally.workspace.pointing import Pointing

TITLE = "Point at it"
LINES, WORDS = "Lines", "Words"
PAGE, ZOOM, TEXT = "Page", "Zoom", "Text"
_SCRIPT = files(__package__).joinpath("pointing.js").read_text(encoding="utf-8")
_ICONS = {"wider": "unfold_more", "narrower": "unfold_less", "other": "swap_horiz"}
_CLICKABLE = ("pointing-targets", "pointing-matches", "pointing-marked")


@dataclass
class _View:
    """The state of the dialog. It outlasts the dialog, so that closing that loses no marks."""

    turn: Turn
    answer: Answer
    pointing: Pointing
    digest: str
    leaves: dict[str, list[Leaf]] = field(default_factory=dict)
    at: int = 0
    picks: str = LINES
    taken: int = 0  # the time of the last click that was followed
    error: str = ""

    @property
    def document(self) -> Document:
        return self.pointing.documents[self.digest]

    @property
    def name(self) -> str:
        return f"{self.digest} {self.at}"

    def open(self, digest: str) -> None:
        """Open a document at its first mark, or else where the answer cites it."""
        blocks = self.pointing.opened(digest).tree.blocks
        self.digest, self.leaves[digest] = digest, leaves_of(self.pointing.documents[digest], blocks)
        cited = [citation.position for citation in self.answer.citations if citation.document == self.document.name]
        first = next(iter([*(spot.block for spot in self.pointing.marked().get(digest, {})), *cited]), 0)
        self.at = next((at for at, leaf in enumerate(self.leaves[digest]) if first in leaf.positions), 0)

    def attempt(self, action: Callable[..., None], *args: Any) -> None:
        try:
            action(*args)
        except DoctallyError as error:
            self.error = str(error)


def show_button(chat: str, turn: Turn) -> None:
    if turn.answer and pointed.can_point(turn.answer):
        options = {"key": f"point-{turn.id}", "icon": ":material/ads_click:", "size": "medium"}
        dialogs.button(TITLE, TITLE, _show_dialog, chat, turn, **options)


def show_sets(document: Document) -> None:
    """List the sets that were pointed at in a document, for the Documents page."""
    workspace = shared().workspace
    if made := pointed.made_in(workspace, document):
        with st.expander(f"{plural(len(made), 'set')} that you pointed at", type="compact"):
            for one in made:
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    names = shortened("; ".join(anchor.name for anchor in one.anchors[:9]), 120)
                    show(("plain", f"{len(one.anchors):,} {one.title}"), ("note", names))
                    key = f"delete-set-{one.id}"
                    st.button("Delete", key, on_click=pointed.delete, args=(workspace, one.id), type="tertiary")


def _show_dialog(chat: str, turn: Turn) -> None:
    try:
        view = _view_of(turn)
    except DoctallyError as error:
        return show(("error", str(error)))
    _follow_clicks(view)
    marked = view.pointing.marked()
    with st.container(key="pointing"):
        with st.container(key="pointing-tools", gap="xsmall"):
            look, searched = _show_tools(view)
        with st.container(key="pointing-sheet", gap=None):
            _show_sheet(view, marked.get(view.digest, {}), look, searched)
        with st.container(key="pointing-count", gap="xsmall"):
            _show_count(chat, turn, view, marked)
        with st.container(key="pointing-more", gap="xsmall"):
            _show_other_ways(view, marked)
            _clickable(
                "pointing-marked", marked_list(view.leaves[view.digest], marked.get(view.digest, {}), view.at), view
            )
    return None


def _view_of(turn: Turn) -> _View:
    assert turn.answer
    view: _View | None = st.session_state.get("pointing_view")
    if not view or (view.turn.id, view.turn.digests, view.answer.plan) != (turn.id, turn.digests, turn.answer.plan):
        pointing = pointed.begin(shared().workspace, turn)
        view = _View(turn, turn.answer, pointing, next(iter(pointing.documents)))
        view.open(view.digest)
        _pick_as_marked(view)
        st.session_state.pointing_view = view
    return view


def _pick_as_marked(view: _View) -> None:
    view.picks = WORDS if any(layer.is_of_words for layer in view.pointing.step.marks) else LINES


def _clickable(key: str, html: str, view: _View, searched: str = "") -> None:
    component = st.components.v2.component("pointing", js=_SCRIPT, isolate_styles=False)
    data = {"html": html, "view": f"{view.name}\n{searched}", "taken": view.taken}
    component(key=key, data=data, on_clicks_change=lambda: None)


def _follow_clicks(view: _View) -> None:
    sent = [click for key in _CLICKABLE for click in (st.session_state.get(key) or {}).get("clicks") or []]
    for click in sorted((one for one in sent if one["at"] > view.taken), key=lambda one: one["at"]):
        view.taken, digest = click["at"], click["view"].split()[0]
        if "spot" in click:
            (view.pointing.add if click["marks"] else view.pointing.drop)(digest, Spot(*click["spot"]))
        elif digest == view.digest:
            view.at = click["leaf"]


def _show_tools(view: _View) -> tuple[str, str]:
    """Show the toolbar. Return how the page is to be shown, and what is searched for."""
    documents, leaves, state = view.pointing.documents, view.leaves[view.digest], st.session_state
    blocks = view.pointing.opened(view.digest).tree.blocks

    def having(words: str) -> dict[int, Leaf]:
        return {
            at: one for at, one in enumerate(leaves) if any(matches_in(blocks[p].text, words) for p in one.positions)
        }

    def search() -> None:
        found = [*having(state.pointing_search)]
        view.at = next((at for at in [*(at for at in found if at >= view.at), *found]), view.at)

    def turn_to(at: int) -> None:
        view.at = at

    state.update(pointing_document=view.digest, pointing_leaf=view.at, pointing_picks=view.picks)
    hidden: dict[str, Any] = {"label_visibility": "collapsed"}
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if len(documents) > 1:
            st.selectbox(
                "Document",
                documents,
                format_func=lambda digest: documents[digest].name,
                key="pointing_document",
                on_change=lambda: view.attempt(view.open, state.pointing_document),
                **hidden,
            )
        with st.container(horizontal=True, gap="xsmall", wrap=False, width="content", vertical_alignment="center"):
            evidence.step_button("Previous", "leaf", view.at - 1, len(leaves), turn_to, "page")
            st.selectbox(
                "Page",
                range(len(leaves)),
                format_func=lambda at: leaves[at].name if len(leaves) < 2 else f"{leaves[at].name} of {len(leaves):,}",
                key="pointing_leaf",
                on_change=lambda: turn_to(state.pointing_leaf),
                width=140,
                **hidden,
            )
            evidence.step_button("Next", "leaf", view.at + 1, len(leaves), turn_to, "page")
        searched = st.text_input("Search", key="pointing_search", on_change=search, placeholder="Search", **hidden)
        st.segmented_control(
            "A click picks",
            [LINES, WORDS],
            required=True,
            key="pointing_picks",
            on_change=lambda: setattr(view, "picks", state.pointing_picks),
            **hidden,
        )
        look = TEXT
        if view.document.pages:
            look = st.segmented_control(
                "Show", [PAGE, ZOOM, TEXT], default=PAGE, required=True, key="pointing_look", **hidden
            )
    if searched.strip():
        found = having(searched)
        _clickable("pointing-matches", leaf_links("Found in" if found else "Not found in this document.", found), view)
    return look, searched


def _show_sheet(view: _View, marked: dict[Spot, str], look: str, searched: str) -> None:
    leaf, blocks = view.leaves[view.digest][view.at], view.pointing.opened(view.digest).tree.blocks
    targets, is_picture = Targets(blocks, leaf, marked, view.picks == WORDS, searched), False
    with st.container(key=f"pointing-paper-{look}", gap=None):
        try:
            if look != TEXT and leaf.page:
                st.html(
                    picture_html(*page_image(shared().workspace.readable_copy(view.document), leaf.page), leaf.page)
                )
                is_picture = True
        except DoctallyError as error:
            show(("warning", f"{error} This is its text."))
        show(("note", "" if is_picture or leaf.positions else "No text was read on this page."))
        html = targets.over_the_page() if is_picture else targets.as_text()
        _clickable("pointing-targets", html, view, f"{look} {searched}")


def _show_count(chat: str, turn: Turn, view: _View, marked: dict[str, dict[Spot, str]]) -> None:
    pointing, noun = view.pointing, pointed.noun_of(view.answer)
    if count := pointing.count():
        show_headline("", f"{count:,}", f" {singular_of(noun) if count == 1 else noun} {_where(view, marked)}")
    else:
        inside = "" if view.picks == WORDS else f" For names inside a sentence or a row, choose {WORDS}."
        show(("lead", f"Click one of the {noun}."), ("note", f"Doctally then marks all that are like it.{inside}"))
    error, view.error = view.error, ""
    show(("error", error))
    st.html(f'<div class="dt dt-note" role="status">{escape(pointing.last_step_in_words())}</div>')
    with st.container(horizontal=True, gap="xsmall"):
        is_done = st.button("Count these", type="primary", disabled=not count, size="medium")
        st.button("Undo", "pointing-undo", on_click=pointing.undo, disabled=not pointing.can_undo, size="medium")
        if other := pointing.step.instead:
            more = abs(pointing.count(other) - count)
            name = f"And {more:,} like it" if pointing.one_by_one else "Only that one"
            st.button(name, "pointing-switch", on_click=pointing.switch, size="medium")
    if is_done:
        with dialogs.finishing():
            shared().chats.steer(chat, turn, pointed.finish(shared().workspace, view.answer, pointing))
            del st.session_state.pointing_view


def _where(view: _View, marked: dict[str, dict[Spot, str]]) -> str:
    if list(marked) != [view.digest]:
        return f"in {plural(len(marked), 'document')}" if len(marked) > 1 else "in another document"
    blocks = view.pointing.opened(view.digest).tree.blocks
    pages = sorted({page for spot in marked[view.digest] if (page := blocks[spot.block].page)})
    listed = page_list(pages) if pages else ""
    return f"on {listed if len(listed) < 30 else plural(len(pages), 'page')}" if pages else ""


def _show_other_ways(view: _View, marked: dict[str, dict[Spot, str]]) -> None:
    pointing, count = view.pointing, view.pointing.count()

    def offer(key: str, name: str, icon: str, action: Callable[..., None], *args: Any) -> None:
        show_link_button(name, f"source-pointing-{key}", icon, view.attempt, action, *args)

    def start_from_the_answer() -> None:
        pointing.start_from(*pointed.counted_in(shared().workspace, view.answer, pointing))
        _pick_as_marked(view)

    if not count and view.answer.items and view.answer.plan:
        offer("counted", f"Or start from the {len(view.answer.items):,} counted", "checklist", start_from_the_answer)
    once = replace(pointing.step, once=not pointing.step.once)
    if count and (other := pointing.count(once)) != count:
        name = f"{other:,}: count {'each name once' if once.once else 'every mark, also of the same name'}"
        offer("once", name, "join_inner", pointing.count_once, once.once)
    if view.digest in marked and (others := pointing.unmarked_documents()):
        name = f"Find the like in {plural(len(others), 'other document')}"
        offer("elsewhere", name, "library_books", pointing.look_elsewhere, view.digest)
    for at, extent in enumerate(pointing.extents(view.digest, view.picks == WORDS)):
        name = label(extent.offer, aside=extent.effect)
        offer(f"extent-{at}", name, _ICONS[extent.way], pointing.go_to, extent.step)
    for digest in (digest for digest in marked if digest != view.digest):
        name = label(pointing.documents[digest].name, aside=f"{len(marked[digest]):,}")
        offer(f"open-{digest}", name, "description", view.open, digest)
    if count:
        offer("clear", "Start again", "restart_alt", pointing.start_from, {}, False)
