"""What makes an answer right, where many are. Students get a copy of this file."""

from typing import Any

import numpy as np

from labkit.checking.check import Case, Wrong
from labkit.checking.describing import describe
from labkit.checking.rules import numbers
from labkit.checking.values import Array, as_array


def reads_new_images(value: Any, case: Case) -> None:
    """`case.expected` holds unseen images, their labels, and the percentage to reach."""
    X, y, needed = case.expected
    W, b = _weights(value)
    with np.errstate(all="ignore"):
        Z = X @ W + b
    reached = _percent(Z.argmax(axis=1), y)
    if reached < needed:
        images = "held-back images" if case.hidden else "new made-up images"
        seen = f"Its weights read {reached}% of the {images} right, and this level needs {needed}%."
        raise Wrong(seen, _mistake(Z, y))


def _weights(value: Any) -> tuple[Array, Array]:
    if not (isinstance(value, tuple | list) and len(value) == 2):
        seen = f"fit should return two things, W and b, but gives {describe(value, secret=True)}."
        raise Wrong(seen)
    W, b = (as_array(part) for part in value)
    if W is not None and W.shape == (10, 64):
        raise Wrong("W has shape (10, 64), and should have shape (64, 10).", "fit-transposed")
    if any(part is not None and not np.isfinite(part).all() for part in (W, b)):
        raise Wrong("W or b holds nan or inf.", "fit-not-finite")
    return (
        numbers(value[0], "W", (64, 10), "an array of shape (64, 10)"),
        numbers(value[1], "b", (10,), "an array of shape (10,)"),
    )


def _percent(predicted: Array, y: Array) -> int:
    """Rounded down, so that a near miss never reads as the level itself."""
    return 100 * int(np.sum(predicted == y)) // len(y)


def _mistake(Z: Array, y: Array) -> str:
    if not np.ptp(Z, axis=1).any():
        return "fit-untrained"
    return "fit-uphill" if _percent(Z.argmin(axis=1), y) >= 50 else ""
