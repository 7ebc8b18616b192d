"""The image of a page, as a viewer shows it."""

import io
from contextlib import closing
from pathlib import Path

import pypdfium2

from doctally.errors import DoctallyError

LONGER_SIDE = 2000  # pixels


def render_page(path: Path, number: int) -> tuple[bytes, float]:
    """A JPEG, and its width over its height."""
    try:
        with pypdfium2.PdfDocument(path) as document:
            document.init_forms()
            with (
                closing(document[number - 1]) as page,
                closing(page.render(LONGER_SIDE / max(page.get_size()))) as bitmap,
            ):
                image = bitmap.to_pil().convert("RGB")
    except pypdfium2.PdfiumError:
        raise DoctallyError("it is damaged") from None
    image.save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return jpeg.getvalue(), image.width / image.height
