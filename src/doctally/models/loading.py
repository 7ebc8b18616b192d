"""Load each model once for the whole process, when it is first needed."""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tokenizers import Tokenizer

from doctally.events import Event, OnEvent
from doctally.models import lexicon
from doctally.models.conversion import convert
from doctally.models.download import SPACY_MODEL, hub_model, installed_spacy_model, on_disk, spacy_model
from doctally.models.embedding import BuiltInEmbedder, Embedder, OtherEmbedder
from doctally.models.gpu import GpuRunner, find_gpu
from doctally.models.neural import Reader, Reranker
from doctally.models.runtime import CpuRunner, Runner, tokenizer_in
from doctally.settings import EMBEDDER, Settings

if TYPE_CHECKING:
    from spacy.language import Language

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/roberta-base-squad2"
_HEADS = {
    EMBEDDER: "AutoModel",
    RERANKER: "AutoModelForSequenceClassification",
    READER: "AutoModelForQuestionAnswering",
}

Model = TypeVar("Model")
_loaded: dict[tuple[str, str | None], Any] = {}
_loading = threading.RLock()


class Models:
    """The models of one library, reporting to one caller."""

    def __init__(self, settings: Settings, on_event: OnEvent) -> None:
        self._embedder_name, self._may_use_gpu, self._on_event = settings.embedder, settings.gpu, on_event

    @property
    def gpu(self) -> str | None:
        return find_gpu() if self._may_use_gpu else None

    @property
    def embedder(self) -> Embedder:
        name = self._embedder_name
        if name == EMBEDDER:
            return self._load(name, lambda: BuiltInEmbedder(*self._parts(name)))
        return self._load(name, lambda: OtherEmbedder(self._folder(name), name, self.gpu or "cpu"))

    @property
    def reranker(self) -> Reranker:
        return self._load(RERANKER, lambda: Reranker(*self._parts(RERANKER)))

    @property
    def reader(self) -> Reader:
        return self._load(READER, lambda: Reader(*self._parts(READER)))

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

    def _load(self, name: str, build: Callable[[], Model]) -> Model:
        key = name, self.gpu
        if key not in _loaded:
            with _loading:
                if key not in _loaded:
                    self._folder(name)
                    self._on_event(Event("Loading models"))
                    _loaded[key] = build()
        return _loaded[key]

    def _parts(self, name: str) -> tuple[Tokenizer, Runner]:
        converted = self._folder(name)
        runner: Runner = CpuRunner(converted, side_by_side=name != READER)  # which stops when one passage is enough
        if self.gpu:
            runner = GpuRunner(hub_model(name, self._on_event), _HEADS[name], self.gpu, fallback=runner)
        return tokenizer_in(converted), runner

    def _folder(self, name: str) -> Path:
        folder = hub_model(name, self._on_event)
        return convert(folder, _HEADS[name], self._on_event) if name in _HEADS else folder


@cache
def _load_spacy(folder: Path) -> "Language":
    import spacy

    return spacy.load(folder)
