"""Series of neighbours under one parent: headings, list items, labelled entries, lines and paragraphs."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.records.members import Member, Series, members_at, members_until_next, series_at
from doctally.records.model import Shape
from doctally.records.naming import name_of
from doctally.records.tree import Tree

SHORT_LINE = 16  # words; a longer paragraph is prose
MAX_PARAGRAPHS = 30  # in a list without markers
STOCK_SECTION = re.compile(
    r"(?i)(?:\d+ )?(?:introduction|overview|background|(?:executive )?summary|conclusions?|next steps|references"
    r"|abstract|contacts?(?: us)?|(?:table of )?contents|acknowledge?ments?|agenda|outline|thank.*|questions\??|notes?)"
)


class Run(NamedTuple):
    series: Series
    signature: Hashable  # equal for runs elsewhere that may be more of the same; None where there can be none
    likeness: Hashable = None  # a looser signature


class Look(NamedTuple):
    shape: Shape
    style: Hashable = None


def look_of(block: Block) -> Look | None:
    family = cues.marker_family(block.marker) if block.marker else ""
    if block.kind == "heading":
        return Look("headings", (round(block.size) or block.level, block.bold, family, cues.division_of(block.text)))
    if block.kind == "item":
        return Look("items", (block.level * ("1.1" not in family), family))
    if block.kind == "paragraph" and block.label:
        return Look("lines", "led")
    if block.kind == "paragraph" and (block.bold or _is_short(block)) and not block.text.endswith(":"):
        return Look("lines", (round(block.size), block.bold))
    return {"field": Look("fields"), "reference": Look("references")}.get(block.kind)


def sibling_runs(tree: Tree) -> Iterator[Run]:
    for children in list(tree.children.values()):
        for look, positions in _alike(tree, children):
            if len(positions) > 1 or look.shape in ("headings", "items") or tree.blocks[positions[0]].bold:
                members = members_at(tree, positions, tree.introduction(positions[0]))
                is_outer_list = look.shape == "items" and tree.blocks[positions[0]].level == 1
                yield Run(series_at(look.shape, members), look, "items" if is_outer_list else None)
                for selection, kept in _selections(tree, look.shape, members):
                    if 1 < len(kept) < len(members) or (kept and selection == "with details"):
                        yield Run(series_at(look.shape, kept, selection=selection), (look, selection))
                if look.shape == "fields" and all(tree.labels[tree.blocks[p].label] == 1 for p in positions):
                    yield Run(series_at("values", [value_member(member) for member in members]), (look, "values"))
        yield from _loose_runs(tree, children)


def value_member(member: Member) -> Member:
    """Rename a member by the value that follows its label."""
    block = member.tree.blocks[member.block]
    value = block.body.removeprefix(block.label or cues.label_of(block.body)).lstrip(" :.–—-")
    return Member(member.tree, name_of(Block("item", value), True), member.block, member.end, member.introduction)


def alternates(members: Sequence[Member]) -> bool:
    """Whether every second member is written differently, as the explanation of a term is."""
    texts = [member.tree.blocks[member.block].text for member in members]
    traits: list[Callable[[str], bool]] = [cues.ends_sentence, lambda text: text[0].isalpha(), cues.is_title_case]
    pairs = list(zip(texts[::2], texts[1::2]))
    differs = any({(trait(a), trait(b)) for a, b in pairs} in ({(True, False)}, {(False, True)}) for trait in traits)
    return len(texts) % 2 == 0 and len(pairs) > 1 and (differs or all(len(b) > 1.5 * len(a) for a, b in pairs))


def _is_short(block: Block) -> bool:
    return len(block.text.split()) <= SHORT_LINE


def _alike(tree: Tree, children: Sequence[int]) -> Iterator[tuple[Look, list[int]]]:
    """Group neighbours that look alike. Headings and numbered items go on past what stands between them."""
    blocks = tree.blocks
    runs: dict[Look, list[list[int]]] = defaultdict(list)
    for look, group in groupby(children, key=lambda position: look_of(blocks[position])):
        if look is None:
            continue
        for index, position in enumerate(group):
            block = blocks[position]
            resumes = block.kind in ("heading", "field") or look.style == "led" or any(map(str.isalnum, block.marker))
            restarts = block.kind == "item" and re.fullmatch(r"\W?[1aA]\W", block.marker)
            if not runs[look] or restarts or not (index or resumes):
                runs[look].append([])
            if not _is_stray(block):
                runs[look][-1].append(position)
    return ((look, run) for look, alike in runs.items() for run in alike if run)


def _is_stray(block: Block) -> bool:
    undated = block.kind == "reference" and not block.marker and not re.search(r"\d{4}|https?:|n\.d\.", block.text)
    return undated or bool(re.fullmatch(r"(?i)pages? [\d–-]+", block.text))


def _selections(tree: Tree, shape: Shape, members: list[Member]) -> Iterator[tuple[str, list[Member]]]:
    """Yield likely subsets of a run, as a remark may follow the names, or an introduction stand among the records."""
    if shape == "lines":
        yield "without remarks", [m for m in members if not cues.ends_sentence(tree.blocks[m.block].text)]
        if alternates(members):
            yield "every other one", _every_other(members)
    if shape == "headings":
        yield "with details", [member for member in members if len(member.fields) > 1]
        yield "without stock sections", [member for member in members if not STOCK_SECTION.fullmatch(member.name)]
        repeats = Counter(member.key for member in members)
        yield "without recurring ones", [member for member in members if repeats[member.key] == 1]
        yield "with text of their own", [member for member in members if member.end > member.block + 1]
    if shape in ("headings", "fields", "items"):
        yield "without totals", [member for member in members if not _is_total(member.name)]


def _is_total(name: str) -> bool:
    return cues.is_total(name) and not cues.ends_as_company(name)


def _every_other(members: Sequence[Member]) -> list[Member]:
    return [replace(member, end=rest.end) for member, rest in zip(members[::2], members[1::2])]


def _loose_runs(tree: Tree, children: Sequence[int]) -> Iterator[Run]:
    """Yield rougher runs, for documents that are not set consistently or not marked up at all."""
    blocks = tree.blocks
    headings = [position for position in children if blocks[position].kind == "heading"]
    if len({look_of(blocks[position]) for position in headings}) > 1:
        yield Run(series_at("headings", members_at(tree, headings), selection="in any style"), "headings")
    titles = [
        position
        for position, following in pairwise(children)
        if blocks[position].kind == "paragraph"
        and len(blocks[position].text.split()) <= 12
        and not cues.ends_sentence(blocks[position].text)
        and (blocks[following].kind in ("item", "field") or not _is_short(blocks[following]))
    ]
    if len(titles) > 1:
        members = members_until_next(tree, titles, tree.introduction(titles[0]))
        yield Run(series_at("lines", members, selection="that title a passage"), "titles")
    for is_text, group in groupby(children, key=lambda position: _is_entry(blocks[position])):
        positions = list(group)
        kinds = Counter(blocks[position].kind for position in positions)
        if is_text and 1 < len(positions) <= MAX_PARAGRAPHS and not 0 < kinds["item"] < 0.7 * len(positions):
            members = members_at(tree, positions, tree.introduction(positions[0]))
            yield Run(series_at("paragraphs", members), None)
            if alternates(members):
                yield Run(series_at("paragraphs", _every_other(members), selection="every other one"), None)


def _is_entry(block: Block) -> bool:
    return block.kind in ("paragraph", "field", "item") and (block.kind == "item" or not block.text.endswith(":"))
