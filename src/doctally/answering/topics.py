"""Answer "Tell me about…" with a set's items where the topic names a set, and otherwise from the best passages."""

from collections.abc import Sequence

from doctally.answer import Answer
from doctally.answering.state import Request
from doctally.lookup import Passage, Route, overview
from doctally.question import parse_things
from doctally.store.corpus import Corpus
from doctally.tally import choose, tally_answer

MAX_ITEMS = 25


def of_topic(route: Route, passages: Sequence[Passage], corpus: Corpus, request: Request) -> Answer | None:
    """ "Tell me about the projects" is best answered by the list of them."""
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
