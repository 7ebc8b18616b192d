"""The image of a page, as a viewer shows it."""

import io
from contextlib import closing
from pathlib import Path

import pypdfium2
from PIL import Image

from doctally.errors import DoctallyError
from doctally.reading.files import is_picture
from doctally.reading.pictures import picture_page

LONGER_SIDE = 2000  # pixels


def render_page(path: Path, number: int) -> tuple[bytes, float]:
    """A JPEG, and its width over its height."""
    image = picture_page(path.read_bytes(), number) if is_picture(path) else _pdf_page(path, number)
    image.thumbnail((LONGER_SIDE, LONGER_SIDE))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return jpeg.getvalue(), image.width / image.height


def _pdf_page(path: Path, number: int) -> Image.Image:
    try:
        with pypdfium2.PdfDocument(path) as document:
            document.init_forms()
            with (
                closing(document[number - 1]) as page,
                closing(page.render(LONGER_SIDE / max(page.get_size()))) as bitmap,
            ):
                return bitmap.to_pil().convert("RGB")
    except pypdfium2.PdfiumError:
        raise DoctallyError("it is damaged") from None
