"""What all browser sessions share, and what outlives each of them."""

import threading
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st
from streamlit import config

from doctally.events import OnEvent, log_to_terminal
from doctally.models.loading import Models
from doctally.settings import Settings
from doctally.workspace.chats import Chats
from doctally.workspace.filling import Filler
from doctally.workspace.indexing import Indexer
from doctally.workspace.jobs import Job
from doctally.workspace.preferences import file_for, with_saved
from doctally.workspace.workspace import Workspace


@dataclass
class Shared:
    given: Settings  # by the environment
    workspace: Workspace
    indexer: Indexer
    chats: Chats
    filler: Filler
    saved_in: Path  # the file of the saved settings
    models: Job | None = None
    evaluation: Job | None = None
    download: Job | None = None  # of a language model; its name is the address of the Ollama that does it
    _saved: bytes = b""  # its content, when it was last applied
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def warm_up(self) -> None:
        """Fetch and load the models while the user looks around."""

        def load(on_event: OnEvent) -> None:
            Models(self.given, on_event).load()

        with self._lock:
            self.models = self.models or Job("Getting ready", load)

    def follow_saved_settings(self) -> None:
        """Whoever has saved them: another server may have the same library open."""
        with self._lock:
            try:
                content = self.saved_in.read_bytes()
            except OSError:  # nothing is saved, or `with_saved` says what is wrong
                content = b""
            if content != self._saved:
                self.workspace.use(with_saved(self.given))
                self.filler.restart()
                config.set_option("server.maxUploadSize", self.workspace.settings.max_file_mb)
                self._saved = content


def shared() -> Shared:
    everything = _started()
    everything.follow_saved_settings()
    return everything


@st.cache_resource(show_spinner=False, on_release=lambda everything: everything.indexer.stop())
def _started() -> Shared:
    log_to_terminal()
    given = Settings()
    workspace = Workspace(given.home, with_saved(given))
    filler = Filler(workspace)
    return Shared(given, workspace, Indexer(workspace, filler.start), Chats(workspace), filler, file_for(given.home))
