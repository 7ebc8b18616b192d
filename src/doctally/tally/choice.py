"""Choose a reading of the question in each document, and the documents that take part."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from doctally.indexing.mentions import Mention
from doctally.models.loading import Models
from doctally.store.corpus import Corpus
from doctally.tally import ranking
from doctally.tally.aggregates import can_compute, states_total
from doctally.tally.candidates import Candidate, candidates_for
from doctally.tally.discovery import find_series
from doctally.tally.entities import entity_series
from doctally.tally.members import Series, Tree
from doctally.tally.question import TallyQuestion
from doctally.tally.series_features import Features
from doctally.tally.stated import Stated, stated_counts

MAX_CLOSE_LOOKS = 4  # documents; among more, the cheap features decide alone
MIN_CONFIDENCE = 0.45  # for a series that the noun does not name
MIN_GUESS = 0.15  # below it, any series that the noun labels is the better guess
MIN_SHARE = 0.35  # of the probability, for "some series here is meant"


@dataclass
class Search:
    """One document's candidates."""

    document: int
    tree: Tree
    candidates: list[Candidate]
    stated: list[Stated]
    none: Features  # empty where "none of these" is no option


@dataclass
class Reading:
    """Candidates that give the same items."""

    candidate: Candidate  # the best of them
    share: float
    id: str


@dataclass
class Choice:
    search: Search
    readings: list[Reading]  # best first
    none_share: float

    @property
    def best(self) -> Candidate:
        return self.readings[0].candidate


def tree_of(corpus: Corpus, document: int) -> Tree:
    return corpus.cache.get(corpus.documents[document], "tree", lambda: Tree(corpus.blocks(document)))


def searches(question: TallyQuestion, corpus: Corpus) -> Iterator[Search]:
    mentions: dict[int, list[Mention]] = defaultdict(list)
    for number, mention in corpus.mentions(corpus.tagged(question.kind), question.kind) if question.kind else []:
        mentions[number].append(mention)
    for number, document in corpus.documents.items():
        tree = tree_of(corpus, number)
        found = corpus.cache.get(document, f"{question.kind}", partial(_entities, question, tree, mentions[number]))
        if question.wants_all_entities:
            found = [series for series in found if f" {question.head} " in series.lines["label"]]
        else:
            found = corpus.cache.get(document, "series", partial(find_series, tree)) + found
        usable = [series for series in found if can_compute(question, series)]
        stated = list(stated_counts(question, tree))
        candidates = list(candidates_for(question, tree, usable, mentions[number], stated))
        none = {} if question.wants_all_entities and not stated else ranking.none_features(question, tree, stated)
        yield Search(number, tree, candidates, stated, none)


def _entities(question: TallyQuestion, tree: Tree, mentions: Sequence[Mention]) -> list[Series]:
    return list(entity_series(tree, question.kind, mentions)) if question.kind else []


def choose(question: TallyQuestion, corpus: Corpus, models: Models) -> list[Choice]:
    """The documents in which something fits, the best first."""
    if any(states_total(question, tree_of(corpus, number)) for number in corpus.documents):
        return []
    weights = ranking.fitted()
    choices = []
    for search in searches(question, corpus):
        search.candidates = ranking.shortlist(search.candidates, weights["shortlist"])
        choices += [weigh_up(search, weights["shortlist"])] if search.candidates else []
    if question.wants_all_entities:
        return choices
    choices = _best_fitting(question, choices)
    if len(choices) <= MAX_CLOSE_LOOKS:
        for choice in choices:
            ranking.add_meaning(question, choice.search.candidates, models)
        choices = _best_fitting(question, [weigh_up(choice.search, weights["rank"]) for choice in choices])
    for choice in choices:
        if confidence(choice) < MIN_GUESS:
            choice.readings.sort(key=lambda reading: not _is_called_so(reading.candidate))
        accounted_for = _is_called_so(choice.best) or (choice.best.unmet and not choice.best.unused)
        if accounted_for and not choice.search.stated:
            choice.none_share = 0  # a short or empty result is still the result
    choices = [choice for choice in choices if not _is_unrelated(choice)]
    return choices[:1] + [choice for choice in choices[1:] if 1 - choice.none_share >= MIN_SHARE]


