"""Month names, currencies and words for large numbers, from Babel's locale data."""

import re
from collections import defaultdict
from functools import cache

from babel import Locale, localedata, numbers

# Where two of them use one word differently, the earlier wins.
LANGUAGES = ("en", "en_IN", "de", "fr", "es", "it", "pt", "nl", "sv", "da", "nb", "pl", "cs", "tr", "id")
# What people type, and no locale prints.
_TYPED_SCALES = {"tsd": 10**3, "lac": 10**5, "mn": 10**6, "mm": 10**6, "mil": 10**6, "bn": 10**9, "bln": 10**9}
_TYPED_CURRENCIES = {"dollar": "$", "euro": "€", "pound": "£", "yen": "¥", "rupee": "Rs", "Fr": "CHF"}


@cache
def months() -> dict[str, int]:
    """Map each month's long and short names, in lower case and without a full stop, to its number."""
    names: dict[str, int] = {"sept": 9}
    for language in LANGUAGES:
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                for number, name in Locale.parse(language).months[context][width].items():
                    names.setdefault(name.lower().rstrip("."), number)
    return names


@cache
def scales() -> dict[str, int]:
    """Map words such as "million", "mio", "lakh" and "k", in lower case, to their factors."""
    words = _TYPED_SCALES | {"t": 1, "tn": 10**12}  # "t" is a tonne
    for language in LANGUAGES:
        for forms in Locale.parse(language).compact_decimal_formats.values():
            for size, pattern in (pair for patterns in forms.values() for pair in patterns.items()):
                if word := re.fullmatch(r"0\s?([^\W\d]+)(?:'\.')?", pattern.pattern):
                    words.setdefault(word[1].lower(), int(size))
    words |= {f"{word}s": size for word, size in words.items() if len(word) > 3 or word == "lac"}
    return {word: size for word, size in words.items() if size > 1}


@cache
def currencies() -> dict[str, str]:
    """Map each way to write a currency to the sign that it is shown with. "kr" may be several, and stays as it is."""
    usual = Locale.parse("en").currency_symbols
    territories = map(str, Locale.parse("en").territories)
    in_use = {code for territory in territories for code in numbers.get_territory_currencies(territory)}
    english = [name for name in localedata.locale_identifiers() if name.startswith("en_")]
    meanings: dict[str, set[str]] = defaultdict(set)
    for name in [*LANGUAGES, *english, "hu", "ja"]:
        for code, symbol in localedata.load(name).get("currency_symbols", {}).items():
            if code in in_use:
                meanings[symbol.rstrip(".")].add(usual.get(code, code))
    signs = {symbol: next(iter(shown)) if len(shown) == 1 else symbol for symbol, shown in meanings.items()}
    words = _TYPED_CURRENCIES | {f"{word}s": sign for word, sign in _TYPED_CURRENCIES.items() if word.islower()}
    capitalised = {word.title(): sign for word, sign in words.items() if word.islower()}
    return signs | {code: usual.get(code, code) for code in in_use} | words | capitalised


def has_three_decimals(sign: str) -> bool:
    return sign.isalpha() and numbers.get_currency_precision(sign) == 3
