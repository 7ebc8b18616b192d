"""Who may talk to the server: its own pages only, and without a password only from this machine."""

import logging
import re
from collections.abc import Mapping

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from doctally.api.problems import Problem, is_for_the_api

log = logging.getLogger(__name__)
LOCALHOST = ("127.0.0.1", "localhost", "::1")
NEEDS_PASSWORD = (
    "Doctally has no password, so it answers only at localhost, and not through a proxy. "
    "Set DOCTALLY_PASSWORD and start it again with: doctally serve"
)
FOREIGN_PAGE = (
    "Doctally answers only its own pages. Open it at its own address. "
    "Behind a proxy, set DOCTALLY_PASSWORD, and have the proxy pass on the Host header with its port."
)
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


def refusal(headers: Mapping[str, str], client: str, has_password: bool) -> str | None:
    """Why a request is refused, if it is. `headers` match in any case."""
    if not has_password and not _is_direct_and_local(headers, client):
        return NEEDS_PASSWORD
    return FOREIGN_PAGE if _is_from_another_page(headers) else None


def _is_direct_and_local(headers: Mapping[str, str], client: str) -> bool:
    host = re.sub(r":\d+$", "", headers.get("host", "")).strip("[]")
    return host in LOCALHOST and client in LOCALHOST and not any(name in headers for name in _PROXY_HEADERS)


def _is_from_another_page(headers: Mapping[str, str]) -> bool:
    """Streamlit's own check ignores the port, and asks an outside host for this machine's address."""
    host = headers.get("host")
    if "origin" in headers:
        return headers["origin"] not in (f"http://{host}", f"https://{host}")
    # Frames and images come without an origin. So does a link, which may lead here.
    return headers.get("sec-fetch-site") in ("same-site", "cross-site") and headers.get("sec-fetch-dest") != "document"


class OwnPagesOnly:
    def __init__(self, app: ASGIApp, has_password: bool) -> None:
        self._app, self._has_password = app, has_password
        self._logged: set[str] = set()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        client, _ = scope.get("client") or ("", 0)
        reason = scope["type"] != "lifespan" and refusal(Headers(scope=scope), client, self._has_password)
        if not reason:
            await self._app(scope, receive, send)
            return
        if reason not in self._logged:  # a browser does not show why a script or a socket was refused
            self._logged.add(reason)
            log.warning("A request was refused. %s", reason)
        if scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif is_for_the_api(scope["path"]):
            await Problem("forbidden", reason).response()(scope, receive, send)
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)
