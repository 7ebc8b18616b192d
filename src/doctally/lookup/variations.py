"""Other wordings to search for: with the question from the start, or instead of it once it has failed."""

import re
from collections.abc import Iterator

from doctally.lookup.vocabulary import Vocabulary
from doctally.text.lexicon import CURRENCY_SIGN
from doctally.text.terms import SYNONYMS
from doctally.text.words import STOP_WORDS, keywords

MAX_SYNONYMS = 3  # for each word
_WORD = re.compile(r"\w+(?:[-.,/]\w+)*")


def variations(question: str, vocabulary: Vocabulary) -> list[str]:
    """The question's words with the documents' synonyms, and with their abbreviations or long forms."""
    words = _telling_words(question)
    synonyms = [other for word in words if not vocabulary.holds(word) for other in _synonyms(word, vocabulary)]
    additions = synonyms, list(_other_forms(words, vocabulary))
    return [" ".join(dict.fromkeys([*words, *added])) for added in additions if added]


def spelt_in_full(question: str, vocabulary: Vocabulary) -> str:
    """Return the question with the abbreviations that the documents define written out."""
    return _WORD.sub(lambda word: (_may_be_short(word[0]) and vocabulary.long_form(word[0])) or word[0], question)


def relaxed(question: str, vocabulary: Vocabulary) -> list[str]:
    """The words that the documents hold, and then only the rarer half of them."""
    held = [word for word in _telling_words(question) if all(map(vocabulary.index.holders, keywords(word)))]
    by_rarity = sorted(held, key=lambda word: min(map(vocabulary.index.holders, keywords(word))))
    rarest = by_rarity[: (len(held) + 1) // 2]
    return [" ".join(words) for words in (held, [word for word in held if word in rarest]) if words]


def _telling_words(question: str) -> list[str]:
    return [word for word in _WORD.findall(question) if word.lower() not in STOP_WORDS and keywords(word)]


def _synonyms(word: str, vocabulary: Vocabulary) -> list[str]:
    others = SYNONYMS.get("".join(keywords(word)), [])
    return [other for other in others if vocabulary.holds(other)][:MAX_SYNONYMS]


def _may_be_short(word: str) -> bool:
    return word.isalpha() and word.isupper() and 1 < len(word) < 7


def _other_forms(words: list[str], vocabulary: Vocabulary) -> Iterator[str]:
    yield from filter(None, (vocabulary.long_form(word) for word in words if _may_be_short(word)))
    parts = re.findall(r"[^\W\d_]+", " ".join(words))
    for phrase in (parts[at : at + size] for size in range(2, 6) for at in range(len(parts) - size + 1)):
        short = "".join(part[0] for part in phrase).upper()
        if vocabulary.holds(short) and keywords(vocabulary.long_form(short) or "") == keywords(" ".join(phrase)):
            yield short


def with_scales_in_full(question: str) -> str:
    """Rewrite "$10M" as "$10 million"."""
    short = rf"(?i)({CURRENCY_SIGN}\d[\d.]*) ?(m|bn?)\b"
    return re.sub(short, lambda found: f"{found[1]} {found[2][0].lower()}illion", question)
