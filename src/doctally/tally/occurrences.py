"""How often a name or phrase is mentioned, and in which documents."""

import re
from typing import NamedTuple

from doctally.answer import Answer, Citation, Item, Table
from doctally.reading.blocks import FURNITURE
from doctally.store.corpus import Corpus
from doctally.text.words import UNSPACED, fold, plural, sentence_around

_MENTIONED = r"(?:mentioned|named|used|appears?|occurs?|come up|show up|referenced|referred to)"
_TIMES = re.compile(
    rf"(?i)how (?:often|many times) (?:is|are|was|were|does|do) (?P<phrase>.+?) {_MENTIONED}\b"
    r"|how (?:often|many times) (?:does|do) (?:the|this|these|it|they)(?: \w+)? (?:mention|say|use|name) (?P<object>.+)"
    r"|(?:how many|number of|count(?: the| all)?) (?:mentions|occurrences) (?:of|are there of) (?P<of>.+?)"
    r"(?: are there.*)?$"
)
_DOCUMENTS = re.compile(
    r"(?i)(?:which|what|how many|list(?: all)?(?: the)?)(?: of (?:the|my))? (?:documents?|files?|pdfs?)(?: that)? "
    r"(?P<negated>(?:do not|don['’]t|does not|doesn['’]t|never) )?"
    r"(?:mentions?|mentioning|names?|contains?|containing|refers? to|talks? about|discuss(?:es)?) (?P<phrase>.+)"
)


class OccurrenceQuestion(NamedTuple):
    phrase: str
    of_documents: bool
    negated: bool = False


def parse_occurrences(question: str) -> OccurrenceQuestion | None:
    found = _DOCUMENTS.search(question) or _TIMES.search(question)
    if not found:
        return None
    part = found.groupdict()
    typed = (part["phrase"] or part.get("object") or part.get("of") or "").rstrip("?. ")
    quoted = re.search(r"""["“‘](.+)["”’]|^'(.+)'""", typed)
    phrase = (
        quoted[1] or quoted[2]
        if quoted
        else re.sub(r"(?i)^the (?:(?:word|phrase|name|term) )?| in (?:total|all|the \w+)$", "", typed)
    )
    return (
        OccurrenceQuestion(phrase, "negated" in part, bool(part.get("negated"))) if re.search(r"\w", phrase) else None
    )


def count_occurrences(question: OccurrenceQuestion, corpus: Corpus) -> Answer:
    found = {document.name: _places(question.phrase, corpus, number) for number, document in corpus.documents.items()}
    if question.of_documents:
        items = [
            Item(name, fields={"Mentions": str(len(found[name]))}, evidence=found[name] or [_opening(corpus, number)])
            for number, name in zip(corpus.documents, found)
            if bool(found[name]) != question.negated
        ]
        how = "without" if question.negated else "with"
        text = f"{plural(len(items), 'document')} {how} “{question.phrase}”\n{'; '.join(item.name for item in items)}"
    else:
        items = [Item(citation.quote[:190], evidence=[citation]) for own in found.values() for citation in own]
        where = next(iter(found)) if len(found) == 1 else plural(len(found), "document")
        text = f"{plural(len(items), 'mention')} of “{question.phrase}” in {where}"
    answer = Answer("answered", text.strip(), "exhaustive", count=len(items), items=items, confidence=0.95)
    answer.counted = f"the very words “{question.phrase}” in any case, outside running headers and contents pages"
    answer.citations = [item.evidence[0] for item in items]
    if len(found) > 1:
        answer.table = Table(["Document", "Mentions"], [[name, len(own)] for name, own in found.items()])
    return answer


def _places(phrase: str, corpus: Corpus, document: int) -> list[Citation]:
    words = r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", fold(phrase).replace("’", "'"))))
    pattern = re.compile(rf"(?<![^\W{UNSPACED}]){words}(?![^\W{UNSPACED}])")
    return [
        corpus.cite(document, position, *sentence_around(block.text, *match.span()))
        for position, block in enumerate(corpus.blocks(document))
        if block.kind not in FURNITURE
        for match in pattern.finditer(fold(block.text).replace("’", "'"))
    ]


def _opening(corpus: Corpus, document: int) -> Citation:
    return corpus.cite(document, next(n for n, block in enumerate(corpus.blocks(document)) if block.text), 0, 120)
