"""Load each model once for the whole process, when it is first needed."""

import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from filelock import FileLock, Timeout
from tokenizers import Tokenizer

from doctally.events import Event, OnEvent
from doctally.models import lexicon
from doctally.models.cache import cache_folder
from doctally.models.conversion import convert, converted_folder
from doctally.models.download import hub_model, installed_spacy_model, on_disk, spacy_model
from doctally.models.embedding import BuiltInEmbedder, Embedder
from doctally.models.full import FullEmbedder, FullReaderRunner, FullReranker, find_gpu
from doctally.models.neural import Reader, Reranker
from doctally.models.pins import READER, RERANKER, SPACY_MODEL
from doctally.models.runtime import CpuRunner, for_documents
from doctally.settings import EMBEDDER, Settings

if TYPE_CHECKING:
    from spacy.language import Language

Loaded = TypeVar("Loaded")
_loaded: dict[Hashable, Any] = {}
_locks: dict[Hashable, threading.Lock] = {}  # one for each, so that the download of one holds up no other


class Models:
    """The models of one library, reporting to one caller."""

    def __init__(self, settings: Settings, on_event: OnEvent) -> None:
        self._embedder_name, self._may_use_gpu, self._on_event = settings.embedder, settings.gpu, on_event
        self._transformers = settings.embedder, RERANKER, READER

    @property
    def gpu(self) -> str | None:
        return find_gpu() if self._may_use_gpu else None

    @property
    def embedder(self) -> Embedder:
        name, gpu = self._embedder_name, self.gpu
        if self._runs_converted(name):
            return _once(name, lambda: BuiltInEmbedder(*self._converted(name)))
        return _once((name, gpu), lambda: FullEmbedder(self._to_load(name), name, gpu or "cpu"))

    @property
    def reranker(self) -> Reranker | FullReranker:
        if gpu := self.gpu:
            return _once((RERANKER, gpu), lambda: FullReranker(self._to_load(RERANKER), gpu))
        return _once(RERANKER, lambda: Reranker(*self._converted(RERANKER)))

    @property
    def reader(self) -> Reader:
        if gpu := self.gpu:
            runner = _once((READER, gpu), lambda: FullReaderRunner(self._to_load(READER), gpu))
            return Reader(runner.tokenizer, runner)
        return _once(READER, lambda: Reader(*self._converted(READER)))

    @property
    def nlp(self) -> "Language":
        return _once(SPACY_MODEL, lambda: _load_spacy(spacy_model(self._on_event)))

    @property
    def common_words(self) -> frozenset[str]:
        return _once("common words", lambda: lexicon.common_words(self._on_event))

    @property
    def proper_words(self) -> frozenset[str]:
        return _once("proper words", lambda: lexicon.proper_words(self._on_event))

    @property
    def dictionary(self) -> dict[str, int]:
        return _once("dictionary", lambda: lexicon.dictionary(self._on_event))

    def missing(self) -> list[str]:
        """Those that are not downloaded yet."""
        names = [name for name in self._transformers if not (self._is_ready(name) or on_disk(name))]
        return names if installed_spacy_model() else [*names, SPACY_MODEL]

    def fetch(self) -> None:
        """Download and prepare whatever is missing, and load no model. What a first count needs comes first.

        Where another thread or process is at it, this returns at once: a model waits for its own files when it is used.
        """
        if installed_spacy_model() and all(map(self._is_ready, self._transformers)):
            return
        with suppress(Timeout), FileLock(cache_folder("converted") / "fetching", blocking=False):
            spacy_model(self._reporting_step(1))
            lexicon.common_words(self._reporting_step(1))
            for step, name in enumerate(self._transformers, 2):
                self._folder(name, self._reporting_step(step))
            lexicon.dictionary(self._on_event)

    def load(self) -> None:
        self.fetch()
        _ = self.embedder, self.reranker, self.reader, self.nlp, self.dictionary

    def _runs_converted(self, name: str) -> bool:
        """Another embedder keeps its full weights, as nobody has measured what 8 bits would cost it."""
        return name in (EMBEDDER, RERANKER, READER) and not self.gpu

    def _is_ready(self, name: str) -> bool:
        return converted_folder(name).is_dir() if self._runs_converted(name) else bool(on_disk(name))

    def _reporting_step(self, step: int) -> OnEvent:
        place = f"step {step} of {1 + len(self._transformers)}"
        return lambda event: self._on_event(Event(f"{event.message}, {place}", event.fraction))

    def _folder(self, name: str, on_event: OnEvent) -> Path:
        return (convert if self._runs_converted(name) else hub_model)(name, on_event)

    def _to_load(self, name: str) -> Path:
        folder = self._folder(name, self._on_event)
        self._on_event(Event("Loading models"))
        return folder

    def _converted(self, name: str) -> tuple[Tokenizer, CpuRunner]:
        folder = self._to_load(name)
        runner = CpuRunner(folder, side_by_side=name != READER)  # which stops when one passage is enough
        return for_documents(Tokenizer.from_file(str(folder / "tokenizer.json"))), runner


def _once(key: Hashable, load: Callable[[], Loaded]) -> Loaded:
    if key not in _loaded:
        with _locks.setdefault(key, threading.Lock()):
            if key not in _loaded:
                _loaded[key] = load()
    return _loaded[key]


def _load_spacy(folder: Path) -> "Language":
    import spacy
    from thinc.api import use_ops

    with use_ops("numpy", use_blis=False):  # NumPy's matrix product takes a third of the time of spaCy's own
        return spacy.load(folder)
