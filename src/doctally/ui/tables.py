"""Sortable tables whose rows lead to their evidence, and their exports."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import streamlit as st

from doctally.ui import evidence
from doctally.workspace import exports, sheets
from doctally.workspace.columns import Cell, is_long
from doctally.workspace.sheets import Sheet

ROW_HEIGHT = 35  # pixels
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show_sheet(sheet: Sheet, rows_shown: int = 8, **options: Any) -> None:
    columns = {name: sheet.column(name) for name in sheet.columns}
    st.dataframe(
        columns,
        hide_index=True,
        height="content" if len(sheet.rows) <= rows_shown else int((rows_shown + 1.5) * ROW_HEIGHT),
        column_config={name: _config(name, cells) for name, cells in columns.items()},
        placeholder="",
        **options,
    )


def show_items(listing: evidence.Listing, rows_shown: int = 8) -> None:
    key = listing.table
    assert key

    def select() -> None:
        for row, _ in st.session_state[key]["selection"]["cells"]:
            evidence.open_at(listing, row)

    show_sheet(sheets.of_items(listing.items), rows_shown, key=key, on_select=select, selection_mode="single-cell")


def show_exports(title: str, build: Callable[[], dict[str, Sheet]], key: str) -> None:
    """The CSV file has the first of the sheets. Neither file is made before it is asked for."""
    kinds = {
        "CSV": ("text/csv", lambda: exports.as_csv(next(iter(build().values())))),
        "XLSX": (_XLSX, lambda: exports.as_xlsx(build())),
    }
    for name, (mime, content) in kinds.items():
        st.download_button(
            name,
            content,
            exports.file_name(title, name.lower()),
            mime,
            f"{name}-{key}",
            on_click="ignore",
            icon=":material/download:",
            size="medium",
        )


def _config(name: str, cells: Sequence[Cell]) -> Any:
    given = [cell for cell in cells if cell is not None]
    numbers = [cell for cell in given if isinstance(cell, int | float)]
    if given and all(isinstance(cell, date) for cell in given):
        return st.column_config.DateColumn(format="D MMM YYYY")
    if given and numbers == given:  # a year gets no separator, and a small fraction keeps its digits
        return st.column_config.NumberColumn(format="localized" if name.endswith(")") or max(numbers) > 9999 else None)
    width = 320 if name == "Name" else 220
    return st.column_config.TextColumn(width=width if is_long(given) else None)
