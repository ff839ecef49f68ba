"""How far a mean over these questions might be from the mean over others like them."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

RESAMPLES = 5000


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
