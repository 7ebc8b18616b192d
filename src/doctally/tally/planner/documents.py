"""Questions whose things are the documents themselves: "How many invoices are over $500?"."""

import re
from collections.abc import Container, Iterator, Sequence

from doctally.question import PREPOSITIONS, Comparison, TallyQuestion, Word
from doctally.records import IN_A_SENTENCE, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.tally import plan
from doctally.tally.conditions import contains
from doctally.tally.plan import Condition
from doctally.tally.planner.binding import Binding, Filter, as_typed, bound, condition_on, words_naming
from doctally.tally.planner.candidates import Candidate
from doctally.tally.planner.computing import Steps
from doctally.tally.planner.document_fields import LikeDocuments
from doctally.text.files import FILE_KINDS, FILE_NOUNS, SAME_KIND, kinds_in
from doctally.text.labels import PARTY_VERBS, head_of, party_of
from doctally.text.terms import is_plural, line_of, terms
from doctally.text.words import plural_of, singular_of

_IDENTIFYING = re.compile(r" (?:name|titl|number|no|id|ref|refer|code|date) $")
_OF_ANY_PRICE = frozenset(terms("pay cost worth"))  # "which tenant pays the most rent"


def naming_label(question: TallyQuestion, catalogue: Catalogue) -> str | None:
    """The "Project: …" line of a sheet that is about one project. "Invoice for: …" names a customer."""
    party = _party_asked_for(question)
    if not (party or catalogue.postings(question.head).is_own_label or catalogue.cells):
        return None
    wanted = [f" {question.head} {ending}" for ending in ("", "name ", "titl ")]
    labels = [label for label in catalogue.itself.columns if not is_plural(label)]
    naming = [one for one in labels if line_of(one) in wanted and one.split()[-1].lower() not in PREPOSITIONS]
    return next(iter(naming or [label for label in labels if party and party_of(label) == party]), None)


def _party_asked_for(question: TallyQuestion) -> str | None:
    """ "Which customers" and "which companies issued" each ask for one side of a bill."""
    by_verb = (party for party, verbs in PARTY_VERBS.items() if verbs.intersection(_verbs_of(question)))
    noun = singular_of(question.noun.split()[-1].lower())
    return party_of(noun) or (next(by_verb, None) if question.kind == "organizations" else None)


def _verbs_of(question: TallyQuestion) -> set[str]:
    return {word.term for word in question.words if word.role in ("verb", "state")}


def is_one_of_the_things(question: TallyQuestion, catalogue: Catalogue) -> bool:
    """Whether the document calls itself so: by its name, its title, or a line such as "Invoice number"."""
    if question.head in FILE_NOUNS or naming_label(question, catalogue):
        return True
    if question.head in FILE_KINDS and any(f" {noun} " in catalogue.identity for noun in SAME_KIND[question.head]):
        return True
    if question.head in FILE_KINDS and _is_in_the_table_meant(question, catalogue):
        return True
    labels = map(line_of, catalogue.itself.columns) if catalogue.postings(question.head).is_own_label else ()
    return any(_IDENTIFYING.fullmatch(label.removeprefix(f" {question.head}")) for label in labels)


def documents_that_are_things(question: TallyQuestion, corpus: Corpus) -> list[Catalogue]:
    """A noun that is no kind of file or party can only be a document's label, or a column of its cells."""
    possible: Container[int] = corpus.documents
    if question.head not in FILE_NOUNS | FILE_KINDS and not _party_asked_for(question):
        possible = corpus.documents_with(question.head, "own label") | corpus.documents_with_cells()
    return [one for one in corpus.catalogues(possible) if is_one_of_the_things(question, one)]


def is_such_a_document(question: TallyQuestion, catalogue: Catalogue) -> bool:
    is_a_register = question.head not in FILE_NOUNS and _is_called_a_register(question, catalogue)
    return is_one_of_the_things(question, catalogue) and not is_a_register


def _is_in_the_table_meant(question: TallyQuestion, catalogue: Catalogue) -> bool:
    """Whether it has a saved table's cell for the question, and does not call itself something else."""
    asked = set(terms(question.text))
    has_value = any(cell.text and head_of(cell.column) in asked for cell in catalogue.cells.values())
    return has_value and not kinds_in(catalogue.identity)


