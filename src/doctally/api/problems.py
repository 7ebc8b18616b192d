"""Where the API lives, and how it refuses. The guards need both even while it is off, so this imports little."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Literal

from starlette.responses import JSONResponse, Response

PREFIX = "/api"
HEADERS = {"cache-control": "no-store", "x-content-type-options": "nosniff"}

Code = Literal[
    "token", "forbidden", "not_found", "method", "too_large", "invalid", "password", "wait", "failed", "unavailable"
]
STATUS: dict[Code, int] = {
    "token": 401,
    "forbidden": 403,
    "not_found": 404,
    "method": 405,
    "too_large": 413,
    "invalid": 422,
    "password": 422,
    "wait": 429,
    "failed": 500,
    "unavailable": 503,
}


@dataclass
class Problem(Exception):
    """`error` is one line for the user, and `code` is for programs."""

    code: Code
    error: str

    def response(self, headers: Mapping[str, str] | None = None) -> Response:
        return JSONResponse(asdict(self), STATUS[self.code], {**HEADERS, **(headers or {})})


def is_for_the_api(path: str) -> bool:
    return path == PREFIX or path.startswith(f"{PREFIX}/")
