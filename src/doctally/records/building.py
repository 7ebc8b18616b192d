"""From a document's blocks and entities to what is stored for counting."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from doctally.features import planner_weights, weigh
from doctally.indexing.mentions import Mention
from doctally.reading.blocks import Block
from doctally.records.columns import column_styles
from doctally.records.description import matches_of
from doctally.records.discovery import find_series, identity_of
from doctally.records.document import document_set, opening_of
from doctally.records.entities import entity_series
from doctally.records.members import Member, Series
from doctally.records.mentions import believable
from doctally.records.model import (
    IN_A_SENTENCE,
    Discovery,
    Outline,
    Overview,
    Place,
    Postings,
    Profile,
    Record,
    RecordSet,
)
from doctally.records.stated import counts_in
from doctally.records.titles import origin_of, title_of
from doctally.records.traits import traits_of
from doctally.records.tree import Tree
from doctally.text.kinds import ENTITY_KINDS, tag_of
from doctally.text.terms import line_of

# Raise this whenever other records would be found. They are then found again from the stored blocks.
RECORDS_VERSION = 8
OF_THE_KIND = 0.6  # the share of its names from which a set is one of people, of places or the like
MAX_PARTS = 50  # that a set is compared with
SMALL_SECTION = 0.4  # of the document


def find_records(blocks: Sequence[Block], mentions: Sequence[Mention], digest: str) -> Discovery:
    tree = Tree(blocks)
    mentions_of = {kind: believable(tree, kind, [one for one in mentions if one.kind == kind]) for kind in ENTITY_KINDS}
    tags = {series: tag_of(kind) for kind in ENTITY_KINDS for series in entity_series(tree, kind, mentions_of[kind])}
    found = [*find_series(tree), *tags]
    positions = {identity_of(series): at for at, series in reversed(list(enumerate(found, 1)))}
    names = {kind: _names_by_block(mentions_of[kind]) for kind in ENTITY_KINDS}
    sets = [document_set(tree, tree.convention)]
    for series, columns in zip(found, column_styles(found, tree.convention)):
        profile = _profile_of(series, positions)
        profile.kinds = {kind: share for kind in ENTITY_KINDS if (share := _share_named(series, names[kind]))}
        sets.append(
            RecordSet(
                series.shape,
                title_of(series),
                [record_of(member) for member in series.members],
                columns,
                label=series.label,
                heading=series.title,
                introduction=series.introduction,
                noun=series.noun,
                tag=tags.get(series, ""),
                profile=profile,
                origin=origin_of(series),
            )
        )
    _give_ids(sets, digest)
    return Discovery(_overview(tree, sets), sets, _index(tree, found, sets[0]))


def record_of(member: Member) -> Record:
    namesakes = [member, *member.others]
    names = dict.fromkeys(name for one in namesakes for name in (one.name, *one.aliases))
    return Record(
        member.name,
        [_place_of(one) for one in namesakes],
        member.fields,
        list(dict.fromkeys(title for one in namesakes for title in one.tree.titles_over(one.block))),
        member.introduction,
        [name for name in names if name != member.name],
        is_mention=not member.described,
        shared_cells=member.shared_cells,
    )


def set_id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _place_of(member: Member) -> Place:
    block = member.tree.blocks[member.block]
    is_only_the_quote = (member.quote and block.kind != "row") or member.end <= member.block
    return Place(member.block, *member.evidence, 0 if is_only_the_quote else member.end, block.page)


def _give_ids(sets: Sequence[RecordSet], digest: str) -> None:
    """Derive each id from the set's content, so that a set keeps it when its document is read again."""
    seen = Counter[str]()
    for position, found in enumerate(sets):
        content = set_id(digest, found.shape, [record.key for record in found.records])
        found.position, found.id = position, set_id(content, seen[content])
        seen[content] += 1


