"""Undo what typesetting does to text: ligatures, loose accents, raised marks, line-end hyphens."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from doctally.reading import cues
from doctally.reading.pdf.geometry import Line, Word
from doctally.text.words import UNSPACED

_PLAIN = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)},  # Kangxi radicals
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2160, 0x217C)},  # Roman numerals
    **dict.fromkeys([*range(0x20), 0x7F, 0x200B, 0x2060, 0xFEFF], ""),
    **dict.fromkeys([0x2010, 0x2011], "-"),
}
_PRIVATE = re.compile("[\ue000-\uf8ff\x80-\x9f]")
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˘˚¸˝˙¯", "\u0301\u0300\u0308\u0302\u0303\u030c\u0306\u030a\u0327\u030b\u0307\u0304"))
_LOOSE_ACCENT = re.compile(rf"([^\W\d_])?([{''.join(_ACCENTS)}])([^\W\d_])?")
_LOST_LIGATURE = re.compile(r"^(\W*[A-Za-z]?[a-z-]*)\ufffd(?=([a-z]*)\W*$)")
# Where English has each of the rarer ligatures; "fi" is by far the commonest.
_LIGATURES = {
    "ffi": re.compile(r"(?i)(?:o|e|su|tra|di)\|c|\ba\|[lrnx]|sta\|ng"),
    "ffl": re.compile(r"(?i)(?:o\|ine|u\|e$|a\|e$)"),
    "fl": re.compile(r"(?i)(?:^|\W|con|in|re|work|over|brie|cash)\|(?:[aouy]|e[xecw]|i[cgp])"),
    "ff": re.compile(r"(?i)[aeiou]\|(?:$|s$|e[cren]|o|ai|set)(?<!i\|er)|di\|er"),
}
_HYPHENATED = re.compile(r"([^\W\d_]+)[-\xad]$")
_LETTERS = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_UNSPACED = re.compile(f"[{UNSPACED}\u3000-\u303f\uff00-\uffef]")
_COMPOUND_HEADS = {"all", "cross", "full", "half", "high", "long", "low", "non", "self", "short", "third", "well"}
_COMPOUND_TAILS = {"based", "driven", "free", "level", "related", "scale", "specific", "term", "time", "wide"}


def clean_text(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    # Symbol fonts put their bullets at private code points.
    if _PRIVATE.fullmatch(text):
        return "•"
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return whole.translate(_PLAIN)


def repair_words(words: list[Word]) -> list[Word]:
    """Mend one line's words in place, and return those that remain."""
    kept: list[Word] = []
    for word, following in zip(words, [*words[1:], None]):
        last = kept[-1] if kept else None
        numerator = following is not None and following.text[0] in "/⁄"
        if last and _closes_accent(last, word):
            last.text, last.right = last.text + word.text, max(last.right, word.right)
            continue
        if numerator:
            word.glued = word.glued and not (last and last.text.isdigit() and _is_raised(word, last))
        elif last and _is_raised(word, last) and word.left - last.right < 0.4 * last.style.size:
            text = cues.lowered(word.text, last.text)
            word.text, word.raised = text.lstrip(), text.startswith(" ")
            word.glued = not word.raised
        kept.append(word)
    for word in kept:
        if "____" in word.text:
            word.text = re.sub("_{4,}", "___", word.text)
        if not word.text.isascii() or "`" in word.text:
            text = _LOOSE_ACCENT.sub(_compose, word.text[:-1].replace("\xad", "") + word.text[-1])
            word.text = _LOST_LIGATURE.sub(_ligature, unicodedata.normalize("NFC", text))
    if len(kept) > 1 and kept[0].text in ("\ufffd", "\u0336"):
        kept[0].text = "•"
    if len(kept) > 1 and _is_raised(kept[0], kept[1]) and cues.NOTE_MARK.fullmatch(kept[0].text):
        kept[0].raised, kept[1].glued = True, False
    return kept


def _closes_accent(last: Word, word: Word) -> bool:
    """Whether the two are one word that was parted where an accent is printed over its letter."""
    accent = last.text[-1] in _ACCENTS or word.text[0] in _ACCENTS or unicodedata.combining(word.text[0])
    return bool(accent) and word.left < last.right + 0.05 * word.style.size


def _compose(found: re.Match[str]) -> str:
    before, accent, after = found[1] or "", found[2], found[3] or ""
    if (accent == "`" and not (before and after)) or (accent == "´" and before and after in ("s", "t")):
        return found[0]  # a quotation mark or an apostrophe
    onto_next = unicodedata.normalize("NFC", after.replace("ı", "i") + _ACCENTS[accent])
    if after and len(onto_next) == 1 and not (accent == "¸" and before in ("c", "C")):
        return before + onto_next
    onto_last = unicodedata.normalize("NFC", before.replace("ı", "i") + _ACCENTS[accent])
    return onto_last + after if before and len(onto_last) == 1 else found[0]


def _ligature(found: re.Match[str]) -> str:
    """The one unknown glyph in a word of plain letters is a ligature."""
    before, after = found[1], found[2]
    if sum(map(str.isalpha, before + after)) < 2:
        return found[0]
    return before + next((pair for pair, use in _LIGATURES.items() if use.search(f"{before}|{after}")), "fi")


def _is_raised(word: Word, beside: Word) -> bool:
    size = beside.style.size
    return word.style.size < 0.88 * size and word.bottom < beside.bottom - 0.22 * size


class Vocabulary:
    """The words of a document, which tell a hyphen that is spelled from one that only ends a line."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._words: set[str] = set()
        texts = [line.text.lower() for line in lines]
        for above, text in pairwise(["", *texts]):
            words = _LETTERS.findall(text)
            self._words.update(words[above.endswith("-") : len(words) - text.endswith("-")])

    def join(self, text: str, following: str) -> str:
        """The text as it must end for the next line to be appended."""
        if text.endswith("\xad"):
            return text[:-1]
        if _UNSPACED.match(text[-1]) and _UNSPACED.match(following):
            return text
        last_word = text[-200:].rpartition(" ")[2]
        if re.search(r"\w[-–]$", last_word) and not re.match(r"(and|or|to|und|oder)\s", following):
            return text[:-1] if self._only_ends_line(last_word, following) else text
        return text if re.search(r"(://|www\.)\S*[/_=?]$", last_word) else text + " "

    def _only_ends_line(self, last_word: str, following: str) -> bool:
        start, rest = _HYPHENATED.search(last_word), re.match(r"[^\W\d_]+", following)
        if not start or not rest or "/" in last_word:
            return False
        head, tail = start[1].lower(), rest[0].lower()
        if f"{head}-{tail}" in self._words:
            return False
        if head + tail in self._words:
            return True
        compound = (
            head in _COMPOUND_HEADS
            or tail in _COMPOUND_TAILS
            or "-" in last_word[:-1]
            or (len(head) > 3 and len(tail) > 3 and {head, tail} <= self._words)
        )
        return rest[0].islower() and not start[1].isupper() and len(head) > 1 and not compound
