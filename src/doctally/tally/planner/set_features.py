"""How well a set as a whole suits what is asked, however it is narrowed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from doctally.features import Features
from doctally.question import TallyQuestion
from doctally.records import IN_A_SENTENCE, NAMING_MATCHES, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.text.terms import line_of

_FAMILIES = {
    shape: family
    for family, shapes in {
        "sections": "headings labelled numbered records",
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
Said = dict[int, frozenset[str]]  # for each set of a document, the question's terms that name it


def said_of_sets(question: TallyQuestion, catalogue: Catalogue) -> Said:
    said: Said = defaultdict(frozenset)
    for term in question.terms:
        for position, match in catalogue.postings(term).matches.items():
            if match in NAMING_MATCHES:
                said[position] |= {term}
    return said


def features_of(
    found: RecordSet, question: TallyQuestion, matches: Sequence[str], kind_share: float, said: Said
) -> Features:
    """`matches` are those of the question's words; `kind_share` of the names are of its noun's kind."""
    traits = defaultdict(float, found.profile.traits)
    noun_match = next((match for word, match in zip(question.words, matches) if word.role == "head"), "nowhere")
    features = {
        **_title_features(found, question, traits),
        **_noun_features(found, question, noun_match, traits),
        **_scope_features(found, question, noun_match, traits),
        **_part_features(found, question, said),
    }
    if question.kind:
        about = "projects" if question.kind == "projects" else "entities"
        by = "recognised" if found.shape == "entities" else "listed"
        features[f"asks for {about}, names {by} as such"] = kind_share
        features[f"asks for {about}, names are none"] = kind_share < 0.2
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
    return features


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


def _scope_features(found: RecordSet, question: TallyQuestion, noun_match: str, traits: Features) -> Features:
    """A question that names no part of the document tends to mean its main set."""
    family, is_named = _FAMILIES.get(found.shape, "blocks"), noun_match in NAMING_MATCHES
    is_local = any(word.role in ("section", "place", "value", "modifier") for word in question.words)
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
    own, others = said.get(found.position, frozenset()), [terms for terms in said.values() if question.head in terms]
    return any(len(pair & own) == 1 and any(pair - own <= terms for terms in others) for pair in pairs)