def _is_called_a_register(question: TallyQuestion, catalogue: Catalogue) -> bool:
    several = plural_of(question.noun.split()[-1].lower())
    called = re.findall(r"[a-z]+", f"{catalogue.document.name} {catalogue.itself.heading}".lower())
    return several in called and several != "minutes"


def sets_out_several(question: TallyQuestion, catalogue: Catalogue) -> bool:
    """A register of invoices is no invoice: its name, its title or one of its sets says that it has several."""
    several, label = plural_of(question.noun.split()[-1].lower()), f" {question.head} "
    if _is_called_a_register(question, catalogue):
        return True
    matches, is_named = catalogue.postings(question.head).matches, naming_label(question, catalogue)
    places = catalogue.as_read.field_places
    naming_places = [place for field, place in places.items() if field == is_named or line_of(field).startswith(label)]
    if any(catalogue.block(place.block).kind == "table" for place in naming_places):
        return False  # the first row of its form was read as a header, and names no column
    named = catalogue.sets([at for at, match in matches.items() if match in ("label", "title", "introduction")])

    def is_labelled_so(found: RecordSet) -> bool:
        """Beside the line that names its one tenant, the clauses that start with "Tenant" are no tenants."""
        set_label = line_of(found.label)
        is_exact = set_label == label or _IDENTIFYING.fullmatch(set_label.removeprefix(label[:-1]))
        differ = len({record.key for record in found.records}) > 1
        return set_label.startswith(label) and bool(not is_named or (is_exact and differ))

    return any(
        len(found.records) > 1
        and found.shape not in (*IN_A_SENTENCE, "fields", "values", "headers", "cells")
        and (is_labelled_so(found) or found.heading.lower().endswith(several))
        for found in named
    )


def document_candidates(question: TallyQuestion, catalogues: Sequence[Catalogue]) -> list[Candidate]:
    """Return a candidate for each document, all with the same conditions, or none if they lack what is computed."""
    together, names = LikeDocuments(catalogues), [naming_label(question, one) for one in catalogues]
    aggregate = question.aggregate
    if aggregate and len(catalogues) < 2:
        return []
    if (steps := together.steps_for(aggregate, names[0]) if aggregate else {}) is None:
        return []
    bindings = [*_compared(question, together), *_worded(question, together)]
    together.align([*_columns_in(steps), *(one.condition.column for one in bindings)])
    matches = _matches(question, bindings, names[0], catalogues)
    is_guessed = any(one.match == "amount" and not one.naming for one in bindings)
    if is_guessed and any(
        word.role == "content" and match == "nowhere" for word, match in zip(question.words, matches)
    ):
        return []  # "a floor area over 500" is not about the rent
    unapplied = {"condition not applied": float(len(question.comparisons) - sum(bool(b.comparison) for b in bindings))}
    candidates = []
    for sheet, label in zip(together.sheets, names):
        passing = [one._replace(passed=bound(one.condition, one.match, sheet).passed) for one in bindings]
        name = {"name": label} if label else {}
        is_distinct = bool(name) and not aggregate  # two invoices for one customer name one customer
        candidates.append(Candidate(sheet, Filter.of(passing, size=1), is_distinct, steps | name, matches, unapplied))
    return candidates


def _columns_in(steps: Steps) -> list[str]:
    compute = steps.get("compute")
    named = [steps.get("group_by"), steps.get("order_by"), compute and compute.column, *steps.get("show", ())]
    return [*filter(None, named)]


def _matches(
    question: TallyQuestion, bindings: Sequence[Binding], naming: str | None, catalogues: Sequence[Catalogue]
) -> list[str]:
    """For each of the question's words, what accounts for it."""
    matches = ["label" if word.role == "head" else "nowhere" for word in question.words]
    for binding in bindings:
        for at in binding.words | binding.naming:
            matches[at] = "filter on field"
    implied = set(PARTY_VERBS.get(party_of(naming or "") or "", ()))
    implied |= _OF_ANY_PRICE if question.aggregate or question.comparisons else set()
    for at, word in enumerate(question.words):
        is_said_of_all = word.term in implied or all(f" {word.term} " in one.identity for one in catalogues)
        if matches[at] == "nowhere" and is_said_of_all:
            matches[at] = "title"
    return matches


