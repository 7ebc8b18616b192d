"""A dialog that stays open when a job in the background ends, which runs the page again."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from doctally.errors import DoctallyError
from doctally.ui import text


def button(name: str, title: str, draw: Callable[..., None], *args: Any, **options: Any) -> None:
    st.button(name, on_click=lambda: st.session_state.update(dialog=(title, partial(draw, *args))), **options)


def show() -> None:
    if "dialog" in st.session_state:
        title, draw = st.session_state.dialog
        st.dialog(title, on_dismiss=close)(lambda: draw())()


def close() -> None:
    st.session_state.pop("dialog", None)


def reporting(change: Callable[[], None]) -> Callable[[], None]:
    """Wrap a button's callback to show its error as a toast, as somebody else may have removed its subject."""

    def attempt() -> None:
        try:
            change()
        except DoctallyError as error:
            st.toast(text.label(str(error)))

    return attempt


@contextmanager
def finishing() -> Iterator[None]:
    """Close the dialog, or keep it open with the error."""
    try:
        yield
    except DoctallyError as error:
        text.show(("error", str(error)))
    else:
        close()
        st.rerun()
