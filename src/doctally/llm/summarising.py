"""Summarise documents of any length: notes on each piece, then a summary of the notes.

Each note keeps the id of its passage, so that the summary is cited from, and checked against, the document itself.
"""

import re
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from doctally.answer import Answer
from doctally.indexing.chunks import Chunk
from doctally.llm import prompts, scans, writing
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches
from doctally.llm.replies import Notes
from doctally.llm.sources import Source, source_of
from doctally.store.corpus import Corpus
from doctally.text.words import plural


class Note(NamedTuple):
    text: str
    document: int
    source: Source
    point: str = ""  # the model's sentence, where the text is no longer the passage itself


def summary_of(question: str, chunks: Sequence[Chunk], corpus: Corpus, assistant: Assistant) -> Answer | None:
    """Write a summary. Return None if any piece failed, as a summary with a hole would pass for a whole one."""
    sources = [source_of(chunk, corpus) for chunk in chunks]
    notes = [Note(source.whole, chunk.document, source) for chunk, source in zip(chunks, sources)]
    while notes and assistant.model.room_beside(prompt := prompts.summary(question, _passages(notes))) < 0:
        notes = _fewer(notes, f"summarise all {plural(len(chunks), 'passage')}", corpus, assistant)
    if not notes:
        return None
    answer = writing.written(question, prompt, [note.source for note in notes], assistant, partial(_covering, notes))
    return answer if answer and answer.status == "answered" else None


def _covering(notes: Sequence[Note], summary: str) -> str:
    """Where the summary cites nothing from a third of the notes, the first note of that third is added to it."""
    cited = {int(number) for mark in re.findall(r"\[[\d, ]+\]", summary) for number in re.findall(r"\d+", mark)}
    thirds = [range(part * len(notes) // 3 + 1, (part + 1) * len(notes) // 3 + 1) for part in range(3)]
    missed = [(third[0], notes[third[0] - 1]) for third in thirds if third and cited and cited.isdisjoint(third)]
    return " ".join([summary, *(f"{note.point.rstrip('.')} [{number}]." for number, note in missed if note.point)])


def _fewer(notes: Sequence[Note], work: str, corpus: Corpus, assistant: Assistant) -> list[Note]:
    room = assistant.model.room_beside(prompts.notes([]))
    is_first_round = notes[0].text == notes[0].source.whole
    groups = [list(group) for _, group in groupby(notes, lambda note: note.document if is_first_round else 0)]
    pieces = [
        piece for group in groups for piece in batches(group, lambda n: prompts.tagged("passage", n.text, 100), room)
    ]
    jobs = [scans.Job(_only_document(piece), prompts.notes(_passages(piece)), Notes.are_given) for piece in pieces]
    if is_first_round:
        scans.agree_on(jobs, work, corpus, assistant)
    fewer: list[Note] = []
    for piece, reply in zip(pieces, scans.replies(jobs, Notes, "Summarising", corpus, assistant)):
        if not reply:
            return []
        points = [(point.point, piece[point.id - 1]) for point in reply.points if 0 < point.id <= len(piece)]
        if not points or (not is_first_round and len(pieces) * len(points) >= len(notes)):
            assistant.model.reject(jobs[0].prompt, "its notes cited no passage, or grew no shorter")
            return []
        for text, note in points:
            fewer.append(note._replace(text=f"{corpus.documents[note.document].name}: {text}", point=text))
    return fewer


def _only_document(piece: Sequence[Note]) -> int:
    """Return the document to cache a reply under, or 0 for no caching.

    Notes on several documents are not cached, since they could outlive one that is removed.
    """
    return piece[0].document if piece[0].document == piece[-1].document else 0


def _passages(notes: Sequence[Note]) -> list[str]:
    return [prompts.tagged("passage", note.text, number) for number, note in enumerate(notes, 1)]
