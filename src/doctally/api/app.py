"""From a request to its call, and from the call's result or error to a response. Whoever gets here has the token."""

import sqlite3
from collections.abc import Callable
from functools import partial
from typing import Any

from anyio import CapacityLimiter, Semaphore, to_thread
from pydantic import TypeAdapter, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from doctally.api import bodies
from doctally.api.calls import CALLS, Call
from doctally.api.description import description
from doctally.api.problems import HEADERS, PREFIX, Problem
from doctally.errors import DoctallyError, NoDocumentError, PasswordError
from doctally.store.database import LostDatabaseError
from doctally.workspace.jobs import explained
from doctally.workspace.workspace import Workspace

UPLOADS_HELD = 4  # in memory; further ones wait unread
AT_ONCE = 4  # questions and plans, and as many of the other calls
_PLAIN_CAUSES = {
    "extra_forbidden": "there is no such key",
    "is_instance_of": "it is a text and not a file; with curl, put @ before the file's name",
}


def api_app(workspace: Callable[[], Workspace], on_added: Callable[[], None]) -> Starlette:
    """`workspace` gives the pages' own, with the settings that hold now."""
    api, routes = _Api(workspace, on_added), [Route(f"{PREFIX}/openapi.json", _describe)]
    for path in dict.fromkeys(call.path for call in CALLS):
        calls = {call.method: call for call in CALLS if call.path == path}
        routes.append(Route(PREFIX + path, partial(api.respond, calls), methods=list(calls)))
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_such_call})
    app.router.redirect_slashes = False
    return app


class _Api:
    """All work is done in threads, and under limits of the API's own, so that the pages never wait for a thread."""

    def __init__(self, workspace: Callable[[], Workspace], on_added: Callable[[], None]) -> None:
        self._workspace, self._on_added = workspace, on_added
        self._uploads = Semaphore(UPLOADS_HELD)
        self._adding, self._asking, self._others = map(CapacityLimiter, (1, AT_ONCE, AT_ONCE))

    async def respond(self, calls: dict[str, Call], request: Request) -> Response:
        try:
            return await self._answer(calls["GET" if request.method == "HEAD" else request.method], request)
        except Exception as error:
            return _problem_of(error).response()

    async def _answer(self, call: Call, request: Request) -> Response:
        if request.query_params and call.given_in != "query":
            raise Problem("invalid", "This call takes no query. Its arguments go into the body.")
        workspace = await to_thread.run_sync(self._opened, limiter=self._others)
        work = partial(_done, call, workspace)
        if call.given_in == "json":
            return await to_thread.run_sync(work, await bodies.json_in(request), limiter=self._asking)
        if call.given_in == "form":
            bodies.check_upload(request, workspace.settings.max_file_mb)
            async with self._uploads:
                form = await bodies.form_in(request, workspace.settings.max_file_mb)
                response = await to_thread.run_sync(work, form, limiter=self._adding)
            await to_thread.run_sync(self._on_added, limiter=self._others)
            return response
        query = {name: request.query_params.getlist(name) for name in request.query_params}
        return await to_thread.run_sync(work, query | request.path_params, limiter=self._others)

    def _opened(self) -> Workspace:
        try:
            return self._workspace()
        except DoctallyError as error:  # such as a bad saved setting, which is no fault of the request
            raise Problem("unavailable", str(error)) from None


def _done(call: Call, workspace: Workspace, given: bytes | dict[str, Any]) -> Response:
    """Checking a long history and writing a long answer take time too."""
    checker = TypeAdapter(call.takes)
    try:
        arguments = checker.validate_json(given) if isinstance(given, bytes) else checker.validate_python(given)
    except ValidationError as error:
        raise Problem("invalid", _fault_in(error)) from None
    status, result = call.work(workspace, arguments)
    return Response(None, status, HEADERS) if result is None else JSONResponse(result, status, HEADERS)


def _fault_in(error: ValidationError) -> str:
    """An unknown key is named first, as a misspelt one is also missing under its right name."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    where = f" at {'.'.join(map(str, fault['loc']))}" if fault["loc"] else ""
    cause = _PLAIN_CAUSES.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
    return f"The request is not valid{where}: {cause}."


def _problem_of(error: Exception) -> Problem:
    match error:
        case Problem():
            return error
        case ClientDisconnect():
            return Problem("invalid", "The request was cut off.")
        case NoDocumentError():
            return Problem("not_found", str(error))
        case PasswordError():
            return Problem("password", str(error))
        case DoctallyError():
            is_the_stores = isinstance(error, LostDatabaseError) or isinstance(error.__cause__, OSError | sqlite3.Error)
            return Problem("unavailable" if is_the_stores else "invalid", str(error))
    return Problem("failed", explained(error))


def _describe(request: Request) -> Response:
    return JSONResponse(description(), headers=HEADERS)


async def _no_such_call(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    if error.status_code == 405 and error.headers:
        return Problem("method", f"This address takes only {error.headers['Allow']}.").response(error.headers)
    return Problem("not_found", f"There is no such call. {PREFIX}/openapi.json lists them.").response()
