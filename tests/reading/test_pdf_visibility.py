"""Only what a page shows, and does not strike out, is its text."""

import random

import pypdfium2
import pytest
from pdfs import HEIGHT, WIDTH, draw, flow, item, read, table, texts
from raw_pdfs import form, said, text, write
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

SHOWN = "The fee is 650 EUR."
OTHER = "The old fee is 500 EUR."
LAYERS = "/OCProperties << /OCGs [6 0 R 7 0 R] /D << /OFF [6 0 R] >> >>"
GROUPS = ["<< /Type /OCG /Name (Layer) >>"] * 2


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def after(words):
    return 72 + stringWidth(words, "Helvetica", 11)


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(
    "unseen",
    [
        text(OTHER, y=600, state="1 g"),
        text(OTHER, y=600, state="0 0 0 0 k"),
        text(OTHER, y=600, state="3 Tr"),
        text(OTHER, state="3 Tr"),
        text(OTHER, y=600, state="/Clear gs"),
        text(OTHER, y=600, size=1.5),
        text(OTHER, y=900),
        text(OTHER, y=600, state="0 0 10 10 re W n"),
        text(OTHER, y=600) + "70 595 200 16 re f",
        text(OTHER, y=600) + "1 g 70 595 200 16 re f",
        text(OTHER, y=600) + "16 w 70 603 m 270 603 l S",
        text(OTHER, y=600) + "q 200 0 0 16 70 595 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \xff EI Q",
        "q 0 0 1 rg 70 595 200 16 re f Q " + text(OTHER, y=600, state="0 0 1 rg"),
    ],
)
def test_text_that_does_not_show_is_not_read(path, unseen, rotation):
    assert said(write(path, text(SHOWN) + unseen, page=f"/Rotate {rotation}")) == [SHOWN]


@pytest.mark.parametrize(
    "content",
    [
        "70 695 200 16 re f " + text(SHOWN, state="1 g"),
        text(SHOWN) + "/Half gs 1 1 0 rg 70 695 200 16 re f",
        text(SHOWN) + "60 690 200 26 re 62 692 196 22 re f*",
        text(SHOWN, state="1 g 1 Tr"),
        text(SHOWN, state="0.85 g"),
        text(SHOWN) + "q 1 g 70 695 200 16 re f Q " + text(SHOWN),
        text(SHOWN) + "72 698.5 m 172 698.5 l S",
        text(SHOWN) + "1 G 72 703 m 172 703 l S",
        "20 703 m 590 703 l S q 1 g 68 695 110 16 re f Q " + text(SHOWN),
        "".join(f"20 {y} m 590 {y} l S " for y in (663, 683, 703, 723)) + text(SHOWN),
    ],
)
def test_text_that_shows_is_read_whatever_is_drawn_near_it(path, content):
    assert said(write(path, content)) == [SHOWN]


def test_layers_that_are_off_are_not_read_even_where_another_takes_their_place(path):
    content = f"/OC /Off BDC {text(OTHER)} 72 703 m 172 703 l S EMC /OC /On BDC {text(SHOWN)} EMC /X Do"
    options = {
        "catalog": LAYERS,
        "resources": "/Properties << /Off 6 0 R /On 7 0 R >> /XObject << /X 8 0 R >>",
        "objects": [*GROUPS, form(text(OTHER, y=500), "/OC 6 0 R")],
        "annotations": ["/Subtype /FreeText /Rect [72 300 200 320] /Contents (Draft) /OC 6 0 R"],
    }
    assert said(write(path, content, **options)) == [SHOWN]


@pytest.mark.parametrize("old", ["500", "850"])
def test_overtyping_replaces_part_of_a_line(path, old):
    x = after("The fee is ")
    content = text(f"The fee is {old} EUR.") + text("Pay it by May.", y=600)
    content += f"q 1 g {x - 1} 696 20 14 re f Q " + text("650", x)
    assert said(write(path, content)) == [SHOWN, "Pay it by May."]


def test_a_line_stays_whole_around_a_piece_that_is_blacked_out(path):
    x, end = after("The fee is "), after("The fee is no less than ")
    content = text("The fee is") + text("no less than", x) + text("650 EUR.", end) + f"{x} 696 {end - x - 2} 14 re f "
    [block] = read(write(path, content)).blocks
    assert (block.kind, block.text) == ("paragraph", SHOWN)


def test_a_sheet_that_was_shrunk_to_fit_is_read(path):
    rows = "".join(text(f"Order {n} was paid in full", y=650 - 2.5 * n, size=1.8) for n in range(50))
    assert " ".join(said(write(path, text("Orders") + rows))).count("paid") == 50


@pytest.mark.parametrize("seed", range(12))
def test_any_words_that_are_covered_or_struck_go_and_the_rest_stay_one_line(path, seed):
    rng = random.Random(seed)
    words = rng.sample(["fee", "1,250", "Quay", "it", "jetty", "(net)", "will", "May", "$4.10", "big"], 8)
    gone, marks = rng.sample(range(8), 3), ""
    for index in gone:
        left, right = after(" ".join([*words[:index], ""])), after(" ".join(words[: index + 1]))
        box, thin = f"{left - 1} 696 {right - left + 2} 14 re f ", f"{left} 703 {right - left} 0.6 re f "
        marks += rng.choice([f"1 g {box}", f"0 g {box}", f"1 0 0 rg {thin}", f"{left} 703 m {right} 703 l S "])
    kept = [word for index, word in enumerate(words) if index not in gone]
    assert said(write(path, text(" ".join(words)) + marks)) == [" ".join(kept)]


