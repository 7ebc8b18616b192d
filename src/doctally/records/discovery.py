"""Find every series that a document's structure holds. Generous on purpose: the question chooses among them."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import mode

from doctally.reading.blocks import table_of
from doctally.records.codes import coded_series, forms_among
from doctally.records.labels import labelled_series
from doctally.records.members import Series, series_at
from doctally.records.numbering import numbered_series, sequences
from doctally.records.phrases import compounds, enumerations, options, patterns, questions
from doctally.records.siblings import Run, sibling_runs
from doctally.records.tables import table_runs
from doctally.records.tree import Tree

_RECORD_SHAPES = ("headings", "numbered", "records", "labelled", "items")


def find_series(tree: Tree) -> list[Series]:
    coded = list(coded_series(tree))
    in_forms = forms_among(coded)
    tables = (run for run in table_runs(tree) if any(member.block not in in_forms for member in run.series.members))
    runs = [*sibling_runs(tree), *tables, *enumerations(tree), *sequences(tree)]
    found = [
        *(run.series for run in runs),
        *_unions(tree, runs),
        *numbered_series(tree),
        *labelled_series(tree),
        *coded,
        *questions(tree),
        *patterns(tree),
        *options(tree),
    ]
    distinct = _without_recaps(_without_repeats(found))
    _note_larger_versions(distinct)
    return [*distinct, *compounds(tree)]


def identity_of(series: Series) -> Hashable:
    return tuple((member.block, member.name) for member in series.members)


def _unions(tree: Tree, runs: Sequence[Run]) -> Iterator[Series]:
    """Join runs that look alike: those that have the same title, and those under each section that holds several."""
    by_title: dict[tuple[Hashable, str], list[Series]] = defaultdict(list)
    by_place: dict[Hashable, list[Series]] = defaultdict(list)
    in_order = sorted(runs, key=lambda run: run.series.members[0].block)
    signed = [
        (run.series, signature)
        for run in in_order
        for signature in (run.signature, run.likeness)
        if signature is not None
    ]
    for series, signature in signed:
        by_title[signature, series.introduction or series.title].append(series)
        if series.shape == "headings":
            by_place[signature, "level", tree.blocks[series.members[0].block].level].append(series)
        for holder in [*series.holders, None]:
            by_place[signature, holder].append(series)
    seen: set[tuple[Series, ...]] = set()
    for title, parts in [*((key[1], parts) for key, parts in by_title.items()), *(("", p) for p in by_place.values())]:
        if len(parts) > 1 and tuple(parts) not in seen and _columns_agree(parts):
            seen.add(tuple(parts))
            first = parts[0]
            union = series_at(
                first.shape, [m for part in parts for m in part.members], _commonest_label(parts), first.selection
            )
            leads = [part.introduction for part in parts if part.introduction.endswith(":")]
            opens_all = leads == [first.introduction] and first.title == union.title
            union.parts, union.introduction = parts, title or (leads[0] if opens_all else union.introduction)
            for part in parts:
                part.wholes.append(union)
            yield union


def _columns_agree(parts: Sequence[Series]) -> bool:
    """Whether tables may be joined, for which they must share half of their headers, or have none."""
    rows = (part.tree.blocks[part.members[0].block] for part in parts if part.shape in ("rows", "column"))
    headers = [named for row in rows if (named := set(filter(None, table_of(parts[0].tree.blocks, row).cells)))]
    return all(2 * len(named & headers[0]) >= len(named) for named in headers)


def _commonest_label(parts: Sequence[Series]) -> str:
    return mode([part.label for part in parts if part.label] or [""])


def _without_repeats(found: Sequence[Series]) -> list[Series]:
    """Merge the series that have the same members. The first keeps what any of them says about itself."""
    firsts: dict[Hashable, Series] = {}
    for series in found:
        first = firsts.setdefault(identity_of(series), series)
        if series.shape == "labelled":
            first.marks.append(series.label)
            series.label = ""
        if first is not series:
            first.label = max(first.label, series.label, key=len)
            first.introduction = first.introduction or series.introduction
            first.found_as.add(series.shape)
            for ours, theirs in zip(first.members, series.members):
                ours.end = max(ours.end, theirs.end)
    return list(firsts.values())


def _without_recaps(found: Sequence[Series]) -> list[Series]:
    """Drop each table that only repeats the names of another series, and add its columns to that series."""
    by_names: dict[frozenset[tuple[str, ...]], list[Series]] = defaultdict(list)
    for series in found:
        if series.shape in ("rows", *_RECORD_SHAPES) and len(series.members) > 1:
            by_names[frozenset(member.key for member in series.members)].append(series)
    recaps = set()
    for names, twins in by_names.items():
        for table in (series for series in twins if series.shape == "rows" and len(series.members) == len(names)):
            rows = {row.key: row for row in table.members}
            for series in (series for series in twins if series.shape != "rows"):
                recaps.add(table)
                series.label = series.label or table.label
                for member in (member for member in series.members if rows[member.key] not in member.others):
                    member.others.append(rows[member.key])
                    member.fields = member.fields | rows[member.key].fields | member.fields
    return [series for series in found if series not in recaps]


def _note_larger_versions(found: Sequence[Series]) -> None:
    """Note on each series the slightly larger ones that contain it.

    Such a series is either a fragment of the larger one, or the same without its strays.
    """
    blocks = {
        series: {member.block for member in series.members}
        for series in found
        if all(member.described and member.end > member.block for member in series.members)
    }
    holding: dict[int, list[Series]] = defaultdict(list)
    for series, covered in blocks.items():
        for block in covered:
            holding[block].append(series)
    for series, covered in blocks.items():
        rivals = holding[series.members[0].block]
        supersets = [other for other in rivals if covered < blocks[other]]
        series.larger = [other for other in supersets if len(covered) > 0.6 * len(blocks[other])]
        series.wider_labels = {other.label for other in supersets if series.label.endswith(f" {other.label}")}
