"""Turn what a user does to a tally's items into stored corrections."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from doctally.answer import Citation, Item
from doctally.errors import DoctallyError
from doctally.language import sentence_around
from doctally.store import corrections
from doctally.store.chats import Turn
from doctally.store.corrections import Action, Anchor, Correction
from doctally.store.records import Document
from doctally.tally.corrections import SIBLINGS_KEPT
from doctally.tally.merging import name_key
from doctally.tally.quotes import find_quote
from doctally.workspace.workspace import Workspace

MAX_NAME = 200


def can_correct(turn: Turn) -> bool:
    return turn.answer is not None and "set" in turn.answer.trace


def exclude(workspace: Workspace, turn: Turn, items: Sequence[Item]) -> None:
    if not items:
        raise DoctallyError("Choose the items to exclude.")
    _keep(workspace, [_correction("exclude", turn, own, _anchor(workspace, turn, own)) for own in items])


def merge(workspace: Workspace, turn: Turn, items: Sequence[Item]) -> None:
    """Into the first."""
    if len(items) < 2:
        raise DoctallyError("Choose at least two items to merge.")
    first, *others = (_anchor(workspace, turn, item) for item in items)
    _keep(workspace, [replace(_correction("merge", turn, items[0], first), merged=others)])


def rename(workspace: Workspace, turn: Turn, item: Item, name: str) -> None:
    _keep(workspace, [replace(_correction("rename", turn, item, _anchor(workspace, turn, item)), new_name=_tidy(name))])


def add(workspace: Workspace, turn: Turn, name: str, document_name: str, page: int | None) -> None:
    """Its evidence is where the name stands. With a page, it need not be in the text: the page may be a picture."""
    assert turn.answer
    name, document = _tidy(name), _document(workspace, turn, document_name)
    if any(name_key(name) == name_key(own) for item in turn.answer.items for own in (item.name, *item.aliases)):
        raise DoctallyError(f"“{name}” is already among the items.")
    if page and not 0 < page <= (document.pages or 0):
        raise DoctallyError(f"{document.name} has no page {page}.")
    blocks, quote = workspace.blocks(document), ""
    if place := find_quote(name, blocks, page):
        block = blocks[place[0]]
        page, quote = block.page, " ".join(block.text[slice(*sentence_around(block.text, *place[1:]))].split())
    elif not page:
        advice = "Write it as the document does" + ", or give its page" * bool(document.pages)
        raise DoctallyError(f"“{name}” is not in the text of {document.name}. {advice}.")
    item = Item(name, evidence=[Citation(document.name, page, quote)])
    _keep(workspace, [_correction("add", turn, item, _anchor(workspace, turn, item))])


def undo(workspace: Workspace, number: int) -> None:
    with workspace.transaction() as db:
        corrections.delete(db, number)


def made_in(workspace: Workspace, document: Document) -> list[Correction]:
    with workspace.transaction() as db:
        return corrections.of_documents(db, [document.digest])


def _tidy(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= MAX_NAME:
        raise DoctallyError(f"Give a name of up to {MAX_NAME} characters.")
    return name


def _document(workspace: Workspace, turn: Turn, name: str) -> Document:
    if not (document := workspace.with_digest(turn.digests.get(name, ""))):
        raise DoctallyError(f"{name} has been removed from the library.")
    return document


def _anchor(workspace: Workspace, turn: Turn, item: Item) -> Anchor:
    first = item.evidence[0]
    return Anchor(
        _document(workspace, turn, first.document).digest, [item.name, *item.aliases], first.page, first.quote
    )


def _correction(action: Action, turn: Turn, item: Item, anchor: Anchor) -> Correction:
    assert turn.answer
    subject = turn.answer.trace["set"]
    siblings = subject["siblings"].get(item.evidence[0].document) or [*chain(*subject["siblings"].values())]
    return Correction(action, anchor, subject["noun"], siblings[:SIBLINGS_KEPT], subject["narrowing"])


def _keep(workspace: Workspace, made: Sequence[Correction]) -> None:
    with workspace.transaction() as db:
        for correction in made:
            corrections.insert(db, correction)
