"""Apply a user's corrections to a tally's items, before anything is counted or computed.

A correction holds for every question on the same set. What was excluded from "projects" is also no "project in Leeds",
and what was added to the "projects in Leeds" is also a "project". The reverse holds for neither.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from doctally.answer import Answer, Caveat, Citation, Corrected, Item
from doctally.reading.blocks import Block
from doctally.reading.quotes import find_quote
from doctally.store.corpus import Corpus
from doctally.store.corrections import Anchor, Correction
from doctally.store.records import Document
from doctally.tally.items import item_of
from doctally.tally.members import Member
from doctally.tally.merging import Key, name_key
from doctally.tally.search import tree_of
from doctally.tally.tree import Tree

SIBLINGS_KEPT = 20


@dataclass
class Subject:
    """What a tally is of."""

    noun: str
    members: dict[str, list[str]]  # the names in each document's set, before any condition
    narrowing: list[str]
    is_distinct: bool  # members of one name count once

    @cached_property
    def keys(self) -> dict[str, Counter[Key]]:
        return defaultdict(
            Counter, {document: Counter(map(name_key, names)) for document, names in self.members.items()}
        )

    def is_the_set_of(self, correction: Correction) -> bool:
        present = sum(any(name_key(name) in keys for keys in self.keys.values()) for name in correction.siblings)
        return present > 0 and present >= len(correction.siblings) / 2


@dataclass(eq=False)
class Entry:
    """One member in one document. Those of one group make an item."""

    item: Item
    member: Member
    group: Hashable

    def __post_init__(self) -> None:
        self.key = name_key(self.item.name)  # as the document has it, whatever it is renamed to
        self.document = self.item.evidence[0].document


@dataclass
class Outcome:
    entries: list[Entry]
    applied: list[Corrected] = field(default_factory=list)
    untested: dict[Key, str] = field(default_factory=dict)  # added items, which a condition cannot judge
    latest: int = 0  # the id of the last correction that there was

    def note_in(self, answer: Answer, subject: Subject) -> None:
        """The trace gets what a new correction needs to know of the tally."""
        siblings = {name: own[:: len(own) // SIBLINGS_KEPT + 1] for name, own in subject.members.items()}
        answer.corrections = self.applied
        answer.trace["set"] = {
            "noun": subject.noun,
            "siblings": siblings,
            "narrowing": subject.narrowing,
            "is_distinct": subject.is_distinct,
            "latest_correction": self.latest,
        }
        if self.untested:
            message = f"You added {'; '.join(self.untested.values())} to this set. It was not tested against the"
            answer.warnings.append(
                Caveat("missing_values", f"{message} condition, and is left out. Add it here if it belongs.")
            )


def bare_entry(item: Item, group: Hashable) -> Entry:
    """For an item that stands in no series, and so has no fields to compute on."""
    return Entry(item, Member(Tree([Block("paragraph", "")]), item.name, 0, 1, described=False), group)


def corrected(entries: Sequence[Entry], subject: Subject, corpus: Corpus) -> Outcome:
    """With one entry for each item."""
    outcome = Outcome(list(entries))
    for correction in corpus.corrections():
        outcome.latest = correction.id
        is_related = subject.is_the_set_of(correction) or correction.noun == subject.noun
        if is_related and _ACTIONS[correction.action](correction, outcome, subject, corpus):
            outcome.applied.append(Corrected(correction.id, correction.message))
    groups: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in outcome.entries:
        groups[entry.group].append(entry)
    outcome.entries = [_folded(*group) for group in groups.values()]
    return outcome


def _exclude(correction: Correction, outcome: Outcome, subject: Subject, corpus: Corpus) -> bool:
    if not set(correction.narrowing) <= set(subject.narrowing):
        return False
    for name in correction.item[0].names:
        outcome.untested.pop(name_key(name), None)
    found = _found(correction.item, outcome, subject, corpus)
    merged = {entry.group for entry in found if "merged" in (entry.item.correction or "")}
    outcome.entries = [entry for entry in outcome.entries if entry not in found and entry.group not in merged]
    return bool(found)


def _rename(correction: Correction, outcome: Outcome, subject: Subject, corpus: Corpus) -> bool:
    for entry in (found := _found(correction.item, outcome, subject, corpus)):
        _give_name(entry, correction.name, "renamed")
    return bool(found)


def _merge(correction: Correction, outcome: Outcome, subject: Subject, corpus: Corpus) -> bool:
    first = _found(correction.item, outcome, subject, corpus)
    others = [entry for entry in _found(correction.merged, outcome, subject, corpus) if entry not in first]
    rest = [entry for entry in outcome.entries if entry not in others]
    if first and others:
        _mark(first[0].item, "merged")
        outcome.entries = rest + others  # behind the one whose name and values the item keeps
    elif others and others[0].member.described:  # the item has the first one's values, which fail the condition
        outcome.entries = rest
    for entry in others:
        entry.group = (first or others)[0].group
        if not first:  # a bare name meets a condition wherever one of its mentions does
            _give_name(entry, correction.name, "merged")
    return bool(others)


def _add(correction: Correction, outcome: Outcome, subject: Subject, corpus: Corpus) -> bool:
    (anchor,), key = correction.item, name_key(correction.name)
    document = next(own for own in corpus.documents.values() if own.digest == anchor.digest)
    is_there = any(
        e.key == key and (anchor.is_only or any(map(anchor.is_at, e.item.evidence))) for e in outcome.entries
    )
    if is_there or not (subject.is_the_set_of(correction) or document.name not in subject.members):
        return False
    if not set(subject.narrowing) <= set(correction.narrowing):
        if key not in subject.keys[document.name]:
            outcome.untested[key] = f"“{correction.name}”"
        return False
    entry = _added(correction, document, subject, corpus)
    _mark(entry.item, "added")
    outcome.untested.pop(key, None)
    outcome.entries.append(entry)
    return True


def _added(correction: Correction, document: Document, subject: Subject, corpus: Corpus) -> Entry:
    """It has the fields of its row or section, unless its name only occurs in another member's."""
    (anchor,), name, group = correction.item, correction.name, ("added", correction.id)
    tree, members = tree_of(corpus, document.id), subject.members.get(document.name, [])
    if not (place := find_quote(anchor.quote, tree.blocks, anchor.page)):
        return bare_entry(Item(name, evidence=[Citation(document.name, anchor.page, "")]), group)
    block, is_member = tree.blocks[place[0]], name_key(name) in subject.keys[document.name]
    if block.kind in ("row", "heading", "item") and (is_member or not any(own in block.text for own in members)):
        member = Member(tree, name, place[0], tree.ends[place[0]])
        return Entry(item_of([(document.id, member)], corpus), member, group)
    return bare_entry(Item(name, evidence=[corpus.cite(document.id, *place)]), group)


