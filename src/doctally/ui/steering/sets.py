"""The panel in which to choose what is counted."""

from functools import partial
from typing import Any

import streamlit as st

from doctally.store.corpus import Corpus
from doctally.tally import Plan
from doctally.ui.dialogs import reporting
from doctally.ui.steering.editor import Editor
from doctally.ui.text import label, show
from doctally.workspace import editing
from doctally.workspace.set_offers import SetOffer, described, matching, set_offers

SETS_PER_PAGE = 8


def show_panel(editor: Editor, plan: Plan | None, corpus: Corpus) -> None:
    counted = [source.id for source in plan.sets if not (source.phrase or source.take)] if plan else []
    search = st.text_input(
        "Search what can be counted",
        key=f"set-search-{editor.turn.id}",
        type="search",
        placeholder="Search for a title, or an item's name",
        label_visibility="collapsed",
        live="400ms",
    )
    offers = matching(_offers(editor, counted, corpus), search, corpus)
    shown = offers[: SETS_PER_PAGE * editor.opened.pages]
    with st.container(gap=None, key=f"offers-{editor.turn.id}"):
        for at, offer in enumerate(shown):
            _show_offer(editor, plan, offer, counted, corpus, f"{editor.turn.id}-{hash(offer.key)}-{at}")
        if len(shown) < len(offers):
            st.button(
                f"Show more ({len(offers) - len(shown):,})",
                f"source-more-sets-{editor.turn.id}",
                on_click=editor.note,
                kwargs={"pages": 2 * editor.opened.pages},
                type="tertiary",
            )
    show(("note", "" if offers else "No list, table or run of headings has those words."))


def _offers(editor: Editor, counted: list[str], corpus: Corpus) -> list[SetOffer]:
    """List the sets once, and keep the list while the user searches and picks, so that it neither lags nor moves."""
    key = editor.turn.id, [(number, document.name) for number, document in corpus.documents.items()], corpus.set_count()
    if st.session_state.get("set_offers", [None])[0] != key:
        st.session_state.set_offers = key, set_offers(editing.question_in(editor.answer), counted, corpus)
    return list(st.session_state.set_offers[1])


def _show_offer(
    editor: Editor, plan: Plan | None, offer: SetOffer, counted: list[str], corpus: Corpus, key: str
) -> None:
    def count(as_well: bool) -> None:
        with editor.corpus() as now:
            changed = editing.with_sets(plan, offer.ids, now, editor.noun, as_well)
        editor.apply(changed, then=editor.opened if as_well else None)

    about, is_counted = described(offer, corpus), set(offer.ids) <= set(counted)
    with st.container(horizontal=True, wrap=False, vertical_alignment="center", gap="xsmall"):
        st.button(
            f"**{about.count:,}** {label(about.source)} :gray[{label(about.names or '–')}]",
            f"offer-{'counted-' * is_counted}{key}",
            on_click=reporting(partial(count, as_well=False)),
            type="tertiary",
            width="stretch",
            wrap=True,
        )
        style: dict[str, Any] = {"type": "tertiary", "size": "medium"}
        if plan and counted and not is_counted:
            count_too = reporting(partial(count, as_well=True))
            st.button("Count these too", f"also-{key}", on_click=count_too, icon=":material/add:", **style)
        elif plan and is_counted and len(counted) > len(offer.ids):
            without = editing.parted(plan, offer.ids), editor.opened
            st.button(
                "Leave out", f"also-{key}", on_click=editor.apply, args=without, icon=":material/remove:", **style
            )
