"""Questions to start with, made of a document's own titles and labels."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import NamedTuple

from doctally.store.corpus import Corpus
from doctally.tally import ranking
from doctally.tally.choice import Choice
from doctally.tally.discovery import find_series
from doctally.tally.doubts import SURE
from doctally.tally.question import parse_tally
from doctally.tally.search import search_in, tree_of
from doctally.tally.terms import VAGUE_NOUNS, is_plural, terms
from doctally.tally.tree import Tree

MAX_SUGGESTIONS = 4
MAX_BLOCKS = 3000  # a longer document would hold up the page
MAX_TRIES = 5
_PLAIN = re.compile(r"(?:[A-Za-z]{3,} ){0,2}[A-Za-z]{4,}")
_ASKED_AS = {
    "Who is the {}?": "chair owner author contact lead",
    "What is the {}?": "deadline budget date location total",
}


class Suggestion(NamedTuple):
    question: str
    document: str


def suggestions(corpus: Corpus) -> list[Suggestion]:
    """From the newest documents, in turn."""
    newest = sorted(corpus.documents, reverse=True)[:MAX_SUGGESTIONS]
    each = [corpus.cache.get(corpus.documents[n], "suggestions", partial(_of_document, n, corpus)) for n in newest]
    return [own for turn in zip_longest(*each) for own in turn if own][:MAX_SUGGESTIONS]


def _of_document(document: int, corpus: Corpus) -> list[Suggestion]:
    questions = []
    if len(corpus.blocks(document)) <= MAX_BLOCKS:
        tree = tree_of(corpus, document)
        nouns = islice(_countable(tree, document, corpus), 2)
        questions = [form.format(noun) for form, noun in zip(("How many {} are there?", "List all {}"), nouns)]
        questions += list(_facts(tree))[:1]
    return [Suggestion(own, corpus.documents[document].name) for own in [*questions, "Summarise the document"]]


def _countable(tree: Tree, document: int, corpus: Corpus) -> Iterator[str]:
    """The nouns that the ranker would be sure of, those of the longest series first."""
    found = corpus.cache.get(corpus.documents[document], "series", partial(find_series, tree))
    sizes = Counter[str]()
    for series in (own for own in found if own.shape in ("headings", "items", "rows", "numbered", "references")):
        label = series.label if series.shape in ("rows", "numbered") and not series.label.endswith(("s", "y")) else ""
        for noun in (series.title.lower(), f"{label.lower()}s"):
            if _PLAIN.fullmatch(noun) and is_plural(noun.split()[-1]) and VAGUE_NOUNS.isdisjoint(terms(noun)):
                sizes[noun] = max(sizes[noun], len(series.members))
    for noun, _ in sizes.most_common(MAX_TRIES):
        question = parse_tally(f"How many {noun} are there?")
        search = (
            search_in(document, question, tree, found, []) if question and not question.wants_all_entities else None
        )
        if search and search.candidates:
            choice = Choice(search, *ranking.readings_of(search.candidates, search.none, ranking.fitted()["rank"]))
            yield from [noun] * (choice.confidence >= SURE and len(choice.best.members) > 2)


def _facts(tree: Tree) -> Iterator[str]:
    """Of labels that the document has once."""
    for block in (own for own in tree.blocks if own.kind == "field" and own.value and tree.labels[own.label] == 1):
        label = block.label.lower()
        for form, nouns in _ASKED_AS.items():
            yield from [form.format(label)] * (bool(_PLAIN.fullmatch(label)) and label.split()[-1] in nouns.split())