def _is_unrelated(choice: Choice) -> bool:
    """Nothing ties the noun to the series, and the rest of the question does not make up for that."""
    features = choice.best.features
    if _is_named(features) or features["linked by a near noun"] or features.get("filter holds the noun"):
        return False
    tied = choice.best.filter.tests or any(
        features.get(f"words in {zone}") for zone in ("label", "title", "introduction")
    )
    alike = features.get("noun like title", 0) > 1.2 or features.get("noun like names", 0) > 1.5
    absent = choice.search.none.get("none: noun is absent") and (features["unused share"] or not (tied or alike))
    return bool(absent) or (features["unused share"] > 0 and confidence(choice) < MIN_CONFIDENCE)


def _is_called_so(candidate: Candidate) -> bool:
    """The document labels these things with the very noun, and no word of the question is left over."""
    return bool(candidate.features["noun in label"]) and not candidate.unused


def _is_named(features: Features) -> bool:
    ties = ("linked", "noun names the shape", "names are of the kind")
    return features["noun in paths"] > 0.9 or any(map(features.get, ties))


def weigh_up(search: Search, weights: dict[str, float]) -> Choice:
    scores = [ranking.weigh(candidate.features, weights) for candidate in search.candidates]
    none_share, *shares = ranking.shares([ranking.weigh(search.none, weights) if search.none else -math.inf, *scores])
    readings: dict[str, Reading] = {}
    for candidate, share in sorted(zip(search.candidates, shares), key=lambda pair: -pair[1]):
        identity = _identity(candidate)
        readings.setdefault(identity, Reading(candidate, 0, identity)).share += share
    return Choice(search, sorted(readings.values(), key=lambda reading: -reading.share), none_share)


def _identity(candidate: Candidate) -> str:
    """By content, so that it still names the same items after a restart."""
    return hashlib.sha256(repr(sorted(member.key for member in candidate.members)).encode()).hexdigest()[:8]


def _best_fitting(question: TallyQuestion, choices: list[Choice]) -> list[Choice]:
    """Across documents, only those that account for as much of the question as the best one, noun included."""

    def misfit(choice: Choice) -> float:
        unused = [question.words[index] for index in choice.best.unused]
        features = choice.best.features
        named = _is_named(features)
        return (
            sum(1 + word.exact for word in unused if word.term != question.head)
            + features["condition not applied"]
            + (not named)
        )

    if len(choices) < 2:
        return choices
    plausible = [choice for choice in choices if choice.none_share < 0.9] or [min(choices, key=lambda c: c.none_share)]
    least = min(map(misfit, plausible))
    fitting = sorted((choice for choice in plausible if misfit(choice) == least), key=lambda choice: choice.none_share)
    return fitting if least == 0 or not fitting[0].best.features["unused noun"] else fitting[:1]


def doubts(choice: Choice) -> Features:
    """What the confidence in a choice is fitted on."""
    first, features = choice.readings[0], choice.best.features
    runner_up = choice.readings[1].share if len(choice.readings) > 1 else 0
    tests = first.candidate.filter.tests
    return {
        "": 1,
        "share": math.log(max(first.share, 1e-3) / max(1 - first.share, 1e-3)) / 3,
        "margin": first.share - runner_up,
        "unused words": features["unused weight"],
        "unused noun": features["unused noun"],
        "condition not applied": features["condition not applied"],
        "filter in text": any(
            test.zone == "text" and len(test.passed) < len(choice.best.series.members) for test in tests
        ),
        "from prose": choice.best.series.shape in ("phrases", "lines", "patterns"),
        "guessed names": not all(member.vouched for member in first.candidate.members),
        "no link to the noun": not (features["linked"] or features["noun names the shape"]),
        "a rival fits as well": any(
            other.candidate.features["linked"]
            and not other.candidate.unused
            and other.share > 0.03
            and not {m.key for m in other.candidate.members} & {m.key for m in first.candidate.members}
            for other in choice.readings[1:4]
        ),
        "one or none": len(choice.best.members) < 2,
    }


def confidence(choice: Choice) -> float:
    return 1 / (1 + math.exp(-ranking.weigh(doubts(choice), ranking.fitted()["confidence"])))