def test_struck_words_items_and_rows_are_gone(path):
    rows = [["Boat", "Value"], ["Launch", "<strike>80</strike> 90"], ["<strike>Punt</strike>", "<strike>35</strike>"]]
    blocks = read(
        flow(
            path,
            "The fee is <strike>500</strike><u>650</u> EUR<strike> a year</strike>.",
            *(item(duty) for duty in ("Lock up", "<strike>Mow the bank</strike>", "Keep the log")),
            table([*rows, ["Canoe", "12"]]),
        )
    ).blocks
    assert texts(blocks) == [SHOWN, "• Lock up", "• Keep the log", "Boat | Value", "Launch | 90", "Canoe | 12"]


def test_one_line_through_a_whole_row_strikes_it(path):
    rows = [("Boat", "Value"), ("Launch", "90"), ("Rowing punt", "3,500"), ("Canoe", "12")]
    content = "".join(text(a, 72, 700 - 20 * n) + text(b, 300, 700 - 20 * n) for n, (a, b) in enumerate(rows))
    content += "".join(f"66 {y} m 500 {y} l S " for y in (714, 694, 674, 654, 634, 663))
    assert said(write(path, content)) == ["Boat | Value", "Launch | 90", "Canoe | 12"]


def test_sideways_text_is_struck_too(path):
    left, right = after("The fee is "), after("The fee is 500")
    content = "0 1 -1 0 800 0 cm " + text("The fee is 500 650 EUR.") + f"{left} 703 m {right} 703 l S"
    assert said(write(path, content)) == [SHOWN]


@pytest.mark.parametrize(
    "mark",
    [
        "/Subtype /StrikeOut /Rect [0 0 600 790] /QuadPoints [{0} 710 {1} 710 {0} 698 {1} 698]",
        "/Subtype /Square /Rect [{0} 695 {1} 713] /IC [0 0 0] /C [0 0 0]",
        "/Subtype /Ink /Rect [{0} 695 {1} 713] /C [1 0 0] /InkList [[{0} 703 {1} 704]]",
    ],
)
def test_annotations_strike_and_cover(path, mark):
    mark = mark.format(after("The fee is ") - 1, after("The fee is 500") + 1)
    assert said(write(path, text("The fee is 500 650 EUR."), [mark])) == [SHOWN]
    assert said(write(path, text("The fee is 500 650 EUR."), [mark + " /F 2"])) == ["The fee is 500 650 EUR."]


def test_notes_and_stamps_follow_the_page_unless_they_are_hidden(path):
    annotations = [
        "/Subtype /Text /Rect [200 698 220 718] /Contents (Now 700)",
        "/Subtype /FreeText /F 32 /Rect [72 400 300 420] /Contents (Unseen)",
        "/Subtype /Stamp /Rect [300 600 400 640] /Name /Draft /AP << /N 6 0 R >>",
        "/Subtype /Stamp /Rect [300 500 400 540] /Name /NotApproved",
    ]
    blocks = read(write(path, text(SHOWN), annotations, objects=[form(text("VOID"))])).blocks
    assert texts(blocks) == [SHOWN, "Note: Now 700", "Stamp: VOID", "Stamp: Not Approved"]
    assert blocks[1].spans[0].left == pytest.approx(200 / 612, abs=0.001)


@pytest.mark.parametrize("under", [False, True])
def test_the_text_layer_of_a_scan_is_read(path, tmp_path, under):
    lines = [(72, 100 + 14 * n, "The board met in the town hall and agreed on the plan.") for n in range(4)]
    with pypdfium2.PdfDocument(draw(tmp_path / "paper.pdf", lines)) as paper:
        scan = ImageReader(paper[0].render(2).to_pil())

    def page(canvas):
        if not under:
            canvas.drawImage(scan, 0, 0, WIDTH, HEIGHT)
        for x, y, words in lines:
            canvas.setFont("Helvetica", 10)
            canvas.drawString(x, HEIGHT - y, words, mode=0 if under else 3)
        if under:
            canvas.drawImage(scan, 0, 0, WIDTH, HEIGHT)

    reading = read(draw(path, page))
    assert " ".join(texts(reading.blocks)).count("town hall") == 4
    assert not reading.ocr_pages


def test_ocr_of_a_picture_does_not_bring_struck_text_back(path):
    struck = "The contractor shall lodge a deposit of eight thousand pounds with the Trust before the first of May."
    mark = f"/Subtype /StrikeOut /Rect [70 597 {after(struck) + 2} 610]"
    picture = "q 500 0 0 400 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \xc0 EI Q"
    assert said(write(path, text(SHOWN) + text(struck, y=600) + picture, [mark])) == [SHOWN]


def test_a_page_in_larger_units_reads_like_any_other(path):
    left, right = after("The fee is ") / 10, after("The fee is 500") / 10
    strike = f"/Subtype /StrikeOut /Rect [{left} 69.8 {right} 71]"
    content = text("The fee is 500 650 EUR.", 7.2, 70, size=1.1) + text("Small print.", 7.2, 30, size=0.8)
    blocks = read(write(path, content, [strike], page="/MediaBox [0 0 61.2 79.2] /UserUnit 10")).blocks
    assert texts(blocks) == [SHOWN, "Small print."]
    assert (blocks[0].size, blocks[0].spans[0].left) == (11, pytest.approx(72 / 612, abs=0.002))
