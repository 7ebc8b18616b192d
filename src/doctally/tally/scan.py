"""The exhaustive scan: every mention of a kind in every tagged chunk, merged and counted."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from doctally.answer import Citation, Item
from doctally.dates import find_dates
from doctally.indexing.mentions import EntityKind, Mention
from doctally.language import sentence_ranges
from doctally.reading.blocks import ROWS, table_of
from doctally.store.corpus import Corpus
from doctally.tally.merging import group_names, name_key


@dataclass
class Tally:
    items: list[Item]
    counted: str
    chunks: int
    guessed: bool  # no label, header or heading vouches for some of the items


def scan(corpus: Corpus, kind: EntityKind) -> Tally:
    chunk_ids = corpus.tagged(kind)
    mentions = corpus.mentions(chunk_ids, kind)
    if kind == "projects":
        mentions = _vouched_for(mentions)
    groups: dict[Hashable, list[tuple[int, Mention]]] = defaultdict(list)
    keys = group_names({mention.name for _, mention in mentions}, kind)
    for document, mention in mentions:
        for key in _days(corpus, document, mention) if kind == "dates" else [keys[mention.name]]:
            groups[key].append((document, mention))
    items = [_item(corpus, group, str(key) if kind == "dates" else "") for key, group in groups.items()]
    guessed = kind != "dates" and any(not any(m.declared for _, m in group) for group in groups.values())
    return Tally(items, f"distinct {kind} named in the text", len(chunk_ids), guessed)


def _days(corpus: Corpus, document: int, mention: Mention) -> list[Hashable]:
    text = corpus.blocks(document)[mention.block].text
    return [found.day for found in find_dates(text) if found.start == mention.start]


def _vouched_for(mentions: list[tuple[int, Mention]]) -> list[tuple[int, Mention]]:
    """Where a document sets out its projects, a name in passing counts only as one of those."""
    declared = {name_key(mention.name) for _, mention in mentions if mention.declared}
    structured = {document for document, mention in mentions if mention.declared}
    return [
        (d, m) for d, m in mentions if name_key(m.name) in declared or (d not in structured and "Project" in m.name)
    ]


def _item(corpus: Corpus, group: list[tuple[int, Mention]], name: str) -> Item:
    group = sorted(group, key=lambda e: (not e[1].declared, corpus.blocks(e[0])[e[1].block].kind != "heading"))
    names = list(dict.fromkeys(mention.name for _, mention in group))
    name = name or max(names, key=lambda name: len(name_key(name)))
    evidence = {(c.document, c.page): c for c in reversed([_cite(corpus, *entry) for entry in group])}
    fields = {k: v for entry in reversed(group) if entry[1].kind == "projects" for k, v in _fields(corpus, *entry)}
    return Item(name, [alias for alias in names if alias != name], fields, list(evidence.values())[::-1])


def _cite(corpus: Corpus, document: int, mention: Mention) -> Citation:
    block = corpus.blocks(document)[mention.block]
    ranges = [] if block.kind in ROWS else sentence_ranges(block.text)
    touched = [(a, b) for a, b in ranges if a < mention.end and mention.start < b] or [(0, len(block.text))]
    return corpus.cite(document, mention.block, touched[0][0], touched[-1][1])


def _fields(corpus: Corpus, document: int, mention: Mention) -> list[tuple[str, str]]:
    blocks = corpus.blocks(document)
    block = blocks[mention.block]
    if block.kind == "row":
        return [(h, v) for h, v in zip(table_of(blocks, block).cells, block.cells) if h and v and v != mention.name]
    return [(b.label, b.value) for b in blocks if b.parent == mention.block and b.kind == "field"]
