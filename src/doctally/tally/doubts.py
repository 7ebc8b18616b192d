"""The specific reasons why a tally may be wrong."""

import re
from collections.abc import Iterator, Sequence

from doctally.answer import Answer, Caveat
from doctally.reading.blocks import table_of
from doctally.store.corpus import Corpus
from doctally.tally.candidates import Candidate
from doctally.tally.choice import Choice
from doctally.tally.fields import amounts_of
from doctally.tally.members import Member
from doctally.tally.question import TallyQuestion
from doctally.text.words import first_few

SURE = 0.78  # the confidence from which a choice goes without a warning
_STATES_A_TOTAL = re.compile(
    r"(?i)\b(?:total|there (?:are|were)|following|below|all|lists|describes|comprises|consists|has)\b"
)
_RELATIVE_TIME = re.compile(r"(?i)\b(?:this|next|last) (?:year|quarter|month)\b")  # "now" is not the document's
_NUMERIC_DATE = re.compile(r"\b(0?[1-9]|1[0-2])/(?!\1/)(?:0?[1-9]|1[0-2])/\d\d")


def doubts_about(
    question: TallyQuestion, choices: Sequence[Choice], answer: Answer, corpus: Corpus, chosen_by_hand: bool
) -> list[Caveat]:
    found = [doubt for choice in choices for doubt in _doubts_in(question, choice, answer, corpus)]
    if answer.confidence < SURE and not chosen_by_hand:
        other = answer.alternatives[0] if answer.alternatives else None
        rival = f" Another reading gives {other.count}: {other.counted}." if other else ""
        doubt = "These may not be the items that you mean. Check what was counted."
        if question.wants_all_entities:
            doubt = "Names in running text are recognised automatically, so some may be missing or be no such name."
        found.insert(0, Caveat("uncertain_choice", doubt + rival))
    return list({doubt.message: doubt for doubt in found}.values())


def _doubts_in(question: TallyQuestion, choice: Choice, answer: Answer, corpus: Corpus) -> Iterator[Caveat]:
    candidate, tree = choice.best, choice.search.tree
    series, tests = candidate.series, candidate.filter.tests
    lacking = [question.words[index].text for test in tests if test.zone == "no member" for index in test.words]
    if lacking:
        message = f"None of the {len(series.members)} has “{lacking[0]}”. The document may use another word."
        yield Caveat("no_match", message)
    if left_out := _left_out(question, candidate, answer.confidence):
        yield Caveat("condition_not_applied", f"“{' '.join(left_out)}” played no part in choosing these items.")
    if undecided := [series.members[index].name for index in sorted({i for test in tests for i in test.undecided})]:
        names = first_few(undecided)
        message = f"{len(undecided)} had no value to compare, or one in another currency, and were left out: {names}."
        yield Caveat("missing_values", message)
    computes_dates = question.aggregate and re.search("date|duration|time", question.aggregate.subject)
    by_date = computes_dates or any(test.zone == "date" for test in tests)
    if by_date and tree.day_first is None and any(_NUMERIC_DATE.search(member.text) for member in series.members):
        yield Caveat("ambiguous_dates", "Dates such as 01/02/2026 were read with the month first.")
    named_once = series.shape == "entities" and answer.count == 1 and not any(m.others for m in candidate.members)
    if named_once and len(tree.blocks) > 10:
        yield Caveat("limited_context", "This rests on one passage. Check the source.")
    if not tests:
        yield from _stated_otherwise(question, choice, answer, corpus)


def _left_out(question: TallyQuestion, candidate: Candidate, confidence: float) -> list[str]:
    """Conditions, statuses and negations that were not applied; in a doubtful tally, any word that was not used."""
    applied = {test.condition for test in candidate.filter.tests}
    conditions = [str(condition) for condition in question.conditions if condition not in applied]
    skipped = conditions if candidate.features.get("condition not applied") else []
    if relative := _RELATIVE_TIME.search(question.text):
        return [relative[0], *skipped]
    unused = [word for word in candidate.unused(question) if word.role != "head"]
    # "About health" plainly is a condition, however sure the choice of the set is.
    unknown = {word for word, zone in zip(question.words, candidate.zones) if zone == "nowhere"}
    is_condition = any(word.role in ("content", "state", "value", "modifier") for word in unknown.intersection(unused))
    matters = confidence < SURE or is_condition or any(w.negated or w.form in ("status", "quoted") for w in unused)
    return [*dict.fromkeys(word.text for word in unused if matters), *skipped]


def _stated_otherwise(question: TallyQuestion, choice: Choice, answer: Answer, corpus: Corpus) -> Iterator[Caveat]:
    members, document, tree = choice.best.members, choice.search.document, choice.search.tree
    stated = [figure for figure in choice.search.stated if figure.plain and figure.fit == 1]
    name = corpus.documents[document].name
    is_corrected = answer.corrections and not question.aggregate
    count = (
        sum(any(c.document == name for c in item.evidence) for item in answer.items) if is_corrected else len(members)
    )
    for figure in stated if all(figure.number != count for figure in stated) else []:
        source = corpus.cite(document, figure.block, *figure.quote)
        if _STATES_A_TOTAL.search(source.quote) and figure.number > 1:
            yield Caveat("stated_total_differs", f"{count} were found, but {source.place} says: “{source.quote[:200]}”")
            break
    last = members[-1].end if members else 0
    total = next((p for p in range(last, min(last + 2, len(tree.blocks))) if tree.blocks[p].kind == "total"), None)
    if (
        total
        and question.aggregate
        and question.aggregate.operation == "total"
        and tree.blocks[members[0].block].parent == tree.blocks[total].parent
    ):
        row = Member(tree, "", total, total + 1)
        for label in (
            label for label in table_of(tree.blocks, tree.blocks[total]).cells if len(amounts_of(row, label)) == 1
        ):
            if amounts_of(row, label)[0].value != sum(a.value for member in members for a in amounts_of(member, label)):
                source = corpus.cite(document, total)
                yield Caveat(
                    "stated_total_differs",
                    f"The table's own total for {label} is {row.fields[label]} ({source.place}), which its rows "
                    "do not add up to.",
                )
