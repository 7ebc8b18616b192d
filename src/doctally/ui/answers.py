"""One answer: its headline, warnings, table, sources and other readings."""

import re
from dataclasses import replace
from functools import partial

import streamlit as st

from doctally.answer import Answer, Item
from doctally.language import plural
from doctally.store.chats import Turn
from doctally.ui import charts, correcting, evidence, tables
from doctally.ui.shared import shared
from doctally.ui.text import label, show, show_headline, show_link
from doctally.ui.trace import show_trace
from doctally.workspace import sheets
from doctally.workspace.correcting import removed_since
from doctally.workspace.sheets import Sheet

SOURCES_SHOWN = 3
# For the warnings whose message does not say it already.
_WHAT_TO_DO = {
    "condition_not_applied": "Use the document's own word, or exclude the items that do not fit.",
    "no_match": "Ask for the whole list to see which words it uses.",
    "missing_values": "Check those in the document.",
    "mixed_units": "Export the table to convert them.",
    "ambiguous_dates": "Check a row's page to see whether that is right.",
    "stated_total_differs": "Check the items, and correct what is missing or extra.",
    "conflicting_values": "Choose one document above the question box to get its own values.",
    "unread_pages": "Look at those pages under Documents.",
    "not_counted": "For a full count, use the name of the list or section.",
    "part_not_found": "Ask that part alone, in other words.",
    "not_english": "A language model, under Settings, reads other languages.",
    "incomplete_scan": "The true count may be higher.",
}
_GROUPED = re.compile(r"((?:(?:Total|Average) [^:]* by|By) [^:]+): ")
_FIGURE = re.compile(r"((?:At least |(?:Total|Average)[^:]*: )?)([^\s\w]{0,3}\d[\d,.]*%?)((?: .*)?)")


def show_answer(chat: str, turn: Turn, answer: Answer) -> None:
    _show_text(answer)
    if removed := removed_since(shared().workspace, turn):
        show(("warning", f"Removed from the library since this answer: {', '.join(removed)}."))
    for warning in answer.warnings:
        advice = "" if "Check " in warning.message else _WHAT_TO_DO.get(warning.code, "")
        show(("warning", f"{warning.message} {advice}".strip()))
    can_correct = "set" in answer.trace and not removed
    correcting.show_applied(chat, turn, can_correct)
    if answer.counted or answer.table:
        _show_tables(chat, turn, answer, can_correct)
    if not removed:
        _show_readings(chat, turn, answer)
    if not answer.items:
        _show_sources(turn, answer)
    _show_offers(chat, turn, answer)
    _show_footer(turn, answer)


def _show_text(answer: Answer) -> None:
    lead, _, rest = answer.summary.partition("\n")
    if rest.startswith("Of ") and (grouping := _GROUPED.match(lead)):  # the chart and the table have the groups
        lead, rest = f"{rest[3].upper()}{rest[4:]}", grouping[1]
    if answer.counted and (parts := _FIGURE.fullmatch(lead)):
        show_headline(*parts.groups())
        show(("plain", rest))
    elif answer.counted or answer.table or (rest and "extract" in answer.trace and not answer.written_by):
        show(("lead", lead), ("plain", rest.strip()))
    else:
        show(("plain", answer.summary))
    show(("note", answer.counted and f"Counted: {answer.counted}"))


