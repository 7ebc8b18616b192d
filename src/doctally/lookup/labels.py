"""Which words of a question mean which label."""

from collections.abc import Iterable, Sequence

from doctally.models.loading import Models
from doctally.text.terms import are_akin, terms
from doctally.text.words import STOP_WORDS, words

SAME_SENSE = 0.55  # between two words' vectors: "lodging" and "hotel" have 0.76, "taxi" and "hotel" 0.37
# Stricter than the synonyms of text/terms.py, which widen a search: a "Budget" says what it costs, not what was spent.
_SYNONYMS = {
    "lead": "lead leader led manager owner own head responsible charge run oversee",
    "place": "location located city place site town venue based",
    "start": "start begin began commence launch effective effect",
    "end": "end finish due deadline expire expiry expiration until completion",
    "cost": "cost price budget",
    "purpose": "purpose objective goal aim",
    "revenue": "revenue sales turnover",
    "phone": "phone telephone tel mobile",
    "birth": "birth born birthday dob",
    "age": "age old",
    "car": "car vehicle make model",
}
SYNONYMS = {meaning: frozenset(terms(words)) for meaning, words in _SYNONYMS.items()}
# The labels that a question's opening asks for by itself.
ASKED_BY = {
    "where": SYNONYMS["place"].union(terms("room address")),
    "when": frozenset(terms("date day time timeline schedule period")),
    "how much": SYNONYMS["cost"].union(terms("amount fee value")),
}
# "Date of birth" and "Method of assessment" are asked for without them.
GENERAL = frozenset(terms("name date time number amount value figure method type kind"))


def means(term: str, other: str) -> bool:
    """The same word, one of its root, or a synonym."""
    is_of_one_root = term.isalpha() and term[:4] == other[:4] and are_akin(term, other)
    return term == other or is_of_one_root or any({term, other} <= same for same in SYNONYMS.values())


def meaning_any(asked: Iterable[str], text: str) -> set[str]:
    """Those of the question's terms that mean a word of the text."""
    found = set(terms(text))
    return {term for term in asked if any(means(term, other) for other in found)}


def alike_in_sense(asked: Sequence[str], text: str, models: Models) -> list[str]:
    """The words of the text that the embedder takes to mean one of these."""
    found = [word for word in dict.fromkeys(words(text)) if word.isalpha() and word not in STOP_WORDS]
    if not asked or not found:
        return []
    vectors = models.embedder.embed_queries([*asked, *found])
    ours, theirs = vectors[: len(asked)], vectors[len(asked) :]
    return [word for word, vector in zip(found, theirs) if any(one @ vector >= SAME_SENSE for one in ours)]


def edge_in(found: Iterable[str]) -> str:
    """ "start" or "end", where the terms speak of just one of them."""
    edges = [edge for edge in ("start", "end") if not SYNONYMS[edge].isdisjoint(found)]
    return edges[0] if len(edges) == 1 else ""
