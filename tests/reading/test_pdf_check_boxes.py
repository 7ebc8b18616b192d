"""A check box stands beside its label, however it was made."""

from itertools import pairwise

import pytest
from pdfs import draw
from raw_pdfs import said, text, write
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

OPTIONS = [("Parking", True), ("Catering", False), ("Projector", True)]
LISTED = ["☒ Parking", "☐ Catering", "☒ Projector"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def square(x, y):
    return f"{x} {y - 1} 10 10 re S "


def four_lines(x, y):
    corners = [(x, y - 1), (x + 10, y - 1), (x + 10, y + 9), (x, y + 9), (x, y - 1)]
    return "".join(f"{a} {b} m {c} {d} l S " for (a, b), (c, d) in pairwise(corners))


def cross(x, y):
    return f"{x} {y - 1} m {x + 10} {y + 9} l S {x} {y + 9} m {x + 10} {y - 1} l S "


def tick(x, y):
    return f"{x + 2} {y + 4} m {x + 4} {y + 1} l {x + 9} {y + 8} l S "


def circle(x, y, r):
    k = 0.55 * r
    quarters = [(r, k, k, r, 0, r), (-k, r, -r, k, -r, 0), (-r, -k, -k, -r, 0, -r), (k, -r, r, -k, r, 0)]
    return f"{x + r} {y} m " + "".join(
        f"{x + a} {y + b} {x + c} {y + d} {x + e} {y + f} c " for a, b, c, d, e, f in quarters
    )


WAYS = {
    "cross": lambda x, y, on: square(x, y) + cross(x, y) * on,
    "tick": lambda x, y, on: square(x, y) + tick(x, y) * on,
    "four lines": lambda x, y, on: four_lines(x, y) + tick(x, y) * on,
    "white on blue": lambda x, y, on: f"q 0 0 1 rg {x} {y - 1} 10 10 re f 1 G {tick(x, y)} Q " if on else square(x, y),
    "typed X": lambda x, y, on: square(x, y) + text("X", x + 2, y + 1, size=9) * on,
    "dingbat in a square": lambda x, y, on: square(x, y) + text("4", x + 1, y + 1, font="Z", size=9) * on,
    "dingbat on a dingbat": lambda x, y, on: text("o", x, y, font="Z") + text("3", x + 1, y, font="Z") * on,
    "radio": lambda x, y, on: circle(x + 5, y + 4, 5) + "S " + (circle(x + 5, y + 4, 2) + "f ") * on,
}


@pytest.mark.parametrize("box", WAYS.values(), ids=WAYS)
def test_a_list_of_boxes(path, box):
    content = "".join(box(72, 700 - 20 * n, on) + text(name, 90, 700 - 20 * n) for n, (name, on) in enumerate(OPTIONS))
    assert said(write(path, content)) == LISTED


@pytest.mark.parametrize(
    ("face", "ticked", "empty"),
    [("Wingdings", "\xfe", "o"), ("Wingdings-Regular", "x", "\xa8"), ("Wingdings2", "R", "\xa3")],
)
def test_symbol_fonts_store_boxes_as_letters(path, face, ticked, empty):
    font = TTFont(face, "Vera.ttf")
    font.face.name = face.encode()
    registerFont(font)
    boxes = [(72, 100 + 20 * n, ticked if on else empty, 10, face) for n, (_, on) in enumerate(OPTIONS)]
    labels = [(90, 100 + 20 * n, name) for n, (name, _) in enumerate(OPTIONS)]
    assert said(draw(path, [part for line in zip(boxes, labels) for part in line])) == LISTED


@pytest.mark.parametrize("way", ["cross", "typed X"])
def test_boxes_on_one_line_keep_their_own_labels(path, way):
    content = text("Insured:") + text("Yes", 135) + text("No", 178) + WAYS[way](120, 700, 0) + WAYS[way](163, 700, 1)
    assert said(write(path, content)) == ["Insured: ☐ Yes ☒ No"]


def test_boxes_in_a_column_of_a_table_are_its_values(path):
    content = text("Service", 72, 720) + text("Booked", 250, 720) + text("Days", 330, 720)
    for n, (name, on) in enumerate(OPTIONS):
        content += text(name, 72, 700 - 20 * n) + WAYS["tick"](260, 700 - 20 * n, on) + text("2", 330, 700 - 20 * n)
    content += "".join(f"66 {y} m 380 {y} l S " for y in range(654, 735, 20))
    content += "".join(f"{x} 654 m {x} 734 l S " for x in (66, 240, 320, 380))
    assert said(write(path, content)) == [
        "Service | Booked | Days",
        "Parking | ☒ | 2",
        "Catering | ☐ | 2",
        "Projector | ☒ | 2",
    ]


def test_the_key_of_a_chart_and_cells_for_letters_are_no_check_boxes(path):
    content = "q 1 0 0 rg 72 699 10 10 re B Q " + text("Income", 90) + text("Code", 72, 600)
    assert said(write(path, content + "".join(square(x, 600) for x in (110, 120, 130)))) == ["Income", "Code"]


def test_a_lone_box_is_ticked_unless_it_is_a_logo(path):
    assert said(write(path, square(72, 700) + cross(72, 700) + text("I agree", 90))) == ["☒ I agree"]
    logo = "q 0 0 1 rg 72 699 10 10 re f 1 g 73 700 m 81 700 l 77 704 l f Q "
    assert said(write(path, logo + text("Acme", 90))) == ["Acme"]


@pytest.mark.parametrize("x", [72, 145])
def test_the_boxes_of_a_form_stand_beside_their_labels(path, x):
    def page(canvas):
        for n, (name, on) in enumerate(OPTIONS):
            canvas.drawString(92, 700 - 24 * n, name)
            canvas.acroForm.checkbox(name=name, checked=on, x=x, y=698 - 24 * n, size=12)

    expected = LISTED if x == 72 else [" ".join(line.split()[::-1]) for line in LISTED]
    assert " ".join(said(draw(path, page))) == " ".join(expected)


def test_radio_buttons_and_drop_downs(path):
    def page(canvas):
        canvas.drawString(72, 700, "Insured:")
        for x, name in ((125, "Yes"), (172, "No")):
            canvas.acroForm.radio(name="insured", value=name, selected=name == "No", x=x, y=698, size=12)
            canvas.drawString(x + 16, 700, name)
        canvas.drawString(72, 650, "Status:")
        options = [("Open", "o"), ("Closed", "c")]
        canvas.acroForm.choice(name="status", value="c", options=options, x=115, y=645, width=90, height=18)

    assert said(draw(path, page)) == ["Insured: ☐ Yes ☒ No", "Status: Closed"]


def test_radio_buttons_without_a_state_of_their_own_follow_their_groups_value(path):
    button = "/Subtype /Widget /Parent 6 0 R /Rect [72 {0} 84 {1}] /AP << /N << /{2} 4 0 R >> >>"
    buttons = [button.format(698, 710, "A"), button.format(678, 690, "B")]
    content = text("Monthly", 90) + text("Yearly", 90, 680)
    assert said(write(path, content, buttons, objects=["<< /FT /Btn /V /B >>"])) == ["☐ Monthly", "☒ Yearly"]
