"""The table planner's choice, and its answer with the doubts and the other readings."""

import re
from dataclasses import dataclass

from doctally.answer import Alternative, Answer, Caveat
from doctally.features import planner_weights, probability
from doctally.question import SUPERLATIVE_CUES, parse_table_question
from doctally.records import set_id
from doctally.store.corpus import Corpus
from doctally.tally.executor import run_in, run_on
from doctally.tally.interpretations import MAX_ALTERNATIVES, Interpretation, alternative, no_match
from doctally.tally.rendering import answer_from
from doctally.tally.tables import ranking
from doctally.tally.tables.finding import tables_for
from doctally.tally.tables.ranking import Option
from doctally.tally.tables.steps import OF_AMOUNTS
from doctally.text.terms import MEASURES
from doctally.text.words import first_few, plural, words

SURE = 0.84  # the confidence from which a plan goes without a warning
LIKELY = 0.6
WORTH_COMPUTING = 0.25  # beside prose, since the reader cannot compute
WORTH_SHOWING = 0.1
CLEAR_LEAD = 0.15
MIN_ALTERNATIVE_SHARE = 0.02
_CODE = re.compile(r"\b[A-Za-z]+-?\d+\b")


@dataclass
class TableChoice:
    readings: list[Interpretation[Option]]  # best first
    confidence: float  # that the first is right

    @property
    def best(self) -> Option:
        return self.readings[0].candidate

    @property
    def is_a_lookup(self) -> bool:
        return self.best.is_a_lookup

    @property
    def is_sure(self) -> bool:
        return self.confidence >= SURE

    @property
    def documents(self) -> set[str]:
        return {sheet.document for sheet in self.best.table.sheets}

    @property
    def is_exact(self) -> bool:
        """Whether it goes by whole cells under real headers, as a spreadsheet would, and searches no text."""
        tests, labels = self.best.filter.where, [column.label for column in self.best.step.columns]
        are_unnamed = (re.fullmatch(r"Column \d+|@section", label) for label in (*labels, *(t.column for t in tests)))
        return not any(are_unnamed) and all(test.op != "contains" for test in tests)

    @property
    def uses_every_word(self) -> bool:
        return not _unused(self.best)

    @property
    def computes(self) -> bool:
        plan = self.best.plan
        return bool(plan.compute or plan.group_by or plan.limit)

    @property
    def is_worked_out(self) -> bool:
        """Whether a total or an extreme of several rows is asked for. A bare "how much?" mostly wants one amount."""
        step, question = self.best.step, self.best.table.question
        cued = {question.words[at] for at in question.cues.get("total", [])}
        is_bare = step.kind == "sum" and cued <= {"how", "much"}
        return step.kind in OF_AMOUNTS and len(self.best.filter.rows) > 1 and not is_bare

    @property
    def shortcomings(self) -> list[Caveat]:
        """The warnings that also hold for any other plan with the same result."""
        return [*_left_out(_unmet(self.best)), *_negations_without_effect(self.best), *_other_meanings(self.best)]

    @property
    def guesses_its_measure(self) -> bool:
        return any(column.has_amounts and not column.hinted_by for column in self.best.step.columns)

    @property
    def lacks_its_measure(self) -> bool:
        """Whether the question names something to compute on, and no header is like it."""
        best = self.best
        subject = best.table.question.after("total", "average", *SUPERLATIVE_CUES)
        return self.guesses_its_measure and bool(subject) and set(subject) <= set(_unused(best))

    @property
    def is_the_document(self) -> bool:
        return self.best.table.is_the_document

    @property
    def confidence_needed(self) -> float:
        """The confidence from which it is an answer. It is higher beside prose, which only the reader can judge."""
        if not self.is_the_document and not (self.is_exact and self.uses_every_word):
            return SURE if not self.is_worked_out else LIKELY if self.lacks_its_measure else WORTH_COMPUTING
        return LIKELY if self.is_a_lookup or self.lacks_its_measure else WORTH_SHOWING

    def outweighs(self, confidence: float) -> bool:
        """Whether it beats the planner for sets, which has the given confidence.

        That planner is better in running text, but knows fewer kinds of question.
        """
        plan = self.best.plan
        if self.best.table.sheets[0].set.shape != "rows" and (confidence >= SURE or _unapplied(self.best)):
            return False  # only that planner knows the other fields of a list
        if self.guesses_its_measure and not self.is_sure and confidence >= SURE:
            return False  # "the longest" is a duration, which only that planner makes of a start and an end
        does_more = bool(plan.where) or self.computes
        # That planner's confidence is in its set, and says little about what it computes.
        is_likely = self.confidence >= LIKELY or (self.is_the_document and self.computes and not self.best.unmet)
        if does_more and self.is_exact and self.uses_every_word and is_likely:
            return True
        if _unapplied(self.best) and confidence >= LIKELY:
            return False
        if self.is_the_document and does_more and confidence < LIKELY:
            return True
        if self.is_worked_out and confidence < min(self.confidence, SURE):
            return True
        is_at_home = self.is_the_document or (self.is_exact and (does_more or plan.distinct))
        return is_at_home and self.confidence > min(confidence + CLEAR_LEAD, SURE)

    def has(self, reading: str) -> bool:
        return any(_id_of(one.candidate) == reading for one in self.readings)


