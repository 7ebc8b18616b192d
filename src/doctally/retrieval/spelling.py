"""Mend a question's typos, clipped words and abbreviations from the documents' own words."""

import re
from collections.abc import Iterable, Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from doctally.language import STOP_WORDS, fold, keywords, stem
from doctally.retrieval.vocabulary import Vocabulary

# Ranks in the dictionary.
EVERYDAY = 4000  # a rarer word may be the start of another, as "temp" is
RARE = 25_000  # and a still rarer one a typo
LIKELY_MEANT = 9000  # a typo is mended to a word that the documents lack only if it is this common
TWO_SLIPS_FROM = 8  # letters
_WORD = re.compile(r"(?<![\w'’@./-])[^\W\d_]{2,}(?![\w@]|['’]t\b|[-./]\d|[./]\w)|(?<=[^\W\d_]-)[^\W\d_]{3,}\b")
_PREFIX = re.compile("^(?:un|re|non|pre|sub|co|mis|dis|over|under)(?=\\w{5})")


def respelt(question: str, vocabulary: Vocabulary, dictionary: Mapping[str, int], boldly: bool) -> str:
    """`boldly` also takes a real word for a clipped one. Whatever holds a digit is never touched."""
    terms = keywords(question)

    def mended(found: re.Match[str]) -> str:
        word, key = found[0], fold(found[0])
        if key in STOP_WORDS or vocabulary.holds(word) or not key.isascii():
            return word
        if re.fullmatch("[A-Z]{2,}s", word):
            return word
        is_word = _is_english(key, dictionary) and not (boldly and dictionary.get(key, 0) > RARE)
        if word.isupper() and not question.isupper() and len(word) <= 5:
            return (boldly and vocabulary.spelt_out(word)) or word
        is_name = not word.islower() and found.start() > 0
        if is_word and (not boldly or is_name or dictionary.get(key, 0) < EVERYDAY):
            return word
        options = _clipped_from(key, vocabulary) | ({} if is_word else _slips(key, vocabulary.spellings))
        options = {option: cost + _strangeness(option, terms, vocabulary) for option, cost in options.items()}
        if not is_name and not _is_english(key, dictionary):
            options = _everyday_words(key, dictionary) | options
        if not options:
            return (boldly and not is_word and len(word) <= 5 and vocabulary.spelt_out(word)) or word
        best = min(options, key=lambda option: (options[option], dictionary.get(option, len(dictionary)), option))
        written = vocabulary.spellings.get(best, best)
        return written if word.istitle() and not written.islower() else best.title() if word.istitle() else best

    return _WORD.sub(mended, question)


def _is_english(word: str, dictionary: Mapping[str, int]) -> bool:
    american = re.sub(r"(?<=\w{3})is(?=e|ing|ation)", "iz", word)
    unprefixed = _PREFIX.sub("", word)
    return len(word) < 3 or word in dictionary or american in dictionary or unprefixed in dictionary


def _slips(word: str, known: Iterable[str]) -> dict[str, float]:
    """Words a slip or two away, each with a cost. Letters are swapped or dropped more often than changed."""
    reach = 1 + (len(word) >= TWO_SLIPS_FROM)
    near = process.extract(word, list(known), scorer=OSA.distance, score_cutoff=reach, limit=None)
    return {
        other: slips + 0.3 * (len(other) == len(word) and sorted(other) != sorted(word)) + 0.5 * (other[0] != word[0])
        for other, slips, _ in near
        if len(other) > 2 and (slips == 1 or other[0] == word[0])
    }


def _clipped_from(word: str, vocabulary: Vocabulary) -> dict[str, float]:
    """ "Langs" may be "languages", and "dept" "department"."""
    starts = (word, word.removesuffix("s")) if len(word) > 3 else (word,)
    options: dict[str, float] = {}
    for other in vocabulary.spellings:
        if len(other) > len(word) and other.startswith(starts):
            options[other] = 0.9 + 0.2 * (word.endswith("s") != other.endswith("s"))
        elif other[0] == word[0] and other[-1] == word[-1] and _is_contraction(word, other):
            options[other] = 1.6
    return options


def _is_contraction(word: str, other: str) -> bool:
    vowels = len(re.findall("[aeiou]", word[1:]))
    return vowels <= (len(word) == 4) and re.fullmatch(".*".join(word), other) is not None


def _everyday_words(word: str, dictionary: Mapping[str, int]) -> dict[str, float]:
    """A question also has words of its own, which no document need hold."""
    costs = _slips(word, [other for other, rank in dictionary.items() if rank < LIKELY_MEANT])
    return {other: cost + (0.2 if other in STOP_WORDS else 1.1) for other, cost in costs.items() if cost < 2}


def _strangeness(word: str, terms: list[str], vocabulary: Vocabulary) -> float:
    """From 0, for a word that shares a passage with all of the question's other words, to 1."""
    if word in STOP_WORDS:
        return 0.2
    index = vocabulary.index
    weights = {term: index.idf(term) for term in terms if index.holders(term)}
    shared = dict.fromkeys(index.holding(stem(word)), 0.0)
    for term, weight in weights.items():
        for chunk in shared.keys() & index.holding(term):
            shared[chunk] += weight
    return 1 - max(shared.values(), default=0) / (sum(weights.values()) or 1) + 0.1 / (len(shared) + 1)
