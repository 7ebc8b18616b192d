"""Which words of a question mean which label."""

from collections.abc import Iterable, Sequence

from doctally.models.loading import Models
from doctally.text.labels import SYNONYMS, means
from doctally.text.terms import EDGE_WORDS, terms
from doctally.text.words import STOP_WORDS, words

SAME_SENSE = 0.55  # between two words' vectors: "lodging" and "hotel" have 0.76, "taxi" and "hotel" 0.37
# The labels that a question's opening asks for by itself.
ASKED_BY = {
    "where": SYNONYMS["place"].union(terms("room address")),
    "when": frozenset(terms("date day time timeline schedule period")),
    "how much": SYNONYMS["cost"].union(terms("amount fee value")),
}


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
    """Return "start" or "end" where the terms speak of just one of them, and otherwise ""."""
    edges = [edge for edge in EDGE_WORDS if not SYNONYMS[edge].isdisjoint(found)]
    return edges[0] if len(edges) == 1 else ""
