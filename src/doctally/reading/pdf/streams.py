"""Unpack a PDF's streams strictly. Both parsers pass off what is left of a damaged one as the whole."""

import zlib
from typing import Any

import pypdf
from pypdf.filters import ASCII85Decode

from doctally.errors import DoctallyError

MAX_CONTENT = 2**28  # bytes of drawing instructions
_FLATE = (["/FlateDecode"], ["/ASCII85Decode", "/FlateDecode"])


def unpacked(stream: Any, limit: int) -> bytes:
    """Return the stream's bytes. Raises a DoctallyError where it is damaged, or longer than the limit."""
    if not isinstance(stream, pypdf.generic.StreamObject):
        raise DoctallyError("it is missing")
    named: Any = stream["/Filter"] if "/Filter" in stream else []  # noqa: SIM401, as `get` does not follow a reference
    filters = list(named) if isinstance(named, list) else [named]
    try:
        data = _inflated(stream._data, filters, limit) if filters in _FLATE else b""
        if len(data) <= limit and (filters not in _FLATE or "/DecodeParms" in stream):
            data = stream.get_data()
    except Exception:  # pypdf raises all kinds of error on a damaged file
        raise DoctallyError("it is damaged") from None
    if len(data) > limit:
        raise DoctallyError("it is too large")
    return data


def is_whole(page: pypdf.PageObject) -> bool:
    """Whether all of the page's drawing instructions are there."""
    if "/Contents" not in page or isinstance(page.raw_get("/Contents"), pypdf.generic.NullObject):
        return True
    contents = page.raw_get("/Contents").get_object()
    try:
        for stream in [*(contents if isinstance(contents, list) else [contents]), *_forms_on(page)]:
            unpacked(stream.get_object() if stream is not None else None, MAX_CONTENT)
    except DoctallyError:
        return False
    return True


def _forms_on(page: Any) -> list[Any]:
    resources = page["/Resources"] if "/Resources" in page else {}  # noqa: SIM401
    named = resources["/XObject"].values() if "/XObject" in resources else []
    objects = (reference.get_object() for reference in named)
    return [drawn for drawn in objects if isinstance(drawn, dict) and drawn.get("/Subtype") == "/Form"]


def _inflated(data: bytes, filters: list[Any], limit: int) -> bytes:
    data = ASCII85Decode.decode(data) if len(filters) > 1 else data
    if not data.strip():
        return b""
    checked = zlib.decompressobj()
    result = checked.decompress(data, limit + 1)
    if not checked.eof and len(result) <= limit:
        zlib.decompress(data[2:], wbits=-15)  # some programs leave out the checksum, but none the last block
    return result
