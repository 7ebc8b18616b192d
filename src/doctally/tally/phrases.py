"""Series inside running text: enumerations in a sentence, and things known by their form."""

import re
from collections.abc import Iterator

from doctally.language import sentence_ranges
from doctally.reading.blocks import FURNITURE
from doctally.tally.members import Member, Series, Tree, series_at

MAX_WORDS = 12  # in one entry of an enumeration
_COUNTED = re.compile(r"(?:(?<=\s)|^)\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})\)\s|(?<=[:;,] )\d\.\s|(?<=\s)[●•▪]\s")
_OPENER = re.compile(
    r":\s|\s[–—]\s|\(|\b(?:including|includes?|such as|namely|like|are|were|comprising|comprises|consists? of"
    r"|from|between"
    r"|with|by|for|in|into|of|to|on|at)\s"
)
_PATTERNS = {
    "URL link website": re.compile(r"(?:https?://|www\.)[^\s|]+[\w/]"),
    "email address": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "defined term in quotation marks": re.compile(
        r"""(?<=[“"])[A-Z][\w -]{1,40}(?=[”"][^()]{0,80}\)|[”"] (?:means|shall mean))"""
    ),
}


def split_list(text: str) -> list[str]:
    """The entries of "a, b and c"; the text alone where it is no such list."""
    hidden = re.sub(r"\([^()]*\)", lambda found: "_" * len(found[0]), text.rstrip(" ."))
    separator = r";\s*(?:and |or )?" if ";" in hidden else r",(?! (?:Inc|Ltd|LLC|Jr)\b)\s+(?:and |or |& )?"
    cuts = [cut.span() for cut in re.finditer(separator, hidden)]
    tail = cuts[-1][1] if cuts else 0
    if not cuts or not re.search("and |or |& ", hidden[slice(*cuts[-1])]):
        cuts += [last.span() for last in re.compile(r" (?:and|or) ").finditer(hidden, tail)][-1:]
    edges = [0, *(edge for cut in cuts for edge in cut), len(hidden)]
    entries = [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2])]
    fits = all(entry and len(re.sub(r"\(.*?\)", "", entry).split()) <= MAX_WORDS for entry in entries)
    return entries if fits else [text]


def enumerations(tree: Tree) -> Iterator[Series]:
    for position, block in enumerate(tree.blocks):
        if block.kind in (*FURNITURE, "table", "reference", "heading"):
            continue
        counted = _counted(block.body) if block.kind != "row" else None
        for start, end in sentence_ranges(block.text):
            if found := _enumerated(block.text[start:end].rpartition(" | ")[2]):
                lead, names = found
                yield series_at(
                    tree, "phrases", [Member(tree, n, position, position + 1, lead, (start, end)) for n in names]
                )
        if counted:
            yield series_at(tree, "phrases", [Member(tree, n, position, position + 1, counted[0]) for n in counted[1]])
    for label, pattern in _PATTERNS.items():
        members = [
            Member(tree, found[0], position, position + 1, quote=sentence_around(block.text, *found.span()))
            for position, block in enumerate(tree.blocks)
            for found in pattern.finditer(block.text)
            if block.kind not in FURNITURE
        ]
        if members:
            yield Series("patterns", members, label=label)


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    touched = [(a, b) for a, b in sentence_ranges(text) if a < end and start < b] or [(0, len(text))]
    return touched[0][0], touched[-1][1]


def _counted(text: str) -> tuple[str, list[str]] | None:
    """ "…in three stages: (i) …; (ii) …"."""
    lead, *entries = _COUNTED.split(text)
    names = [
        re.sub(r"[;,.]?\s*(?:and|or)?\s*$", "", entry[: (sentence_ranges(entry) or [(0, 0)])[0][1]])
        for entry in entries
    ]
    return (lead[-200:], names) if len(names) > 1 and all(names) else None


def _enumerated(sentence: str) -> tuple[str, list[str]] | None:
    """The longest list in the sentence, and the words around it."""
    if len(sentence) > 1200 or not re.search(r",|;| and ", sentence):
        return None
    best: tuple[float, str, list[str]] | None = None
    for opener in _OPENER.finditer(sentence):
        rest = sentence[opener.end() :]
        rest = rest.partition(")")[0] if opener[0] == "(" else rest
        # The last entry ends where the sentence goes on.
        closed = re.match(
            r".*?,? (?:and|or) (?:the )?(?:[A-Z][\w&.'’/-]*(?: (?:of |for |the )*[A-Z(][\w&.'’/)-]*)*|[^,;:]+)", rest
        )
        for body in {rest, closed[0] if closed else rest}:
            names = [re.sub(r"^(?:the|a|an) ", "", name) for name in split_list(body)]
            capitals = sum(name[0].isupper() for name in names) / len(names) if all(names) else 0
            if len(names) < (2 if opener[0].strip() in (":", "namely") or capitals == 1 else 3):
                continue
            lengths = [len(name.split()) for name in names]
            fitness = len(names) + (capitals in (0, 1)) + (opener[0][0] == ":") - 0.2 * (max(lengths) - min(lengths))
            if best is None or fitness > best[0]:
                best = fitness, sentence.replace(body, " "), names
    return best and best[1:]
