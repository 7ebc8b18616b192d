"""What the documents hold, unasked: their names, lists and tables. These are the sets that the chat counts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Literal

from doctally.answer import Citation, Item
from doctally.events import ignore
from doctally.question import parse_tally
from doctally.records import RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally import choose, item_of, plan_of, run
from doctally.text.kinds import EntityKind
from doctally.text.words import fold

Kind = EntityKind | Literal["lists", "tables"]


def found(kind: Kind, corpus: Corpus) -> list[Item]:
    if kind not in ("lists", "tables"):
        return _named(kind, corpus)
    build = partial(_sets_of_shape, "items" if kind == "lists" else "rows")
    documents = corpus.documents.values()
    return [
        item
        for document in documents
        for item in corpus.cache.lasting(document, kind, partial(build, corpus.catalogue(document.id)))
    ]


def matching(search: str, items: Sequence[Item]) -> list[Item]:
    """Keep the items that have every word of the search."""
    words = fold(search).split()

    def has_all(item: Item) -> bool:
        text = fold(" ".join([item.name, *item.aliases, *item.fields.values()]))
        return all(word in text for word in words)

    return [item for item in items if not words or has_all(item)]


def _named(kind: str, corpus: Corpus) -> list[Item]:
    """Return what "List all people" would give for this kind, with the most often named first."""
    question = parse_tally(f"List all {kind}")
    assert question
    choices = choose(question, corpus, ignore)
    if not choices or not choices[0].is_meant(question):
        return []
    rows = run(plan_of(question, [choice.best for choice in choices]), corpus).rows
    mentions = {row: sum(len(entry.record.places) for entry in row.entries) for row in rows}
    by_mentions = sorted(rows, key=lambda row: -mentions[row])
    return [replace(item_of(row), fields={"Mentions": str(mentions[row])}) for row in by_mentions]


def _sets_of_shape(shape: str, catalogue: Catalogue) -> list[Item]:
    """Return each list or table once, leaving out the sets that join several or are part of one."""
    sets = [one for one in catalogue.sets(catalogue.overview.sets_of_shape.get(shape, [])) if not one.profile.parts]
    whole: list[RecordSet] = []
    taken: set[int] = set()
    for one in sorted(sets, key=lambda one: -len(one.records)):
        blocks = {record.block for record in one.records}
        if (len(blocks) > 1 or shape == "rows") and blocks.isdisjoint(taken):
            whole.append(one)
            taken |= blocks
    return [_as_item(one, shape, catalogue) for one in sorted(whole, key=lambda one: one.records[0].block)]


def _as_item(one: RecordSet, shape: str, catalogue: Catalogue) -> Item:
    is_table = shape == "rows"
    lead = one.introduction if one.introduction.endswith(":") else ""
    title = " › ".join(filter(None, [one.heading, lead])) or ("Table" if is_table else "List")
    size = (
        {"Rows": str(len(one.records)), "Columns": "; ".join(one.columns)}
        if is_table
        else {"Items": str(len(one.records))}
    )
    holds = "; ".join(block.body for block in catalogue.blocks([record.block for record in one.records]))
    return Item(title, [], size | {"Holds": holds}, list(_by_page(one, catalogue)))


def _by_page(one: RecordSet, catalogue: Catalogue) -> Iterator[Citation]:
    """Cite a set once for each of its pages, with a box around all of it that is on the page."""
    for _, on_page in groupby(
        (catalogue.cite(record.places[0]) for record in one.records), lambda citation: citation.page
    ):
        citations = list(on_page)
        yield replace(citations[0], boxes=_around([box for citation in citations for box in citation.boxes]))


def _around(boxes: Sequence[list[float]]) -> list[list[float]]:
    if not boxes:
        return []
    lefts, tops, rights, bottoms = zip(*boxes)
    return [[min(lefts), min(tops), max(rights), max(bottoms)]]
