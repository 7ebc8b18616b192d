"""A second look at what the recogniser found, with the whole block in sight."""

import re
from collections.abc import Iterator, Sequence

from doctally.indexing.mentions import Mention
from doctally.indexing.names import HONORIFIC, people_in
from doctally.reading.blocks import ancestors
from doctally.records.tree import Tree
from doctally.text.kinds import EntityKind

_ADDRESS = re.compile(
    r"^(?:(?:Dear|Hi|Hello|Thanks|Attn|Sir|Madam|Chair(?:person|man|woman)?|President|Mayor)\b\.? ?)+"
)
_STREET = re.compile(
    r"\b(?:Street|St|Road|Rd|Avenue|Ave|Boulevard|Blvd|Highway|Parkway|Drive|Way|Square|Crescent|Ct)\b"
)
_STREET_OR_SURNAME = re.compile(r" (?:Lane|Court|Place|Close|Grove|Hill|Park)$")
_BEFORE_A_STREET = re.compile(r"(?:\d|\b(?:at|on|in|along|near)) $")
_CITING = re.compile(r"\bet al\b")


def believable(tree: Tree, kind: EntityKind, mentions: Sequence[Mention]) -> list[Mention]:
    """Filter and mend the mentions of one kind. Names that are only cited go, as do streets taken for people."""
    if kind in ("dates", "projects"):
        return list(mentions)
    uncited = [one for one in mentions if one.declared or not _is_cited(tree, one)] or list(mentions)
    if kind != "people":
        return uncited
    known = {one.name for one in uncited if len(one.name.split()) in (2, 3)}
    return [person for one in uncited if not _is_a_street(tree, one) for person in _people(one, known)]


def _is_cited(tree: Tree, mention: Mention) -> bool:
    block = tree.blocks[mention.block]
    is_in_a_reference = any(one.kind == "reference" for one in (block, *ancestors(tree.blocks, block)))
    return is_in_a_reference or bool(_CITING.search(block.text, mention.start, mention.end + len(" et al.")))


def _is_a_street(tree: Tree, mention: Mention) -> bool:
    text = tree.blocks[mention.block].text
    before, after = text[max(mention.start - 12, 0) : mention.start], text[mention.end :]
    if mention.declared or re.search(rf"{HONORIFIC} $", before):
        return False
    if _STREET.fullmatch(mention.name.split()[-1]) or (after[:1] == " " and _STREET.match(after, 1)):
        return True
    return bool(_STREET_OR_SURNAME.search(mention.name) and _BEFORE_A_STREET.search(before))


def _people(mention: Mention, known: set[str]) -> Iterator[Mention]:
    """Yield the people in one mention. It may hold none ("Dear Mr"), or several that a line break ran together."""
    return (mention._replace(name=name) for name in people_in(_ADDRESS.sub("", mention.name), known))