def _naming(label: str, question: TallyQuestion) -> frozenset[int]:
    """The words that speak of a field. The noun does not: every label of an invoice may start with "Invoice"."""
    verbs = PARTY_VERBS.get(party_of(label) or "", ())
    by_party = (at for at, word in enumerate(question.words) if word.term in verbs and word.role != "document")
    return frozenset(at for at in (*words_naming(label, question), *by_party) if question.words[at].role != "head")


def _closest(labels: Sequence[str], question: TallyQuestion, apart_from: range = range(0)) -> str:
    """The one that most of the question's words name, the very words first, and that says least else."""

    def fit(label: str) -> tuple[int, int, int]:
        naming = {question.words[at].term for at in _naming(label, question) if at not in apart_from}
        label_terms = set(terms(label))
        return len(naming), len(naming & label_terms), -len(label_terms - naming) if naming else 0

    return max(labels, key=fit)


def _compared(question: TallyQuestion, together: LikeDocuments) -> Iterator[Binding]:
    for comparison in question.comparisons:
        if label := _column_for(comparison, question, together):
            test, naming = condition_on(label, comparison), words_naming(label, question)
            is_either = question.any_comparison
            yield Binding(test, comparison.about, frozenset(), frozenset(), frozenset(), naming, is_either, comparison)


def _column_for(comparison: Comparison, question: TallyQuestion, together: LikeDocuments) -> str | None:
    """The one of its kind that the question names, or else the documents' price or date, or else the only one."""
    if comparison.about == "spelling":
        return plan.NAME
    labels = [one for one in together.labels(comparison.about) if together.has_unit(one) or not comparison.has_unit]
    if comparison.about == "date" and comparison.edge and (edge := together.date(comparison.edge)):
        return edge
    if named := [label for label in labels if _naming(label, question)]:
        return _closest(named, question)
    usual = together.price() if comparison.about == "amount" else together.date()
    return usual if usual in labels else labels[0] if len(labels) == 1 else None


def _worded(question: TallyQuestion, together: LikeDocuments) -> Iterator[Binding]:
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


def _bound_phrase(question: TallyQuestion, span: range, together: LikeDocuments) -> Binding | None:
    first, typed = question.words[span[0]], as_typed(question, span)
    naming = {label: _naming(label, question) for label in together.labels()}
    holding = [label for label in naming if any(contains(value[:80], typed) for value in together.values(label))]
    ticks = [label for label in together.labels("tick") if set(span) <= naming[label]]
    if ticks:
        condition = Condition(column=_closest(ticks, question), op="filled", negated=first.negated)
    elif holding:
        label = _closest(sorted(holding, key=lambda one: not _is_a_whole_value(typed, one, together)), question, span)
        condition = Condition(column=label, op="contains", value=typed, negated=first.negated)
    elif filled := _had_or_lacked(question, span, together):
        condition = Condition(column=filled, op="filled", negated=first.negated)
    elif any(set(span) <= named for named in naming.values()) or not _may_narrow(first):
        return None  # it names a column, or says too little
    elif any(sheet.catalogue.blocks_with(line_of(typed).strip() or "-") for sheet in together.sheets):
        condition = Condition(column=plan.TEXT, op="contains", value=typed, negated=first.negated)
    else:
        return None
    match = "text" if condition.column == plan.TEXT else "field"
    named = naming.get(condition.column, frozenset())
    return Binding(condition, match, frozenset(), frozenset(), frozenset(span), named, first.joint == "or")


def _is_a_whole_value(typed: str, label: str, together: LikeDocuments) -> bool:
    """ "York" is a city, rather than a part of "4 York Road"."""
    return line_of(typed) in map(line_of, together.values(label))


def _had_or_lacked(question: TallyQuestion, span: range, together: LikeDocuments) -> str | None:
    """The field in "which leases have no deposit", where the question says nothing more of it."""
    is_all = {at for at, word in enumerate(question.words) if word in question.telling} == set(span)
    first = question.words[span[0]]
    is_had = (first.role == "content" or first.negated) and not question.comparisons
    return together.named(as_typed(question, span)) if is_all and is_had else None
