"""Load each model once for the whole process, when it is first needed."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from doctally.events import Event, OnEvent
from doctally.models import lexicon
from doctally.models.download import SPACY_MODEL, hub_model, installed_spacy_model, on_disk, spacy_model
from doctally.models.neural import Embedder, Reader, Reranker
from doctally.models.runtime import convert

if TYPE_CHECKING:
    from spacy.language import Language

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/roberta-base-squad2"
_HEADS = {RERANKER: "AutoModelForSequenceClassification", READER: "AutoModelForQuestionAnswering"}

Model = TypeVar("Model")
_loaded: dict[str, Any] = {}
_loading = threading.RLock()


class Models:
    """The models of one library, reporting to one caller."""

    def __init__(self, embedder_name: str, on_event: OnEvent) -> None:
        self._embedder_name, self._on_event = embedder_name, on_event

    @property
    def embedder(self) -> Embedder:
        return self._load(self._embedder_name, lambda folder: Embedder(folder, self._embedder_name))

    @property
    def reranker(self) -> Reranker:
        return self._load(RERANKER, Reranker)

    @property
    def reader(self) -> Reader:
        return self._load(READER, Reader)

    @property
    def nlp(self) -> "Language":
        with _loading:
            return _load_spacy(spacy_model(self._on_event))

    @property
    def common_words(self) -> frozenset[str]:
        return lexicon.common_words(hub_model(READER, self._on_event))

    @property
    def proper_words(self) -> frozenset[str]:
        return lexicon.proper_words(hub_model(READER, self._on_event))

    @property
    def dictionary(self) -> dict[str, int]:
        return lexicon.dictionary(hub_model(RERANKER, self._on_event))

    def missing(self) -> list[str]:
        names = [name for name in (self._embedder_name, RERANKER, READER) if not on_disk(name)]
        return names if installed_spacy_model() else [*names, SPACY_MODEL]

    def fetch(self) -> None:
        """Download and prepare whatever is missing, and load nothing."""
        spacy_model(self._on_event)
        for name in (self._embedder_name, RERANKER, READER):
            self._folder(name)

    def load(self) -> None:
        _ = self.embedder, self.reranker, self.reader, self.nlp, self.dictionary

    def _load(self, name: str, build: Callable[[Path], Model]) -> Model:
        if name not in _loaded:
            with _loading:
                if name not in _loaded:
                    folder = self._folder(name)
                    self._on_event(Event("Loading models"))
                    _loaded[name] = build(folder)
        return _loaded[name]

    def _folder(self, name: str) -> Path:
        folder = hub_model(name, self._on_event)
        return convert(folder, _HEADS[name], self._on_event) if name in _HEADS else folder


@cache
def _load_spacy(source: Any) -> "Language":
    import spacy

    return spacy.load(source)
