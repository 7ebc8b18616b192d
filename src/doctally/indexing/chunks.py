"""Cut the section tree into chunks that fit the embedder and carry their heading path."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from doctally.reading.blocks import FURNITURE, ROWS, Block, ancestors, table_of
from doctally.text.words import sentence_ranges, words

CountTokens = Callable[[Sequence[str]], list[int]]
SMALL_SHARE = 0.2  # of the limit; a section this short shares a chunk with its neighbours
NO_SECTION, FURNITURE_SECTION = -1, -2
_SAYS_NOTHING = re.compile(r"page(?: of)?|[ivx]+|(?:table of )?contents")


class Sentence(NamedTuple):
    """A sentence, a heading or a table row: the smallest piece of text that is quoted."""

    block: int
    start: int
    end: int
    text: str  # as the models see it: a row's values stand behind their headers


@dataclass
class Chunk:
    heading: str
    sentences: list[Sentence]
    tags: list[str] = field(default_factory=list)
    id: int = 0  # these two are given by the store
    document: int = 0

    @cached_property
    def text(self) -> str:
        text, block = self.heading, None
        for sentence in self.sentences:
            text += (" " if sentence.block == block else "\n" if text else "") + sentence.text
            block = sentence.block
        return text

    def offsets(self) -> list[int]:
        """Where each sentence starts in `text`."""
        starts, position = [], len(self.heading) + bool(self.heading)
        for sentence in self.sentences:
            starts.append(position)
            position += len(sentence.text) + 1
        return starts


def chunk_blocks(blocks: Sequence[Block], count_tokens: CountTokens, limit: int) -> list[Chunk]:
    """Return chunks of at most `limit` tokens, each of which starts with the headings above it."""
    path_limit = limit // 4
    sentences = _fitted(list(_sentences(blocks)), count_tokens, limit - path_limit)
    tokens = dict(zip(sentences, count_tokens([sentence.text for sentence in sentences])))
    chunks: list[Chunk] = []
    room, opener = 0, NO_SECTION
    for section, group in groupby(sentences, key=lambda sentence: _section_of(blocks, sentence.block)):
        members = list(group)
        size = sum(tokens[sentence] for sentence in members)
        # A subsection stays with the start of its section, and a tiny section with the one before it.
        inside = min(opener, section) >= 0 and any(
            block is blocks[opener] for block in ancestors(blocks, blocks[section])
        )
        tiny = section >= 0 and limit - room < SMALL_SHARE * limit
        if not ((inside or tiny) and size <= room):
            room, opener = 0, section
        for sentence in members:
            if tokens[sentence] > room or not chunks:
                heading, used = _heading_path(blocks, sentence.block, count_tokens, path_limit)
                chunks.append(Chunk(heading, []))
                room = limit - used
            chunks[-1].sentences.append(sentence)
            room -= tokens[sentence]
    return chunks


def _section_of(blocks: Sequence[Block], position: int | None) -> int:
    if position is not None and blocks[position].kind in FURNITURE:
        return FURNITURE_SECTION
    while position is not None and blocks[position].kind != "heading":
        position = blocks[position].parent
    return NO_SECTION if position is None else position


def _sentences(blocks: Sequence[Block]) -> Iterator[Sentence]:
    """Yield the body's sentences, and then each distinct header or footer that the body does not repeat.

    Such a line may hold the document's only date or address.
    """
    margins: dict[str, Sentence] = {}
    for position, block in enumerate(blocks):
        whole = Sentence(position, 0, len(block.text), block.text)
        if block.kind in FURNITURE:
            margins.setdefault(" ".join(w for w in words(block.text) if not w.isdigit()), whole)
        elif block.kind in ROWS:
            yield whole._replace(text=row_text(blocks, block))
        elif block.kind in ("heading", "reference") or (block.kind == "table" and block.text):
            yield whole
        else:
            yield from (Sentence(position, a, b, block.text[a:b]) for a, b in sentence_ranges(block.text))
    body = " ".join(w for b in blocks if b.kind not in FURNITURE for w in words(b.text) if not w.isdigit())
    fresh = [sentence for key, sentence in margins.items() if key not in body and not _SAYS_NOTHING.fullmatch(key)]
    yield from fresh


def row_text(blocks: Sequence[Block], row: Block) -> str:
    if row.kind == "group" or row.continues:
        return row.text
    pairs = zip(table_of(blocks, row).cells, row.cells)
    return "; ".join(f"{header}: {value}" if header else value for header, value in pairs if value)


def _fitted(sentences: list[Sentence], count_tokens: CountTokens, limit: int) -> list[Sentence]:
    """Halve each sentence that is too long, until none is."""
    fitted = []
    for sentence, tokens in zip(sentences, count_tokens([sentence.text for sentence in sentences])):
        fits = tokens <= limit or len(sentence.text) < 2
        fitted += [sentence] if fits else _fitted(_halves(sentence), count_tokens, limit)
    return fitted


def _halves(sentence: Sentence) -> list[Sentence]:
    text = sentence.text
    middle = len(text) // 2
    breaks = [start for start, _ in sentence_ranges(text)[1:]] or [text.rfind(" ", middle // 2, middle) + 1]
    cut = min(breaks, key=lambda at: abs(at - middle)) or middle
    halves = sentence._replace(text=text[:cut].rstrip()), sentence._replace(text=text[cut:])
    if sentence.end - sentence.start != len(text):
        return list(halves)  # both halves of a table row quote the whole row
    return [
        halves[0]._replace(end=sentence.start + len(halves[0].text)),
        halves[1]._replace(start=sentence.start + cut),
    ]


def _heading_path(blocks: Sequence[Block], position: int, count_tokens: CountTokens, limit: int) -> tuple[str, int]:
    """Return the nearest headings that fit within the limit, and the number of tokens that they take."""
    block = blocks[position]
    enclosing = [] if block.kind in FURNITURE else list(ancestors(blocks, block))
    titles = [b.label if b.kind == "table" else b.text for b in enclosing if b.kind != "item" or len(b.text) < 80]
    titles = [" ".join(title.split()[: limit // 3]) for title in titles if title]
    kept, used = [], 0
    for title, tokens in zip(titles, count_tokens(titles)):
        if used + tokens + 1 <= limit:
            kept.append(title)
            used += tokens + 1
    return " > ".join(reversed(kept)), used