def _profile_of(series: Series, positions: dict[object, int]) -> Profile:
    def positions_of(others: Sequence[Series]) -> list[int]:
        return list(dict.fromkeys(positions.get(identity_of(other), 0) for other in others))

    tree, parts = series.tree, series.parts[:MAX_PARTS]
    fellows = [part for whole in series.wholes for part in whole.parts[:MAX_PARTS] if part is not series]
    if series.shape == "rows" and series.parts:  # tables of one title may be only some of those with these columns
        wider = [whole for whole in series.parts[0].wholes if set(series.parts) < set(whole.parts)]
        fellows = [part for whole in wider for part in whole.parts[:MAX_PARTS] if part not in series.parts]
    sections = [(at, tree.ends[at]) for at in series.holders if tree.share(at, tree.ends[at]) < SMALL_SECTION]
    return Profile(
        traits_of(series),
        found_as=sorted(series.found_as),
        section=sections[-1] if sections else (0, 0),
        is_under_the_title=not series.named_titles,
        is_in_contents=len(series.members) > 2 and all(m.name_line in tree.contents for m in series.members),
        parts=positions_of(parts),
        has_unlike_parts=len({tuple(part.labels) for part in parts}) > 1,
        fellow_parts=positions_of(fellows) if series.wholes or fellows else None,
        wider_labels=sorted(series.wider_labels),
    )


def _names_by_block(mentions: Sequence[Mention]) -> dict[int, list[str]]:
    names = defaultdict(list)
    for mention in mentions:
        names[mention.block].append(mention.name)
    return names


def _share_named(series: Series, names: dict[int, list[str]]) -> float:
    """Return the share of a series' members that go by one of these names."""
    named = [member for member in series.sample if member.block in names]
    return sum(any(n in m.name or m.name in n for n in names[m.block]) for m in named) / len(series.sample)


def _overview(tree: Tree, sets: Sequence[RecordSet]) -> Overview:
    of_kind, of_shape = defaultdict(list), defaultdict(list)
    for found in sets[1:]:
        for kind in (kind for kind, share in found.profile.kinds.items() if share > OF_THE_KIND):
            of_kind[kind].append(found.position)
        for shape in {found.shape, *found.profile.found_as}:
            of_shape[str(shape)].append(found.position)
    outline = [*map(_outline_of, sets)]
    subject, opening = sorted(tree.subject), opening_of(tree, sets[0])
    return Overview(tree.convention, subject, opening, tree.star_notes, len(tree.blocks), outline, of_kind, of_shape)


def prominence(found: RecordSet) -> float:
    """Rate how likely it is that the document is about this set."""
    traits = found.profile.traits
    is_a_view = found.shape in ("column", "cells", "headers", "values") or found.shape in IN_A_SENTENCE
    flaws = is_a_view + traits.get("alone", 0) + traits.get("repeated names", 0) + traits.get("uneven styles", 0) / 2
    extent = traits.get("covers the document", 0) + traits.get("size", 0) / 6 - flaws / 2
    return round(0.7 * extent + 0.3 * weigh(traits, planner_weights()["rank"]), 2)


def _outline_of(found: RecordSet) -> Outline:
    places = [place for record in found.records for place in record.places]
    return Outline(
        prominence(found),
        min(place.block for place in places),
        max(place.until or place.block + 1 for place in places),
        any(style.kind in ("amount", "date") for style in found.columns.values()),
        found.tag or found.noun or "*" * (found.shape in IN_A_SENTENCE),
    )


def _index(tree: Tree, found: Sequence[Series], itself: RecordSet) -> dict[str, Postings]:
    index: dict[str, Postings] = defaultdict(Postings)
    for position, (block, line) in enumerate(zip(tree.blocks, tree.lines)):
        for term in set(line.split()):
            index[term].blocks.append(position)
            index[term].is_in_heading |= block.kind == "heading"
            index[term].is_in_header |= block.kind == "table"
        counted = {term for _, following in counts_in(block.text, len(block.marker)) for term in following}
        for term in counted.intersection(line.split()):
            index[term].counted_in.append(position)
    for position, series in enumerate(found, 1):
        for term, match in matches_of(series).items():
            index[term].matches[position] = match
    for term in (term for label in itself.columns for term in line_of(label).split()):
        index[term].is_own_label = True
    return index
