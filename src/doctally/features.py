"""Named features, and the weighted sum by which the planner and the reader rank their candidates."""

import json
from functools import cache
from importlib.resources import files
from itertools import repeat
from operator import mul

Features = dict[str, float]


@cache
def planner_weights() -> dict[str, Features]:
    """As benchmarks/fit_tallies.py fitted them: "rank" for the candidates, and "confidence" in the first."""
    return json.loads(files("doctally").joinpath("tally/planner/weights.json").read_text(encoding="utf-8"))


def weigh(features: Features, weights: Features) -> float:
    return sum(map(mul, features.values(), map(weights.get, features, repeat(0.0))))
