"""What is kept of a set that the user pointed at: the text of its things, by which they are found again."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from doctally.reading.blocks import FURNITURE, Block
from doctally.records.pointing.building import names_of
from doctally.records.pointing.spots import Spot, occurrences
from doctally.records.pointing.traits import traits_of_block
from doctally.records.tree import Tree

IN_AN_EARLIER_VERSION = " in an earlier version"  # how the title of a set ends that was carried to a new one


class Anchor(NamedTuple):
    name: str
    text: str  # of its block
    spot: Spot
    page: int | None


@dataclass(frozen=True)
class Pointed:
    id: str
    noun: str
    anchors: list[Anchor]
    is_carried: bool = False  # from an earlier version of the document

    @property
    def title(self) -> str:
        return f"{self.noun} that you pointed at{IN_AN_EARLIER_VERSION * self.is_carried}"

    def found_in(self, blocks: Sequence[Block]) -> dict[Spot, str]:
        """The names of those that the document has, as it is read now."""
        by_text: dict[str, list[int]] = defaultdict(list)
        for position, block in enumerate(blocks):
            by_text[block.text].append(position)
        found: dict[Spot, str] = {}
        for anchor in self.anchors:
            twins = [anchor.spot._replace(block=position) for position in by_text.get(anchor.text, [])]
            if spot := _nearest(anchor, twins, found, blocks):
                found[spot] = anchor.name
        for anchor in (one for one in self.anchors if one.text not in by_text):
            if spot := _nearest(anchor, _namesakes(anchor, blocks), found, blocks):
                found[spot] = anchor.name
        return found


def anchors_of(blocks: Sequence[Block], names: Mapping[Spot, str]) -> list[Anchor]:
    return [Anchor(names[spot], blocks[spot.block].text, spot, blocks[spot.block].page) for spot in sorted(names)]


def carried(pointed: Pointed, old: Sequence[Block], new: Sequence[Block]) -> Pointed:
    """Into a new version. Its new blocks join where they have all that told the marked ones from the rest."""
    before, old_texts = pointed.found_in(old), {block.text for block in old}
    names = pointed.found_in(new)
    # A thing that has gone must not be taken for a namesake that the user left unmarked.
    unmarked = old_texts - {old[spot.block].text for spot in before}
    names = {at: name for at, name in names.items() if new[at.block].text not in unmarked}
    if positions := [spot.block for spot in names if not spot.end]:
        tree = Tree(new)
        traits = {at: traits_of_block(tree, at) for at, block in enumerate(new) if block.text and not block.continues}
        shared = set.intersection(*(traits.get(at, set()) for at in positions))
        shared = {trait for trait in shared if trait.sort != "page"}
        alike = [at for at, own in traits.items() if shared <= own and Spot(at) not in names]
        if not any(new[at].text in old_texts for at in alike):
            names = names_of(tree, [*names, *map(Spot, alike)]) | names
    return replace(pointed, anchors=anchors_of(new, names), is_carried=True)


def _namesakes(anchor: Anchor, blocks: Sequence[Block]) -> list[Spot]:
    """For a block that has changed: the same words, or a block that opens with its name."""
    body = [(position, block) for position, block in enumerate(blocks) if block.kind not in FURNITURE]
    if anchor.spot.end:
        words = anchor.text[anchor.spot.start : anchor.spot.end]
        return [Spot(position, *span) for position, block in body for span in occurrences(words, block.text)]
    name = anchor.name.removesuffix("…")
    offset = max(anchor.text.replace(" | ", " ").find(name), 0)
    starts = ((position, occurrences(name, block.text.replace(" | ", " "))) for position, block in body)
    return [Spot(position) for position, spans in starts if any(abs(start - offset) < 4 for start, _ in spans)]


def _nearest(anchor: Anchor, spots: Sequence[Spot], taken: Mapping[Spot, str], blocks: Sequence[Block]) -> Spot | None:
    def distance(spot: Spot) -> tuple[bool, int]:
        return blocks[spot.block].page != anchor.page, abs(spot.block - anchor.spot.block)

    at = bisect_left(spots, anchor.spot)
    if anchor.spot in spots[at : at + 1] and anchor.spot not in taken:
        return anchor.spot
    return min((spot for spot in spots if spot not in taken), key=distance, default=None)
