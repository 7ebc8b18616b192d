"""Plain text, in whatever encoding it was saved."""

import codecs
import re
import unicodedata
from collections.abc import Iterator

from charset_normalizer import from_bytes

from doctally.errors import DoctallyError
from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.rows import Values, table_blocks
from doctally.reading.tree import heading_block, item_block, text_block
from doctally.text.words import UNSPACED

_BOMS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]
_WESTERN = ["cp1252", "mac_roman", "cp850"]
_WESTERN_LETTERS = "àáâãäåæçèéêëìíîïñòóôõöøœùúûüß"
_RULE = re.compile(r"\s*([-=~_*+|]\s?){3,}")
_CELL_GAP = re.compile(r"\t| {2,}(?=\S)| ?\| ?")
WRAPPED_WIDTH = 50  # a shorter line was ended on purpose


def decode(data: bytes) -> str:
    """With plain line ends and composed accents."""
    text = _decoded(data).replace("\ufeff", "").rstrip("\x1a\x00")
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) > max(len(text) / 100, 3):
        raise DoctallyError("it is not text")
    text = re.sub(r"\r*\n|[\r\x0b\x0c\x85\u2028\u2029]", "\n", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\xad]", "", text))


def _decoded(data: bytes) -> str:
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            return data.decode(encoding, "replace")
    even, odd = data[::2].count(0), data[1::2].count(0)
    if abs(even - odd) > len(data) / 8:
        return data.decode("utf-16-be" if even > odd else "utf-16-le", "replace")
    text = data.decode("utf-8", "replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    if broken * 10 <= len(re.findall("[^\x00-\x7f\ufffd]", text)):
        return text
    # Statistics go wrong on a few accents in English text, so first see if it simply reads as Western.
    western = min((data.decode(encoding, "replace") for encoding in _WESTERN), key=_oddities)
    if _oddities(western) <= 0.05 * len(re.findall("[^\x00-\x7f]", western)):
        return western
    guess = from_bytes(data).best()
    if guess is None:
        raise DoctallyError("it is not text, or its encoding is unknown; save it as UTF-8")
    return str(guess)


def _oddities(text: str) -> int:
    """Characters that a Western European text would not have where they stand."""
    letters = _WESTERN_LETTERS + _WESTERN_LETTERS.upper()
    foreign = rf"[^\x00-\x7f{letters}‘’“”„«»–—…•€£¥°§©®™±²³µ¿¡ºª½¼¾×·\xa0]"
    inside_a_word = r"(?<=[A-Za-z])[‘“”„«»…•€£¥°§©®™±²³¿¡ºª½¼¾×](?=[a-z])"
    wrong_case = rf"(?<=[a-z])[{_WESTERN_LETTERS.upper()[:-2]}]"
    return len(re.findall(rf"{foreign}|{inside_a_word}|{wrong_case}|[{letters}](?=[{letters}]{{2}})", text))


def read_plain(text: str) -> list[Block]:
    groups = [group.strip("\n").split("\n") for group in re.split(r"\n(?:[ \t]*\n)+", text) if group.strip()]
    underlines: list[str] = []
    blocks: list[Block] = []
    for lines in groups:
        if len(lines) > 1 and _RULE.fullmatch(lines[1]) and len(_cells(lines[0])) == 1:
            underlines += [lines[1].strip()[0]] if lines[1].strip()[0] not in underlines else []
            blocks.append(heading_block(lines[0].strip(), underlines.index(lines[1].strip()[0]) + 1))
            lines = lines[2:]
        lines = [line.rstrip() for line in lines if line.strip() and not _RULE.fullmatch(line)]
        if lines and (level := _heading_level(lines, first=not blocks, last=lines == groups[-1])):
            blocks.append(heading_block(lines.pop(0).strip(" #\t"), len(underlines) + level))
        blocks += _body(lines)
    return blocks


def _heading_level(lines: list[str], first: bool, last: bool) -> int:
    """0 where the first line is no heading."""
    line = lines[0].strip()
    marker = cues.marker_of(line)
    if hashes := re.match(r"#{1,6}(?= )", line):
        return len(hashes[0])
    if len(line) > 70 or cues.is_bullet(marker) or line[-1] in ".,;。" or len(_cells(line)) > 1:
        return 0
    if text_block(line).kind != "paragraph" and not cues.division_of(line):
        return 0
    capitals = line.isupper() and len(line) > 3 and not any(other.isupper() for other in lines[1:2])
    if not capitals and (len(lines) > 1 or last or line[0].islower() or not any(map(str.isalpha, line))):
        return 0
    return 1 if first else 2 + marker.rstrip(".").count(".") + (not capitals and not marker)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in _CELL_GAP.split(line.strip(" |"))]


def _body(lines: list[str]) -> Iterator[Block]:
    rows = [_cells(line) for line in lines]
    tabular = len(rows) > 1 and all(1 < len(row) <= len(rows[0]) for row in rows)
    if tabular and not any(cues.marker_of(row[0]) == row[0] or row[0][-1:] in (":", ".") for row in rows[:2] if row[0]):
        aligned = [_under(lines[0], line) if len(row) < len(rows[0]) else row for line, row in zip(lines, rows)]
        yield from table_blocks([Values(row, [False] * len(row)) for row in aligned])
        return
    indents: list[int] = []
    for line in _unwrapped(lines):
        text = " ".join(line.split())
        marker, indent = cues.marker_of(text), len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
        if marker and marker != text:
            indents = [outer for outer in indents if outer < indent] + [indent]
            yield item_block(marker, text[len(marker) :].strip(), len(indents))
        else:
            yield text_block(text)


def _under(header: str, line: str) -> list[str]:
    """The cells of a row with empty ones, each under the header that it stands nearest to."""
    width = len(_cells(header))
    if "\t" in line or "|" in line:
        return (_cells(line) + [""] * width)[:width]
    heads = [cell.span() for cell in re.finditer(r"\S+(?: \S+)*", header)]
    row = [""] * width
    for cell in re.finditer(r"\S+(?: \S+)*", line):
        index = max(range(len(heads)), key=lambda i: min(heads[i][1], cell.end()) - max(heads[i][0], cell.start()))
        row[index] = f"{row[index]} {cell[0]}".strip()
    return row


def _unwrapped(lines: list[str]) -> list[str]:
    """Join the lines that only the width of the window parted."""
    joined: list[str] = []
    for above, line in zip(["", *lines], lines):
        text = line.strip()
        opens = cues.marker_of(text) or cues.label_of(text)
        wrapped = (WRAPPED_WIDTH < len(above) < 130 or text[0].islower()) and not cues.label_of(above.strip())
        if joined and not opens and (wrapped or (text[0].islower() and not cues.ends_sentence(above))):
            joined[-1] += ("" if re.match(f"[{UNSPACED}]", text) else " ") + text
        else:
            joined.append(line)
    return joined
