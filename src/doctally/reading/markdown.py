"""Markdown, with tables, task lists, footnotes and the HTML that it may hold."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from markdown_it.tree import SyntaxTreeNode

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.html import html_blocks
from doctally.reading.lines import joined_entries, unwrapped
from doctally.reading.markdown_syntax import element_of, parse
from doctally.reading.rows import Values, table_blocks
from doctally.reading.tree import heading_block, item_block, text_block

_FRONT_MATTER = re.compile(r"\A---\n(\w+:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_TASK = re.compile(r"^(?:[-*•] )?\[([ xX])\](?=\s|$)", re.MULTILINE)
_NOTE_MARK = re.compile(r" ?\[\^([^\]\s]+)\]")
_NOT_LIVE = ("s", "del", "strike", "script", "style")
_LINE_ENDS = ("br", "li", "p", "div")


def read_markdown(text: str) -> list[Block]:
    front = _FRONT_MATTER.match(text)
    blocks = [text_block(line.strip()) for line in front[1].splitlines() if line.strip()] if front else []
    return blocks + list(_blocks(parse(text[front.end() if front else 0 :]), 0))


def _blocks(node: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    """`depth` is that of the list item which the node stands in."""
    level = depth + 1 if depth else 0
    if node.type == "heading":
        yield from [heading_block(" ".join(lines), int(node.tag[1]))] if (lines := _lines(node)) else []
    elif node.type == "paragraph":
        yield from (_line_block(line, depth) for line in _lines(node))
    elif node.type in ("bullet_list", "ordered_list"):
        for number, entry in enumerate(node.children, int(node.attrs.get("start", 1))):
            yield from _item(entry, "•" if node.type == "bullet_list" else f"{number}.", depth + 1)
    elif node.type == "table":
        rows = [[joined_entries(_lines(cell)) for cell in row.children] for row in node.walk() if row.type == "tr"]
        rows[0] = [header.replace("; ", " ") for header in rows[0]]
        yield from table_blocks([Values(row, [False] * len(row)) for row in rows], header_rows=1)
    elif node.type == "footnote":
        yield Block("footnote", " ".join([f"[{node.info}]", *_lines(node)]))
    elif node.type == "definition":
        # "[Owner]: Alice" has the form of a link's definition, but no address.
        if node.meta["url"] and not re.search(r"[/#:@]|\.[A-Za-z]", node.meta["url"]):
            yield text_block(f"{node.meta['label']}: {unquote(node.meta['url'])} {node.meta['title']}".strip(), level)
    elif node.type == "html_block":
        for block in html_blocks(node.content):
            block.level = (block.level or 1) + depth if depth and block.kind != "heading" else block.level
            yield block
    elif node.type in ("fence", "code_block"):
        yield from (Block("paragraph", line.strip(), level=level) for line in node.content.splitlines() if line.strip())
    else:
        yield from (block for child in node.children for block in _blocks(child, depth))


def _line_block(line: str, depth: int) -> Block:
    """A line that opens with a check box, or a bullet that Markdown does not know, is an item too."""
    marker = cues.marker_of(line)
    if cues.is_bullet(marker) and marker != line:
        return item_block(marker, line[1:].strip(), depth + 1)
    return text_block(line, depth + 1 if depth else 0)


def _item(entry: SyntaxTreeNode, marker: str, depth: int) -> Iterator[Block]:
    if entry.children and entry.children[0].type in ("paragraph", "heading"):
        first, *rest = entry.children
        title, *more = _lines(first) or [""]
        if title.strip("☐☒ "):  # else it is struck out
            is_task = marker == "•" and title[0] in "☐☒"
            block = item_block(title[0], title[1:].strip(), depth) if is_task else item_block(marker, title, depth)
            block.label = block.label or _bold_lead(first)
            yield block
        yield from (_line_block(line, depth) for line in more)
        yield from (inner for child in rest for inner in _blocks(child, depth))
    elif held := list(_blocks(entry, depth)):
        opens_with_text = held[0].kind in ("paragraph", "field")
        yield item_block(marker, held.pop(0).text if opens_with_text else "", depth)
        yield from held


def _bold_lead(paragraph: SyntaxTreeNode) -> str:
    parts = (
        part for part in paragraph.children[0].children if part.type != "text" or _TASK.sub("", part.content).strip()
    )
    lead = next(parts, None)
    return _text(lead).rstrip(" :.") if lead and lead.type == "strong" else ""


def _lines(node: SyntaxTreeNode) -> list[str]:
    """Return the node's lines. A single line break is a space, except before a label or in a list of names."""
    lines = []
    for part in _NOTE_MARK.sub(r" [\1]", _text(node)).split("\r"):
        typed = _TASK.sub(lambda box: "☐" if box[1] == " " else "☒", part).split("\n")
        lines += unwrapped([" ".join(line.split()) for line in typed if line.strip()], lambda above, line: True)
    return lines


def _text(node: SyntaxTreeNode) -> str:
    """With "\\n" for a single line break, and "\\r" for a forced one."""
    if node.type in ("softbreak", "hardbreak"):
        return "\n" if node.type == "softbreak" else "\r"
    if node.type == "html_inline":
        return _tag_text(node.content)
    if node.type == "s":
        return ""
    if not node.children:
        return node.content
    pieces: list[str] = []
    opened: dict[str, int] = {}  # where the text of each HTML element starts
    for child in node.children:
        element = element_of(child.content) if child.type == "html_inline" else ""
        if element and not child.content.startswith("</"):
            opened[element] = len(pieces)
        elif element in (*_NOT_LIVE, "sup") and element in opened:
            start = opened.pop(element)
            before, within = "".join(pieces[max(start - 2, 0) : start]), "".join(pieces[start:])
            pieces[start:] = [cues.lowered(within, before)] if element == "sup" else []
        pieces.append(_text(child))
    return "".join(pieces)


def _tag_text(tag: str) -> str:
    """What only looks like a tag, as in "List<String>" or "<Customer Name>", is text."""
    element = element_of(tag)
    if element == "input" and re.search(r"(?i)checkbox|radio", tag):
        return " ☒ " if re.search(r"(?i)\schecked", tag) else " ☐ "
    return "\r" if element in _LINE_ENDS else "" if element or tag.startswith(("<!", "<?")) else tag
