"""Files that a question names."""

import re
from collections.abc import Sequence

from doctally.errors import DoctallyError
from doctally.store.corpus import Corpus

_LEAD_IN = r"(?:\b(?:in|from|of|within|inside|across|according to|and)\s+)?(?:the\s+)?(?:(?:file|document)\s+)?"
_ANY_PDF = re.compile(r"(?i)(?<![\w./-])[\w-]+\.pdf\b")


def named_files(question: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """The question without the names of the library's files, and the files that it named."""
    # A pattern for each of a thousand files would take longer than the answer.
    possible = [name for name in sorted(names, key=len, reverse=True) if _stem(name).casefold() in question.casefold()]
    if len(possible) > 1:  # so that each file of "in a.pdf, b.pdf and c.pdf" has a lead-in to leave with
        any_file = "|".join(map(_mention, possible))
        question = re.sub(rf"(?i)({any_file}),\s*(?:and\s+)?(?={any_file})", r"\1 and ", question)
    named = []
    for name in possible:
        question, found = re.subn(f"(?i)({_LEAD_IN}){_mention(name)}", _in_its_place, question)
        if found:
            named.append(name)
    return re.sub(r"\s+(?=[?.,])", "", " ".join(question.split())).lstrip(",: "), named


def _stem(name: str) -> str:
    return name.rpartition(".")[0] or name


def _mention(name: str) -> str:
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
    return corpus.narrowed([selected[name] for name in named]) if named else corpus
