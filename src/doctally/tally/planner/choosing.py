"""Choose a reading of the question in each document, and the documents that take part."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

from doctally.events import Event, OnEvent
from doctally.features import planner_weights
from doctally.question import TallyQuestion, Word
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally.interpretations import Interpretation
from doctally.tally.planner import ranking
from doctally.tally.planner.candidates import Candidate, candidates_in
from doctally.tally.planner.computing import is_named_exactly
from doctally.tally.planner.documents import (
    document_candidates,
    documents_that_are_things,
    naming_label,
    sets_out_several,
)
from doctally.tally.planner.garbage import collecting_seldom
from doctally.tally.planner.lookup_features import lookup_features
from doctally.tally.planner.shortlist import LOOSE_FIT, Tier, Tiers, misfit_of
from doctally.tally.planner.stated import Stated, stated_counts, states_total
from doctally.text.files import FILE_KINDS, FILE_NOUNS
from doctally.text.terms import VAGUE_NOUNS, line_of
from doctally.text.words import plural

PLAUSIBLE = 0.1  # the probability that some set in a document is meant, below which it is passed over
SURE_BY_RULE, UNSURE_BY_RULE = 0.9, 0.6
WITHOUT_THE_NOUN = 8  # documents that are tried, of which only one can answer
KEPT_IN_FULL = 50  # choices of each tier; the others' further readings are worked out again if they are needed
NEAR_MISSES = 4  # that are looked for: a warning names all but the last, which shows that there are more
_LOOSE_FOR_A_NOUN = ("akin", "columns", "every text", "filter on text", "filter on field", "filter's field")


@dataclass
class Choice:
    """One document's readings of a question."""

    catalogue: Catalogue
    stated: list[Stated]
    readings: list[Interpretation[Candidate]]  # best first
    lookup_share: float | None  # the probability that no set is meant; None where that is no option
    near_misses: list["Choice"] = field(default_factory=list)  # in documents that were left out of its tally
    by_rule: float | None = None  # the confidence, where the ranker had no say
    confidence_in_full: float | None = None  # where only the first reading is kept

    @property
    def best(self) -> Candidate:
        return self.readings[0].candidate

    @cached_property
    def confidence(self) -> float:
        return self.by_rule or self.confidence_in_full or ranking.confidence(self.readings, self.lookup_share or 0)

    @property
    def is_plausible(self) -> bool:
        return 1 - (self.lookup_share or 0) > PLAUSIBLE

    def is_meant(self, question: TallyQuestion) -> bool:
        if self.lookup_share is None:
            return True
        return ranking.is_meant(question.cue, self.best, self.confidence, self.lookup_share)

    def in_brief(self) -> "Choice":
        """Return the choice without its other readings, whose sets would fill the memory in a large library."""
        self.catalogue.forget_words()
        return replace(self, readings=self.readings[:1], confidence_in_full=self.confidence)

    def in_full(self, question: TallyQuestion) -> "Choice":
        again = choice_in(self.catalogue, question) if self.confidence_in_full is not None else None
        return replace(again, near_misses=self.near_misses) if again else self

    def preferring(self, reading: Interpretation[Candidate]) -> "Choice":
        return replace(self, readings=sorted(self.readings, key=lambda other: other is not reading))


@collecting_seldom()
def choose(question: TallyQuestion, corpus: Corpus, on_event: OnEvent) -> list[Choice]:
    """The documents in which something fits, the best first."""
    as_things = _documents_as_things(question, corpus)
    if as_things and question.head in FILE_NOUNS | FILE_KINDS:
        return as_things  # that another document speaks of invoices makes no more of them
    taken = {choice.catalogue.document.id for choice in as_things}
    others = _sets_inside(
        question, corpus.narrowed([d for d in corpus.documents.values() if d.id not in taken]), on_event
    )
    if not as_things:
        return others
    fitting = [one for one in others if one.is_meant(question) and not _misfit(question, one)]
    return fitting if fitting and as_things[0].best.unused(question) else [*as_things, *fitting]


