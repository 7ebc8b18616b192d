"""Symbol fonts draw signs in the places of letters: in Symbol, "m" is "µ", and in Wingdings, "ü" is a tick."""

BOXES = ("☐", "☒")
_PRIVATE = 0xF000  # Word may add this to a symbol's code
_UNKNOWN = "•"


def _from(first_code: int, signs: str) -> dict[int, str]:
    return dict(enumerate(signs, first_code))


_FONTS = {
    "symbol": _from(0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾")
    | _from(0x61, "αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…|—↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"),
    "wingdings": {0x28: "☎", 0x2A: "✉", 0x78: "☒", 0xA1: "○", 0xA4: "◉", 0xA7: "▪", 0xA8: "☐", 0xAB: "★", 0xD8: "➢"}
    | _from(0x4A, "☺😐☹")
    | _from(0x6C, "●○■☐☐❑❑")
    | _from(0xDF, "←→↑↓")
    | _from(0xE7, "←→↑↓")
    | _from(0xEF, "⇐⇒⇑⇓")
    | _from(0xFB, "✗✓☒☒"),
    "wingdings 2": {0x2A: "☐", 0x30: "☐", 0x35: "☐", 0x98: "●", 0x99: "○", 0xA2: "■", 0xA3: "☐"}
    | _from(0x4F, "✗✓☒☒☒☒"),
    "wingdings 3": _from(0x70, "▲▼"),
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
}


def in_unicode(text: str, font: str) -> str:
    """The characters that the text shows in this font."""
    signs = _FONTS.get(font.lower())
    return text if signs is None else "".join(_sign(character, signs) for character in text)


def symbol(code: int, font: str) -> str:
    """A character that was put in by its code, as Insert Symbol does."""
    is_private = _PRIVATE <= code <= _PRIVATE + 0xFF
    return _UNKNOWN if is_private and font.lower() not in _FONTS else in_unicode(chr(code), font)


def _sign(character: str, signs: dict[int, str]) -> str:
    code = ord(character) - _PRIVATE if ord(character) >= _PRIVATE else ord(character)
    if code > 0xFF:
        return character
    return chr(code) if code <= ord(" ") else signs.get(code, _UNKNOWN)
