"""A table across documents, whose headers sort it and whose cells open their evidence."""

from collections.abc import Callable, Mapping
from importlib.resources import files
from typing import Any

import streamlit as st

from doctally.answer import Citation, Grid, GridCell, Item
from doctally.text.words import shortened
from doctally.ui import evidence
from doctally.workspace.grids import with_sorted_rows

MAX_TEXT = 160  # characters; the evidence has the rest
Actions = Callable[[str, str, Callable[[], None]], None]  # given a cell's document and column, and a way on to the next
_SCRIPT = files(__package__).joinpath("grid.js").read_text(encoding="utf-8")


def show_grid(grid: Grid, digests: Mapping[str, str], key: str, actions: Actions | None = None) -> None:
    order_key, listing_key = f"order-{key}", f"cells-{key}"
    order = st.session_state.get(order_key, (None, False))
    grid = with_sorted_rows(grid, *order)
    items = [
        _item(name, *cell) for name, row in grid.rows.items() for cell in row.items() if cell[1].state != "waiting"
    ]
    positions = {_address(item): at for at, item in enumerate(items)}

    def show_actions(item: Item) -> None:
        assert actions
        following = min(positions[_address(item)] + 1, len(items) - 1)
        actions(*_address(item), lambda: evidence.open_at(listing, following))

    def click() -> None:
        clicked = st.session_state[key]["clicked"] or {}
        address = clicked.get("document"), clicked.get("column")
        if address in positions:
            evidence.open_at(listing, positions[address])
        elif clicked and "document" not in clicked:
            st.session_state[order_key] = clicked["column"], order == (clicked["column"], False)

    listing = evidence.Listing(items, digests, listing_key, show_actions if actions else None, noun="cell")
    opened = _follow(listing, positions)
    data = {
        "columns": [_header(column, grid, order) for column in (None, *grid.columns)],
        "rows": [
            {"document": name, "cells": [_cell(cell, opened == (name, column)) for column, cell in row.items()]}
            for name, row in grid.rows.items()
        ],
    }
    st.components.v2.component("grid", js=_SCRIPT, isolate_styles=False)(key=key, data=data, on_clicked_change=click)


def _follow(listing: evidence.Listing, positions: Mapping[tuple[str, str], int]) -> tuple[str, str] | None:
    """Keep the open cell open, wherever a correction or a new order has put it. Return its address."""
    if not (opened := evidence.opened_from(listing.table)):
        return None
    items, at = opened
    address = _address(items[at])
    if address not in positions:
        evidence.close()
    elif items != listing.items:
        evidence.open_at(listing, positions[address])
    return address


def _item(document: str, column: str, cell: GridCell) -> Item:
    """Make the evidence panel's item for a cell. If nothing was found, the document opens at its start."""
    title = f"{column.rstrip(':')}{'' if column.endswith('?') else ':'} {cell.text or 'not found'}"
    source = cell.evidence or Citation(document, 1, "")
    return Item(title, fields={"column": column}, evidence=[source], correction=cell.status)


def _address(item: Item) -> tuple[str, str]:
    return item.evidence[0].document, item.fields["column"]


def _header(column: str | None, grid: Grid, order: tuple[str | None, bool]) -> dict[str, Any]:
    found = [row[column] for row in grid.rows.values() if column and row[column].text]
    return {
        "name": column or "Document",
        "column": column,
        "order": ("ascending", "descending")[order[1]] if order[0] == column else None,
        "is_number": bool(found)
        and all(cell.unit and not cell.unit.isalpha() and len(cell.text) < 20 for cell in found),
    }


def _cell(cell: GridCell, is_open: bool) -> dict[str, Any]:
    return {
        "text": shortened(cell.text, MAX_TEXT) or cell.state.replace("_", " "),
        "state": cell.state,
        "mark": "corrected" if cell.found_by == "user" else "checked" if cell.is_checked else "",
        "is_open": is_open,
    }
