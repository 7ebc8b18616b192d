"""Start Streamlit on the app, from a checkout or from an installed wheel."""

import os
import socket
import sys
import tomllib
from pathlib import Path

from doctally.errors import DoctallyError
from doctally.settings import Settings
from doctally.ui.origins import LOCALHOST

_PACKAGE = Path(__file__).parents[1]
WEB_FOLDER = _PACKAGE / "web" if (_PACKAGE / "web").is_dir() else _PACKAGE.parents[1]
SAMPLE_DOCS = WEB_FOLDER / "sample_docs"


def run_server(settings: Settings, host: str, port: int) -> None:
    if host not in LOCALHOST and not settings.password:
        raise DoctallyError(f"Serving on {host} would show your documents to others. Set DOCTALLY_PASSWORD first.")
    _check_free(host, port)
    os.environ["DOCTALLY_HOME"] = str(settings.home.resolve())
    # As flags, which no STREAMLIT_* variable and no config file of the user's can override.
    config = tomllib.loads((WEB_FOLDER / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    config["server"] |= {"address": host, "port": port, "maxUploadSize": settings.max_file_mb}
    config["server"]["allowedHosts"] = ["*"]  # origins.py sees to them, and says why it refuses one
    config["logger"] = {"hideWelcomeMessage": True}  # for it, Streamlit would look up the machine's public address
    flags = [
        f"--{section}.{name}={value}"
        for section in ("server", "browser", "client", "runner", "logger")
        for name, values in config[section].items()
        for value in (values if isinstance(values, list) else [values])
    ]
    from streamlit import cache_resource
    from streamlit.web import cli

    print(f"Doctally is at http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
    sys.argv = ["streamlit", "run", str(WEB_FOLDER / "app.py"), *flags]
    try:
        cli.main()
    finally:
        cache_resource.clear()  # which stops the queue of uploads; Python's exit would make each of them fail


def keep_replies_over_reruns() -> None:
    """A rerun makes Streamlit drop what it has not sent yet, even the reply that an upload or a download waits for.

    A job that ends reruns the page, so a file dropped at that moment would vanish. There is no public way to stop it.
    """
    from streamlit.runtime import forward_msg_queue as queue

    kept = getattr(queue, "_LIFECYCLE_MSG_TYPES", frozenset[str]())
    queue._LIFECYCLE_MSG_TYPES = kept | {"file_urls_response", "backend_operation_response"}


def _check_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise DoctallyError(f"Cannot listen on {host}, port {port} ({cause}). Try --port or --host.") from None
