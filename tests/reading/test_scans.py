import numpy as np
import pypdf
import pypdfium2
import pytest
from pdfs import HEIGHT, PROSE, WIDTH, draw, flow, heading, read, table, texts
from PIL import Image
from reportlab.lib.utils import ImageReader

from doctally.reading.pdf import ocr

ROWS = [["Town", "Homes", "Cost"], ["York", "120", "4,500"], ["Hull", "85", "3,200"]]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scan.pdf"


@pytest.fixture
def image(tmp_path):
    source = flow(tmp_path / "source.pdf", heading("Housing Report", 20), PROSE, table(ROWS))
    return pypdfium2.PdfDocument(source)[0].render(2.5).to_pil().convert("L")


def scan_of(image, text=()):
    def page(canvas):
        size = (WIDTH, HEIGHT) if image.height > image.width else (HEIGHT, WIDTH)
        canvas.setPageSize(size)
        for n, line in enumerate(text):
            canvas.drawString(72, 700 - 14 * n, line)
        canvas.drawImage(ImageReader(image), 0, 0, *size)

    return page


@pytest.mark.parametrize("angle", [3, 90, 180])
def test_a_scan_is_read_whichever_way_it_lies(path, image, angle):
    turned = image.rotate(angle, Image.Resampling.BICUBIC, expand=angle >= 90, fillcolor=255)
    reading = read(draw(path, scan_of(turned)))
    assert (reading.ocr_pages, reading.unread_pages) == ([1], [])
    assert texts(reading.blocks, "heading", "paragraph") == ["Housing Report", PROSE]
    assert [block.cells for block in reading.blocks if block.cells] == ROWS
    *_, left, top, right, bottom = reading.blocks[0].spans[0]
    under_box = turned.crop((left * turned.width, top * turned.height, right * turned.width, bottom * turned.height))
    assert np.asarray(under_box).mean() < 230


def test_faint_words_far_apart_in_a_picture_keep_their_places(path, tmp_path):
    lines = [
        (60, 80, "Harbour dues are paid in the first week", 12),
        (330, 760, "Signed in Plymouth by the master", 12),
    ]
    sharp = pypdfium2.PdfDocument(draw(tmp_path / "far.pdf", lines))[0].render(2.5).to_pil().convert("L")

    def stamped(canvas):
        scan_of(sharp.point(lambda grey: 200 + grey * 55 // 255))(canvas)
        canvas.drawString(72, 700, "A stamp in real text")

    reading = read(draw(path, stamped))
    places = {block.text: block.spans[0] for block in reading.blocks if block.pictured}
    assert list(places) == [text for _, _, text, _ in lines]
    corners = [(span.left * WIDTH, span.bottom * HEIGHT) for span in places.values()]
    assert np.allclose(corners, [line[:2] for line in lines], atol=5)


def test_a_garbage_text_layer_gives_way_to_ocr(path, image):
    shifted = "".join(chr(ord(c) - 29) if c.islower() else c for c in PROSE)
    reading = read(draw(path, scan_of(image, [shifted[:70], shifted[70:140]])))
    assert texts(reading.blocks, "paragraph") == [PROSE]


def test_only_the_scanned_pages_of_a_mixed_file_go_to_ocr_and_an_unreadable_one_is_named(path, image, library):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (400, 280), dtype=np.uint8))
    draw(path, [(72, 100, "Project: Harbour Wall")], scan_of(image), scan_of(noise), [])
    document = library.add(path)
    assert (document.ocr_pages, document.unread_pages) == ([2], [3])
    answer = library.ask("How many projects?")
    assert (answer.count, answer.complete) == (1, False)
    assert [w.message[:19] for w in answer.warnings if w.code == "unread_pages"] == ["Page 3 of scan.pdf "]


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-256"])
def test_an_empty_password_just_opens(path, algorithm):
    writer = pypdf.PdfWriter(clone_from=flow(path, PROSE))
    writer.encrypt("", "owner", algorithm=algorithm)
    writer.write(path)
    assert texts(read(path).blocks) == [PROSE]


@pytest.fixture
def no_scans(monkeypatch):
    monkeypatch.setattr(ocr, "scan_page", None)


def test_a_picture_without_writing_is_not_scanned(path, no_scans):
    shades = Image.fromarray(np.random.default_rng(0).integers(0, 255, (12, 12), dtype=np.uint8)).resize((600, 600))

    def illustrated(canvas):
        canvas.drawString(72, 760, "The harbour at dawn")
        canvas.drawImage(ImageReader(shades), 72, 200, 450, 450)

    reading = read(draw(path, illustrated))
    assert ([block.text for block in reading.blocks], reading.ocr_pages) == (["The harbour at dawn"], [])


def test_a_sample_confirms_text_that_only_looks_like_garbage(path, no_scans):
    codes = [f"BRKT_{n}X SCRW_M{n} WSHR_{n}ST CLMP_{n}T" for n in range(2, 10)]
    reading = read(draw(path, [(72, 100 + 20 * n, line) for n, line in enumerate(codes)]))
    assert " ".join(block.text for block in reading.blocks).replace("| ", "") == " ".join(codes)


@pytest.mark.parametrize(
    ("size", "lines"),
    [(4, [PROSE[:80], PROSE[80:160]] * 8), (14, ["It is up to us", "to do it by May", "or we pay a fee"])],
    ids=["small print", "short words"],
)
def test_a_glance_does_not_take_writing_for_a_logo(tmp_path, path, size, lines):
    def written(canvas):
        canvas.setPageSize((450, 400))
        canvas.setFont("Helvetica", size)
        canvas.rect(5, 5, 440, 390)
        for number, line in enumerate(lines):
            canvas.drawString(20, 300 - 1.3 * size * number, line)

    picture = pypdfium2.PdfDocument(draw(tmp_path / "picture.pdf", written))[0].render(5).to_pil()
    draw(path, lambda canvas: canvas.drawImage(ImageReader(picture), 70, 200, 450, 400))
    assert ocr.may_hold_writing(pypdfium2.PdfDocument(path)[0], [])
