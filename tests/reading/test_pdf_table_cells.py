"""What the cells of a PDF's tables hold."""

import pytest
from pdfs import PROSE, draw, flow, read, table, texts
from reportlab.lib import colors
from reportlab.platypus import PageBreak

FLEET = [["Vessel", "Port", "Tonnage"], *([f"MV Tern {n}", "Hull", f"{n}40"] for n in range(1, 7))]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "test.pdf"


def cells(path):
    return [block.cells for block in read(path).blocks if block.cells]


def place(canvas, rows, x, y, **options):
    grid = table(rows, [110, 110, 110], **options)
    grid.wrapOn(canvas, 400, 400)
    grid.drawOn(canvas, x, y)


def prose(canvas):
    canvas.setFont("Helvetica", 10)
    for line in range(8):
        canvas.drawString(72, 780 - 13 * line, PROSE[:90])


def test_a_merged_amount_is_marked_and_equal_amounts_are_not(path):
    rows = [["Site", "Grant"], ["York", "$900"], ["Hull", ""], ["Bath", "$900"]]
    blocks = read(flow(path, table(rows, style=[("SPAN", (1, 1), (1, 2))]))).blocks
    assert [(block.cells[1], block.merged) for block in blocks[1:]] == [("$900", []), ("$900", [1]), ("$900", [])]


def test_figures_without_rules_between_them_are_not_one_merged_cell(path):
    rules = [("GRID", (0, 0), (1, -1)), ("BOX", (0, 0), (-1, -1)), ("BOX", (0, 0), (-1, 0))]
    assert cells(flow(path, table(FLEET, ruled=False, style=[(*rule, 0.5, colors.black) for rule in rules]))) == FLEET


@pytest.mark.parametrize("ruled", [True, False])
def test_raised_marks_stay_in_the_text_and_out_of_the_cells(path, ruled):
    mark = "<super size=6 rise=4>{}</super>".format
    rows = [["Site", f"Cost{mark('a')}"], [f"York{mark(1)} Hall", f"1,200{mark(2)}"], ["Hull", f"$1.5m{mark(3)}"]]
    blocks = read(flow(path, table(rows, ruled=ruled))).blocks
    assert [block.cells for block in blocks] == [["Site", "Cost"], ["York Hall", "1,200"], ["Hull", "$1.5m"]]
    assert blocks[1].text == "York [1] Hall | 1,200 [2]"


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("angle", [0, 8, 45, 90])
def test_a_watermark_stays_out_of_the_cells(path, angle, ruled):
    def page(canvas):
        place(canvas, FLEET, 100, 400, ruled=ruled)
        canvas.translate(260, 460)
        canvas.rotate(angle)
        canvas.setFillGray(0.8)
        canvas.setFont("Helvetica-Bold", 54)
        canvas.drawCentredString(0, -15, "DRAFT")

    blocks = read(draw(path, page)).blocks
    assert [block.cells for block in blocks if block.cells] == FLEET
    assert "".join(texts(blocks, "margin")).replace(" ", "") == "DRAFT"


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("angle", [90, 270])
def test_a_sideways_table_beside_an_upright_one(path, angle, ruled):
    crew = [["Name", "Rank", "Years"], ["Ann", "Mate", "4"], ["Bo", "Cook", "9"]]

    def page(canvas):
        prose(canvas)
        place(canvas, crew, 72, 580)
        canvas.translate(300, 300)
        canvas.rotate(angle)
        place(canvas, FLEET, -165, -60, ruled=ruled)

    assert cells(draw(path, page)) == crew + FLEET


def test_upended_headers_belong_to_their_upright_table(path):
    def page(canvas):
        canvas.grid([70, 150, 180, 210], [740, 680, 660, 640])
        for y, row in zip((685, 665, 645), (["Site"], ["York", "1", "2"], ["Hull", "3", "4"])):
            for x, text in zip((75, 160, 190), row):
                canvas.drawString(x, y, text)
        canvas.rotate(90)
        canvas.drawString(685, -170, "Vans")
        canvas.drawString(685, -200, "Cars")

    assert cells(draw(path, page)) == [["Site", "Vans", "Cars"], ["York", "1", "2"], ["Hull", "3", "4"]]


@pytest.mark.parametrize(("header", "ruled"), [("Led by", True), ("Members", True), ("Members", False)])
def test_names_on_the_longest_lines_of_their_column_are_parted(path, header, ruled):
    rows = [["Club", header], ["Choir", "Ann Lee<br/>Bo Chan<br/>Cy Dunn"], ["Art", "Di Ford<br/>Ed Gray"]]
    found = cells(flow(path, table([*rows, ["Golf", "Flo Hay"]], [80, 200], ruled=ruled)))
    assert [row[1] for row in found[1:]] == ["Ann Lee; Bo Chan; Cy Dunn", "Di Ford; Ed Gray", "Flo Hay"]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_wrapped_name_stays_one(path, ruled):
    rows = [["Name", "Fee"], ["Maria Fernanda Garcia Lopez", "20"], ["Ann Lee", "30"], ["Bo Chan", "10"]]
    assert cells(flow(path, table(rows, [100, 80], ruled=ruled))) == rows


def test_a_bold_header_may_be_mostly_figures(path):
    rows = [["Name", "1,62", "1,67"], ["Ann", "o", "xo"], ["Bo", "xo", "o"], ["Cy", "o", "xxx"]]
    assert cells(flow(path, table(rows))) == rows


def test_a_row_without_an_amount_at_the_top_of_a_page_heads_no_table(path):
    rest = [["MV Skua", "Leith", "n/a"], ["MV Auk", "Leith", "90"]]
    assert cells(flow(path, table(FLEET), PageBreak(), table(rest, header_rows=0))) == FLEET + rest


def test_a_header_repeated_in_the_middle_of_a_page_is_dropped(path):
    rows = [["Site", "Cost"], ["York", "20"], ["Site", "Cost"], ["Hull", "30"]]
    assert cells(flow(path, table(rows))) == [*rows[:2], rows[3]]


@pytest.mark.parametrize(("height", "has_rules"), [(2, True), (3, True), (2, False), (4, False)])
def test_a_merged_amount_in_a_table_without_a_frame(path, height, has_rules):
    rows = [[*row[:2], "" if 2 < n < 2 + height else row[2]] for n, row in enumerate(FLEET)]
    style = [("SPAN", (2, 2), (2, 1 + height)), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    style += [("LINEBELOW", (0, 0), (-1, -1), 0.5, colors.black)] * has_rules
    blocks = read(flow(path, table(rows, ruled=False, style=style))).blocks
    assert [block.cells for block in blocks] == [[*row[:2], row[2] or "240"] for row in rows]
    assert [block.merged for block in blocks] == [[] if row[2] else [2] for row in rows]


def test_borderless_tables_one_below_the_other_stay_two(path):
    crew = [["Name", "Rank", "Ship", "Years"], ["Ann", "Mate", "Tern", "4"], ["Bo", "Cook", "Auk", "9"]]
    assert cells(flow(path, table(FLEET, [150] * 3, ruled=False), table(crew, [112] * 4, ruled=False))) == FLEET + crew


@pytest.mark.parametrize("cut", [4, 5])
def test_a_row_of_one_cell_at_a_page_break_holds_its_table_together(path, cut):
    rows = [*FLEET[:4], ["MV Skua", "", ""], *FLEET[4:]]
    first, rest = table(rows[:cut], ruled=False), table(rows[cut:], ruled=False, header_rows=0)
    assert cells(flow(path, first, PageBreak(), rest)) == rows
