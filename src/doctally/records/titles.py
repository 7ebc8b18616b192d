"""What a set is called where the user sees it."""

from doctally.records.members import Series
from doctally.records.model import Shape

_SHAPES: dict[Shape, str] = {
    "headings": "headings",
    "items": "list items",
    "lines": "entries",
    "paragraphs": "paragraphs",
    "fields": "labelled entries",
    "references": "references",
    "sequence": "consecutively numbered entries",
    "numbered": "entries numbered as “{}”",
    "questions": "questions",
    "rows": "rows of the table",
    "column": "values in the column “{}” of the table",
    "cells": "cells of the table",
    "headers": "column headers of the table",
    "groups": "groups of rows in the table",
    "records": "entries labelled “{}”",
    "labelled": "sections that each have “{}”",
    "values": "values of the labelled entries",
    "options": "check boxes",
    "phrases": "entries of an enumeration",
    "names": "names listed in a sentence",
    "compounds": "names made with one noun",
    "patterns": "matches for “{}” in the text",
    "entities": "{} recognised in the text",
}
_ENTITIES = {"project": "projects", "people": "people", "date": "dates", "location": "places"}
_ENTITIES |= {"organisation": "organisations", "city": "cities", "country": "countries"}


def title_of(series: Series) -> str:
    label = series.label or next(iter(series.marks), "(no header)")
    if series.shape == "entities":
        label = _ENTITIES.get(label.split()[0], "places")
    title = _SHAPES[series.shape].format(label) + f" ({series.selection})" * bool(series.selection)
    if (tables := len(series.parts)) and title.count("the table") == 1:
        title = title.replace("the table", f"{tables} tables")
    if series.introduction.endswith(":"):
        return f"{title} after “{' '.join(series.introduction.split()[-10:])}”"
    if series.shape in ("phrases", "names"):
        return f"{title} that begins “{' '.join(series.members[0].text.split()[:8])} …”"
    titles = list(dict.fromkeys(part.title for part in series.parts))
    if len(titles) == 2 and all(titles) and not series.named_titles:
        return f"{title} under {' and '.join(f'“{one[:45]}”' for one in titles)}"
    heading = titles[0] if len(titles) == 1 else series.title
    title += f" in {len(titles)} sections" * (len(titles) > 1 and "tables" not in title)
    return f"{title} under “{heading[:70]}”" if heading else title
