"""Headings, lists, columns and furniture in PDFs."""

import pypdf
import pypdfium2
import pytest
from pdfs import HEIGHT, PROSE, WIDTH, draw, flow, heading, item, para, read, texts
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import BalancedColumns, PageBreak

from doctally.reading.blocks import ancestors

BOLD = "Helvetica-Bold"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.pdf"


def paths(blocks, kind):
    return [[a.text for a in (b, *ancestors(blocks, b))][::-1] for b in blocks if b.kind == kind]


def column(text, x, y, width=210, size=10):
    return [(x, y + 1.3 * size * n, line, size) for n, line in enumerate(simpleSplit(text, "Helvetica", size, width))]


def test_headings_nest_by_size_weight_and_number(path):
    wrapped = "A Heading That Is Far Too Long to Fit on One Line of This Rather Narrow Page at All"
    story = [heading("1 Plan"), PROSE, heading("1.1 Aims"), PROSE, heading("Open points", 10), PROSE]
    story += [f"<b>Late delivery.</b> {PROSE}", heading("2 Costs"), PROSE, heading(wrapped, 20), PROSE]
    assert paths(read(flow(path, *story)).blocks, "heading") == [
        ["1 Plan"],
        ["1 Plan", "1.1 Aims"],
        ["1 Plan", "1.1 Aims", "Open points"],
        ["1 Plan", "1.1 Aims", "Open points", "Late delivery."],
        ["2 Costs"],
        [wrapped],
    ]


@pytest.mark.parametrize("by_index", [False, True])
def test_the_outline_names_headings_that_look_like_text(path, by_index):
    writer = pypdf.PdfWriter(clone_from=flow(path, PROSE, "Winter works", PROSE))
    bookmark = writer.add_outline_item(title="Winter works", page_number=0).get_object()
    if by_index:
        bookmark["/A"]["/D"][0] = pypdf.generic.NumberObject(0)
    writer.write(path)
    assert texts(read(path).blocks, "heading") == ["Winter works"]


def test_a_recurring_subheading_stays_under_its_numbered_heading(path):
    story = [part for n in (1, 2) for part in (heading(f"{n}. Site", 10), PROSE, heading("Description", 10), PROSE)]
    assert ["2. Site", "Description"] in paths(read(flow(path, *story)).blocks, "heading")


def test_fields_keep_label_and_value_apart(path):
    blocks = read(flow(path, PROSE, "<b>Budget:</b> $1,200<br/>Lead: Ann Lee<br/><b>branch:</b> a pointer")).blocks
    fields = [(block.label, block.value) for block in blocks if block.kind == "field"]
    assert fields == [("Budget", "$1,200"), ("Lead", "Ann Lee"), ("branch", "a pointer")]


def test_a_nested_list_goes_on_across_pages(path):
    first = [item("Roads", "1."), item(PROSE, "(a)", 2), item("Kerbs", "•", 3)]
    blocks = read(flow(path, *first, PageBreak(), item("Signs", "(b)", 2), item("Parks", "2."))).blocks
    assert [(b.marker, b.level, b.page) for b in blocks] == [
        ("1.", 1, 1),
        ("(a)", 2, 1),
        ("•", 3, 1),
        ("(b)", 2, 2),
        ("2.", 1, 2),
    ]
    assert blocks[blocks[3].parent].text == "1. Roads" and blocks[1].body == PROSE


def test_a_list_goes_on_across_columns(path):
    items = [item(f"Item number {n}") for n in range(12)]
    blocks = read(flow(path, heading("Stock"), BalancedColumns(items, nCols=2))).blocks
    assert paths(blocks, "item") == [["Stock", f"• Item number {n}"] for n in range(12)]


def test_bullets_that_are_drawn_make_a_list(path):
    def page(canvas):
        for n, name in enumerate(["Apples", "Pears"]):
            canvas.circle(75, 704 - 16 * n, 1.8, stroke=0, fill=1)
            canvas.drawString(85, 700 - 16 * n, name)

    assert texts(read(draw(path, page)).blocks, "item") == ["• Apples", "• Pears"]


