"""Whether a page's own text can be trusted, or its image must be read."""

import re
from collections.abc import Sequence

from doctally.reading.pdf.drawings import Drawings
from doctally.reading.pdf.geometry import Box, Sheet, Word, text_of
from doctally.text.words import words

SCAN_SHARE = 0.15  # of the page; a smaller picture is an illustration
OUTLINED_TEXT = 1500  # curve segments; a few lines of letters
SAMPLE = 12  # words
_NO_CHARACTER = re.compile("[\ufffd\ue000-\uf8ff\x80-\x9f]")
_LATIN = re.compile("[A-Za-z\xa1-\u024f]")
_WORD = re.compile(r"\W{0,2}(?:(?:[A-ZÀ-Ý]?[a-zß-ž]+|[A-ZÀ-Ý]+s?)[-'’/.]?){1,4}[^\w\\^]{0,3}")
_VOWEL = re.compile("(?i)[aeiouyà-æè-ïò-öø-ýąęěůő]")


def is_garbage(sheets: Sequence[Sheet], over_scan: bool) -> bool:
    """Whether the text layer looks like garbage.

    This is only a suspicion, which `agrees` settles, as part lists and formulas look much the same. Text over a scan is
    an earlier OCR's work, and is trusted less.
    """
    text = re.sub(r"(?:[._…–—-] ?){3,}", " ", " ".join(text_of(sheet.words) for sheet in sheets))
    tokens = text.split()
    marks = sum(map(len, tokens))
    if len(_NO_CHARACTER.findall(text)) > max(0.1 * marks, 5) or text.count("•") > max(0.5 * marks, 20):
        return True
    if marks > 80 and sum(map(str.isalnum, text)) < 0.3 * marks:
        return True
    latin = [token for token in tokens if len(token) > 2 and len(_LATIN.findall(token)) >= len(token) / 2]
    letters = "".join(_LATIN.findall("".join(latin)))
    if len(letters) < max(60, 0.4 * marks):
        return False
    wordlike = sum(bool(len(token) < 40 and _WORD.fullmatch(token) and _VOWEL.search(token)) for token in latin)
    return (
        wordlike < (0.93 if over_scan else 0.6) * len(latin)
        or not 0.27 < len(_VOWEL.findall(letters)) / len(letters) < 0.6
    )


def sample_of(sheet: Sheet) -> list[Word]:
    """Return words from all over the sheet, the least wordlike first, or none if they cannot be compared."""
    if _NO_CHARACTER.search(text_of(sheet.words)):
        return []
    long = [word for word in sheet.words if len(word.text) > 2]
    odd = [word for word in long if not (_WORD.fullmatch(word.text) and _VOWEL.search(word.text))]
    spread = [word for some in (odd, long) for word in some[:: -(-2 * len(some) // SAMPLE) or 1]]
    return spread if sum(bool(words(word.text)) for word in spread) >= SAMPLE / 2 else []


def agrees(sheets: Sequence[Sheet], scan: Sheet) -> bool:
    """Whether the page shows the words that its text layer claims."""
    claimed = "".join(word for sheet in sheets for word in words(text_of(sheet.words)))
    seen = [word for word in words(text_of(scan.words)) if len(word) > 2 or not word.isascii()]
    return bool(seen) and sum(word in claimed for word in seen) >= 0.9 * len(seen)


def hides_text(drawings: Drawings, written: Sequence[Box], page: Box) -> bool:
    """Whether there may be text that the text layer lacks. `written` are the boxes of that layer's words."""
    # A scan may be stored in strips, and may bear a stamp or a page number in real text.
    bare = [picture for picture in drawings.pictures if sum(map(picture.holds, written)) < 25]
    covered = sum(picture.width * picture.height for picture in bare) / (page.width * page.height)
    if not written:
        return bool(bare) or drawings.curves > OUTLINED_TEXT / 10
    return covered > SCAN_SHARE or (len(written) < 25 and drawings.curves > OUTLINED_TEXT)
