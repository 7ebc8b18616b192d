"""Named features, and the weighted sum by which the planner and the reader rank their candidates."""

import json
import math
from functools import cache
from importlib.resources import files
from itertools import repeat
from operator import mul

Features = dict[str, float]


@cache
def planner_weights(folder: str = "planner") -> dict[str, Features]:
    """As benchmarks/ fitted them for one planner: "rank" for the candidates, and "confidence" in the first."""
    return json.loads(files("doctally").joinpath(f"tally/{folder}/weights.json").read_text(encoding="utf-8"))


def weigh(features: Features, weights: Features) -> float:
    return sum(map(mul, features.values(), map(weights.get, features, repeat(0.0))))


def probability(features: Features, weights: Features) -> float:
    return 1 / (1 + math.exp(-weigh(features, weights)))
