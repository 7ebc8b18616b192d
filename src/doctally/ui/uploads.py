"""The ways to add documents: the upload box, and the samples.

The box (sender.js) sends each file to Streamlit's upload route and then names it in its state. The next run hands the
file to the indexer, and tells the box so. Until then the box keeps the file, and can send it again.
"""

import threading
from importlib.resources import files

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from doctally.reading.files import SUFFIXES
from doctally.ui.server import SAMPLE_DOCS
from doctally.ui.shared import shared

# No limit. Starlette would put a file of over 1 MB into the system's temp folder while it arrives.
MultiPartParser.spool_max_size = 0

_SCRIPT = files(__package__).joinpath("sender.js").read_text(encoding="utf-8")
_taking = threading.Lock()  # an interrupted run may still be going when the next one starts


def take_sent() -> None:
    sent = (st.session_state.get("sender") or {}).get("sent") or {}
    names = {file["id"]: (file["name"], file.get("folder", "")) for file in sent.get("files", [])}
    indexer, context = shared().indexer, get_script_run_ctx()
    assert context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager)
    with _taking:
        for file in context.uploaded_file_mgr.get_files(context.session_id, list(names)):
            name, folder = names[file.file_id]
            indexer.add(name, file.data, folder)
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)
    st.session_state.taken = list(names)


def show_transfers(with_box: bool) -> None:
    """Once on every page, so that a transfer goes on wherever the user goes."""
    context = get_script_run_ctx()
    assert context
    data = {
        "has_box": with_box,
        "suffixes": SUFFIXES,
        "max_mb": shared().workspace.settings.max_file_mb,
        "session": context.session_id,
        "taken": st.session_state.taken,
    }
    sender = st.components.v2.component("sender", js=_SCRIPT, isolate_styles=False)
    sender(key="sender", data=data, on_sent_change=lambda: None)


def show_samples_button() -> None:
    def take() -> None:
        # The folders first, as the suggested questions are about the newest documents.
        indexer, paths = shared().indexer, [*sorted(SAMPLE_DOCS.glob("*/*.pdf")), *sorted(SAMPLE_DOCS.glob("*.pdf"))]
        with _taking:  # a run that is interrupted meanwhile repeats the click
            taken = {entry.job.name for entry in indexer.entries() if entry.job.is_busy or entry.outcome}
            for path in (path for path in paths if path.name not in taken):
                indexer.add(path.name, path.read_bytes(), "" if path.parent == SAMPLE_DOCS else path.parent.name)

    st.button("Load the samples", type="primary", icon=":material/library_add:", on_click=take)
