"""Plain text, in whatever encoding it was saved."""

import re
import unicodedata
from collections.abc import Iterator

import chardet

from doctally.errors import DoctallyError
from doctally.reading import cues
from doctally.reading.blocks import Block
from doctally.reading.lines import WRAPPED_WIDTH, unwrapped
from doctally.reading.rows import Values, table_blocks
from doctally.reading.tree import heading_block, item_block, text_block

# With DOS and Mac code pages among them, "£" and "¥" in Windows-1252 would often be taken for something else.
_ENCODINGS = [
    *["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"],
    *["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r", "iso8859-7"],
    *["cp932", "euc_jis_2004", "gb18030", "big5hkscs", "cp949"],
]
_NOT_TEXT = "it is not text, or its encoding is unknown; save it as UTF-8"
_RULE = re.compile(r"\s*([-=~_*+|]\s?){3,}")
_CELL_GAP = re.compile(r"\t| {2,}(?=\S)| ?\| ?")


def decode(data: bytes) -> str:
    """Return the text, with plain line ends and composed accents."""
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    text = data.decode(found["encoding"] or "utf-8", "replace").replace("\ufeff", "").rstrip("\x1a\x00")
    if len(re.findall(r"[\x00-\x08\x0e-\x1a]", text)) > max(len(text) / 100, 3):
        raise DoctallyError(_NOT_TEXT)
    text = re.sub(r"\r*\n|[\r\x0b\x0c\x85\u2028\u2029]", "\n", text).replace("\xa0", " ")
    return unicodedata.normalize("NFC", re.sub(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\xad]", "", text))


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
    """Return the level of the first line as a heading, or 0 where it is none."""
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
    for line in unwrapped(lines, _wraps):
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


def _wraps(above: str, line: str) -> bool:
    """Whether only the width of the window parted the two lines."""
    in_lower_case = line.lstrip()[0].islower()
    if cues.label_of(above.strip()):
        return in_lower_case and not cues.ends_sentence(above)
    return in_lower_case or WRAPPED_WIDTH < len(above) < 130
