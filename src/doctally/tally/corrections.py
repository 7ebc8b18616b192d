"""Apply a user's corrections to a tally's items, before anything is counted or computed.

A correction holds for every question on the same set. What was excluded from "projects" is also no "project in Leeds",
and what was added to the "projects in Leeds" is also a "project". The reverse holds for neither.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from doctally.answer import Answer, Caveat, Citation, Corrected, Item
from doctally.reading.blocks import Block
from doctally.store.corpus import Corpus
from doctally.store.corrections import Anchor, Correction
from doctally.tally.items import item_of
from doctally.tally.members import Member
from doctally.tally.merging import name_key
from doctally.tally.quotes import find_quote
from doctally.tally.search import tree_of
from doctally.tally.tree import Tree

SIBLINGS_KEPT = 20


@dataclass
class Subject:
    """What a tally is of."""

    noun: str
    members: dict[str, list[str]]  # the names in each document's set, before any condition
    narrowing: list[str]

    def __post_init__(self) -> None:
        self.keys = {document: Counter(map(name_key, names)) for document, names in self.members.items()}

    def as_trace(self) -> dict[str, Any]:
        """What a correction needs to remember of it."""
        siblings = {name: own[:: len(own) // SIBLINGS_KEPT + 1] for name, own in self.members.items()}
        return {"noun": self.noun, "siblings": siblings, "narrowing": self.narrowing}

    def is_the_set_of(self, correction: Correction) -> bool:
        present = sum(any(name_key(name) in keys for keys in self.keys.values()) for name in correction.siblings)
        return present > 0 and present >= len(correction.siblings) / 2


@dataclass(eq=False)
class Entry:
    item: Item
    member: Member

    def __post_init__(self) -> None:
        self.key = name_key(self.item.name)  # as the document has it, whatever it is renamed to


@dataclass
class Outcome:
    entries: list[Entry]
    applied: list[Corrected] = field(default_factory=list)
    untested: list[str] = field(default_factory=list)

    def note_in(self, answer: Answer, subject: Subject) -> None:
        answer.corrections, answer.trace["set"] = self.applied, subject.as_trace()
        if self.untested:
            message = f"You added {'; '.join(self.untested)} to this set. It was not tested against the condition"
            answer.warnings.append(Caveat("missing_values", f"{message}, and is left out. Add it here if it belongs."))


def bare_entry(item: Item) -> Entry:
    """For an item that stands in no series, and so has no fields to compute on."""
    return Entry(item, Member(Tree([Block("paragraph", "")]), item.name, 0, 1, described=False))


def corrected(entries: Sequence[Entry], subject: Subject, corpus: Corpus) -> Outcome:
    outcome, narrowing = Outcome(list(entries)), set(subject.narrowing)
    documents = {document.digest: document for document in corpus.documents.values()}
    names = {digest: document.name for digest, document in documents.items()}
    for correction in corpus.corrections():
        is_same_set, document = subject.is_the_set_of(correction), documents[correction.item.digest]
        found = _found(correction.item, outcome.entries, subject, names)
        others = [own for anchor in correction.merged if (own := _found(anchor, outcome.entries, subject, names))]
        if correction.action == "add":
            is_here = is_same_set or (correction.noun == subject.noun and document.name not in subject.members)
            if found or not is_here:
                continue
            if not narrowing <= set(correction.narrowing):
                is_tested = name_key(correction.item.names[0]) in subject.keys.get(document.name, ())
                outcome.untested += [] if is_tested else [f"“{correction.item.names[0]}”"]
                continue
            outcome.entries.append(_added(correction.item, document.id, corpus))
        elif not found or not (is_same_set or correction.noun == subject.noun):
            continue
        elif correction.action == "rename":
            _rename(found, correction.new_name)
        elif correction.action == "merge" and (others := [other for other in others if other is not found]):
            _merge(found, others)
            outcome.entries = [entry for entry in outcome.entries if entry not in others]
        elif correction.action == "exclude" and set(correction.narrowing) <= narrowing:
            outcome.entries.remove(found)
        else:
            continue
        outcome.applied.append(Corrected(correction.id, correction.message))
    present = {f"“{entry.item.name}”" for entry in outcome.entries}
    outcome.untested = [name for name in dict.fromkeys(outcome.untested) if name not in present]
    return outcome


def _found(anchor: Anchor, entries: Sequence[Entry], subject: Subject, names: dict[str, str]) -> Entry | None:
    """By its name; and by its quote too, where the document has several of that name."""
    keys, document = set(map(name_key, anchor.names)), names.get(anchor.digest, "")
    named = [e for e in entries if e.key in keys and any(own.document == document for own in e.item.evidence)]
    quoted = [entry for entry in named if any(map(anchor.is_at, entry.item.evidence))]
    only = [entry for entry in named if subject.keys.get(document, Counter())[entry.key] < 2]
    return next(iter(quoted + only), None)


def _added(anchor: Anchor, document: int, corpus: Corpus) -> Entry:
    name, tree = anchor.names[0], tree_of(corpus, document)
    if place := find_quote(anchor.quote, tree.blocks, anchor.page):
        position, start, end = place
        is_own = tree.blocks[position].kind in ("row", "heading", "item")  # then its fields count too
        member = Member(
            tree, name, position, tree.ends[position], quote=None if is_own else (start, end), described=is_own
        )
        entry = Entry(item_of([(document, member)], corpus), member)
    else:
        entry = bare_entry(Item(name, evidence=[Citation(corpus.documents[document].name, anchor.page, "")]))
    entry.item.correction = "added"
    return entry


def _rename(entry: Entry, name: str) -> None:
    item = entry.item
    item.name, item.aliases = name, [alias for alias in (item.name, *item.aliases) if alias != name]
    item.correction, entry.member = _also(item, "renamed"), replace(entry.member, name=name)


def _merge(entry: Entry, others: Sequence[Entry]) -> None:
    item, names = entry.item, [name for other in others for name in (other.item.name, *other.item.aliases)]
    item.aliases = [name for name in dict.fromkeys([*item.aliases, *names]) if name != item.name]
    item.evidence += [citation for other in others for citation in other.item.evidence]
    item.correction = _also(item, "merged")


def _also(item: Item, mark: str) -> str:
    return ", ".join(dict.fromkeys([*(item.correction or mark).split(", "), mark]))
