"""Series inside running text: enumerations in a sentence or a cell, and things known by their form."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from doctally.reading import cues
from doctally.reading.blocks import FURNITURE, table_of
from doctally.records.members import TICKED, Member, Series, members_until_next, series_at, yes_or_no
from doctally.records.merging import Key
from doctally.records.model import Shape
from doctally.records.naming import cut
from doctally.records.siblings import Run
from doctally.records.tree import ASIDES, Tree
from doctally.text.dates import month_of
from doctally.text.terms import terms
from doctally.text.ticks import options_in
from doctally.text.words import STOP_WORDS, sentence_around, sentence_ranges

MAX_WORDS = 12  # in one entry of a list with commas
MAX_SENTENCE = 1500  # characters
MAX_QUESTION = 250
_MARK = re.compile(
    rf"(?:(?<=\s)|^)(?:\(?(?:\d{{1,2}}|[a-h]|[ivx]{{1,4}})\)|(?:\d|[ivx]{{1,4}})\.(?= [A-Z])|[{cues.BULLETS}])\s"
)
_ANNOUNCING = re.compile(
    r":\s|\s[–—]\s|\((?:e\.g\.,? |i\.e\.,? )?"
    r"|\b(?:including|includes?|such as|namely|like|are|were|comprising|comprises?|consists? of|e\.g\.,?)\s"
)
_PREPOSITION = re.compile(r"\b(?:from|between|with|by|for|in|into|of|to|on|at|is|was)\s")
_CAPITALISED = r"(?:(?:[A-Z]\.)+|[^\W\d_a-z][\w&'’/+#*-]*(?:\.\w+)*)"
_FURTHER_WORD = rf" (?:(?:of|for|de|van|von|der|the|&) )*(?:{_CAPITALISED}|\d[\w.]*\b)"
_REMARK = r",? Jr\.| \[[^\]]*\]| \([^()]*\)"
_PROPER = rf"{_CAPITALISED}(?:{_FURTHER_WORD})*(?:{_REMARK})*"
_PROPER_LIST = re.compile(rf"{_PROPER}(?:(?:[,;] (?:and |or )?| and | or )(?:the )?{_PROPER})+")
_NUMBERED_NOUN = re.compile(r"\b[^\W\d]{3,} #?(?:\d{1,3}(?:\.\d+)*|[A-Z]|[IVX]+)\b(?![.,]\d)")
_NAME_BEFORE = rf"(?<=[a-z,:] )(?:(?!The |An? ){_CAPITALISED} ){{1,4}}"
_COMPOUNDS = {
    "with a number": [_NUMBERED_NOUN],
    "with a name": [re.compile(rf"{_NAME_BEFORE}{noun}\b(?<!s)") for noun in ("[a-z]{3,}", "[A-Z][a-z]{2,}")],
}
PATTERNS = {
    "URL link website": re.compile(r"(?:https?://|www\.)[^\s|]+[\w/]"),
    "email address": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "defined term definition": re.compile(
        r"""(?<=[“"])[A-Z][\w -]{1,40}(?=[”"][^()]{0,80}\)|[”"](?: or [“"][^”"]+[”"])? (?:means|shall|includes|has))"""
    ),
}


def split_list(text: str) -> list[str]:
    """Split "a, b and c" into its entries. A text that is no such list is returned as the only entry."""
    hidden = re.sub(r"\([^()]*\)", lambda found: "_" * len(found[0]), text.rstrip(" ."))
    separator = r";\s*(?:and |or )?" if ";" in hidden else r",(?! (?:Inc|Ltd|LLC|Jr)\b|\d)\s*(?:and |or |& )?"
    cuts = [cut.span() for cut in re.finditer(separator, hidden)]
    tail = cuts[-1][1] if cuts else 0
    if not cuts or not re.search("and |or |& ", hidden[slice(*cuts[-1])]):
        cuts += [last.span() for last in re.compile(r" (?:and|or) ").finditer(hidden, tail)][-1:]
    edges = [0, *(edge for cut in cuts for edge in cut), len(hidden)]
    entries = [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2])]
    entries = [entry for entry in entries if entry not in ("", "etc", "etc.", "e.g.", "i.e.")]
    longest = MAX_WORDS * (3 if ";" in hidden else 1)
    return entries if entries and all(len(re.sub(r"\(.*?\)", "", e).split()) <= longest for e in entries) else [text]


def enumerations(tree: Tree) -> Iterator[Run]:
    for position, block in enumerate(tree.blocks):
        if block.kind in (*FURNITURE, "table", "reference"):
            continue
        in_table = block.kind == "row" and block.cells
        headers = table_of(tree.blocks, block).cells if in_table else [""]
        for header, text in zip(headers, block.cells if in_table else [block.body]):
            row_name = block.cells[0][:80] if in_table and text != block.cells[0] else ""
            for shape, lead, names, sentence in _lists_in(text):
                start = block.text.find(sentence)
                quote = (start, start + len(sentence)) if start >= 0 else None
                introduction = f"{row_name} {header} {lead}".strip()
                members = [
                    Member(tree, cut(name), position, position + 1, introduction, quote, described=False)
                    for name in names
                ]
                yield Run(series_at(shape, members), (shape, header) if header and shape == "items" else None)


def _lists_in(text: str) -> Iterator[tuple[Shape, str, list[str], str]]:
    """Yield each list in a text: its shape, the words around it, its entries and the text that holds it."""
    lead, *entries = _MARK.split(text)
    names = [re.sub(r"[;,.]?\s*(?:\band|\bor)?\s*$", "", e[: (sentence_ranges(e) or [(0, 0)])[0][1]]) for e in entries]
    if len(names) > 1 and all(names):
        yield "items", lead[-200:], names, text
    for start, end in sentence_ranges(text) if re.search(r"[,;]| and ", text) else []:
        if len(sentence := text[start:end]) > MAX_SENTENCE:
            continue
        seen = []
        for shape, body, names in [*_proper_lists(sentence), *_announced_lists(sentence)]:
            if names not in seen:
                seen.append(names)
                before, _, after = sentence.partition(body)
                yield shape, before.strip() if before.rstrip().endswith(":") else before + after, names, sentence


def _proper_lists(sentence: str) -> Iterator[tuple[Shape, str, list[str]]]:
    """Yield lists such as "Leeds, York and the Isle of Man", whose capitals show where they start and end."""
    for found in _PROPER_LIST.finditer(sentence):
        names = [name for name in _entries(found[0]) if name.lower() not in STOP_WORDS]
        if len(names) > 2 or (len(names) == 2 and " and " in found[0]):
            yield "names", found[0], names


def _announced_lists(sentence: str) -> Iterator[tuple[Shape, str, list[str]]]:
    """Yield the lists after a colon or a word such as "including", and the most regular one after a preposition."""
    for opener in _ANNOUNCING.finditer(sentence):
        rest = sentence[opener.end() :].partition(")")[0] if opener[0][0] == "(" else sentence[opener.end() :]
        body = _up_to_last_entry(rest)
        if len(names := _entries(body)) > (1 if opener[0][0] == ":" or " and " in body else 2):
            yield "phrases", body, names
    bodies = [_up_to_last_entry(sentence[opener.end() :]) for opener in _PREPOSITION.finditer(sentence)]
    lists = [(body, names) for body in bodies if len(names := _entries(body)) > 2 and re.search(" (and|or) ", body)]
    if lists:
        yield "phrases", *max(lists, key=lambda found: _regularity(found[1]))


def _up_to_last_entry(text: str) -> str:
    closed = None if ";" in text else re.match(r"[^,]+(?:,[^,]+?)+?(?:,? and|,? or) [^,;:]+", text)
    return closed[0] if closed else text


def _entries(body: str) -> list[str]:
    return [re.sub(r"^(?:the|an?|e\.g\.|i\.e\.) ", "", name) for name in split_list(body) if name]


def _regularity(names: list[str]) -> float:
    lengths = [len(name.split()) for name in names]
    return len(names) - 0.3 * (max(lengths) - min(lengths))


def patterns(tree: Tree) -> Iterator[Series]:
    for label, pattern in PATTERNS.items():
        if members := list(_matches(tree, pattern)):
            yield Series("patterns", members, label)


def questions(tree: Tree) -> Iterator[Series]:
    texts = ((position, block.text) for position, block in enumerate(tree.blocks) if block.kind not in ASIDES)
    asked = [position for position, text in texts if text.endswith("?") and len(text) < MAX_QUESTION]
    if len(asked) > 1:
        yield series_at("questions", members_until_next(tree, asked), "question")


def compounds(tree: Tree) -> Iterator[Series]:
    """Yield names that share a noun: "the Challenge grant" is among the grants, and "Task 2" among the tasks."""
    for selection, forms in _COMPOUNDS.items():
        by_noun: dict[str, dict[Key, list[Member]]] = defaultdict(dict)
        for member in sorted((one for form in forms for one in _matches(tree, form)), key=lambda one: one.block):
            noun = member.name.split()[0 if selection == "with a number" else -1]
            if len(stems := terms(noun)) == 1 and not month_of(noun):
                by_noun[stems[0]].setdefault(member.key, []).append(member)
        for term, by_name in by_noun.items():
            if len(by_name) > 1:
                members = [
                    _with_its_title(uses) if selection == "with a number" else uses[0] for uses in by_name.values()
                ]
                members.sort(key=lambda member: member.block)
                yield replace(series_at("compounds", members, selection=selection), noun=term)


def _with_its_title(uses: list[Member]) -> Member:
    """Name "Session 2" in full, as "Session 2: Floods", if some line sets it out that way."""
    for use in uses:
        text = use.tree.blocks[use.block].text
        if titled := re.search(rf"{re.escape(use.name)}(?:: | [–—-] | \()[A-Z][^|;.]{{3,120}}(?=$|[|;.])", text):
            return replace(use, name=titled[0].strip(), aliases=[use.name])
    return uses[0]


def options(tree: Tree) -> Iterator[Series]:
    """Yield a series for each line or cell that has several check boxes."""
    for position, block in enumerate(tree.blocks):
        for text in block.cells or [block.text] if block.kind not in FURNITURE else []:
            if "☐" in text and len(found := options_in(text)) > 1:
                lead = block.label or re.split("[☐☒☑]", block.text)[0].strip(" |")
                members = [Member(tree, name, position, position + 1, lead, described=False) for name, _ in found]
                for member, (_, is_ticked) in zip(members, found):
                    member.fields = {TICKED: yes_or_no(is_ticked)}
                yield series_at("options", members)


def _matches(tree: Tree, pattern: re.Pattern[str]) -> Iterator[Member]:
    for position, block in enumerate(tree.blocks):
        for found in pattern.finditer(block.text) if block.kind not in FURNITURE else []:
            quote = sentence_around(block.text, *found.span())
            yield Member(tree, found[0], position, position + 1, quote=quote, described=False)
