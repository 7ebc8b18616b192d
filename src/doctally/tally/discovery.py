"""Find every series that a document's structure holds. Generous on purpose: the question chooses among them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from doctally.dates import month_of
from doctally.reading import cues
from doctally.reading.blocks import FURNITURE, Block
from doctally.tally.members import NUMBERED, Member, Series, Shape, Tree, name_of, series_at
from doctally.tally.phrases import enumerations, split_list
from doctally.tally.tables import table_series

SHORT_LINE = 16  # words; a longer paragraph is prose, and no entry of an unmarked list


class _Run(NamedTuple):
    """Neighbours of one kind under one parent."""

    series: Series
    signature: Hashable  # equal for runs elsewhere that may be more of the same


def find_series(tree: Tree) -> list[Series]:
    runs = [run for parent in list(tree.children) for run in _runs(tree, parent)]
    runs += [_Run(series, signature) for series, signature in table_series(tree)]
    found = [
        *(run.series for run in runs),
        *_unions(tree, runs),
        *_numbered(tree),
        *_labelled(tree),
        *enumerations(tree),
    ]
    return _without_recaps([series for series in found if series.members])


def _without_recaps(found: list[Series]) -> list[Series]:
    """A table that repeats the names of a series is no second series. It adds its columns to the first."""
    by_names: dict[frozenset[tuple[str, ...]], list[Series]] = defaultdict(list)
    for series in found:
        if series.shape in ("rows", "headings", "numbered", "records", "labelled", "items") and len(series.members) > 1:
            by_names[frozenset(member.key for member in series.members)].append(series)
    recaps = set()
    for names, twins in by_names.items():
        for table in (series for series in twins if series.shape == "rows" and len(series.members) == len(names)):
            rows = {row.key: row for row in table.members}
            for series in (series for series in twins if series.shape != "rows"):
                recaps.add(table)
                series.label = series.label if series.shape in ("numbered", "records", "labelled") else table.label
                for member in (member for member in series.members if rows[member.key] not in member.others):
                    member.others.append(rows[member.key])
                    member.fields = member.fields | rows[member.key].fields | member.fields
    return [series for series in found if series not in recaps]


def _look(block: Block) -> Hashable:
    family = cues.marker_family(block.marker) if block.marker else ""
    if block.kind == "heading":
        return "headings", round(block.size) or block.level, block.bold, family, cues.division_of(block.text)
    if block.kind == "item":
        return "items", block.level * ("1.1" not in family), family
    if block.kind == "paragraph" and block.label:
        return "lines", "led"
    if block.kind == "paragraph" and (block.bold or len(block.text.split()) <= SHORT_LINE) and block.text[-1:] != ":":
        return "lines", round(block.size), block.bold
    return {"field": ("fields",), "reference": ("references",)}.get(block.kind)


def _runs(tree: Tree, parent: int | None) -> Iterator[_Run]:
    blocks = tree.blocks
    by_look: dict[Hashable, list[list[int]]] = defaultdict(list)
    for look, group in groupby(tree.children[parent], key=lambda position: _look(blocks[position])):
        for position in (run := list(group)) if look else []:
            restarts = re.fullmatch(r"\W?[1aAi]\W", blocks[position].marker) and blocks[position].kind == "item"
            sequel = (
                blocks[position].kind == "heading" or look == ("lines", "led") or blocks[position].marker[:1].isalnum()
            )
            adjoins = position != run[0] or (sequel and by_look[look])
            if adjoins and not restarts:
                by_look[look][-1].append(position)
            else:
                by_look[look].append([position])
    for look, runs in by_look.items():
        shape: Shape = look[0]  # type: ignore[index]
        for run in runs:
            if shape == "references":
                run = [p for p in run if blocks[p].marker or re.search(r"\d{4}|https?:", blocks[p].text)] or run
            run = [p for p in run if not re.fullmatch(r"(?i)pages? [\d–-]+", blocks[p].text)]
            if not run:
                continue
            if len(run) > 1 or shape in ("headings", "items") or blocks[run[0]].bold:
                introduction = tree.introduction(run[0])
                yield from _variants(tree, shape, _members(tree, run, introduction), look)


def _variants(tree: Tree, shape: Shape, members: list[Member], look: Hashable) -> Iterator[_Run]:
    yield _Run(series_at(tree, shape, members), look)
    if shape == "lines":  # a remark may follow the names
        unpunctuated = [member for member in members if not cues.ends_sentence(tree.blocks[member.block].text)]
        if 1 < len(unpunctuated) < len(members):
            yield _Run(series_at(tree, shape, unpunctuated), (look, "bare"))
    if shape == "fields" and all(tree.labels[tree.blocks[member.block].label] == 1 for member in members):
        values = [Member(tree, _value_of(tree, m.block), m.block, m.end, m.introduction) for m in members]
        yield _Run(series_at(tree, "values", values), (look, "values"))
    if shape == "headings":  # and an introduction may stand among the records
        described = [member for member in members if len(member.fields) > 1]
        if described:
            yield _Run(series_at(tree, shape, described), (look, "described"))


def _members(tree: Tree, positions: Sequence[int], introduction: str = "") -> list[Member]:
    labels = Counter(tree.blocks[position].label for position in positions)
    return [
        Member(tree, name_of(tree.blocks[p], labels[tree.blocks[p].label] == 1), p, tree.ends[p], introduction)
        for p in positions
    ]


def _unions(tree: Tree, runs: Sequence[_Run]) -> Iterator[Series]:
    """Runs that look alike, joined under each section that holds several, and wherever they have one title."""
    groups: dict[Hashable, list[Series]] = defaultdict(list)
    for series, signature in sorted(runs, key=lambda run: run.series.members[0].block):
        groups[signature, "called", series.introduction or series.title].append(series)
        if series.shape == "headings":
            level = tree.blocks[series.members[0].block].level
            groups[signature, "at", level].append(series)
        for holder in [*_parents(tree, series.members[0].block), None]:
            groups[signature, "under", holder].append(series)
    seen: set[tuple[int, ...]] = set()
    for (_, how, name), parts in sorted(groups.items(), key=lambda group: group[0][1] != "called"):  # type: ignore[index,misc]
        if len(parts) > 1 and (identity := tuple(map(id, parts))) not in seen:
            seen.add(identity)
            union = series_at(tree, parts[0].shape, [m for part in parts for m in part.members], parts[0].label)
            union.parts = parts
            for part in parts:
                part.wholes.append(union)
            union.introduction = name if how == "called" else union.introduction  # type: ignore[has-type]
            yield union


def _until_next(tree: Tree, positions: Sequence[int]) -> list[Member]:
    """Members that own no subtree: what follows each describes it, up to the next one or the next heading."""
    members = _members(tree, positions)
    for member, following in zip(members, [*positions[1:], len(tree.blocks)]):
        if tree.blocks[member.block].kind != "heading":
            stops = (p for p in range(member.block + 1, following) if tree.blocks[p].kind == "heading")
            member.end = max(member.end, next(stops, following))
    return members


def _numbered(tree: Tree) -> Iterator[Series]:
    """ "Annex A", "Figure 3", "Project 12", in whatever style each is set."""
    by_word: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, block in enumerate(tree.blocks):
        found = NUMBERED.match(block.body.title() if block.kind == "caption" else re.sub(r"^\d+ ", "", block.body))
        if (
            found
            and block.kind not in (*FURNITURE, "row", "table", "footnote")
            and not block.continues
            and not month_of(found[1])
            and found[1].lower() != "page"
        ):
            word = re.sub(r"^fig$", "figure", found[1].lower())
            for name in {word, word.split()[-1]}:
                by_word[name].append((position, f"{word} {found[2]}"))
    for word, found_at in by_word.items():
        # A list of annexes names them before they come, so the best-set of each number stands for it.
        ranks = {"heading": 0, "caption": 0, "group": 1}
        best: dict[str, int] = defaultdict(lambda: 9)
        for position, number in found_at:
            best[number] = min(best[number], ranks.get(tree.blocks[position].kind, 2))
        restarting = word in ("section", "step", "item", "question", "task")
        kept = [(p, n) for p, n in found_at if restarting or ranks.get(tree.blocks[p].kind, 2) == best[n]]
        if cues.is_caption(f"{word} 1:") or (cues.division_of(f"{word} 1") and not restarting):
            kept = list({number: (position, number) for position, number in reversed(kept)}.values())[::-1]
        if len(kept) > 1 or tree.blocks[kept[0][0]].kind in ranks:
            yield series_at(tree, "numbered", _until_next(tree, sorted(p for p, _ in kept)), word)


def _label_of(block: Block) -> str:
    label = cues.label_of(block.body) if block.kind == "heading" else block.label * (block.kind in ("field", "item"))
    return label if block.body.removeprefix(label).strip(" :.") else ""


def _value_of(tree: Tree, position: int) -> str:
    block = tree.blocks[position]
    return name_of(Block("item", block.body.removeprefix(_label_of(block)).lstrip(" :.–—-")), by_label=False)


def _labelled(tree: Tree) -> Iterator[Series]:
    """For each label: its values, the lists inside those, and the sections that each have it once."""
    by_label: dict[str, list[int]] = defaultdict(list)
    for position, block in enumerate(tree.blocks):
        if label := _label_of(block):
            by_label[label.casefold()].append(position)
    for positions in by_label.values():
        label = _label_of(tree.blocks[positions[0]])
        if len(positions) > 1:
            records = _until_next(tree, positions)
            for member in records:
                member.name = _value_of(tree, member.block)
            yield series_at(tree, "records", records, label)
            if owners := _owners(tree, positions):
                yield series_at(tree, "labelled", _members(tree, owners), label)
        lists = [(p, split_list(tree.blocks[p].value)) for p in positions if ": " not in tree.blocks[p].value]
        values = [Member(tree, name, position, position + 1) for position, names in lists for name in names]
        if len(values) > len(positions):
            yield series_at(tree, "values", values, label)


def _owners(tree: Tree, positions: Sequence[int]) -> list[int]:
    """The outermost headings of one look that hold one of the blocks each."""
    paths = [[parent for parent in _parents(tree, p) if tree.blocks[parent].kind == "heading"] for p in positions]
    for look in [_look(tree.blocks[parent]) for parent in reversed(paths[0])]:
        owners = {next((parent for parent in path if _look(tree.blocks[parent]) == look), -1) for path in paths}
        if len(owners) == len(positions) and -1 not in owners:
            return sorted(owners)
    return []


def _parents(tree: Tree, position: int) -> Iterator[int]:
    while (parent := tree.blocks[position].parent) is not None:
        yield (position := parent)