def choose_in_tables(text: str, corpus: Corpus) -> TableChoice | None:
    if not (question := parse_table_question(text)):
        return None
    tables, weights = tables_for(question, corpus), planner_weights("tables")
    readings = ranking.readings_of(ranking.options_in(tables, weights["rank"]), weights["rank"])
    if not readings or _splits_a_code(best := readings[0].candidate) or _lacks_its_row(best):
        return None
    if not best.filter.rows and not best.table.question.wants_several and best.step.kind in ("list", "pick", "peak"):
        return None  # "none" is no answer to "when?" or "which one?"
    return TableChoice(readings, probability(ranking.doubts(readings), weights["confidence"]))


def _splits_a_code(option: Option) -> bool:
    """Whether it searches for only half of a code, though the "03" of AB03 is in CD03 as well."""
    codes = [words(code) for code in _CODE.findall(option.table.question.text)]
    coded = [column.label for column in option.table.columns if column.kind == "code"]
    tests = [test for test in option.filter.where if test.op == "contains" and test.column in coded]
    sought = [words(value) for test in tests for value in test.values]
    return any(part in ([letters], [digits]) for letters, digits in codes for part in sought)


def _lacks_its_row(option: Option) -> bool:
    """ "The limit in Madrid" is not the limit of all cities, where the document has no Madrid."""
    table, question = option.table, option.table.question
    if question.computes or question.wants_several or option.filter.where or "group" in question.cues:
        return False
    leading = table.in_headers.union(at for at, word in enumerate(question.words) if word == "of")
    naming = [at for at in _unused(option) if at in question.conditions or at - 1 in leading]
    return any(table.whereabouts(at) == "nowhere" and question.terms[at] not in MEASURES for at in naming)


def table_answer(choice: TableChoice, corpus: Corpus, reading: str | None) -> Answer:
    first, *others = sorted(choice.readings, key=lambda one: _id_of(one.candidate) != reading)
    result = run_in(first.candidate.plan, first.candidate.table.sheets, corpus)
    answer = answer_from(result)
    answer.reading = alternative(_id_of(first.candidate), result, first.share)
    likely = others[:1] + [other for other in others[1:] if other.share >= MIN_ALTERNATIVE_SHARE]
    answer.alternatives = [_alternative(other, corpus) for other in likely[:MAX_ALTERNATIVES]]
    answer.confidence = round(choice.confidence if first is choice.readings[0] else first.share, 3)
    answer.trace["is_a_lookup"] = first.candidate.is_a_lookup
    answer.warnings[:0] = [
        *_unapplied(first.candidate),
        *_negations_without_effect(first.candidate),
        *([] if reading else _other_meanings(first.candidate)),
    ]
    if answer.confidence < SURE and not reading:
        rival = f" Another reading is: {answer.alternatives[0].counted}." if answer.alternatives else ""
        doubt = "This may not be what you mean. Check what was counted."
        answer.warnings.insert(0, Caveat("uncertain_choice", doubt + rival))
    return answer


