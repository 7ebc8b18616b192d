"""PNG, JPEG and TIFF. A picture is made into a PDF, and is then read like any scan."""

import io
import tempfile
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image, ImageOps, ImageSequence, ImageStat

from doctally.errors import DoctallyError, NoTextError
from doctally.events import Event, OnEvent
from doctally.reading.blocks import Reading
from doctally.reading.limits import check_pages
from doctally.reading.pdf.document import read_pdf

MAX_PIXELS = 120_000_000  # of one image
KEPT_SIDE = 2400  # pixels; more than OCR and the evidence use
PAGE_SIDE = 842  # points, as on A4
TALL = 2.5  # widths; a longer screenshot is cut into pages, or its letters would shrink to nothing
_SUBFILE_TYPE = 254  # a TIFF tag, whose lowest bit marks a thumbnail


def read_picture(data: bytes, max_pages: int, on_event: OnEvent) -> Reading:
    with tempfile.TemporaryDirectory(prefix="doctally-") as folder:
        path = Path(folder, "picture.pdf")
        path.write_bytes(_as_pdf(data, max_pages, on_event))
        reading = read_pdf(path, None, max_pages, on_event)
    if not any(block.text for block in reading.blocks):
        raise NoTextError("it is a picture with no legible text")
    return reading


def picture_page(data: bytes, number: int) -> Image.Image:
    """The page as it was read, so that the boxes of its words fit."""
    return next(_pages(data, first=number))


def _as_pdf(data: bytes, max_pages: int, on_event: OnEvent) -> bytes:
    with pypdfium2.PdfDocument.new() as document:
        for image in _pages(data, max_pages=max_pages):
            on_event(Event("Reading", 0))
            _add_page(document, image)
        document.save(pdf := io.BytesIO())
    return pdf.getvalue()


def _pages(data: bytes, first: int = 1, max_pages: int | None = None) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "TIFF", "GIF", "BMP")) as file:
            if file.format != "TIFF":  # any further frames are previews or animation
                yield from islice(_cut(_prepared(file)), first - 1, None)
                return
            if max_pages:
                check_pages(getattr(file, "n_frames", 1), max_pages)
            frames = (frame for frame in ImageSequence.Iterator(file) if not _is_thumbnail(frame))
            yield from map(_prepared, islice(frames, first - 1, None))
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, SyntaxError, EOFError):
        raise DoctallyError("the picture is damaged") from None


def _is_thumbnail(frame: Image.Image) -> bool:
    return bool(frame.tell() and frame.getexif().get(_SUBFILE_TYPE, 0) & 1)


def _prepared(frame: Image.Image) -> Image.Image:
    if frame.width * frame.height > MAX_PIXELS:
        raise _too_large()
    return _opaque(_upright(frame))


def _upright(image: Image.Image) -> Image.Image:
    """Return the image turned as its camera noted, and with square pixels, which a fax lacks."""
    across, down = image.info.get("dpi", (0, 0))
    image = ImageOps.exif_transpose(image)
    if across > 0 and down > 0 and 1.5 < across / down < 2.5:
        return image.resize((image.width, round(image.height * across / down)))
    return image


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # more than 256 greys, which converting would cut off
        greys = np.asarray(image, np.float32)
        image = Image.fromarray((greys * (255 / max(greys.max(), 1))).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    opacity = image.getchannel("A")
    is_light = opacity.getbbox() and ImageStat.Stat(image.convert("L"), opacity).extrema[0][0] > 170
    ground = Image.new("RGB", image.size, "black" if is_light else "white")
    ground.paste(image, mask=opacity)
    return ground


def _cut(image: Image.Image) -> Iterator[Image.Image]:
    """Cut a very tall image into pages, each at the plainest row of pixels near its end."""
    height, cuts = max(round(1.4 * image.width), KEPT_SIDE // 2), [0]
    while image.height > max(TALL * image.width, KEPT_SIDE) and image.height - cuts[-1] > height:
        start = cuts[-1] + height * 3 // 4
        band = np.asarray(image.crop((0, start, image.width, cuts[-1] + height)).convert("L"))
        cuts.append(start + int(band.std(axis=1).argmin()))
    return (image.crop((0, top, image.width, bottom)) for top, bottom in pairwise([*cuts, image.height]))


def _add_page(document: pypdfium2.PdfDocument, image: Image.Image) -> None:
    image.thumbnail((KEPT_SIDE, KEPT_SIDE))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=95, subsampling=0)
    width, height = (max(side * PAGE_SIDE / max(image.size), 1) for side in image.size)
    picture = pypdfium2.PdfImage.new(document)
    picture.load_jpeg(jpeg, inline=True)
    picture.set_matrix(pypdfium2.PdfMatrix().scale(width, height))
    page = document.new_page(width, height)
    page.insert_obj(picture)
    page.gen_content()
    page.close()


def _too_large() -> DoctallyError:
    return DoctallyError(f"it has more than {MAX_PIXELS // 10**6} million pixels; save it at a lower resolution")
