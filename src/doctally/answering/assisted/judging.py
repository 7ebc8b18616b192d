"""Conditions that need meaning: code finds the set, the model judges each member, and code counts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from doctally.answer import Answer, Caveat
from doctally.answering.assisted import scans
from doctally.answering.assisted.writing import CHECKED
from doctally.answering.state import Request
from doctally.llm import prompts
from doctally.llm.budget import batches, shortened
from doctally.store.corpus import Corpus
from doctally.tally.choice import Choice
from doctally.tally.description import accounts_for
from doctally.tally.doubts import SURE
from doctally.tally.filters import Filter, Test
from doctally.tally.members import Member
from doctally.tally.question import TallyQuestion
from doctally.tally.ranking import Reading
from doctally.tally.report import at_least, tally_answer
from doctally.tally.words import PREDICATES, Word
from doctally.text.words import first_few, plural

ITEMS_AT_ONCE = 10
_LITERAL = re.compile(r"(?i)\b(?:mention|contain|words?\b|titled|called|named)")


def needing_meaning(question: TallyQuestion, choice: Choice) -> list[Word]:
    """The words of a condition that the set's structure does not settle."""

    def needs_it(word: Word, zone: str) -> bool:
        if word.idle or word.form == "quoted" or word.role not in (*PREDICATES, "modifier"):
            return False
        if zone in ("filter on text", "filter on no member", "filter on name", "not there anyway"):
            is_literal = _LITERAL.search(question.text) or "in name" in question.hints
            return (word.form != "name" or zone == "filter on no member") and not is_literal
        is_unknown = word.role != "verb" and zone in ("nowhere", "some members")
        return not accounts_for(zone) and (is_unknown or choice.confidence < SURE or word.exact or word.negated)

    return [word for word, zone in zip(question.words, choice.best.zones) if needs_it(word, zone)]


def judged(
    question: TallyQuestion, condition: str, choices: Sequence[Choice], corpus: Corpus, request: Request
) -> Answer | None:
    """`question` and `choices` leave out the condition. None where the model could decide nothing."""
    verdicts, cut = _verdicts(question.text, condition, choices, corpus, request)
    if set(verdicts.values()) <= {"unclear"}:
        return None
    answer = tally_answer(question, [_narrowed(c, verdicts, condition) for c in choices], corpus, None)
    members = [member for choice in choices for member in choice.best.members]
    message = (
        f"The language model judged which of {len(members)} are “{condition}”, and may have erred. Check the items."
    )
    answer.warnings.append(Caveat("model_judged", message))
    if undecided := [member for member in members if verdicts.get(member, "unclear") == "unclear"]:
        at_least(answer, f"It gave no verdict on {len(undecided)}, which are left out: {_names(undecided)}.")
    if cut:
        answer.warnings.append(Caveat("context_cut", f"The language model saw only the start of: {_names(cut)}."))
    answer.confidence = min(answer.confidence, CHECKED)
    return answer


def taken_out(question: TallyQuestion, words: Sequence[Word]) -> tuple[TallyQuestion, str]:
    """The question that code still answers, and the condition that the model judges."""
    if not re.search(r"(?i)\bor\b", question.text):
        return replace(question, words=[w for w in question.words if w not in words]), _as_typed(words, question.text)
    # Either side of an "or" is enough, so code may drop nobody for failing the other.
    naming = [word for word in question.words if word.role not in (*PREDICATES, "modifier")]
    condition = re.sub(rf"(?i)^.*?\b{re.escape(question.noun)} (?=.*\bor\b)(?:are |is |that )*", "", question.text)
    return replace(question, words=naming, conditions=[]), condition.rstrip("?. ")


def _as_typed(words: Sequence[Word], question: str) -> str:
    """From the first word to the last, with the "not" and the "about" before them."""
    span = r".*\b".join(map(re.escape, dict.fromkeys([words[0].text, words[-1].text])))
    found = re.search(rf"(?i)(?:\b(?:not|non|never|without|no|about|\w+n['’]t)\b[\w -]{{0,12}}?)?\b{span}", question)
    return found[0] if found else " ".join("not " * word.negated + word.text for word in words)


def _verdicts(
    question: str, condition: str, choices: Sequence[Choice], corpus: Corpus, request: Request
) -> tuple[dict[Member, str], list[Member]]:
    """Also the members that were too long to be shown whole."""
    prompt = partial(prompts.judge, question, condition)
    most = request.model.room_beside(prompt([""]))
    whole = {member: _described(member) for choice in choices for member in choice.best.members}
    texts = {member: shortened(text, most - 10) for member, text in whole.items()}
    room = scans.room_for_a_batch(prompt([]), request)
    groups = [
        (choice.search.document, batch)
        for choice in choices
        for batch in batches(choice.best.members, lambda m: prompts.tagged("item", texts[m], 10), room, ITEMS_AT_ONCE)
    ]
    jobs = [
        scans.Job(document, prompt([texts[m] for m in batch]), partial(_covers, len(batch)))
        for document, batch in groups
    ]
    scans.agree_on(jobs, f"judge which of {plural(len(texts), 'item')} are “{condition}”", corpus, request)
    verdicts: dict[Member, str] = {}
    for (_, batch), reply in zip(groups, scans.replies(jobs, prompts.Verdicts, "Judging the items", corpus, request)):
        for own in (own for own in (reply.verdicts if reply else []) if 0 < own.id <= len(batch)):
            member = batch[own.id - 1]
            verdicts[member] = own.verdict if verdicts.get(member, own.verdict) == own.verdict else "unclear"
    return verdicts, [member for member in texts if texts[member] != whole[member]]


def _covers(count: int, reply: prompts.Verdicts) -> bool:
    return {own.id for own in reply.verdicts} >= set(range(1, count + 1))


def _described(member: Member) -> str:
    is_row = member.tree.blocks[member.block].kind == "row"
    text = "; ".join(f"{label}: {value}" for label, value in member.fields.items()) if is_row else member.text
    under = " > ".join(filter(None, [*member.tree.titles_over(member.block)[::-1], member.introduction]))
    lines = [member.name, f"Under: {under}" if under else "", text, *(other.text for other in member.others)]
    return "\n".join(dict.fromkeys(filter(None, lines)))


def _narrowed(choice: Choice, verdicts: dict[Member, str], condition: str) -> Choice:
    best = choice.best
    passed = frozenset(i for i in best.filter.kept if verdicts.get(best.series.members[i]) == "yes")
    test = Test("meaning", "", f"“{condition}” as judged by the language model", passed)
    candidate = replace(best, filter=Filter((*best.filter.tests, test), passed))
    return replace(choice, readings=[Reading(candidate, choice.readings[0].share)])


def _names(members: Sequence[Member]) -> str:
    return first_few([member.name for member in members])
