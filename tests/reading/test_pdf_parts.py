"""Attachments are read, what cannot be read is named, and pages are drawn in another process."""

import io
import sys
import zlib

import pypdf
import pytest
from pdfs import PROSE, draw, flow, heading, read, table, texts
from PIL import Image
from raw_pdfs import stream, text, write

from doctally.errors import DoctallyError
from doctally.events import ignore
from doctally.reading import isolated
from doctally.reading.blocks import ancestors
from doctally.reading.files import read_file
from doctally.settings import Settings
from doctally.workspace import pages


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.pdf"


def attach(path, files, password=None):
    writer = pypdf.PdfWriter(clone_from=path)
    for name, data in files.items():
        writer.add_attachment(name, data)
    if password:
        writer.encrypt(password)
    writer.write(path)
    return path


def test_attachments_follow_the_pages_under_their_names(path):
    inner = flow(path, heading("Bidders"), PROSE, table([["Bidder", "Price"], ["Holt", "388"]])).read_bytes()
    reading = read(attach(flow(path, "See the lots."), {"lot-2.pdf": inner, "../../notes.md": b"Closed in June."}))
    row = next(block for block in reading.blocks if block.kind == "row")
    assert (row.text, row.part, row.page, row.spans) == ("Holt | 388", "lot-2.pdf", None, [])
    assert texts(ancestors(reading.blocks, row), "heading") == ["Bidders", "lot-2.pdf"]
    assert [block.text for block in reading.blocks if block.part == "notes.md"] == ["notes.md", "Closed in June."]
    assert (reading.pages, reading.unread_parts) == (1, [])


def test_a_file_pinned_to_a_page_is_read(path):
    pin = "/Subtype /FileAttachment /Rect [9 9 20 20] /FS << /F (terms.txt) /EF << /F 6 0 R >> >>"
    reading = read(write(path, text("Cover"), [pin], objects=[stream("Pay in May.")]))
    assert texts(reading.blocks) == ["Cover", "terms.txt", "Pay in May."]


def test_attachments_that_cannot_be_read_are_named(path):
    locked = attach(flow(path, "Secret"), {}, "sesame").read_bytes()
    files = {"cut.pdf": locked[:300], "locked.pdf": locked, "model.bin": b"\0\1\2", "ok.txt": b"Fine."}
    reading = read(attach(flow(path, "Cover"), files))
    assert reading.unread_parts == [f"the attachment {name}" for name in ("cut.pdf", "locked.pdf", "model.bin")]
    assert texts(reading.blocks) == ["Cover", "ok.txt", "Fine."]
    with pytest.raises(DoctallyError, match=r"the attachment locked\.pdf"):
        read(attach(draw(path, []), {"locked.pdf": locked}))


def test_the_attachments_of_a_locked_file_open_with_it(path):
    reading = read(attach(flow(path, "Cover"), {"a.txt": b"Inside."}, "sesame"), "sesame")
    assert texts(reading.blocks) == ["Cover", "a.txt", "Inside."]


def test_nesting_is_bounded(path):
    data = flow(path, "Level 5").read_bytes()
    for level in range(4, -1, -1):
        data = attach(flow(path, f"Level {level}"), {f"{level + 1}.pdf": data}).read_bytes()
    reading = read(path)
    assert (reading.blocks[-1].text, reading.blocks[-1].part) == ("Level 3", "1.pdf, 2.pdf, 3.pdf")
    assert reading.unread_parts == [" of ".join(f"the attachment {n}.pdf" for n in (4, 3, 2, 1))]


def test_attachments_share_the_page_limit(path):
    two_pages = draw(path, [(72, 100, "One")], [(72, 300, "Two")]).read_bytes()
    attach(flow(path, "Cover"), {"a.pdf": two_pages, "b.pdf": two_pages})
    assert read_file(path, None, 4, ignore).unread_parts == ["the attachment b.pdf"]
    assert read_file(path, None, 5, ignore).unread_parts == []


def test_an_attachment_that_unpacks_past_the_size_limit_is_named(path):
    packed = stream(zlib.compress(b"Hello." + b" " * 2**21).decode("latin-1"), "/Filter /FlateDecode")
    names = "/Names << /EmbeddedFiles << /Names [(a) << /F (big.txt) /EF << /F 6 0 R >> >>] >> >>"
    write(path, text("Cover"), catalog=names, objects=[packed])
    assert isolated.read_isolated(path, None, Settings(max_file_mb=1), ignore).unread_parts == [
        "the attachment big.txt"
    ]
    assert isolated.read_isolated(path, None, Settings(max_file_mb=3), ignore).unread_parts == []


def test_a_form_that_needs_xfa_is_refused_or_named(path):
    xfa = {"content": text("Please wait..."), "objects": [stream("<xdp/>")]}
    form = "/AcroForm << /Fields [] /XFA 6 0 R >>"
    with pytest.raises(DoctallyError, match="dynamic XFA form"):
        read(write(path, catalog=form + " /NeedsRendering true", **xfa))
    assert read(write(path, catalog=form, **xfa)).unread_parts == ["the XFA form"]


@pytest.mark.parametrize(("lost", "unread"), [(0, []), (4, []), (60, [1])])
def test_a_page_whose_content_breaks_off_is_unread(path, lost, unread):
    packed = zlib.compress("".join(text(f"Line {n * 7919}", y=700 - 14 * n) for n in range(40)).encode())
    content = packed[: len(packed) - lost].decode("latin-1")
    assert read(write(path, content, packing="/Filter /FlateDecode")).unread_pages == unread


def test_a_page_image_shows_form_values_and_no_layer_that_is_off(path):
    def darkest(box):
        return image.crop([edge * image.height / 792 for edge in box]).getextrema()[0]

    field = "/Subtype /Widget /FT /Tx /T (a) /V (Nora Quist) /DA (/F 12 Tf 0 g) /F 4 /Rect [72 492 300 512]"
    catalog = "/OCProperties << /OCGs [6 0 R] /D << /OFF [6 0 R] >> >> /AcroForm << /Fields [] /DR 5 0 R >>"
    content = text("Shown") + f"/OC /L BDC {text('Off', y=600)} EMC"
    write(path, content, [field], "", catalog, "/Properties << /L 6 0 R >>", ["<< /Type /OCG /Name (L) >>"])
    image = Image.open(io.BytesIO(pages.page_image(path, 1)[0])).convert("L")
    assert [darkest((70, top, 150, top + 20)) < 100 for top in (78, 178, 280)] == [True, False, True]


@pytest.mark.parametrize(("fault", "cause"), [("time.sleep(600)", "takes more than"), ("os.abort()", "crashed")])
def test_a_page_that_hangs_or_crashes_the_renderer_gets_an_error(path, monkeypatch, fault, cause):
    flow(path, PROSE)
    isolated.stop_idle()
    with monkeypatch.context() as patch, pytest.raises(DoctallyError, match=f"Page 1 cannot be shown: .*{cause}"):
        script = f"import os, sys, time; sys.stdin.buffer.read(1); {fault}"
        patch.setattr(isolated, "WORKER", (sys.executable, "-c", script))
        patch.setattr(pages, "DRAWING_SECONDS", 0.5 if "sleep" in fault else 60)
        pages.page_image(path, 1)
    assert pages.page_image(path, 1)[0].startswith(b"\xff\xd8")
