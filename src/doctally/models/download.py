"""Fetch each model once. After that it loads from disk, without a word to the network."""

import asyncio
import importlib.util
import io
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import huggingface_hub
from tqdm import tqdm

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.models.cache import cache_folder, make_once
from doctally.models.pins import PINS, SPACY_MODEL, differing_file

SPACY_FOLDER = f"{SPACY_MODEL}-{PINS[SPACY_MODEL].revision}"
SPACY_PACKAGE = f"noarch/spacy-model-{SPACY_FOLDER}-pyhd8ed1ab_0.conda"
SPACY_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_WEIGHTS = "*.safetensors"
_USUAL_FILES = ["*.json", "*.txt", "*.model", _WEIGHTS]
_OTHER_FORMS = ["onnx/*", "openvino/*"]


def hub_model(name: str, on_event: OnEvent, only: Sequence[str] = ()) -> Path:
    """The folder of a Hugging Face model, or of `only` some files of a pinned one. `name` may be a folder already."""
    if folder := on_disk(name, only):
        return folder
    for revision in _revisions(name):
        try:
            folder = _download(name, revision, _files(name, only), on_event)
        except Exception as error:  # the hub's errors have no common root
            failure = error
        else:
            _check(name, folder, to_delete=folder.parents[1], only=only)  # the snapshot holds only links to the files
            return folder
    raise _failed(name, failure) from failure


def on_disk(name: str, only: Sequence[str] = ()) -> Path | None:
    if Path(name).is_dir() and not differing_file(name, Path(name), only):
        return Path(name)
    for revision in _revisions(name):
        with suppress(FileNotFoundError, ValueError):  # it is absent or incomplete, or no model can have that name
            folder = _snapshot(name, revision, _files(name, only), _OTHER_FORMS, local_files_only=True)
            # Another program may have fetched the configuration alone.
            if (only or any(folder.glob(_WEIGHTS))) and not differing_file(name, folder, only):
                return folder
    return None


def _revisions(name: str) -> list[str]:
    """A mirror may serve only the main branch, which will do as long as its files are the pinned ones."""
    return [PINS[name].revision, "main"] if name in PINS else ["main"]


def _files(name: str, only: Sequence[str]) -> list[str]:
    return list(only or PINS[name].files) if name in PINS else _USUAL_FILES


def _snapshot(name: str, revision: str, files: list[str], without: list[str], local_files_only: bool = False) -> Path:
    options: dict[str, Any] = {"allow_patterns": files, "ignore_patterns": without, "tqdm_class": _Silent}
    return Path(
        huggingface_hub.snapshot_download(name, revision=revision, local_files_only=local_files_only, **options)
    )


def _download(name: str, revision: str, files: list[str], on_event: OnEvent) -> Path:
    """A snapshot is fetched in threads, which Ctrl-C does not stop, so the weights come apart from it."""
    title = f"Downloading {name.rpartition('/')[2]}"
    on_event(Event(title))
    folder = _snapshot(name, revision, files, [*_OTHER_FORMS, _WEIGHTS])

    class Reporter(_Silent):
        def update(self, n: float = 1) -> None:
            self.n += n
            if self.total:
                on_event(Event(f"{title} ({self.total / 1e6:,.0f} MB)", min(self.n / self.total, 1)))

    listed = [file.path for file in huggingface_hub.get_cached_repo_tree(name, revision=revision)]
    for file in huggingface_hub.utils.filter_repo_objects(listed, allow_patterns=files, ignore_patterns=_OTHER_FORMS):
        if not (folder / file).exists():
            huggingface_hub.hf_hub_download(name, file, revision=folder.name, tqdm_class=Reporter)
    return folder


class _Silent(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})


def installed_spacy_model() -> Path | None:
    """The Python package of that name serves too, where it holds the pinned model."""
    if (package := importlib.util.find_spec(SPACY_MODEL)) and package.origin:
        folder = Path(package.origin).with_name(SPACY_FOLDER)
        if not differing_file(SPACY_MODEL, folder):
            return folder
    folder = cache_folder("spacy") / SPACY_FOLDER
    return folder if folder.is_dir() else None


def spacy_model(on_event: OnEvent) -> Path:
    if not (folder := installed_spacy_model()):
        on_event(Event(f"Downloading {SPACY_MODEL} (12 MB)"))
        make_once(folder := cache_folder("spacy") / SPACY_FOLDER, _download_spacy_model)
    _check(SPACY_MODEL, folder, to_delete=folder)
    return folder


def _download_spacy_model(folder: Path) -> None:
    """The model is not on PyPI, so it comes from conda-forge."""
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    url = Channel("conda-forge").base_url + SPACY_PACKAGE
    # In a thread, because a notebook's own event loop is already running in this one.
    with TemporaryDirectory() as unpacked, ThreadPoolExecutor(1) as pool:
        try:
            fetch = download_and_extract(Client(), url, Path(unpacked), bytes.fromhex(SPACY_SHA256))
            pool.submit(asyncio.run, fetch).result()
        except Exception as error:
            raise _failed(SPACY_MODEL, error) from error
        shutil.copytree(Path(unpacked, "site-packages", SPACY_MODEL, SPACY_FOLDER), folder, dirs_exist_ok=True)


def _check(name: str, folder: Path, to_delete: Path, only: Sequence[str] = ()) -> None:
    if file := differing_file(name, folder, only):
        raise DoctallyError(
            f"The model {name} is not the one that Doctally was tuned for: its {file} differs. Delete {to_delete} "
            f"and try again. If that does not help, the download server lacks revision {PINS[name].revision}."
        )


def _failed(name: str, error: Exception) -> DoctallyError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
    return DoctallyError(f"Could not download the model {name}. Check its name and the connection ({cause}).")
