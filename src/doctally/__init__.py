"""Chat with your PDFs, and get counts you can check."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from doctally.errors import DoctallyError, PasswordError

if TYPE_CHECKING:
    from doctally.answer import Answer
    from doctally.library import Library
    from doctally.settings import Settings

__all__ = ["Answer", "DoctallyError", "Library", "PasswordError", "Settings"]

# ONNX Runtime would store a device id and report to Microsoft. Only this stops it, and only before it is imported.
# Every process of Doctally's comes through here first, also the one that reads files.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> object:
    # Imported on first use: the process that reads a file needs none of them, and starts once for each file.
    if name in ("Answer", "Library", "Settings"):
        return getattr(import_module(f"doctally.{name.lower()}"), name)
    raise AttributeError(f"module 'doctally' has no attribute {name!r}")
