"""The rival of every set: that the answer is to be looked up, or that there is none."""

import re
from collections.abc import Sequence

from doctally.features import Features
from doctally.question import TallyQuestion
from doctally.store.catalogue import Catalogue
from doctally.tally.planner.stated import Stated
from doctally.text.terms import GENERAL_NOUNS, MEASURES, VAGUE_NOUNS, near, terms

_OFTEN_FIGURES = MEASURES | set(terms("time point mark unit page"))
_OF_A_FIGURE = re.compile(
    r"(?i)\b(?:can|could|will|would|should|must|may|needs?|needed|each|per|by default|allowed|at most|maximum|minimum"
    r"|so far|roughly|about how|expected|estimated)\b"
)


def lookup_features(question: TallyQuestion, catalogue: Catalogue, stated: Sequence[Stated]) -> Features:
    absent = [word for word in question.telling if not any(map(catalogue.has, near(word.term)))]
    noun = catalogue.postings(question.head)
    counting = question.cue == "count"
    features = {
        "always": 1,
        f"asks {question.cue}": 1,
        "stated": counting * max((figure.fit for figure in stated), default=0) * bool(question.telling),
        "stated at all": counting and bool(stated),
        "stated large": counting and any(figure.number > 20 and figure.fit >= 0.5 for figure in stated),
        "noun is a measure": question.head in _OFTEN_FIGURES,
        "noun is absent": not any(map(catalogue.has, near(question.head)))
        and question.head not in GENERAL_NOUNS | VAGUE_NOUNS,
        "noun is in no title": not noun.is_in_heading and question.head not in VAGUE_NOUNS,
        "noun is a column of figures": counting and noun.is_in_header,
        "names absent": any(word.form == "name" for word in absent),
        "words absent": min(len(absent), 3),
        "noun may be a verb": question.cue == "which" and _may_be_a_verb(question),
        "noun ends a long phrase": counting
        and sum(word.role == "modifier" and word.exact for word in question.words) > 1,
        "a figure may be meant": counting and bool(_OF_A_FIGURE.search(question.text)),
        "refers to the text": bool(question.hints),
        "has a condition": bool(question.comparisons or question.aggregate),
        **{f"has a {word.role}": 1 for word in question.telling},
    }
    return {f"look-up: {name}": float(value) for name, value in features.items()}


def _may_be_a_verb(question: TallyQuestion) -> bool:
    """Whether the word taken for the noun may be a verb, as in "Which command deletes branches?"."""
    roles = [word.role for word in question.words]
    return roles[:2] == ["modifier", "head"] and len(roles) > 2 and not question.words[2].joint
