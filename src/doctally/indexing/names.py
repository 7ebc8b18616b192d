"""Trim a recogniser's find down to the name."""

import re

from doctally.indexing.mentions import EntityKind

_HONORIFICS = re.compile(
    r"^(?:(?:Mr|Mrs|Ms|Mx|Miss|Dr|Prof|Professor|Assoc|Associate|Asst|Assistant|Sir|Hon|Councill?or)\.?\s+)+"
)
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al", "el", "dos"}


def clean_name(text: str, kind: EntityKind) -> str:
    """ "" where nothing like a name remains."""
    name = re.sub(r"\s*\[[^\]]*\]?|['’]s?$", "", " ".join(text.split()))
    name = re.sub(r"^(?:[Tt]he |\W+)", "", name)
    name = re.sub(r"\s*\([^)]*$|(?<!\.[A-Z])(?<!Inc)(?<!Ltd)(?<!Co)[^\w)]+$", "", name)
    if kind == "people":
        name = _HONORIFICS.sub("", re.split(r"\s[–—-]\s|[(,:]", name)[0].strip())
    noise = re.search(r"[@=<>{}/\\_]|www\." if kind in ("projects", "organizations") else r"[@=<>{}/\\_\d]", name)
    return "" if noise or len(name) < 2 or name.islower() or not any(map(str.isalpha, name)) else name


def looks_like_person(name: str) -> bool:
    parts = name.split()
    return 2 <= len(parts) <= 5 and all(part[0].isupper() or part in _PARTICLES for part in parts)
