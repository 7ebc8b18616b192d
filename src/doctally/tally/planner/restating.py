"""Questions about a field of like documents that do not name the documents as a tally would: "total rent by city"."""

import re
from dataclasses import replace

from doctally.question import TallyQuestion, parse_tally
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.grids import key_of
from doctally.tally.planner.document_fields import LikeDocuments
from doctally.tally.planner.documents import document_candidates
from doctally.text.files import FILE_KINDS, FILE_NOUNS, kinds_in
from doctally.text.labels import head_of, labels_meant
from doctally.text.terms import terms

_COMPUTATION = re.compile(
    r"(?i)(?:(?:what(?:['’]s| is| was| are)|show(?: me)?|give(?: me)?) )?(?:the )?"
    r"(?:(?P<sum>total|combined|average|mean|sum of)|(?P<top>highest|largest|biggest|lowest|smallest|earliest|latest))"
    r"(?: the)? (?P<rest>.+?)(?P<by> (?:by|per) \w+(?: \w+)?)?\W*"
)
_PREPOSITION = re.compile(r"(?i) (?:of|for|in|on|across|over|from) ")
_OF_THE_DOCUMENTS = re.compile(r"(?i) \w+ (?:all|these|the)(?: of)?(?: the| these| my| our)? (?P<noun>\w+)(?P<rest>.*)")


def of_like_documents(text: str, corpus: Corpus) -> tuple[TallyQuestion, Corpus] | None:
    """Reword the question as one about the documents, and return it with them.

    It is None unless their fields account for all of its words.
    """
    if len(corpus.documents) < 2 or not (found := _COMPUTATION.fullmatch(text)):
        return None
    rest = found["rest"]
    # The field's name may have a preposition of its own, as in "the cost of insurance of all the policies".
    for end in reversed([*(word.start() for word in _PREPOSITION.finditer(rest)), len(rest)]):
        if restated := _restated(found, rest[:end], rest[end:], corpus):
            return restated
    return None


def _restated(found: re.Match[str], field: str, tail: str, corpus: Corpus) -> tuple[TallyQuestion, Corpus] | None:
    named = _OF_THE_DOCUMENTS.fullmatch(tail)
    noun = named["noun"] if named and "".join(terms(named["noun"])) in FILE_KINDS | FILE_NOUNS else ""
    if noun and not _PREPOSITION.search(field):
        return None  # the planner understands that as it stands
    labelled = (corpus.documents_with(term, "own label") for term in terms(field))
    owners = [
        one for one in corpus.catalogues(corpus.documents_with_cells().union(*labelled)) if _has_field(one, field)
    ]
    if len(owners) < 2 or (not noun and _may_mean_something_else(found, field, owners, corpus)):
        return None
    conditions = named["rest"] if named and noun else tail
    if found["top"]:
        tally = parse_tally(f"Which documents{conditions} have the {found['top']} value?")
    else:
        tally = parse_tally(f"{found['sum']} value of all documents{conditions}{found['by'] or ''}")
    if not tally or not tally.aggregate or (found["top"] and found["by"]):
        return None
    kinds = set.intersection(*(kinds_in(one.identity) for one in owners))
    owning, catalogues = set(owners), map(corpus.catalogue, corpus.documents)
    things = [
        one for one in catalogues if one in owning or key_of(field) in one.cells or kinds & kinds_in(one.identity)
    ]
    subject = tally.aggregate.subject.replace("value", field)
    tally = replace(tally, noun=LikeDocuments(things).noun, aggregate=tally.aggregate._replace(subject=subject))
    is_called_so = not noun or "".join(terms(noun)) in FILE_NOUNS | kinds
    candidates = document_candidates(tally, things) if is_called_so else []
    if (
        not candidates
        or candidates[0].unused(tally)
        or any(one.match == "text" for one in candidates[0].filter.bindings)
    ):
        return None
    return tally, corpus.narrowed([one.document for one in things])


def _has_field(catalogue: Catalogue, words: str) -> bool:
    if not catalogue.cells and not any(catalogue.postings(term).is_own_label for term in terms(words)):
        return False
    return bool(labels_meant(words, catalogue.itself.columns))


def _may_mean_something_else(found: re.Match[str], field: str, owners: list[Catalogue], corpus: Corpus) -> bool:
    """Whether a table's column or a stated total may be meant instead. A saved table's column rules that out."""
    if any(labels_meant(field, [cell.column for cell in one.cells.values()]) for one in owners):
        return False
    label = LikeDocuments(owners).named(field) or ""
    is_stated = bool(found["sum"]) and not found["by"] and found["sum"].lower() in label.lower()
    return is_stated or bool(corpus.documents_with(head_of(field), "header"))
