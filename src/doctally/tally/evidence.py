"""What speaks for one filter on a series: where it finds the question's words, and what it keeps."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from doctally.tally.description import accounts_for
from doctally.tally.fields import amounts_of
from doctally.tally.filters import Filter, Test, is_yes_or_no
from doctally.tally.looks import Features
from doctally.tally.members import Series
from doctally.tally.question import TallyQuestion
from doctally.tally.stated import Stated
from doctally.tally.terms import MEASURES, VAGUE_NOUNS, line_of
from doctally.tally.words import PREDICATES


def word_features(question: TallyQuestion, zones: Sequence[str]) -> Features:
    """Each word counts by the part that it plays and the place where it was found."""
    features: Features = defaultdict(float)
    placed, roles = list(zip(question.words, zones)), Counter(word.role for word in question.words)
    for word, zone in placed:
        role = "vague head" if word.role == "head" and word.term in VAGUE_NOUNS else word.role
        if word.idle:
            names = [f"idle word in {zone}"] if zone in ("label", "title", "introduction", "filter's field") else []
        elif word.negated:
            names = [f"negated {'value' if word.exact else 'word'} in {zone}"]
        else:
            names = [f"{role} in {zone}", f"{'noun' if word.role == 'head' else 'word'} in {zone}"]
            if not accounts_for(zone) and zone != "nowhere":
                names += [f"unused {role}", f"unused {word.form} word"]
            elif word.exact:
                names += [f"{word.form} word in {zone}"]
        for name in names:
            features[name] += 1 / math.sqrt(roles[word.role])  # the words of one title are not independent evidence
    features["nothing ties it to the noun"] = _is_unrelated(question, zones)
    features["all words used"] = all(word.idle or accounts_for(zone) for word, zone in placed)
    return features


def _is_unrelated(question: TallyQuestion, zones: Sequence[str]) -> bool:
    placed = list(zip(question.words, zones))
    of_noun = {zone for word, zone in placed if word.role == "head"}
    if question.head in MEASURES and question.cue == "count":
        return of_noun.isdisjoint(("label", "every name", "filter on name"))
    is_absent = of_noun <= {"nowhere"} and question.head not in VAGUE_NOUNS and question.kind != "people"
    return is_absent and not any(accounts_for(zone) and not w.idle and w.role != "owner" for w, zone in placed)


def filter_features(series: Series, question: TallyQuestion, tests: Sequence[Test]) -> Features:
    features: Features = defaultdict(float)
    applied = {test.condition for test in tests}
    for condition in (condition for condition in question.conditions if condition not in applied):
        about = set(line_of(str(condition.bounds[0][1])).split())
        describes = condition.may_describe and all(map(series.holds, about - series.tree.subject))
        features["condition describes the set" if describes else "condition not applied"] += 1
    features["asks for a word in the name, no filter"] = "in name" in question.hints and not tests
    for test in tests:
        own = _condition_features(series, test) if test.condition else _phrase_features(series, question, test)
        for name, value in own.items():
            features[name] += value
    return features


def _share_named(test: Test) -> float:
    """Of the words in the label of the test's field, how many the question has."""
    return min(len(test.naming) / (len(line_of(test.label).split()) or 1), 1)


def _condition_features(series: Series, test: Test) -> Features:
    features = {
        f"condition on {'a field' if test.label else 'the text'}": 1,
        "condition's field is named": _share_named(test) * bool(test.label),
        "condition on the text of rows": not test.label and bool(series.labels),
        "condition undecided": len(test.undecided) / len(series.members),
        "condition keeps all": len(test.passed) == len(series.members),
        "condition keeps none": not test.passed,
    }
    if test.condition and test.zone == "amount" and test.label:
        has_unit = any(amount.unit for member in series.sample[:5] for amount in amounts_of(member, test.label))
        features["condition on a total"] = " total " in line_of(test.label)
        features["condition's unit fits"] = bool(test.condition.unit) and has_unit
        features["condition's unit differs"] = bool(test.condition.unit) != has_unit
    return features


def _phrase_features(series: Series, question: TallyQuestion, test: Test) -> Features:
    on_field, asks_name = test.zone == "field", "in name" in question.hints
    value = series.members[min(test.passed)].field_lines.get(test.label, "") if on_field and test.passed else ""
    return {
        f"filter on {test.zone}": 1,
        f"filter on {test.zone}, which is named": _share_named(test),
        f"filter on {test.zone} of whole sections": series.looks["holds headings"],
        "filter on a field of yes and no": test.zone == "flag" and is_yes_or_no(series, test.label),
        "filter on a field keeps none": on_field and not test.passed,
        "filter is a field's whole value": 0 < len(value.split()) <= len(test.words),
        "filter is a phrase": len(test.words) > 1,
        "filter on the name as asked": asks_name and test.zone == "name",
        "filter elsewhere than asked": asks_name and test.zone != "name",
        "filter on a list in a sentence": series.shape in ("phrases", "names", "values", "headers"),
        "filter on entities": series.shape == "entities",
    }


def count_features(
    series: Series, question: TallyQuestion, chosen: Filter, count: int, stated: Sequence[Stated]
) -> Features:
    sought = [question.words[index] for test in chosen.tests for index in test.words]
    just_before = range(series.members[0].block - 3, series.members[0].block + 1)
    return {
        "tests exclude each other": count == 0 and all(test.passed for test in chosen.tests),
        "all have what is ruled out": count == 0 and any(word.negated for word in sought),
        "one kept by the noun or its setting": count == 1 and any(word.role not in PREDICATES for word in sought),
        "asks how many, and the noun picks one": question.cue == "count"
        and count < 2
        and any(w.role == "head" for w in sought),
        "one kept by a plain word": count == 1 and any(not word.exact for word in sought),
        "expected count": question.expected == count,
        "unexpected count": question.expected not in (None, count),
        "count is stated": any(figure.number == count and figure.fit >= 0.5 for figure in stated),
        "count is stated just before": any(s.number == count and s.block in just_before for s in stated),
    }


def repeat_features(series: Series, question: TallyQuestion, merged: bool) -> Features:
    """Where several members have one name: rows all count, but a column's values count once."""
    treatment = "repeats merged" if merged else "repeats kept"
    return {
        treatment: 1,
        f"{treatment}, asks distinct": "distinct" in question.hints,
        f"{treatment}, asks a list": question.cue != "count",
        f"{treatment}, of values": series.shape in ("column", "values", "cells", "records"),
    }
