"""What to try when a question fails, drawn from the documents' own words."""

from typing import NamedTuple

from doctally.lookup import routing, variations
from doctally.lookup.spelling import Speller
from doctally.lookup.vocabulary import Vocabulary
from doctally.models.loading import Models
from doctally.question import parse_occurrences
from doctally.settings import Settings
from doctally.store.corpus import Corpus
from doctally.text.words import is_english


class Attempt(NamedTuple):
    """A repair to try."""

    question: str
    relaxed: str | None  # the words to search for instead of it


def is_misspelt(question: str, corpus: Corpus, models: Models) -> bool:
    """A word that matches nothing, and nearly matches something, would mislead a scan or a search."""
    speller = _speller(question, corpus, models)
    return speller is not None and speller.plainly_mended() != question


def attempts_at(original: str, corpus: Corpus, models: Models, settings: Settings) -> list[Attempt]:
    """In the order in which they are tried."""
    vocabulary, speller = Vocabulary(corpus), _speller(original, corpus, models)
    mended = speller.boldly_mended() if speller else original
    questions = dict.fromkeys([mended, variations.spelt_in_full(mended, vocabulary)])
    relaxed = variations.relaxed(routing.route(mended, settings).topic, vocabulary)
    reworded = [Attempt(question, None) for question in questions if question != original]
    return reworded + [Attempt(mended, words) for words in dict.fromkeys(relaxed)]


def _speller(question: str, corpus: Corpus, models: Models) -> Speller | None:
    if not is_english(question) or parse_occurrences(question):  # a word that is counted is meant as it is typed
        return None
    return Speller(question, Vocabulary(corpus), models.dictionary)
