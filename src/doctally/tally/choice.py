"""Choose a reading of the question in each document, and the documents that take part."""

from collections.abc import Sequence
from dataclasses import dataclass

from doctally.store.corpus import Corpus
from doctally.tally import ranking
from doctally.tally.aggregates import states_total
from doctally.tally.candidates import Candidate
from doctally.tally.question import TallyQuestion
from doctally.tally.ranking import Reading
from doctally.tally.search import Search, searches, tree_of
from doctally.tally.terms import VAGUE_NOUNS
from doctally.tally.words import Word

PLAUSIBLE = 0.1  # the probability that some series in a document is meant, below which it is passed over
_LOOSE_FOR_A_NOUN = ("akin", "columns", "every text", "filter on text", "filter on field", "filter's field")


@dataclass
class Choice:
    search: Search
    readings: list[Reading[Candidate]]  # best first
    none_share: float

    @property
    def best(self) -> Candidate:
        return self.readings[0].candidate

    @property
    def confidence(self) -> float:
        return ranking.confidence(self.readings, self.none_share)

    def is_meant(self, question: TallyQuestion) -> bool:
        return not self.search.none or ranking.is_meant(question.cue, self.best, self.confidence, self.none_share)


def choose(question: TallyQuestion, corpus: Corpus) -> list[Choice]:
    """The documents in which something fits, the best first."""
    if any(states_total(question, tree_of(corpus, number)) for number in corpus.documents):
        return []
    choices = [
        Choice(search, *ranking.readings_of(search.candidates, search.none, ranking.fitted()["rank"]))
        for search in searches(question, corpus)
        if search.candidates
    ]
    if question.wants_all_entities:
        return choices
    choices = _best_fitting(question, choices)
    return choices[:1] + [choice for choice in choices[1:] if choice.is_meant(question)]


def _best_fitting(question: TallyQuestion, choices: Sequence[Choice]) -> list[Choice]:
    """Across documents, only those that account for as much of the question as the best one."""

    def misfit(choice: Choice) -> float:
        unused = sum(1 + word.exact for word in choice.best.unused(question))
        loose = sum(_fits_loosely(word, zone) for word, zone in zip(question.words, choice.best.zones)) / 2
        return unused + loose + choice.best.features.get("condition not applied", 0) + _lacks_noun(question, choice)

    ranked = sorted(choices, key=lambda choice: choice.none_share)
    plausible = [choice for choice in ranked if 1 - choice.none_share > PLAUSIBLE] or ranked[:1]
    least = min(map(misfit, plausible), default=0)
    fitting = [choice for choice in plausible if misfit(choice) == least]
    return fitting[:1] if any(_lacks_noun(question, choice) for choice in fitting) else fitting


def _lacks_noun(question: TallyQuestion, choice: Choice) -> bool:
    return any(word.role == "head" for word in choice.best.unused(question))


def _fits_loosely(word: Word, zone: str) -> bool:
    if word.role == "head":
        return word.term not in VAGUE_NOUNS and zone in _LOOSE_FOR_A_NOUN
    return word.role in ("section", "place") and zone in ("filter on text", "filter on field")