def _documents_as_things(question: TallyQuestion, corpus: Corpus) -> list[Choice]:
    """The documents that are each one of the things asked for, and do not set out several of them."""
    if question.names_no_set or question.wants_all_entities:
        return []
    catalogues = documents_that_are_things(question, corpus)
    if question.head not in FILE_NOUNS or len(corpus.documents) == 1:
        catalogues = [one for one in catalogues if not sets_out_several(question, one)]
    # Asked of one document, "How many meetings?" is about those that it speaks of.
    is_evident = len(catalogues) > 1 or (catalogues and naming_label(question, catalogues[0]))
    is_of_files = question.head in FILE_KINDS and len(corpus.documents) > 1 and not question.telling
    if not catalogues or not (is_evident or is_of_files or (question.head in FILE_NOUNS and not question.telling)):
        return []
    choices = []
    for candidate in document_candidates(question, catalogues):
        is_sure = not candidate.unused(question) and all(one.match != "text" for one in candidate.filter.bindings)
        confidence = SURE_BY_RULE if is_sure and (is_evident or question.head in FILE_NOUNS) else UNSURE_BY_RULE
        choices.append(Choice(candidate.sheet.catalogue, [], [Interpretation(candidate, 1)], None, by_rule=confidence))
    return choices


def _sets_inside(question: TallyQuestion, corpus: Corpus, on_event: OnEvent) -> list[Choice]:
    if question.aggregate and any(states_total(question, corpus.catalogue(n)) for n in corpus.documents_with("total")):
        return []
    choices: list[Choice] = []
    remaining = Tiers(question, corpus)
    tier = remaining.take()
    # A document that lacks much more than the most promising one is no answer, even where that one has none.
    limit = tier.misfit + _slack(question) if tier else 0
    while tier:
        choices += _choices_in(tier, question, on_event)
        if misfits := [_misfit(question, choice) for choice in choices if choice.is_plausible]:
            limit = min(misfits) + LOOSE_FIT if min(misfits) else 0  # nothing that fits loosely equals a full fit
        tier = remaining.take(limit)
    if question.wants_all_entities or not choices:
        return choices
    first, *others = _best_fitting(question, choices)
    others = [choice for choice in others if choice.is_meant(question)]
    taken = {choice.catalogue for choice in (first, *others)}
    close = iter(lambda: remaining.take(LOOSE_FIT), None)
    left_out = chain(
        (choice for choice in choices if choice.catalogue not in taken),
        (choice for tier in close for choice in _choices_in(tier, question, on_event)),
    )
    return [replace(first, near_misses=_near_misses(question, left_out, [first, *others])), *others]


def choice_in(catalogue: Catalogue, question: TallyQuestion) -> Choice | None:
    stated = stated_counts(question, catalogue)
    if not (candidates := list(candidates_in(catalogue, question, stated))):
        return None
    if question.wants_all_entities and any(not one.sheet.set.tag for one in candidates):
        return _column_first(catalogue, stated, candidates)
    candidates = _without_stray_cells(question, candidates)
    rival = {} if question.wants_all_entities and not stated else lookup_features(question, catalogue, stated)
    readings, lookup_share = ranking.readings_of(candidates, rival, planner_weights()["rank"])
    return Choice(catalogue, stated, readings, lookup_share if rival else None)


def _without_stray_cells(question: TallyQuestion, candidates: list[Candidate]) -> list[Candidate]:
    """Beside a list under "Principal risks", the rows whose status is "At risk" are no risks.

    A cell that is just the noun does say what its row is, as in a column "Type".
    """
    head = next((at for at, word in enumerate(question.words) if word.role == "head"), None)
    if head is None:
        return candidates
    noun = f" {question.head} "
    lists = [one for one in candidates if one.sheet.set.shape == "items" and one.matches[head] == "title"]
    unused = [len(one.unused(question)) for one in lists if line_of(one.sheet.set.heading).endswith(noun)]

    def is_stray(one: Candidate) -> bool:
        if one.matches[head] != "filter on field" or len(one.unused(question)) < min(unused):
            return False
        cells = (cell for record in one.records for cell in record.fields.values())
        return not any(line_of(cell) == noun and " " not in cell for cell in cells)

    return [one for one in candidates if not is_stray(one)] if unused else candidates


