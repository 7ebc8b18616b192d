"""Files that a question names."""

import re
from collections.abc import Sequence

from doctally.errors import DoctallyError
from doctally.store.corpus import Corpus

_LEAD_IN = r"(?:\b(?:in|from|of|within|inside|across|according to|and)\s+)?(?:the\s+)?(?:(?:file|document)\s+)?"
_ANY_PDF = re.compile(r"(?i)(?<![\w./-])[\w-]+\.pdf\b")


def named_files(question: str, names: Sequence[str]) -> tuple[str, list[str]]:
    """The question without the names of the library's files, and the files that it named."""
    named = []
    for name in sorted(names, key=len, reverse=True):
        stem = name.rpartition(".")[0] or name
        if stem.casefold() not in question.casefold():
            continue  # a pattern for each of a thousand files would take longer than the answer
        # A bare "plan" is a word, but "Project_Details" can only be the file.
        forms = [name, stem] if "_" in stem or stem.count("-") > 2 else [name]
        pattern = rf"""(?i)({_LEAD_IN})["'“‘`]?(?<![\w.-])(?:{"|".join(map(re.escape, forms))})(?![\w-]|\.\w)["'”’`]?"""
        question, found = re.subn(
            pattern, lambda match: "" if match[1].strip() not in ("", "the") else "the document", question
        )
        named += [name] * bool(found)
    return re.sub(r"\s+(?=[?.,])", "", " ".join(question.split())).lstrip(",: "), named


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
