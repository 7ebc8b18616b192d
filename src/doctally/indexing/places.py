"""Countries, states and cities by name, from GeoNames (CC BY 4.0). scripts/make_places.py writes places.json."""

import json
from functools import cache
from importlib.resources import files

from doctally.text.words import fold

_OTHER_NAMES = (
    "USA|US|U.S.|U.S.A.|United States of America|UK|U.K.|England|Scotland|Wales|Korea|Türkiye|UAE|Netherlands"
)


@cache
def _places() -> dict[str, tuple[str, bool]]:
    """Map each name to the nouns for its kind, and whether it is well known. The greater of two namesakes wins."""
    names = json.loads((files(__package__) / "places.json").read_bytes())
    return (
        {fold(name): ("city town", False) for name in names["towns"]}
        | {fold(name): ("city town", True) for name in names["large cities"]}
        | {fold(name): ("state", True) for name in names["states"]}
        | {fold(name): ("country nation", True) for name in [*names["countries"], *_OTHER_NAMES.split("|")]}
    )


def place_type(name: str) -> str:
    """The nouns for this kind of place. A name that GeoNames lacks is taken for a town."""
    return "county" if name.endswith(" County") else _places().get(fold(name), ("city town", False))[0]


def is_place(name: str) -> bool:
    return fold(name) in _places()


def is_well_known(name: str) -> bool:
    return _places().get(fold(name), ("", False))[1]