_ACTIONS = {"exclude": _exclude, "rename": _rename, "merge": _merge, "add": _add}


def _found(anchors: Sequence[Anchor], outcome: Outcome, subject: Subject, corpus: Corpus) -> list[Entry]:
    """By name; and by quote too, where a document has several of that name and only one was meant."""
    names, found = {document.digest: document.name for document in corpus.documents.values()}, []
    for anchor in anchors:
        keys, document = set(map(name_key, anchor.names)), names.get(anchor.digest)
        named = [entry for entry in outcome.entries if entry.key in keys and entry.document == document]
        quoted = [entry for entry in named if any(map(anchor.is_at, entry.item.evidence))]
        single = [entry for entry in named if subject.keys[entry.document][entry.key] < 2]
        found += named if anchor.is_only else (quoted + single)[:1]
    return found


def _folded(first: Entry, *others: Entry) -> Entry:
    item = first.item
    for other in (entry.item for entry in others):
        item.aliases = [
            name for name in dict.fromkeys([*item.aliases, other.name, *other.aliases]) if name != item.name
        ]
        places = {own.place for own in item.evidence} if item.correction is None else set()
        item.evidence += [own for own in other.evidence if own.place not in places]
    return first


def own_names(item: Item) -> list[str]:
    """As the document has them. The aliases always are, and the name is unless the user gave it."""
    return item.aliases if "renamed" in (item.correction or "") else [item.name, *item.aliases]


def _give_name(entry: Entry, name: str, mark: str) -> None:
    item = entry.item
    item.name, item.aliases, entry.member = name, own_names(item), replace(entry.member, name=name)
    _mark(item, mark)


def _mark(item: Item, mark: str) -> None:
    item.correction = ", ".join(dict.fromkeys([*(item.correction or mark).split(", "), mark]))
