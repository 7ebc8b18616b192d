"""The numbers that an Office chart is drawn from, as a table."""

from typing import Any

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel

from doctally.reading.blocks import Block
from doctally.reading.cells import Cell, grid_blocks
from doctally.reading.number_formats import shown


def chart_blocks(chart: Any) -> list[Block]:
    """Return a table with a row for each category and a column for each series, or nothing if numbers are missing."""
    tables: dict[tuple[tuple[int, str], ...], list[Any]] = {}  # series may each have categories of their own
    for series in chart.xpath(".//c:ser"):
        tables.setdefault(tuple(_points(series, "cat", "xVal").items()), []).append(series)
    blocks = []
    for categories, group in tables.items():
        names, columns = dict(categories), [_points(series, "val", "yVal") for series in group]
        if not all(columns):
            return []
        header = ["Category", *(" ".join(series.xpath("c:tx//c:v/text()")) or "Value" for series in group)]
        places = sorted(set(names).union(*columns))
        rows = [[names.get(at, str(at + 1)), *(column.get(at, "") for column in columns)] for at in places]
        blocks += grid_blocks([[Cell(text) for text in row] for row in (header, *rows)], header_rows=1)
    title = "".join(chart.xpath("c:chart/c:title//a:t/text() | c:chart/c:title//c:v/text()"))
    for block in blocks:
        block.label = title if block.kind == "table" else block.label
    return [Block("caption", title), *blocks] if title and blocks else blocks


def _points(series: Any, *tags: str) -> dict[int, str]:
    points: dict[int, str] = {}
    for source in (element for tag in tags for element in series.iterfind(f"{{*}}{tag}")):
        code = source.findtext(".//{*}formatCode") or "General"
        are_numbers = any(source.find(f".//{{*}}{tag}") is not None for tag in ("numCache", "numLit"))
        first, *outer = source.findall(".//{*}lvl") or [source]
        points = {at: _number(text, code) if are_numbers else text for at, text in _texts(first).items()}
        for level in map(_texts, outer):  # such as a year, which stands only at its first quarter
            for at in points:
                start = max((place for place in level if place <= at), default=-1)
                points[at] = f"{level.get(start, '')} {points[at]}".strip()
    return points


def _texts(holder: Any) -> dict[int, str]:
    return {int(point.get("idx")): point.findtext("{*}v") or "" for point in holder.iterfind(".//{*}pt")}


def _number(text: str, code: str) -> str:
    try:
        number = float(text)
    except ValueError:  # "#N/A"
        return text
    return shown(from_excel(number) if is_date_format(code) else number, code)
