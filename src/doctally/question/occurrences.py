"""Questions on how often a name or phrase is mentioned, and in which documents."""

import re
from typing import NamedTuple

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