def _show_tables(chat: str, turn: Turn, answer: Answer, can_correct: bool) -> None:
    groups, items = sheets.of_table(answer), sheets.items_in(answer)
    # With other rows it is another table, which must not inherit a selection.
    key = f"items-{turn.id}-{hash(tuple(own.name for own in items))}"
    actions = partial(correcting.show_item_button, chat, turn) if can_correct else None
    evidence.follow(f"items-{turn.id}-", items, turn.digests, key, actions)

    def exported() -> dict[str, Sheet]:
        # The counts per document only sum the items up; other groups are the answer itself.
        every = {"Table": groups, "Items": sheets.of_items(items, for_export=True) if answer.counted else None}
        order = sorted(every, reverse=not (groups and groups.columns[0] == "Document"))
        return {name: sheet for name in order if (sheet := every[name])} | {"About": sheets.about(answer)}

    with st.container(horizontal=True, gap="xsmall"):
        if items:
            arguments = items, 0, turn.digests, key, actions
            st.button(
                "Check the items",
                f"check-{turn.id}",
                on_click=evidence.open_at,
                args=arguments,
                icon=":material/fact_check:",
                size="medium",
            )
        if can_correct:
            correcting.show_button(chat, turn)
        tables.show_exports(answer.question, exported, str(turn.id))
    if answer.table:
        charts.show_timeline(answer.table)
    if groups:
        charts.show_groups(groups)
        tables.show_sheet(groups)
    if items:
        show(("note", "Select a row to see it in its document."))
        tables.show_items(items, turn.digests, key, actions)


def _show_readings(chat: str, turn: Turn, answer: Answer) -> None:
    def switch(reading: str | None) -> None:
        shared().chats.ask_again(chat, replace(turn, reading=reading))

    readings: dict[str | None, str] = {
        own.id: label(f"{own.count:,}: {own.counted}")
        + f" :gray[· {label(' … '.join(_shortened(name, 35) for name in own.examples))}]" * bool(own.examples)
        for own in answer.alternatives
    }
    if turn.reading:
        readings[None] = "The first reading"
    if readings:
        with st.container(gap="xsmall"):
            show(("note", "Or count instead:"))
            for reading, name in readings.items():
                key = f"source-reading-{turn.id}-{reading}"
                st.button(
                    name,
                    key,
                    on_click=switch,
                    args=(reading,),
                    type="tertiary",
                    icon=":material/swap_horiz:",
                    size="small",
                )


def _show_sources(turn: Turn, answer: Answer) -> None:
    sources = [Item(citation.place, evidence=[citation]) for citation in answer.citations if not citation.url]

    def show_source(at: int) -> None:
        citation, mark = answer.citations[at], f"[{at + 1}] " * bool(answer.written_by)
        with st.container(gap=None):
            if citation.url:
                show(("title", mark + citation.document))
                show_link(citation.url)
            else:
                st.button(
                    label(mark + citation.place),
                    f"source-{turn.id}-{at}",
                    on_click=evidence.open_at,
                    args=(sources, at, turn.digests),
                    kwargs={"noun": "source"},
                    type="tertiary",
                    icon=":material/find_in_page:",
                    size="small",
                )
            is_in_text = citation.quote in answer.text or answer.table
            show(("quote", "" if is_in_text else _shortened(citation.quote, 300)))

    if answer.citations and answer.status == "not_found":
        show(("note", "The nearest passages:"))
    for at in range(len(answer.citations))[:SOURCES_SHOWN]:
        show_source(at)
    if more := range(len(answer.citations))[SOURCES_SHOWN:]:
        with st.expander(plural(len(more), "more source"), type="compact"):
            for at in more:
                show_source(at)


def _show_offers(chat: str, turn: Turn, answer: Answer) -> None:
    for action in dict.fromkeys(offer.action for offer in answer.offers):
        with st.container(border=True):
            show(*(("plain", offer.message) for offer in answer.offers if offer.action == action))
            name = "Search the web" if action == "web" else "Start the scan"
            st.button(
                name, f"{action}-{turn.id}", on_click=shared().chats.ask_again, args=(chat, turn), kwargs={action: True}
            )


def _show_footer(turn: Turn, answer: Answer) -> None:
    names = answer.trace["filter"]
    scope = ", ".join(names) if len(names) <= (4 if turn.documents else 1) else plural(len(names), "document")
    is_rewritten = turn.is_rewritten_in(answer)
    show(
        ("note", f"Understood as: {answer.question}" if is_rewritten else ""),
        ("note", answer.repair_message if shared().workspace.settings.show_repairs else ""),
        ("note", f"Asked of {scope} · {answer.method}"),
    )
    with st.expander("How this was answered", type="compact"):
        show_trace(answer)


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit].rstrip()}…"
