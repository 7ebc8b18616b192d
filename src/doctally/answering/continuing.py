"""Answer a follow-up to a tally: change the last plan, and run it against the documents again."""

import re
from collections.abc import Callable
from typing import NamedTuple

from doctally.answer import Answer, Caveat
from doctally.answering.plans import answer_to_plan, not_applied
from doctally.answering.state import Request
from doctally.errors import DoctallyError
from doctally.question import Change, naming_the_items, parse, parse_change
from doctally.store.corpus import Corpus
from doctally.tally import Changed, Plan, changed, items_of, plan_from, question_for, sheets_for, with_plain_noun
from doctally.text.words import first_few

# The doubts about a set stay with it, whatever is asked of it next.
_LASTING = (
    "uncertain_choice",
    "condition_not_applied",
    "documents_left_out",
    "model_judged",
    "incomplete_scan",
    "unconfirmed_items",
    "order_assumed",
)


class LastTally(NamedTuple):
    answer: Answer
    plan: Plan  # with only the sets that are in scope


def may_continue(text: str, before: str, previous: Answer) -> bool:
    """Whether the text may change the last plan. `before` is the last question, which may be asked again."""
    return bool(previous.plan and (parse_change(text) or _points_back(text) or text == before))


def warn_of_dropped_words(answer: Answer, asked: str, previous: Answer) -> None:
    """Warn of conditions that were lost where a follow-up did not fit the last plan, and was asked afresh."""
    if not previous.plan or answer.question == asked or answer.trace.get("changed_plan") or not _points_back(asked):
        return
    dropped = [warning for warning in previous.warnings if warning.code == "condition_not_applied"]
    change = parse_change(asked)
    is_warned = any(warning.code in ("condition_not_applied", "no_match") for warning in answer.warnings)
    is_unchanged = answer.plan and [one.name for one in answer.items] == [one.name for one in previous.items]
    if change and change.conditions and is_unchanged and not is_warned:
        dropped.append(not_applied([word.text for word in change.conditions.telling] or [change.conditions.text]))
    answer.warnings += [warning for warning in dropped if warning not in answer.warnings]


def last_tally(previous: Answer, corpus: Corpus, ask_again: Callable[[], Answer]) -> LastTally | None:
    """Return the last plan. It is made anew where the scope has gained documents, or has none of its sets."""
    names = {document.name for document in corpus.documents.values()}
    if names <= set(previous.trace.get("filter", names)) and (plan := _in_scope(previous, corpus)):
        return LastTally(previous, plan)
    again = ask_again()
    return LastTally(again, plan_from(again.plan)) if again.plan else None


def answer_to_change(text: str, before: str, last: LastTally, corpus: Corpus, request: Request) -> Answer | None:
    """None where the follow-up is no change to the plan."""
    if text == before and last.answer.trace.get("changed_plan"):
        return _answer(Changed(last.plan), last, corpus, counts=_asks_for_a_count(before))
    change = None if request.reading else parse_change(text)  # a changed plan has no other readings
    outcome = changed(last.plan, change, corpus) if change else None
    if change and last.plan.compare:  # nothing else knows these items, so a word that does not fit is only reported
        if not outcome and change.conditions and change.stance == "within":
            outcome = Changed(last.plan, [word.text for word in change.conditions.telling] or [change.conditions.text])
    elif change and outcome and request.has_model and _needs_meaning(change, outcome):
        return None
    if not change or not outcome:
        return None
    return _answer(outcome, last, corpus, counts=change.step == "count" if change.step else _asks_for_a_count(before))


def items_in_words(last: LastTally, corpus: Corpus) -> str:
    """Name the last items, as in "the projects whose status is Amber". It is "" for mentions of a phrase."""
    return "" if last.plan.sets[0].phrase else items_of(with_plain_noun(last.plan), sheets_for(last.plan, corpus))


def _points_back(text: str) -> bool:
    return bool(naming_the_items(text, "") or re.search(r"(?i)\b(?:they|them|their|those)\b", text))


def _in_scope(previous: Answer, corpus: Corpus) -> Plan | None:
    plan = plan_from(previous.plan or {})
    sources = tuple(source for source in plan.sets if corpus.set_with_id(source.id))
    if not sources:
        return None
    try:
        sheets_for(plan := plan.changed(sets=sources), corpus)
    except DoctallyError:  # only a set that has left the scope had one of its columns
        return None
    return plan


def _asks_for_a_count(question: str) -> bool:
    return (tally := parse(question).tally) is not None and tally.cue == "count"


def _needs_meaning(change: Change, outcome: Changed) -> bool:
    """Whether only a language model can judge the condition, as in "Which of those are about health?"."""
    if not change.conditions or change.stance not in ("within", "again") or change.step not in ("count", "list"):
        return False
    is_plain = any(word.form == "plain" for word in change.conditions.telling)
    return bool(outcome.unbound or outcome.rivals) or (
        outcome.is_by_wording and is_plain and not change.conditions.is_literal
    )


def _answer(outcome: Changed, last: LastTally, corpus: Corpus, counts: bool) -> Answer:
    doubts = [warning for warning in last.answer.warnings if warning.code in _LASTING]
    answer = answer_to_plan(
        outcome.plan, corpus, is_minimum=any(one.code in ("incomplete_scan", "unconfirmed_items") for one in doubts)
    )
    answer.question = question_for(outcome.plan, sheets_for(outcome.plan, corpus), counts)
    answer.confidence = last.answer.confidence
    if outcome.unbound:
        doubts.append(not_applied(outcome.unbound))
    if outcome.missing:
        message = f"None of them has “{outcome.missing}”. The document may use another word."
        answer.warnings.append(Caveat("no_match", message))
    if outcome.rivals:
        message = f"You named no column, and these have amounts too: {first_few(outcome.rivals)}."
        answer.warnings.append(Caveat("uncertain_column", message))
    answer.warnings[:0] = doubts
    answer.trace["changed_plan"] = True
    return answer
