"""How well a series as a whole suits what is asked, whatever filter it gets."""

from collections.abc import Sequence
from statistics import fmean

from doctally.reading import cues
from doctally.tally.description import OWN_ZONES, zones_of
from doctally.tally.looks import IN_A_SENTENCE, Features
from doctally.tally.members import Series
from doctally.tally.question import TallyQuestion
from doctally.tally.terms import line_of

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
# What a question may say, and the trait of a series that it speaks for or against.
_HINTED = (
    ("numbered", "numbered"),
    ("whole", "in several places"),
    ("whole", "covers the document"),
    ("main", "depth"),
    ("main", "numbered within"),
    ("main", "steps below its title"),
    ("main", "covers the document"),
)


def suitability(series: Series, question: TallyQuestion, described: Sequence[str], kind_share: float) -> Features:
    """`described` are the zones of the question's words; `kind_share` of the names are of its noun's kind."""
    noun_zone = next((zone for word, zone in zip(question.words, described) if word.role == "head"), "nowhere")
    features = {
        **_title_features(series, question),
        **_noun_features(series, question, noun_zone),
        **_scope_features(series, question, noun_zone),
        **_part_features(series, question),
    }
    if question.kind:
        about = "projects" if question.kind == "projects" else "entities"
        by = "recognised" if series.shape == "entities" else "listed"
        features[f"asks for {about}, names {by} as such"] = kind_share
        features[f"asks for {about}, names are none"] = kind_share < 0.2
    return {name: value for name, value in features.items() if value}


def _title_features(series: Series, question: TallyQuestion) -> Features:
    """How much of what the series is called the question repeats."""
    features: Features = {}
    for zone in ("label", "title", "introduction"):
        own = {term for term in zones_of(series)[zone] if " " not in term}
        features[f"{zone} is asked for"] = len(own & question.terms) / len(own) if own else 0
        features[f"all of the {zone} is asked for"] = bool(own) and own <= question.terms
    features["title is asked for, covers its section"] = (
        features["title is asked for"] * series.looks["covers its section"]
    )
    return features


def _noun_features(series: Series, question: TallyQuestion, zone: str) -> Features:
    looks, is_named = series.looks, zone in OWN_ZONES
    label = "" if series.shape == "entities" else series.label
    titles = [text.lower() for text in (label, series.title, series.introduction)]
    plural, phrase = question.noun.split()[-1].lower().removesuffix("s") + "s", line_of(question.noun)
    return {
        "noun as typed": is_named and any(plural in title for title in titles),
        "whole noun phrase": len(phrase.split()) > 1 and any(phrase in line_of(title) for title in titles),
        "noun ends its title": any(line_of(title).endswith(f" {question.head} ") for title in titles),
        "noun in title, covers its section": (zone == "title") * looks["covers its section"],
        "noun in title, steps below": (zone == "title") * looks["steps below its title"],
        "noun in an introduction with a colon": zone == "introduction" and looks["has an introduction"],
        "noun in a sentence with a list": is_named and series.shape in IN_A_SENTENCE,
        "names are the noun's plural": fmean([plural in member.name.lower() for member in series.sample]),
        "noun heads a column of figures": question.cue == "count" and _has_figures_for(series, question.head),
        "label for another noun": bool(label) and series.shape != "rows" and zone not in ("label", "akin"),
    }


def _has_figures_for(series: Series, noun: str) -> bool:
    """Under "Employees" stands how many there are, unless the figures only number the rows."""
    labels = [label for label in series.labels if f" {noun} " in line_of(label)]
    columns = ([member.fields.get(label, "") for member in series.members[:6]] for label in labels)
    return any(all(map(cues.is_number, column)) and column[:2] != ["1", "2"] for column in columns)


def _scope_features(series: Series, question: TallyQuestion, noun_zone: str) -> Features:
    """A question that names no part of the document tends to mean its main series."""
    looks, family, is_named = series.looks, _FAMILIES.get(series.shape, "blocks"), noun_zone in OWN_ZONES
    is_local = any(word.role in ("section", "place", "value", "modifier") for word in question.words)
    return {
        **{
            f"{'local' if is_local else 'global'} question, {trait}": looks[trait]
            for trait in ("size", "covers the document", "depth", "in several places")
        },
        **{f"asks {hint}, {trait}": looks[trait] for hint, trait in _HINTED if hint in question.hints},
        "unnamed, covers the document": looks["covers the document"] * (not is_named),
        "bare question, covers the document": looks["covers the document"] * (not question.telling),
        "bare question, in several places": looks["in several places"] * (not question.telling),
        "subject, covers the document": looks["covers the document"] * (noun_zone == "subject"),
        f"{family}, {'named' if is_named else 'unnamed'}": 1,
        f"{family}, asks {question.cue}": 1,
        f"{family}, size": looks["size"],
        f"{family}, with a condition": bool(question.conditions),
    }


def _part_features(series: Series, question: TallyQuestion) -> Features:
    """ "Indoor risks" stands beside "Outdoor risks". Does the question single one out, or mean both?"""

    def said_of(one: Series) -> set[str]:
        return question.terms & zones_of(one)["all its own"]

    is_wider_asked = any(set(line_of(label).split()) <= question.terms for label in series.wider_labels)
    features: Features = {
        "label is narrower than asked": is_wider_asked and not zones_of(series)["label"] <= question.terms
    }
    if series.wholes:
        rivals = [part for whole in series.wholes for part in whole.parts[:50] if part is not series]
        own = said_of(series)
        alike = [said for said in map(said_of, rivals) if own <= said]
        features[f"part of {series.shape}, {'not ' * bool(alike)}singled out"] = 1
        features["one part of the noun"] = any(question.head in said for said in alike)
    if series.parts:
        said = [said_of(part) for part in series.parts[:50]]
        features[f"joins {series.shape}"] = 1
        features["joins parts that the question tells apart"] = any(other != said[0] for other in said)
        features["joins parts of unlike columns"] = len({tuple(part.labels) for part in series.parts[:50]}) > 1
    return features
