"""All the spots that can be pointed at in one document, indexed by trait.

A choice among them is a mask: an integer with one bit for each spot.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from doctally.reading.blocks import FURNITURE, Block
from doctally.records.model import RecordSet
from doctally.records.pointing.spots import Spot, cells_in, occurrences, spots_of_name, words_in
from doctally.records.pointing.traits import Trait, form_of, traits_of_block, traits_of_words
from doctally.records.tree import Tree
from doctally.text.words import sentence_ranges

_CAPITALISED = re.compile(r"\b[^\W\d_a-z](?:\.|[\w&'’-]*)(?: (?:(?:of|de|van|von|&) )?[^\W\d_a-z](?:\.|[\w&'’-]*))*")


class Pool:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.spots: list[Spot] = []
        self.traits: list[set[Trait]] = []
        self.names: dict[Spot, str] = {}  # where "Lee" stands for "Ann Lee"
        self.described_by: dict[Trait, str] = {}  # the words over a stored set
        self._bits: dict[Spot, int] = {}
        self._in_block: dict[int, list[int]] = defaultdict(list)
        self._holders: dict[Trait, list[int]] = defaultdict(list)
        self._masks: dict[Trait, int] = {}

    def add(self, spot: Spot, *traits: Trait) -> None:
        if spot not in self._bits:
            self._bits[spot] = len(self.spots)
            self._in_block[spot.block].append(len(self.spots))
            self.spots.append(spot)
            self.traits.append(set())
            traits = (*traits, *self._own_traits(spot))
        bit = self._bits[spot]
        for trait in traits:
            self._holders[trait].append(bit)
            self._masks.pop(trait, None)
        self.traits[bit].update(traits)

    def with_trait(self, trait: Trait) -> int:
        """Return the mask of the spots with a trait. For a negated trait it is negative, and can only narrow others."""
        if trait.negated:
            return ~self.with_trait(trait._replace(negated=False))
        if trait not in self._masks:
            self._masks[trait] = self._mask(self._holders.get(trait, []))
        return self._masks[trait]

    def mask_of(self, spots: Iterable[Spot]) -> int:
        return self._mask(self._bits[spot] for spot in spots if spot in self._bits)

    def spots_in(self, mask: int) -> list[Spot]:
        return sorted(self.spots[bit] for bit in bits_of(mask))

    def around(self, spot: Spot) -> int:
        """Return all that a click on the spot may mean, as a word may stand for its name, its cell or its sentence."""
        near = (self.spots[bit] for bit in self._in_block.get(spot.block, []))
        return self.mask_of(one for one in near if one.start <= spot.start and spot.end <= one.end)

    def overlapping(self, spots: Iterable[Spot]) -> int:
        pairs = ((spot, bit) for spot in spots for bit in self._in_block.get(spot.block, []))
        return self._mask(bit for spot, bit in pairs if spot.overlaps(self.spots[bit]))

    def beside(self, example: int) -> int:
        """Return all spots but running headers and contents pages, which count only if the example is in one."""
        kinds = {self.tree.blocks[spot.block].kind for spot in self.spots_in(example)}
        furniture = (Trait("furniture", kind) for kind in FURNITURE if kind not in kinds)
        return (1 << len(self.spots)) - 1 - sum(map(self.with_trait, furniture))

    def _own_traits(self, spot: Spot) -> set[Trait]:
        kind = self.tree.blocks[spot.block].kind
        traits = traits_of_words(self.tree, spot) if spot.end else traits_of_block(self.tree, spot.block)
        return traits | ({Trait("furniture", kind)} if kind in FURNITURE else set())

    def _source(self, found: RecordSet) -> Trait:
        trait = Trait("entities" if found.tag else "set", found.title, None if found.tag else found.id)
        self.described_by[trait] = f"{found.label} {found.heading} {found.introduction[-120:]}"
        return trait

    def _mask(self, bits: Iterable[int]) -> int:
        packed = bytearray(len(self.spots) // 8 + 1)
        for bit in bits:
            packed[bit // 8] |= 1 << bit % 8
        return int.from_bytes(packed, "little")


def bits_of(mask: int) -> list[int]:
    return [found.start() for found in re.finditer("1", f"{mask:b}"[::-1])]


class BlockPool(Pool):
    """A pool of whole blocks."""

    def __init__(self, tree: Tree, sets: Sequence[RecordSet]) -> None:
        super().__init__(tree)
        for position, block in enumerate(tree.blocks):
            if block.text.strip() and not block.continues:
                self.add(Spot(position))
        for found in (one for one in sets if one.shape != "headers"):
            source = self._source(found)
            for record in found.records:
                if not record.is_mention and Spot(record.block) in self._bits:
                    self.add(Spot(record.block), source)


class WordPool(Pool):
    """A pool of the stretches of words that may be a thing. They may overlap."""

    def __init__(self, tree: Tree, sets: Sequence[RecordSet]) -> None:
        super().__init__(tree)
        for position, block in enumerate(tree.blocks):
            for source, start, end in _stretches(block):
                self.add(Spot(position, start, end), source)
        for found in sets:
            source = self._source(found)
            for record in (one for one in found.records if one.is_mention or found.shape == "headers"):
                for spot in spots_of_name(record, tree.blocks):
                    self.add(spot, source)
                    if found.tag:
                        self.names[spot] = record.name

    def add_same_words(self, spot: Spot) -> None:
        words = spot.text_in(self.tree.blocks)
        self.add(spot, source := Trait("same words", words))
        for position, block in enumerate(self.tree.blocks):
            for span in occurrences(words, block.text):
                self.add(Spot(position, *span), source)


def _stretches(block: Block) -> Iterator[tuple[Trait, int, int]]:
    text, cells = block.text, [(start, end) for _, start, end in cells_in(block)]
    yield from ((Trait("cells"), *cell) for cell in cells if text[slice(*cell)].strip())
    yield from ((Trait("names"), *found.span()) for found in _CAPITALISED.finditer(text, len(block.marker)))
    for start, end in words_in(text):
        if any(map(str.isdigit, text[start:end])):
            yield Trait("figures", form_of(text[start:end])), start, end
    if not cells:
        yield from ((Trait("sentences"), *span) for span in sentence_ranges(text) if text[slice(*span)].strip())
        if block.label and block.value:
            yield Trait("values"), (start := text.rfind(block.value)), start + len(block.value)
