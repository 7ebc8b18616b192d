"""Which names are the same thing. Two things that merely look alike must stay two."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache

from doctally.text.kinds import EntityKind
from doctally.text.words import words

Key = tuple[str, ...]
_LEGAL_FORMS = {"inc", "ltd", "llc", "llp", "plc", "corp", "corporation", "co", "gmbh", "limited", "pte", "pty"}


@lru_cache(maxsize=100_000)  # one name stands in many sets
def name_key(name: str) -> Key:
    """Return a key that is equal for names that differ only in case, accents, punctuation or a leading "the"."""
    parts = words(name.replace("&", " and ").replace("+", " plus ").replace("#", " sharp "))
    return tuple(parts[1:] if len(parts) > 1 and parts[0] == "the" else parts) or (name,)


def group_names(names: Iterable[str], kind: EntityKind | None) -> dict[str, Key]:
    """Map each name to the key of the thing that it names, so that short forms join their full ones."""
    keys = {name: _key_for(name, kind) for name in names}
    if not (is_short_for := _SHORT_FORMS.get(kind)):
        return keys
    distinct = set(keys.values())
    holding: dict[str, list[Key]] = defaultdict(list)
    for key in distinct:
        for part in {*key, *(word[0] for word in key[:1])}:
            holding[part].append(key)
    full_forms: dict[Key, Key] = {}
    for key in sorted(distinct, key=lambda key: (-len(key), -len("".join(key)))):
        near = {*holding[key[-1]], *(holding[key[0][0]] if len(key) == 1 else [])}
        longer = {full_forms.get(other, other) for other in near if other != key and is_short_for(key, other)}
        if len(longer) == 1:  # "Williams" may be either of two people, and then stays apart
            full_forms[key] = longer.pop()
    return {name: full_forms.get(key, key) for name, key in keys.items()}


def _key_for(name: str, kind: EntityKind | None) -> Key:
    key = name_key(re.sub(r"(?<=\b[A-Z])\.(?=[A-Z]\b)", "", name) if kind != "people" else name)
    while kind == "organizations" and len(key) > 1 and key[-1] in _LEGAL_FORMS:
        key = key[:-1]
    return key


def _is_same_person(short: Key, full: Key) -> bool:
    if len(short) == 1:
        return len(full) > 1 and short[0] in (full[0], full[-1])
    if short[-1] != full[-1] or len(short) > len(full) or len("".join(short)) >= len("".join(full)):
        return False
    given = zip(short[:-1], full[:-1])
    return all(ours == theirs or (len(ours) == 1 and theirs.startswith(ours)) for ours, theirs in given)


def _is_acronym(short: Key, full: Key) -> bool:
    initials = "".join(word[0] for word in full if word not in ("of", "and", "for", "the", "on"))
    return len(short) == 1 and len(initials) > 1 and short[0] in (initials, "".join(word[0] for word in full))


_SHORT_FORMS: dict[EntityKind | None, Callable[[Key, Key], bool]] = {
    "people": _is_same_person,
    "organizations": _is_acronym,
    "locations": _is_acronym,
}
