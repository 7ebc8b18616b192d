"""Fetch each model once. After that it loads from disk, without a word to the network."""

import asyncio
import importlib.util
import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import huggingface_hub
from filelock import FileLock
from tqdm import tqdm

from doctally.errors import DoctallyError
from doctally.events import Event, OnEvent
from doctally.models.pins import PINS, differing_file

SPACY_MODEL = "en_core_web_sm"
SPACY_FOLDER = f"{SPACY_MODEL}-{PINS[SPACY_MODEL].revision}"
SPACY_PACKAGE = f"noarch/spacy-model-{SPACY_FOLDER}-pyhd8ed1ab_0.conda"
SPACY_SHA256 = "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"
_USUAL_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.txt", "*.model", "*.safetensors"],
    "ignore_patterns": ["onnx/*", "openvino/*"],
}


def hub_model(name: str, on_event: OnEvent) -> Path:
    """The folder of a Hugging Face model. `name` may be such a folder already."""
    if (folder := on_disk(name)) and not differing_file(name, folder):
        return folder
    folder = _fetch(name, on_event)
    _check(name, folder, to_delete=folder.parents[1])  # the snapshot holds only links to the files
    _receipt(name).write_text(str(folder), encoding="utf-8")
    return folder


def _fetch(name: str, on_event: OnEvent) -> Path:
    """A mirror may serve only the main branch, which will do as long as its files are the pinned ones."""
    revisions = [PINS[name].revision, "main"] if name in PINS else ["main"]
    for revision in revisions:
        try:
            return _download(name, revision, on_event)
        except Exception as error:  # the hub's errors have no common root
            failure = error
    for revision in revisions:
        if cached := _cached_by_others(name, revision):
            return cached
    raise _failed(name, failure) from failure


def _cached_by_others(name: str, revision: str) -> Path | None:
    """Without its weights, which `_download` fetches last, it is what an interrupted download left."""
    try:
        folder = Path(huggingface_hub.snapshot_download(name, revision=revision, local_files_only=True, **_files(name)))
    except Exception:
        return None
    return folder if any(folder.glob("*.safetensors")) else None


def _files(name: str) -> dict[str, Any]:
    return {"allow_patterns": list(PINS[name].files)} if name in PINS else _USUAL_FILES


def _check(name: str, folder: Path, to_delete: Path) -> None:
    if file := differing_file(name, folder):
        raise DoctallyError(
            f"The model {name} is not the one that Doctally was tuned for: its {file} differs. Delete {to_delete} "
            f"and try again. If that does not help, the download server lacks revision {PINS[name].revision}."
        )


def on_disk(name: str) -> Path | None:
    receipt = _receipt(name)
    folder = Path(receipt.read_text(encoding="utf-8")) if receipt.exists() and not Path(name).is_dir() else Path(name)
    return folder if folder.is_dir() else None


def _receipt(name: str) -> Path:
    """The hub's cache cannot tell a whole model from an interrupted download, so a receipt does."""
    return cache_folder("receipts") / name.replace("/", "--").replace("\\", "--")


def installed_spacy_model() -> Path | None:
    """The Python package of that name serves too, where it holds the pinned model."""
    if (package := importlib.util.find_spec(SPACY_MODEL)) and package.origin:
        folder = Path(package.origin).with_name(SPACY_FOLDER)
        if not differing_file(SPACY_MODEL, folder):
            return folder
    folder = cache_folder("spacy") / SPACY_FOLDER
    return folder if folder.is_dir() else None


def spacy_model(on_event: OnEvent) -> Path:
    folder = installed_spacy_model() or _download_spacy_model(on_event)
    _check(SPACY_MODEL, folder, to_delete=folder)
    return folder


def _download_spacy_model(on_event: OnEvent) -> Path:
    """The model is not on PyPI, so it comes from conda-forge."""
    from rattler import Channel, Client
    from rattler.package_streaming import download_and_extract

    cache = cache_folder("spacy")
    folder = cache / SPACY_FOLDER
    on_event(Event(f"Downloading {SPACY_MODEL} (12 MB)"))
    with FileLock(cache / "lock"):
        unpacked = cache / "unpacked"
        try:
            if not folder.is_dir():
                shutil.rmtree(unpacked, ignore_errors=True)
                url = Channel("conda-forge").base_url + SPACY_PACKAGE
                fetch = download_and_extract(Client(), url, unpacked, bytes.fromhex(SPACY_SHA256))
                _run(fetch)
                (unpacked / "site-packages" / SPACY_MODEL / folder.name).rename(folder)
        except Exception as error:
            raise _failed(SPACY_MODEL, error) from error
        finally:
            shutil.rmtree(unpacked, ignore_errors=True)
    return folder


def _run(coroutine: Any) -> None:
    """In a thread, because a notebook's own event loop is already running in this one."""
    with ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, coroutine).result()


def cache_folder(part: str) -> Path:
    return huggingface_hub.cached_assets_path("doctally", part)


def _download(name: str, revision: str, on_event: OnEvent) -> Path:
    on_event(Event(f"Looking up {name}"))
    files = huggingface_hub.snapshot_download(name, revision=revision, dry_run=True, tqdm_class=_Silent, **_files(name))
    total = sum(file.file_size or 0 for file in files if file.will_download) or 1
    message, done = f"Downloading {name.rpartition('/')[2]} ({total / 1e6:,.0f} MB)", 0

    class Reporter(_Silent):
        def update(self, n: float = 1) -> None:
            self.n += n
            on_event(Event(message, min((done + self.n) / total, 1)))

    for file in sorted(files, key=lambda file: (file.filename.endswith(".safetensors"), "/" not in file.filename)):
        path = huggingface_hub.hf_hub_download(name, file.filename, revision=revision, tqdm_class=Reporter)
        done += (file.file_size or 0) * file.will_download
    return Path(path).parents[file.filename.count("/")]


class _Silent(tqdm):
    def __init__(self, *args: Any, **options: Any) -> None:
        options.pop("name", None)
        super().__init__(*args, **{**options, "file": io.StringIO(), "disable": False})


def _failed(name: str, error: Exception) -> DoctallyError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:160]
    return DoctallyError(f"Could not download the model {name}. Check its name and the connection ({cause}).")