def test_a_number_that_opens_a_wrapped_line_is_no_item(path):
    lines = [
        "The members of the association shall pay the yearly dues that are set out",
        "by the board under the rules of the association and in particular Article",
        "12. The treasurer collects them.",
    ]
    blocks = read(draw(path, [(72, 100 + 13 * n, line) for n, line in enumerate(lines)])).blocks
    assert texts(blocks) == [" ".join(lines)]


@pytest.mark.parametrize("order", ["by column", "by line", "right first"])
def test_columns_are_read_one_after_the_other(path, order):
    left, right = column(f"Left. {PROSE} {PROSE}", 72, 140), column(f"Right. {PROSE} {PROSE}", 310, 140)
    lines = {
        "by column": left + right,
        "right first": right + left,
        "by line": sorted(left + right, key=lambda x: x[1]),
    }
    title = "One Title Across Both of the Columns"
    blocks = read(draw(path, [(140, 100, title, 18, BOLD), *lines[order]])).blocks
    assert texts(blocks) == [title, f"Left. {PROSE} {PROSE}", f"Right. {PROSE} {PROSE}"]


def test_a_sidebar_does_not_cut_into_the_text(path):
    sidebar = [(440, 140, "Key facts", 10, BOLD), (440, 153, "Opened in May"), (440, 166, "Six rooms")]
    blocks = read(draw(path, column(f"{PROSE} {PROSE}", 72, 140, 330) + sidebar)).blocks
    assert texts(blocks) == [f"{PROSE} {PROSE}", "Key facts", "Opened in May", "Six rooms"]


def test_running_lines_are_furniture_and_numbered_titles_are_not(path):
    pages = [
        [
            (72, 40, "Annual report", 8),
            (72, 80, f"Project {n}", 14, BOLD),
            *column(PROSE, 72, 300),
            (300, 810, f"- {n} -"),
        ]
        for n in range(1, 6)
    ]
    blocks = read(draw(path, *pages)).blocks
    assert texts(blocks, "heading") == [f"Project {n}" for n in range(1, 6)]
    assert texts(blocks, "margin") == [text for n in range(1, 6) for text in ("Annual report", f"- {n} -")]


def test_a_paragraph_goes_on_past_the_footer(path):
    blocks = read(flow(path, *[f"{PROSE} " * 30] * 2, footer="Annual report")).blocks
    assert any(block.continues for block in blocks) and all(b.kind in ("paragraph", "margin") for b in blocks)


@pytest.mark.parametrize("entry", ["{name} . . . . . . . . {page}", "{name} {page}", "{page} {name}"])
def test_a_contents_page_is_neither_counted_nor_cited(path, library, entry):
    names = ["Project 1: Harbour Wall", "Project 2: Old Mill", "Project 3: East Bridge"]
    story = [heading("Contents"), *(entry.format(name=name, page=n) for n, name in enumerate(names, 2))]
    for name in names:
        story += [PageBreak(), heading(name), PROSE]
    assert {b.kind for b in read(flow(path, *story)).blocks if b.page == 1} == {"contents"}
    library.add(path)
    assert [[c.page for c in item.evidence] for item in library.ask("List the projects").items] == [[2], [3], [4]]


def test_captions_footnotes_and_references(path):
    hanging = {"leftIndent": 20, "firstLineIndent": -20, "spaceAfter": 0}
    entries = [f"Adams, B. 2001. {PROSE}", "Brown, C. 2002. Short.", f"Clark, D. 2003. {PROSE}"]
    note = para("<super>1</super>Before tax.", fontSize=8, spaceBefore=450)
    story = ["Sales were 1,200<super>1</super> over 40 m<super>2</super>.", PROSE, "Figure 2: Sales by month", note]
    blocks = read(flow(path, *story, PageBreak(), heading("References"), *(para(e, **hanging) for e in entries))).blocks
    assert blocks[0].text.startswith("Sales were 1,200 [1] over 40 m²")
    assert texts(blocks, "caption", "footnote") == ["Figure 2: Sales by month", "1 Before tax."]
    assert texts(blocks, "reference") == entries


