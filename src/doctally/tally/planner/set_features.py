"""How well a set as a whole suits what is asked, however it is narrowed."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from doctally.features import Features
from doctally.question import PREDICATES, TallyQuestion
from doctally.records import IN_A_SENTENCE, NAMING_MATCHES, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.tally.cells import Sheet
from doctally.tally.planner.matching import accounts_for
from doctally.text.terms import line_of

_FAMILIES = {
    shape: family
    for family, shapes in {
        "sections": "headings labelled numbered coded records",
        "lists": "items sequence references options",
        "tables": "rows groups",
        "values": "column cells headers values",
        "sentences": "phrases names compounds patterns",
        "entities": "entities",
    }.items()
    for shape in shapes.split()
}
# What a question may say, and the trait of a set that it speaks for or against.
_HINTED = (
    ("numbered", "numbered"),
    ("whole", "in several places"),
    ("whole", "covers the document"),
    ("main", "depth"),
    ("main", "numbered within"),
    ("main", "steps below its title"),
    ("main", "covers the document"),
)
_ELSEWHERE = ("lines before", "headings before", "its section", "other titles", "other text")
Said = dict[int, frozenset[str]]  # for each set of a document, the question's terms that name it


def said_of_sets(question: TallyQuestion, catalogue: Catalogue) -> Said:
    said: Said = defaultdict(frozenset)
    for term in question.terms:
        for position, match in catalogue.postings(term).matches.items():
            if match in NAMING_MATCHES:
                said[position] |= {term}
    return said


def features_of(sheet: Sheet, question: TallyQuestion, matches: Sequence[str], said: Said) -> Features:
    """Return the set's features for the question. `matches` says where each of its words was found."""
    found, catalogue = sheet.set, sheet.catalogue
    traits, kind_share = defaultdict(float, found.profile.traits), found.profile.kinds.get(str(question.kind), 0)
    noun_match = next((match for word, match in zip(question.words, matches) if word.role == "head"), "nowhere")
    features = {
        **_title_features(found, question, traits),
        **_noun_features(found, question, noun_match, traits),
        **_scope_features(found, question, noun_match, traits),
        **_part_features(found, question, said),
        **_rival_features(found, question, matches, said),
        **_nearness_features(found, question, catalogue),
    }
    if not accounts_for(noun_match):  # as the projects are not, in "How many tasks does the bridge project have?"
        features["asked for, but not by the noun"] = features["title is asked for"] + features["label is asked for"]
    if question.kind:
        about = "projects" if question.kind == "projects" else "entities"
        by = "recognised" if found.shape == "entities" else "listed"
        features[f"asks for {about}, names {by} as such"] = kind_share
        features[f"asks for {about}, names are none"] = kind_share < 0.2
        features[f"asks for {about}, names are mixed"] = 0.2 <= kind_share < 0.7
        features[f"asks for {about}, all names are such"] = kind_share > 0.9
    return {name: value for name, value in features.items() if value}


def _label_of(found: RecordSet) -> str:
    return "" if found.shape == "entities" else found.label


def _title_features(found: RecordSet, question: TallyQuestion, traits: Features) -> Features:
    """How much of what the set is called the question repeats."""
    features: Features = {}
    title = "" if found.profile.is_under_the_title else found.heading
    for match, text in (("label", _label_of(found)), ("title", title), ("introduction", found.introduction)):
        called = set(line_of(text).split())
        features[f"{match} is asked for"] = len(called & question.terms) / len(called) if called else 0
        features[f"all of the {match} is asked for"] = bool(called) and called <= question.terms
    features["title is asked for, covers its section"] = features["title is asked for"] * traits["covers its section"]
    lines = [line_of(text) for text in (_label_of(found), found.heading, found.introduction)]
    pairs = (f" {one.term} {two.term} " for one, two in pairwise(question.words))
    features["two words in a row are in its title"] = any(pair in line for pair in pairs for line in lines)
    features["has no title"] = not (found.heading or found.introduction)
    return features


def _rival_features(found: RecordSet, question: TallyQuestion, matches: Sequence[str], said: Said) -> Features:
    """ "Optional tools" is not meant where the question says "required", and another list is called so."""
    naming = said.get(found.position, frozenset())
    absent = {w.term for w, match in zip(question.words, matches) if not w.idle and match in _ELSEWHERE}
    rivals = {terms for terms in said.values() if terms & absent}
    return {
        "a word that it lacks names another set": bool(rivals),
        "another set is named by all its words and more": any(naming <= terms for terms in rivals),
        "a condition that it lacks names another set": any(
            word.role in PREDICATES and word.term in terms & absent for word in question.words for terms in rivals
        ),
    }


