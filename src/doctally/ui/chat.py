"""The conversation: asking, and showing each answer with its evidence."""

from dataclasses import dataclass

import streamlit as st

from doctally.answer import Answer, Offer
from doctally.errors import DoctallyError
from doctally.events import Event, with_event
from doctally.library import Library
from doctally.ui.text import show, show_link


@dataclass
class Turn:
    question: str
    documents: list[str] | None
    answer: Answer | None = None
    error: str = ""
    reading: str | None = None
    agreed: str = ""  # the action of an offer


def turns() -> list[Turn]:
    return st.session_state.setdefault("turns", [])


def show_conversation(library: Library) -> None:
    """Answer whatever is still open; a click in the middle of an answer only delays it."""
    for number, turn in enumerate(turns()):
        with st.chat_message("user", avatar=":material/person:"):
            show(("plain", turn.question))
        with st.chat_message("assistant", avatar=":material/fact_check:"):
            if not turn.answer and not turn.error:
                _answer(library, turn, [earlier.answer for earlier in turns()[:number] if earlier.answer])
            if turn.answer:
                _show_answer(turn, turn.answer, number)
            else:
                show(("error", turn.error))


def _answer(library: Library, turn: Turn, history: list[Answer]) -> None:
    live, draft, status = st.empty(), "", ""

    def on_event(event: Event) -> None:
        nonlocal draft, status
        draft, status = with_event(draft, event), event.message if event.kind == "progress" else status
        with live:
            show(("plain", draft), ("note", status))

    try:
        scan, web = turn.agreed == "scan", turn.agreed == "web"
        turn.answer = library.ask(
            turn.question,
            turn.documents,
            [] if web else history,
            reading=turn.reading,
            scan=scan,
            web=web,
            on_event=on_event,
        )
    except DoctallyError as error:
        turn.error = str(error)
    live.empty()


def _show_answer(turn: Turn, answer: Answer, number: int) -> None:
    lead, _, rest = answer.text.partition("\n")
    listed = answer.counted is not None or answer.table is not None
    show(
        ("lead" if listed or (rest and "parts" not in answer.trace) else "plain", lead),
        ("plain", rest.strip() if not listed or rest.startswith("Of ") else ""),
    )
    for warning in answer.warnings:
        show(("warning", warning.message))
    if answer.table:
        st.dataframe([dict(zip(answer.table.columns, row)) for row in answer.table.rows], hide_index=True)
    if answer.items and not (answer.table and answer.table.columns[0] == "Name"):
        _show_items(answer)
    if answer.counted:
        show(("note", f"Counted: {answer.counted}"))
    if answer.alternatives:
        _show_alternatives(turn, answer, number)
    if answer.citations:
        with st.expander("Sources" if answer.status == "answered" else "Nearest passages"):
            for mark, citation in enumerate(answer.citations, 1):
                show(("note", f"[{mark}] " * bool(answer.written_by) + citation.place), ("quote", citation.quote))
                if citation.url:
                    show_link(citation.url)
    for offer in {offer.action: offer for offer in answer.offers}.values():
        show(("plain", offer.message))
        label = "Search the web" if offer.action == "web" else "Go ahead"
        st.button(label, key=f"{offer.action}-{number}", on_click=_take_up, args=(turn, answer, offer))
    understood = f"Understood as: {answer.question}" if answer.question != " ".join(turn.question.split()) else ""
    names = answer.trace["filter"]
    cited = answer.status == "answered" and not listed
    source = answer.citations[0].place if cited else ", ".join(names) if len(names) < 3 else f"{len(names)} documents"
    show(("note", understood), ("note", answer.repair_message), ("note", f"Mode: {answer.method} · {source}"))


def _take_up(turn: Turn, answer: Answer, offer: Offer) -> None:
    turn.question = answer.question if offer.action == "web" else turn.question  # the words that the offer showed
    turn.answer, turn.agreed = None, offer.action


def _show_alternatives(turn: Turn, answer: Answer, number: int) -> None:
    def switch(reading: str) -> None:
        turn.answer, turn.reading = None, reading

    with st.expander("Other readings"):
        for other in answer.alternatives:
            with st.container(horizontal=True, vertical_alignment="center"):
                show(("plain", f"{other.count:,}: {other.counted}"))
                st.button("Use this", key=f"reading-{number}-{other.id}", on_click=switch, args=(other.id,))


def _show_items(answer: Answer) -> None:
    several = len({citation.document for item in answer.items for citation in item.evidence}) > 1
    rows = [
        {
            "Name": item.name,
            "Found on": "; ".join(
                dict.fromkeys(c.place if several else c.page_name or c.document for c in item.evidence)
            ),
            **({"Also written": "; ".join(item.aliases)} if any(other.aliases for other in answer.items) else {}),
        }
        for item in answer.items
    ]
    st.dataframe(rows, hide_index=True)
