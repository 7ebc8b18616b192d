"""What changed, item by item: the old and the new words, and a way to each of the two pages."""

from collections.abc import Sequence
from dataclasses import replace
from html import escape

import streamlit as st

from doctally.answer import Answer, Citation, Difference, Item
from doctally.tally import CHANGE
from doctally.text.differences import stretches
from doctally.text.words import shortened
from doctally.ui import evidence
from doctally.ui.text import label, show_link_button
from doctally.workspace.pages import place_within

AT_FIRST, AT_A_TIME = 6, 20  # items
MAX_DIFFERENCES, MAX_TEXT = 12, 600  # of one item; its pages have the rest


def has_differences(answer: Answer) -> bool:
    plan = answer.plan or {}
    return plan.get("compare") == "changes" and not plan.keys() & {"compute", "group_by"} and bool(answer.items)


def show_differences(answer: Answer, listing: evidence.Listing, key: str) -> None:
    shown = st.session_state.get(f"shown-{key}", AT_FIRST)
    for at, item in enumerate(listing.items[:shown]):
        with st.container(border=True, gap="xxsmall", key=f"difference-{key}-{at}"):
            st.html(_html_of(item))
            with st.container(horizontal=True, gap="small"):
                for age, document in zip(("Older", "Newer"), answer.trace["compared"]):
                    if cited := [citation for citation in item.evidence if citation.document == document]:
                        _show_page_button(age, cited, listing, at, key)
    if (left := len(listing.items) - shown) > 0:
        st.button(
            f"Show {min(left, AT_A_TIME)} more" + f" of {left:,}" * (left > AT_A_TIME),
            f"more-{key}",
            on_click=st.session_state.__setitem__,
            args=(f"shown-{key}", shown + AT_A_TIME),
            size="small",
        )


def _show_page_button(age: str, cited: Sequence[Citation], listing: evidence.Listing, at: int, key: str) -> None:
    """Show the button that opens an item in one version. The panel opens on the first place, so that goes first."""

    def open_page() -> None:
        item = listing.items[at]
        turned = replace(item, evidence=[*cited, *(other for other in item.evidence if other not in cited)])
        evidence.open_at(
            replace(listing, items=[*listing.items[:at], turned, *listing.items[at + 1 :]], table=None), at
        )

    show_link_button(
        label(", ".join(filter(None, [age, place_within(cited[0])]))),
        f"source-{age}-{key}-{at}",
        "find_in_page",
        open_page,
    )


def _html_of(item: Item) -> str:
    change = item.fields.get(CHANGE, "Added")  # or else the user added it
    lines = [_line_of(difference, is_whole=change != "Changed") for difference in item.differences[:MAX_DIFFERENCES]]
    if (more := len(item.differences) - MAX_DIFFERENCES) > 0:
        lines.append(f'<span class="dt-note">And {more:,} more, which the table has.</span>')
    title = f'<span class="dt-change" data-change="{escape(change)}">{escape(change)}</span> {escape(item.name)}'
    return f'<div class="dt dt-title">{title}</div>' + "".join(
        f'<div class="dt dt-differs">{line}</div>' for line in lines
    )


def _line_of(difference: Difference, is_whole: bool) -> str:
    """Write one difference as HTML. Nothing is marked if the item `is_whole`, that is, wholly new or gone."""
    old, new = difference.old, difference.new
    lead = f'<span class="dt-note">{escape(difference.column)}:</span> ' * bool(difference.column)
    if is_whole:
        return lead + escape(shortened(old or new, MAX_TEXT))
    if difference.is_of_a_short_value:
        return f"{lead}{_marked('del', old) or 'blank'} → {_marked('ins', new) or 'blank'}"
    parts = (
        [escape(ours)] if ours == theirs else [_marked("del", ours), _marked("ins", theirs)]
        for ours, theirs in stretches(old, new)
    )
    return lead + " ".join(text for part in parts for text in part if text)


def _marked(tag: str, text: str) -> str:
    return text and f"<{tag}>{escape(text)}</{tag}>"
