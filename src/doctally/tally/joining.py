"""Choose the documents that take part in a tally, each with its reading of the question."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from doctally.events import Event, OnEvent
from doctally.indexing.mentions import Mention
from doctally.store.corpus import Corpus
from doctally.tally.aggregates import states_total
from doctally.tally.choice import Choice, choice_in, lacks_noun, misfit
from doctally.tally.prospects import FEW_PAGES, Tier, is_few, size_of, tiers
from doctally.tally.question import TallyQuestion
from doctally.tally.screening import can_screen
from doctally.tally.search import tree_of
from doctally.tally.terms import MEASURES, VAGUE_NOUNS
from doctally.text.words import plural


def choose(question: TallyQuestion, corpus: Corpus, on_event: OnEvent) -> list[Choice] | None:
    """The documents in which something fits, the best first. None where too many would have to be searched in vain."""
    with_totals = (number for number in corpus.documents if question.aggregate and "total" in corpus.keywords(number))
    if any(states_total(question, tree_of(corpus, number)) for number in with_totals):
        return []
    found: dict[int, Choice] = {}
    room = FEW_PAGES  # that may still be searched on the off chance
    for rank, tier in enumerate(tiers(question, corpus)):
        least = min((misfit(question, choice) for choice in found.values() if choice.is_plausible), default=None)
        if least is not None and (tier.lacks_noun or tier.misfit > least):
            break
        documents = tier.documents
        if tier.lacks_noun:  # then only one document can answer
            documents = [own for own, total in zip(documents, accumulate(d.size for d in documents)) if total <= room]
        elif _is_long_shot(question, tier, is_first=not rank) and not is_few(documents) and size_of(documents) > room:
            return None  # a count from some of them would pass for the count of all
        found |= _choices_of_tier(question, tier, corpus.narrowed(documents), on_event) if documents else {}
        room -= size_of(documents)
    choices = [found[number] for number in corpus.documents if number in found]
    if question.wants_all_entities or not choices:
        return choices
    first, *others = _best_fitting(question, choices)
    others = [choice for choice in others if choice.is_meant(question)]
    taken = {choice.search.document for choice in (first, *others)}
    near_misses = [own for own in choices if own.search.document not in taken and _is_near_miss(question, own, first)]
    return [replace(first, near_misses=near_misses), *others]


def _is_near_miss(question: TallyQuestion, choice: Choice, best: Choice) -> bool:
    """It accounts for the same words, only less closely, as "Objectives" does for goals."""
    has_items = choice.is_meant(question) and bool(choice.best.members)
    return has_items and set(choice.best.unused(question)) <= set(best.best.unused(question))


def _is_long_shot(question: TallyQuestion, tier: Tier, is_first: bool) -> bool:
    """ "How many points does the winner get?" asks for a figure, which documents without a winner will not have."""
    may_be_a_figure = question.cue == "count" and question.head in MEASURES | VAGUE_NOUNS
    return question.names_no_set or (may_be_a_figure and tier.misfit > 1) or (tier.lacks_name and not is_first)


def _choices_of_tier(question: TallyQuestion, tier: Tier, corpus: Corpus, on_event: OnEvent) -> dict[int, Choice]:
    """Many documents are screened first. That stands only where it finds a fit that nothing left out could match."""

    def best_possible(among: Corpus, screens: bool) -> dict[int, Choice]:
        choices = _choices_in(question, among, on_event, screens).items()
        return {number: own for number, own in choices if own.is_plausible and misfit(question, own) <= tier.misfit}

    fitting = {}
    if can_screen(question) and not is_few(list(corpus.documents.values())):
        fitting = best_possible(corpus, screens=True)
    if fitting and is_few(documents := [corpus.documents[number] for number in fitting]):
        fitting = best_possible(corpus.narrowed(documents), screens=False)
    return fitting or _choices_in(question, corpus, on_event, screens=False)


def _choices_in(question: TallyQuestion, corpus: Corpus, on_event: OnEvent, screens: bool) -> dict[int, Choice]:
    mentions: dict[int, list[Mention]] = defaultdict(list)
    for number, mention in corpus.mentions(corpus.tagged(question.kind), question.kind) if question.kind else []:
        mentions[number].append(mention)
    name, kilobytes = ("screened", 15) if screens or question.wants_all_entities else ("ranked", 170)
    choices: dict[int, Choice] = {}
    for done, document in enumerate(corpus.cache.fullest_first(corpus.documents.values())):
        number = document.id
        if done:
            on_event(Event(f"Scanning {plural(len(corpus.documents), 'document')}", done / len(corpus.documents)))
        # Another reading, a correction or a new file asks the same question again.
        latest: list[tuple[TallyQuestion, Choice | None]] = corpus.cache.get(document, name, list, kilobytes)
        known = [choice for asked, choice in latest if asked == question]
        choice = known[0] if known else choice_in(number, question, corpus, mentions[number], screens)
        latest[:] = [(question, choice)]
        # One that is not plausible matters only as the best of all, and it keeps its whole document in memory.
        if choice and (choice.is_plausible or all(choice.none_share <= own.none_share for own in choices.values())):
            choices[number] = choice
    return choices


def _best_fitting(question: TallyQuestion, choices: Sequence[Choice]) -> list[Choice]:
    """Across documents, only those that account for as much of the question as the best one."""
    ranked = sorted(choices, key=lambda choice: choice.none_share)
    plausible = [choice for choice in ranked if choice.is_plausible] or ranked[:1]
    least = min((misfit(question, choice) for choice in plausible), default=0)
    fitting = [choice for choice in plausible if misfit(question, choice) == least]
    return fitting[:1] if any(lacks_noun(question, choice) for choice in fitting) else fitting
