"""Markdown, with tables."""

import html
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.rows import Values, table_blocks
from doctally.reading.tree import heading_block, item_block, text_block

_FRONT_MATTER = re.compile(r"\A---\n(\w+:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_TAG = re.compile(r"<!--.*?-->|<(script|style)\b.*?</\1>|</?[A-Za-z][^<>]*>", re.DOTALL)


def read_markdown(text: str) -> list[Block]:
    front = _FRONT_MATTER.match(text)
    blocks = [text_block(line.strip()) for line in front[1].splitlines() if line.strip()] if front else []
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text[front.end() if front else 0 :])
    return blocks + [block for node in SyntaxTreeNode(tokens).children for block in _blocks(node, 0)]


def _blocks(node: SyntaxTreeNode, depth: int) -> Iterator[Block]:
    """`depth` is that of the list item which the node stands in."""
    level = depth + 1 if depth else 0
    if node.type == "heading":
        yield heading_block(" ".join(_lines(node)), int(node.tag[1]))
    elif node.type == "paragraph":
        yield from (text_block(line, level) for line in _lines(node))
    elif node.type in ("bullet_list", "ordered_list"):
        for number, entry in enumerate(node.children, int(node.attrs.get("start", 1))):
            yield from _item(entry, "•" if node.type == "bullet_list" else f"{number}.", depth + 1)
    elif node.type == "table":
        rows = [[" ".join(_lines(cell)) for cell in row.children] for row in node.walk() if row.type == "tr"]
        yield from table_blocks([Values(row, [False] * len(row)) for row in rows], header_rows=1)
    elif node.type in ("fence", "code_block", "html_block"):
        text = _without_tags(node.content) if node.type == "html_block" else node.content
        yield from (Block("paragraph", line.strip(), level=level) for line in text.splitlines() if line.strip())
    else:
        yield from (block for child in node.children for block in _blocks(child, depth))


def _item(entry: SyntaxTreeNode, marker: str, depth: int) -> Iterator[Block]:
    first, *rest = entry.children or [entry]
    lines = _lines(first) if first.type == "paragraph" else []
    block = item_block(marker, lines[0] if lines else "", depth)
    if lines and (lead := next((n for n in first.children[0].children if n.type != "text" or n.content), None)):
        block.label = block.label or (_text(lead).rstrip(" :.") if lead.type == "strong" else "")
    yield block
    yield from (text_block(line, depth + 1) for line in lines[1:])
    yield from (inner for child in (rest if lines else entry.children) for inner in _blocks(child, depth))


def _lines(node: SyntaxTreeNode) -> list[str]:
    """A single line break is a space, except before "Label: value", which nobody means to run on."""
    lines: list[str] = []
    for hard in _text(node).split("\r"):
        for index, soft in enumerate(hard.split("\n")):
            if index and not cues.label_of(soft):
                lines[-1] += " " + soft
            else:
                lines.append(soft)
    return [" ".join(line.split()) for line in lines if line.strip()]


def _text(node: SyntaxTreeNode) -> str:
    if node.type in ("softbreak", "hardbreak"):
        return "\n" if node.type == "softbreak" else "\r"
    if node.type == "html_inline":
        return "\r" if node.content.lower().startswith("<br") else ""
    if node.type == "s":
        return ""  # struck out
    return "".join(map(_text, node.children)) if node.children else node.content


def _without_tags(text: str) -> str:
    return html.unescape(
        re.sub(r" +", " ", _TAG.sub(" ", re.sub(r"(?i)</(?:p|tr|li|h\d|div)>|<br\b[^>]*>", "\n", text)))
    )
