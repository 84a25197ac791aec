"""Rules that several labs use, for questions with many right answers. A rule raises `Wrong`."""

from typing import Any

import numpy as np

from labkit.checking.check import Case, Wrong
from labkit.checking.describing import describe
from labkit.checking.forms import form_of, has_form
from labkit.checking.values import Array, as_array


def numbers(value: Any, name: str, shape: tuple[int, ...], form: str) -> Array:
    """The value as finite numbers of this shape. `form` says in words what is asked for."""
    array = as_array(value)
    if array is None or array.squeeze().shape != np.empty(shape).squeeze().shape:
        raise Wrong(f"{name} should be {form}, but it is {describe(value, secret=True)}.")
    if not np.isfinite(array).all():
        raise Wrong(f"{name} holds nan or inf, and should be {form}.", "nan")
    return array.reshape(shape)


def right_form(value: Any, case: Case) -> None:
    """The kind of value that `case.expected` names, which gives nothing away."""
    if not has_form(value, case.expected, loose=True):
        raise Wrong(f"{case.name} should be {case.expected}, but it is {form_of(value)}.")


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
