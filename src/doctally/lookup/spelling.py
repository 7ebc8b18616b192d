"""Mend a question's typos, clipped words and abbreviations from the documents' own words."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from doctally.lookup.vocabulary import Vocabulary
from doctally.text.words import STOP_WORDS, fold, keywords, stem

# Ranks in the dictionary.
EVERYDAY = 4000  # a rarer word may be the start of another, as "temp" is
RARE = 25_000  # and a still rarer one a typo
LIKELY_MEANT = 9000  # a typo is mended to a word that the documents lack only if it is this common
STOP_WORD_COST = 0.45  # of a typo mended to "what" or "the", where 1 is that of a slip
TWO_SLIPS_FROM = 8  # letters
_WORD = re.compile(r"(?<![\w'’@./-])[^\W\d_]{2,}(?![\w@]|['’]t\b|[-./]\d|[./]\w)|(?<=[^\W\d_]-)[^\W\d_]{3,}\b")
_PREFIX = re.compile("^(?:un|re|non|pre|sub|co|mis|dis|over|under)(?=\\w{5})")


class Speller:
    def __init__(self, question: str, vocabulary: Vocabulary, dictionary: Mapping[str, int]) -> None:
        self._question, self._vocabulary, self._dictionary = question, vocabulary, dictionary

    def plainly_mended(self) -> str:
        """Return the question with only its non-words mended. Whatever holds a digit is never touched."""
        return self._mended(real_words_from=None)

    def boldly_mended(self) -> str:
        """Also mend abbreviations, and rare words that may be clipped. Beside a typo, any word may be clipped."""
        return self._mended(real_words_from=EVERYDAY if self.plainly_mended() == self._question else 0)

    def _mended(self, real_words_from: int | None) -> str:
        return _WORD.sub(lambda found: self._meant(found[0], not found.start(), real_words_from), self._question)

    def _meant(self, word: str, is_first: bool, real_words_from: int | None) -> str:
        vocabulary, dictionary, key = self._vocabulary, self._dictionary, fold(word)
        is_word, is_bold = _is_english(key, dictionary), real_words_from is not None
        if key in STOP_WORDS or not key.isascii() or re.fullmatch("[A-Z]{2,}s", word):
            return word
        if (not is_bold or vocabulary.holds(word)) if is_word else vocabulary.writes(word):
            return word
        if word.isupper() and not self._question.isupper() and len(word) <= 5:
            swaps = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
            swapped = next((swap for swap in swaps if len(word) > 3 and not is_word and vocabulary.writes(swap)), None)
            return (is_bold and vocabulary.spelt_out(word, self._question)) or swapped or word
        is_name, rank = not word.islower() and not is_first, dictionary.get(key, 0)
        if is_word and (is_name or rank < (real_words_from or 0) or len(key) < 4):
            return word
        costs = _clipped_from(key, vocabulary.spellings, contractions=not is_word)
        costs |= _slips(key, vocabulary.spellings) if not is_word or rank > RARE else {}
        costs = {other: cost + self._strangeness(other) for other, cost in costs.items()}
        costs = (_everyday_words(key, dictionary) if not is_word and not is_name else {}) | costs
        best = min(costs, key=lambda other: (costs[other], dictionary.get(other, len(dictionary)), other), default="")
        if not best or (is_word and costs[best] > 1.4):
            return (is_bold and not is_word and len(word) <= 5 and vocabulary.spelt_out(word, self._question)) or word
        written = vocabulary.spellings.get(best, best)
        return best if word.islower() else best.title() if written.islower() else written

    def _strangeness(self, word: str) -> float:
        """From 0, for a word that shares a passage with all of the question's other words, to about 1."""
        if word in STOP_WORDS:
            return STOP_WORD_COST
        index = self._vocabulary.index
        weights = {term: index.idf(term) for term in keywords(self._question) if index.holders(term)}
        passages = index.holding(stem(word))
        shared = sum(weight * np.isin(passages, index.holding(term)) for term, weight in weights.items())
        apart = 1 - float(np.max(shared, initial=0)) / sum(weights.values()) if weights else 0.3
        return 0.8 * apart + 0.1 / (len(passages) + 1)


def _is_english(word: str, dictionary: Mapping[str, int]) -> bool:
    american = re.sub(r"(?<=\w{3})is(?=e|ing|ation)", "iz", word)
    unprefixed = _PREFIX.sub("", word)
    return len(word) < 3 or word in dictionary or american in dictionary or unprefixed in dictionary


def _slips(word: str, known: Iterable[str]) -> dict[str, float]:
    """Words a slip or two away, each with a cost. Letters are mostly swapped, dropped or doubled, inside a word."""
    reach = 1 + (len(word) >= TWO_SLIPS_FROM)
    near = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=reach, limit=None)
    return {
        other: slips
        + 0.3 * (len(other) <= len(word) and set(other) != set(word))
        + 0.5 * (other[0] != word[0] or word.startswith(other))
        for other, slips, _ in near
        if len(other) > 2 and (slips == 1 or other[0] == word[0])
    }


def _clipped_from(word: str, known: Iterable[str], contractions: bool) -> dict[str, float]:
    """Return the known words that it may be short for, each with a cost: "languages" for "langs"."""
    costs: dict[str, float] = {}
    for other in (other for other in known if other[0] == word[0] and len(other) > len(word)):
        if other.startswith(word):
            costs[other] = 0.9 + 0.3 * (len(word) < 4)
        elif len(word) > 3 and word[-1] == other[-1] == "s" and other.startswith(word[:-1]):
            costs[other] = 1.1
        elif contractions and other[-1] == word[-1] and _is_contraction(word, other):
            costs[other] = 1.6
    return costs


def _is_contraction(word: str, other: str) -> bool:
    vowels = len(re.findall("[aeiou]", word[1:]))
    return vowels <= (len(word) == 4) and re.fullmatch(".*".join(word), other) is not None


def _everyday_words(word: str, dictionary: Mapping[str, int]) -> dict[str, float]:
    """Return the common words that it may be a slip for, as a question also has words that no document holds."""
    everyday = [other for other, rank in dictionary.items() if rank < LIKELY_MEANT]
    costs = _clipped_from(word, everyday, contractions=False) if len(word) > 4 else {}
    costs |= _slips(word, everyday)
    return {other: cost + (STOP_WORD_COST if other in STOP_WORDS else 0.9) for other, cost in costs.items() if cost < 2}
