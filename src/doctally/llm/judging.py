"""A condition that needs meaning: the language model decides it for each record, and code counts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from doctally.answer import Caveat
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches, shortened
from doctally.llm.drafts import Draft
from doctally.llm.replies import Verdicts
from doctally.records import Record
from doctally.store.corpus import Corpus
from doctally.tally import POSITION, Condition, Entry, Plan, run
from doctally.text.words import first_few, plural

ITEMS_AT_ONCE = 200
SHORT_LINE = 200  # characters
MOST_BLOCKS = 20


def judged(draft: Draft, question: str, corpus: Corpus, assistant: Assistant) -> Draft | None:
    """Add the model's verdicts to the plan, so that running it again needs no model. None if it gave no verdict."""
    assert draft.judge
    result = run(Plan(sets=draft.plan.sets, where=draft.plan.where, join=False), corpus)
    entries = [entry for row in result.rows for entry in row.entries if not entry.pinned]
    verdicts, cut = _verdicts(question, draft.judge, entries, corpus, assistant)
    undecided = [entry.record for entry in entries if verdicts.get(entry.record) not in ("yes", "no")]
    if entries and len(undecided) == len(entries):
        return None
    note, sources = f"“{draft.judge}” as judged by the language model", []
    for source, sheet in zip(draft.plan.sets, result.sheets):
        passed = [str(at) for at, record in enumerate(sheet.set.records, 1) if verdicts.get(record) == "yes"]
        where = (*source.where, Condition(column=POSITION, value=tuple(passed), note=note))
        sources.append(source.model_copy(update={"where": where}))
    gaps, doubts = list(draft.gaps), list(draft.doubts)
    if undecided:
        message = f"The language model gave no verdict on {len(undecided)}, which are left out: {_names(undecided)}."
        gaps.append(Caveat("incomplete_scan", message))
    if cut:
        doubts.append(Caveat("context_cut", f"The language model saw only the start of: {_names(cut)}."))
    return replace(draft, plan=draft.plan.changed(sets=tuple(sources)), gaps=gaps, doubts=doubts)


def described(entry: Entry) -> str:
    """Write out a record with all that a reader would judge it by."""
    record, catalogue = entry.record, entry.sheet.catalogue
    block = catalogue.block(record.block)
    text = catalogue.text_of(record, most_blocks=1000) if record.places[0].until else block.text
    if entry.sheet.set.shape == "extracted" and block.kind != "row" and len(text) < SHORT_LINE:
        text = _down_to_the_next(entry)
    fields = "; ".join(f"{label}: {value}" for label, value in record.fields.items())
    under = " > ".join(filter(None, [*record.sections[::-1], record.introduction]))
    elsewhere = [catalogue.cite(place).quote for place in record.places[1:]]
    lines = [entry.name, f"Under: {under}" if under else "", fields if block.kind == "row" else "", text, *elsewhere]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def _down_to_the_next(entry: Entry) -> str:
    """Return the text from a record to the next one, which describes a name that has a line to itself."""
    start, catalogue = entry.record.block, entry.sheet.catalogue
    later = [record.block for record in entry.sheet.set.records if record.block > start]
    end = min(start + MOST_BLOCKS, catalogue.overview.block_count, *later)
    return "\n".join(block.text for block in catalogue.blocks(range(start, end)))


def verdicts_in(reply: Verdicts | None, count: int) -> list[str]:
    """List the verdicts by id. An id without one gets "", and an id with two that differ gets "unclear" instead."""
    given: dict[int, str] = {}
    for one in reply.verdicts if reply else []:
        given[one.id] = one.verdict if given.get(one.id, one.verdict) == one.verdict else "unclear"
    return [given.get(number, "") for number in range(1, count + 1)]


def covers(count: int, reply: Verdicts) -> bool:
    return all(verdicts_in(reply, count))


def _verdicts(
    question: str, condition: str, entries: Sequence[Entry], corpus: Corpus, assistant: Assistant
) -> tuple[dict[Record, str], list[Record]]:
    """Return the verdict on each record, and the records that were too long to be shown whole."""
    prompt = partial(prompts.judge, question, condition)
    room = assistant.model.room_beside(prompt([]))
    whole = {entry.record: described(entry) for entry in entries}
    texts = {record: shortened(text, room - 30) for record, text in whole.items()}
    groups = [
        (document, batch)
        for document in corpus.documents
        for batch in batches(
            (entry.record for entry in entries if entry.sheet.catalogue.document.id == document),
            lambda record: prompts.tagged("item", texts[record], 10),
            room,
            min(ITEMS_AT_ONCE, assistant.model.connection.reply_tokens // 20),
        )
    ]
    jobs = [
        scans.Job(document, prompt([texts[record] for record in batch]), partial(covers, len(batch)))
        for document, batch in groups
    ]
    scans.agree_on(jobs, f"judge which of {plural(len(texts), 'item')} are “{condition}”", corpus, assistant)
    verdicts: dict[Record, str] = {}
    for (_, batch), reply in zip(groups, scans.replies(jobs, Verdicts, "Judging the items", corpus, assistant)):
        verdicts |= dict(zip(batch, verdicts_in(reply, len(batch))))
    return verdicts, [record for record in texts if texts[record] != whole[record]]


def _names(records: Sequence[Record]) -> str:
    return first_few([record.name for record in records])
