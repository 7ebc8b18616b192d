"""Every reading of a question that one document allows."""

from collections.abc import Sequence
from dataclasses import dataclass

from doctally.indexing.mentions import EntityKind, Mention
from doctally.store.corpus import Corpus
from doctally.tally.aggregates import can_compute
from doctally.tally.candidates import Candidate, candidates_for
from doctally.tally.discovery import find_series
from doctally.tally.entities import entity_series
from doctally.tally.looks import Features
from doctally.tally.members import Series
from doctally.tally.none import none_features
from doctally.tally.phrases import compounds
from doctally.tally.question import TallyQuestion
from doctally.tally.stated import Stated, stated_counts
from doctally.tally.terms import terms
from doctally.tally.tree import Tree


@dataclass
class Search:
    document: int
    tree: Tree
    stated: list[Stated]
    none: Features  # empty where "none of these" is no option


def tree_of(corpus: Corpus, document: int) -> Tree:
    return corpus.cache.get(corpus.documents[document], "tree", lambda: Tree(corpus.blocks(document)), kilobytes=25)


def series_of(corpus: Corpus, document: int) -> list[Series]:
    return corpus.cache.get(
        corpus.documents[document], "series", lambda: find_series(tree_of(corpus, document)), kilobytes=60
    )


def entities_of(corpus: Corpus, document: int, kind: EntityKind, mentions: Sequence[Mention]) -> list[Series]:
    def build() -> list[Series]:
        return list(entity_series(tree_of(corpus, document), kind, mentions))

    return corpus.cache.get(corpus.documents[document], kind, build)


def search_in(
    document: int, question: TallyQuestion, tree: Tree, series: Sequence[Series], mentions: Sequence[Mention]
) -> tuple[Search, list[Candidate]]:
    """`series` are those of its structure and of the `mentions`, which are of the kind that the noun stands for."""
    if question.wants_all_entities:
        found = [own for own in series if own.shape == "entities" and question.head in terms(own.label)]
    else:
        found = [*series, *compounds(tree, question.head)]
    usable = [own for own in found if can_compute(question, own)]
    stated = list(stated_counts(question, tree))
    none = {} if question.wants_all_entities and not stated else none_features(question, tree, stated)
    return Search(document, tree, stated, none), list(candidates_for(question, usable, mentions, stated))