def _column_first(catalogue: Catalogue, stated: list[Stated], candidates: Sequence[Candidate]) -> Choice:
    """A column that the noun names beats the recogniser, which leaves a doubt only where it finds further names."""
    different = [one for one in candidates if len({record.key for record in one.records}) == len(one.records)]
    column, *others = sorted(different, key=lambda one: (bool(one.sheet.set.tag), -len(one.records)))
    cells = " | ".join(line_of(record.name) for record in column.records)
    rivals = [one for one in others if any(line_of(record.name) not in cells for record in one.records)]
    readings = [Interpretation(one, 1 / (1 + len(rivals))) for one in (column, *rivals)]
    return Choice(catalogue, stated, readings, None, by_rule=UNSURE_BY_RULE if rivals else SURE_BY_RULE)


def _slack(question: TallyQuestion) -> float:
    """A question that is mostly a look-up gets no second chance in documents that have fewer of its words."""
    return 0 if question.names_no_set else 2


def _choices_in(tier: Tier, question: TallyQuestion, on_event: OnEvent) -> Iterator[Choice]:
    catalogues = tier.catalogues[:WITHOUT_THE_NOUN] if tier.lacks_noun else tier.catalogues
    for done, catalogue in enumerate(catalogues):
        if done:
            on_event(Event(f"Scanning {plural(len(catalogues), 'document')}", done / len(catalogues)))
        choice = choice_in(catalogue, question)
        catalogue.forget_sets(but=[choice.best.sheet.set] if choice else [])
        if choice:
            yield choice if done < KEPT_IN_FULL else choice.in_brief()


def _best_fitting(question: TallyQuestion, choices: Sequence[Choice]) -> list[Choice]:
    """Return the documents' choices that account for as much of the question as the best one does."""
    ranked = sorted(choices, key=lambda choice: choice.lookup_share or 0)
    plausible = [choice for choice in ranked if choice.is_plausible] or ranked[:1]
    least = min(_misfit(question, choice) for choice in plausible)
    fitting = [choice for choice in plausible if _misfit(question, choice) == least]
    return fitting[:1] if any(_lacks_noun(question, choice) for choice in fitting) else fitting


def _near_misses(question: TallyQuestion, left_out: Iterable[Choice], taken: Sequence[Choice]) -> list[Choice]:
    """The first few that have further items for the same words, only less closely, as "Objectives" has for goals."""
    known = {record.key for choice in taken for record in choice.best.records}
    unused = set(taken[0].best.unused(question))
    close = (one for one in left_out if one.is_plausible and unused.issuperset(one.best.unused(question)))
    return list(islice((one for one in close if any(r.key not in known for r in one.best.records)), NEAR_MISSES))


def _misfit(question: TallyQuestion, choice: Choice) -> float:
    """How much of the question it leaves unaccounted for."""
    unused = sum(map(misfit_of, choice.best.unused(question)))
    loose = LOOSE_FIT * sum(_fits_loosely(word, match) for word, match in zip(question.words, choice.best.matches))
    loose += LOOSE_FIT * bool(question.aggregate and not is_named_exactly(question.aggregate, choice.best.steps))
    return unused + loose + choice.best.features.get("condition not applied", 0) + _lacks_noun(question, choice)


def _lacks_noun(question: TallyQuestion, choice: Choice) -> bool:
    return any(word.role == "head" for word in choice.best.unused(question))


def _fits_loosely(word: Word, match: str) -> bool:
    if word.role == "head":
        return word.term not in VAGUE_NOUNS and match in _LOOSE_FOR_A_NOUN
    if match == "filter on no record":
        return True  # so that a document which has the value comes first
    return word.role in ("section", "place") and match in ("filter on text", "filter on field")
