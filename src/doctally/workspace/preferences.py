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

from platformdirs import user_config_path

from doctally.errors import DoctallyError
from doctally.settings import Settings

CONNECTION = {"llm", "llm_url", "llm_key"}


def file_for(home: Path) -> Path:
    name = hashlib.sha256(os.fsencode(home.resolve())).hexdigest()[:16]
    return user_config_path("doctally", appauthor=False) / f"settings-{name}.json"


def fixed(given: Settings) -> set[str]:
    """What the environment sets, which wins. A model is never paired with an address or key from elsewhere."""
    own = given.model_fields_set
    return own | CONNECTION if own & {"llm", "llm_url"} else own - {"llm_key"}


def saved(given: Settings) -> dict[str, Any]:
    path = file_for(given.home)
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (OSError, ValueError, TypeError):
        raise DoctallyError(f"Cannot read the saved settings in {path}. Delete that file.") from None


def with_saved(given: Settings, **changes: Any) -> Settings:
    """`given` is from the environment."""
    set_elsewhere = fixed(given)
    values = {name: value for name, value in _changed(given, changes).items() if name not in set_elsewhere}
    return Settings(home=given.home, **values)


def save(given: Settings, **changes: Any) -> Settings:
    settings, path = with_saved(given, **changes), file_for(given.home)  # which checks them
    values = _changed(given, changes)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as private:  # for its owner's eyes only
            json.dump(values, private)
        Path(private.name).replace(path)
    except OSError as error:
        raise DoctallyError(f"Cannot save the settings in {path}: {error.strerror}.") from None
    return settings


def _changed(given: Settings, changes: dict[str, Any]) -> dict[str, Any]:
    """What differs from the defaults. Another version may have saved names that this one does not know."""
    fields = Settings.model_fields
    return {
        name: value
        for name, value in (saved(given) | changes).items()
        if name in fields and value not in (None, fields[name].default)
    }
