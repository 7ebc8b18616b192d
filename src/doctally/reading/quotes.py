"""Find words in a document again."""

import re
from collections.abc import Sequence

from doctally.reading.blocks import FURNITURE, Block


def find_quote(
    quote: str, blocks: Sequence[Block], page: int | None = None, near: int = 0, whole_words: bool = False
) -> tuple[int, int, int] | None:
    """Return the block, start and end of the quote, whatever its case and spacing.

    Of several places it prefers whole words, then the body to the margins, and then the block closest to `near`.
    """
    if not quote.strip():
        return None
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())), re.IGNORECASE)
    found = [
        (_cuts_a_word(match), block.kind in FURNITURE, abs(position - near), position, *match.span())
        for position, block in enumerate(blocks)
        if page in (None, block.page)
        for match in pattern.finditer(block.text)
        if not (whole_words and _cuts_a_word(match))
    ]
    return min(found)[3:] if found else None


def _cuts_a_word(match: re.Match[str]) -> bool:
    return match.string[match.start() - 1 : match.start()].isalnum() or match.string[match.end() :][:1].isalnum()
