"""Citation marks such as [1]. In the model's reply they number passages, and in an answer they number citations."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from doctally.answer import Answer, Citation
from doctally.llm.sources import Source
from doctally.text.words import keywords, sentence_ranges

SUPPORTED = 0.6  # the share of an unmarked sentence's words that a passage needs, to be cited for it
_ID = r"(?:(?:passages?|sources?|id|s)[ =:]*|\^)*(?!(?:19|20)\d\d\b)\d{1,6}"
_MARK = re.compile(rf"(?i) ?[\[【] ?{_ID}(?: ?(?:[,;–-]|and) ?{_ID})* ?[\]】]")
_OWN_MARK = re.compile(r" ?\[(\d+)\]")
_LEADING = r"(?:\[\d{1,3}\])++"
_UNDER_A_LIST = re.compile(rf"(?m)((?:^ *(?:•|\d+\.) [^\[\n]+\n)+)\n?({_LEADING})$")
_TIDYING = (
    (r"!\[[^\]\n]*\](?:\([^)\n]*\)|\[[^\]\n]*\])|(?i:</?(?:img|passage|question|answer)\b[^>]*>)", ""),
    (r"(?<=\d\])\((?:\w+:|//|#)[^)\n]*\)", ""),
    (r"\[([^\]\n]*)\]\((?:\w+:|//|#)[^)\n]*\)", r"\1"),
    (r"\*\*|(?m:^#+ )|(?m:^```\w*$)", ""),
    (r"(?m)^( *)[-*] ", r"\1• "),
    (rf"(?m)^([ •]*)({_LEADING}):? *(.*?\w.*?)(\.?)$", r"\1\3 \2\4"),  # "[1] Ann." means "Ann [1]."
)


class Claim(NamedTuple):
    """A sentence, and the passages that it cites."""

    text: str
    end: int
    sources: list[Source]


@dataclass
class Cited:
    text: str = ""
    citations: list[Citation] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    invented: list[int] = field(default_factory=list)


def resolved(reply: str, sources: Sequence[Source]) -> Cited:
    """Replace each mark by the numbers of the quotes that bear out its claim. A mark that names no passage goes."""
    bare, marks = _taken_apart(_plain(reply))
    spans = _sentences(bare)
    cited, done = Cited(claims=[Claim(bare[start:end], end, []) for start, end in spans]), 0
    for offset, numbers in marks if spans else []:
        claim = cited.claims[max(bisect_left(spans, (offset, 0)) - 1, 0)]
        clause = bare[max(done, claim.end - len(claim.text)) : offset]
        known = [sources[number - 1] for number in numbers if 0 < number <= len(sources)]
        quotes = [quote for source in known for quote in source.support(clause if keywords(clause) else claim.text)]
        cited.invented += [number for number in numbers if not 0 < number <= len(sources)]
        claim.sources.extend(known)
        for quote in quotes:
            if quote not in cited.citations:
                cited.citations.append(quote)
        shown = "".join(f"[{number}]" for number in sorted({cited.citations.index(quote) + 1 for quote in quotes}))
        cited.text += bare[done:offset] + (f" {shown}" if shown else "")
        done = offset
    cited.text = (cited.text + bare[done:]).strip()
    return cited


def with_marks_found(reply: str, sources: Sequence[Source]) -> str:
    """Mark each sentence with the passage that has most of its words, for a model that sets no marks itself."""
    text = _taken_apart(_plain(reply))[0]
    for start, end in reversed(_sentences(text)):
        shares = [source.share_of(text[start:end]) for source in sources]
        if max(shares) >= SUPPORTED:
            at = start + len(text[start:end].rstrip(".!?:。"))
            text = f"{text[:at]} [{shares.index(max(shares)) + 1}]{text[at:]}"
    return text


def settled(draft: str) -> str:
    """Return the part of a growing reply that is safe to show.

    That leaves out an ending that may yet become a mark, a link or a tag, and marks that will be moved.
    """
    draft = re.sub(rf"(?m)^([ •*-]*){_LEADING}:? *(?=.*\Z)", r"\1", draft)
    return re.sub(r"(?:!?\[[^\]\n]*\](?:\([^)\n]*)?)*(?:!?[\[【<][^\]】>\n]{0,80}|[!*#-]+)?\s*\Z", "", draft).rstrip()


def text_among(answer: Answer, citations: Sequence[Citation]) -> str:
    """Return an answer's text with its marks renumbered for a larger answer that has these citations."""

    def renumbered(mark: re.Match[str]) -> str:
        cited = answer.citations[int(mark[1]) - 1 : int(mark[1])]
        if not cited:
            return mark[0]  # a year
        return mark[0].replace(mark[1], str(citations.index(cited[0]) + 1)) if cited[0] in citations else ""

    return _OWN_MARK.sub(renumbered, answer.text) if answer.written_by else answer.text


def _plain(reply: str) -> str:
    for pattern, instead in _TIDYING:
        reply = re.sub(pattern, instead, reply)
    # Marks on a line of their own are for each line of the list above.
    return _UNDER_A_LIST.sub(lambda found: re.sub(r"(?m)(?<=\S)$", f" {found[2]}", found[1].rstrip()), reply.strip())


def _taken_apart(text: str) -> tuple[str, list[tuple[int, list[int]]]]:
    """Split a text into the text without marks, and the numbers that stood at each position in it."""
    bare, marks, done = "", dict[int, list[int]](), 0
    for mark in _MARK.finditer(text):
        bare += text[done : mark.start()]
        for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", mark[0]):
            between = range(int(first), int(last or first) + 1)
            marks.setdefault(len(bare), []).extend(between if 0 < len(between) < 20 else [int(first), int(last)])
        done = mark.end()
    return bare + text[done:], list(marks.items())


def _sentences(text: str) -> list[tuple[int, int]]:
    return [
        (line.start() + a, line.start() + b) for line in re.finditer(".+", text) for a, b in sentence_ranges(line[0])
    ]
