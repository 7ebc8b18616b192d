"""Questions whose things are the documents themselves: "How many invoices are over $500?"."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from doctally.question import PREPOSITIONS, Comparison, TallyQuestion, Word
from doctally.records import IN_A_SENTENCE, Record, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.tally import plan
from doctally.tally.cells import Sheet
from doctally.tally.conditions import contains
from doctally.tally.plan import Condition
from doctally.tally.planner.binding import Binding, Filter, as_typed, bound, condition_on, words_naming
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.computing import Steps, steps_for
from doctally.text.files import FILE_KINDS, FILE_NOUNS, SAME_KIND
from doctally.text.terms import is_plural, line_of, near, terms
from doctally.text.values import Value
from doctally.text.words import plural_of

_IDENTIFYING = re.compile(r" (?:name|titl|number|no|id|ref|refer|code|date) $")


@dataclass(eq=False)
class _AllDocuments(Sheet):
    """One record for each document, to see which columns they share."""

    sheets: dict[Record, Sheet] = field(default_factory=dict)

    def value(self, record: Record, column: str) -> Value:
        return self.sheets[record].value(record, column)


def naming_label(question: TallyQuestion, catalogue: Catalogue) -> str | None:
    """The "Project: …" line of a sheet that is about one project. "Invoice for: …" names something else."""
    if not catalogue.postings(question.head).is_own_label:
        return None
    wanted = [f" {question.head} {ending}" for ending in ("", "name ", "titl ")]
    naming = (label for label in catalogue.itself.columns if line_of(label) in wanted)
    return next(
        (label for label in naming if not is_plural(label) and label.split()[-1].lower() not in PREPOSITIONS), None
    )


def is_one_of_the_things(question: TallyQuestion, catalogue: Catalogue) -> bool:
    """Whether the document calls itself so: by its name, its title, or a line such as "Invoice number"."""
    if question.head in FILE_NOUNS or naming_label(question, catalogue):
        return True
    if question.head in FILE_KINDS and any(f" {noun} " in catalogue.identity for noun in SAME_KIND[question.head]):
        return True
    labels = map(line_of, catalogue.itself.columns) if catalogue.postings(question.head).is_own_label else ()
    return any(_IDENTIFYING.fullmatch(label.removeprefix(f" {question.head}")) for label in labels)


def sets_out_several(question: TallyQuestion, catalogue: Catalogue) -> bool:
    """A register of invoices is no invoice: its name, its title or one of its sets says that it has several."""
    several, label = plural_of(question.noun.split()[-1].lower()), f" {question.head} "
    called = re.findall(r"[a-z]+", f"{catalogue.document.name} {catalogue.itself.heading}".lower())
    if several in called and several != "minutes":
        return True
    matches = catalogue.postings(question.head).matches
    named = catalogue.sets([at for at, match in matches.items() if match in ("label", "title", "introduction")])
    return any(
        len(found.records) > 1
        and found.shape not in (*IN_A_SENTENCE, "fields", "values", "headers", "cells")
        and (line_of(found.label).startswith(label) or found.heading.lower().endswith(several))
        for found in named
    )


def document_candidates(question: TallyQuestion, catalogues: Sequence[Catalogue]) -> list[Candidate]:
    """One for each document, with the same conditions. None where they lack what is to be computed."""
    sheets = {one.itself.records[0]: Sheet(one.itself, one) for one in catalogues}
    commonest = Counter(label for sheet in sheets.values() for label in sheet.set.columns)
    styles = {label: style for sheet in sheets.values() for label, style in sheet.set.columns.items()}
    columns = {label: styles[label] for label, _ in commonest.most_common()}
    together = _AllDocuments(RecordSet("document", "", list(sheets), columns), catalogues[0], sheets=sheets)
    if (steps := _steps(question, together)) is None:
        return []
    bindings = [*_compared(question, together), *_worded(question, together)]
    matches = ["label" if word.role == "head" else "nowhere" for word in question.words]
    for binding in bindings:
        for at in binding.words | binding.naming:
            matches[at] = "filter on field"
    for at, word in enumerate(question.words):
        if matches[at] == "nowhere" and all(f" {word.term} " in one.identity for one in catalogues):
            matches[at] = "title"
    unapplied = {"condition not applied": float(len(question.comparisons) - sum(bool(b.comparison) for b in bindings))}
    candidates = []
    for sheet in sheets.values():
        passing = [one._replace(passed=bound(one.condition, one.match, sheet).passed) for one in bindings]
        name = {"name": label} if (label := naming_label(question, sheet.catalogue)) else {}
        is_distinct = bool(name) and not question.aggregate  # two invoices for one customer name one customer
        candidates.append(Candidate(sheet, Filter.of(passing, size=1), is_distinct, steps | name, matches, unapplied))
    return candidates


def _steps(question: TallyQuestion, together: Sheet) -> Steps | None:
    steps = steps_for(question.aggregate, together) if question.aggregate else {}
    if question.aggregate and not steps:  # "the largest invoice" and "the total of the invoices" go by their totals
        subject = set(terms(question.aggregate.subject))
        if subject <= {question.head, *near("cost")}:
            steps = steps_for(question.aggregate._replace(subject="total"), together)
    compute = steps.get("compute") if steps else None
    # The one amount in a whole document's text would be a guess.
    return None if steps and plan.AMOUNT in (steps.get("order_by"), compute and compute.column) else steps


def _compared(question: TallyQuestion, together: Sheet) -> Iterator[Binding]:
    for comparison in question.comparisons:
        if label := _column_for(comparison, question, together):
            test, naming = condition_on(label, comparison), words_naming(label, question)
            is_either = question.any_comparison
            yield Binding(test, comparison.about, frozenset(), frozenset(), frozenset(), naming, is_either, comparison)


def _column_for(comparison: Comparison, question: TallyQuestion, together: Sheet) -> str | None:
    """The one of its kind that the question names, or else a total, or else the only one."""
    if comparison.about == "spelling":
        return plan.NAME
    labels = [label for label, style in together.set.columns.items() if style.kind == comparison.about]
    if comparison.has_unit:
        labels = [label for label in labels if together.style(label).unit]
    naming = {
        label: [at for at in words_naming(label, question) if question.words[at].role != "head"] for label in labels
    }
    named = sorted((label for label in labels if naming[label]), key=lambda label: -len(naming[label]))
    totals = [label for label in labels if " total " in line_of(label)]
    return next(iter(named or totals[-1:] or (labels if len(labels) == 1 else [])), None)


def _worded(question: TallyQuestion, together: _AllDocuments) -> Iterator[Binding]:
    """Each longest phrase that is a field's value in some document, or else stands in some document's text."""
    words, start = question.words, 0
    free = [not word.idle and word.role != "head" and (word.role != "owner" or word.exact) for word in words]
    while start < len(words):
        end = next(
            (at for at in range(start, len(words)) if not free[at] or (at > start and words[at].joint)), len(words)
        )
        spans = (range(start, stop) for stop in range(end, start, -1))
        binding = next(filter(None, (_bound_phrase(question, span, together) for span in spans)), None)
        if binding:
            yield binding
            free = [is_free and at not in binding.naming for at, is_free in enumerate(free)]
        start = max(binding.words) + 1 if binding else start + 1


def _may_narrow(word: Word) -> bool:
    return word.exact or word.role in ("content", "modifier")


def _bound_phrase(question: TallyQuestion, span: range, together: _AllDocuments) -> Binding | None:
    first, typed, records = question.words[span[0]], as_typed(question, span), together.set.records
    naming = {label: words_naming(label, question) for label in together.set.columns}
    holding = [label for label in naming if any(contains(r.fields.get(label, "")[:80], typed) for r in records)]
    ticks = [label for label in naming if set(span) <= naming[label] and together.style(label).kind == "tick"]
    if ticks:
        condition = Condition(column=ticks[0], op="filled", negated=first.negated)
    elif holding:
        label = max(holding, key=lambda label: len(naming[label] - set(span)))
        condition = Condition(column=label, op="contains", value=typed, negated=first.negated)
    elif any(set(span) <= named for named in naming.values()) or not _may_narrow(first):
        return None  # it names a column, or says too little
    elif any(sheet.catalogue.blocks_with(line_of(typed).strip() or "-") for sheet in together.sheets.values()):
        condition = Condition(column=plan.TEXT, op="contains", value=typed, negated=first.negated)
    else:
        return None
    match = "text" if condition.column == plan.TEXT else "field"
    named = naming.get(condition.column, frozenset())
    return Binding(condition, match, frozenset(), frozenset(), frozenset(span), named, first.joint == "or")
