"""Choose a reading of the question in each document, and the documents that take part."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from doctally.events import Event, OnEvent
from doctally.indexing.mentions import Mention
from doctally.language import plural
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally import ranking
from doctally.tally.aggregates import states_total
from doctally.tally.candidates import Candidate
from doctally.tally.prospects import FEW_PAGES, Tier, is_few, misfit_of, size_of, tiers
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


def choose(question: TallyQuestion, corpus: Corpus, on_event: OnEvent) -> list[Choice]:
    """The documents in which something fits, the best first."""
    with_totals = (number for number in corpus.documents if question.aggregate and "total" in corpus.keywords(number))
    if any(states_total(question, tree_of(corpus, number)) for number in with_totals):
        return []
    found: dict[int, Choice] = {}
    room = FEW_PAGES
    for rank, tier in enumerate(tiers(question, corpus)):
        documents = _worth_searching(question, tier, list(found.values()), room, is_first=not rank)
        found |= _choices_of_tier(question, tier, corpus.narrowed(documents), on_event) if documents else {}
        room -= size_of(documents)
    choices = [found[number] for number in corpus.documents if number in found]
    if question.wants_all_entities:
        return choices
    choices = _best_fitting(question, choices)
    return choices[:1] + [choice for choice in choices[1:] if choice.is_meant(question)]


def _worth_searching(
    question: TallyQuestion, tier: Tier, found: Sequence[Choice], room: int, is_first: bool
) -> list[Document]:
    """`room` is the number of pages that may still be searched on the off chance."""
    least = min((_misfit(question, choice) for choice in found if choice.is_plausible), default=None)
    if least is not None and (tier.lacks_noun or tier.misfit > least):
        return []
    is_long_shot = tier.lacks_noun or (least is None and tier.lacks_name) or (question.names_no_set and not is_first)
    if not is_long_shot or size_of(tier.documents) <= room:
        return tier.documents
    if not tier.lacks_noun:
        return []  # a count from some of them would pass for the count of all
    totals = accumulate(document.size for document in tier.documents)
    return [document for document, total in zip(tier.documents, totals) if total <= room]


def _choices_of_tier(question: TallyQuestion, tier: Tier, corpus: Corpus, on_event: OnEvent) -> dict[int, Choice]:
    """Many documents are screened first. That stands only where it finds a fit that nothing left out could match."""
    if is_few(list(corpus.documents.values())) or question.wants_all_entities:
        return _choices_in(question, corpus, on_event, screens=False)
    screened = _choices_in(question, corpus, on_event, screens=True)
    fitting = {n: own for n, own in screened.items() if own.is_plausible and _misfit(question, own) <= tier.misfit}
    documents = [corpus.documents[number] for number in fitting]
    if is_few(documents):
        ranked = _choices_in(question, corpus.narrowed(documents), on_event, screens=False) if documents else {}
        fitting = {n: own for n, own in ranked.items() if own.is_plausible and _misfit(question, own) <= tier.misfit}
    return fitting or _choices_in(question, corpus, on_event, screens=False)


def _choices_in(question: TallyQuestion, corpus: Corpus, on_event: OnEvent, screens: bool) -> dict[int, Choice]:
    mentions: dict[int, list[Mention]] = defaultdict(list)
    for number, mention in corpus.mentions(corpus.tagged(question.kind), question.kind) if question.kind else []:
        mentions[number].append(mention)
    choices = {}
    for done, (number, document) in enumerate(corpus.documents.items()):
        if done:
            on_event(Event(f"Scanning {plural(len(corpus.documents), 'document')}", done / len(corpus.documents)))
        # Another reading, a correction or a new file asks the same question again.
        latest: list[tuple[TallyQuestion, Choice | None]] = corpus.cache.get(
            document,
            "screened" if screens else "ranked",
            list,
            kilobytes=15 if screens or question.wants_all_entities else 170,
        )
        known = [choice for asked, choice in latest if asked == question]
        choice = known[0] if known else choice_in(number, question, corpus, mentions[number], screens)
        latest[:] = [(question, choice)]
        if choice:
            choices[number] = choice
    return choices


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


def _best_fitting(question: TallyQuestion, choices: Sequence[Choice]) -> list[Choice]:
    """Across documents, only those that account for as much of the question as the best one."""
    ranked = sorted(choices, key=lambda choice: choice.none_share)
    plausible = [choice for choice in ranked if choice.is_plausible] or ranked[:1]
    least = min((_misfit(question, choice) for choice in plausible), default=0)
    fitting = [choice for choice in plausible if _misfit(question, choice) == least]
    return fitting[:1] if any(_lacks_noun(question, choice) for choice in fitting) else fitting


def _misfit(question: TallyQuestion, choice: Choice) -> float:
    unused = sum(map(misfit_of, choice.best.unused(question)))
    loose = sum(_fits_loosely(word, zone) for word, zone in zip(question.words, choice.best.zones)) / 2
    return unused + loose + choice.best.features.get("condition not applied", 0) + _lacks_noun(question, choice)


def _lacks_noun(question: TallyQuestion, choice: Choice) -> bool:
    return any(word.role == "head" for word in choice.best.unused(question))


def _fits_loosely(word: Word, zone: str) -> bool:
    if word.role == "head":
        return word.term not in VAGUE_NOUNS and zone in _LOOSE_FOR_A_NOUN
    if zone == "filter on no member":
        return True  # so that a document which has the value comes first
    return word.role in ("section", "place") and zone in ("filter on text", "filter on field")
