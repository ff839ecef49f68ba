"""How far a mean over these questions might be from the mean over others like them."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

RESAMPLES = 5000
_ROUNDING = 1e-9


class Estimate(NamedTuple):
    """A mean, with its 95% confidence interval."""

    mean: float
    low: float
    high: float


def estimate(values: Sequence[float], seed: int) -> Estimate:
    """By the percentile bootstrap."""
    random, sample = np.random.default_rng(seed), np.asarray(values)
    means = [sample[random.integers(len(sample), size=len(sample))].mean() for _ in range(RESAMPLES)]
    low, high = np.percentile(means, [2.5, 97.5])
    return Estimate(fmean(values), float(low), float(high))


def chances_of_luck(gains: Sequence[Sequence[float]], seed: int) -> list[float]:
    """For each row of paired differences, how often luck alone gives any of the rows as clear a gain.

    Westfall and Young's test of the largest statistic. Each question's sign is flipped in all rows at once,
    so rows that are much alike count as little more than one try.
    """
    random, rows = np.random.default_rng(seed), np.asarray(gains)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    rows = rows / np.where(lengths, lengths, 1)
    best = np.array([(rows @ random.choice((-1.0, 1.0), rows.shape[1])).max() for _ in range(RESAMPLES)])
    return [float(np.mean(best >= row.sum() - _ROUNDING)) for row in rows]
