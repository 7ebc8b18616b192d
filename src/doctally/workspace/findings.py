"""What the documents hold, unasked: their names, lists and tables."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Literal

from doctally.answer import Citation, Item
from doctally.indexing.mentions import EntityKind
from doctally.store.corpus import Corpus
from doctally.tally.items import Place, item_of, with_repeats
from doctally.tally.members import Member
from doctally.tally.search import entities_of, tree_of
from doctally.tally.tree import Tree
from doctally.text.words import fold

Kind = EntityKind | Literal["lists", "tables"]


def found(kind: Kind, corpus: Corpus) -> list[Item]:
    if kind in ("lists", "tables"):
        build = _lists if kind == "lists" else _tables
        each = (corpus.cache.get(own, kind, partial(build, number, corpus)) for number, own in corpus.documents.items())
        return [item for items in each for item in items]
    named: dict[tuple[str, ...], list[Place]] = defaultdict(list)
    for number in corpus.documents:
        for member in _named(kind, number, corpus):
            named[member.key].append((number, member))
    by_mentions = sorted(named.values(), key=lambda places: -len(with_repeats(places)))
    return [
        replace(item_of(places, corpus), fields={"Mentions": str(len(with_repeats(places)))}) for places in by_mentions
    ]


def matching(search: str, items: Sequence[Item]) -> list[Item]:
    """Those that have every word of it."""
    words = fold(search).split()

    def has_all(item: Item) -> bool:
        text = fold(" ".join([item.name, *item.aliases, *item.fields.values()]))
        return all(word in text for word in words)

    return [item for item in items if not words or has_all(item)]


def _named(kind: EntityKind, document: int, corpus: Corpus) -> list[Member]:
    mentions = corpus.mentions_in(document, kind)
    return next((series.members for series in entities_of(corpus, document, kind, mentions)), [])


def _lists(document: int, corpus: Corpus) -> list[Item]:
    tree = tree_of(corpus, document)
    runs = [
        list(run)
        for siblings in tree.children.values()
        for is_item, run in groupby(siblings, lambda position: tree.blocks[position].kind == "item")
        if is_item
    ]
    return [
        Item(
            _title(tree, run[0]) or "List",
            [],
            {"Items": str(len(run)), "Holds": _texts(tree, run)},
            [*_by_page(run, document, corpus)],
        )
        for run in sorted(runs)
        if len(run) > 1
    ]


def _tables(document: int, corpus: Corpus) -> list[Item]:
    tree, items = tree_of(corpus, document), []
    for position, table in enumerate(tree.blocks):
        inside = range(position, tree.ends[position]) if table.kind == "table" else range(0)
        if rows := [own for own in inside if tree.blocks[own].kind == "row" and not tree.blocks[own].continues]:
            columns = "; ".join(filter(None, table.cells))
            fields = {"Rows": str(len(rows)), "Columns": columns, "Holds": _texts(tree, rows)}
            evidence = _by_page([position, *rows] if table.text else rows, document, corpus)
            items.append(Item(table.label or _title(tree, position) or "Table", [], fields, list(evidence)))
    return items


def _title(tree: Tree, position: int) -> str:
    titles, introduction = tree.titles_over(position)[:1], tree.introduction(position)
    return " › ".join([*titles, introduction] if introduction.endswith(":") else titles)


def _texts(tree: Tree, positions: Sequence[int]) -> str:
    return "; ".join(tree.blocks[position].body for position in positions)


def _by_page(positions: Sequence[int], document: int, corpus: Corpus) -> Iterator[Citation]:
    """One for each page, with a box around all that is on it."""
    for _, own in groupby((corpus.cite(document, position) for position in positions), lambda citation: citation.page):
        citations = list(own)
        yield replace(citations[0], boxes=_around([box for citation in citations for box in citation.boxes]))


def _around(boxes: Sequence[list[float]]) -> list[list[float]]:
    if not boxes:
        return []
    lefts, tops, rights, bottoms = zip(*boxes)
    return [[min(lefts), min(tops), max(rights), max(bottoms)]]
