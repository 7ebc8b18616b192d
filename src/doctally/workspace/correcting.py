"""Turn what a user does to a tally's items into stored corrections."""

from collections.abc import Sequence
from dataclasses import replace

from doctally.answer import Citation, Item
from doctally.errors import DoctallyError
from doctally.reading.quotes import find_quote
from doctally.records import name_key
from doctally.store import corrections
from doctally.store.chats import Turn
from doctally.store.corrections import Action, Anchor, Correction
from doctally.store.records import Document
from doctally.tally import Plan, Subject, noun_of, plan_from, sheets_for
from doctally.text.words import sentence_around
from doctally.workspace.workspace import Workspace

MAX_NAME = 200


def is_outdated(workspace: Workspace, turn: Turn) -> bool:
    """Whether corrections to a turn's set have been made or undone since it was counted."""
    assert turn.answer
    counted = {turn.digests.get(name, "") for name in turn.answer.trace["filter"]}
    with workspace.transaction() as db:
        present = corrections.of_documents(db, counted)
    followed, names = {one.id for one in turn.answer.corrections}, {item.name for item in turn.answer.items}
    fresh = [one for one in present if one.id > turn.latest_correction and one.id not in followed]
    noun = turn.answer.plan and noun_of(plan_from(turn.answer.plan))
    is_undone = not followed <= {one.id for one in present}
    return is_undone or any(one.noun == noun or names.intersection(one.siblings) for one in fresh)


def exclude(workspace: Workspace, turn: Turn, items: Sequence[Item]) -> None:
    if not items:
        raise DoctallyError("Choose the items to exclude.")
    _keep(workspace, [_correction("exclude", f"Excluded “{item.name}”", item, workspace, turn) for item in items])


def merge(workspace: Workspace, turn: Turn, items: Sequence[Item]) -> None:
    """Merge the items into the first of them."""
    if len(items) < 2:
        raise DoctallyError("Choose at least two items to merge.")
    first, *others = items
    message = f"Merged {', '.join(f'“{other.name}”' for other in others)} into “{first.name}”"
    merged = [anchor for other in others for anchor in _anchors(other, workspace, turn)]
    _keep(workspace, [replace(_correction("merge", message, first, workspace, turn), merged=merged)])


def rename(workspace: Workspace, turn: Turn, item: Item, name: str) -> None:
    if (name := _tidy(name)) == item.name:
        raise DoctallyError("Give it another name.")
    message = f"Renamed “{item.name}” to “{name}”"
    _keep(workspace, [replace(_correction("rename", message, item, workspace, turn), name=name)])


def add(workspace: Workspace, turn: Turn, name: str, document_name: str, page: int | None) -> None:
    """Add a missed item, with the place of its name as evidence.

    If a page is given, the name need not be in the text, as the page may be a picture.
    """
    assert turn.answer
    name, document = _tidy(name), _document(workspace, turn, document_name)
    twins = [item for item in turn.answer.items if name_key(name) in map(name_key, (item.name, *item.aliases))]
    if twins and (not page or any(citation.page == page for item in twins for citation in item.evidence)):
        advice = "" if page else " For another of that name, give its page."
        raise DoctallyError(f"“{name}” is already among the items.{advice}")
    if page and not 0 < page <= (document.pages or 0):
        raise DoctallyError(f"{document.name} has no page {page}.")
    blocks, quote = workspace.blocks(document), ""
    if place := find_quote(name, blocks, page):
        position, start, end = place
        block = blocks[position]
        start, end = sentence_around(block.text, start, end)
        page, quote = block.page, " ".join(block.text[start:end].split())
    elif not page:
        or_page = ", or give its page" if document.pages else ""
        raise DoctallyError(f"“{name}” is not in the text of {document.name}. Write it as the document does{or_page}.")
    item = Item(name, evidence=[Citation(document_name, page, quote)])  # the turn knows it by that name
    made = _correction("add", f"Added “{name}”", item, workspace, turn)
    _keep(workspace, [replace(made, item=[replace(made.item[0], is_only=not twins)])])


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


def _plan_of(turn: Turn) -> Plan:
    if not turn.answer or not turn.answer.plan:
        raise DoctallyError("This answer was given by an earlier version. Ask the question again, and correct that.")
    return plan_from(turn.answer.plan)


def _anchors(item: Item, workspace: Workspace, turn: Turn) -> list[Anchor]:
    # The aliases are always as the document has them, and the name is unless the user gave it.
    names = item.aliases if "renamed" in (item.correction or "") else [item.name, *item.aliases]
    firsts: dict[str, Citation] = {}
    for citation in item.evidence:
        firsts.setdefault(citation.document, citation)
    return [
        Anchor(_document(workspace, turn, name).digest, names, first.page, first.quote, _plan_of(turn).distinct)
        for name, first in firsts.items()
    ]


def _correction(action: Action, message: str, item: Item, workspace: Workspace, turn: Turn) -> Correction:
    plan, anchors = _plan_of(turn), _anchors(item, workspace, turn)
    with workspace.corpus() as corpus:
        sheets = sheets_for(plan, corpus)
        home = next((one for one in sheets if one.catalogue.document.digest == anchors[0].digest), sheets[0])
        subject = Subject(plan, sheets)
        siblings = subject.siblings_in(home.catalogue.document.digest)
    made = Correction(action, message, anchors, subject.noun, siblings, subject.narrowing, item.name)
    return replace(made, set_title=home.set.signature, set_size=len(home.set.records))


def _keep(workspace: Workspace, made: Sequence[Correction]) -> None:
    with workspace.transaction() as db:
        for correction in made:
            corrections.insert(db, correction)
