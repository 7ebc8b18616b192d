"""What is known of English words, from the models' own vocabularies. Each list is made once, and kept."""

import json
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from doctally.events import OnEvent
from doctally.models.cache import cache_folder, make_once
from doctally.models.download import hub_model
from doctally.models.pins import PINS, READER, RERANKER

EDITION = 1  # raise it when a list changes


def common_words(on_event: OnEvent) -> frozenset[str]:
    """Words that are mostly written in lower case, and so are no name when they open a sentence."""
    return frozenset(_kept(READER, "vocab.json", _by_case, on_event)["common"])


def proper_words(on_event: OnEvent) -> frozenset[str]:
    """Words that are names even where they are typed in lower case."""
    return frozenset(_kept(READER, "vocab.json", _by_case, on_event)["proper"])


def dictionary(on_event: OnEvent) -> dict[str, int]:
    """English words, each with its rank by frequency."""
    return _kept(RERANKER, "vocab.txt", _by_frequency, on_event)


def _kept(model: str, vocabulary: str, derive: Callable[[str], Any], on_event: OnEvent) -> Any:
    """Only the vocabulary is fetched, so that nothing here waits for the model's weights."""
    folder = cache_folder("words") / f"{PINS[model].files[vocabulary][:8]}-{EDITION}"
    if not folder.is_dir():
        text = (hub_model(model, on_event, only=[vocabulary]) / vocabulary).read_text(encoding="utf-8")
        make_once(folder, lambda new: Path(new, "words.json").write_text(json.dumps(derive(text)), encoding="utf-8"))
    return json.loads((folder / "words.json").read_bytes())


def _by_case(vocabulary: str) -> dict[str, list[str]]:
    """The reader's vocabulary keeps case, and is in order of frequency."""
    ranks = {token[1:]: rank for token, rank in json.loads(vocabulary).items() if re.fullmatch("Ġ[A-Za-z]+", token)}
    return {
        "common": [word for word, rank in ranks.items() if word.islower() and rank < ranks.get(word.title(), rank + 1)],
        "proper": [word.lower() for word in ranks if word.istitle() and word.lower() not in ranks],
    }


def _by_frequency(vocabulary: str) -> dict[str, int]:
    """The reranker's tokens add names and British spellings."""
    from spellchecker import SpellChecker

    spoken = Counter(SpellChecker().word_frequency.dictionary).most_common()
    tokens = re.findall("(?m)^[a-z]+$", vocabulary)
    ranks = {word: rank for rank, (word, _) in enumerate(spoken) if word.isalpha()}
    return ranks | {word: min(rank, ranks.get(word, rank)) for rank, word in enumerate(tokens)}
