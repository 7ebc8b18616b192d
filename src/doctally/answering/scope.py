"""Files that a question names or describes."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from doctally.answering import versions
from doctally.errors import DoctallyError
from doctally.lookup import KeywordSearch
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.text.files import FILE_KINDS, SAME_KIND
from doctally.text.terms import line_of, terms
from doctally.text.words import STOP_WORDS, keywords

_LEAD_IN = r"(?:\b(?:in|from|of|within|inside|across|according to|and)\s+)?(?:the\s+)?(?:(?:file|document)\s+)?"
_DESCRIPTION = re.compile(r"(?i)\b(?:in|from|on|of|for|does|do|and|with|according to) the (?=((?:[\w-]+ ){1,3}[\w-]+))")
_ANY_PDF = re.compile(r"(?i)(?<![\w./-])[\w-]+\.pdf\b")
_SEASON_OR_QUARTER = rf"\b(?:{versions.SEASON}|[QH][1-4])(?: (?:19|20)\d\d)?\b"
_PERIOD = re.compile(_SEASON_OR_QUARTER, re.IGNORECASE)
_ENDS_A_PHRASE = re.compile(
    r"(?i)$|[?.,:]| (?:is|are|was|were|has|have|had|do|does|did|by|per|for|with|in|that|which|over|under)\b"
)
_IN_A_PERIOD = re.compile(
    rf"\b(?:in|during) (?:the )?({_SEASON_OR_QUARTER})(?={_ENDS_A_PHRASE.pattern.removeprefix('(?i)')})", re.IGNORECASE
)
_OF_AN_EVENT = re.compile(r"(?i)\b(?:start|beg[iau]n|end|finish|expir|due|open|clos|launch|complet|happen)\w* $")


class Description(NamedTuple):
    documents: list[Document]
    span: tuple[int, int]  # in the question, with its lead-in
    is_only_a_name: bool  # it says nothing of the items inside


def named_files(question: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """The question without the names of the library's files, and the files that it named."""
    # A pattern for each of a thousand files would take longer than the answer.
    folded = question.casefold()
    possible = sorted((name for name in names if _stem(name).casefold() in folded), key=len, reverse=True)
    if len(possible) > 1:  # so that each file of "in a.pdf, b.pdf and c.pdf" has a lead-in to leave with
        any_file = "|".join(map(mention_of, possible))
        question = re.sub(rf"(?i)({any_file}),\s*(?:and\s+)?(?={any_file})", r"\1 and ", question)
    named = []
    for name in possible:
        question, found = re.subn(f"(?i)({_LEAD_IN}){mention_of(name)}", _in_its_place, question)
        if found:
            named.append(name)
    return _tidied(question), named


def _tidied(question: str) -> str:
    return re.sub(r"\s+(?=[?.,])", "", " ".join(question.split())).lstrip(",: ")


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def mention_of(name: str) -> str:
    """Return a pattern for the file's name. A bare "plan" is a word, but "Project_Details" can only be the file."""
    stem = _stem(name)
    forms = [name, stem] if "_" in stem or stem.count("-") > 2 else [name]
    return rf"""["'“‘`]?(?<![\w.-])(?:{"|".join(map(re.escape, forms))})(?![\w-]|\.\w)["'”’`]?"""


def _in_its_place(mention: re.Match[str]) -> str:
    """Return what replaces a file's name: "in a.pdf" can go, while "Summarise a.pdf" needs an object."""
    return "the document" if mention[1].strip() in ("", "the") else ""


def narrow(question: str, named: Sequence[str], corpus: Corpus) -> Corpus:
    selected = {document.name: document for document in corpus.documents.values()}
    for name in named:
        if name not in selected:
            raise DoctallyError(f'The question names "{name}", which is not among the selected documents.')
    for name in _ANY_PDF.findall(question):
        # A document may itself speak of a file; any other name is a slip, and must not mean "all".
        passages = corpus.chunks(KeywordSearch(corpus).holding_all(keywords(name))).values()
        if not any(name.lower() in passage.text.lower() for passage in passages):
            raise DoctallyError(f'There is no document named "{name}" in the library.')
    return corpus.narrowed([selected[name] for name in named] or described(question, corpus) or [*selected.values()])


