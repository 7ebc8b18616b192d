"""Read a request's body, and no more of it than is allowed."""

from collections.abc import AsyncGenerator
from typing import Any

from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from doctally.api.problems import Problem

MB = 2**20
MAX_JSON_MB = 50  # the history of a follow-up may hold thousands of items
AROUND_THE_FILE = 2**16  # bytes, for a form's other fields and its headers


class _InMemory(MultiPartParser):
    spool_max_size = 0  # no limit; Starlette would put a file of over 1 MB into the system's temporary folder


async def json_in(request: Request) -> bytes:
    refusal = Problem("too_large", f"The request is larger than {MAX_JSON_MB} MB.")
    _check_length(request, MAX_JSON_MB * MB, refusal)
    return b"".join([piece async for piece in _up_to(MAX_JSON_MB * MB, request, refusal)])


def check_upload(request: Request, max_file_mb: int) -> None:
    """From the headers alone, so that it is refused before it is sent."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        raise Problem("invalid", 'Send the file as multipart/form-data, in the field "file".')
    _check_length(request, max_file_mb * MB + AROUND_THE_FILE, _too_large(max_file_mb))


async def form_in(request: Request, max_file_mb: int) -> dict[str, Any]:
    pieces = _up_to(max_file_mb * MB + AROUND_THE_FILE, request, _too_large(max_file_mb))
    try:
        form = await _InMemory(request.headers, pieces, max_files=1, max_fields=10).parse()
    except MultiPartException as error:
        raise Problem("invalid", f"The form is not valid. {error.message}") from None
    if any(isinstance(value, UploadFile) and (value.size or 0) > max_file_mb * MB for value in form.values()):
        raise _too_large(max_file_mb)
    return dict(form)


def _check_length(request: Request, limit: int, refusal: Problem) -> None:
    if int(request.headers.get("content-length", 0)) > limit:
        raise refusal


async def _up_to(limit: int, request: Request, refusal: Problem) -> AsyncGenerator[bytes, None]:
    """A body that is sent in chunks states no length."""
    async for piece in request.stream():
        if (limit := limit - len(piece)) < 0:
            raise refusal
        yield piece


def _too_large(max_file_mb: int) -> Problem:
    return Problem("too_large", f"The file is too large: the limit is {max_file_mb:,} MB (DOCTALLY_MAX_FILE_MB).")