def _id_of(option: Option) -> str:
    """Return an id for the reading. It leaves out the sets' ids, which change with the document's next version."""
    found = option.table.sheets[0].set
    steps = option.plan.model_dump(exclude={"sets"}, exclude_defaults=True)
    return set_id(found.signature, list(found.columns), steps)


def _alternative(reading: Interpretation[Option], corpus: Corpus) -> Alternative:
    option = reading.candidate
    return alternative(_id_of(option), run_on(option.plan, option.table.sheets, corpus.corrections()), reading.share)


def _unapplied(option: Option) -> list[Caveat]:
    """Comparisons, conditions and demands that the plan has no use for, and that do not describe the table either."""
    table, question = option.table, option.table.question
    bounds = [(comparison, span) for comparison, span in table.bounds if option.used.isdisjoint(span)]
    left_out = [
        comparison.text
        for comparison, span in bounds
        if not (option.plan.limit and comparison.text.startswith("top"))
        if not comparison.may_describe or table.whereabouts(max(span)) == "nowhere"
    ]
    compared = {at for _, span in bounds for at in span}
    left_out += [question.typed([at]) for at in _unused(option) if question.may_narrow(at) and at not in compared]
    return _left_out([*left_out, *_unmet(option)])


def _negations_without_effect(option: Option) -> list[Caveat]:
    """Warn where "excluding gifts" rules nothing out, unless `_unapplied` reports that word already."""
    table, question = option.table, option.table.question
    negations = set(question.cues.get("not", [])) - option.used - table.in_headers
    negated = {
        next((at for at in question.content if negation < at <= negation + 2), None)
        for negation in negations
        if question.words[negation : negation + 2] != ["no", "of"]  # "the no. of medals"
    }
    ignored = [at for at in _unused(option) if at in negated and not question.may_narrow(at)]
    absent = [at for at in ignored if table.whereabouts(at) == "nowhere"]
    others = [question.typed([at]) for at in ignored if at not in absent]
    return [*(no_match(question.typed([at]), len(table.rows)) for at in absent), *_left_out(others)]


def _unmet(option: Option) -> list[str]:
    return [option.table.question.typed(sorted(demand.words)) for demand in option.unmet]


def _left_out(phrases: list[str]) -> list[Caveat]:
    message = f"“{'”, “'.join(dict.fromkeys(phrases))}” played no part in this answer."
    return [Caveat("condition_not_applied", message)] if phrases else []


def _other_meanings(option: Option) -> list[Caveat]:
    return [*_namesakes(option), *_repeats(option)]


def _repeats(option: Option) -> list[Caveat]:
    """ "How many drivers?" counts rows, and one driver may have several."""
    if option.step.kind != "count" or not option.step.columns:
        return []
    (column,), rows = option.step.columns, option.filter.rows
    different = sum(not rows.isdisjoint(column.cells[text]) for text in column.texts)
    is_the_noun = not column.named_by.isdisjoint(option.table.question.noun[-1:]) and column.fit >= 1
    is_a_value = any(test.column == column.label for test in option.filter.where)
    message = f"This counts {len(rows)} rows, which have {plural(different, 'different value')} in “{column.label}”."
    return [Caveat("uncertain_choice", message)] if is_the_noun and not is_a_value and different < len(rows) else []


def _namesakes(option: Option) -> list[Caveat]:
    """ "Sales" is as much "Sales 2024" as "Sales 2025"."""
    plan = option.plan
    compared = (test.column for test in option.filter.where if test.op not in ("is", "contains"))
    labels = {plan.measured, plan.order_by, plan.group_by, *plan.show, *compared}
    return [
        Caveat("uncertain_column", f"This goes by “{column.label}”. The question fits {first_few(others)} as well.")
        for column in option.table.columns
        if column.label in labels and (others := [f"“{other.label}”" for other in column.namesakes])
    ]


def _unused(option: Option) -> list[int]:
    """The words that are neither in the plan, nor a header, nor in a title over the table."""
    table = option.table
    explained = option.used.union(*(column.hinted_by for column in table.columns))
    return [at for at in table.question.content if at not in explained and "title" not in table.whereabouts(at)]
