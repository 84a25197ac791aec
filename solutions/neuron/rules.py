"""What makes an answer right, where many are. Students get a copy of this file."""

from typing import Any

from labkit.checking.check import Case, Wrong
from labkit.checking.rules import numbers
from labkit.checking.values import Array
from labkit.gates import weights_of


def a_fraction(value: Any, case: Case) -> None:
    if not 0 <= numbers(value, case.name, (), "one number") <= 1:
        raise Wrong(f"{case.name} should be a fraction from 0 to 1, not a count or a percentage.")


def separates(value: Any, case: Case) -> None:
    """Weights that get the fresh examples in `case.expected` right."""
    X, y = case.expected
    weights = weights_of(value, f"The result of {case.name}")
    share = _share_right(weights, X, y)
    if share >= 0.99:
        return
    seen = f"Its weights get {share:.0%} of fresh examples right."
    detail = "(w0, w1, w2) = ({:.3g}, {:.3g}, {:.3g})".format(*weights)
    if _share_right(weights[[2, 0, 1]], X, y) >= 0.99:
        raise Wrong(seen, "gate-bias-last", detail)
    if share <= 0.01:
        raise Wrong(seen, "gate-inverted", detail)
    if any(_share_right(weights - (lower, 0, 0), X, y) >= 0.99 for lower in (0.25, 0.5, 1, 2)):
        raise Wrong(seen, "fit-too-short" if weights[0] else "fit-no-bias", detail)
    raise Wrong(seen, "", detail)


def _share_right(weights: Array, X: Array, y: Array) -> float:
    return float(((X @ weights[1:] + weights[0] >= 0) == y.ravel()).mean())
