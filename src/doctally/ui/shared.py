"""What all browser sessions share, and what outlives each of them."""

import threading
from dataclasses import dataclass, field

import streamlit as st

from doctally.events import OnEvent, log_to_terminal
from doctally.models.loading import Models
from doctally.settings import Settings
from doctally.workspace.chats import Chats
from doctally.workspace.indexing import Indexer
from doctally.workspace.jobs import Job
from doctally.workspace.preferences import with_saved
from doctally.workspace.workspace import Workspace


@dataclass
class Shared:
    given: Settings  # by the environment
    workspace: Workspace
    indexer: Indexer
    chats: Chats
    models: Job | None = None
    evaluation: Job | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def warm_up(self) -> None:
        """Fetch and load the models while the user looks around."""

        def load(on_event: OnEvent) -> None:
            Models(self.given, on_event).load()

        with self._lock:
            self.models = self.models or Job("Getting ready", load)


@st.cache_resource(show_spinner=False)
def shared() -> Shared:
    log_to_terminal()
    given = Settings()
    workspace = Workspace(given.home, with_saved(given))
    return Shared(given, workspace, Indexer(workspace), Chats(workspace))
