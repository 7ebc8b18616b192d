"""Web pages are read as a browser shows them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doctally.reading.html import html_blocks, read_html
from doctally.reading.tree import build_tree


def shown(html):
    return [(block.kind, block.cells or block.text) for block in html_blocks(html)]


def test_headings_fields_and_nested_lists():
    blocks = html_blocks(
        "<h1>Plan</h1><p>One <i>two</i>\nthree<br>Lead: Ann Lee<p><b>Works</b>"
        "<ol start=3><li><b>Roads</b> first<ul><li>Kerbs</ul><li><s>Docks</s><li>Parks</li><ul><li>Ponds</ul></ol>"
        "<dl><dt>Cost<dd>1,200<sup>2</sup></dl>"
    )
    assert [(block.kind, block.text, block.parent) for block in build_tree(blocks)] == [
        ("heading", "Plan", None),
        ("paragraph", "One two three", 0),
        ("field", "Lead: Ann Lee", 0),
        ("heading", "Works", 0),
        ("item", "3. Roads first", 3),
        ("item", "• Kerbs", 4),
        ("item", "5. Parks", 3),
        ("item", "• Ponds", 6),
        ("field", "Cost: 1,200 [2]", 3),
    ]
    assert blocks[4].label == "Roads"


@pytest.mark.parametrize(
    "unseen",
    [
        "<script>gone()</script><style>p {}</style><!-- gone --><template>gone</template>",
        "<nav><a>gone</a></nav><div role=navigation>gone</div>",
        "<del>gone</del><s>gone</s><span style='text-decoration: red line-through'><b>gone</b></span>",
        "<span hidden>gone</span><span style='DISPLAY : None'>gone</span><input type=hidden value=gone>",
        "<style>.a, p::x {display: none} @media screen {#b {visibility: hidden}}</style><i class=a>x</i><i id=b>y</i>",
        "<span style='font-size:0'>gone</span><span style='color:#FFF'>gone</span><i style='opacity:0'>gone</i>",
    ],
)
def test_what_is_not_shown_is_not_read(unseen):
    assert shown(f"<div>kept {unseen}</div>") == [("paragraph", "kept")]


@pytest.mark.parametrize(
    "page",
    [
        "<style>p.open {display: block} p {display: none}</style><p class=open>kept",
        "<style>@media print {p {display: none}} p:hover, p:what() {display: none}</style><p>kept",
        "<div style='font-size:0'><p style='font-size:9pt'>kept",
        "<div style='background: url(a.png)'><p style='color:white'>kept",
        "<body style='opacity:0'>kept",
        "<div><font>" * 2000 + "kept",
    ],
    ids=range(6),
)
def test_what_only_seems_hidden_is_read(page):
    assert shown(page) == [("paragraph", "kept")]


def test_a_form_gives_its_values():
    page = """<p>Needs: <input type=checkbox checked>Van <input type=checkbox>Crane
        <p>Site: <select><option>Hull<option selected>Leeds</select><p>Lead: <input value=Ann placeholder=Name>"""
    assert [text for _, text in shown(page)] == ["Needs: ☒ Van ☐ Crane", "Site: Leeds", "Lead: Ann"]


def test_a_heading_that_unfolds_and_a_restyled_choice_are_read():
    page = "<h2><button>Fees</button></h2><button>Print</button><p><label><input type=radio checked hidden>Paid</label>"
    assert shown(page) == [("heading", "Fees"), ("item", "☒ Paid")]


def test_spans_lists_and_tables_in_cells():
    page = """<table><tr><td><h2>News</h2><td><table><caption>Works</caption>
        <thead><tr><th rowspan=2>Project<th colspan=2>Cost<th rowspan=2>Staff<tr><th>Plan<th>Spent</thead>
        <tfoot><tr><td>Total<td>500<td>70<td></tfoot>
        <tr><td>Dock<td rowspan=2>500<td>30<td><ul><li>Ann Lee<li>Bob Ray</ul>
        <tr><td>Pier<td>40<td><table><tr><td>Cy<td>Day<tr><td>Di<td>Fox</table>
        <tr style="text-decoration: line-through"><td>Mill<td>9<td>9<td>Ed</table></table>"""
    assert shown(page) == [
        ("heading", "News"),
        ("caption", "Works"),
        ("table", ["Project", "Cost Plan", "Cost Spent", "Staff"]),
        ("row", ["Dock", "500", "30", "Ann Lee; Bob Ray"]),
        ("row", ["Pier", "500", "40", "Cy Day; Di Fox"]),
        ("total", ["Total", "500", "70", ""]),
    ]
    assert [block.merged for block in html_blocks(page)[3:5]] == [[], [1]]


@pytest.mark.parametrize(("meta", "encoding"), [("<meta charset=koi8-r>", "koi8-r"), ("", "utf-8"), ("", "utf-16")])
def test_a_page_is_read_in_its_encoding_and_its_frames_are_named(meta, encoding):
    reading = read_html(f"{meta}<p>Да</p><iframe src=other.html>old browser</iframe>".encode(encoding))
    assert ([block.text for block in reading.blocks], reading.unread_parts) == (["Да"], ["1 embedded frame"])


TAGS = "p b ul ol li table tr td th thead caption dl dd h2 pre br footer div".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*(f"<{end}{tag}>" for tag in TAGS for end in ("", "/")), "<td rowspan=2>", None])))
def test_any_markup_keeps_its_words(parts):
    words = [f"w{chr(97 + n % 26)}x" for n, part in enumerate(parts) if not part]
    page = "".join(part or f" w{chr(97 + n % 26)}x " for n, part in enumerate(parts))
    text = " ".join(block.text for block in build_tree(html_blocks(page)))
    assert all(word in text for word in words)
