"""What to try when a question fails, drawn from the documents' own words."""

from functools import cached_property
from typing import NamedTuple

from doctally.lookup import variations
from doctally.lookup.spelling import Speller
from doctally.lookup.vocabulary import Vocabulary
from doctally.models.loading import Models
from doctally.question import Question, parse
from doctally.store.corpus import Corpus
from doctally.text.words import is_english


class Attempt(NamedTuple):
    question: str
    relaxed: str | None = None  # the words to search for instead, while the reader still gets the question


class Repairs:
    """The ways to repair one question. Each is worked out on first use, since that may read every document."""

    def __init__(self, original: Question, corpus: Corpus, models: Models) -> None:
        self.original, self._corpus, self._models = original, corpus, models

    @cached_property
    def is_misspelt(self) -> bool:
        """Whether a word matches nothing and nearly matches something, which would mislead a scan or a search."""
        return self._speller is not None and self._speller.plainly_mended() != self.original.text

    @cached_property
    def attempts(self) -> list[Attempt]:
        """The other wordings, in the order in which they are tried."""
        vocabulary = Vocabulary(self._corpus)
        mended = self._speller.boldly_mended() if self._speller else self.original.text
        mended = variations.with_scales_in_full(mended)
        questions = dict.fromkeys([mended, variations.spelt_in_full(mended, vocabulary)])
        relaxed = variations.relaxed(parse(mended).topic, vocabulary)
        reworded = [Attempt(question) for question in questions if question != self.original.text]
        return reworded + [Attempt(mended, words) for words in dict.fromkeys(relaxed)]

    @cached_property
    def _speller(self) -> Speller | None:
        if not is_english(self.original.text) or self.original.occurrences:  # a counted word is meant as it is typed
            return None
        return Speller(self.original.text, Vocabulary(self._corpus), self._models.dictionary)
