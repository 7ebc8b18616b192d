"""A reading of a question: one series with one filter, and the features that it is ranked by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from doctally.indexing.mentions import Mention
from doctally.indexing.places import is_well_known
from doctally.tally.filters import Filter, filters_for, unmet_values, words_naming
from doctally.tally.members import Member, Series, Tree
from doctally.tally.question import TallyQuestion, Word
from doctally.tally.series_features import NOUNS_OF_SHAPE, Features, all_called, series_features
from doctally.tally.stated import Stated
from doctally.tally.terms import STATE_TERMS, near, terms

_PLACE_WORDS = set(terms("section table slide list heading page"))


@dataclass(eq=False)
class Candidate:
    series: Series
    filter: Filter
    distinct: bool  # members of one name count once
    unused: list[int]  # the positions of the question's words that nothing accounts for
    unmet: list[Word]  # values that no member has, which make the answer 0
    features: Features = field(default_factory=dict)
    score: float = 0.0

    @cached_property
    def members(self) -> list[Member]:
        kept = [self.series.members[index] for index in sorted(self.filter.kept)]
        firsts = {member.key: member for member in reversed(kept)}
        return [member for member in kept if firsts[member.key] is member] if self.distinct else kept


def candidates_for(
    question: TallyQuestion, tree: Tree, found: Sequence[Series], mentions: Sequence[Mention], stated: Sequence[Stated]
) -> Iterator[Candidate]:
    """`mentions` are those of the kind that the question's noun stands for."""
    names: dict[int, list[str]] = {}
    for mention in mentions:
        names.setdefault(mention.block, []).append(mention.name)
    weights = [
        (2 if word.exact else 1) * (1 if near(word.term) & tree.vocabulary or word.term in STATE_TERMS else 0.3)
        for word in question.words
    ]
    # "…does the report make" is about the document, and says nothing of the series.
    others = {
        index: word for index, word in enumerate(question.words) if word.term != question.head and not word.negated
    }
    generic = {i for i, word in others.items() if i and word.names_document}
    idle = generic | {index for index, word in others.items() if word.term in tree.subject}
    own_features = {series: series_features(series, question, tree, names) for series in found}
    any_linked = any(
        own["noun in label"] or own["noun in title"] or (own["noun in introduction"] and own["has an introduction"])
        for own in own_features.values()
    )
    for series, shared in own_features.items():
        shared["unlinked, though another is linked"] = any_linked and not (
            shared["linked"]
            or shared["noun in paths"]
            or shared.get("names are of the kind")
            or shared["linked by a near noun"]
            or shared["noun names the shape"]
        )
        described = dict.fromkeys(idle, "the document") | _described(series, question)
        if shared.get("names are of the kind"):
            described = {
                index: "kind" for index, word in enumerate(question.words) if word.term == question.head
            } | described
        settled = generic | {index for index, zone in described.items() if zone not in ("the document", "near")}
        unmet = (
            set(unmet_values(series, question))
            if shared["linked"] or shared["noun in paths"] or shared["has fields"]
            else set()
        )
        for chosen in filters_for(series, question, settled):
            used = {*described, *(index for test in chosen.tests for index in test.words)}
            unused = [index for index in range(len(question.words)) if index not in used]
            lacking = [index for index in unused if index in unmet]
            if lacking and not (
                chosen.tests and any(word.joint == "or" for word in question.words)
            ):  # Leeds meets "Leeds or Tokyo"
                chosen = chosen._replace(kept=frozenset())
            unused = [index for index in unused if index not in lacking]
            count = len({series.members[index].key for index in chosen.kept})
            for distinct in (False, True) if count < len(chosen.kept) else (False,):
                candidate = Candidate(
                    series, chosen, distinct, unused, [question.words[index] for index in lacking if not chosen.kept]
                )
                candidate.features = {
                    **shared,
                    **_word_features(candidate, question, described, weights),
                    **_filter_features(candidate, question, count if distinct else len(chosen.kept), count),
                }
                candidate.features["count is stated"] = any(
                    s.number == (count if distinct else len(chosen.kept)) and s.fit >= 0.5 for s in stated
                )
                yield candidate


