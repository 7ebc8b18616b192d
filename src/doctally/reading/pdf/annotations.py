"""What was typed, ticked, stamped or struck out on a page. It lives in annotations, beside the page's text."""

import re
from collections.abc import Sequence
from typing import Any

import pypdf

from doctally.reading.pdf.forms import Entry, Markup
from doctally.reading.pdf.geometry import Box

HIDDEN, NO_VIEW = 1 << 1, 1 << 5  # annotation flags
PASSWORD, PUSH_BUTTON = 1 << 13, 1 << 16  # field flags
_MAY_COVER = ("/Square", "/Circle", "/Polygon", "/Ink", "/Line", "/Highlight", "/FreeText", "/Stamp", "/Widget")
_NO_COMMENT = ("/Link", "/Popup", "/FileAttachment", "/Screen", "/RichMedia", "/3D", "/Movie")
_STAMP_NAME = re.compile(r"/#?(?:S[BH])?((?:[A-Z][a-z]+)+)")  # "/NotApproved", "/SBVoid"


def markup_of(page: pypdf.PageObject, catalog: Any, left: float, top: float) -> Markup:
    """Return what the page's annotations add to it. `left` and `top` are the page's corner, in points."""

    def box_of(coordinates: Sequence[Any]) -> Box:
        points = [float(value.get_object()) * page.user_unit for value in coordinates]
        xs, ys = points[::2], points[1::2]
        return Box(min(xs) - left, top - max(ys), max(xs) - left, top - min(ys))

    markup = Markup()
    for reference in page.annotations or []:
        annotation: Any = reference.get_object()
        if not isinstance(annotation, dict) or "/Rect" not in annotation or not _is_shown(annotation, catalog):
            continue
        kind, box = _get(annotation, "/Subtype"), box_of(annotation["/Rect"])
        if kind in _MAY_COVER:
            markup.covers.append(box)
        if kind == "/StrikeOut":
            corners = _get(annotation, "/QuadPoints", [])
            markup.struck += [box_of(corners[start : start + 8]) for start in range(0, len(corners), 8)] or [box]
        elif kind == "/Line" and "/L" in annotation:
            markup.strokes.append(box_of(annotation["/L"]))
        elif kind == "/Ink":
            markup.strokes += [box_of(path.get_object()) for path in _get(annotation, "/InkList", []) if path]
        if kind in ("/Widget", "/FreeText"):
            if text := _text(annotation).strip():
                (markup.check_boxes if text in ("☐", "☒") else markup.entries).append(Entry(text, box))
        elif kind not in _NO_COMMENT:
            said = {"Stamp": _stamped(annotation, page) if kind == "/Stamp" else "", "Note": _comment(annotation)}
            markup.notes += [Entry(f"{label}: {text}", box) for label, text in said.items() if text]
    return markup


def _is_shown(annotation: Any, catalog: Any) -> bool:
    if _get(annotation, "/F", 0) & (HIDDEN | NO_VIEW) or _get(annotation, "/CA") == 0:
        return False
    if "/OC" not in annotation or "/OCProperties" not in catalog:
        return True
    view, layer = catalog["/OCProperties"]["/D"], annotation["/OC"]
    members = _get(layer, "/OCGs", layer)
    off, on = ({id(group.get_object()) for group in _get(view, key, [])} for key in ("/OFF", "/ON"))
    states = [
        id(member.get_object()) in on if _get(view, "/BaseState") == "/OFF" else id(member.get_object()) not in off
        for member in (members if isinstance(members, list) else [members])
    ]
    policies = {"/AllOn": all(states), "/AnyOff": not all(states), "/AllOff": not any(states)}
    return policies.get(_get(layer, "/P"), any(states))


def _comment(annotation: Any) -> str:
    is_status = "/StateModel" in annotation  # "Accepted set by Ann", which viewers do not show as a note
    return "" if is_status else " ".join(_decoded(_get(annotation, "/Contents")).split())


def _stamped(stamp: Any, page: pypdf.PageObject) -> str:
    """Return the words that a stamp shows, or else the words of its name."""
    appearance = _get(stamp["/AP"], "/N") if "/AP" in stamp else None
    if isinstance(appearance, pypdf.generic.StreamObject) and (text := page.extract_xform_text(appearance).split()):  # type: ignore[arg-type]
        return " ".join(text)
    name = _STAMP_NAME.fullmatch(_get(stamp, "/Name", ""))
    return " ".join(re.findall("[A-Z][a-z]+", name[1])) if name else ""


def _get(field: Any, key: str, default: Any = None) -> Any:
    value = field.get_inherited(key, default)
    return value.get_object() if isinstance(value, pypdf.generic.PdfObject) else value


def _text(annotation: Any) -> str:
    if annotation.get("/Subtype") == "/FreeText":
        return _decoded(_get(annotation, "/Contents"))
    kind, value = _get(annotation, "/FT"), _get(annotation, "/V")
    if kind == "/Sig" or _get(annotation, "/Ff", 0) & (PASSWORD | PUSH_BUTTON):
        return ""
    if kind == "/Btn":
        return "☒" if _is_ticked(annotation, value) else "☐"
    options = [option.get_object() for option in _get(annotation, "/Opt", [])]
    shown = {str(option[0].get_object()): option[1].get_object() for option in options if isinstance(option, list)}
    return ", ".join(_decoded(shown.get(str(part), part)) for part in (value if isinstance(value, list) else [value]))


def _is_ticked(button: Any, value: Any) -> bool:
    """Whether the button is on. Radio buttons share one value, which names the appearance of the chosen one."""
    state = _get(button, "/AS", value)
    appearances = _get(button["/AP"], "/N") if "/AP" in button else None
    has_states = isinstance(appearances, dict) and not isinstance(appearances, pypdf.generic.StreamObject)
    name = "/" + _decoded(state).removeprefix("/")
    return name not in ("/", "/Off") and (not has_states or name in appearances)  # type: ignore[operator]


def _decoded(value: Any) -> str:
    if isinstance(value, pypdf.generic.StreamObject):
        value = pypdf.generic.create_string_object(value.get_data())
    return value.decode("latin-1") if isinstance(value, bytes) else value if isinstance(value, str) else ""
