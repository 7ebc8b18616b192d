"""What speaks for one way to narrow a set: where it finds the question's words, and what it keeps."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from doctally.features import Features
from doctally.question import PREDICATES, TallyQuestion, Word
from doctally.records import NAMING_MATCHES
from doctally.tally.cells import Sheet
from doctally.tally.planner.binding import Binding, Filter, is_yes_or_no
from doctally.tally.planner.matching import accounts_for, holds
from doctally.tally.planner.stated import Stated
from doctally.text.terms import MEASURES, VAGUE_NOUNS, line_of


def features_of(
    sheet: Sheet, question: TallyQuestion, bindings: Sequence[Binding], before: Sequence[str], after: Sequence[str]
) -> Features:
    """`before` and `after` are the matches of the question's words, without the bindings and with them."""
    features = defaultdict(float, _word_features(tuple(question.words), tuple(after)))
    features["nothing ties it to the noun"] = _is_unrelated(question, after)
    applied = {binding.comparison for binding in bindings}
    for comparison in (comparison for comparison in question.comparisons if comparison not in applied):
        about = set(line_of(comparison.values[0]).split()).difference(sheet.catalogue.overview.subject)
        describes = comparison.may_describe and all(holds(sheet, term) for term in about)
        features["condition describes the set" if describes else "condition not applied"] += 1
    features["asks for a word in the name, no filter"] = "in name" in question.hints and not bindings
    features["filter by what describes it"] = any(before[i] in NAMING_MATCHES for one in bindings for i in one.words)
    features |= _form_features(question, bindings, after)
    features["filter on a set with repeated names"] = sheet.set.profile.traits.get("repeated names", 0) * bool(bindings)
    for binding in bindings:
        added = (
            _comparison_features(sheet, binding)
            if binding.comparison
            else _phrase_features(sheet, question, binding) | _spread_features(sheet, question, binding)
        )
        for name, value in added.items():
            features[name] += value
    return features


@lru_cache(maxsize=1000)  # most sets have the words in the same places
def _word_features(words: tuple[Word, ...], matches: tuple[str, ...]) -> Features:
    """Each word counts by the part that it plays and the place where it was found."""
    features: Features = defaultdict(float)
    placed, roles = list(zip(words, matches)), Counter(word.role for word in words)
    for word, match in placed:
        role = "vague head" if word.role == "head" and word.term in VAGUE_NOUNS else word.role
        if word.idle:
            names = [f"idle word in {match}"] if match in ("label", "title", "introduction", "filter's field") else []
        elif word.negated:
            names = [f"negated {'value' if word.exact else 'word'} in {match}"]
        else:
            names = [f"{role} in {match}", f"{'noun' if word.role == 'head' else 'word'} in {match}"]
            if not accounts_for(match) and match != "nowhere":
                names += [f"unused {role}", f"unused {word.form} word"]
            elif word.exact:
                names += [f"{word.form} word in {match}"]
        for name in names:
            features[name] += 1 / math.sqrt(roles[word.role])  # the words of one title are not independent evidence
    features["all words used"] = all(word.idle or accounts_for(match) for word, match in placed)
    return features


def _form_features(question: TallyQuestion, bindings: Sequence[Binding], matches: Sequence[str]) -> Features:
    """ "Which risks …" and "How many of the risks …" narrow the set far more often than "What risks …"."""
    features = {f"{question.form}: filtered": float(bool(bindings))}
    features |= {f"{question.form}: filter on {binding.match}": 1 for binding in bindings}
    for word, match in zip(question.words, matches):
        if not word.idle and word.role != "head" and (not accounts_for(match) or match.startswith("filter on")):
            fate = "filters" if accounts_for(match) else "could filter" if match == "some records" else "is unused"
            features[f"{question.form}: {'a name' if word.exact else 'a word'}, which {fate}"] = 1
    return features


def _is_unrelated(question: TallyQuestion, matches: Sequence[str]) -> bool:
    placed = list(zip(question.words, matches))
    of_noun = {match for word, match in placed if word.role == "head"}
    if question.head in MEASURES and question.cue == "count":
        return of_noun.isdisjoint(("label", "every name", "filter on name"))
    is_absent = of_noun <= {"nowhere"} and question.head not in VAGUE_NOUNS and question.kind != "people"
    return is_absent and not any(accounts_for(match) and not w.idle and w.role != "owner" for w, match in placed)


def _share_named(binding: Binding) -> float:
    """Of the words in its column's label, how many the question has."""
    return min(len(binding.naming) / (len(line_of(binding.label).split()) or 1), 1)


def _comparison_features(sheet: Sheet, binding: Binding) -> Features:
    size, label = len(sheet.set.records), binding.label
    features = {
        f"condition on {'a field' if label else 'the text'}": 1,
        "condition's field is named": _share_named(binding) * bool(label),
        "condition on the text of rows": not label and bool(sheet.set.columns),
        "condition undecided": len(binding.undecided) / size,
        "condition keeps all": len(binding.passed) == size,
        "condition keeps none": not binding.passed,
    }
    if binding.comparison and binding.match == "amount" and label:
        amounts = (sheet.value(record, label).amount for record in sheet.set.sample[:5])
        has_unit = any(amount and (amount.is_money or amount.unit == "%") for amount in amounts)
        features["condition on a total"] = " total " in line_of(label)
        features["condition's unit fits"] = binding.comparison.has_unit and has_unit
        features["condition's unit differs"] = binding.comparison.has_unit != has_unit
    return features


