"""Conditions that need meaning: code finds the set, the model judges each record, and code counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from doctally.answer import Answer, Caveat
from doctally.llm import prompts, scans
from doctally.llm.assistant import Assistant
from doctally.llm.budget import batches, shortened
from doctally.llm.writing import CHECKED
from doctally.question import PREDICATES, TallyQuestion, Word
from doctally.records import Record
from doctally.store.corpus import Corpus
from doctally.tally import (
    POSITION,
    SURE,
    Choice,
    Condition,
    Plan,
    accounts_for,
    answer_from,
    doubts_about,
    plan_of,
    run,
)
from doctally.text.words import first_few, plural

ITEMS_AT_ONCE = 10


def needing_meaning(question: TallyQuestion, choice: Choice) -> list[Word]:
    """The words of a condition that the set's structure does not settle."""

    def needs_it(word: Word, match: str) -> bool:
        if word.idle or word.form == "quoted" or word.role not in (*PREDICATES, "modifier"):
            return False
        if match in ("filter on text", "filter on no record", "filter on name", "not there anyway"):
            return (word.form != "name" or match == "filter on no record") and not question.is_literal
        is_unknown = word.role != "verb" and match in ("nowhere", "some records")
        return not accounts_for(match) and (is_unknown or choice.confidence < SURE or word.exact or word.negated)

    return [word for word, match in zip(question.words, choice.best.matches) if needs_it(word, match)]


def judged(
    question: TallyQuestion, condition: str, choices: Sequence[Choice], corpus: Corpus, assistant: Assistant
) -> Answer | None:
    """`question` and `choices` leave out the condition. None where the model could decide nothing."""
    verdicts, cut = _verdicts(question.text, condition, choices, corpus, assistant)
    if set(verdicts.values()) <= {"unclear"}:
        return None
    records = [record for choice in choices for record in choice.best.records]
    undecided = [record for record in records if verdicts.get(record, "unclear") == "unclear"]
    plan = _narrowed(plan_of(question, [choice.best for choice in choices]), choices, verdicts, condition)
    answer = answer_from(run(plan, corpus), is_minimum=bool(undecided))
    answer.confidence = min(CHECKED, *(choice.confidence for choice in choices))
    is_set_doubtful = any(choice.confidence < SURE for choice in choices)
    answer.warnings[:0] = doubts_about(question, choices, answer, by_hand=not is_set_doubtful, is_narrowed=True)
    message = (
        f"The language model judged which of {len(records)} are “{condition}”, and may have erred. Check the items."
    )
    answer.warnings.append(Caveat("model_judged", message))
    if undecided:
        message = f"It gave no verdict on {len(undecided)}, which are left out: {_names(undecided)}."
        answer.warnings.append(Caveat("incomplete_scan", message))
    if cut:
        answer.warnings.append(Caveat("context_cut", f"The language model saw only the start of: {_names(cut)}."))
    return answer


def taken_out(question: TallyQuestion, words: Sequence[Word]) -> tuple[TallyQuestion, str]:
    """The question that code still answers, and the condition that the model judges."""
    if not re.search(r"(?i)\bor\b", question.text):
        return replace(question, words=[w for w in question.words if w not in words]), _as_typed(words, question.text)
    # Either side of an "or" is enough, so code may drop nobody for failing the other.
    naming = [word for word in question.words if word.role not in (*PREDICATES, "modifier")]
    condition = re.sub(rf"(?i)^.*?\b{re.escape(question.noun)} (?=.*\bor\b)(?:are |is |that )*", "", question.text)
    return replace(question, words=naming, comparisons=[]), condition.rstrip("?. ")


def _as_typed(words: Sequence[Word], question: str) -> str:
    """From the first word to the last, with the "not" and the "about" before them."""
    span = r".*\b".join(map(re.escape, dict.fromkeys([words[0].text, words[-1].text])))
    found = re.search(rf"(?i)(?:\b(?:not|non|never|without|no|about|\w+n['’]t)\b[\w -]{{0,12}}?)?\b{span}", question)
    return found[0] if found else " ".join("not " * word.negated + word.text for word in words)


def _verdicts(
    question: str, condition: str, choices: Sequence[Choice], corpus: Corpus, assistant: Assistant
) -> tuple[dict[Record, str], list[Record]]:
    """Also the records that were too long to be shown whole."""
    prompt = partial(prompts.judge, question, condition)
    most = assistant.model.room_beside(prompt([""]))
    whole = {record: _described(record, choice) for choice in choices for record in choice.best.records}
    texts = {record: shortened(text, most - 10) for record, text in whole.items()}
    room = scans.room_for_a_batch(prompt([]), assistant)
    groups = [
        (choice.catalogue.document.id, batch)
        for choice in choices
        for batch in batches(choice.best.records, lambda m: prompts.tagged("item", texts[m], 10), room, ITEMS_AT_ONCE)
    ]
    jobs = [
        scans.Job(document, prompt([texts[m] for m in batch]), partial(_covers, len(batch)))
        for document, batch in groups
    ]
    scans.agree_on(jobs, f"judge which of {plural(len(texts), 'item')} are “{condition}”", corpus, assistant)
    verdicts: dict[Record, str] = {}
    for (_, batch), reply in zip(groups, scans.replies(jobs, prompts.Verdicts, "Judging the items", corpus, assistant)):
        for given in (given for given in (reply.verdicts if reply else []) if 0 < given.id <= len(batch)):
            record = batch[given.id - 1]
            verdicts[record] = given.verdict if verdicts.get(record, given.verdict) == given.verdict else "unclear"
    return verdicts, [record for record in texts if texts[record] != whole[record]]


def _covers(count: int, reply: prompts.Verdicts) -> bool:
    return {given.id for given in reply.verdicts} >= set(range(1, count + 1))


def _described(record: Record, choice: Choice) -> str:
    text = choice.catalogue.text_of(record, most_blocks=1000)
    if choice.best.sheet.set.is_of_rows:
        text = "; ".join(f"{label}: {value}" for label, value in record.fields.items())
    under = " > ".join(filter(None, [*record.sections[::-1], record.introduction]))
    elsewhere = [choice.catalogue.cite(place).quote for place in record.places[1:]]
    return "\n".join(dict.fromkeys(filter(None, [record.name, f"Under: {under}" if under else "", text, *elsewhere])))


def _narrowed(plan: Plan, choices: Sequence[Choice], verdicts: dict[Record, str], condition: str) -> Plan:
    """The verdicts become part of the plan, so that running it again needs no model."""
    sets = {choice.best.sheet.set.id: choice.best.sheet.set for choice in choices}
    note, sources = f"“{condition}” as judged by the language model", []
    for source in plan.sets:
        records = enumerate(sets[source.id].records, 1)
        passed = tuple(str(position) for position, record in records if verdicts.get(record) == "yes")
        where = (*source.where, Condition(column=POSITION, value=passed, note=note))
        sources.append(source.model_copy(update={"where": where}))
    return plan.changed(sets=tuple(sources))


def _names(records: Sequence[Record]) -> str:
    return first_few([record.name for record in records])
