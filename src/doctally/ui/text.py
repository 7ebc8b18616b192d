"""Show text from users and documents as it is. Markdown would turn it into images, links and formulas."""

from html import escape
from typing import Literal

import streamlit as st

STYLE = """<style>
.dt { white-space: pre-wrap; overflow-wrap: anywhere; }
.dt-lead { font-size: 1.15rem; font-weight: 600; }
.dt-note { font-size: 0.85rem; opacity: 0.7; }
.dt-quote { font-size: 0.9rem; border-left: 3px solid #8885; padding-left: 0.7rem; }
.dt-warning, .dt-error { font-size: 0.9rem; padding: 0.5rem 0.8rem; border-radius: 0.5rem; }
.dt-warning { background: #f5a62326; }
.dt-error { background: #e5484d22; }
</style>"""

Look = Literal["plain", "lead", "note", "quote", "warning", "error"]


def show(*parts: tuple[Look, str]) -> None:
    st.html("".join(f'<div class="dt dt-{look}">{escape(text)}</div>' for look, text in parts if text) or "<br>")


def show_link(url: str) -> None:
    st.html(f'<a class="dt dt-note" href="{escape(url)}" target="_blank" rel="noopener noreferrer">{escape(url)}</a>')