def _phrase_features(sheet: Sheet, question: TallyQuestion, binding: Binding) -> Features:
    found, match, asks_name = sheet.set, binding.match, "in name" in question.hints
    first = found.records[min(binding.passed)] if match == "field" and binding.passed else None
    value = line_of(first.fields.get(binding.label, "")) if first else ""
    return {
        f"filter on {match}": 1,
        f"filter on {match}, which is named": _share_named(binding),
        f"filter on {match} of whole sections": found.profile.traits.get("holds headings", 0),
        "filter on a field of yes and no": match == "flag" and is_yes_or_no(sheet, binding.label),
        "filter on a field keeps none": match == "field" and not binding.passed,
        "filter is a field's whole value": 0 < len(value.split()) <= len(binding.words),
        "filter is a phrase": len(binding.words) > 1,
        "filter on the name as asked": asks_name and match == "name",
        "filter elsewhere than asked": asks_name and match != "name",
        "filter on a list in a sentence": found.shape in ("phrases", "names", "values", "headers"),
        "filter on entities": found.shape == "entities",
    }


def _spread_features(sheet: Sheet, question: TallyQuestion, binding: Binding) -> Features:
    """Where else the document has the phrase. The right set tends to hold all of its uses."""
    if not binding.words or binding.match == "path" or binding.condition.negated:
        return {}
    first, last, catalogue = min(binding.words), max(binding.words), sheet.catalogue
    words, following = question.words[first : last + 1], question.words[last + 1 : last + 2]
    phrase = " ".join(word.term for word in words)
    blocks = catalogue.blocks_with(phrase)
    if binding.match == "no record":
        return {"no record has what the document has": bool(blocks)}
    places = (place for index in binding.passed for place in sheet.set.records[index].places)
    spans = (range(bisect_left(blocks, p.block), bisect_left(blocks, p.until or p.block + 1)) for p in places)
    names = {line_of(sheet.set.records[index].name).strip() for index in binding.passed}
    held = len(set().union(*spans)) / (len(blocks) or 1)
    return {
        "filter keeps only the phrase itself": names == {phrase},
        "filter holds the phrase's uses": held,
        "filter holds a name's uses": held * words[0].exact,
        "filter holds all of the phrase's uses": held == 1,
        "filter on a phrase that is used once": len(blocks) < 2,
        "filter on a phrase that is used often": math.log(1 + len(blocks)) / 2,
        "filter on a word of a heading": all(catalogue.postings(word.term).is_in_heading for word in words),
        "filter on the document's subject": words[0].term in catalogue.overview.subject,
        "filter on part of a phrase": not words[0].joint or any(not (one.joint or one.idle) for one in following),
        "filter on a bare number": all(word.term.isdigit() for word in words),
    }


def count_features(
    sheet: Sheet, question: TallyQuestion, narrowing: Filter, count: int, stated: Sequence[Stated]
) -> Features:
    sought = [question.words[index] for binding in narrowing.bindings for index in binding.words]
    first = sheet.set.records[0].block
    features = {
        "tests exclude each other": count == 0 and all(binding.passed for binding in narrowing.bindings),
        "all have what is ruled out": count == 0 and any(word.negated for word in sought),
        "one kept by the noun or its setting": count == 1 and any(word.role not in PREDICATES for word in sought),
        "asks how many, and the noun picks one": question.cue == "count"
        and count < 2
        and any(word.role == "head" for word in sought),
        "one kept by a plain word": count == 1 and any(not word.exact for word in sought),
        "expected count": question.expected == count,
        "unexpected count": question.expected not in (None, count),
        "count is stated": any(figure.number == count and figure.fit >= 0.5 for figure in stated),
        "count is stated just before": any(s.number == count and first - 3 <= s.place.block <= first for s in stated),
    }
    kept = ("none", "one", "two", "several")[min(count, 3)]
    features[f"{question.form}: gives {kept}"] = True
    features[f"{'filter' if narrowing.bindings else 'whole set'} gives {kept}"] = True
    return {name: 1 for name, is_so in features.items() if is_so}


def repeat_features(sheet: Sheet, question: TallyQuestion, is_merged: bool) -> Features:
    """Where several records have one name: rows all count, but a column's values count once."""
    treatment = "repeats merged" if is_merged else "repeats kept"
    return {
        treatment: 1,
        f"{treatment}, asks distinct": "distinct" in question.hints,
        f"{treatment}, asks a list": question.cue != "count",
        f"{treatment}, of values": sheet.set.shape in ("column", "values", "cells", "records"),
        f"{treatment}, of sections": sheet.set.shape in ("headings", "labelled", "sequence"),
    }
