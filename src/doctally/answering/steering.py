"""The plans that a user wrote for a question, which answer it from then on.

One is kept as a correction, with an anchor for each of its sets, so that it is listed, undone and erased like one.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from doctally.answer import Answer, Caveat, Corrected
from doctally.answering import comparing, scope
from doctally.answering.plans import answer_to_plan
from doctally.answering.readings import forget_earlier, question_key
from doctally.errors import DoctallyError
from doctally.store import corrections
from doctally.store.corpus import Corpus
from doctally.store.corrections import Anchor, Correction
from doctally.store.sets import EXAMPLES
from doctally.tally import POSITION, Plan, Sheet, Source, conditions_in, plan_from, sheets_for
from doctally.text.words import words


def answer_as_planned(
    question: str, plan: Plan, corpus: Corpus, names: Sequence[str], history: Sequence[Answer]
) -> tuple[Answer, Correction]:
    """Return the plan's answer, and the correction that makes the plan hold when the question is asked again.

    `names` are those of all the library's documents. `history` may end with the answer whose plan the user changed.
    """
    text, named = scope.named_files(question, names)
    sheets = sheets_for(plan, corpus)
    homes = {sheet.catalogue.document.id: sheet.catalogue.document for sheet in sheets}
    asked = scope.narrow(text, named, corpus).documents | homes
    answer = answer_to_plan(plan, corpus)
    answer.question, answer.trace["filter"] = question, [document.name for document in asked.values()]
    anchors = [_anchor_of(source, sheet, corpus) for source, sheet in zip(plan.sets, sheets)]
    steps = plan.model_dump(mode="json", exclude_defaults=True, exclude={"sets"})
    compares = plan.compare or comparing.answer_across(question, None, corpus)
    key = _key_of_comparison(question) if compares else question_key(text)
    unapplied = _still_unapplied(history[-1], plan) if history and history[-1].question == question else []
    made = Correction("plan", f"Changed the plan for “{question}”", anchors, key, [], [], unapplied=unapplied)
    answer.warnings[:0] = _warnings_of(made)
    return answer, replace(made, steps=steps, scope=sorted(document.digest for document in asked.values()))


def remember(db: sqlite3.Connection, answer: Answer, made: Correction) -> None:
    kept = next((one for one in corrections.of_documents(db, made.scope) if replace(one, id=0) == made), None)
    if not kept:
        forget_earlier(db, made, answer.question)
        corrections.insert(db, made)
        kept = replace(made, id=corrections.latest(db))
    _credit(answer, kept)


def remembered(question: str, corpus: Corpus, built_in: Answer | None = None, compares: bool = False) -> Answer | None:
    """Answer by the plan that the user wrote for this question, if there is one. The question names no file.

    For documents that the plan was not written for, the sets of the `built_in` answer are added to it.
    """
    if not (made := [one for one in corpus.corrections() if one.action == "plan"]):
        return None
    keys = [_key_of_comparison(question), *([] if compares else [question_key(question)])]
    digests = {document.digest for document in corpus.documents.values()}
    made = [one for one in reversed(made) if one.noun in keys]
    for kept in sorted(made, key=lambda one: (digests != set(one.scope), not digests <= set(one.scope))):
        plan = _plan_in(kept, corpus)
        if plan and not digests <= set(kept.scope):
            plan = _widened(plan, built_in, kept, corpus) if built_in else None
        if plan:
            answer = answer_to_plan(plan, corpus)
            answer.warnings[:0] = _warnings_of(kept)
            return _credit(answer, kept)
    return None


def _still_unapplied(before: Answer, plan: Plan) -> list[str]:
    """A condition that the old plan ignored stays ignored, unless the user gives a new condition or other sets."""
    if not before.plan:
        return []
    old = plan_from(before.plan)
    has_other_sets = {source.id for source in old.sets}.isdisjoint(source.id for source in plan.sets)
    if has_other_sets or set(plan.all_where) - set(old.all_where):
        return []
    return [warning.message for warning in before.warnings if warning.code == "condition_not_applied"]


def _warnings_of(kept: Correction) -> list[Caveat]:
    return [Caveat("condition_not_applied", message) for message in kept.unapplied]


def _key_of_comparison(question: str) -> str:
    """Return the key for a comparison's plan. Every word counts, as "only in a.pdf" is not "only in b.pdf"."""
    return f"compare: {' '.join(words(question))}"


