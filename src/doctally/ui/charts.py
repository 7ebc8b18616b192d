"""Timelines as a Gantt chart, and groups as bars."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

import streamlit as st

from doctally.answer import Table
from doctally.text.dates import days_in
from doctally.workspace.sheets import Sheet, told_apart

MAX_BARS = 25
BAR_HEIGHT = 30  # pixels
COLOUR = "#14a394"
# A document's words are only ever values: as a field's name, Vega would read them as an expression.
_NAMES = {"field": "name", "type": "nominal", "sort": None, "title": None, "axis": {"labelLimit": 190}}


def show_timeline(table: Table) -> None:
    if not {"Start", "End"} <= set(table.columns):
        return
    start, end = table.columns.index("Start"), table.columns.index("End")
    spans = [(row, days_in(str(row[start] or "")), days_in(str(row[end] or ""))) for row in table.rows]
    dated = sorted(((first[0], last[0], row) for row, first, last in spans if first and last), key=lambda span: span[0])
    bars = [
        {
            "name": row[0],
            "from": f"{first.first()}T00:00",  # with a time, the browser does not shift it from UTC
            "to": f"{last.last() + timedelta(1)}T00:00",
            "when": f"{first} – {last}",
        }
        for first, last, row in dated
    ]
    axis = {"format": "%b %Y" if all(first.year for first, _, _ in dated) else "%d %b", "tickCount": 6, "grid": True}
    if dated and dated[0][0].year and (max(last.last() for _, last, _ in dated) - dated[0][0].first()).days < 180:
        axis["format"] = "%d %b %Y"
    x = {"field": "from", "type": "temporal", "title": None, "axis": axis}
    _show(bars, {"x": x, "x2": {"field": "to"}, "tooltip": [{"field": "name"}, {"field": "when"}]}, "Timeline")


def show_groups(sheet: Sheet) -> None:
    if len(sheet.rows) < 2 or sheet.columns[1] not in ("Count", "Mentions"):
        return
    last = -1 if all(isinstance(row[-1], int | float) for row in sheet.rows) else 1  # not sums in two currencies
    bars = [{"name": row[0], "value": row[last]} for row in sheet.rows]
    x = {
        "field": "value",
        "type": "quantitative",
        "title": sheet.columns[last],
        "axis": {"tickMinStep": 1, "tickCount": 5, "format": ",~f"},
    }
    _show(bars, {"x": x, "tooltip": [{"field": "name"}, {"field": "value", "format": ","}]}, "Bar chart")


def _show(bars: Sequence[dict[str, Any]], encoding: dict[str, Any], description: str) -> None:
    if not bars:
        return
    names = told_apart(bar["name"] for bar in bars[:MAX_BARS])  # two of one name would share a line
    shown = [bar | {"name": name} for bar, name in zip(bars, names)]
    mark = {"type": "bar", "color": COLOUR, "cornerRadius": 3, "height": {"band": 0.7}}
    spec = {"mark": mark, "encoding": {"y": _NAMES, **encoding}}
    st.vega_lite_chart(shown, spec, height=len(shown) * BAR_HEIGHT + 70, width="stretch", alt=description)
    if len(bars) > MAX_BARS:
        st.caption(f"The chart shows the first {MAX_BARS} of {len(bars):,}.")
