"""What a browser would show of a page, going by the styles in the file itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color3 import parse_color

_BROWSER_STYLES = """
    head, script, style, template, datalist, rp, [hidden], dialog:not([open]), input[type=hidden] {display: none}
    del, s, strike {text-decoration: line-through}
    b, strong, th {font-weight: bold}"""
_NO_CONTENT = """nav, [role=navigation], noscript, svg title, svg desc, annotation, video, audio, iframe,
    button:not(:is(h1, h2, h3, h4, h5, h6, th, dt) *)"""
_WHITE = parse_color("white")
_ZERO = re.compile(r"0*\.?0+[a-z%]*")
_FAR_OFF = re.compile(r"-\d{4,}px|-\d{3,}r?em")
_ALIASES = {"background-color": "background", "text-decoration-line": "text-decoration"}

Style = dict[str, str]


class _Appearance(NamedTuple):
    """What an element inherits from those around it."""

    is_gone: bool = False  # struck out, transparent or off the screen, which nothing inside can undo
    is_invisible: bool = False
    is_tiny: bool = False
    is_bold: bool = False
    colour: Any = None
    ground: Any = None  # None where it is not known to be one plain colour

    @property
    def is_live(self) -> bool:
        is_camouflaged = self.colour is not None and self.colour == self.ground
        return not (self.is_gone or self.is_invisible or self.is_tiny or is_camouflaged)


def keep_what_is_shown(page: LexborHTMLParser) -> set[int]:
    """Take out whatever is not live text. Returns the `mem_id` of each piece of bold text."""
    styles = _styles(page)
    for node in page.css(_NO_CONTENT):
        styles[node.mem_id]["display"] = "none"
    bold, unseen = set(), []
    ground = None if page.css_first("link[rel~=stylesheet]") else _WHITE
    waiting = [(page.root, _Appearance(ground=ground))] if page.root else []
    while waiting:
        node, appearance = waiting.pop()
        style = styles.get(node.mem_id, {})
        appearance = _appearance_of(node, style, appearance) if node.is_element_node else appearance
        is_content = node.is_text_node or node.tag in ("input", "select", "img")
        # A whole page is hidden only until its scripts have run.
        if node.tag in ("html", "body"):
            appearance = _Appearance(colour=appearance.colour, ground=appearance.ground)
        elif (style.get("display") == "none" and not _is_restyled_box(node)) or (is_content and not appearance.is_live):
            unseen.append(node)
            continue
        if node.is_text_node and appearance.is_bold:
            bold.add(node.mem_id)
        waiting += [(child, appearance) for child in node.iter(include_text=True)]
    for node in unseen:
        node.decompose()
    return bold


def _is_restyled_box(node: LexborNode) -> bool:
    """Pages hide a check box in order to draw their own, in its label."""
    beside = (node.parent, node.next)
    return node.css_matches("input[type=checkbox], input[type=radio]") and any(
        neighbour and neighbour.tag == "label" for neighbour in beside
    )


def _appearance_of(node: LexborNode, style: Style, outer: _Appearance) -> _Appearance:
    attributes = node.attributes
    colour = style.get("color") or attributes.get("color")
    ground = style.get("background-image") or style.get("background") or attributes.get("bgcolor")
    ground = ground or ("unknown" if "position" in style else "")  # it may lie over a picture
    size, weight, visibility = style.get("font-size"), style.get("font-weight"), style.get("visibility")
    return _Appearance(
        outer.is_gone
        or "line-through" in style.get("text-decoration", "")
        or (node.tag != "input" and bool(_ZERO.fullmatch(style.get("opacity", ""))))
        or any(_FAR_OFF.fullmatch(style.get(side, "")) for side in ("left", "top", "text-indent"))
        or (
            style.get("overflow") == "hidden"
            and any(_ZERO.fullmatch(style.get(side, "")) for side in ("height", "max-height", "width"))
        ),
        visibility in ("hidden", "collapse") if visibility else outer.is_invisible,
        bool(_ZERO.fullmatch(size)) if size else outer.is_tiny,
        bool(re.match("bold|[6-9]00", weight)) if weight else outer.is_bold,
        parse_color(colour) if colour else outer.colour,
        parse_color(ground) if ground else outer.ground,
    )


def _styles(page: LexborHTMLParser) -> dict[int, Style]:
    """Each element's own properties, by its `mem_id`. Of several rules, the most specific and then the last wins."""
    sheets = [tag.text() for tag in page.css("style") if _is_for_screens(tag.attributes.get("media") or "")]
    found: list[tuple[tuple[int, ...], list[LexborNode], Any]] = []
    for origin, sheet in enumerate([_BROWSER_STYLES, *sheets]):
        for selector, declarations in _rules(tinycss2.parse_stylesheet(sheet)):
            with suppress(SelectolaxError):  # a browser too passes over a selector that it does not know
                nodes, rank = page.css(selector), (min(origin, 1), *_specificity(selector))
                found += [((rule.important, *rank), nodes, rule) for rule in declarations]
    for node in page.css("[style]"):
        found += [((rule.important, 2), [node], rule) for rule in _declarations(node.attributes["style"] or "")]
    styles: dict[int, Style] = defaultdict(dict)
    for _, nodes, declaration in sorted(found, key=lambda entry: entry[0]):
        name, value = declaration.lower_name, tinycss2.serialize(declaration.value).strip().lower()
        for node in nodes:
            styles[node.mem_id][_ALIASES.get(name, name)] = value
    return styles


def _rules(sheet: list[Any]) -> Iterator[tuple[str, list[Any]]]:
    for rule in sheet:
        if rule.type == "qualified-rule":
            for selector in re.split(r",(?![^(\[]*[)\]])", tinycss2.serialize(rule.prelude)):
                if selector.strip() and not re.search("::|:before|:after", selector):
                    yield selector.strip(), _declarations(rule.content)
        elif rule.type == "at-rule" and rule.content:
            is_media = rule.lower_at_keyword == "media" and _is_for_screens(tinycss2.serialize(rule.prelude))
            if is_media or rule.lower_at_keyword == "layer":
                yield from _rules(tinycss2.parse_rule_list(rule.content))


def _declarations(content: Any) -> list[Any]:
    return [part for part in tinycss2.parse_blocks_contents(content) if part.type == "declaration"]


def _is_for_screens(media: str) -> bool:
    """Whether a media query applies to a wide screen."""
    return any(not re.search("print|speech|max-|dark|not ", query) for query in media.lower().split(","))


def _specificity(selector: str) -> tuple[int, int, int]:
    return selector.count("#"), len(re.findall(r"[.\[:]", selector)), len(re.findall(r"(?:^|[\s>+~])\w", selector))