def _anchor_of(source: Source, sheet: Sheet, corpus: Corpus) -> Anchor:
    """Describe a set so that it can be found again. One made for a single question gets no title, as that is shared."""
    document, found = sheet.catalogue.document, sheet.set
    return Anchor(
        document.digest,
        [record.name for record in found.records[:EXAMPLES]],
        page=None,
        quote="",
        is_only=sum(one.title == found.title for one in corpus.narrowed([document]).summaries()) < 2,
        source=source.model_dump(mode="json", exclude_defaults=True),
        title="" if found.shape in ("pointed", "extracted") else found.title,
    )


def _credit(answer: Answer, kept: Correction) -> Answer:
    answer.corrections.append(Corrected(kept.id, kept.message))
    answer.trace["your_plan"] = kept.id
    return answer


def _plan_in(kept: Correction, corpus: Corpus) -> Plan | None:
    """Rebuild the plan with the sets in scope. None where a document's new version has lost its set or a column."""
    documents = {document.digest: document for document in corpus.documents.values()}
    anchors = [anchor for anchor in kept.item if anchor.digest in documents]
    ids = [_id_now(anchor, corpus.narrowed([documents[anchor.digest]])) for anchor in anchors]
    if None in ids:
        return None
    try:
        plan = plan_from(kept.steps | {"sets": [anchor.source | {"id": one} for anchor, one in zip(anchors, ids)]})
        sheets_for(plan, corpus)
    except DoctallyError:
        return None
    goes_by_position = any(test.column == POSITION for test in conditions_in(plan.all_where))
    return None if goes_by_position and ids != [anchor.source["id"] for anchor in anchors] else plan


def _id_now(anchor: Anchor, document: Corpus) -> str | None:
    """Find a set in the document's present version, by its title, or among several by its first names."""
    if document.set_with_id(anchor.source["id"]):
        return str(anchor.source["id"])
    if not anchor.title:
        return None
    sets = [(len(set(one.examples) & set(anchor.names)), one) for one in document.summaries()]
    namesakes = [(shared, one) for shared, one in sets if one.title == anchor.title]
    if len(namesakes) == 1 and anchor.is_only:
        return namesakes[0][1].id
    alike = [(shared, one) for shared, one in namesakes if shared]
    alike = alike or [(shared, one) for shared, one in sets if shared and one.examples == anchor.names]
    best = [one.id for shared, one in alike if shared == max(most for most, _ in alike)]
    return best[0] if len(best) == 1 else None


def _widened(plan: Plan, built_in: Answer, kept: Correction, corpus: Corpus) -> Plan | None:
    """Add the further documents' sets to the plan. None where their answer cannot be combined with it."""
    further = {document.name for document in corpus.documents.values() if document.digest not in kept.scope}
    if built_in.status == "not_found" or further.isdisjoint(citation.document for citation in built_in.citations):
        return plan
    other = plan_from(built_in.plan) if built_in.plan else None
    if not other or other.changed(sets=plan.sets, noun=plan.noun, join=plan.join) != plan:
        return None
    ids = {source.id for source in other.sets}
    if any(source not in other.sets and (source.where or source.id in ids) for source in plan.sets):
        return None  # the user changed one set's own conditions, and the further sets would not follow
    sheets = sheets_for(other, corpus)
    added = [source for source, sheet in zip(other.sets, sheets) if sheet.document in further]
    return plan.changed(sets=(*plan.sets, *added), join=other.join)
