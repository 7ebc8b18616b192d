"""The token, in front of the API. It opens nothing else, and nothing else opens the API."""

import asyncio
import hashlib
import hmac
import math
import time

from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from doctally.api.problems import Problem, is_for_the_api
from doctally.ui.attempts import Attempts

OFF = "The API is off. Set DOCTALLY_API_TOKEN, and start Doctally again."
MAX_HOLD = 4  # seconds of a wait that are sat out, so that one program's mistake does not fail another's request
_CHALLENGE = {"www-authenticate": "Bearer"}


class TokenGate:
    """It hands the API's requests straight to the API, so that none can reach a page without the password."""

    def __init__(self, pages: ASGIApp, api: ASGIApp | None = None, token: str = "") -> None:
        self._pages, self._api, self._digest = pages, api, hashlib.sha256(token.encode()).digest()
        self._attempts = Attempts()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not is_for_the_api(scope["path"]):
            await self._pages(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif not self._api:
            await Problem("not_found", OFF).response()(scope, receive, send)
        else:
            await (await self._refusal(HTTPConnection(scope)) or self._api)(scope, receive, send)

    async def _refusal(self, request: HTTPConnection) -> Response | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token.strip():
            return Problem("token", "Send the header Authorization: Bearer TOKEN.").response(_CHALLENGE)
        # Digests are of one length, so the comparison does not even tell the token's.
        digest = hashlib.sha256(token.encode("latin-1").strip()).digest()
        address = request.client.host if request.client else ""
        while wait := max(self._attempts.wait(who, time.time()) for who in (address, digest)):
            if wait > MAX_HOLD:
                message = f"Too many attempts. Try again in {math.ceil(wait)} s."
                return Problem("wait", message).response({"retry-after": str(math.ceil(wait))})
            await asyncio.sleep(wait)
        # Nothing is awaited from here on, so attempts side by side cannot slip past the delay.
        if hmac.compare_digest(digest, self._digest):
            self._attempts.succeeded(address)
            return None
        if digest not in self._attempts:  # a program that keeps sending an old token holds up only itself
            self._attempts.failed(address, time.time())
        self._attempts.failed(digest, time.time())
        return Problem("token", "That is not the token.").response(_CHALLENGE)
