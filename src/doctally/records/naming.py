"""What a person would call the thing that a block stands for."""

import re

from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.text.dates import find_dates
from doctally.text.words import sentence_ranges

MAX_NAME = 190  # characters
SHORT_NAME = 80  # is not cut down to one word
# "Annex A", "Figure 3", "Theory Project 12": a word, and the number that tells its bearers apart.
NUMBERED = re.compile(
    r"((?:[A-Z][\w-]* )?[A-Z][A-Za-z]*)\.? ?(?:No\.? ?|#|[-–] ?|[“\"])?"
    r"(\d{1,4}(?:\.\d+)*[a-z]?|(?<![A-Za-z.])(?:[IVX]{1,5}|[A-Z]))\b[”\"]?"
    r"(?:\s*[:.|–—)-]\s*|\s*$|\s+(?=[A-Z(]))"
)
_CITATION = re.compile(r"\W{0,4}[A-Z][\w'’-]+, (?:[A-Z]\.|[A-Z][a-z]+[,.] ).*\b(?:19|20)\d\d\b")
_BEFORE_DETAILS = re.compile(r"(.{3,80}?)(?: [–—] | - |[;,] (?=[\w ]{2,25}: )| \((?=[\w ]{2,25}: ))")


def name_of(block: Block, shorten: bool) -> str:
    """Name the thing that a block stands for. With `shorten`, its label or the words before a dash may do."""
    numbered_within = block.kind == "item" and re.fullmatch(r"\d+\.\d+\.?|\[\w+\]", block.marker)
    text = block.text if block.kind == "reference" or numbered_within else block.body
    if block.kind != "heading" and _CITATION.match(block.body):  # its first sentence is only its authors
        return cut(" ".join(text.split()))
    numbered = NUMBERED.match(re.sub(r"^\d+ ", "", text))
    if numbered and numbered[1].lower().endswith("project") and numbered.string[numbered.end() :]:
        text = numbered.string[numbered.end() :]
    elif shorten and block.kind != "heading" and _is_name(block.label) and not numbered_within:
        return block.label
    if block.kind not in ("heading", "reference"):
        text = next((text[:end] for _, end in sentence_ranges(text) if end > 25), text)
        text = re.sub(r"(?: ?\.){4,}.*|\s*(?:[;,]|;? and|;? or)$", "", text)
        lead = _BEFORE_DETAILS.match(text)
        if shorten and lead and _is_name(lead[1]) and not cues.ends_open(lead[1]):
            text = lead[1] if " " in lead[1] or len(text) > SHORT_NAME else text
    return cut(" ".join(text.split()).rstrip(" .:"))


def cut(name: str) -> str:
    return name if len(name) <= MAX_NAME else name[:MAX_NAME].rpartition(" ")[0] + "…"


def _is_name(lead: str) -> bool:
    """Whether these opening words can name a thing, which a date, a time, a number or an author cannot."""
    says_little = re.search(r"\b[A-Z]\. |\d:\d\d", lead) or NUMBERED.fullmatch(lead) or any(find_dates(lead))
    return len(lead) > 2 and not says_little and any(map(str.isalpha, lead))
