"""What the characters of a symbol font show, whichever letters they are stored as."""

import re
from functools import cache

from doctally.reading import cues

_FONTS = {
    r"wingdings\W*2": dict(zip("OPQRSTV*\xa3", "✗✓☒☒☒☒☒☐☐")),
    r"wingdings\W*3": {},
    r"wingdings": dict(zip("\xfb\xfc\xfd\xfex\xa8opqr", "✗✓☒☒☒☐□□❑❑")),
    r"webdings": dict(zip("acr", "✓☐✗")),
    r"dingbats": dict(zip("345678opqr✕✖❐❒", "✓✔✗✗✗✘❏❏❑❑✗✗❏❑")),
}
_PRIVATE_START = 0xF000  # where Windows puts a symbol font's 256 characters
_BOXES = str.maketrans(dict.fromkeys("☑⊠⌧🗷🗹🗵", "☒") | dict.fromkeys("🞎🞏", "☐") | {"🗸": "✓", "🗶": "✗"})


def symbols_of(text: str, face: str) -> str:
    """Return the text with a symbol font's ticks and check boxes in Unicode. Any other lone symbol is a bullet."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_BOXES)
    if (known := _symbols_in(face)) is None:
        return text
    stored = [chr(ord(c) - _PRIVATE_START) if 0 <= ord(c) - _PRIVATE_START < 256 else c for c in text]
    if len(text) == 1:
        return known.get(stored[0], text if text in cues.BULLETS else "•")
    return "".join(known[c] for c in stored) if all(c in known for c in stored) else text


@cache
def _symbols_in(face: str) -> dict[str, str] | None:
    return next((symbols for name, symbols in _FONTS.items() if re.search(name, face, re.IGNORECASE)), None)