def described(question: str, corpus: Corpus) -> list[Document]:
    """The documents that "the Q1 report", "the 2025 invoice" or "in spring" means."""
    found = _descriptions(question, corpus) if len(corpus.documents) > 1 else []
    return list({document.id: document for one in found for document in one.documents}.values())


def without_description(question: str, corpus: Corpus) -> str:
    """Drop words such as "in the autumn review", which chose the document and are no condition on its items."""
    found = _descriptions(question, corpus)
    if len(found) != 1 or len(found[0].documents) != 1 or not found[0].is_only_a_name:
        return question
    start, end = found[0].span
    is_a_place = re.match(r"(?i)(?:in|from|during|according to) ", question[start:])
    return _tidied(question[:start] + question[end:]) if is_a_place else question


def _descriptions(question: str, corpus: Corpus) -> list[Description]:
    return _by_kind(question, corpus) or _by_period(question, corpus)


def _by_kind(question: str, corpus: Corpus) -> list[Description]:
    """Find the documents that a phrase such as "the Q1 report" means, by their names or else their first lines."""
    found = []
    for phrase in _DESCRIPTION.finditer(question):
        words = phrase[1].split()
        noun = next((at for at, word in enumerate(words) if at and "".join(terms(word)) in FILE_KINDS), None)
        if noun is None or any(word.lower() in STOP_WORDS for word in words[:noun]):
            continue
        marks, kinds = [*map(line_of, words[:noun])], SAME_KIND["".join(terms(words[noun]))]
        whole = {d: identity for d in corpus.documents if marks[0] in (identity := corpus.catalogue(d).identity)}
        for lines_read in (1, 2, None):
            identities = {d: "|".join(identity.split("|")[:lines_read]) for d, identity in whole.items()}
            fitting = [number for number, identity in identities.items() if all(mark in identity for mark in marks)]
            fitting = [n for n in fitting if any(f" {kind} " in whole[n] for kind in kinds)]
            if fitting:
                break
        else:
            return []  # one of those that the question speaks of is no file, so the others may be none either
        end = phrase.end() + len(" ".join(words[: noun + 1]))
        # Further down than its title, "travel policy" may be only the first of its sections.
        is_titled_so = lines_read is not None and len(corpus.documents) > 1
        is_a_name = is_titled_so or bool(_PERIOD.fullmatch(" ".join(words[:noun])))
        is_whole = bool(_ENDS_A_PHRASE.match(question, end))
        found.append(Description([corpus.documents[n] for n in fitting], (phrase.start(), end), is_a_name and is_whole))
    return found


def _by_period(question: str, corpus: Corpus) -> list[Description]:
    """Find the documents that "in spring" means, where each of a series is for one period."""
    found = _IN_A_PERIOD.search(question)
    if not found or len(_PERIOD.findall(question)) > 1 or _OF_AN_EVENT.search(question[: found.start()]):
        return []
    marks, asked = [*map(line_of, found[1].split())], set(terms(question.replace(found[0], "")))
    known = {number: sum(map(corpus.catalogue(number).has, asked)) for number in corpus.documents}
    meant: list[Document] = []
    for family in versions.families(corpus):
        titles = {
            one.id: f"{versions.name_of(one)} {corpus.catalogue(one.id).itself.heading}" for one in family.documents
        }
        of_the_period = [one for one in family.documents if all(mark in line_of(titles[one.id]) for mark in marks)]
        others = [corpus.catalogue(number) for number, title in titles.items() if marks[0] not in line_of(title)]
        is_a_series = others and all(map(_PERIOD.search, titles.values()))
        is_asked_about = max(known[number] for number in titles) == max(known.values())
        if is_a_series and is_asked_about and not any(one.blocks_with(marks[0].strip()) for one in others):
            meant += of_the_period
    return [Description(meant, found.span(), is_only_a_name=True)] if meant else []
