"""Who was at a meeting and who was not, from the lines, lists and tables of its minutes."""

import re
from collections.abc import Collection, Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from doctally.reading.blocks import FURNITURE, Block
from doctally.records import Place, Record, RecordSet
from doctally.store.catalogue import Catalogue
from doctally.text.kinds import tag_of
from doctally.text.ticks import TICKED, tick_of
from doctally.text.values import Style, is_blank

ATTENDED, LISTED_AS = "Attended", "Listed as"
EVERYBODY = "Attendance"  # what a list is called whose title says no more than "Present"
MAX_TITLE = 80  # characters
_PRESENT = re.compile(r"(?i)\b(?:(?:in )?attendance|present|attend(?:ees|ed|ing)|participants|roll call)\b")
_ABSENT = re.compile(
    r"(?i)\b(?:absen(?:t|ces?|tees)|apolog(?:y|ies)|regrets|excused|not (?:present|attending|in attendance))\b"
)
_GROUP = re.compile(
    r"(?i)\b(?:members|directors|trustees|councill?ors|observers|guests|staff|officers|visitors|others)\W*$"
)
_HONOURS = re.compile(
    r"(?i)^(?:(?:mrs?|ms|miss|dr|prof|sir|dame|rev|cllrs?|councill?ors?|commissioners?|trustees?|directors?|mayor"
    r"|(?:vice[- ])?chair(?:man|woman)?)\.? )+"
)
_NO_PERSON = re.compile(
    r"(?i)\b(?:chair\w*|secretary|treasurer|president|manager|director|officer|clerk|advis[eo]r|representative|members?"
    r"|counsel|executive|staff|none|vacant|public|inc|ltd|llc|corporation|company|group|foundation|university|council"
    r"|committee|department|board|report|minutes|meeting|[a-z]*[^\w\s.'’‘“”\"-]\w*|(?-i:[A-Z]{2,4}$))\b|\d"
)
_PARTICLES = {"van", "von", "der", "den", "de", "del", "da", "di", "du", "la", "le", "bin", "al", "ter"}
_OF_PEOPLE = re.compile(r"(?i)name|member|director|trustee|councill?or|attendee|participant|observer|person")
_OF_OTHERS = re.compile(r"(?i)company|organi[sz]ation|affiliation|role|title|position|department|ward|represent|proxy")
_ENTRY = re.compile(r"(?:\([^()]*\)|(?! and | & )[^,;()])+")
_JOINT = re.compile(r" (?:and|&) (?![^()]*\))")


class _Listed(NamedTuple):
    name: str
    place: Place
    title: str  # of its list
    is_present: bool
    header: str = ""  # of its column


def attendance_in(catalogue: Catalogue) -> RecordSet:
    """Return a set with one record for each person listed. It is empty where the document is no minutes."""
    records: dict[str, Record] = {}
    if any(catalogue.has(term) for term in ("present", "attend", "attende", "particip", "roll", "absent")):
        blocks = catalogue.blocks(range(catalogue.overview.block_count))
        for one in _listed_in(blocks, _people_in(catalogue)):
            group = " ".join(_ABSENT.sub("", _PRESENT.sub("", one.title)).split()).strip(" :,-–")
            fields = {ATTENDED: "Yes" if one.is_present else "No", LISTED_AS: group or EVERYBODY}
            records.setdefault(
                one.name, Record(one.name, [one.place], fields, introduction=one.header, is_mention=True)
            )
    columns = {ATTENDED: Style(kind="tick"), LISTED_AS: Style()}
    return RecordSet("names", "people in the lists of attendance", list(records.values()), columns)


def _people_in(catalogue: Catalogue) -> set[str]:
    """Return the names of the people that the recogniser found."""
    positions = [at for at, one in enumerate(catalogue.overview.outline) if one.only_for == tag_of("people")]
    records = (record for found in catalogue.sets(positions) for record in found.records)
    return {name for record in records for name in (record.name, *record.aliases)}


def _listed_in(blocks: Sequence[Block], people: Collection[str]) -> Iterator[_Listed]:
    """A title opens a list, and other text ends it. A title such as "Observers" counts only next to such a list."""
    title, is_open = "", False
    for at, block in enumerate(blocks):
        if block.kind in (*FURNITURE, "row", "total", "group"):
            continue
        if block.kind == "table":
            if is_open or any(map(_PRESENT.fullmatch, block.cells)):
                yield from _in_table(blocks, at, title if is_open else "", people)
            continue
        label, colon, _ = block.body.partition(":")
        is_a_title = len(label) < MAX_TITLE and (
            colon or block.kind in ("heading", "caption") or block.bold or len(label.split()) < 4
        )
        if is_a_title and (_PRESENT.search(label) or _ABSENT.search(label) or (is_open and _GROUP.search(label))):
            title, is_open = label, True
            yield from _in_line(block, at, block.text.index(label) + len(label) + 1, title, people)
        elif is_open and block.kind != "heading" and not (colon and block.kind == "field"):
            found = _in_line(block, at, len(block.marker), title, people)
            is_open = bool(found) or block.kind == "item"
            yield from found
        else:
            is_open = False


