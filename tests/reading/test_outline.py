"""Headings, items and fields in PDFs that only the whole document tells apart."""

import pypdf
import pytest
from pdfs import PROSE, draw, flow, heading, item, para, read, table, texts
from reportlab.platypus import PageBreak

from doctally.reading.cues import marker_of
from doctally.reading.pdf.repair import clean_text


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.pdf"


def outline(path, *story):
    return [(b.level, b.text) for b in read(flow(path, *story)).blocks if b.kind == "heading"]


def sections(*titles):
    return [part for title in titles for part in (title, PROSE)]


def stacked(*lines, top=100):
    return [(72, top + 13 * n, line) for n, line in enumerate(lines)]


@pytest.mark.parametrize("odd", [para("2. Old Mill"), heading("2. Old Mill", 11), heading("2. OLD MILL", 12)])
def test_headings_that_count_up_share_a_level_whatever_their_type(path, odd):
    story = sections(heading("1. Harbour Wall", 12), odd, heading("3. East Bridge", 12))
    headings = [b for b in read(flow(path, *story)).blocks if b.kind == "heading"]
    assert [(b.level, b.size, b.bold) for b in headings] == [(1, 12, True)] * 3


def test_the_ninth_letter_is_no_roman_numeral(path):
    story = sections(*(heading(f"{letter}. Part of the plan", 12) for letter in "GHIJ"))
    assert [level for level, _ in outline(path, *story)] == [1] * 4


def test_a_bold_entry_of_a_list_stays_an_item(path):
    items = [item("Roads", "1."), item("<b>Parks and gardens</b>", "2."), item("Drains", "3.")]
    assert len(texts(read(flow(path, PROSE, *items)).blocks, "item")) == 3


def test_a_bold_line_does_not_end_the_count_of_headings(path):
    story = sections(*(heading(title, 10) for title in ("1. Dues", "Members may claim:", "2. Awards", "Notes")))
    assert [level for level, _ in outline(path, *story)] == [1, 2, 1, 1]


def test_a_heading_that_is_a_little_larger_than_its_like_is_their_peer(path):
    story = sections(heading("Plan", 20), heading("Roads", 14), heading("Parks", 13), heading("Drains", 13))
    assert [level for level, _ in outline(path, *story)] == [1, 2, 2, 2]


def test_a_title_that_is_set_like_the_sections_stands_above_them(path):
    story = [heading("Village plan", 11), *sections(heading("Roads", 11), heading("Parks", 11))]
    assert outline(path, *story) == [(1, "Village plan"), (2, "Roads"), (2, "Parks")]


def test_a_heading_that_is_continued_opens_no_section(path):
    story = [heading("Assets"), PROSE, PageBreak(), heading("Assets (continued)"), PROSE, heading("Debts"), PROSE]
    assert outline(path, *story) == [(1, "Assets"), (1, "Debts")]


def test_short_plain_lines_title_the_prose_or_the_table_under_them(path):
    rows = table([["Item", "Cost"], ["Stone", "40"], ["Sand", "12"]])
    assert outline(path, *sections("Harbour Wall", "Old Mill"), "Materials", rows) == [
        (1, "Harbour Wall"),
        (1, "Old Mill"),
        (1, "Materials"),
    ]
    assert outline(path, "Ann Lee", "Bo Chan", "Cy Diaz", PROSE, "Yours truly", PROSE) == []


def test_a_bold_label_opens_a_record_or_is_a_field(path):
    topics = ["Topic: Tides", "Topic: Winds"]
    story = [part for t in topics for part in (heading(t, 10), heading("Tutors: Ann Lee and Bo Chan", 10), PROSE)]
    blocks = read(flow(path, *story)).blocks
    assert texts(blocks, "heading") == topics
    assert [b.label for b in blocks if b.kind == "field"] == ["Tutors", "Tutors"]


def test_a_title_that_was_broken_by_hand_is_one_heading(path):
    story = sections(heading("Priority 1:<br/>Safe Streets"), heading("open spaces"))
    assert outline(path, *story) == [(1, "Priority 1: Safe Streets"), (1, "open spaces")]


def test_a_bold_author_and_a_bookmarked_sentence_are_no_headings(path):
    sentence = "The chair opened the meeting and welcomed all of the guests."
    writer = pypdf.PdfWriter(clone_from=flow(path, sentence, f"<b>Lee, A.</b> (2020). {PROSE}"))
    writer.add_outline_item(title=sentence, page_number=0)
    writer.write(path)
    assert texts(read(path).blocks, "heading") == []


def test_an_address_is_no_part_of_the_title_above_it(path):
    assert outline(path, PROSE, "<b>Open Harbour Data Model</b><br/>https://example.org/a") == [
        (1, "Open Harbour Data Model")
    ]


@pytest.mark.parametrize(
    ("text", "marker"),
    [
        ("(m)Library roof", "(m)"),
        ("1.) Bazaar", "1.)"),
        ("2- Supply of tents", "2-"),
        ("1.2 “Bicycle” means", "1.2"),
        ("1.B Annual review", "1.B"),
        ("-Cinema night", "-"),
        ("+ Forecasting", "+"),
        (clean_text("(ⅳ) Reports"), "(iv)"),
        ("+ 44 20 7946 0000", ""),
        ("-v prints more", ""),
        ("2- and 3-year terms", ""),
    ],
)
def test_markers(text, marker):
    assert marker_of(text) == marker


def test_initials_are_no_markers(path):
    names = ["K. Ito, Japan", "J. Berg, Norway", "M. Silva, Spain", "L. Rossi, Italy"]
    assert texts(read(draw(path, stacked(*names))).blocks, "paragraph") == names


@pytest.mark.parametrize(
    "entries",
    [
        [
            "Ann M. Lee (Harbour University, New Zealand)",
            "Bo Chan (City College, Hong Kong)",
            "Cyrus T. Diaz (Northern Research Centre, Spain)",
            "Dee Evans (Valley Institute, Wales)",
        ],
        ["4100 – Rent of the hall and its grounds.", "4200 – Heating, light and water supply", "4300 – Repairs"],
    ],
)
def test_the_longest_entry_of_a_list_is_not_taken_for_a_wrapped_line(path, entries):
    assert texts(read(draw(path, stacked(*entries))).blocks) == entries


def test_paragraphs_set_in_under_a_colon_are_items(path):
    entries = ["Meetings of the club", "Any event that the club pays for"]
    story = [PROSE, "The rules apply to:", *(para(entry, leftIndent=20) for entry in entries), PROSE]
    assert texts(read(flow(path, *story)).blocks, "item") == entries


def test_what_stands_between_two_numbered_items_belongs_to_the_first(path):
    rows = table([["Room", "Seats"], ["Hall", "200"], ["Annex", "40"]])
    between = ["You may need:", item("A ladder"), para("<b>Never work alone</b>", leftIndent=20), rows]
    blocks = read(flow(path, item(PROSE, "1."), *between, item(PROSE, "2."))).blocks
    assert [block.marker for block in blocks if block.parent is None] == ["1.", "2."]


def test_a_hanging_entry_goes_on_overleaf_with_a_capital(path):
    first = [(72, 700, "[1] Lee, A. 2020. Tides and the walls that hold them back. Journal of Coastal")]
    blocks = read(draw(path, first, [(86, 100, "Engineering 4, 1-20."), (72, 113, "[2] Chan, B. Winds.")])).blocks
    assert [block.continues for block in blocks] == [False, True, False]
