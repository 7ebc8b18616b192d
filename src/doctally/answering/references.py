"""The documents that a question speaks of: "b.pdf", "Q2", "version 3", "the old policy", "the two reports"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from doctally.answering import versions
from doctally.answering.scope import mention_of
from doctally.store.catalogue import Catalogue
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.text.dates import MONTHS
from doctally.text.files import FILE_KINDS, FILE_NOUNS, SAME_KIND
from doctally.text.terms import line_of, terms
from doctally.text.words import STOP_WORDS

_AGES = {
    **dict.fromkeys(["old", "older", "previous", "earlier", "prior", "original", "first", "last"], -1),
    **dict.fromkeys(
        ["new", "newer", "newest", "latest", "current", "later", "second", "this", "revised", "updated", "amended"], 1
    ),
}
_PERIODS = frozenset(terms("quarter period month year week time"))
_ANY_KIND = FILE_NOUNS | _PERIODS | set(terms("version edition revision draft copy one list"))
_VERSION = r"(?:v|version |revision |rev |edition |draft )"
_MARK = (
    rf"(?:[QH][1-4]|FY ?\d{{2,4}}|{_VERSION}\d+(?:\.\d+)*|\d+(?:\.\d+)+|(?:19|20)\d\d"
    rf"|(?:\d\d? )?(?:{versions.MONTH})(?: \d\d?\b)?|(?<=the )(?:draft|final)"
    rf"|(?!fall)(?:{versions.SEASON})|(?:(?<=the )|(?<=in )|(?<=to )|(?<=and ))fall)"  # amounts fall too
)
_BY_MARK = re.compile(rf"(?i)\b(?:the )?(?P<marks>{_MARK}(?:,? {_MARK})*)\b(?:['’]s)?(?P<after>(?: [\w-]+){{0,3}})")
_BY_WORDS = re.compile(
    rf"""(?ix) \b(?: (?:the|these|those|our|my)\ (?:(?P<age>{"|".join(_AGES)})\b\ ? | (?P<two>two|2)\b\ ?)?
    | (?P<near>last|this)\b\ ? | (?P<bare>old|new)\b\ ? | (?=versions\b)
    | (?:(?<=both\ )|(?<=every\ )|(?<=all\ )|(?<=one\ )) (?!(?:\w+\ )?(?:meeting|minutes)) )
    (?:(?:year|quarter|month)['’]s\ )? (?P<after>(?:[\w-]+\ ?){{0,4}})"""
)
_ENDS_A_SIDE = re.compile(r"(?i)$|[?.,]|(?:and|but|to|vs|versus|with)\b")
_OPENS_A_SIDE = re.compile(r"(?i)(?:between|from|compare|› (?:and|to|vs\.?|versus|with)) $")


class Reference(NamedTuple):
    documents: list[Document]  # that it may mean
    age: int = 0  # -1 for "the old one", 1 for "the new one"


def with_references(text: str, corpus: Corpus) -> tuple[str, list[Reference]]:
    """The text with ‹0›, ‹1› … in their place. Words that fit no document stay as they are."""
    references: list[Reference] = []
    catalogues = [corpus.catalogue(number) for number in corpus.documents]
    text = re.sub("[‹›]", " ", text)

    def replaced(start: int, end: int, reference: Reference) -> str:
        references.append(reference)
        return f"{text[:start]}‹{len(references) - 1}›{text[end:]}"

    for document, pattern in _names_in(text, corpus):
        if found := re.search(f"(?i)(?:the )?(?:{pattern})", text):
            text = replaced(*found.span(), Reference([document]))
    for regex, resolve in ((_BY_MARK, _by_mark), (_BY_WORDS, _by_words)):
        start = 0
        while found := regex.search(text, start):
            if resolved := resolve(found, catalogues):
                text = replaced(found.start(), *resolved)
            start = found.start() + 1
    return text, references


def _names_in(text: str, corpus: Corpus) -> Iterator[tuple[Document, str]]:
    """Yield each document that the text may name, with a pattern for that name.

    "Leeds" means leeds.pdf only where another such name stands beside it.
    """
    documents = sorted(corpus.documents.values(), key=lambda one: -len(one.name))
    stems = [versions.name_of(one).casefold() for one in documents]
    bare = {stem for stem in stems if stem in text.casefold() and sum(stem in other for other in stems) == 1}
    for document, stem in zip(documents, stems):
        if stem in bare and len(bare) > 1:
            yield document, rf"{mention_of(document.name)}|\b{re.escape(stem)}\b"
        elif document.name.rpartition(".")[0].casefold() in text.casefold():
            yield document, mention_of(document.name)


def _kind_after(found: re.Match[str], catalogues: list[Catalogue]) -> tuple[int, list[Catalogue]] | None:
    """Where the words such as "travel policy" or "version" end, and the documents that are called so."""
    fitting, best = catalogues, None
    for word in re.finditer(r"[\w-]+", found["after"]):
        term, end = "".join(terms(word[0])), found.start("after") + word.end()
        if word[0].lower() in STOP_WORDS or word[0].lower() == "ones":
            break
        if term in _PERIODS and found["after"][: word.start()].strip():
            break  # "last quarter" is a document, while "the notice period" is something that one states
        called = [one for one in fitting if any(f" {kind} " in one.identity for kind in SAME_KIND.get(term, [term]))]
        if term in _ANY_KIND or (term in FILE_KINDS and (called or len(fitting) == 2)):
            fitting = fitting if term in _ANY_KIND else called or fitting
            best = end, fitting
        elif fitting := [one for one in fitting if line_of(word[0]) in one.identity]:
            is_the_name = any(
                line_of(found.string[found.start("after") : end]) in line_of(versions.name_of(one.document))
                for one in fitting
            )
            best = (end, fitting) if is_the_name and not word[0].endswith("s") and len(fitting) > 1 else best
        else:
            break
    return best


def _by_mark(found: re.Match[str], catalogues: list[Catalogue]) -> tuple[int, Reference] | None:
    kind = _kind_after(found, catalogues)
    end, fitting = kind or (found.start("after"), catalogues)
    for mark in re.findall(rf"(?i){_MARK}|draft|final|fall", found["marks"]):
        tests = (_is_in_name, _is_in_opening, _is_its_date)
        fitting = next(filter(None, ([one for one in fitting if test(mark, one)] for test in tests)), [])
    is_telling = fitting and (kind or len(fitting) < len(catalogues))
    return (end, Reference([one.document for one in fitting])) if is_telling else None


def _is_in_name(mark: str, catalogue: Catalogue) -> bool:
    return line_of(mark) in line_of(versions.name_of(catalogue.document))


def _is_in_opening(mark: str, catalogue: Catalogue) -> bool:
    return line_of(mark) in catalogue.identity


def _is_its_date(mark: str, catalogue: Catalogue) -> bool:
    """Whether the mark is the document's date, or its version."""
    if version := re.fullmatch(rf"(?i){_VERSION}([\d.]+)", mark):
        return versions.version_of(catalogue) == versions.numbered(version[1])
    day = versions.day_of(catalogue)
    if not day or not day.month:
        return bool(day) and mark == str(day)
    month = MONTHS[day.month - 1].lower()
    return mark.lower() in (str(day.year), month, month[:3], f"q{(day.month + 2) // 3}")


def _by_words(found: re.Match[str], catalogues: list[Catalogue]) -> tuple[int, Reference] | None:
    age = _AGES.get((found["age"] or found["near"] or found["bare"] or "").lower(), 0)
    text, kind = found.string, _kind_after(found, catalogues)
    if kind and not (found["bare"] and text[: kind[0]].endswith("s")):  # "new policies" are things
        return kind[0], Reference([one.document for one in kind[1]], age)
    # Without a noun: "the two", "the second", "between old and new".
    is_a_side = found["age"] or found["two"] or (found["bare"] and _OPENS_A_SIDE.search(text[: found.start()]))
    if is_a_side and _ENDS_A_SIDE.match(text[found.start("after") :]):
        return len(text[: found.start("after")].rstrip()), Reference([one.document for one in catalogues], age)
    return None
