"""Projects, for which spaCy has no label: found by the document's structure, and by the shape of a name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from doctally.indexing.mentions import Mention
from doctally.reading import cues
from doctally.reading.blocks import Block, table_of

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

_NOUNS = ["Project", "Initiative", "Programme", "Program", "Platform", "System"]
_NUMBERED = re.compile(r"(?i)(?:\w+ )?project\s*(?:(?:no\.?|#)?\s*\d+\w?|[A-Z]\b|name|title)?\s*[:.–—-]\s*(?=\S)")
_COLUMN = re.compile(r"(?i)(?:name of (?:the )?)?projects?(?: (?:name|title)s?)?")
_SECTION = re.compile(r"(?i)(?:\S+ ){0,4}projects(?: \(.*\))?:?|(?:list of projects|project (?:list|portfolio))\b.*")
_QUOTED = re.compile(r"""\bProject ?[‘'“"][A-Z][^‘’'“”"]{1,50}(?=[’'”"])""")
_ATTRIBUTES = re.compile(r"(?i)\b(?:objective|goal|budget|lead|manager|timeline|schedule|status|sponsor)")


def declared_projects(blocks: Sequence[Block]) -> Iterator[Mention]:
    children: dict[int | None, list[int]] = defaultdict(list)
    for position, block in enumerate(blocks):
        children[block.parent].append(position)
    for position, block in enumerate(blocks):
        if name := _declared_name(blocks, position, children):
            yield Mention("projects", name, position, *block.place_of(name, name), declared=True)


def _declared_name(blocks: Sequence[Block], position: int, children: dict[int | None, list[int]]) -> str:
    block = blocks[position]
    if block.kind == "row":
        cells = zip(table_of(blocks, block).cells, block.cells)
        return next((value for header, value in cells if _COLUMN.fullmatch(header) and len(value) > 4), "")
    if block.kind not in ("heading", "item", "field") or block.continues:
        return ""
    if (label := _NUMBERED.match(block.body)) and len(block.body) < 160:
        return block.body[label.end() :]
    if block.kind == "field" or re.match(r"(?i)pages? \d", block.body) or _SECTION.fullmatch(block.body):
        return ""
    parent = blocks[block.parent] if block.parent is not None else None
    listed = parent is not None and parent.kind == "heading" and _SECTION.fullmatch(parent.body)
    if block.kind == "item":
        has_headings = any(blocks[i].kind == "heading" for i in children[block.parent]) if listed else True
        return "" if has_headings else block.label or re.split(r" [–—-] |\. ", block.body)[0]
    labels = [blocks[i].label or (blocks[i].kind == "heading" and blocks[i].body) for i in children[position]]
    described = sum(bool(label and _ATTRIBUTES.search(label)) for label in labels) >= 3
    groups_others = any(blocks[i].kind in ("heading", "item") for i in children[position]) and not any(labels)
    return block.body if (listed and not groups_others) or described else ""


def named_projects(text: str, doc: "Doc") -> Iterator[tuple[int, int]]:
    """The character ranges of names such as "Harbour Renewal Project" and "Project Apollo"."""
    from spacy.util import filter_spans

    if not any(noun in text for noun in _NOUNS):
        return  # spares the matcher, which is slow
    yield from (quoted.span() for quoted in _QUOTED.finditer(text))
    for span in filter_spans(_matcher(doc.vocab)(doc, as_spans=True)):
        while span[0].is_stop and len(span) > 1:
            span = span[1:]
        if len(span) > 1 and not _ATTRIBUTES.search(span.text) and not cues.ends_open(span.text):
            yield span.start_char, span.end_char


@cache
def _matcher(vocab: "Vocab") -> "Matcher":
    from spacy.matcher import Matcher

    capital = {"TEXT": {"REGEX": r"^[A-Z]"}}
    inner = {"TEXT": {"REGEX": r"^(?:[A-Z]|[&-]$)"}, "OP": "{0,7}"}
    after_word = {
        "IS_TITLE": True,
        "LOWER": {"NOT_IN": ["details", "summary", "overview", "name", "team", "members", "plan"]},
    }
    matcher = Matcher(vocab)
    matcher.add("project", [[capital, inner, {"TEXT": {"IN": _NOUNS}}], [{"TEXT": "Project"}, after_word]])
    return matcher
