"""What was typed into a form or onto a page. It lives in annotations, beside the page's text."""

from collections.abc import Iterator
from typing import Any

import pypdf

from doctally.reading.pdf.forms import Entry

HIDDEN = 1 << 1  # annotation flag
PASSWORD, PUSH_BUTTON = 1 << 13, 1 << 16  # field flags


def entries_on(page: pypdf.PageObject) -> Iterator[Entry]:
    for reference in page.annotations or []:
        annotation: Any = reference.get_object()
        if isinstance(annotation, dict) and "/Rect" in annotation and not _get(annotation, "/F", 0) & HIDDEN:
            x0, y0, x1, y1 = (float(edge.get_object()) for edge in annotation["/Rect"])
            if text := _text(annotation).strip():
                yield Entry(text, (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))


def _get(field: Any, key: str, default: Any = None) -> Any:
    value = field.get_inherited(key, default)
    return value.get_object() if isinstance(value, pypdf.generic.PdfObject) else value


def _text(annotation: Any) -> str:
    if annotation.get("/Subtype") == "/FreeText":
        return _decoded(_get(annotation, "/Contents"))
    kind, value = _get(annotation, "/FT"), _get(annotation, "/V")
    if (
        annotation.get("/Subtype") != "/Widget"
        or kind == "/Sig"
        or _get(annotation, "/Ff", 0) & (PASSWORD | PUSH_BUTTON)
    ):
        return ""
    if kind == "/Btn":
        return "☐" if _get(annotation, "/AS", value) in (None, "/Off", "") else "☒"
    shown = {str(option[0]): option[1] for option in _get(annotation, "/Opt", []) if isinstance(option, list)}
    return ", ".join(_decoded(shown.get(str(part), part)) for part in (value if isinstance(value, list) else [value]))


def _decoded(value: Any) -> str:
    if isinstance(value, pypdf.generic.StreamObject):
        value = pypdf.generic.create_string_object(value.get_data())
    return value.decode("latin-1") if isinstance(value, bytes) else value if isinstance(value, str) else ""