def _in_line(block: Block, at: int, start: int, title: str, people: Collection[str]) -> list[_Listed]:
    """Return the people that a line lists, or nobody where it is a sentence."""
    text = _JOINT.sub(lambda joint: ";".ljust(len(joint[0])), block.text)
    entries = [entry[0].strip(" .") for entry in _ENTRY.finditer(text, start) if entry[0].strip(" .")]
    if any(len(re.findall(r"\b[a-z]{2,}", re.sub(r"\(.*?\)| [-–—] .*", "", entry))) > 3 for entry in entries):
        return []
    is_alone = block.kind == "item" and start <= len(block.marker) and len(entries) < 3  # "Ann Lee, Acme Holdings"
    entries = entries[:1] if is_alone else entries
    named = [(name, entry) for entry in entries for name in _names_in(entry, people)]
    if not named and (is_alone or len(entries) > 1):  # a small team goes by first names
        named = [
            (entry, entry) for entry in entries if entry.istitle() and entry.isalpha() and not _NO_PERSON.search(entry)
        ]
    found = []
    for name, entry in named:
        first, remark = max(block.text.find(name), 0), block.text if is_alone else entry
        span = (0, len(block.text), at + 1) if is_alone else (first, first + len(name), 0)
        is_present = not _is_absent(title, remark) and not entry.startswith("☐")
        found.append(_Listed(name, Place(at, *span, block.page), title, is_present))
    return found


def _is_absent(title: str, remark: str) -> bool:
    """Under "Attendance and apologies", only a remark beside the name says so."""
    return bool(_ABSENT.search(remark) or (_ABSENT.search(title) and not _PRESENT.search(_ABSENT.sub("", title))))


def _names_in(entry: str, people: Collection[str]) -> list[str]:
    """A line without commas is parted where the recogniser knows its names."""
    known = sorted((name for name in people if " " in name and name in re.sub(r"\(.*?\)", "", entry)), key=entry.find)
    known = [name for name in known if not any(name != other and name in other for other in known)]
    return known if len(known) > 1 else [*filter(None, [_person_in(entry)])]


def _person_in(entry: str) -> str:
    """Return "Ann Lee" for "Dr Ann Lee (Acme)", "Ann Lee – Chair" and "Treasurer (Ann Lee)"."""
    for part in re.split(r"[(),:]| [-–—] ", entry)[:2]:
        bare = part.strip(f" .*†☐{TICKED}")
        name = _HONOURS.sub("", bare)
        words = [word.lstrip("‘“\"'") for word in name.split() if word not in _PARTICLES]
        is_long_enough = 1 + (name == bare) <= len(words) <= 4
        if (
            is_long_enough
            and all(word[:1].isupper() for word in words)
            and not _NO_PERSON.search(name.title() if name.isupper() else name)
        ):
            return name
    return ""


def _in_table(blocks: Sequence[Block], table: int, title: str, people: Collection[str]) -> Iterator[_Listed]:
    headers, rows = blocks[table].cells, dict[int, str]()
    for at in range(table + 1, len(blocks)):
        if blocks[at].kind == "group":
            title = blocks[at].text
        elif blocks[at].kind == "row" and len(blocks[at].cells) == len(headers):
            rows[at] = title
        elif blocks[at].kind not in (*FURNITURE, "total", "row"):
            break
    columns = [[blocks[at].cells[column] for at in rows] for column in range(len(headers) if rows else 0)]
    naming = _naming_columns(headers, columns, people)
    marks = [at for at, cells in enumerate(columns) if at not in naming and _is_of_marks(headers[at], cells)]
    for at, title in rows.items():
        row = blocks[at]
        is_marked_present = all(_says_present(headers[column], row.cells[column]) for column in marks[:1])
        for column in naming:
            if name := _person_in(row.cells[column]):
                remark = f"{headers[column]} {row.cells[column]}"
                is_present = is_marked_present and not _is_absent("" if marks else title, remark)
                yield _Listed(name, Place(at, 0, len(row.text), at + 1, row.page), title, is_present, headers[column])


def _naming_columns(headers: Sequence[str], columns: Sequence[Sequence[str]], people: Collection[str]) -> list[int]:
    """Return the column with the people's names, or each of those that are headed "Present" and "Absent"."""
    fits = {}
    for at, cells in enumerate(columns):
        names = [_person_in(cell) for cell in cells if not is_blank(cell)]
        if names and fmean(map(bool, names)) > 0.5:
            hint = bool(_OF_PEOPLE.search(headers[at])) - 2 * bool(_OF_OTHERS.search(headers[at]))
            fits[at] = fmean(map(bool, names)) + fmean(name in people for name in names) + hint
    lists = [at for at in fits if _PRESENT.search(headers[at]) or _ABSENT.search(headers[at])]
    return lists or sorted(fits, key=lambda at: -fits[at])[:1]


def _is_of_marks(header: str, cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    if _PRESENT.search(header) or _ABSENT.search(header):
        return bool(filled)
    said = [
        _PRESENT.match(cell) or _ABSENT.match(cell) or (not header and cell[0] in f"{TICKED}☐xX") for cell in filled
    ]
    return bool(filled) and fmean(map(bool, said)) > 0.6


def _says_present(header: str, cell: str) -> bool:
    is_ticked = not is_blank(cell) and tick_of(cell) is not False
    if _is_absent(header, ""):
        return not is_ticked
    return is_ticked and not _ABSENT.search(cell) and cell not in ("A", "E")
