"""What a set is called where the user sees it, and how it was found."""

from doctally.records.members import Series
from doctally.records.model import Shape
from doctally.text.words import shortened

_TITLES: dict[Shape, str] = {
    "headings": "headings",
    "items": "list items",
    "lines": "entries",
    "paragraphs": "paragraphs",
    "fields": "entries that start with a label",
    "references": "references",
    "sequence": "consecutively numbered entries",
    "numbered": "numbered entries such as “{example}”",
    "coded": "entries with a code, such as “{example}”",
    "questions": "questions",
    "rows": "rows of the table",
    "column": "values in the column “{label}” of the table",
    "cells": "cells of the table",
    "headers": "column headers of the table",
    "groups": "groups of rows in the table",
    "records": "entries labelled “{label}”",
    "labelled": "sections with “{label}” in them",
    "values": "the words after each label",
    "options": "check boxes",
    "phrases": "things listed in a sentence",
    "names": "names listed in a sentence",
    "compounds": "names such as “{example}”",
    "patterns": "{label} in the text",
    "entities": "{label} recognised in the text",
}
_SELECTIONS = {
    "without remarks": "except whole sentences",
    "every other one": "taken in pairs",
    "with details": "only those with details",
    "without stock sections": "except general ones such as an introduction",
    "without recurring ones": "except those that repeat",
    "with text of their own": "only those with text under them",
    "without totals": "except totals",
    "in any style": "large and small",
    "that title a passage": "only those that head a passage",
    "that are filled in": "only the complete ones",
    "each entry of a cell": "with lists taken apart",
    "after the first": "except the first",
    "with a number": "",
    "with a name": "",
    "in one passage": "",
}
_PATTERNS = {"URL": "web addresses", "email": "email addresses", "defined": "defined terms"}
_ENTITIES = {"project": "projects", "people": "people", "date": "dates", "location": "places"}
_ENTITIES |= {"organisation": "organisations", "city": "cities", "country": "countries"}
# A reading that a user picked is remembered by its set's origin, so these words must never change. Nobody sees them.
# Rewording any other shape's title means putting its old words here.
_ORIGINS: dict[Shape, str] = _TITLES | {
    "fields": "labelled entries",
    "numbered": "entries numbered as “{label}”",
    "coded": "entries that each have a code",
    "labelled": "sections that each have “{label}”",
    "values": "values of the labelled entries",
    "phrases": "entries of an enumeration",
    "compounds": "names made with one noun",
    "patterns": "matches for “{label}” in the text",
}


def title_of(series: Series) -> str:
    label, kind = _label_of(series), _TITLES[series.shape]
    if series.shape == "patterns":
        label = _PATTERNS.get(label.split()[0], label)
    elif series.shape == "column" and not label:
        kind = f"values in {_column_of(series)} of the table"
    elif not label and "{label}" in kind:
        kind = "sections" if series.shape == "labelled" else "entries"
    kind = kind.format(label=label, example=shortened(series.members[0].name, 30))
    return ", ".join(filter(None, [_placed(kind, series), _SELECTIONS.get(series.selection, series.selection)]))


def origin_of(series: Series) -> str:
    kind = _ORIGINS[series.shape].format(label=_label_of(series) or "(no header)")
    return _placed(kind + f" ({series.selection})" * bool(series.selection), series)


def _label_of(series: Series) -> str:
    label = series.label or next(iter(series.marks), "")
    return _ENTITIES.get("".join(label.split()[:1]), "places") if series.shape == "entities" else label


def _column_of(series: Series) -> str:
    """Name the column of a series that has no header: the first that holds each of its first few names."""
    members = series.members[:5]
    rows = [series.tree.blocks[member.block].cells for member in members]
    for at in range(min(map(len, rows))):
        if all(not member.described and member.name[:20] in cells[at] for member, cells in zip(members, rows)):
            return f"column {at + 1}"
    return "one column"


def _placed(title: str, series: Series) -> str:
    if (tables := len(series.parts)) and title.count("the table") == 1:
        title = title.replace("the table", f"{tables} tables")
    if series.introduction.endswith(":"):
        return f"{title} after “{' '.join(series.introduction.split()[-10:])}”"
    if series.shape in ("phrases", "names"):
        return f"{title} that begins “{' '.join(series.members[0].text.split()[:8])} …”"
    if series.shape == "entities" and series.introduction:
        return f"{title} that begins “{' '.join(series.introduction.split()[:8])} …”"
    titles = list(dict.fromkeys(part.title for part in series.parts))
    if len(titles) == 2 and all(titles) and not series.named_titles:
        return f"{title} under {' and '.join(f'“{one[:45]}”' for one in titles)}"
    heading = titles[0] if len(titles) == 1 else series.title
    title += f" in {len(titles)} sections" * (len(titles) > 1 and "tables" not in title)
    return f"{title} under “{heading[:70]}”" if heading else title
