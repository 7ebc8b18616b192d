"""Start Streamlit on the app, from a checkout or from an installed wheel."""

import os
import socket
import sys
import tomllib
from pathlib import Path

from doctally.errors import DoctallyError

_PACKAGE = Path(__file__).parents[1]
WEB_FOLDER = _PACKAGE / "web" if (_PACKAGE / "web").is_dir() else _PACKAGE.parents[1]


def run_server(home: Path, port: int, max_file_mb: int) -> None:
    _check_free(port)
    os.environ["DOCTALLY_HOME"] = str(home.resolve())
    # As flags, which no STREAMLIT_* variable and no config file of the user's can override.
    config = tomllib.loads((WEB_FOLDER / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    config["server"] |= {"port": port, "maxUploadSize": max_file_mb}
    flags = [
        f"--{section}.{name}={value}"
        for section in ("server", "browser", "client", "runner")
        for name, values in config[section].items()
        for value in (values if isinstance(values, list) else [values])
    ]
    from streamlit.web import cli

    sys.argv = ["streamlit", "run", str(WEB_FOLDER / "app.py"), *flags]
    cli.main()


def _check_free(port: int) -> None:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise DoctallyError(f"Cannot listen on port {port} ({os.strerror(error.errno or 0)}). Try --port.") from None
