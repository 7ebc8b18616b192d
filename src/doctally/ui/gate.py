"""The password, in front of the pages, their socket, and their uploads and downloads."""

import asyncio
import hmac
import math
import secrets
import time
from typing import ClassVar
from urllib.parse import parse_qs

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from doctally.ui.attempts import Attempts

COOKIE = "doctally"
SESSION = 12 * 3600  # seconds
COOKIE_LIFE = 7 * 24 * 3600  # longer, so that the form can say that the sign-in has ended
SOCKET_CHECK = 0.25  # seconds between two looks at the sign-in of an open tab
MAX_FORM = 4096  # bytes
ENDED = "Your sign-in has ended. Sign in again to go on."
# A tab that has lost its socket asks for these, and would show a refusal as "status 401". They tell nothing.
_OPEN_PATHS = ("/_stcore/health", "/_stcore/host-config")
_FORM = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><meta name="referrer" content="same-origin">
<title>Doctally</title><link rel="icon" href="data:,">
<form method="post" style="font: 1rem sans-serif; display: grid; gap: 0.8rem; max-width: 18rem; margin: 20vh auto">
<h1 style="color: #14a394; margin: 0">Doctally</h1><label for="password">Password</label>
<input id="password" name="password" type="password" autofocus required style="font: inherit; padding: 0.5rem">
<button style="font: inherit; padding: 0.5rem">Sign in</button><p role="alert">{}</p></form>"""


class Gate:
    running: ClassVar["Gate | None"] = None

    def __init__(self, app: ASGIApp, password: str) -> None:
        self._app, self._password = app, password.encode()
        self._sessions: dict[str, float] = {}  # each with its end
        self._attempts = Attempts()  # by address
        Gate.running = self

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            await self._serve_socket(scope, receive, send)
        elif scope["type"] == "lifespan" or scope["path"] in _OPEN_PATHS or self._is_signed_in(scope):
            await self._app(scope, receive, send)
        else:
            request = Request(scope, receive)
            message = ENDED if COOKIE in request.cookies else ""
            response = await self._sign_in(request) if request.method == "POST" else _form(message, 401)
            await response(scope, receive, send)

    def sign_out(self, token: str) -> None:
        self._sessions.pop(token, None)

    def _is_signed_in(self, scope: Scope) -> bool:
        return self._sessions.get(HTTPConnection(scope).cookies.get(COOKIE, ""), 0) > time.time()

    async def _serve_socket(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Only for as long as its sign-in lasts."""
        if self._is_signed_in(scope):
            serving = asyncio.ensure_future(self._app(scope, receive, send))
            while self._is_signed_in(scope) and not serving.done():
                await asyncio.wait([serving], timeout=SOCKET_CHECK)
            if serving.done():
                serving.result()  # which raises its error, if any
                return
            serving.cancel()
            await asyncio.wait([serving])
        await send({"type": "websocket.close", "code": 1008})

    async def _sign_in(self, request: Request) -> Response:
        body = b""
        async for piece in request.stream():
            if len(body := body + piece) > MAX_FORM:
                return _form("", 413)
        # Nothing is awaited from here on, so attempts side by side cannot slip past the delay.
        address, now = request.client.host if request.client else "", time.time()
        if wait := self._attempts.wait(address, now):
            return _form(f"Too many attempts. Try again in {math.ceil(wait)} s.", 429)
        given = parse_qs(body.decode(errors="replace")).get("password", [""])[0]
        if not hmac.compare_digest(given.encode(), self._password):
            self._attempts.failed(address, now)
            return _form("That is not the password.", 401)
        self._attempts.succeeded(address)
        token = secrets.token_urlsafe(32)
        for ended in [own for own, end in self._sessions.copy().items() if end <= now]:
            self.sign_out(ended)
        self._sessions[token] = now + SESSION
        response = RedirectResponse(
            request.url.replace(scheme="", netloc="", path=f"/{request.url.path.lstrip('/')}"), 303
        )
        response.set_cookie(COOKIE, token, COOKIE_LIFE, httponly=True, secure=request.url.scheme == "https")
        return response


def _form(message: str, status: int) -> Response:
    return HTMLResponse(_FORM.format(message), status, {"cache-control": "no-store"})
