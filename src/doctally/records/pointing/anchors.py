"""What is kept of a set that the user pointed at: the text of its things, by which they are found again."""

import re
from bisect import bisect_left, bisect_right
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
_WORD = re.compile(r"[^\W_]+")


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
        """Find the marked things in the document as it is read now, and return their names by spot."""
        by_text: dict[str, list[int]] = defaultdict(list)
        for position, block in enumerate(blocks):
            by_text[block.text].append(position)
        unchanged: dict[tuple[str, int, int], list[Anchor]] = defaultdict(list)
        changed: dict[tuple[str, int | None], list[Anchor]] = defaultdict(list)
        for anchor in self.anchors:
            if anchor.text in by_text:
                unchanged[anchor.text, anchor.spot.start, anchor.spot.end].append(anchor)
            else:
                changed[_known_by(anchor)].append(anchor)
        found: dict[Spot, str] = {}
        for (text, start, end), anchors in unchanged.items():
            found |= _placed(anchors, [Spot(position, start, end) for position in by_text[text]], blocks)
        by_word = _positions_by_word(blocks) if changed else {}
        for (words, offset), anchors in changed.items():
            free = [spot for spot in _namesakes(words, offset, blocks, by_word) if spot not in found]
            found |= _placed(anchors, free, blocks)
        return found


def anchors_of(blocks: Sequence[Block], names: Mapping[Spot, str]) -> list[Anchor]:
    return [Anchor(names[spot], blocks[spot.block].text, spot, blocks[spot.block].page) for spot in sorted(names)]


def carried(pointed: Pointed, old: Sequence[Block], new: Sequence[Block]) -> Pointed:
    """Move a set to a new version of its document.

    A new block joins the set if it has all the traits that told the marked blocks from the rest.
    """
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
        alike = [at for at, of_block in traits.items() if shared <= of_block and Spot(at) not in names]
        if not any(new[at].text in old_texts for at in alike):
            names = names_of(tree, [*names, *map(Spot, alike)]) | names
    return replace(pointed, anchors=anchors_of(new, names), is_carried=True)


def _known_by(anchor: Anchor) -> tuple[str, int | None]:
    """Return what to search for when an anchor's block has changed.

    For marked words, that is those words. For a whole block, it is its name and where that stood in the block.
    """
    if anchor.spot.end:
        return anchor.text[anchor.spot.start : anchor.spot.end], None
    name = anchor.name.removesuffix("…")
    return name, max(anchor.text.replace(" | ", " ").find(name), 0)


def _positions_by_word(blocks: Sequence[Block]) -> dict[str, list[int]]:
    by_word: dict[str, list[int]] = defaultdict(list)
    for position, block in enumerate(blocks):
        for word in set(_WORD.findall(block.text)) if block.kind not in FURNITURE else ():
            by_word[word].append(position)
    return by_word


def _namesakes(words: str, offset: int | None, blocks: Sequence[Block], by_word: Mapping[str, list[int]]) -> list[Spot]:
    """Find the spots that have these words. Only the blocks with the rarest of the words are searched."""
    positions = min((by_word.get(word, []) for word in _WORD.findall(words)), key=len, default=[])
    if offset is None:
        return [Spot(position, *span) for position in positions for span in occurrences(words, blocks[position].text)]
    starts = ((position, occurrences(words, blocks[position].text.replace(" | ", " "))) for position in positions)
    return [Spot(position) for position, spans in starts if any(abs(start - offset) < 4 for start, _ in spans)]


def _placed(anchors: Sequence[Anchor], spots: Sequence[Spot], blocks: Sequence[Block]) -> dict[Spot, str]:
    """Give each anchor the nearest free spot, as long as any is left."""
    free = sorted(spots)
    return {free.pop(_nearest(anchor, free, blocks)): anchor.name for anchor in anchors[: len(spots)]}


def _nearest(anchor: Anchor, spots: Sequence[Spot], blocks: Sequence[Block]) -> int:
    """Return the index of the sorted spot that is nearest to where the anchor stood, on its old page if possible."""

    def page_of(spot: Spot) -> int:
        return blocks[spot.block].page or 0

    def distance(at: int) -> tuple[bool, bool, int]:
        return page_of(spots[at]) != page, spots[at] != anchor.spot, abs(spots[at].block - anchor.spot.block)

    page, after = anchor.page or 0, bisect_left(spots, anchor.spot)
    on_its_page = bisect_left(spots, page, key=page_of), bisect_right(spots, page, key=page_of) - 1
    return min((at for at in sorted({after - 1, after, *on_its_page}) if 0 <= at < len(spots)), key=distance)
