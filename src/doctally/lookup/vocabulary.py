"""The words and abbreviations that the documents in scope really use."""

import re
import sys
from collections import Counter
from functools import cached_property, partial

from doctally.lookup.keyword import KeywordSearch, keyword_search
from doctally.store.corpus import Corpus
from doctally.text.words import STOP_WORDS, fold, stem, words

PASSAGES_SEARCHED = 12  # for an abbreviation's definition
_WORD = re.compile(r"[^\W\d_]+")


class Vocabulary:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    @cached_property
    def index(self) -> KeywordSearch:
        return keyword_search(self._corpus)

    def holds(self, word: str) -> bool:
        """In any inflection."""
        return self.index.holders(stem(fold(word))) > 0

    def writes(self, word: str) -> bool:
        """As it is, or with a plural's "s". "Estim" is only the stem of a word that they hold."""
        key = fold(word).removesuffix("s")
        passages = self._corpus.chunks_with(stem(fold(word)), 4 * PASSAGES_SEARCHED)
        return any({key, f"{key}s"} & set(words(chunk.text)) for chunk in passages)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each folded word, as it is written. This reads every document, so ask `holds` first."""
        spellings: dict[str, str] = {}
        for document in self._corpus.documents.values():
            spellings |= self._corpus.cache.lasting(document, "spellings", partial(self._spellings_in, document.id))
        return spellings

    def _spellings_in(self, document: int) -> dict[str, str]:
        written = {word for block in self._corpus.blocks(document) for word in _WORD.findall(block.text)}
        return {sys.intern(fold(word)): sys.intern(word) for word in sorted(written)}  # lower case sorts last, and wins

    def long_form(self, short: str) -> str | None:
        """What the documents define it as: "object-oriented programming (OOP)", or the other way round."""
        phrase, written = _phrase_with_initials(short), re.escape(short)
        definition = re.compile(rf"(?i)({phrase}) ?\(\W?{written}s?\W?\)|\b{written}s?(?: ?[(:–=]| -) ?({phrase})")
        passages = self._corpus.chunks(self.index.best([stem(fold(short))], PASSAGES_SEARCHED)).values()
        return next((found[1] or found[2] for chunk in passages if (found := definition.search(chunk.text))), None)

    def spelt_out(self, short: str) -> str | None:
        """For an abbreviation that no document uses: a name or a recurring phrase with its initials."""
        phrase = re.compile(f"(?i){_phrase_with_initials(short)}")
        blocks = (block for document in self._corpus.documents for block in self._corpus.blocks(document))
        found = Counter(text for block in blocks for text in phrase.findall(block.text))
        for text, count in found.most_common():
            initials = [word for word in _WORD.findall(text) if word.lower() not in STOP_WORDS]
            is_name = all(word.istitle() for word in initials)
            # Two initials match something in any long text.
            if len(initials) == len(short) and is_name + (count > 1) + (len(short) > 2) >= 2:
                return text
        return None


def _phrase_with_initials(short: str) -> str:
    between = r"[ -](?:(?:of|and|for|the|in|on|&) ){0,2}"
    return r"\b" + between.join(rf"{re.escape(letter)}[^\W\d_]+" for letter in short)
