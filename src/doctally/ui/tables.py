"""Sortable tables whose rows lead to their evidence, and their exports."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any

import streamlit as st

from doctally.answer import Item
from doctally.ui import evidence
from doctally.workspace import exports, sheets
from doctally.workspace.columns import Cell, is_long
from doctally.workspace.sheets import Sheet
from doctally.workspace.sorting import sorted_items

ROW_HEIGHT = 35  # pixels
_DROP = " Drop"  # no label of a document's starts with a space
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def show_sheet(sheet: Sheet, rows_shown: int = 8, configs: Mapping[str, Any] = {}, **options: Any) -> None:
    """`configs` replace the usual configuration of some columns."""
    columns = {name: sheet.column(name) for name in sheet.columns}
    st.dataframe(
        columns,
        hide_index=True,
        height="content" if len(sheet.rows) <= rows_shown else int((rows_shown + 1.5) * ROW_HEIGHT),
        column_config={name: _config(name, cells) for name, cells in columns.items()} | {**configs},
        placeholder="",
        **options,
    )


def order_of(table: str) -> tuple[str, bool] | None:
    """Return the header that the user clicked in this table, and whether the order is descending.

    It belongs in the table's key, as only a new table lets the same header be clicked again.
    """
    return st.session_state.get(f"order-{table}")


def as_sorted(items: Sequence[Item], table: str) -> list[Item]:
    order = order_of(table)
    return sorted_items(items, *order) if order else list(items)


def show_items(
    listing: evidence.Listing, table: str, rows_shown: int = 8, drop: Callable[[Item], None] | None = None
) -> None:
    """Show items that `as_sorted` has put in order.

    The browser could sort them itself, but would not tell the order, which stepping through the evidence needs.
    """
    key, order = listing.table, order_of(table)
    assert key

    def select() -> None:
        selection = st.session_state[key]["selection"]
        for column in selection["columns"]:
            following = {(column, False): (column, True), (column, True): None}
            st.session_state[f"order-{table}"] = following.get(order or ("", False), (column, False))
        for row, column in selection["cells"]:
            if column != _DROP and not selection["columns"]:
                evidence.open_at(listing, row)

    sheet, configs = sheets.of_items(listing.items), {}
    if order and order[0] in sheet.columns:
        configs[order[0]] = _config(order[0], sheet.column(order[0])) | {"label": f"{'↑↓'[order[1]]} {order[0]}"}
    if drop:
        sheet = Sheet([_DROP, *sheet.columns], [["✕", *row] for row in sheet.rows])
        configs[_DROP] = st.column_config.ButtonColumn(
            "",
            width=36,
            pinned=True,
            type="tertiary",
            key=f"drop-{key}",
            on_click=lambda: drop(listing.items[st.session_state[f"drop-{key}"].row]),
        )
    show_sheet(sheet, rows_shown, configs, key=key, on_select=select, selection_mode=["single-cell", "single-column"])


def show_exports(title: str, build: Callable[[], dict[str, Sheet]], key: str) -> None:
    """Show the download buttons. The CSV file has only the first sheet, and no file is made before its click."""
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
