"""Every reading of a question that one document allows."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from doctally.indexing.mentions import Mention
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
    candidates: list[Candidate]
    stated: list[Stated]
    none: Features  # empty where "none of these" is no option


def tree_of(corpus: Corpus, document: int) -> Tree:
    return corpus.cache.get(corpus.documents[document], "tree", lambda: Tree(corpus.blocks(document)))


def searches(question: TallyQuestion, corpus: Corpus) -> Iterator[Search]:
    mentions: dict[int, list[Mention]] = defaultdict(list)
    for number, mention in corpus.mentions(corpus.tagged(question.kind), question.kind) if question.kind else []:
        mentions[number].append(mention)
    for number, document in corpus.documents.items():
        tree = tree_of(corpus, number)
        found = [] if question.wants_all_entities else corpus.cache.get(document, "series", partial(find_series, tree))
        yield search_in(number, question, tree, found, mentions[number])


def search_in(
    document: int, question: TallyQuestion, tree: Tree, structural: Sequence[Series], mentions: Sequence[Mention]
) -> Search:
    """`mentions` are those of the kind that the question's noun stands for."""
    entities = list(entity_series(tree, question.kind, mentions)) if question.kind else []
    if question.wants_all_entities:
        found = [series for series in entities if question.head in terms(series.label)]
    else:
        found = [*structural, *entities, *compounds(tree, question.head)]
    usable = [series for series in found if can_compute(question, series)]
    stated = list(stated_counts(question, tree))
    none = {} if question.wants_all_entities and not stated else none_features(question, tree, stated)
    return Search(document, tree, list(candidates_for(question, usable, mentions, stated)), stated, none)
