"""A chat as Markdown, with its sources. What users and documents wrote stays text in it."""

import re
from collections.abc import Callable, Iterator, Sequence, Set

from doctally.answer import Answer
from doctally.store.chats import Turn
from doctally.workspace import sheets
from doctally.workspace.columns import Cell
from doctally.workspace.fields import in_page_words
from doctally.workspace.sheets import Sheet


def as_markdown(
    title: str, turns: Sequence[Turn], later_warnings: Callable[[Turn], Sequence[str]], fixed: Set[str] = frozenset()
) -> str:
    parts = [f"# {_inert(title)}"]
    for turn in turns:
        parts.append(f"## {_inert(turn.question)}")
        if turn.answer:
            parts += _answer(turn, turn.answer, sheets.warnings_of(turn.answer, later_warnings(turn), fixed))
        else:
            parts.append(_inert(in_page_words(turn.error, fixed) or "Not answered."))
        if turn.asked:
            parts.append(f"Asked on: {turn.asked:%Y-%m-%d %H:%M %Z}")
    return "\n\n".join(parts) + "\n"


def _answer(turn: Turn, answer: Answer, warnings: Sequence[str]) -> Iterator[str]:
    yield from (_inert(line) for line in answer.summary.splitlines() if line.strip())
    yield from (f"**Warning:** {_inert(message)}" for message in warnings)
    if groups := sheets.of_table(answer):
        yield _table(groups)
    if answer.items:
        yield _table(sheets.of_items(sheets.items_in(answer), for_export=True))
    elif answer.citations:
        yield "Sources:" if answer.status == "answered" else "Nearest passages:"
        sources = (f"{_inert(f'{one.place}: “{one.quote}”')} {_inert(one.url or '')}" for one in answer.citations)
        yield "\n".join(f"{number}. {source.strip()}" for number, source in enumerate(sources, 1))
    if answer.counted:
        yield f"Counted: {_inert(answer.counted)}"
    yield from (f"Correction: {_inert(one.message)}" for one in answer.corrections)
    if answer.question and turn.is_rewritten_in(answer):
        yield f"Understood as: {_inert(answer.question)}"
    if answer.repair_message:
        yield _inert(answer.repair_message)
    if answer.written_by:
        yield f"Written by: {_inert(answer.written_by)}"
    yield f"Asked of: {_inert(', '.join(answer.trace['filter']))}"


def _table(sheet: Sheet) -> str:
    def text(cell: Cell) -> str:
        return "" if cell is None else _inert(str(cell))

    rows = [map(text, sheet.columns), ["---"] * len(sheet.columns), *(map(text, row) for row in sheet.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inert(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]<>|$~&#]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)
