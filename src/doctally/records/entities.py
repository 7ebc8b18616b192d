"""Series of the people, places, organisations, dates and projects that ingest tagged."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from doctally.indexing.mentions import Mention
from doctally.indexing.places import is_place, place_type
from doctally.records.members import Member, Series
from doctally.records.merging import group_names
from doctally.records.tree import MAX_TITLE, Tree
from doctally.text.dates import find_dates
from doctally.text.kinds import EntityKind
from doctally.text.words import sentence_around

OPENING_BLOCKS = 12
MAX_LINES = 5  # of a name and its address
MAX_ANNOUNCED, SHORT_LINE = 30, 120  # blocks, characters
IN_ONE_PASSAGE = "in one passage"
_BEGINS_THE_TEXT = re.compile(r"(?i)^(?:\d\.? )?(?:abstract|introduction|dear)\b|[a-z]{3}\.$|:$|.{300}")
_LABELS = {
    "projects": "project",
    "people": "people person individual everyone everybody name",
    "dates": "date",
    "locations": "location place",
    "organizations": "organisation company",
}


def entity_series(tree: Tree, kind: EntityKind, mentions: Sequence[Mention]) -> Iterator[Series]:
    if kind == "projects":
        mentions = _vouched_for(mentions)
    members = _merged(tree, kind, mentions)
    if members:
        yield Series("entities", members, label=_LABELS[kind])
    if kind == "people" and (authors := _in_the_byline(tree, mentions)):
        yield Series("names", _merged(tree, kind, authors), label="author")
    if kind == "people":
        yield from _by_passage(tree, mentions, len(members))
    by_type = defaultdict(list)
    for member in members if kind == "locations" else []:
        by_type[place_type(member.name)].append(member)
    yield from (Series("entities", places, label=label) for label, places in by_type.items() if label)


def _by_passage(tree: Tree, mentions: Sequence[Mention], everybody: int) -> Iterator[Series]:
    """Yield the people of each section, paragraph or field, such as the contacts or those present."""
    passages: dict[int, list[Mention]] = defaultdict(list)
    for mention in mentions:
        is_text = tree.blocks[mention.block].kind in ("paragraph", "field")
        section = [parent for parent in tree.parents(mention.block) if tree.blocks[parent].kind == "heading"][:2]
        for position in [*section, *[mention.block] * is_text, *_announcing(tree, mention.block)]:
            passages[position].append(mention)
    seen = set()
    for position, inside in sorted(passages.items(), reverse=True):
        block, people = tree.blocks[position], _merged(tree, "people", inside)
        is_heading = block.kind == "heading"
        if (is_heading or len(people) > 1 or block.label) and (tuple(inside), is_heading) not in seen:
            seen.add((tuple(inside), is_heading))
            holders = [*[position] * is_heading, *tree.parents(position)]
            _take_lines_below(tree, people, tree.ends[position] if is_heading else inside[-1].block + 1)
            lead = "" if is_heading else _without_names(tree, position, inside)
            if len(people) < everybody or position != tree.own_title:
                yield Series("entities", people, _LABELS["people"], lead, holders, IN_ONE_PASSAGE)


def _take_lines_below(tree: Tree, people: Sequence[Member], end: int) -> None:
    """Extend a name that has a line to itself over the lines below, which give the person's post and employer."""
    starts = sorted(person.block for person in people)
    next_starts = dict(pairwise(starts))
    for person in people if len(set(starts)) == len(starts) else []:
        following = next_starts.get(person.block, max(end, person.block + 3))
        below = tree.blocks[person.block : min(following, person.block + MAX_LINES)]
        lines = [*takewhile(lambda block: block.kind in ("paragraph", "field") and len(block.text) < SHORT_LINE, below)]
        if len(lines) > 1 and len(lines[0].text) < 2 * len(person.name):
            person.quote, person.end = None, person.block + len(lines)


def _announcing(tree: Tree, position: int) -> list[int]:
    """Find the line with a colon that leads into the short lines among which this block stands."""
    for earlier in tree.before(position, MAX_ANNOUNCED):
        block = tree.blocks[earlier]
        if block.text.endswith(":") and block.kind == "paragraph":
            return [earlier]
        if block.kind == "heading" or len(block.text) > SHORT_LINE:
            break
    return []


def _without_names(tree: Tree, position: int, mentions: Sequence[Mention]) -> str:
    """Return what a block says about these people, with "…" in place of their names."""
    block, in_block = tree.blocks[position], [one for one in mentions if one.block == position]
    start, end = sentence_around(block.text, in_block[0].start, in_block[-1].end) if in_block else (0, len(block.text))
    names = "|".join(re.escape(one.name) for one in mentions)
    return " ".join(re.sub(names, "…", block.text[start:end]).split())[:MAX_TITLE]


def _in_the_byline(tree: Tree, mentions: Sequence[Mention]) -> list[Mention]:
    """Return the people who stand under the title, before the text begins."""
    opening = takewhile(lambda block: not _BEGINS_THE_TEXT.search(block.text), tree.blocks[:OPENING_BLOCKS])
    lines = {at for at, block in enumerate(opening) if block.kind in ("paragraph", "heading")}
    return [mention for mention in mentions if mention.block in lines]


def _vouched_for(mentions: Sequence[Mention]) -> list[Mention]:
    """Keep the believable projects. If a document sets out its projects, a name in passing must be one of those."""
    declared = {mention.name.casefold() for mention in mentions if mention.declared}
    return [m for m in mentions if (m.name.casefold() in declared if declared else "Project" in m.name)]


def _merged(tree: Tree, kind: EntityKind, mentions: Sequence[Mention]) -> list[Member]:
    keys = group_names({mention.name for mention in mentions}, kind)
    groups: dict[object, list[Member]] = defaultdict(list)
    for mention in mentions:
        block = tree.blocks[mention.block]
        whole = block.kind in ("row", "heading") or (mention.declared and kind == "projects")
        quote = None if whole else sentence_around(block.text, mention.start, mention.end)
        names = (
            [str(found.day) for found in find_dates(mention.name, bool(tree.convention.day_first))]
            if kind == "dates"
            else []
        )
        for name in names or [mention.name]:
            member = Member(
                tree, name, mention.block, tree.ends[mention.block], quote=quote, described=kind == "projects"
            )
            member.vouched = mention.declared or kind == "dates" or (kind == "locations" and is_place(name))
            member.aliases = [mention.name] if len(names) == 1 and name != mention.name else []
            groups[name if names else keys[name]].append(member)
    if kind == "dates":
        _give_years(groups)
    return [_as_one_member(places) for places in groups.values()]


def _give_years(groups: dict[object, list[Member]]) -> None:
    """Merge "4 May" into "4 May 2026", if that is the only fourth of May."""
    for short in [name for name in map(str, groups) if not name[-1].isdigit()]:
        dated = [name for name in map(str, groups) if name.startswith(f"{short} ")]
        if len(dated) == 1:
            groups[dated[0]] += groups.pop(short)


def _as_one_member(places: list[Member]) -> Member:
    """Merge the mentions of one thing. It gets the fullest name, and the place that says most about it."""
    first = max(
        places,
        key=lambda place: (
            not (block := place.tree.blocks[place.block]).pictured,
            block.kind == "heading",
            len(place.key),
        ),
    )
    names = dict.fromkeys(name for place in places for name in (place.name, *place.aliases))
    first.name = max((place.name for place in places), key=lambda name: len(name.split()))
    first.aliases = [name for name in names if name != first.name]
    first.vouched = any(place.vouched for place in places)
    first.others = [place for place in places if place is not first]
    return first
