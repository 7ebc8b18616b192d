"""The candidates for a question in one document: each set with each way to narrow it."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from doctally.features import Features
from doctally.question import PREDICATES, TallyQuestion, Word, alternatives_at
from doctally.records import IN_A_SENTENCE, NAMING_MATCHES, OF_THE_KIND, Record, set_id
from doctally.store.catalogue import Catalogue
from doctally.tally.cells import Sheet
from doctally.tally.planner import filter_features, set_features
from doctally.tally.planner.binding import Binding, Filter, filters_for
from doctally.tally.planner.computing import Steps, steps_for
from doctally.tally.planner.matching import DESCRIBING, PLACE_NOUNS, accounts_for, holds, matches_for
from doctally.tally.planner.shortlist import shortlist
from doctally.tally.planner.stated import Stated


@dataclass(eq=False)
class Candidate:
    sheet: Sheet
    filter: Filter
    distinct: bool  # records of one name count once
    steps: Steps  # what is computed from them
    matches: list[str]  # for each of the question's words, where it was found
    features: Features

    @cached_property
    def records(self) -> list[Record]:
        kept = [self.sheet.set.records[index] for index in sorted(self.filter.kept)]
        firsts = {record.key: record for record in reversed(kept)} if self.distinct else {}
        return [record for record in kept if not self.distinct or firsts[record.key] is record]

    @cached_property
    def things(self) -> tuple[Hashable, ...]:
        """A key for each item. A whole block is the same thing under any name."""
        is_whole = self.sheet.set.shape != "headers"
        return tuple(sorted((r.block, () if is_whole and not r.is_mention else r.key) for r in self.records))

    @property
    def id(self) -> str:
        """An id made from what it counts, so that it is the same after a restart and in the document's next version."""
        found = self.sheet.set
        return set_id(found.signature, found.records[0].key, self.filter.where, self.distinct)[:8]

    def unused(self, question: TallyQuestion) -> list[Word]:
        """The words that neither describe the set nor narrow it."""
        return [
            word
            for index, (word, match) in enumerate(zip(question.words, self.matches))
            if not word.idle and not accounts_for(match) and not self._meets_an_alternative(question, index)
        ]

    def _meets_an_alternative(self, question: TallyQuestion, index: int) -> bool:
        """Leeds meets "Leeds or Tokyo" in full, where no record has Tokyo."""
        phrases = alternatives_at(question.words, index)
        is_filtered = any(self.matches[at].startswith("filter on") for phrase in phrases for at in phrase)
        return is_filtered and not holds(self.sheet, question.words[index].term)


def candidates_in(catalogue: Catalogue, question: TallyQuestion, stated: Sequence[Stated]) -> Iterator[Candidate]:
    said = set_features.said_of_sets(question, catalogue)
    for found in shortlist(question, catalogue):
        sheet, kind_share = Sheet(found, catalogue), found.profile.kinds.get(str(question.kind), 0)
        matches = matches_for(sheet, question.words, kind_share > OF_THE_KIND)
        if found.shape in IN_A_SENTENCE and not _touches(question, matches):
            continue
        if (steps := steps_for(question.aggregate, sheet) if question.aggregate else {}) is None:
            continue
        of_set = found.profile.traits | set_features.features_of(sheet, question, matches, said)
        settled = {i for i, w in enumerate(question.words) if matches[i] in NAMING_MATCHES and w.role not in PREDICATES}
        settled |= {i for i, w in enumerate(question.words) if w.role == "place" and w.term in PLACE_NOUNS}
        may_merge = _may_merge(sheet, question, matches)
        for narrowing in filters_for(sheet, question, settled):
            if not narrowing.kept and _is_by_the_noun(question, narrowing):
                continue
            bound = _with_bindings(matches, narrowing.bindings)
            features = of_set | filter_features.features_of(sheet, question, narrowing.bindings, matches, bound)
            size = len(narrowing.kept)
            different = len({found.records[index].key for index in narrowing.kept}) if may_merge else size
            for count in dict.fromkeys([size, different]):
                of_count = filter_features.count_features(sheet, question, narrowing, count, stated)
                if different < size:
                    of_count |= filter_features.repeat_features(sheet, question, is_merged=count < size)
                yield Candidate(sheet, narrowing, count < size, steps, bound, features | of_count)


def _touches(question: TallyQuestion, matches: Sequence[str]) -> bool:
    """A document has hundreds of lists in its sentences. Only those that share a word with the question matter."""
    near = (*DESCRIBING, "most names", "some records", "lines before")
    return any(match in near and not word.idle for word, match in zip(question.words, matches))


def _is_by_the_noun(question: TallyQuestion, narrowing: Filter) -> bool:
    """Whether it only looks for the noun in names or text. That no name has "papers" does not mean there are none."""
    heads = {index for index, word in enumerate(question.words) if word.role == "head"}
    return any(one.words and one.words <= heads and one.match in ("name", "text") for one in narrowing.bindings)


def _may_merge(sheet: Sheet, question: TallyQuestion, matches: Sequence[str]) -> bool:
    """Whether records of one name may count once. Two rows of one company are one company, but two notices."""
    found, adds_up = sheet.set, question.aggregate and question.aggregate.operation != "compare"
    if adds_up and found.shape in ("rows", "column") and not found.profile.parts:
        return False  # each row has a figure of its own
    is_named = any(
        w.role == "head" and match in ("label", "akin", "sort of names") for w, match in zip(question.words, matches)
    )
    is_one_table = found.shape == "rows" and not found.profile.parts
    return is_named or "distinct" in question.hints or not is_one_table


def _with_bindings(described: Sequence[str], bindings: Sequence[Binding]) -> list[str]:
    matches = list(described)
    for binding in bindings:
        for index in binding.naming:
            matches[index] = matches[index] if matches[index] in NAMING_MATCHES else "filter's field"
        for index in binding.words:
            matches[index] = f"filter on {binding.match}"
    return matches
