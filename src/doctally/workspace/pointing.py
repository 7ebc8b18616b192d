"""One user's pointing for one question: the marks in each document, and each step back."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from doctally.errors import DoctallyError
from doctally.records import RecordSet, Tree, name_key
from doctally.records import pointing as likeness
from doctally.records.pointing import BlockPool, Marks, Pool, Spot, Trait, WordPool
from doctally.store.records import Document
from doctally.text.terms import terms
from doctally.text.words import shortened
from doctally.workspace.workspace import Workspace

MAX_DOCUMENTS = 30  # that are searched for the like at one click
Way = Literal["wider", "narrower", "other"]
_OFFERS: dict[Way, str] = {"wider": "Mark all {}", "narrower": "Keep only {}", "other": "Instead, mark {}"}
ELSEWHERE = "the like in the other documents"
ADVICE = "Click a mark to drop it, or a missed one to add it."


@dataclass
class Opened:
    """A document as it was when the user opened it."""

    tree: Tree
    sets: list[RecordSet]

    @cached_property
    def lines(self) -> BlockPool:
        return BlockPool(self.tree, self.sets)

    @cached_property
    def words(self) -> WordPool:
        return WordPool(self.tree, self.sets)


class Layer(NamedTuple):
    """The marks of one document on either whole blocks or words. Rules for the two are learnt apart."""

    digest: str
    is_of_words: bool


@dataclass(frozen=True)
class Step:
    marks: dict[Layer, Marks] = field(default_factory=dict)
    once: bool = False  # things of one name count once
    rule: str = ""  # by which the step added or dropped others
    instead: "Step | None" = None  # had the click meant only that one thing; or the like too, where it meant only that


@dataclass(frozen=True)
class Extent:
    """An offer to mark more things, fewer things or other things that are also like the examples."""

    way: Way
    count: int
    offer: str  # such as "Keep only 3 under “Stores”"
    effect: str  # such as "drops “Lock the gate” and others"
    step: Step


class Pointing:
    def __init__(self, workspace: Workspace, question: str, documents: Sequence[Document]) -> None:
        self._workspace, self._asked = workspace, set(terms(question))
        self.documents = {document.digest: document for document in documents}
        self._opened: dict[str, Opened] = {}
        self._steps = [Step()]
        self.one_by_one = False  # a click adds or drops nothing else

    @property
    def step(self) -> Step:
        return self._steps[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._steps) > 1

    def opened(self, digest: str) -> Opened:
        if digest not in self._opened:
            if not (document := self._workspace.with_digest(digest)):
                raise DoctallyError(f"{self.documents[digest].name} has been removed from the library, or replaced.")
            with self._workspace.corpus([document.name]) as corpus:
                catalogue = corpus.catalogue(next(iter(corpus.documents)))
                blocks = catalogue.blocks(range(catalogue.overview.block_count))
                sets = catalogue.sets(range(1, len(catalogue.overview.outline)))
            self._opened[digest] = Opened(Tree(blocks), sets)
        return self._opened[digest]

    def marked(self, step: Step | None = None) -> dict[str, dict[Spot, str]]:
        """Return the name of each marked thing, by document and spot."""
        found: dict[str, dict[Spot, str]] = {}
        for layer, marks in (step or self.step).marks.items():
            pool = self._pool(layer)
            names = likeness.names_of(pool.tree, pool.spots_in(marks.marked))
            found.setdefault(layer.digest, {}).update({at: pool.names.get(at, name) for at, name in names.items()})
        return {digest: dict(sorted(found[digest].items())) for digest in self.documents if found.get(digest)}

    def count(self, step: Step | None = None) -> int:
        step = step or self.step
        if not step.once:
            return sum(marks.marked.bit_count() for marks in step.marks.values())
        return len({name_key(name) for names in self.marked(step).values() for name in names.values()})

    def last_step_in_words(self) -> str:
        if not self.can_undo or not (count := self.count()):
            return ""
        change, rule = count - self.count(self._steps[-2]), self.step.rule
        if not rule:
            return f"{'Added' if change > 0 else 'Dropped'} {abs(change):,}. {ADVICE}" if change else ADVICE
        if not change:
            return f"That made no difference to the number: {rule}."
        if change < 0:
            return f"Dropped {-change:,}. Left: {rule}."
        return f"Added {change:,}: {rule}. {ADVICE}" if change == count else f"Added {change:,}: {rule}."

    def add(self, digest: str, spot: Spot) -> None:
        """Mark a spot and all that are like it. A word next to the words that were clicked last is joined to those."""
        layer = Layer(digest, bool(spot.end))
        pool = self._pool(layer)
        if self._marks(layer).marked & pool.overlapping([spot]):  # an earlier click has brought it in meanwhile
            return
        if isinstance(pool, WordPool):
            if longer := self._joined(layer, spot):
                spot = longer
                self._steps.pop()
            pool.add_same_words(spot)
        pool.add(spot)
        is_first = not self.count()
        change = likeness.added(pool, self._marks(layer), spot, self._asked)
        once = any(one.sort in ("entities", "names") for one in change.rule) if is_first else self.step.once
        self._take(layer, change.marks, change.rule, change.alone, once)

    def drop(self, digest: str, spot: Spot) -> None:
        """Unmark a spot and all that differ from the examples as it does. A name that counts once goes everywhere."""
        layer, names = Layer(digest, bool(spot.end)), self.marked().get(digest, {})
        if spot in names:
            key = name_key(names[spot])
            spots = [at for at, name in names.items() if at == spot or (self.step.once and name_key(name) == key)]
            change = likeness.dropped(self._pool(layer), self._marks(layer), spots, self._asked)
            self._take(layer, change.marks, change.rule, change.alone, self.step.once)

    def extents(self, digest: str, is_of_words: bool) -> list[Extent]:
        """List the offers: the wider ones first, then the narrower ones, each starting with the smallest change."""
        layer = Layer(digest, is_of_words)
        if not (marks := self._marks(layer)).examples:
            return []
        pool, found = self._pool(layer), []
        for rule in likeness.other_extents(pool, marks, self._asked):
            changed = self.step.marks | {layer: replace(marks, marked=rule.found)}
            step = Step(changed, self.step.once, likeness.in_words(rule.traits))
            changes = {"adds": rule.found & ~marks.marked, "drops": marks.marked & ~rule.found}
            way: Way = "wider" if not changes["drops"] else "narrower" if not changes["adds"] else "other"
            total = self.count(step)
            offer = _OFFERS[way].format(f"{total:,} {likeness.place_in_words(pool, rule.found)}")
            effect = "; ".join(f"{verb} {_first_of(pool, mask)}" for verb, mask in changes.items() if mask)
            found.append(Extent(way, total, offer, effect, step))
        count = self.count()
        return sorted(found, key=lambda one: (one.way != "wider", one.way == "other", abs(one.count - count)))

    def unmarked_documents(self) -> list[str]:
        """List the documents that `look_elsewhere` would search. It is empty if they are too many, or just searched."""
        others = [digest for digest in self.documents if not any(self._marks(one).marked for one in _layers(digest))]
        return others if len(others) <= MAX_DOCUMENTS and self.step.rule != ELSEWHERE else []

    def look_elsewhere(self, digest: str) -> None:
        """Mark the like of this document's marks in those that have none."""
        marks, others = dict(self.step.marks), self.unmarked_documents()
        for layer in (one for one in _layers(digest) if self._marks(one).marked):
            layers = [layer._replace(digest=other) for other in others]
            finds = likeness.found_elsewhere(self._pool(layer), marks[layer], self._asked, [*map(self._pool, layers)])
            marks |= {other: Marks(found) for other, found in zip(layers, finds)}
        self.go_to(Step(marks, self.step.once, ELSEWHERE))

    def start_from(self, marked: dict[str, dict[Spot, str]], once: bool) -> None:
        """Replace the marks. Given ones are nearly right, so from here on a click changes only one thing."""
        self.one_by_one, marks = bool(marked), {}
        for digest, names in marked.items():
            for layer in _layers(digest):
                if spots := [spot for spot in names if bool(spot.end) == layer.is_of_words]:
                    pool = self._pool(layer)
                    for spot in spots:
                        pool.add(spot)
                    pool.names |= {spot: names[spot] for spot in spots}
                    marks[layer] = Marks(pool.mask_of(spots))
        self.go_to(Step(marks, once))

    def count_once(self, once: bool) -> None:
        self.go_to(Step(self.step.marks, once))

    def go_to(self, step: Step) -> None:
        self._steps.append(step)

    def switch(self) -> None:
        """Switch the last click, and the next ones, between "only that one" and "all that are like it"."""
        if other := self.step.instead:
            self._steps[-1] = replace(other, instead=replace(self.step, instead=None))
            self.one_by_one = not self.one_by_one

    def undo(self) -> None:
        del self._steps[max(len(self._steps) - 1, 1) :]

    def _pool(self, layer: Layer) -> Pool:
        opened = self.opened(layer.digest)
        return opened.words if layer.is_of_words else opened.lines

    def _marks(self, layer: Layer) -> Marks:
        return self.step.marks.get(layer, Marks())

    def _take(self, layer: Layer, marks: Marks, rule: Sequence[Trait], alone: Marks, once: bool) -> None:
        with_the_like = Step(self.step.marks | {layer: marks}, once, likeness.in_words(rule))
        by_itself = Step(self.step.marks | {layer: alone}, once)
        if alone.marked == marks.marked:
            self.go_to(replace(with_the_like, rule=""))
        elif self.one_by_one:
            self.go_to(replace(by_itself, instead=with_the_like))
        else:
            self.go_to(replace(with_the_like, instead=by_itself))

    def _joined(self, layer: Layer, word: Spot) -> Spot | None:
        """Join a word to the words that the last click marked, if only a space is between them."""
        marks, pool = self._marks(layer), self._pool(layer)
        if not self.can_undo or len(marks.examples) <= len(self._steps[-2].marks.get(layer, Marks()).examples):
            return None
        for last in pool.spots_in(marks.marked & pool.around(marks.examples[-1])):
            first, second = sorted([last, word])
            if last.block == word.block and pool.tree.blocks[word.block].text[first.end : second.start].isspace():
                return Spot(word.block, first.start, second.end)
        return None


def _first_of(pool: Pool, mask: int) -> str:
    first, *others = pool.spots_in(mask)
    return f"“{shortened(first.text_in(pool.tree.blocks), 30)}”" + " and others" * bool(others)


def _layers(digest: str) -> tuple[Layer, Layer]:
    return Layer(digest, False), Layer(digest, True)
