"""Fit the weights of a softmax over rivals, with five-fold cross-validation."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from doctally.features import Features

FOLDS = 5


class Group(NamedTuple):
    """Rivals, of which some are right."""

    rows: list[Features]
    right: list[bool]
    weight: float


def as_matrix(rows: Sequence[Features]) -> tuple[list[str], sparse.csr_array]:
    names = sorted({name for row in rows for name in row})
    columns = {name: column for column, name in enumerate(names)}
    values = [float(value) for row in rows for value in row.values()]
    places = [columns[name] for row in rows for name in row]
    return names, sparse.csr_array((values, places, np.cumsum([0, *map(len, rows)])), (len(rows), len(names)))


def fit(groups: Sequence[Group], matrix: sparse.csr_array, expected: np.ndarray, penalty: float) -> np.ndarray:
    """Maximise the probability that a softmax over each group gives to its right rows together."""
    sizes = [len(group.rows) for group in groups]
    starts, weights = np.cumsum([0, *sizes[:-1]]), np.array([group.weight for group in groups])
    right = np.concatenate([group.right for group in groups])

    def loss(shift: np.ndarray) -> tuple[float, np.ndarray]:
        scores = matrix @ (expected + shift)
        powers = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
        every, good = np.add.reduceat(powers, starts), np.add.reduceat(powers * right, starts)
        slope = powers * (np.repeat(weights / every, sizes) - right * np.repeat(weights / good, sizes))
        return weights @ np.log(every / good) + penalty * shift @ shift, matrix.T @ slope + 2 * penalty * shift

    return expected + optimize.minimize(loss, 0 * expected, jac=True, method="L-BFGS-B", options={"maxiter": 70}).x


def by_fold(groups: Sequence[Group], folds: Sequence[int], expected: Features, penalty: float) -> list[Features]:
    """For each fold the weights that never saw it, and last those of all groups."""
    names, matrix = as_matrix([row for group in groups for row in group.rows])
    fits = []
    for fold in range(FOLDS + 1):
        shown = [group._replace(weight=group.weight * (own != fold)) for group, own in zip(groups, folds)]
        vector = fit(shown, matrix, np.array([expected.get(name, 0.0) for name in names]), penalty)
        fits.append({name: round(float(value), 2) for name, value in zip(names, vector)})
    return fits
