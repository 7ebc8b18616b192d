"""A passage as the model sees it, and the way back from a claim to the words on the page."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from doctally.answer import Citation
from doctally.indexing.chunks import Chunk
from doctally.llm.claims import terms_of
from doctally.llm.prompts import tagged
from doctally.store.corpus import Corpus

MAX_QUOTES = 3  # for one mark
WORTH_A_QUOTE = 3  # words of the claim that no other quote has; a figure counts as so many


class Line(NamedTuple):
    text: str
    cite: Callable[[], Citation]


@dataclass(eq=False)
class Source:
    title: str
    text: str
    lines: list[Line]
    sought: str = ""  # what it was found by: a claim in another language may share no word with it

    @cached_property
    def whole(self) -> str:
        return f"{self.title}\n{self.text}"

    @cached_property
    def _terms(self) -> list[set[str]]:
        return [terms_of(line.text) for line in self.lines]

    def share_of(self, claim: str) -> float:
        """Return the share of a claim's terms that this passage has."""
        wanted = terms_of(claim)
        return len(wanted & terms_of(self.title).union(*self._terms)) / (len(wanted) or 1)

    def support(self, claim: str) -> list[Citation]:
        """Cite the line that has most of the claim, and further lines that have the rest."""
        wanted, titled, sought = terms_of(claim), terms_of(self.title), terms_of(self.sought)
        found: list[Citation] = []
        weights = {term: WORTH_A_QUOTE if term[0].isdigit() else 0.1 if term in titled else 1 for term in wanted}
        while len(found) < MAX_QUOTES:
            gains = [
                (sum(weights[term] for term in line & wanted), len(line & sought), len(line)) for line in self._terms
            ]
            best = gains.index(max(gains))
            if found and gains[best][0] < WORTH_A_QUOTE:
                break
            found.append(self.lines[best].cite())
            wanted -= self._terms[best]
        return found


def source_of(chunk: Chunk, corpus: Corpus, sought: str = "") -> Source:
    blocks = corpus.blocks(chunk.document)
    lines = [Line(s.text, partial(corpus.cite, chunk.document, s.block, s.start, s.end)) for s in chunk.sentences]
    pages = dict.fromkeys(f"page {page}" for s in chunk.sentences if (page := blocks[s.block].page))
    title = "\n".join(filter(None, [", ".join([corpus.documents[chunk.document].name, *pages]), chunk.heading]))
    return Source(title, chunk.text.removeprefix(chunk.heading).strip(), lines, sought)


def as_passages(sources: Iterable[Source], first: int = 1) -> list[str]:
    return [tagged("passage", source.whole, number) for number, source in enumerate(sources, first)]
