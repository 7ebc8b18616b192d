"""The words and abbreviations that the documents in scope really use."""

import re
from collections import Counter
from functools import cached_property

from doctally.lookup.keyword import KeywordSearch
from doctally.store.corpus import Corpus
from doctally.text.words import STOP_WORDS, fold, keywords, stem, words, written_words

PASSAGES_SEARCHED = 12  # for an abbreviation's definition
DOCUMENTS_SEARCHED = 60  # for a phrase with an abbreviation's initials


class Vocabulary:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self.index = corpus, KeywordSearch(corpus)

    def holds(self, word: str) -> bool:
        """Whether the documents have the word, in any inflection."""
        return self.index.holders(stem(fold(word))) > 0

    def writes(self, word: str) -> bool:
        """Whether they have this very word, or its plural. "Estim" is only the stem of a word that they hold."""
        key = fold(word).removesuffix("s")
        passages = self._corpus.chunks(self.index.holding_all([stem(fold(word))], 4 * PASSAGES_SEARCHED)).values()
        return any({key, f"{key}s"} & set(words(chunk.text)) for chunk in passages)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each folded word, as it is written. This reads them all, so ask `holds` first."""
        return self._corpus.spellings()

    def long_form(self, short: str) -> str | None:
        """What the documents define it as: "object-oriented programming (OOP)", or the other way round."""
        phrase, written = _phrase_with_initials(short), re.escape(short)
        definition = re.compile(rf"(?i)({phrase}) ?\(\W?{written}s?\W?\)|\b{written}s?(?: ?[(:–=]| -) ?({phrase})")
        passages = self._corpus.chunks(self.index.best([stem(fold(short))], PASSAGES_SEARCHED)).values()
        return next((found[1] or found[2] for chunk in passages if (found := definition.search(chunk.text))), None)

    def spelt_out(self, short: str, question: str) -> str | None:
        """Guess what an abbreviation that no document uses stands for: a name or common phrase with its initials."""
        phrase = re.compile(f"(?i){_phrase_with_initials(short)}")
        blocks = (block for document in self._closest_to(question) for block in self._corpus.blocks(document))
        found = Counter(text for block in blocks for text in phrase.findall(block.text))
        for text, count in found.most_common():
            initials = [word for word in written_words(text) if word.lower() not in STOP_WORDS]
            is_name = all(word.istitle() for word in initials)
            # Two initials match something in any long text.
            if len(initials) == len(short) and is_name + (count > 1) + (len(short) > 2) >= 2:
                return text
        return None

    def _closest_to(self, question: str) -> list[int]:
        """No index leads to initials, so in a large library only the documents of the best passages are read."""
        if len(self._corpus.documents) <= DOCUMENTS_SEARCHED:
            return list(self._corpus.documents)
        passages = self._corpus.chunks(self.index.best(keywords(question), DOCUMENTS_SEARCHED)).values()
        return list(dict.fromkeys(chunk.document for chunk in passages))


def _phrase_with_initials(short: str) -> str:
    between = r"[ -](?:(?:of|and|for|the|in|on|&) ){0,2}"
    return r"\b" + between.join(rf"{re.escape(letter)}[^\W\d_]+" for letter in short)
