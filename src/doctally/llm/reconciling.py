"""Merge what is one thing, though it was found in several pieces or documents, or under several names."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from doctally.answer import Caveat
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.pieces import Piece
from doctally.llm.replies import Reconciled
from doctally.question import Things
from doctally.records import Record, group_names
from doctally.store.corpus import Corpus
from doctally.text.words import first_few, keywords

FEW_PIECES = 2  # in which equal names are enough to go by


class Find(NamedTuple):
    record: Record
    piece: Piece


def reconciled(
    finds: Sequence[Find], question: str, things: Things, corpus: Corpus, assistant: Assistant
) -> tuple[list[Find], list[Caveat]]:
    """Keep each thing once in each document, under one name in all of them.

    The caveats say what may still be counted twice.
    """
    finds = _merged(finds, [(f.piece.document, f.record.key, f.record.name and f.record.block) for f in finds])
    pieces = {find.piece for find in finds}
    documents = {piece.document for piece in pieces}
    is_joined = things.once or things.in_every_document
    if is_joined:
        finds = _merged(finds, _by_name(finds))
    is_spread = len(pieces) > len(documents) or is_joined
    if (
        not is_spread
        or len(pieces) <= (FEW_PIECES if len(documents) == 1 else 1)
        or not all(f.record.name for f in finds)
    ):
        return finds, []
    prompt = prompts.reconcile(question, things.description, [_described(find, corpus) for find in finds])
    job = scans.Job(documents.pop() if len(documents) == 1 else 0, prompt)
    (reply,) = scans.replies([job], Reconciled, "Reconciling the names", corpus, assistant)
    if not reply:
        return finds, [Caveat("model_judged", "One thing may be counted twice, if it goes by two names.")]
    return _following(reply, finds)


def _by_name(finds: Sequence[Find]) -> list[Hashable]:
    """Identify the finds by their names. A name that one piece gives twice stands for two things, which stay apart."""
    counts = Counter((find.piece, find.record.key) for find in finds)
    shared = {(piece.document, key) for (piece, key), count in counts.items() if count > 1}
    names = [(find.piece.document, find.record.key) for find in finds]
    return [position if name in shared else name for position, name in enumerate(names)]


def _following(reply: Reconciled, finds: Sequence[Find]) -> tuple[list[Find], list[Caveat]]:
    by_number = dict(enumerate(finds, 1))
    groups = [[number for number in group if number in by_number] for group in reply.same]
    best = {number: group[0] for group in groups for number in group}
    strays = {number: by_number[number] for number in reply.strays if number in by_number and number not in best}
    kept = {number: find for number, find in by_number.items() if number not in strays}
    pairs = [(find.record.name, by_number[best[at]].record.name) for at, find in kept.items() if at in best]
    unlike = [f"{name} as {other}" for name, other in pairs if not _may_be_one(name, other)]
    doubts = [Caveat("model_judged", f"Counted as one, though their names differ: {first_few(unlike)}.")] * bool(unlike)
    for number, find in kept.items():
        _rename(find.record, by_number[best.get(number, number)].record.name)
    merged = _merged([*kept.values()], [(find.piece.document, best.get(at, at)) for at, find in kept.items()])
    listed = first_few([find.record.name for find in strays.values()], 30)
    message = f"Not counted, as the language model on a second look took them for something else: {listed}."
    return merged, doubts + [Caveat("unconfirmed_items", message)] * bool(strays)


def _may_be_one(name: str, other: str) -> bool:
    """Whether two names share a word, or one is the other's initials."""
    keys = group_names([name, other], "organizations")
    return keys[name] == keys[other] or not set(keywords(name)).isdisjoint(keywords(other))


def _rename(record: Record, name: str) -> None:
    if name != record.name:
        record.aliases.append(record.name)
        record.name = name
        vars(record).pop("key", None)  # which is cached


def _merged(finds: Sequence[Find], identities: Sequence[Hashable]) -> list[Find]:
    """Merge the finds that have one identity. The first takes on the places, names and further values of the others."""
    firsts: dict[Hashable, Find] = {}
    for find, identity in zip(finds, identities):
        first, other = firsts.setdefault(identity, find).record, find.record
        first.places = list(dict.fromkeys([*first.places, *other.places]))
        first.aliases = list(dict.fromkeys([*first.aliases, *other.aliases]))
        first.fields = other.fields | first.fields
        first.is_mention &= other.is_mention
    return list(firsts.values())


def _described(find: Find, corpus: Corpus) -> str:
    record, page = find.record, find.record.places[0].page
    document = corpus.documents[find.piece.document].name if len(corpus.documents) > 1 else ""
    where = [document, f"page {page}" if page else "", *(f"under {title[:50]}" for title in record.sections[:1])]
    return f"{record.name} | {', '.join(filter(None, where))}"
