import os
import socket
import sys
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import settings
from scripted import Server

from doctally import Library, Settings
from doctally.cli import main
from doctally.events import ignore
from doctally.models.download import hub_model
from doctally.models.loading import Models
from doctally.models.runtime import CpuRunner

SAMPLES = Path(__file__).parents[1] / "sample_docs"
UNLIKE_SAMPLES = [SAMPLES / f"{name}.pdf" for name in ("Board_Minutes", "Project_Details", "Travel_Policy")]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The long files go first, so that one worker is not left with them at the end. The browser's stay together."""
    long_files = "test_network.py", "test_tallies.py", "test_store.py", "test_scans.py", "test_faults.py"
    items.sort(key=lambda test: (test.path.parent.name != "ui", test.path.name not in long_files))


@pytest.fixture(scope="session")
def chat_model(request):
    """Downloaded only for `make test-llm`."""
    if any(test.get_closest_marker("llm") for test in request.session.items):
        return hub_model("HuggingFaceTB/SmolLM2-360M-Instruct", ignore)
    return None


@pytest.fixture(scope="session", autouse=True)
def models(tmp_path_factory, chat_model):
    """Fetch the models. After that, no setting of the developer's applies and no test reaches the network."""
    connect = socket.socket.connect

    def loopback_only(self, address):
        assert isinstance(address, str) or address[0] in ("127.0.0.1", "::1"), f"Connected to {address}"
        return connect(self, address)

    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("DOCTALLY_") or name.endswith("_API_KEY")]:
            patch.delenv(name)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        patch.chdir(tmp_path_factory.mktemp("working"))
        models = Models(Settings(), ignore)
        with FileLock(tmp_path_factory.getbasetemp().parent / "models.lock"):  # `fetch` does not wait for other workers
            models.fetch()
        patch.setattr(socket.socket, "connect", loopback_only)
        yield models


@pytest.fixture(scope="session", autouse=True)
def each_input_is_computed_once():
    """Hundreds of tests put the same few texts to the real models, whose output depends on the tokens alone."""
    run_one = CpuRunner._run_one

    @lru_cache(2000)
    def computed(runner, ids, type_ids):
        return run_one(runner, SimpleNamespace(ids=ids, type_ids=type_ids))

    def remembered(runner, tokens):
        return computed(runner, tuple(tokens.ids), tuple(tokens.type_ids)).copy()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(CpuRunner, "_run_one", remembered)
        yield


@pytest.fixture
def home(tmp_path):
    return tmp_path / "library"


@pytest.fixture
def library(home):
    with Library(home) as library:
        yield library


@pytest.fixture(scope="session")
def samples_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("samples")
    with Library(home) as library:
        for path in UNLIKE_SAMPLES:
            library.add(path)
    return home


@pytest.fixture(scope="session")
def samples(samples_home):
    """The sample documents, for tests that only ask."""
    with Library(samples_home) as library:
        yield library


@pytest.fixture
def run(capsys, monkeypatch):
    """The command line: its exit status, output and errors."""

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["doctally", *map(str, args)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def server():
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def ask(server, samples_home):
    """Ask with the scripted server as the language model."""

    def ask(question, documents=None, history=None, home=samples_home, provider="ollama", settings=(), **options):
        with Library(home, server.settings(provider, **dict(settings))) as library:
            return library.ask(question, documents, history, **options)

    return ask


@contextmanager
def library_of(texts, folder):
    """With a file of each name and text."""
    with Library(folder / "library") as library:
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8")
            library.add(folder / name)
        yield library


def names(answer):
    return [item.name for item in answer.items]


def codes(answer):
    return [warning.code for warning in answer.warnings]
