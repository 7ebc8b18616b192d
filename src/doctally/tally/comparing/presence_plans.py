"""The plan for a question about which documents have an item: "in both", "only in …", "at every meeting"."""

from collections.abc import Sequence

from doctally.question import PresenceQuestion
from doctally.records import Record
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.tally.comparing.attendance import EVERYBODY, LISTED_AS, attendance_in
from doctally.tally.comparing.binding import Planned, conditions_for, like_sets, noun_in
from doctally.tally.plan import FOUND_IN, MISSING_FROM, TIMES_FOUND, TIMES_MISSING, Condition, Plan, Source, Where
from doctally.tally.sources import sheets_for
from doctally.text.files import SAME_KIND
from doctally.text.terms import kind_of_noun, terms

_ANYBODY = set(terms("people person individual attendee participant anyone anybody everyone name"))
_MEMBERS = set(terms("member director trustee councillor commissioner board committee council"))
_ANYTHING = set(terms("item thing section clause part entry"))


def plan_for_presence(
    question: PresenceQuestion,
    documents: Sequence[Document],
    sides: tuple[Sequence[Document], Sequence[Document]],
    corpus: Corpus,
    last: Plan | None,
) -> Planned | None:
    """`sides` are the documents that must have an item, and those that must not. `last` is the plan that it follows."""
    noun, rest = noun_in(question.words)
    is_of_people = question.is_of_attendance or question.asks_who or kind_of_noun(noun) == "people"
    planned = _of_attendance(question, documents, corpus) if is_of_people else None
    if planned:
        rest = " ".join(planned.unbound)
        planned = planned._replace(unbound=())
    elif question.is_of_attendance:
        return None
    else:
        planned = _of_things(noun or "people" * question.asks_who, documents, corpus, last)
    if not planned:
        return None
    plan = planned.plan.changed(compare="presence", distinct=False)
    sheets = sheets_for(plan, corpus)
    if not {one.name for side in sides for one in side} <= {sheet.document for sheet in sheets}:
        return None
    where, unbound, is_by_wording = conditions_for(rest, sheets)
    shares_parts = sum(record.fields[TIMES_MISSING] == "0" for record in sheets[-1].set.records) > 1
    if plan.sets[0].take == "parts" and (unbound or is_by_wording or not shares_parts):
        return None  # "what is the fee in both?"
    counted = TIMES_MISSING if question.is_of_absence else TIMES_FOUND
    plan = plan.changed(where=(*_asked(question, counted, sides), *plan.where, *where))
    if question.rank:
        plan = plan.changed(
            order_by=counted, descending=question.rank != "fewest", limit=None if question.rank == "each" else 1
        )
    if question.is_of_one:
        if unbound or not where:
            return None
        plan = plan.changed(show=(counted,))
    return planned._replace(plan=plan, unbound=[*planned.unbound, *unbound])


def _asked(question: PresenceQuestion, counted: str, sides: tuple[Sequence[Document], Sequence[Document]]) -> Where:
    tests = [
        Condition(column=column, value=one.name)
        for column, side in zip((FOUND_IN, MISSING_FROM), sides)
        for one in side
    ]
    if question.times:
        op, times = question.times
        tests.insert(0, Condition(column=counted, op=op, value=str(times)))
    elif question.rank == "most":
        tests.append(Condition(column=counted, op=">=", value="1"))
    return tuple(tests)


def _of_things(noun: str, documents: Sequence[Document], corpus: Corpus, last: Plan | None) -> Planned | None:
    if not noun and last and not last.sets[0].take:
        noun = last.noun
    if noun and (" " in noun or _ANYTHING.isdisjoint(terms(noun))):
        return like_sets(noun, documents, corpus)
    sets = tuple(Source(id=corpus.catalogue(one.id).itself.id, take="parts") for one in documents)
    return Planned(Plan(sets=sets, noun=noun or "items")) if len(sets) == 2 else None


def _of_attendance(question: PresenceQuestion, documents: Sequence[Document], corpus: Corpus) -> Planned | None:
    """Plan over the lists of attendance. Words that name neither the people nor a list are left `unbound`."""
    catalogues = [corpus.catalogue(one.id) for one in documents]
    lists = {one: records for one in catalogues if (records := attendance_in(one).records)}
    if len(lists) < 2:
        return None
    groups, used = _groups_named(set(terms(question.words)) - _ANYBODY, list(lists.values()))
    noun, _ = noun_in(question.words)
    has_one_list = len({record.fields[LISTED_AS] for records in lists.values() for record in records}) == 1
    used |= _ANYBODY | (set(terms(noun)) if has_one_list and kind_of_noun(noun) == "people" else set())
    words = question.words.split()
    named = [at for at, word in enumerate(words) if terms(word) and set(terms(word)) <= used]
    if words and not (named or question.asks_who or question.is_of_one):
        return None  # "which meeting had the highest attendance?"
    plan = Plan(
        sets=tuple(Source(id=one.itself.id, take="attendance") for one in lists),
        where=(Condition(column=LISTED_AS, value=tuple(groups)),) if groups else (),
        noun=" ".join(words[named[0] : named[-1] + 1]) if named and noun else "people",
    )
    minutes = [one for one in catalogues if any(f" {kind} " in one.identity for kind in SAME_KIND["meet"])]
    rest = [
        word
        for at, word in enumerate(words)
        if not named or not named[0] <= at <= named[-1] or (terms(word) and at not in named)
    ]
    return Planned(plan, rest, left_out=[one.document.name for one in minutes if one not in lists])


def _groups_named(asked: set[str], lists: Sequence[Sequence[Record]]) -> tuple[list[str], set[str]]:
    """In each document, the lists whose titles have most of the words. "Staff" is closer than "Guests, and Staff"."""
    groups, used = dict[str, None](), set[str]()
    for records in lists:
        titles = {record.fields[LISTED_AS]: record.introduction for record in records}
        found = {title: asked & set(terms(f"{title} {header}")) for title, header in titles.items()}
        fits = {title: (len(words), "," not in title) for title, words in found.items() if words}
        for title in (title for title, fit in fits.items() if fit == max(fits.values())):
            groups[title] = None
            used |= found[title]
        if EVERYBODY in titles and asked & _MEMBERS:  # a list that says only "Present" or "Apologies" is of them
            groups[EVERYBODY] = None
            used |= asked & _MEMBERS
    return list(groups), used
