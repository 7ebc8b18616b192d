"""An equation as one line of text, such as "(a+b)/2" or "x²"."""

import re

from doctally.reading.word.markup import Element, tag, value_of

_SUPERSCRIPTS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_SEPARATORS = {"oMathPara": "; ", "eqArr": "; ", "m": "; ", "mr": ", ", "func": " "}


def linear(element: Element) -> str:
    name = str(element.tag).rpartition("}")[2]
    if name == "t":
        return element.text or ""
    if name == "f":
        # The space keeps one and a half from reading as "11/2".
        return f" {_grouped(_part(element, 'm:num'))}/{_grouped(_part(element, 'm:den'))} "
    if name in ("sSup", "sSub", "sSubSup"):
        return _part(element, "m:e") + _scripts(element)
    if name in ("limLow", "limUpp"):
        return f"{_part(element, 'm:e')}({_part(element, 'm:lim')})"
    if name == "nary":
        return f"{_sign(element, 'm:naryPr/m:chr', '∫')}{_scripts(element)} {_part(element, 'm:e')}"
    if name == "rad":
        return f"{_part(element, 'm:deg').translate(_SUPERSCRIPTS)}√{_grouped(_part(element, 'm:e'))}"
    if name == "d":
        terms = _sign(element, "m:dPr/m:sepChr", "|").join(map(linear, element.iterchildren(tag("m:e"))))
        return _sign(element, "m:dPr/m:begChr", "(") + terms + _sign(element, "m:dPr/m:endChr", ")")
    return _SEPARATORS.get(name, "").join(filter(None, map(linear, element)))


def _part(element: Element, name: str) -> str:
    return "".join(map(linear, element.iterchildren(tag(name)))).strip()


def _sign(element: Element, path: str, default: str) -> str:
    sign = value_of(element, path)
    return default if sign is None else sign


def _scripts(element: Element) -> str:
    below, above = _part(element, "m:sub"), _part(element, "m:sup")
    power = above.translate(_SUPERSCRIPTS) if re.fullmatch(r"[-−]?\d*", above) else f"^{_grouped(above)}"
    return (f"_{_grouped(below)}" if below else "") + power


def _grouped(term: str) -> str:
    return term if re.fullmatch(r"[\w.,%]*|\([^()]*\)", term) else f"({term})"
