"""A reading of a question: one series with one filter, and the features that it is ranked by."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from doctally.indexing.mentions import Mention
from doctally.tally.description import DESCRIBING, OWN_ZONES, SHAPE_NOUNS, place_words, zones_of
from doctally.tally.fields import amounts_of
from doctally.tally.filters import Filter, Test, filters_for
from doctally.tally.looks import IN_A_SENTENCE, Features, looks_of
from doctally.tally.members import Member, Series
from doctally.tally.question import TallyQuestion
from doctally.tally.stated import Stated
from doctally.tally.terms import line_of
from doctally.tally.words import Word

_PREDICATES = ("content", "state", "verb", "value")  # the roles of words that are likely meant as a condition


@dataclass(eq=False)
class Candidate:
    series: Series
    filter: Filter
    distinct: bool  # members of one name count once
    zones: list[str]  # for each of the question's words, where it was found
    features: Features = field(default_factory=dict)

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
        return [word for word, zone in zip(question.words, self.zones) if not word.idle and not _accounts(zone)]


def _accounts(zone: str) -> bool:
    return zone in DESCRIBING or zone.startswith("filter")


def candidates_for(
    question: TallyQuestion, found: Sequence[Series], mentions: Sequence[Mention], stated: Sequence[Stated]
) -> Iterator[Candidate]:
    """`mentions` are those of the kind that the question's noun stands for."""
    names: dict[int, list[str]] = defaultdict(list)
    for mention in mentions:
        names[mention.block].append(mention.name)
    weights = _word_weights(question.words)
    for series in found:
        kind_share = fmean(any(n in m.name or m.name in n for n in names.get(m.block, ())) for m in series.sample)
        described = place_words(series, question, kind_share > 0.6)
        if series.shape in IN_A_SENTENCE and not _touches(question, described):
            continue
        shared = {**looks_of(series), **_fit_features(series, question, described, kind_share)}
        settled = {i for i, w in enumerate(question.words) if described[i] in OWN_ZONES and w.role not in _PREDICATES}
        for chosen in filters_for(series, question, settled):
            zones = _with_filter(described, chosen.tests)
            own = shared | _word_features(question, zones, weights) | _filter_features(series, question, chosen)
            own["filter by what describes it"] = any(described[i] in OWN_ZONES for t in chosen.tests for i in t.words)
            different = len({series.members[index].key for index in chosen.kept})
            for distinct in (False, True) if different < len(chosen.kept) else (False,):
                candidate = Candidate(series, chosen, distinct, zones)
                candidate.features = own | _count_features(candidate, question, different, stated)
                yield candidate


def _touches(question: TallyQuestion, zones: Sequence[str]) -> bool:
    """A document has hundreds of lists in its sentences. Only those that share a word with the question matter."""
    near = (*DESCRIBING, "most names", "some members", "lines before")
    return any(zone in near and not word.idle for word, zone in zip(question.words, zones))


def _word_weights(words: Sequence[Word]) -> list[float]:
    """The words of one long title are not as much evidence as that many separate ones."""
    roles = Counter(word.role for word in words)
    return [1 / math.sqrt(roles[word.role]) for word in words]


def _with_filter(described: Sequence[str], tests: Sequence[Test]) -> list[str]:
    zones = list(described)
    for test in tests:
        for index in test.naming:
            zones[index] = zones[index] if zones[index] in OWN_ZONES else "filter's field"
        for index in test.words:
            zones[index] = f"filter on {test.zone}"
    return zones


def _word_features(question: TallyQuestion, zones: Sequence[str], weights: Sequence[float]) -> Features:
    """Each word counts by the part that it plays and the place where it was found."""
    features: Features = defaultdict(float)
    for word, zone, weight in zip(question.words, zones, weights):
        role = "vague head" if word.role == "head" and word.term in SHAPE_NOUNS else word.role
        if word.idle:
            features[f"idle word in {zone}"] += weight * (zone in ("label", "title", "introduction", "filter's field"))
            continue
        features[f"{role} in {zone}"] += weight
        features[f"{'noun' if word.role == 'head' else 'word'} in {zone}"] += weight
        if not _accounts(zone) and zone != "nowhere":
            features[f"unused {role}"] += weight
            features[f"unused {word.form} word"] += weight
            features["unused negation"] += weight * word.negated
        elif word.exact:
            features[f"{word.form} word in {zone}"] += weight
    features["all words used"] = all(word.idle or _accounts(zone) for word, zone in zip(question.words, zones))
    return features


