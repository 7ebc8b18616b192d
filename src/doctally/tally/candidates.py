"""A reading of a question: one series with one filter, and the features that it is ranked by."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from doctally.indexing.mentions import Mention
from doctally.tally import evidence
from doctally.tally.description import DESCRIBING, OWN_ZONES, accounts_for, place_words
from doctally.tally.filters import Filter, Test, filters_for
from doctally.tally.looks import IN_A_SENTENCE, Features, looks_of
from doctally.tally.members import Member, Series
from doctally.tally.question import TallyQuestion
from doctally.tally.stated import Stated
from doctally.tally.suitability import suitability
from doctally.tally.words import PREDICATES, Word, alternatives_at

OF_THE_KIND = 0.6  # the share of its names from which a series is one of people, of places or the like


@dataclass(eq=False)
class Candidate:
    series: Series
    filter: Filter
    distinct: bool  # members of one name count once
    zones: list[str]  # for each of the question's words, where it was found
    features: Features

    @cached_property
    def members(self) -> list[Member]:
        kept = [self.series.members[index] for index in sorted(self.filter.kept)]
        firsts = {member.key: member for member in reversed(kept)}
        return [member for member in kept if firsts[member.key] is member] if self.distinct else kept

    @cached_property
    def things(self) -> tuple[Hashable, ...]:
        """A whole block is the same thing under any name."""
        return tuple(sorted((m.block, () if m.described and m.end > m.block else m.key) for m in self.members))

    def unused(self, question: TallyQuestion) -> list[Word]:
        """The words that neither describe the series nor filter it."""
        return [
            word
            for index, (word, zone) in enumerate(zip(question.words, self.zones))
            if not word.idle and not accounts_for(zone) and not self._meets_an_alternative(question, index)
        ]

    def _meets_an_alternative(self, question: TallyQuestion, index: int) -> bool:
        """Leeds meets "Leeds or Tokyo" in full, where no member has Tokyo."""
        phrases = alternatives_at(question.words, index)
        is_filtered = any(self.zones[at].startswith("filter on") for phrase in phrases for at in phrase)
        return is_filtered and not self.series.holds(question.words[index].term)


def candidates_for(
    question: TallyQuestion, found: Sequence[Series], mentions: Sequence[Mention], stated: Sequence[Stated]
) -> Iterator[Candidate]:
    """`mentions` are those of the kind that the question's noun stands for."""
    names = names_by_block(mentions)
    for series in found:
        kind_share = kind_share_of(series, names)
        described = place_words(series, question, kind_share > OF_THE_KIND)
        if series.shape in IN_A_SENTENCE and not _touches(question, described):
            continue
        shared = {**looks_of(series), **suitability(series, question, described, kind_share)}
        settled = {i for i, w in enumerate(question.words) if described[i] in OWN_ZONES and w.role not in PREDICATES}
        may_merge = _may_merge(series, question, described)
        for chosen in filters_for(series, question, settled):
            zones = _with_filter(described, chosen.tests)
            own = (
                shared
                | evidence.word_features(question, zones)
                | evidence.filter_features(series, question, chosen.tests)
            )
            own["filter by what describes it"] = any(described[i] in OWN_ZONES for t in chosen.tests for i in t.words)
            different = len({series.members[index].key for index in chosen.kept}) if may_merge else len(chosen.kept)
            for count in dict.fromkeys([len(chosen.kept), different]):
                merged = count < len(chosen.kept)
                features = own | evidence.count_features(series, question, chosen, count, stated)
                if different < len(chosen.kept):
                    features |= evidence.repeat_features(series, question, merged)
                yield Candidate(series, chosen, merged, zones, features)


def names_by_block(mentions: Sequence[Mention]) -> dict[int, list[str]]:
    names = defaultdict(list)
    for mention in mentions:
        names[mention.block].append(mention.name)
    return names


def kind_share_of(series: Series, names: dict[int, list[str]]) -> float:
    """The share of its members that go by one of these names."""
    named = [member for member in series.sample if member.block in names]
    return sum(any(n in m.name or m.name in n for n in names[m.block]) for m in named) / len(series.sample)


def _touches(question: TallyQuestion, zones: Sequence[str]) -> bool:
    """A document has hundreds of lists in its sentences. Only those that share a word with the question matter."""
    near = (*DESCRIBING, "most names", "some members", "lines before")
    return any(zone in near and not word.idle for word, zone in zip(question.words, zones))


def _may_merge(series: Series, question: TallyQuestion, zones: Sequence[str]) -> bool:
    """Two rows of one company are one company, but two notices. Two tables may well list the same things."""
    adds_up = question.aggregate and question.aggregate.operation not in ("group", "compare")
    if adds_up and series.shape in ("rows", "column") and not series.parts:
        return False  # each row has a figure of its own
    is_named = any(
        w.role == "head" and zone in ("label", "akin", "sort of names") for w, zone in zip(question.words, zones)
    )
    is_one_table = series.shape == "rows" and not series.parts
    return is_named or "distinct" in question.hints or not is_one_table


def _with_filter(described: Sequence[str], tests: Sequence[Test]) -> list[str]:
    zones = list(described)
    for test in tests:
        for index in test.naming:
            zones[index] = zones[index] if zones[index] in OWN_ZONES else "filter's field"
        for index in test.words:
            zones[index] = f"filter on {test.zone}"
    return zones