def _described(series: Series, question: TallyQuestion) -> dict[int, str]:
    """The question's words that describe the series as a whole, each with where it does."""
    where: dict[int, str] = {}
    for index, word in enumerate(question.words):
        term = word.term
        if term.isdigit() or len(term) < 3 or term == "aa":  # "Tier 3" is not any 3
            term = f"{question.words[index - 1].term} {term}" if index and not word.joint else term
        zones = [zone for zone, line in series.lines.items() if f" {term} " in line]
        if zones and (
            not word.negated or any(f" {no} {term} " in series.lines[zones[0]] for no in ("not", "non", "no"))
        ):
            where[index] = zones[0]
        elif word.term == question.head and all_called(series.parts, f" {term} "):
            where[index] = "title"
        elif (
            word.negated
            and word.term not in series.vocabulary
            and (not word.exact or series.labels)
            and not any(word.term in terms(label) for label in series.labels)
        ):
            where[index] = "shape"  # what is to be left out is not in it anyway
        elif word.term in NOUNS_OF_SHAPE.get(series.shape, ()) or (
            word.term in _PLACE_WORDS and word.term != question.head
        ):
            where[index] = "shape"
        elif not word.exact and any(
            f" {t} " in series.lines[zone] for t in near(word.term) for zone in ("label", "title", "introduction")
        ):
            where[index] = "near"
    return where


def _word_features(
    candidate: Candidate, question: TallyQuestion, described: dict[int, str], weights: list[float]
) -> Features:
    words, total = question.words, sum(weights) or 1
    unused = [index for index in candidate.unused if words[index].term != question.head]
    noun_terms = set(terms(question.noun)[:-1])
    features: Features = {
        "unused share": sum(weights[index] for index in unused) / total,
        "unused weight": min(sum(weights[index] for index in unused), 6) / 3,
        "unused exact": min(sum(words[index].exact for index in unused), 3),
        "unused modifier": any(words[index].term in noun_terms for index in unused),
        "unused value": any(
            words[index].exact and words[index].term in candidate.series.members[0].tree.vocabulary for index in unused
        ),
        "unused place": any(words[index].exact and is_well_known(words[index].text) for index in unused),
        "unused status": any(words[index].term in STATE_TERMS for index in unused),
        "unused negation": any(words[index].negated for index in unused),
        "unused noun": len(unused) < len(candidate.unused),
        "all used": not candidate.unused,
    }
    for index, zone in described.items():
        if words[index].term != question.head:
            features[f"words in {zone}"] = features.get(f"words in {zone}", 0) + weights[index] / total
    return features


def _filter_features(candidate: Candidate, question: TallyQuestion, count: int, different: int) -> Features:
    tests, size = candidate.filter.tests, len(candidate.series.members)
    typed = [test for test in tests if test.zone in ("amount", "date", "spelling")]
    features: Features = {
        "none kept": count == 0 and not typed and not candidate.unmet,
        "value that none has": bool(candidate.unmet),
        "one kept": count == 1 and not any(word.exact for word in question.words) and not question.conditions,
        "condition not applied": len(question.conditions) - len(typed),
        "expected count": question.expected == count,
        "unexpected count": question.expected not in (None, count),
        "merged": candidate.distinct,
        "merged as asked": candidate.distinct and "distinct" in question.hints,
        "merged by the noun's column": candidate.distinct and f" {question.head} " in candidate.series.lines["label"],
        "duplicates kept": different < count,
        "duplicates in a list": different < count and question.cue != "count",
        "duplicate rows": different < count and candidate.series.shape == "rows",
    }

    def add(name: str, value: float) -> None:
        features[name] = features.get(name, 0) + value

    for test in tests:
        idle = len(test.passed) == size
        own = [question.words[index] for index in test.words]
        if test in typed:
            add("condition on a named field", bool(test.label and test.words))
            add("words of the condition's field", min(len(test.words), 4) / 2 * bool(test.label))
            add("condition on the whole text", not test.label)
            add("condition undecided", len(test.undecided) / size)
            add("condition keeps all", idle)
            label = set(terms(test.label))
            add("condition's field is asked for", len(label & {word.term for word in own}) / len(label) if label else 0)
            continue
        add(f"{'shared' if idle else 'filter'} in {test.zone}", 1)
        if not idle:
            add("filter is exact", any(word.exact for word in own))
            add("filter is a phrase", len(own) > 1)
            add("filter holds the noun", any(word.term == question.head for word in own))
            add("filter is only the noun", all(word.term == question.head for word in own))
            add("filter in the name as asked", test.zone == "name" and "in_name" in question.hints)
            add("filter is one plain word", len(own) == 1 and not own[0].exact and test.zone != "flag")
            add("filter on a named field", test.zone == "field" and bool(words_naming(test.label, question)))
            add("filter on whole sections", test.zone == "text" and candidate.series.looks["holds sections"])
            add(
                "filter on an unnamed field",
                test.zone == "field" and not words_naming(test.label, question) and not any(word.exact for word in own),
            )
            add("filter on entities", candidate.series.shape == "entities")
            add("filter in a phrase list", candidate.series.shape in ("phrases", "values", "headers"))
    return features
