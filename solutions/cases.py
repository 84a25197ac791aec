"""Random arguments for the labs' cases, short enough to work through by hand."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import RandomState

from labkit.checking.check import Case
from labkit.checking.declare import Cases
from labkit.checking.values import Array


def each_size(case: Callable[..., Case], sizes: Sequence[tuple[int, ...]]) -> Cases:
    """One case for each tuple of sizes, such as (m, n)."""
    return lambda random: [case(random, *size) for size in sizes]


def away_from_zero(random: RandomState, *shape: int) -> Array:
    return (random.uniform(0.3, 1.2, shape) * random.choice([-1, 1], shape)).round(2)


def features(random: RandomState, m: int, n: int) -> Array:
    """Small enough that |Z| stays below 6, where a clip or an epsilon makes no difference."""
    return (away_from_zero(random, m, n) * min(1, 3 / n)).round(1)


def labels(random: RandomState, m: int) -> Array:
    """Both classes, in unequal numbers."""
    return random.permutation(np.arange(m) % 3 != 1).astype(int).reshape(m, 1)


def activations(random: RandomState, m: int) -> Array:
    return (0.5 + away_from_zero(random, m, 1) / 3).round(2)


def parameters(random: RandomState, n: int) -> tuple[Array, Array]:
    return away_from_zero(random, n, 1), away_from_zero(random, 1)