def _fit_features(series: Series, question: TallyQuestion, described: Sequence[str], kind_share: float) -> Features:
    """How well the series as a whole suits what is asked."""
    zones, looks = zones_of(series), series.looks
    asked = {word.term for word in question.words}
    noun_zone = next((zone for word, zone in zip(question.words, described) if word.role == "head"), "nowhere")
    is_named = noun_zone in OWN_ZONES
    features: Features = {}
    for zone in ("label", "title", "introduction"):
        own = {term for term in zones[zone] if " " not in term}
        features[f"{zone} is asked for"] = len(own & asked) / len(own) if own else 0
        features[f"all of the {zone} is asked for"] = bool(own) and own <= asked
    says = f"{series.label * (series.shape != 'entities')} | {series.title} | {series.introduction}".lower()
    noun_line = line_of(question.noun)
    titles_it = any(f"{question.head} " == line_of(t)[-len(question.head) - 1 :] for t in says.split(" | "))
    features |= {
        "noun as typed": question.noun.split()[-1].lower() in says and is_named,
        "whole noun phrase": len(noun_line.split()) > 1 and noun_line in line_of(says),
        "noun ends its title": titles_it,
        "noun in title, covers its section": (noun_zone == "title") * looks["covers its section"],
        "noun in title, steps below": (noun_zone == "title") * looks["steps below its title"],
        "noun in an introduction with a colon": noun_zone == "introduction" and looks["has an introduction"],
        "noun in a sentence with a list": is_named and series.shape in IN_A_SENTENCE,
        "title is asked for, covers its section": features["title is asked for"] * looks["covers its section"],
        "label for another noun": bool(series.label)
        and series.shape != "rows"
        and noun_zone not in ("label", "kind", "akin"),
        "unnamed, covers the document": looks["covers the document"] * (not is_named),
        "bare question, covers the document": looks["covers the document"] * (not question.telling),
        "bare question, in several places": looks["in several places"] * (not question.telling),
        "subject, covers the document": looks["covers the document"] * (noun_zone == "subject"),
    }
    features |= _part_features(series, question, asked)
    roles = {word.role for word in question.words if not word.idle}
    scope = "local" if roles & {"section", "place", "value", "modifier"} else "global"
    for trait in ("size", "covers the document", "depth", "in several places"):
        features[f"{scope} question, {trait}"] = looks[trait]
    family = _FAMILIES.get(series.shape, "blocks")
    features[f"{family}, {'named' if is_named else 'unnamed'}"] = 1
    features[f"{family}, asks {question.cue}"] = 1
    features[f"{family}, size"] = looks["size"]
    features[f"{family}, with a condition"] = bool(question.conditions)
    if question.kind:
        about = "projects" if question.kind == "projects" else "entities"
        by = "recognised" if series.shape == "entities" else "listed"
        features[f"asks for {about}, names {by} as such"] = kind_share
        features[f"asks for {about}, names are none"] = kind_share < 0.2
    for hint, trait in _HINTED:
        features[f"asks {hint}, {trait}"] = looks[trait] * (hint in question.hints)
    return features


_FAMILIES = {
    shape: family
    for family, shapes in {
        "sections": "headings labelled numbered records",
        "lists": "items sequence references",
        "tables": "rows groups",
        "values": "column cells headers values",
        "sentences": "phrases names compounds patterns",
        "entities": "entities",
    }.items()
    for shape in shapes.split()
}
_HINTED = (
    ("numbered", "numbered"),
    ("whole", "in several places"),
    ("whole", "covers the document"),
    ("main", "depth"),
    ("main", "covers the document"),
)


