"""Choose a reading of the question in one document."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from doctally.indexing.mentions import Mention
from doctally.store.corpus import Corpus
from doctally.tally import ranking
from doctally.tally.candidates import Candidate
from doctally.tally.prospects import misfit_of
from doctally.tally.question import TallyQuestion
from doctally.tally.ranking import Reading
from doctally.tally.screening import named_series
from doctally.tally.search import Search, entities_of, search_in, series_of, tree_of
from doctally.tally.terms import VAGUE_NOUNS
from doctally.tally.words import Word

PLAUSIBLE = 0.1  # the probability that some series in a document is meant, below which it is passed over
_LOOSE_FOR_A_NOUN = ("akin", "columns", "every text", "filter on text", "filter on field", "filter's field")


@dataclass
class Choice:
    search: Search
    readings: list[Reading[Candidate]]  # best first
    none_share: float
    near_misses: list["Choice"] = field(default_factory=list)  # in documents that were left out of its tally

    @property
    def best(self) -> Candidate:
        return self.readings[0].candidate

    @cached_property
    def confidence(self) -> float:
        return ranking.confidence(self.readings, self.none_share)

    @property
    def is_plausible(self) -> bool:
        return 1 - self.none_share > PLAUSIBLE

    def is_meant(self, question: TallyQuestion) -> bool:
        return not self.search.none or ranking.is_meant(question.cue, self.best, self.confidence, self.none_share)


def choice_in(
    document: int, question: TallyQuestion, corpus: Corpus, mentions: Sequence[Mention], screens: bool = False
) -> Choice | None:
    if screens:
        structural = named_series(question, corpus, document, mentions)
    else:
        structural = [] if question.wants_all_entities else series_of(corpus, document)
    entities = entities_of(corpus, document, question.kind, mentions) if question.kind else []
    search, candidates = search_in(document, question, tree_of(corpus, document), structural + entities, mentions)
    return (
        Choice(search, *ranking.readings_of(candidates, search.none, ranking.fitted()["rank"])) if candidates else None
    )


def misfit(question: TallyQuestion, choice: Choice) -> float:
    """How much of the question it leaves unaccounted for."""
    unused = sum(map(misfit_of, choice.best.unused(question)))
    loose = sum(_fits_loosely(word, zone) for word, zone in zip(question.words, choice.best.zones)) / 2
    return unused + loose + choice.best.features.get("condition not applied", 0) + lacks_noun(question, choice)


def lacks_noun(question: TallyQuestion, choice: Choice) -> bool:
    return any(word.role == "head" for word in choice.best.unused(question))


def _fits_loosely(word: Word, zone: str) -> bool:
    if word.role == "head":
        return word.term not in VAGUE_NOUNS and zone in _LOOSE_FOR_A_NOUN
    if zone == "filter on no member":
        return True  # so that a document which has the value comes first
    return word.role in ("section", "place") and zone in ("filter on text", "filter on field")
