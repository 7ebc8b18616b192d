"""Files that a question names or describes."""

import re
from collections.abc import Sequence

from doctally.errors import DoctallyError
from doctally.store.corpus import Corpus
from doctally.store.records import Document
from doctally.text.files import FILE_KINDS, SAME_KIND
from doctally.text.terms import line_of, terms
from doctally.text.words import STOP_WORDS

_LEAD_IN = r"(?:\b(?:in|from|of|within|inside|across|according to|and)\s+)?(?:the\s+)?(?:(?:file|document)\s+)?"
_DESCRIPTION = re.compile(r"(?i)\b(?:in|from|on|of|for|does|do|and|with|according to) the (?=((?:[\w-]+ ){1,3}[\w-]+))")
_ANY_PDF = re.compile(r"(?i)(?<![\w./-])[\w-]+\.pdf\b")


def named_files(question: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """The question without the names of the library's files, and the files that it named."""
    # A pattern for each of a thousand files would take longer than the answer.
    possible = [name for name in sorted(names, key=len, reverse=True) if _stem(name).casefold() in question.casefold()]
    if len(possible) > 1:  # so that each file of "in a.pdf, b.pdf and c.pdf" has a lead-in to leave with
        any_file = "|".join(map(mention_of, possible))
        question = re.sub(rf"(?i)({any_file}),\s*(?:and\s+)?(?={any_file})", r"\1 and ", question)
    named = []
    for name in possible:
        question, found = re.subn(f"(?i)({_LEAD_IN}){mention_of(name)}", _in_its_place, question)
        if found:
            named.append(name)
    return re.sub(r"\s+(?=[?.,])", "", " ".join(question.split())).lstrip(",: "), named


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def mention_of(name: str) -> str:
    """A pattern. A bare "plan" is a word, but "Project_Details" can only be the file."""
    stem = _stem(name)
    forms = [name, stem] if "_" in stem or stem.count("-") > 2 else [name]
    return rf"""["'“‘`]?(?<![\w.-])(?:{"|".join(map(re.escape, forms))})(?![\w-]|\.\w)["'”’`]?"""


def _in_its_place(mention: re.Match[str]) -> str:
    """ "In a.pdf" can go, while "Summarise a.pdf" needs an object."""
    return "the document" if mention[1].strip() in ("", "the") else ""


def narrow(question: str, named: Sequence[str], corpus: Corpus) -> Corpus:
    selected = {document.name: document for document in corpus.documents.values()}
    for name in named:
        if name not in selected:
            raise DoctallyError(f'The question names "{name}", which is not among the selected documents.')
    for name in _ANY_PDF.findall(question):
        # A document may itself speak of a file; any other name is a slip, and must not mean "all".
        if not any(name.lower() in b.text.lower() for number in corpus.documents for b in corpus.blocks(number)):
            raise DoctallyError(f'There is no document named "{name}" in the library.')
    return corpus.narrowed([selected[name] for name in named] or described(question, corpus) or [*selected.values()])


def described(question: str, corpus: Corpus) -> list[Document]:
    """The documents that "the Q1 report" or "the 2025 invoice" means: by their names, or else by their first lines."""
    found: list[Document] = []
    for phrase in _DESCRIPTION.finditer(question) if len(corpus.documents) > 1 else ():
        words = phrase[1].split()
        noun = next((at for at, word in enumerate(words) if at and "".join(terms(word)) in FILE_KINDS), None)
        if noun is None or any(word.lower() in STOP_WORDS for word in words[:noun]):
            continue
        marks, kinds = [*map(line_of, words[:noun])], SAME_KIND["".join(terms(words[noun]))]
        for lines_read in (1, 2, None):
            identities = {d: "|".join(corpus.catalogue(d).identity.split("|")[:lines_read]) for d in corpus.documents}
            fitting = [number for number, identity in identities.items() if all(mark in identity for mark in marks)]
            fitting = [n for n in fitting if any(f" {kind} " in corpus.catalogue(n).identity for kind in kinds)]
            if fitting:
                found += [corpus.documents[number] for number in fitting]
                break
        else:
            return []  # one of those that the question speaks of is no file, so the others may be none either
    return list({document.id: document for document in found}.values())
