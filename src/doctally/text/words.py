"""Words and sentences, the same for every step that compares text."""

import re
import threading
import unicodedata
from bisect import bisect, bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter

import Stemmer

UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese, written without spaces
STOP_WORDS = frozenset(
    """a about all also am an and any are as at be been being but by can could did do does for from give
    had has have he her here him his how i if in into is it its many me much my of on or our please she
    should so some tell than that the their them then there these they this those to us was we were what
    when where which who whom whose why will with would you your s""".split()  # noqa: SIM905
)
FOREIGN_WORDS = frozenset(
    """der die das den dem des ein eine einen und ist sind wird wurde von zu im mit fur auf nicht wer wie wo wann
    welche welcher welchem welches viele le la les un une du et est sont dans pour par sur qui que quel quelle quels
    quelles combien quand au aux ce el los las una del en es por para con se cual cuales cuando donde quien cuantos
    cuantas como""".split()  # noqa: SIM905
)
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[{UNSPACED}]+|[^\W\d_{UNSPACED}]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_SENTENCE_GAP = re.compile(r"""[.!?]["'”’)\]]*(?: \[[\d,*†]+\])?\s+(?=["'“‘(\[¿¡]?[^\Wa-z])|[。！？]\s*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Mrs?|Ms|Drs?|Prof|Assoc|Asst|St|Nos?|Nr|Vol|Figs?|Eq|Sec|Art|Inc|Ltd|Co|Corp|Jr|Sr|vs"
    r"|al|cf|pp|approx|Dept|Hon|Rev|Gen|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|^\W*\w{1,3}(?:\.\d+)*)$"
)
_NO_NOUN = re.compile(r"(?i)(?:every|any|some)thing|all|each|what|else|it|them|these|those|stuff")
_UNCOUNTED = frozenset(
    """advice correspondence equipment evidence feedback furniture guidance hardware information legislation luggage
    machinery research software work""".split()  # noqa: SIM905
)
_IRREGULAR = dict(
    pair.split(":")
    for pair in """person:people child:children man:men woman:women criterion:criteria analysis:analyses basis:bases
    diagnosis:diagnoses hypothesis:hypotheses thesis:theses appendix:appendices status:statuses bonus:bonuses
    campus:campuses bus:buses virus:viruses series:series species:species aircraft:aircraft half:halves shelf:shelves
    life:lives movie:movies cookie:cookies quiz:quizzes""".split()  # noqa: SIM905
)
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()  # it keeps the word it works on in itself


def fold(text: str) -> str:
    """Return a text in lower case and without accents."""
    if text.isascii():
        return text.lower()
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold()


def printable(text: str) -> str:
    """Replace control characters, and the stray bytes of a file name in another encoding, by spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", unicodedata.normalize("NFC", text)).strip()


def words(text: str) -> list[str]:
    """Split a text into folded words and numbers. Scripts without spaces give pairs of characters."""
    if text.isascii() and not re.search(r",\d{3}", text):  # most texts, in which each token is a word as it stands
        return _TOKEN.findall(text.lower())
    found: list[str] = []
    for token in _TOKEN.findall(fold(text)):
        if _UNSPACED.match(token) and len(token) > 1:
            found += map("".join, pairwise(token))
        else:
            found.append(re.sub(r",(?=\d{3})", "", token) if "," in token else token)
    return found


def written_words(text: str) -> list[str]:
    """The runs of letters, as they stand there."""
    return re.findall(r"[^\W\d_]+", text)


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    with _stemmer_lock:
        return _stemmer.stemWord(re.sub(r"(?<=\w{3})is(?=(?:e|es|ed|ing|ations?|ers?)$)", "iz", word))


def keywords(text: str) -> list[str]:
    """Return the stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]


@lru_cache(maxsize=64)  # each mention in a paragraph asks for them again
def sentence_ranges(text: str) -> list[tuple[int, int]]:
    ranges, start = [], 0
    for gap in _SENTENCE_GAP.finditer(text):
        before = text[max(start, gap.start() - 24) : gap.start()]
        if not (gap[0][0] == "." and _ABBREVIATION.search(before)):
            ranges.append((start, gap.start() + len(gap[0].rstrip())))
            start = gap.end()
    return [*ranges, (start, len(text))] if text[start:].strip() else ranges


def sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    """Return the range of the sentences that a stretch of the text touches."""
    ranges = sentence_ranges(text)
    first, after = bisect(ranges, start, key=itemgetter(1)), bisect_left(ranges, end, key=itemgetter(0))
    touched = ranges[first:after] or [(0, len(text))]
    return touched[0][0], touched[-1][1]


def very_words(phrase: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans at which the text has exactly this phrase, ignoring case and hyphens."""
    wanted = r"[\s-]+".join(map(re.escape, re.split(r"[\s-]+", fold(phrase).replace("’", "'"))))
    # "1" is no word of "2.4.1" or of "1,500".
    start, end = rf"(?<![^\W{UNSPACED}])(?!(?<=\d[.,])\d)", rf"(?![^\W{UNSPACED}])(?!(?<=\d)[.,]\d)"
    pattern = start + wanted + end
    return (match.span() for match in re.finditer(pattern, fold(text).replace("’", "'")))


def is_english(text: str) -> bool:
    """Assume English, unless the text has another script or another language's commonest words."""
    letters = re.findall(r"[^\W\d_]", text)
    if sum(letter > "\u024f" for letter in letters) > 0.2 * len(letters):
        return False
    plain = words(text)
    return sum(word in FOREIGN_WORDS for word in plain) <= max(sum(word in STOP_WORDS for word in plain), 0.5)


def plural(count: int, singular: str, several: str = "") -> str:
    return f"{count:,} {singular if count == 1 else several or singular + 's'}"


def plural_of(noun: str) -> str:
    """Return the form of a noun that can follow a number: "items" for "everything", or "items of equipment"."""
    if re.search(r"(?i)\b(?:person|people|everyone|everybody|anyone|anybody)$", noun):
        return "people"
    if not noun or _NO_NOUN.fullmatch(noun):
        return "items"
    head, of, rest = noun.partition(" of ")
    if of:
        return f"{plural_of(head)} of {rest}"
    start, space, last = noun.rpartition(" ")
    if last.lower() in _UNCOUNTED:
        return f"items of {noun}"
    if several := _IRREGULAR.get(last.lower()):
        return start + space + last[0] + several[1:]
    if re.search(r"(?:ss|x|ch|sh)$", last):
        return noun + "es"
    is_plural = last.lower() in _IRREGULAR.values() or re.search(r"(?:s|staff|personnel|(?<!e)ed)$", last)
    return noun if is_plural else re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"


def singular_of(nouns: str) -> str:
    head, of, rest = nouns.partition(" of ")
    if of:
        return f"{singular_of(head)} of {rest}"
    start, space, last = nouns.rpartition(" ")
    if last.lower() in ("staff", "personnel"):
        return f"member of {nouns}"
    if one := next((one for one, several in _IRREGULAR.items() if several == last.lower()), None):
        return start + space + last[0] + one[1:]
    return re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"(?<=\w\w)ies$", "y", nouns))


def capitalised(text: str) -> str:
    """Put the first letter in upper case. Unlike `str.capitalize`, this leaves the other letters alone."""
    return text[:1].upper() + text[1:]


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit].rstrip()}…"


def first_few(names: Sequence[str], limit: int = 8) -> str:
    return "; ".join(names[:limit]) + "; …" * (len(names) > limit)


def page_list(pages: Sequence[int]) -> str:
    """Write page numbers with their runs joined, as in "pages 2, 5–7"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    listed = ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"page {listed}" if len(pages) == 1 else f"pages {listed}"
