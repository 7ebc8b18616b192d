"""Show text from users and documents as it is. Markdown would turn it into images, links and formulas."""

import re
from collections.abc import Callable, Hashable, Mapping
from html import escape
from typing import Any, Literal

import streamlit as st

from doctally.errors import DoctallyError
from doctally.ui.shared import shared
from doctally.workspace import fields, preferences
from doctally.workspace.headline import gist_of

Look = Literal["plain", "lead", "title", "note", "counted", "line", "quote", "warning", "error", "good", "working"]
_JOINER = "\u2060"


def show(*parts: tuple[Look, str | None]) -> None:
    worded = ((look, _for_the_page(text) if look in ("warning", "error") else text) for look, text in parts if text)
    if html := "".join(f'<div class="dt dt-{look}">{escape(text)}</div>' for look, text in worded):
        st.html(html)


def show_warning(message: str) -> None:
    """Show a warning in one line, which unfolds to the rest."""
    gist, details = gist_of(_for_the_page(message))
    more = ' class="dt-more"' * bool(details)
    st.html(f'<details class="dt dt-warning"><summary{more}>{escape(gist)}</summary>{escape(details)}</details>')


def _for_the_page(message: str) -> str:
    try:
        return fields.in_page_words(message, preferences.fixed(shared().given))
    except DoctallyError:  # the app cannot start, so there is no Settings page to point to
        return message


def show_headline(before: str, figure: str, after: str) -> None:
    st.html(f'<div class="dt dt-headline">{escape(before)}<b>{escape(figure)}</b>{escape(after)}</div>')


def show_facts(facts: Mapping[str, str | None]) -> None:
    rows = (f'<dt>{escape(name)}</dt><dd class="dt">{escape(value)}</dd>' for name, value in facts.items() if value)
    st.html(f'<dl class="dt-facts">{"".join(rows)}</dl>')


def show_link(url: str) -> None:
    st.html(f'<a class="dt dt-note" href="{escape(url)}" target="_blank" rel="noopener noreferrer">{escape(url)}</a>')


def show_link_button(name: str, key: str, icon: str, action: Callable[..., None], *args: Any, **options: Any) -> None:
    """Show a small button without a frame. A click calls `action` with `args`."""
    st.button(
        name, key, on_click=action, args=args, icon=f":material/{icon}:", type="tertiary", size="small", **options
    )


def run_script(code: str, when: Hashable) -> None:
    """Run the app's own JavaScript, once for each value of `when`. Never pass it any text of a document."""
    st.html(f"<script>/* {hash(when)} */ setTimeout(() => {{ {code} }}, 100)</script>", unsafe_allow_javascript=True)


def label(text: str, aside: str = "") -> str:
    """Escape text for a widget's label, which is always Markdown. `aside` follows in grey."""
    return f"{_literal(text)} :gray[· {_literal(aside)}]" if aside else _literal(text)


def _literal(text: str) -> str:
    """Escape Markdown. Emoji, arrows and bare URLs are found even so, and are split by an invisible character."""
    parted = re.sub(r"[:@]|www(?=\.)|[-<>~](?=[->=])", rf"\g<0>{_JOINER}", " ".join(text.split()), flags=re.IGNORECASE)
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", parted)