def _nearness_features(found: RecordSet, question: TallyQuestion, catalogue: Catalogue) -> Features:
    """How much of the question stands in and just above the set. A word counts the more, the rarer it is."""
    outline = catalogue.overview.outline[found.position]
    places = [blocks for word in question.words if not word.idle and (blocks := catalogue.postings(word.term).blocks)]

    sliver = math.log10(catalogue.overview.block_count / max(outline.until - outline.first, 10) + 1)

    def share_between(start: int, end: int) -> float:
        inside = (blocks for blocks in places if bisect_left(blocks, start) < bisect_left(blocks, end))
        return sum(len(blocks) ** -0.5 for blocks in inside) / (sum(len(blocks) ** -0.5 for blocks in places) or 1)

    return {
        "words near it": share_between(outline.first - 3, outline.until),
        "words at its start": share_between(outline.first - 2, outline.first + 1),
        "a sliver of the document, and no part is asked for": sliver * (not _is_local(question)),
        "a sliver of the document": sliver,
        "stands late": outline.first / catalogue.overview.block_count,
    }


def _noun_features(found: RecordSet, question: TallyQuestion, match: str, traits: Features) -> Features:
    is_named, label = match in NAMING_MATCHES, _label_of(found)
    titles = [text.lower() for text in (label, found.heading, found.introduction)]
    plural, phrase = question.noun.split()[-1].lower().removesuffix("s") + "s", line_of(question.noun)
    return {
        "noun as typed": is_named and any(plural in title for title in titles),
        "whole noun phrase": len(phrase.split()) > 1 and any(phrase in line_of(title) for title in titles),
        "noun ends its title": any(line_of(title).endswith(f" {question.head} ") for title in titles),
        "noun in title, covers its section": (match == "title") * traits["covers its section"],
        "noun in title, steps below": (match == "title") * traits["steps below its title"],
        "noun in an introduction with a colon": match == "introduction" and traits["has an introduction"],
        "noun in a sentence with a list": is_named and found.shape in IN_A_SENTENCE,
        "names are the noun's plural": sum(plural in r.name.lower() for r in found.sample) / len(found.sample),
        "noun heads a column of figures": question.cue == "count" and _has_figures_for(found, question.head),
        "label for another noun": bool(label) and found.shape != "rows" and match not in ("label", "akin"),
    }


def _has_figures_for(found: RecordSet, noun: str) -> bool:
    """Under "Employees" stands how many there are, unless the figures only number the rows."""
    return any(
        style.kind == "amount" and [record.fields.get(label) for record in found.records[:2]] != ["1", "2"]
        for label, style in found.columns.items()
        if f" {noun} " in line_of(label)
    )


def _is_local(question: TallyQuestion) -> bool:
    return any(word.role in ("section", "place", "value", "modifier") for word in question.words)


def _scope_features(found: RecordSet, question: TallyQuestion, noun_match: str, traits: Features) -> Features:
    """A question that names no part of the document tends to mean its main set."""
    family, is_named = _FAMILIES.get(found.shape, "blocks"), noun_match in NAMING_MATCHES
    is_local = _is_local(question)
    return {
        **{
            f"{'local' if is_local else 'global'} question, {trait}": traits[trait]
            for trait in ("size", "covers the document", "depth", "in several places")
        },
        **{f"asks {hint}, {trait}": traits[trait] for hint, trait in _HINTED if hint in question.hints},
        "unnamed, covers the document": traits["covers the document"] * (not is_named),
        "bare question, covers the document": traits["covers the document"] * (not question.telling),
        "subject, covers the document": traits["covers the document"] * (noun_match == "subject"),
        f"{family}, {'named' if is_named else 'unnamed'}": 1,
        f"{family}, asks {question.cue}": 1,
        f"{family}, size": traits["size"],
        f"{family}, with a condition": bool(question.comparisons),
    }


def _part_features(found: RecordSet, question: TallyQuestion, said: Said) -> Features:
    """ "Indoor risks" stands beside "Outdoor risks". Does the question single one out, or mean both?"""
    profile = found.profile
    is_wider_asked = any(set(line_of(label).split()) <= question.terms for label in profile.wider_labels)
    is_label_asked = set(line_of(_label_of(found)).split()) <= question.terms
    is_narrower = (is_wider_asked and not is_label_asked) or _is_one_of_two_sorts(found, question, said)
    features: Features = {"label is narrower than asked": is_narrower}
    if profile.fellow_parts is not None:
        alike = [said[part] for part in profile.fellow_parts if said[found.position] <= said[part]]
        features[f"part of {found.shape}, {'not ' * bool(alike)}singled out"] = 1
        features["one part of the noun"] = any(question.head in terms for terms in alike)
    if profile.parts:
        features[f"joins {found.shape}"] = 1
        features["joins parts that the question tells apart"] = len({said[part] for part in profile.parts}) > 1
        features["joins parts of unlike columns"] = profile.has_unlike_parts
    return features


def _is_one_of_two_sorts(found: RecordSet, question: TallyQuestion, said: Said) -> bool:
    """Of "indoor and outdoor risks", one word names this set, and the other names another set of risks."""
    pairs = (
        {one.term, two.term} for one, two in pairwise(question.words) if (two.role, two.joint) == ("modifier", "and")
    )
    naming, others = said.get(found.position, frozenset()), [terms for terms in said.values() if question.head in terms]
    return any(len(pair & naming) == 1 and any(pair - naming <= terms for terms in others) for pair in pairs)
