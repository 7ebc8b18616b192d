"""What has happened in the library since a turn was answered. A turn knows its documents by digest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from doctally.answer import Answer
from doctally.answering import named_files
from doctally.store.chats import Turn
from doctally.store.records import Document
from doctally.tally import plan_from
from doctally.workspace.correcting import is_outdated
from doctally.workspace.workspace import Workspace

OUTDATED = "Your corrections have changed since this was counted."


@dataclass(frozen=True)
class Changes:
    removed: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)  # by a newer version
    renamed: dict[str, str] = field(default_factory=dict)  # the new names, by the old
    is_outdated: bool = False
    can_correct: bool = False

    @property
    def removal(self) -> str:
        return f"Removed from the library since this answer: {', '.join(self.removed)}." if self.removed else ""

    @property
    def replacement(self) -> str:
        return " ".join(f"{name} has a newer version than this answer used." for name in self.replaced)

    @property
    def renaming(self) -> str:
        return " ".join(f"{old} is now called {new}." for old, new in self.renamed.items())


def changes_since(turn: Turn, workspace: Workspace, documents: Sequence[Document]) -> Changes:
    """Find what has changed about a turn's corrections, and about the documents that it names or cites."""
    if not turn.answer:
        return Changes()
    names = {citation.document for citation in turn.answer.citations}.union(turn.documents or [])
    digests = {name: digest for name, digest in turn.digests.items() if name in names}
    present = {document.digest for document in documents}
    gone = [name for name, digest in digests.items() if digest not in present]
    replaced = [name for name in gone if has_newer_version(name, turn.digests, documents)]
    can_correct = _counts_items(turn.answer) and not gone
    return Changes(
        removed=[name for name in gone if name not in replaced],
        replaced=replaced,
        renamed=new_names(digests, documents),
        is_outdated=can_correct and is_outdated(workspace, turn),
        can_correct=can_correct,
    )


def has_newer_version(name: str, digests: Mapping[str, str], documents: Sequence[Document]) -> bool:
    """Whether a document that is not among `digests` has the name now."""
    return any(new.name.casefold() == name.casefold() and new.digest not in digests.values() for new in documents)


def for_newer_versions(turn: Turn) -> Turn:
    """Return a turn without its chosen reading and changed plan, which name sets of the old version."""
    assert turn.answer
    trace = turn.answer.trace.copy()
    trace.pop("changed_plan", None)
    return replace(turn, reading=None, plan=None, answer=replace(turn.answer, trace=trace))


def _counts_items(answer: Answer) -> bool:
    """Whether an answer has items to correct. The mentions of a phrase are no items."""
    if not answer.plan:
        return "set" in answer.trace  # in a chat that an earlier version saved
    return not any(source.phrase for source in plan_from(answer.plan).sets)


def later_warnings(workspace: Workspace, turn: Turn) -> list[str]:
    """Return what the page says about a saved answer beyond its own warnings, so that an export says it too."""
    changes = changes_since(turn, workspace, workspace.documents())
    failure = turn.error and f"Asking it again failed: {turn.error}"
    messages = failure, changes.removal, changes.replacement, OUTDATED * changes.is_outdated
    return [message for message in messages if message]


def new_names(digests: Mapping[str, str], documents: Sequence[Document]) -> dict[str, str]:
    """Map the old name of each renamed document to its new one."""
    names = {document.digest: document.name for document in documents}
    return {old: names[digest] for old, digest in digests.items() if names.get(digest, old) != old}


def with_new_names(question: str, digests: Mapping[str, str], documents: Sequence[Document]) -> str:
    renamed = new_names(digests, documents)
    rest, named = named_files(question, list(digests))
    if not renamed.keys() & named:
        return question
    return f"{rest.rstrip('?')} in {' and '.join(renamed.get(name, name) for name in named)}?"
