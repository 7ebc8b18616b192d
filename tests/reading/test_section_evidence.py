"""Evidence in formats without pages."""

from selectolax.lexbor import LexborHTMLParser

from doctally.reading.delimited import read_delimited
from doctally.reading.tree import build_tree
from doctally.ui.section import section_html


def test_a_row_far_down_is_marked_under_its_header_and_stays_text():
    rows = "".join(f"<b>Site {number}</b>,Leeds,{number}\n" for number in range(1, 100))
    blocks = build_tree(read_delimited("Name,Town,Cost\n" + rows, max_pages=10).blocks)
    start = blocks[70].text.index("Leeds")
    page = LexborHTMLParser(section_html(blocks, range(60, 100), 70, start, start + 5))
    assert [cell.text() for cell in page.css("th")] == ["Name", "Town", "Cost"]
    assert [cell.text() for cell in page.css(".dt-cited td")] == ["<b>Site 70</b>", "Leeds", "70"]
    assert [mark.text() for mark in page.css("mark")] == ["Leeds"]
