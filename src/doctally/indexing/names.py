"""Trim a recogniser's find down to the name."""

import re
from collections.abc import Container

from doctally.indexing.places import is_place, is_well_known
from doctally.reading import cues
from doctally.text.kinds import EntityKind
from doctally.text.lexicon import HONORIFICS
from doctally.text.words import words

HONORIFIC = rf"\b(?:{HONORIFICS}|Miss|Professor|Assoc|Associate|Asst|Assistant|Sir|Hon|Councill?or|Cllr)s?\b\.?"
_HONORIFICS = re.compile(rf"^(?:{HONORIFIC}\s+)+")
ATTENDANCE = re.compile(r"(?i)(?:\w+ )?(?:present|attendees?|attendance|apologies|absent)")
_BODY = re.compile(
    r"\w .*\b(?:Agency|Association|Authority|Bank|Bureau|College|Commission|Company|Corp|Corporation|Council"
    r"|Foundation|GmbH|Inc|Institute|LLC|LLP|Ltd|Society|Trust|University)\.?$"
    r"|(?:Department|Ministry|Office|University|Institute) (?:of|for) "
)
_PLACE = re.compile(r"^(?:[A-Z][\w.]* ){1,2}(?:County|Island|River|Valley|Bay)$")
# What the recogniser takes for a body or a place, and is a document, an office or a clock.
_NEITHER = re.compile(
    r"\b(?:Act|Agreement|Award|Bylaws|Code|Fellowship|Form|Law|Plan|Policy|Prize|Report|Scholarship|Section)s?\b(?! \w)"
    r"|^(?:Chair|Director|Head|President|Secretary) of |\b(?:Section|Article) \d"
    r"|^(?:UTC|GMT|[ECMP][DS]T|CET|Agency|Association|Board|Committee|Company|Corporation|Council|Foundation|Society)$"
)
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al", "el", "dos"}


def clean_name(text: str, kind: EntityKind) -> str:
    """Return the name without titles, brackets and stray punctuation, or "" where nothing like a name remains."""
    name = re.sub(r"\s*\[[^\]]*\]?|['’]s?$", "", " ".join(text.split()))
    name = re.sub(r"^(?:[Tt]he |\W+)", "", name)
    name = re.sub(r"\s*\([^)]*$|(?<!\.[A-Z])(?<!Inc)(?<!Ltd)(?<!Co)[^\w)]+$", "", name)
    if kind == "projects":
        name = re.sub(r"""^Project ?[‘'“"]""", "Project ", name)
    if kind == "people":
        name = _HONORIFICS.sub("", re.split(r"\s[–—-]\s|[(,:]", name)[0].strip())
    noise = re.search(r"[@=<>{}/\\_]|www\." if kind in ("projects", "organizations") else r"[@=<>{}/\\_\d]", name)
    return "" if noise or len(name) < 2 or name.islower() or not any(map(str.isalpha, name)) else name


def people_in(text: str, known: Container[str] = ()) -> list[str]:
    """Split a run of names that has no commas: at titles, at slashes, and beside a name that is `known`."""
    pieces = (piece.split() for piece in re.split(rf"{HONORIFIC}| / |\([^)]*\)", text))
    return [name for parts in pieces if parts for name in _parted(parts, known)]


def _parted(parts: list[str], known: Container[str]) -> list[str]:
    for cut in range(2, len(parts) - 1):
        if " ".join(parts[:cut]) in known or " ".join(parts[cut:]) in known:
            return [*_parted(parts[:cut], known), *_parted(parts[cut:], known)]
    return [" ".join(parts)]


def attendees_in(line: str) -> list[str]:
    """Return the names in an attendance line. Where nothing separates them, each is taken to have two words."""
    parts = line.split()
    are_bare_words = all(re.fullmatch(r"[^\W\d_a-z][\w'’-]+", part) for part in parts)
    if are_bare_words and len(parts) % 2 == 0 and not re.search(HONORIFIC, line):
        return [" ".join(pair) for pair in zip(parts[::2], parts[1::2])]
    return [name for entry in re.split(r"[,;]| and | & ", re.sub(r"\([^)]*\)", ";", line)) for name in people_in(entry)]


def looks_like_person(name: str) -> bool:
    parts = name.split()
    return 2 <= len(parts) <= 5 and all(part[0].isupper() or part in _PARTICLES for part in parts)


def likely_kind(name: str, guess: EntityKind, common: frozenset[str]) -> EntityKind | None:
    """Return the recogniser's guess, corrected by the name itself, or None where it is no name.

    `common` holds ordinary words, which are seldom names.
    """
    parts = words(name)
    ordinary = sum(part in common for part in parts if len(part) > 1)
    if cues.division_of(name):
        return None
    if guess == "projects":
        return guess
    if guess != "people" and _NEITHER.search(name):
        return None
    if _BODY.search(name):
        return "organizations"
    if _PLACE.search(name) or (is_well_known(name) and not (ordinary and guess != "locations")):
        return "locations"
    if ordinary == len(parts) or (name.isupper() and len(name) < 3):
        return None
    if guess == "people":
        acronym = any(part.isupper() and len(part.strip(".")) > 2 for part in name.split()) and not name.isupper()
        shaped = (looks_like_person(name) or " " not in name) and not acronym
        # Many a surname is an ordinary word, but not two of them, and not after the name of a place.
        return guess if shaped and (not ordinary or (ordinary == 1 and not is_well_known(name.split()[0]))) else None
    if guess == "locations":
        return guess if is_place(name) or " " in name or not name.isupper() else None
    return guess
