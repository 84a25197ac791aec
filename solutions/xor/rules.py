"""What makes an answer right, where many are. Students get a copy of this file."""

from collections.abc import Callable
from operator import ge, gt
from typing import Any

import numpy as np

from labkit.checking.check import Case, Wrong
from labkit.checking.rules import numbers
from labkit.checking.values import Array
from labkit.data import CORNERS, GATES
from labkit.gates import z_at

XOR = GATES["XOR"]

Fires = Callable[[float, float], bool]  # compares z with 0


def product_gate(value: Any, case: Case) -> None:
    """(w0, w1, w2, w3) that give XOR, where w3 weighs x1·x2."""
    weights = numbers(value, case.name, (4,), "four numbers (w0, w1, w2, w3)")
    answers = _product_answers(weights)
    if answers != XOR:
        corner, seen = _wrong_corner("neuron", answers)
        detail = _z_detail("z", _product_sums(weights)[corner], corner)
        raise Wrong(seen, _product_mistake(weights), detail)


def _product_sums(weights: Array) -> list[float]:
    w0, w1, w2, w3 = weights
    return [z_at(np.array([w0, w1, w2 + w3 * x1]), x1, x2) for x1, x2 in CORNERS]


def _product_answers(weights: Array, fires: Fires = ge) -> tuple[int, ...]:
    return tuple(int(fires(z, 0)) for z in _product_sums(weights))


def _product_mistake(weights: Array) -> str:
    if not weights[3]:
        return "product-unused"
    if slip := _slip(weights, _product_answers):
        return f"product-{slip}"
    return "product-too-weak" if _product_answers(weights)[:3] == XOR[:3] else ""


def wiring(value: Any, case: Case) -> None:
    """Three triples (w0, w1, w2) that give XOR: two hidden units, then the output unit."""
    form = "three triples (w0, w1, w2): hidden unit 1, hidden unit 2 and the output unit"
    units = numbers(value, case.name, (3, 3), form)
    answers = _wiring_answers(units)
    if answers != XOR:
        corner, seen = _wrong_corner("network", answers)
        h1, h2 = _hidden(units)[corner]
        seen += f" There the hidden units answer h1 = {h1} and h2 = {h2}."
        detail = _z_detail("the output unit's z", z_at(units[2], h1, h2), corner)
        raise Wrong(seen, _wiring_mistake(units), "\n".join([detail, *_clash(units)]))


def _hidden(units: Array, fires: Fires = ge) -> list[tuple[int, ...]]:
    """(h1, h2) at each corner."""
    return [tuple(int(fires(z_at(unit, *corner), 0)) for unit in units[:2]) for corner in CORNERS]


def _wiring_answers(units: Array, fires: Fires = ge) -> tuple[int, ...]:
    return tuple(int(fires(z_at(units[2], *pair), 0)) for pair in _hidden(units, fires))


def _clash(units: Array) -> list[str]:
    """A line about two corners of different classes that the hidden units treat alike, if any."""
    pairs = _hidden(units)
    return [
        f"The corners {_name(zero)} and {_name(one)} both give (h1, h2) = {pairs[zero]}."
        for zero in range(4)
        for one in range(4)
        if XOR[zero] < XOR[one] and pairs[zero] == pairs[one]
    ][:1]


def _wiring_mistake(units: Array) -> str:
    if slip := _slip(units, _wiring_answers):
        return f"wiring-{slip}"
    if _wiring_answers(units[[1, 2, 0]]) == XOR:
        return "wiring-output-first"
    if _clash(units):
        return "wiring-hidden-clash"
    # Only x1, x2 and their opposites keep all four corners apart. Any three, a line can split.
    return "wiring-hidden-copies" if len(set(_hidden(units))) == 4 else "wiring-output"


def _slip(weights: Array, answers: Callable[..., tuple[int, ...]]) -> str:
    """The misreading of the question under which these weights would be right."""
    thresholds = weights.copy()
    thresholds[..., 0] *= -1
    readings = {
        "tie": answers(weights, gt),
        "inverted": tuple(1 - answer for answer in answers(weights)),
        "bias-last": answers(np.roll(weights, 1, axis=-1)),
        "bias-sign": answers(thresholds),
    }
    return next((slip for slip, table in readings.items() if table == XOR), "")


def _wrong_corner(who: str, answers: tuple[int, ...]) -> tuple[int, str]:
    corner = next(corner for corner in range(4) if answers[corner] != XOR[corner])
    seen = f"At the corner {_name(corner)} the {who} answers {answers[corner]}"
    return corner, f"{seen}, but XOR is {XOR[corner]}."


def _z_detail(name: str, z: float, corner: int) -> str:
    return f"There {name} = {z:.4g}, and it has to be {'0 or more' if XOR[corner] else 'below 0'}."


def _name(corner: int) -> str:
    return "({:g}, {:g})".format(*CORNERS[corner])
