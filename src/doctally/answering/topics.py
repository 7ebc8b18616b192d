"""Answer "Tell me about…" with a set's items where the topic names a set, and otherwise from the best passages."""

from collections.abc import Sequence

from doctally.answer import Answer
from doctally.answering.state import Request
from doctally.lookup import Passage, Route, overview
from doctally.question import parse_things
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally import choose, tally_answer
from doctally.text.files import FILE_KINDS, SAME_KIND
from doctally.text.terms import is_plural, terms

MAX_ITEMS = 25


def as_meant(route: Route, corpus: Corpus) -> Route:
    """Make "Summarise the handbook" a summary where that is a document. Where it is a topic, it stays an overview."""
    is_broad = route.intent == "CONCEPT" and (route.form == "overview" or route.topic.endswith(" about"))
    return route._replace(form="summary") if is_broad and documents_meant(route.topic, corpus) else route


def documents_meant(topic: str, corpus: Corpus) -> list[Document]:
    """Return the documents whose name or first lines have the topic's words.

    A noun such as "handbook" that none of them uses means them all.
    """
    *marks, noun = terms(topic) or [""]
    are_several = is_plural(topic.removesuffix(" about")) and noun not in terms("minutes bylaws")
    if noun not in FILE_KINDS or are_several:
        return []
    catalogues = [*map(corpus.catalogue, corpus.documents)]
    if not marks and not any(one.has(noun) or f" {noun} " in one.identity for one in catalogues):
        return [one.document for one in catalogues]
    of_the_kind = [one for one in catalogues if any(f" {kind} " in one.identity for kind in SAME_KIND[noun])]
    return [one.document for one in of_the_kind if all(f" {mark} " in one.identity for mark in marks)]


def of_topic(route: Route, passages: Sequence[Passage], corpus: Corpus, request: Request) -> Answer | None:
    """Answer with a set's items where the topic names a set, and otherwise from the passages."""
    things = parse_things(route.topic)
    if things and (choices := choose(things, corpus, request.on_event)):
        listed = tally_answer(things, choices, corpus, None)
        if len(listed.items) > 1 and not listed.warnings:
            return _of_items(listed)
    return overview.of_passages(route.question, passages, corpus, request.models)


def _of_items(tally: Answer) -> Answer:
    lines = [tally.summary]
    for item in tally.items[:MAX_ITEMS]:
        details = "; ".join(f"{label}: {value.rstrip('.')}" for label, value in item.fields.items())
        lines.append(f"• {item.name} ({item.evidence[0].page_name or item.evidence[0].document})")
        if details:
            lines.append(f"  {details}.")
    if len(tally.items) > MAX_ITEMS:
        lines.append(f"…and {len(tally.items) - MAX_ITEMS} more. Ask to list them all.")
    answer = Answer("answered", "\n".join(lines), citations=tally.citations[:MAX_ITEMS], confidence=tally.confidence)
    answer.corrections = tally.corrections
    answer.trace["lists_a_set"] = True
    return answer