def _part_features(series: Series, question: TallyQuestion, asked: set[str]) -> Features:
    """ "Indoor risks" stands beside "Outdoor risks". Does the question single one out, or mean both?"""

    def said_of(one: Series) -> set[str]:
        return asked & zones_of(one)["all its own"]

    features: Features = {}
    if series.wholes:
        rivals = [part for whole in series.wholes for part in whole.parts[:50] if part is not series]
        alike = [rival for rival in rivals if said_of(series) <= said_of(rival)]
        features[f"part of {series.shape}, {'not ' * bool(alike)}singled out"] = 1
        features["one part of the noun"] = any(question.head in said_of(rival) for rival in alike)
    if series.parts:
        said = [said_of(part) for part in series.parts[:50]]
        features[f"joins {series.shape}"] = 1
        features["joins parts that the question tells apart"] = any(own != said[0] for own in said)
        features["joins parts of unlike columns"] = len({tuple(part.labels) for part in series.parts[:50]}) > 1
    return features


def _filter_features(series: Series, question: TallyQuestion, chosen: Filter) -> Features:
    features: Features = defaultdict(float)
    applied = {test.condition for test in chosen.tests}
    for condition in (condition for condition in question.conditions if condition not in applied):
        about = set(line_of(str(condition.bounds[0][1])).split())
        describes = condition.may_describe and about <= series.vocabulary | series.tree.subject
        features["condition describes the set" if describes else "condition not applied"] += 1
    features["asks for a word in the name, no filter"] = "in name" in question.hints and not chosen.tests
    for test in chosen.tests:
        label = {term for term in line_of(test.label).split()}
        named = min(len(test.naming) / (len(label) or 1), 1)
        if test.condition:
            features[f"condition on {'a field' if test.label else 'the text'}"] += 1
            features["condition's field is named"] += named * bool(test.label)
            features["condition undecided"] += len(test.undecided) / len(series.members)
            features["condition keeps all"] += len(test.passed) == len(series.members)
            features["condition keeps none"] += not test.passed
            if test.zone == "amount" and test.label:
                units = {bool(amount.unit) for m in series.sample[:5] for amount in amounts_of(m, test.label)}
                features["condition on a total"] += "total" in label
                features["condition's unit fits"] += bool(test.condition.unit) and True in units
                features["condition's unit differs"] += bool(test.condition.unit) != (True in units)
            continue
        features[f"filter on {test.zone}"] += 1
        features[f"filter on {test.zone}, which is named"] += named
        features["filter is a phrase"] += len(test.words) > 1
        features["filter on the name as asked"] += test.zone == "name" and "in name" in question.hints
        features["filter elsewhere than asked"] += test.zone != "name" and "in name" in question.hints
        features[f"filter on {test.zone} of whole sections"] += series.looks["holds headings"]
        features["filter on a list in a sentence"] += series.shape in ("phrases", "names", "values", "headers")
        features["filter on entities"] += series.shape == "entities"
        if test.zone == "field" and test.passed:
            value = series.members[min(test.passed)].field_lines.get(test.label, "")
            features["filter is a field's whole value"] += len(value.split()) <= len(test.words)
    return features


def _count_features(
    candidate: Candidate, question: TallyQuestion, different: int, stated: Sequence[Stated]
) -> Features:
    series, tests = candidate.series, candidate.filter.tests
    count = different if candidate.distinct else len(candidate.filter.kept)
    by_words = any(not test.condition and test.zone != "no member" for test in tests)
    sought = [question.words[index] for test in tests for index in test.words]
    near = range(series.members[0].block - 3, series.members[0].block + 1)
    of_values = series.shape in ("column", "values", "cells", "records")
    return {
        "none kept": count == 0 and by_words,
        "one kept by the noun or its setting": count == 1 and any(word.role not in _PREDICATES for word in sought),
        "one kept by a plain word": count == 1 and any(not word.exact for word in sought),
        "expected count": question.expected == count,
        "unexpected count": question.expected not in (None, count),
        "count is stated": any(figure.number == count and figure.fit >= 0.5 for figure in stated),
        "count is stated just before": any(figure.number == count and figure.block in near for figure in stated),
        "merged": candidate.distinct,
        "merged as asked": candidate.distinct and "distinct" in question.hints,
        "merged values": candidate.distinct and of_values,
        "duplicates kept": different < count,
        "duplicates kept in a list": different < count and question.cue != "count",
        "duplicate values kept": different < count and of_values,
    }
