"""What is known of English words, mostly from the models' own vocabularies."""

import json
import re
from collections import Counter
from functools import cache
from pathlib import Path


@cache
def common_words(reader: Path) -> frozenset[str]:
    """Words that are mostly written in lower case, and so are no name when they open a sentence."""
    ranks = _cased_words(reader)
    return frozenset(w for w, rank in ranks.items() if w.islower() and rank < ranks.get(w.title(), rank + 1))


@cache
def proper_words(reader: Path) -> frozenset[str]:
    """Words that are names even where they are typed in lower case."""
    ranks = _cased_words(reader)
    return frozenset(word.lower() for word in ranks if word.istitle() and word.lower() not in ranks)


def _cased_words(reader: Path) -> dict[str, int]:
    """The reader's vocabulary keeps case, and is in order of frequency."""
    ranks = json.loads((reader / "vocab.json").read_text(encoding="utf-8"))
    return {token[1:]: rank for token, rank in ranks.items() if re.fullmatch("Ġ[A-Za-z]+", token)}


@cache
def dictionary(reranker: Path) -> dict[str, int]:
    """English words, each with its rank by frequency. The reranker's tokens add names and British spellings."""
    from spellchecker import SpellChecker

    spoken = Counter(SpellChecker().word_frequency.dictionary).most_common()
    tokens = re.findall("(?m)^[a-z]+$", (reranker / "vocab.txt").read_text(encoding="utf-8"))
    ranks = {word: rank for rank, (word, _) in enumerate(spoken) if word.isalpha()}
    return ranks | {word: min(rank, ranks.get(word, rank)) for rank, word in enumerate(tokens)}