def test_line_end_hyphens_go_unless_they_are_spelled(path):
    lines = [
        "The report of the group was praised as an inter-",
        "national effort by all of the many well-",
        "known experts of the local farming co-",
        "op and by every other co-op.",
    ]
    [block] = read(draw(path, [(72, 100 + 13 * n, line) for n, line in enumerate(lines)])).blocks
    assert all(word in block.text for word in ("international", "well-known", "farming co-op"))


def test_ligatures_loose_accents_and_double_printing_are_repaired(path):
    def page(canvas):
        pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))
        canvas.setFont("Vera", 12)
        canvas.drawString(72, 700, "The ﬁnal ﬂoor")
        canvas.setFont("Helvetica", 12)
        for x, letters in [(72, "Caf"), (91.5, "´"), (90.5, "e")]:
            canvas.drawString(x, 650, letters)
        for shift in (0, 0.3):
            canvas.drawString(72 + shift, 600, "Total 1100")

    blocks = read(draw(path, page)).blocks
    assert texts(blocks) == ["The final floor", "Café", "Total 1100"]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("text_angle", [0, 90])
def test_turned_pages_are_read_and_their_boxes_cover_the_ink(path, rotation, text_angle):

    def page(canvas):
        canvas.translate(WIDTH / 3, HEIGHT / 4)
        canvas.rotate(text_angle)
        canvas.drawString(0, 0, "The first line runs on into")
        canvas.drawString(0, -14, "the second line.")

    writer = pypdf.PdfWriter(clone_from=draw(path, page))
    writer.pages[0].rotate(rotation)
    writer.write(path)
    [block] = read(path).blocks
    assert block.text == "The first line runs on into the second line."
    ink = pypdfium2.PdfDocument(path)[0].render(grayscale=True).to_numpy() < 128
    ys, xs = (axis / size for axis, size in zip(ink.nonzero(), ink.shape))
    edges = list(zip(*(span[2:] for span in block.spans)))
    found = min(edges[0]), min(edges[1]), max(edges[2]), max(edges[3])
    assert found == pytest.approx((xs.min(), ys.min(), xs.max(), ys.max()), abs=0.008)


def test_filled_form_fields_follow_their_labels(path):
    def page(canvas):
        canvas.drawString(72, 700, "Applicant:")
        canvas.acroForm.textfield(name="a", value="Nora Quist", x=130, y=695, width=200, height=18)
        canvas.drawString(72, 660, "Insured:")
        canvas.acroForm.checkbox(name="b", checked=True, x=120, y=657, size=12)

    assert [(b.label, b.value) for b in read(draw(path, page)).blocks] == [
        ("Applicant", "Nora Quist"),
        ("Insured", "☒"),
    ]


def test_a_citation_has_its_printed_page_label_and_only_its_own_boxes(path, library):
    writer = pypdf.PdfWriter(clone_from=flow(path, "It rained. The ferry leaves at noon. It is red."))
    writer.set_page_label(0, 0, "/r", start=4)
    writer.write(path)
    library.add(path)
    citation = library.ask("When does the ferry leave?").citations[0]
    assert (citation.place, citation.quote) == ("test.pdf, p. 1 (iv)", "The ferry leaves at noon.")
    [(left, _, right, _)] = citation.boxes
    assert (left * WIDTH, right * WIDTH) == pytest.approx((120, 230), abs=3)


def test_a_line_that_ends_pages_by_chance_is_no_footer(path):
    page = [(72, 400, "Status: Open"), (72, 500, "The work goes on."), (72, 780, "Status: Open")]
    assert texts(read(draw(path, page, page, page)).blocks, "margin") == []
