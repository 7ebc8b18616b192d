"""One question, asked of every document in scope."""

import re
from collections.abc import Mapping

from doctally.answer import Answer, Caveat, Table
from doctally.language import plural

_EACH = re.compile(
    r"(?i)\b(?:each|every)(?: of (?:the|these|my))? (document|file|pdf|report|contract|agreement|invoice|lease|policy"
    r"|paper|letter|cv|tender|statement)s?\b"
)
_FOR_EACH = re.compile(r"(?i)^(?:for|in) the \w+[,:] *| (?:in|for) the (?:document|file|pdf)\b")


def for_one_document(question: str) -> str | None:
    """ "When does the contract end?" for "When does each contract end?"; None for any other question."""
    single, found = _EACH.subn(r"the \1", question, count=1)
    return _FOR_EACH.sub("", single) if found and not re.match(r"(?i)list|name|summari", question) else None


def tabulate(answers: Mapping[str, Answer]) -> Answer:
    """A row for every document, also for those in which nothing was found."""
    found = {name: answer for name, answer in answers.items() if answer.status == "answered"}
    short = {name: answer.trace.get("extract") or answer.text.partition("\n")[0] for name, answer in found.items()}
    rows: list[list[str | float | None]] = [
        [name, short[name], found[name].citations[0].page, found[name].citations[0].quote]
        if name in found
        else [name, None, None, None]
        for name in answers
    ]
    lines = [f"{name}: {short.get(name, 'not found')}" for name in answers]
    return Answer(
        "answered" if found else "not_found",
        "\n".join([f"Found in {len(found)} of {plural(len(answers), 'document')}", *lines]),
        table=Table(["Document", "Answer", "Page", "Quote"], rows),
        citations=[answer.citations[0] for answer in found.values()],
        warnings=[Caveat(w.code, f"{name}: {w.message}") for name, answer in answers.items() for w in answer.warnings],
        confidence=min((answer.confidence for answer in found.values()), default=0.0),
    )
