"""Which of a document's labels some words mean."""

import re
from collections.abc import Iterable, Set

from doctally.text.terms import EDGE_WORDS, are_akin, terms

# Stricter than the synonyms of text/terms.py, which widen a search: a "Budget" says what it costs, not what was spent.
_SYNONYMS = {
    "lead": "lead leader led manager owner own head responsible charge run oversee",
    "place": "location located city place site town venue based",
    **EDGE_WORDS,
    "cost": "cost price budget",
    "purpose": "purpose objective goal aim",
    "revenue": "revenue sales turnover",
    "phone": "phone telephone tel mobile",
    "birth": "birth born birthday dob",
    "age": "age old",
    "car": "car vehicle make model",
}
SYNONYMS = {meaning: frozenset(terms(words)) for meaning, words in _SYNONYMS.items()}
# "Date of birth" and "Method of assessment" are asked for without them.
GENERAL = frozenset(terms("name date time number amount value figure method type kind"))
PRICES = frozenset(terms("cost price charge premium rent fee"))
ISSUER = "Issued by"
# The two sides of a bill: their labels, and the words by which a question speaks of them.
_PARTIES = {
    "customer": r"customer|client|buyer|recipient|(?:bill|billed|sold|invoiced?) (?:to|for)",
    "supplier": r"supplier|vendor|seller|issuer|sender|(?:issued|sent|billed) by",
}
PARTY_VERBS = {"customer": frozenset(terms("billed invoiced charged")), "supplier": frozenset(terms("issued sent"))}
_AFTER_THE_HEAD = re.compile(r"(?i) (?:of|per|for|in|at|on|to|by|from) .*|\(.*")
_SHORT_PERIOD = re.compile(r"(?i)\b(hour|week|month|quarter)(?:ly)?\b")
_IDLE = frozenset(terms("your our"))


def means(term: str, other: str) -> bool:
    """Whether two terms are the same word, have the same root, or are synonyms."""
    is_of_one_root = term.isalpha() and term[:4] == other[:4] and are_akin(term, other)
    return is_of_one_root or _is_same(term, other)


def party_of(words: str) -> str | None:
    """Return "customer" or "supplier" if the words name that side of a bill and nothing else."""
    return next((party for party, names in _PARTIES.items() if re.fullmatch(f"(?i)(?:{names})(?: name)?", words)), None)


def names_the_subject(label: str) -> bool:
    """Whether this label's value is the person whom the whole document is about."""
    return bool(
        re.fullmatch(r"(?i)(?:tenant|lessee|policyholder|insured|borrower|employee|applicant)(?: name)?", label)
    )


def labels_meant(words: str, labels: Iterable[str], own_nouns: Set[str] = frozenset()) -> list[str]:
    """Return the labels that fit the words best, among those that have all the words and are about nothing else.

    "Rent" may be the "Annual rent", but not the "Rent review date". `own_nouns` are the terms by which the document
    calls itself, which say nothing: an invoice's "date" is its "Invoice date".
    """
    fits = {label: fit for label in labels if (fit := _distance(words, label, own_nouns | _IDLE)) is not None}
    return [label for label, fit in fits.items() if fit == min(fits.values())]


def are_one_label(label: str, other: str) -> bool:
    """Whether two labels mean the same, as "End date" and "Expiry date" do, unlike "Annual rent" and "Monthly rent"."""
    return bool(labels_meant(label, [other]) and labels_meant(other, [label]))


def short_period_in(label: str) -> str:
    """Return "month" for "Monthly rent". Such an amount never shares a column with a yearly or a plain one."""
    return found[1].lower() if (found := _SHORT_PERIOD.search(label)) else ""


def head_of(label: str, idle: Set[str] = frozenset()) -> str:
    """Return the term that says what the value is: "rent" in "Rent per year" and in "Annual rent amount"."""
    telling = [term for term in terms(_AFTER_THE_HEAD.sub("", label)) if term not in idle and not term[0].isdigit()]
    return "".join(([term for term in telling if term not in GENERAL] or telling)[-1:])


def _distance(words: str, label: str, idle: Set[str]) -> float | None:
    """Rate how far a label is from the words. It is 0 for the same text, and None if the label cannot be meant."""
    if words.casefold() == label.casefold():
        return 0
    if party_of(words) and party_of(words) == party_of(label):
        return 0.1
    asked, in_label = set(terms(words)) - idle, set(terms(re.sub(r"\(.*?\)", "", label))) - idle
    telling = asked - GENERAL
    if not telling:
        return 0.1 if asked and asked == in_label else None
    if (
        asked & GENERAL and in_label & GENERAL and not asked & in_label & GENERAL
    ):  # an "Order date" is no "order number"
        return None
    is_about_it = in_label - GENERAL == telling or any(_is_same(term, head_of(label, idle)) for term in asked)
    if not is_about_it or not all(any(_is_same(term, other) for other in in_label) for term in telling):
        return None
    unasked = [term for term in in_label - GENERAL if not any(_is_same(term, other) for other in asked)]
    if unasked and telling - in_label:  # a synonym and a further word are too far off
        return None
    return 0.1 + len(unasked) + 1.5 * len(telling - in_label) + 0.2 * len((asked ^ in_label) & GENERAL)


def _is_same(term: str, other: str) -> bool:
    """Whether two terms are equal or synonyms. A shared root will not do here, as a "policyholder" is no "policy"."""
    return term == other or any({term, other} <= same for same in SYNONYMS.values())
