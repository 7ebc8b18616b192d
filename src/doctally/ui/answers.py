"""One answer: its headline, warnings, table, sources and other readings."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

import streamlit as st

from doctally.answer import OFFER, WHICH, Alternative, Answer, Item
from doctally.store.chats import Turn
from doctally.store.records import Document
from doctally.text.words import capitalised, plural, shortened
from doctally.ui import (
    charts,
    correcting,
    differences,
    evidence,
    grid_forms,
    inviting,
    pointing,
    steering,
    tables,
    times,
)
from doctally.ui.shared import shared
from doctally.ui.text import label, show, show_headline, show_link, show_link_button, show_warning
from doctally.ui.trace import show_trace
from doctally.workspace import preferences, sheets
from doctally.workspace.changes import changes_since, for_newer_versions, later_warnings
from doctally.workspace.headline import headline_of
from doctally.workspace.quotes import quotes_of

SOURCES_SHOWN = 3
# For the warnings whose message does not say it already.
_WHAT_TO_DO = {
    "condition_not_applied": "Add a condition to the plan, or drop the items that do not fit.",
    "no_match": "Open the condition in the plan to see which words it uses.",
    "missing_values": "Check those in the document.",
    "mixed_units": "Export the table to convert them.",
    "ambiguous_dates": "Check a row's page to see whether that is right.",
    "ambiguous_amounts": "Check a row's page to see whether that is right.",
    "stated_total_differs": "Check the items, and correct what is missing or extra.",
    "conflicting_values": "Choose one document above the question box to get its own values.",
    "unread_pages": "Look at those pages under Documents.",
    "not_counted": "For a full count, click “Count something”.",
    "part_not_found": "Ask that part alone, in other words.",
    "not_english": "A language model, under Settings, reads other languages.",
    "unconfirmed_items": "Add any of them that belongs.",
    "incomplete_scan": "The true count may be higher.",
}


def show_answer(chat: str, turn: Turn, answer: Answer, documents: Sequence[Document]) -> None:
    changes = changes_since(turn, shared().workspace, documents)
    _show_offer(chat, turn, answer, "scan")  # first, as it would be out of sight under a long answer
    can_switch = not changes.removed and not changes.replaced
    if answer.choices:
        _show_choices(chat, turn, answer, can_switch)
    else:
        _show_text(answer)
    steering.show_plan(chat, turn, answer, can_switch)
    show(("warning", changes.removal), ("note", changes.renaming))
    if changes.replaced:
        _show_replacement(chat, turn, changes.replacement)
    for warning in answer.warnings:
        if answer.choices and "Another reading" in warning.message:
            continue  # the choices have said so
        advice = "" if "Check " in warning.message else _WHAT_TO_DO.get(warning.code, "")
        show_warning(f"{warning.message} {advice}".strip())
    inviting.show_for_answer(chat, turn, answer)
    correcting.show_applied(chat, turn, changes.can_correct or bool(answer.grid), changes.is_outdated)
    if answer.grid:
        grid_forms.show_in_chat(turn, answer)
    elif answer.counted or answer.table:
        _show_tables(chat, turn, answer, changes.can_correct)
    if can_switch:
        _show_readings(chat, turn, answer)
    if not answer.items and not answer.grid:
        _show_sources(turn, answer)
    _show_offer(chat, turn, answer, "web")
    _show_footer(turn, answer)


def _show_text(answer: Answer) -> None:
    headline = headline_of(answer)
    if headline.figure:
        show_headline(headline.before, headline.figure, headline.after)
        show(("plain", headline.rest))
    else:
        show(("lead", headline.line), ("plain", headline.rest))


def _show_choices(chat: str, turn: Turn, answer: Answer, can_switch: bool) -> None:
    """Show the readings to choose from, in place of a large figure, which would look sure."""
    if answer.reading:
        show(("lead", WHICH))
    else:
        show(("plain", answer.text.partition("\n")[0]), ("lead", OFFER))
    for choice in answer.choices:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, border=True):
            title = choice.result if answer.reading else plural(choice.count, "item")
            show(("title", title), ("plain", capitalised(choice.source)), ("line", choice.names))
            st.button(
                "This one",
                f"choice-{turn.id}-{choice.id}",
                on_click=shared().chats.pick,
                args=(chat, turn, choice.id),
                disabled=not can_switch or shared().chats.is_running(turn),
            )
    if answer.reading:
        show(("note", "Your pick is remembered. Below is the first of them, whose plan you can also change."))


def _show_replacement(chat: str, turn: Turn, message: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(("warning", message))
        st.button(
            "Ask again",
            f"newer-{turn.id}",
            on_click=shared().chats.ask_again,
            args=(chat, for_newer_versions(turn)),
            disabled=shared().chats.is_running(turn),
        )


def _show_tables(chat: str, turn: Turn, answer: Answer, can_correct: bool) -> None:
    workspace, fixed = shared().workspace, preferences.fixed(shared().given)
    groups, items = sheets.of_table(answer), sheets.items_in(answer)
    # With other rows it is another table, which must not inherit a selection.
    key_prefix = f"items-{turn.id}-"
    key = f"{key_prefix}{hash((tables.order_of(key_prefix), *(item.name for item in items)))}"
    items = tables.as_sorted(items, key_prefix)
    actions = partial(correcting.show_item_button, chat, turn) if can_correct else None
    listing = evidence.Listing(items, turn.digests, key, actions)
    evidence.follow(listing, key_prefix)
    with st.container(horizontal=True, gap="xsmall"):
        if items:
            st.button(
                "Check the items",
                f"check-{turn.id}",
                on_click=evidence.open_at,
                args=(listing, 0),
                icon=":material/fact_check:",
                size="medium",
            )
        if can_correct:
            correcting.show_button(chat, turn)
        pointing.show_button(chat, turn)
        tables.show_exports(
            answer.question, lambda: sheets.of_answer(answer, later_warnings(workspace, turn), fixed), str(turn.id)
        )
    if answer.table:
        charts.show_timeline(answer.table)
    if groups:
        tables.show_sheet(groups)
        charts.show_groups(groups)
    if has_differences := differences.has_differences(answer):
        differences.show_differences(answer, listing, str(turn.id))
    with st.expander("As a table", type="compact") if has_differences else nullcontext():
        if items:
            show(("note", "Select a row to see it in its document" + ", or ✕ to drop it" * can_correct + "."))
            tables.show_items(listing, key_prefix, drop=partial(correcting.drop, chat, turn) if can_correct else None)


def _show_readings(chat: str, turn: Turn, answer: Answer) -> None:
    if others := [one for one in answer.alternatives if one not in answer.choices]:
        with st.container(gap="xsmall"):
            show(("note", "Or count instead:"))
            for reading in others:
                show_link_button(
                    _reading_label(reading, answer),
                    f"source-reading-{turn.id}-{reading.id}",
                    "swap_horiz",
                    shared().chats.pick,
                    chat,
                    turn,
                    reading.id,
                )


def _reading_label(reading: Alternative, answer: Answer) -> str:
    """Label another reading by its count, or by its result where a figure was computed."""
    if answer.headline and answer.headline.rest:
        return label(shortened(reading.result, 80), aside=reading.source)
    return label(f"{reading.count:,}: {reading.source}", aside=shortened(reading.names, 80))


def _show_sources(turn: Turn, answer: Answer) -> None:
    sources = [Item(citation.place, evidence=[citation]) for citation in answer.citations if not citation.url]
    listing = evidence.Listing(sources, turn.digests, noun="source")
    quotes = quotes_of(turn, answer, shared().workspace)

    def show_source(at: int) -> None:
        citation, mark = answer.citations[at], f"[{at + 1}] " if answer.written_by else ""
        with st.container(gap=None):
            if citation.url:
                show(("title", mark + citation.document))
                show_link(citation.url)
            else:
                show_link_button(
                    label(mark + citation.place),
                    f"source-{turn.id}-{at}",
                    "find_in_page",
                    evidence.open_at,
                    listing,
                    at,
                )
            show(("quote", quotes[at]))

    if answer.citations and answer.status == "not_found":
        show(("note", "The nearest passages:"))
    for at in range(len(answer.citations))[:SOURCES_SHOWN]:
        show_source(at)
    if more := range(len(answer.citations))[SOURCES_SHOWN:]:
        with st.expander(plural(len(more), "more source"), type="compact"):
            for at in more:
                show_source(at)


def _show_offer(chat: str, turn: Turn, answer: Answer, action: str) -> None:
    if messages := [offer.message for offer in answer.offers if offer.action == action]:
        with st.container(border=True):
            show(*(("plain", message) for message in messages))
            st.button(
                "Search the web" if action == "web" else "Start the scan",
                f"{action}-{turn.id}",
                on_click=shared().chats.ask_again,
                args=(chat, turn),
                kwargs={action: True},
                disabled=shared().chats.is_running(turn),
            )


def _show_footer(turn: Turn, answer: Answer) -> None:
    names = answer.trace["filter"]
    scope = ", ".join(names) if len(names) <= (4 if turn.documents else 1) else plural(len(names), "document")
    show(
        ("note", f"Understood as: {answer.question}" if turn.is_rewritten_in(answer) else ""),
        ("note", answer.repair_message if shared().workspace.settings.show_repairs else ""),
        ("note", " · ".join(filter(None, [f"Asked of {scope}", answer.method, times.moment(turn.asked)]))),
    )
    with st.expander("How this was answered", type="compact"):
        show_trace(answer)
