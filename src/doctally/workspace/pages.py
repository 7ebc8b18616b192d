"""A document as its reader sees it: the image of a page, or the sections of a format that has no pages."""

import io
import threading
from collections.abc import Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path

import pypdfium2

from doctally.errors import DoctallyError
from doctally.reading.blocks import Block

LONGER_SIDE = 2000  # pixels
MAX_SECTION = 60  # blocks
_pdfium = threading.Lock()  # it is not thread-safe, even across documents


@lru_cache(maxsize=16)
def page_image(path: Path, number: int) -> tuple[bytes, float]:
    """A JPEG, and its width over its height."""
    try:
        with _pdfium, pypdfium2.PdfDocument(path) as document:
            document.init_forms()
            with (
                closing(document[number - 1]) as page,
                closing(page.render(LONGER_SIDE / max(page.get_size()))) as bitmap,
            ):
                image = bitmap.to_pil().convert("RGB")
    except pypdfium2.PdfiumError:
        raise DoctallyError(f"Page {number} is damaged, and cannot be shown.") from None
    image.save(jpeg := io.BytesIO(), "JPEG", quality=82)
    return jpeg.getvalue(), image.width / image.height


def sections(blocks: Sequence[Block]) -> list[range]:
    """A heading stays with the next one, unless it has text of its own."""
    starts = [0]
    for position, block in enumerate(blocks[1:], 1):
        is_new = block.kind == "heading" and blocks[position - 1].kind != "heading"
        if is_new or position - starts[-1] == MAX_SECTION:
            starts.append(position)
    return [range(start, end) for start, end in zip(starts, [*starts[1:], len(blocks)])]
