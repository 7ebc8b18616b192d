"""PPTX, and the limits on every zipped format."""

import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from pdfs import read
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from doctally.errors import DoctallyError
from doctally.events import ignore
from doctally.reading.files import read_file

BULLETS, COMPARISON, TITLE_ONLY, BLANK = 1, 4, 5, 6
PLACE = (Cm(2), Cm(5), Cm(12), Cm(5))


@pytest.fixture
def deck():
    return pptx.Presentation()


def slide_of(deck, layout, title=""):
    slide = deck.slides.add_slide(deck.slide_layouts[layout])
    if title:
        slide.shapes.title.text = title
    return slide


def saved(deck, tmp_path):
    deck.save(tmp_path / "a.pptx")
    return read(tmp_path / "a.pptx")


def test_slides_keep_their_titles_numbers_and_nested_bullets(deck, tmp_path):
    frame = slide_of(deck, BULLETS, "Works").placeholders[1].text_frame
    frame.text = "Roads\nKerbs\nDocks\nParks"
    frame.paragraphs[1].level = 1
    frame.paragraphs[2].runs[0].font._element.set("strike", "sngStrike")
    slide_of(deck, BULLETS, "Draft").element.set("show", "0")
    slide_of(deck, BULLETS)
    shapes = slide_of(deck, BLANK).shapes
    group = shapes.add_group_shape().shapes
    group.add_textbox(Cm(2), Cm(9), Cm(5), Cm(1)).text = "Lead: Ann Lee"
    group.add_textbox(Cm(2), Cm(3), Cm(5), Cm(1)).text = "Our team"
    shapes.add_textbox(Cm(-20), Cm(3), Cm(5), Cm(1)).text = "Beside the slide"
    hidden = shapes.add_textbox(*PLACE)
    hidden.text = "Switched off"
    hidden.element.nvSpPr.cNvPr.set("hidden", "1")
    assert [(b.kind, b.text, b.parent, b.part) for b in saved(deck, tmp_path).blocks] == [
        ("heading", "Works", None, "slide 1"),
        ("item", "• Roads", 0, "slide 1"),
        ("item", "• Kerbs", 1, "slide 1"),
        ("item", "• Parks", 0, "slide 1"),
        ("heading", "Slide 4", None, "slide 4"),
        ("paragraph", "Our team", 4, "slide 4"),
        ("field", "Lead: Ann Lee", 4, "slide 4"),
    ]


def test_lists_side_by_side_stay_under_their_own_titles(deck, tmp_path):
    places = list(slide_of(deck, COMPARISON, "Choice").placeholders)[1:]
    for place, text in zip(places, ["For", "Cheap\nQuick", "Against", "Loud\nUgly"]):
        place.text = text
    texts = [block.text for block in saved(deck, tmp_path).blocks]
    assert texts == ["Choice", "For", "• Cheap", "• Quick", "Against", "• Loud", "• Ugly"]


def test_tables_and_charts_become_rows(deck, tmp_path):
    table = slide_of(deck, TITLE_ONLY, "Costs").shapes.add_table(3, 2, *PLACE).table
    for cell, text in zip(table.iter_cells(), ["Project", "Budget", "Dock", "500", "Pier", ""]):
        cell.text = text
    table.cell(1, 1).merge(table.cell(2, 1))
    data = CategoryChartData(number_format="0%")
    data.categories = ["North", "South"]
    data.add_series("Share", [0.25, 0.75])
    slide_of(deck, TITLE_ONLY, "Sales").shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, data)
    linked = slide_of(deck, TITLE_ONLY, "Linked").shapes.add_chart(XL_CHART_TYPE.PIE, *PLACE, data).chart
    for cache in linked.element.xpath(".//c:numCache"):
        cache.getparent().remove(cache)
    reading = saved(deck, tmp_path)
    assert [(block.cells, block.merged) for block in reading.blocks if block.cells] == [
        (["Project", "Budget"], []),
        (["Dock", "500"], []),
        (["Pier", "500"], [1]),
        (["Category", "Share"], []),
        (["North", "25%"], []),
        (["South", "75%"], []),
    ]
    assert reading.unread_parts == ["a chart on slide 3"]


@pytest.mark.parametrize(
    ("name", "make"), [("a.docx", docx.Document), ("a.xlsx", openpyxl.Workbook), ("a.pptx", pptx.Presentation)]
)
def test_a_file_that_unpacks_to_too_much_or_is_cut_off_is_refused(tmp_path, name, make):
    make().save(path := tmp_path / name)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("more.xml", b"<p/>" * 2**21)
    with pytest.raises(DoctallyError, match=r"unpacks to \d+ MB of text and markup.*DOCTALLY_MAX_PAGES"):
        read_file(path, None, 10, ignore)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(DoctallyError, match="damaged or cut off"):
        read(path)


def test_a_file_that_is_large_through_its_pictures_is_read(deck, tmp_path):
    Image.new("RGB", (2000, 2000)).save(picture := io.BytesIO(), "BMP")
    slide_of(deck, TITLE_ONLY, "Logo").shapes.add_picture(picture, 0, 0, Cm(2))
    deck.save(tmp_path / "a.pptx")
    assert read_file(tmp_path / "a.pptx", None, 10, ignore).blocks[0].text == "Logo"


def test_a_locked_office_file_is_told_from_an_old_one(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(b"\xd0\xcf\x11\xe0" + bytes(508) + "EncryptedPackage".encode("utf-16-le"))
    with pytest.raises(DoctallyError, match="password-protected"):
        read(tmp_path / "a.xlsx")
