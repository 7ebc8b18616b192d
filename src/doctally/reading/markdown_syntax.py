"""The Markdown parser, with rules for what CommonMark would drop or tear apart."""

import re

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_block import StateBlock, html_block
from markdown_it.tree import SyntaxTreeNode

MAX_NESTING = 100  # the parser skips all that lies deeper; each level of a list takes two
_INLINE_ELEMENTS = """a abbr audio b bdi big br button cite code del dfn em font i img input ins kbd label mark math
    picture pre q s samp script select small span strike strong style sub sup svg textarea time tt u var video wbr"""
_ELEMENTS = {*block_names, *_INLINE_ELEMENTS.split()}
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:")
_SPANS_BLANK_LINES = re.compile(r"(?i)<(table\b|(?:del|s|strike)(?=>\s*$))")


def parse(text: str) -> SyntaxTreeNode:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING, "inline_definitions": True})
    parser.enable(["table", "strikethrough"])
    parser.block.ruler.before("table", "too_deep", _too_deep)
    parser.block.ruler.before("reference", "footnote", _footnote, {"alt": ["paragraph", "reference"]})
    parser.block.ruler.at("html_block", _html, {"alt": ["paragraph", "reference", "blockquote"]})
    return SyntaxTreeNode(parser.parse(text))


def element_of(tag: str) -> str:
    """The HTML element that a tag opens or closes, or "" where HTML has none of that name."""
    found = re.match(r"</?([A-Za-z][\w-]*)", tag)
    name = found[1] if found else ""
    is_blank = name.istitle() and len(name) > 2  # to fill in, as "<Title>" and "<Address>" are
    return name.lower() if name.lower() in _ELEMENTS and not is_blank else ""


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _push_line(state: StateBlock, kind: str, text: str, number: int, info: str = "") -> None:
    state.push(f"{kind}_open", "", 1).info = info
    inline = state.push("inline", "", 0)
    inline.content, inline.children = text.strip(), []
    state.push(f"{kind}_close", "", -1)
    state.line = number + 1


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Just short of the parser's limit, take each line as it stands."""
    if state.level < MAX_NESTING - 2:
        return False
    _push_line(state, "paragraph", _line(state, start), start)
    return True


def _footnote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    found = _FOOTNOTE.match(_line(state, start))
    if found and not silent:
        _push_line(state, "footnote", found.string[found.end() :], start, found[1])
    return bool(found)


def _html(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A block of HTML. A table or a struck-out passage goes on to its closing tag, though it has blank lines."""
    line = _line(state, start)
    if not (element_of(line) or line.startswith(("<!", "<?"))) or not html_block(state, start, end, silent):
        return False
    if not silent and (opening := _SPANS_BLANK_LINES.match(line)):
        unclosed = 0
        for number in range(start, end):
            unclosed += sum(
                -1 if slash else 1 for slash in re.findall(rf"(?i)<(/?){opening[1]}\b", _line(state, number))
            )
            if unclosed <= 0:
                state.line = max(state.line, number + 1)
                state.tokens[-1].content = state.getLines(start, state.line, state.blkIndent, True)
                break
    return True
