"""PNG, JPEG and TIFF are read by OCR, and shown as pages."""

import io

import pptx
import pytest
from pdfs import read, texts
from PIL import ExifTags, Image, ImageDraw, ImageFont

from doctally.errors import DoctallyError, NoTextError
from doctally.events import ignore
from doctally.reading import pictures
from doctally.reading.files import read_file

WORDS = "The ferry leaves at noon"


def written(text=WORDS, ink="black", ground="white", mode="RGB"):
    image = Image.new(mode, (1200, 300), ground)
    ImageDraw.Draw(image).text((60, 30), text, ink, ImageFont.load_default(40))
    return image


def page_of(image, number=1):
    image.save(data := io.BytesIO(), "PNG")
    return pictures.picture_page(data.getvalue(), number).convert("L")


def test_a_photo_is_read_as_its_camera_was_held(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    written().rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    reading = read(tmp_path / "a.jpg")
    assert (texts(reading.blocks), reading.pages, reading.ocr_pages) == ([WORDS], 1, [1])
    [span] = reading.blocks[0].spans
    assert span.left < 0.1 and 0.35 < span.right < 0.5 and span.bottom < 0.35


def test_each_page_of_a_tiff_is_a_page(tmp_path):
    pages = [written(text).convert("1", dither=None) for text in (WORDS, "Tickets cost four pounds")]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:], compression="group4")
    found = [(block.page, block.text) for block in read(tmp_path / "a.tif").blocks]
    assert found == [(1, WORDS), (2, "Tickets cost four pounds")]
    with pytest.raises(DoctallyError, match="2 pages, and the limit is 1"):
        read_file(tmp_path / "a.tif", None, 1, ignore)


@pytest.mark.parametrize(
    "image",
    [
        written(ink="black", ground=(0, 0, 0, 0), mode="RGBA"),
        written(ink="white", ground=(255, 255, 255, 0), mode="RGBA"),
        written(ink=9000, ground=60000, mode="I").convert("I;16"),
    ],
    ids=["dark on clear", "light on clear", "16 bits"],
)
def test_letters_stand_out_from_their_ground(image):
    darkest, lightest = page_of(image).getextrema()
    assert lightest - darkest > 150


def test_a_long_screenshot_becomes_several_pages():
    assert page_of(Image.new("L", (900, 6000), "white"), number=4).height < 1500


def test_a_picture_that_is_blank_damaged_or_huge_says_so(tmp_path, monkeypatch):
    written("").save(path := tmp_path / "a.png")
    with pytest.raises(NoTextError):
        read(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(DoctallyError, match="picture is damaged"):
        read(path)
    monkeypatch.setattr(pictures, "MAX_PIXELS", 1000)
    with pytest.raises(DoctallyError, match="million pixels"):
        read(path)


def test_a_screenshot_on_a_slide_is_read(tmp_path):
    written(f"{WORDS} from the north pier,\nand it is back before the tide turns.").save(tmp_path / "a.png")
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(str(tmp_path / "a.png"), 0, 0, deck.slide_width)
    deck.save(tmp_path / "a.pptx")
    block = read(tmp_path / "a.pptx").blocks[1]
    assert WORDS in block.text and (block.page, block.part) == (None, "slide 1")
