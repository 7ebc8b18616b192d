"""What the Settings page saves, for the web app and the command line.

It is kept in the user's configuration folder. In the library, a key would be copied with every backup, and a library
from somebody else could send documents to their server.
"""

import hashlib
import json
import os
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_config_path

from doctally.errors import DoctallyError, SettingError
from doctally.settings import Settings, overlaid, server_of

CONNECTION = {"llm", "llm_url", "llm_key"}


def file_for(home: Path) -> Path:
    name = hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:16]
    return user_config_path("doctally", appauthor=False) / f"settings-{name}.json"


class ServerChangedError(DoctallyError):
    """Somebody else has chosen another server, for which these changes were not meant."""


def fixed(given: Settings) -> set[str]:
    """Return the settings that the environment sets, and so wins. Its key counts only if it also names the server."""
    names = given.model_fields_set - {"llm_key"}
    if "llm" in names:
        return names | CONNECTION
    return names | {"llm_key"} if "llm_url" in names else names


def with_saved(given: Settings) -> Settings:
    """Add the saved settings to those that are `given` by the environment."""
    try:
        return _applied(given, _saved(given))
    except SettingError as error:
        where = f"“{error.name}” in {file_for(given.home)}"
        raise DoctallyError(f"Bad saved setting {where}: {error.cause}. Correct or delete that file.") from None


def preview(given: Settings, **changes: Any) -> Settings:
    """Return the settings that `save` would give, without saving them."""
    return _applied(given, overlaid(_saved(given), changes))


def save(given: Settings, seen_server: str | None = None, **changes: Any) -> Settings:
    """Store only the changes; None clears a value. `seen_server` is the one in use when the user began to type."""
    path = file_for(given.home)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if seen_server is not None and CONNECTION & changes.keys():
                _check_server(with_saved(given), seen_server)
            values = {name: value for name, value in overlaid(_saved(given), changes).items() if value is not None}
            settings = _applied(given, values)  # which checks them
            with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as private:  # only its owner reads it
                json.dump(values, private)
            Path(private.name).replace(path)
    except OSError as error:
        raise DoctallyError(f"Cannot save the settings in {path}: {error.strerror}.") from None
    return settings


def _check_server(present: Settings, seen_server: str) -> None:
    if (server := server_of(present.llm, present.llm_url)) != seen_server:
        choice = f"{present.llm} at {server}" if present.llm else "no language model"
        raise ServerChangedError(f"Somebody has meanwhile chosen {choice}. Save again to replace that.")


def _saved(given: Settings) -> dict[str, Any]:
    path = file_for(given.home)
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, ValueError, TypeError):
        raise DoctallyError(f"Cannot read the saved settings in {path}. Delete that file.") from None


def _applied(given: Settings, values: dict[str, Any]) -> Settings:
    """Combine saved values with the environment's.

    Unknown names are ignored, as another version may have saved them.
    """
    free = Settings.model_fields.keys() - fixed(given) - {"home"}
    chosen = {name: value for name, value in values.items() if name in free and value is not None}
    if "llm_key" in free:
        chosen.setdefault("llm_key", None)  # or else the environment's would go to whichever server was typed
    return Settings(home=given.home, **chosen)
