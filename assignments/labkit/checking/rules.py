"""Rules that several labs use, for questions with many right answers. A rule raises `Wrong`."""

import math
from typing import Any

import numpy as np

from labkit.checking.check import Case, Wrong
from labkit.checking.describing import describe
from labkit.checking.values import Array, as_array
from labkit.data import CORNERS, GATES


def numbers(value: Any, name: str, shape: tuple[int, ...], form: str) -> Array:
    """The value as finite numbers of this shape. `form` says in words what is asked for."""
    array = as_array(value)
    if array is None or array.squeeze().shape != np.empty(shape).squeeze().shape:
        raise Wrong(f"{name} should be {form}, but it is {describe(value, secret=True)}.")
    if not np.isfinite(array).all():
        raise Wrong(f"{name} holds nan or inf, and should be {form}.", "nan")
    return array.reshape(shape)


def three_weights(value: Any, case: Case) -> None:
    weights_of(value, case.name)


def weights_of(value: Any, name: str) -> Array:
    return numbers(value, name, (3,), "three numbers (w0, w1, w2)")


def z_at(weights: Array, x1: float, x2: float) -> float:
    """z at one point. Decimals that cancel on paper, as in -0.8 + 0.1 + 0.7, give exactly 0."""
    w0, w1, w2 = map(float, weights)
    inputs = w1 * x1 + w2 * x2
    return 0.0 if math.isclose(inputs, -w0, rel_tol=1e-12) else w0 + inputs


def corner_outputs(weights: Array) -> tuple[int, ...]:
    return tuple(int(z_at(weights, x1, x2) >= 0) for x1, x2 in CORNERS)


def gate(value: Any, case: Case) -> None:
    """(w0, w1, w2) that give the truth table of the gate named by `case.expected`."""
    weights, table = weights_of(value, case.name), GATES[case.expected]
    outputs = corner_outputs(weights)
    for (x1, x2), output, wanted in zip(CORNERS, outputs, table, strict=True):
        if output != wanted:
            seen = f"At the corner ({x1:g}, {x2:g}) the neuron answers {output}"
            seen += f", but {case.expected} is {wanted}."
            side = "0 or more" if wanted else "below 0"
            detail = f"There z = {z_at(weights, x1, x2):.4g}, and it has to be {side}."
            raise Wrong(seen, _gate_mistake(weights, table), detail)


def _gate_mistake(weights: Array, table: tuple[int, ...]) -> str:
    outputs = corner_outputs(weights)
    if corner_outputs(np.roll(weights, 1)) == table:
        return "gate-bias-last"
    if tuple(int(z_at(weights, x1, x2) > 0) for x1, x2 in CORNERS) == table:
        return "gate-tie"
    if corner_outputs(weights * (-1, 1, 1)) == table:
        return "gate-bias-sign"
    if tuple(1 - output for output in outputs) == table:
        return "gate-inverted"
    return "gate-other" if outputs in GATES.values() else ""


def corners_right(value: Any, case: Case) -> None:
    """(w0, w1, w2) that get enough of a gate's corners right. `case.expected` is (gate, count)."""
    name, enough = case.expected
    outputs = corner_outputs(weights_of(value, case.name))
    right = sum(output == wanted for output, wanted in zip(outputs, GATES[name], strict=True))
    if right < enough:
        raise Wrong(f"{case.name} gets {right} of the 4 corners right, and a line can do better.")


def letter_of(value: Any, name: str, letters: str) -> str:
    letter = value.strip(" ().\n").lower() if isinstance(value, str) else ""
    if len(letter) != 1 or letter not in letters:
        raise Wrong(f'{name} should be one letter from "a" to "{letters[-1]}", in quotes.')
    return letter


def any_letter(value: Any, case: Case) -> None:
    """The form of a multiple-choice answer: one of the letters in `case.expected`."""
    letter_of(value, case.name, case.expected)


def right_letter(value: Any, case: Case) -> None:
    """For hidden cases: the letter in `case.expected`."""
    if letter_of(value, case.name, "abcdefgh") != case.expected:
        raise Wrong(f"{case.name} is not the right choice.")
