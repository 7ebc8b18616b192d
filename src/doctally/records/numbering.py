"""Series that are held together by their numbers, whatever the style and depth of each member."""

import re
from collections import defaultdict
from collections.abc import Iterator

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.records.members import Series, members_until_next, series_at
from doctally.records.naming import NUMBERED
from doctally.records.siblings import Run
from doctally.records.tree import ASIDES, Tree
from doctally.text.dates import month_of

_ORDINAL = re.compile(r"[(\[]?(\d{1,3}|[A-Za-z]|[ivx]{2,5}|[IVX]{2,5})(?:[.)\]]+|(?<=\d))(?:\s|$)")
_RESTARTING = ("section", "step", "item", "question", "task")
_PROMINENCE = {"heading": 2, "caption": 2, "group": 1}
_ALIKE_IN_ALL = 4  # the highest `_likeness`


def ordinals_of(block: Block) -> dict[str, int]:
    """Return the value of the block's number in each way of counting: "i" is 1 as a numeral, and 9 as a letter."""
    if nested := re.match(r"((?:\d{1,2}\.)+)(\d{1,2})\b", block.marker):
        return {nested[1]: int(nested[2])}
    found = _ORDINAL.match(block.marker or block.text)
    if not found or (found[0].strip().isdigit() and block.kind not in ("heading", "item", "row", "group")):
        return {}
    return cues.counter_values(found[1])


def sequences(tree: Tree) -> Iterator[Run]:
    """Yield blocks numbered 1, 2, 3 or a, b, c. Each block joins the likeliest list that is waiting for its number."""
    chains: list[list[int]] = []
    waiting: dict[tuple[str, int], list[list[int]]] = defaultdict(list)
    for position, block in enumerate(tree.blocks):
        if block.kind in (*ASIDES, "table", "row", "reference") or block.continues:
            continue
        for way, value in ordinals_of(block).items():
            if value == 1:
                chains.append(chain := [])
            elif rivals := waiting[way, value]:
                chain = _likeliest(tree, rivals, block)
                rivals.remove(chain)
            else:
                continue
            chain.append(position)
            waiting[way, value + 1].append(chain)
    for chain in chains:
        first = tree.blocks[chain[0]]
        styles = {(tree.blocks[p].kind, tree.blocks[p].parent, tree.blocks[p].bold) for p in chain}
        are_siblings = len(styles) == 1 and first.kind in ("heading", "item")
        if len(chain) > (1 if first.bold else 2) and not are_siblings:
            series = series_at("sequence", members_until_next(tree, chain, tree.introduction(chain[0])))
            yield Run(series, ("numbered titles", round(first.size)) if first.bold else None)


def _likeliest(tree: Tree, rivals: list[list[int]], block: Block) -> list[int]:
    """Pick the latest of the lists that fit best. As old lists pile up, a perfect fit ends the search early."""
    perfect = next((rival for rival in reversed(rivals) if _fit(tree, rival, block) == _ALIKE_IN_ALL), None)
    return perfect or max(reversed(rivals), key=lambda rival: _fit(tree, rival, block))


def _fit(tree: Tree, chain: list[int], block: Block) -> int:
    """Compare a block with both ends of a list, since the last member alone may have been misread."""
    return max(_likeness(tree.blocks[chain[0]], block), _likeness(tree.blocks[chain[-1]], block))


def _likeness(one: Block, other: Block) -> int:
    same_marks = cues.marker_family(one.marker) == cues.marker_family(other.marker)
    return 2 * same_marks + (one.kind == other.kind) + (round(one.size) == round(other.size))


def numbered_series(tree: Tree) -> Iterator[Series]:
    """Yield the series of blocks that start with a word and a number, such as "Annex A" or "Figure 3"."""
    by_word: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, block in enumerate(tree.blocks):
        if block.kind in (*ASIDES, "row", "table") or block.continues:
            continue
        found = NUMBERED.match(block.body.title() if block.kind == "caption" else re.sub(r"^\d+ ", "", block.body))
        if found and not month_of(found[1]) and found[1].lower() != "page":
            word = re.sub(r"^fig$", "figure", found[1].lower())
            for name in dict.fromkeys([word, word.split()[-1]]):
                by_word[name].append((position, f"{word} {found[2]}"))
    for word, places in by_word.items():
        kept = [position for position, _ in places] if word in _RESTARTING else _once_each(tree, word, places)
        if len(kept) > 1 or tree.blocks[kept[0]].kind in _PROMINENCE:
            yield series_at("numbered", members_until_next(tree, kept), word)


def _once_each(tree: Tree, word: str, places: list[tuple[int, str]]) -> list[int]:
    """Keep the most prominent block of each number, since a list of annexes names them before they come."""
    by_number: dict[str, list[int]] = defaultdict(list)
    for position, number in places:
        by_number[number].append(position)
    unique = cues.is_caption(f"{word} 1:") or cues.division_of(f"{word} 1")
    kept: list[int] = []
    for positions in by_number.values():
        ranks = [_PROMINENCE.get(tree.blocks[position].kind, 0) for position in positions]
        best = [position for position, rank in zip(positions, ranks) if rank == max(ranks)]
        kept += best[:1] if unique else best
    return sorted(kept)
