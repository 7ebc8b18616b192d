"""Named features, and the weighted sum by which the planner and the reader rank their candidates."""

from itertools import repeat
from operator import mul

Features = dict[str, float]


def weigh(features: Features, weights: Features) -> float:
    return sum(map(mul, features.values(), map(weights.get, features, repeat(0.0))))
