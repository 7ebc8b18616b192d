"""Find elements and settings in Word's XML."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from docx.oxml.ns import nsmap

Element = Any  # of lxml, which has no types

_NAMESPACES = nsmap | {
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "o": "urn:schemas-microsoft-com:office:office",
    "v": "urn:schemas-microsoft-com:vml",
}


@cache
def tag(path: str) -> str:
    """Return a path such as "w:pPr/w:jc" with full namespaces, as lxml writes it."""
    steps = (step.split(":") for step in path.split("/"))
    return "/".join(f"{{{_NAMESPACES[prefix]}}}{name}" for prefix, name in steps)


def value_of(element: Element, path: str) -> str | None:
    """The `val` at the path, or None where there is no such element. A switch that has no value is on."""
    found = element.find(tag(path))
    prefix = path.rpartition("/")[2].partition(":")[0]
    return None if found is None else str(found.get(tag(f"{prefix}:val"), "1"))


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def inside(element: Element, *names: str) -> Iterator[Element]:
    """The nearest descendants with these names, through whatever wraps them. A text box is a text of its own."""
    tags = [tag(name) for name in names]
    for child in element:
        if child.tag in tags:
            yield child
        elif len(child) and child.tag != tag("w:txbxContent"):
            yield from inside(child, *names)


def remove(element: Element) -> None:
    element.getparent().remove(element)
