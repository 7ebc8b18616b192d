"""Between an answer and the user's marks: what pointing starts from, and the plan that it ends in."""

from contextlib import suppress
from typing import NamedTuple

from doctally.answer import Answer
from doctally.answering import question_key
from doctally.errors import DoctallyError
from doctally.question import parse_tally
from doctally.records import Record
from doctally.records.pointing import Pointed, Spot, anchors_of, spots_of_name
from doctally.store import pointed
from doctally.store.chats import Turn
from doctally.store.records import Document
from doctally.tally import Plan, Source, plan_from, run, sheets_for
from doctally.workspace.editing import noun_in, tests_of
from doctally.workspace.pointing import Pointing
from doctally.workspace.workspace import Workspace


class Counted(NamedTuple):
    marked: dict[str, dict[Spot, str]]
    once: bool


def can_point(answer: Answer) -> bool:
    """Whether pointing is offered, which it is for a count or a list, even if nothing was found."""
    if not answer.trace["filter"] or (answer.plan or {}).get("compare"):  # marks would replace the comparison
        return False
    tally = parse_tally(answer.question)
    return bool(answer.counted or answer.choices or (tally and not tally.names_no_set))


def noun_of(answer: Answer) -> str:
    """Return what to call the things: the noun of the answer's plan, or else that of its question."""
    return plan_from(answer.plan).noun if answer.plan else noun_in(answer)


def begin(workspace: Workspace, turn: Turn) -> Pointing:
    """Start pointing in the documents that were asked, with the cited ones first.

    If the answer is from an earlier pointing, its marks are restored.
    """
    assert turn.answer
    names = [*(citation.document for citation in turn.answer.citations), *turn.answer.trace["filter"]]
    present = {document.digest: document for document in workspace.documents()}
    digests = dict.fromkeys(turn.digests.get(name, "") for name in names)
    if not (documents := [present[digest] for digest in digests if digest in present]):
        raise DoctallyError("The documents of this answer have been removed or replaced. Ask the question again.")
    pointing = Pointing(workspace, turn.answer.question, documents)
    if made := _sets_behind(workspace, turn.answer, pointing):
        marked = {digest: one.found_in(pointing.opened(digest).tree.blocks) for digest, one in made.items()}
        pointing.start_from(marked, plan_from(turn.answer.plan or {}).distinct)
    return pointing


def counted_in(workspace: Workspace, answer: Answer, pointing: Pointing) -> Counted:
    """Turn an answer's items into marks, for the user to add to and drop from."""
    plan = plan_from(answer.plan or {})
    with workspace.corpus() as corpus:
        entries = [(row, entry) for row in run(plan, corpus).rows for entry in row.entries if entry.record.places]
    marked: dict[str, dict[Spot, str]] = {}
    for row, entry in entries:
        if (digest := entry.sheet.catalogue.document.digest) in pointing.documents:
            record, blocks = entry.record, pointing.opened(digest).tree.blocks
            is_of_words = record.is_mention or entry.sheet.set.shape == "headers" or plan.is_of_values
            named = Record(entry.name, record.places, aliases=record.aliases)
            spots = [*spots_of_name(named, blocks)] if is_of_words else []
            spots = spots if entry.sheet.set.tag else spots[:1]  # a person is marked wherever they are named
            marked.setdefault(digest, {}).update(dict.fromkeys(spots or [Spot(record.block)], row.name))
    return Counted(marked, plan.distinct or sum(map(len, marked.values())) > len({row for row, _ in entries}))


def finish(workspace: Workspace, answer: Answer, pointing: Pointing) -> Plan:
    """Store the marks as a set of each document, and return the plan that answers the question from those."""
    if not (marked := pointing.marked()):
        raise DoctallyError("Point at one of the things first.")
    revised = {one.id for one in _sets_behind(workspace, answer, pointing).values()}
    noun, question, sources = noun_of(answer), question_key(answer.question), []
    with workspace.writing() as db:
        for digest, names in marked.items():
            anchors = anchors_of(pointing.opened(digest).tree.blocks, names)
            sources.append(Source(id=pointed.keep(db, pointing.documents[digest], question, noun, anchors)))
    plain = Plan(sets=tuple(sources), distinct=pointing.step.once, join=pointing.step.once, noun=noun)
    with workspace.corpus() as corpus, suppress(DoctallyError):  # the new sets may lack a column
        fuller = _with_steps(plain, plan_from(answer.plan), revised) if answer.plan else plain
        sheets_for(fuller, corpus)
        return fuller
    return plain


def made_in(workspace: Workspace, document: Document) -> list[Pointed]:
    with workspace.transaction() as db:
        return pointed.of_document(db, document.digest)


def delete(workspace: Workspace, set_id: str) -> None:
    with workspace.transaction() as db:
        pointed.delete(db, set_id)


def _with_steps(plain: Plan, earlier: Plan, revised: set[str]) -> Plan:
    """Carry the earlier plan's totals, groups and order over to the marks.

    The marks replace its conditions, except those that were on the `revised` sets of earlier marks.
    """
    if revised:
        where = tuple(tests_of(earlier.changed(sets=tuple(one for one in earlier.sets if one.id in revised))))
        return earlier.changed(sets=plain.sets, where=where, distinct=plain.distinct, join=plain.join, occurs=None)
    is_a_share = earlier.compute and earlier.compute.op == "share"  # of what the conditions left out
    if plain.distinct or is_a_share:
        return plain
    kept = ("group_by", "per", "compute", "order_by", "descending", "limit", "show")
    return plain.changed(**{name: getattr(earlier, name) for name in kept})


def _sets_behind(workspace: Workspace, answer: Answer, pointing: Pointing) -> dict[str, Pointed]:
    """Return, by document, the pointed-at sets that an answer was counted from."""
    ids = {source.id for source in plan_from(answer.plan).sets} if answer.plan else set()
    with workspace.transaction() as db:
        return {
            digest: one for digest in pointing.documents for one in pointed.of_document(db, digest) if one.id in ids
        }
