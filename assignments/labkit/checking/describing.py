"""Puts values, and how they differ, into words. Of secret ones it tells only kinds and sizes."""

import re
from textwrap import indent
from typing import Any

import numpy as np

from labkit.checking import forms
from labkit.checking.check import Case, Check, Outcome
from labkit.checking.compare import split
from labkit.checking.difference import Difference, Fault, Step, difference
from labkit.checking.forms import form_of
from labkit.checking.tables import pandas_class
from labkit.checking.values import Opaque, as_array, is_missing, items_of

_SHOWN_ITEMS = 8
_SHOWN_TEXT = 60
_BY_HAND = 12  # so many items can still be worked through on paper
_CONTAINERS = (forms.SEQUENCE, forms.DICTIONARY, forms.SET, forms.SERIES, forms.FRAME)


def describe(value: Any, secret: bool = False) -> str:
    """What kind of thing a value is, in words. Of a secret one, nothing that could carry text."""
    form = form_of(value)
    if isinstance(value, Opaque):
        return form if secret else f"{form} ({value.kind})"
    if form == forms.FRAME:
        return f"{form} of {_count(len(value), 'row')} and {_count(value.shape[1], 'column')}"
    if form == forms.SERIES:
        return f"{form} of {_count(len(value), 'row')}"
    if form != forms.SEQUENCE:
        return form
    if not isinstance(value, list | tuple):
        # An empty array can have any shape at all, and so could spell out a hidden case.
        return f"an array of shape {value.shape}" if value.size else "an empty array"
    kind = "tuple" if isinstance(value, tuple) else "list"
    if (array := as_array(value)) is not None and array.ndim > 1 and array.size:
        return f"a {kind} of shape {array.shape}"
    mixed = array is None and any(form_of(item) == forms.NUMBER for item in value)
    return f"a {kind} of {_count(len(value), 'item')}{', not all of them single numbers' * mixed}"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def show(value: Any) -> str:
    """A short, one-line picture of a value."""
    text = " ".join(_picture(value).splitlines())
    return text if len(text) <= 200 else f"{text[:196]} ..."


def _picture(value: Any) -> str:
    form = form_of(value)
    if form in (forms.DICTIONARY, forms.SERIES, forms.FRAME):
        pairs = list(value.items())[: _SHOWN_ITEMS + 1]
        if form == forms.FRAME:
            pairs = [(name, items_of(column)) for name, column in pairs]
        return "{" + _listed([f"{_name(key)}: {_picture(item)}" for key, item in pairs]) + "}"
    if (array := as_array(value)) is not None:
        text = np.array2string(
            array, separator=", ", threshold=16, edgeitems=3, formatter={"all": _number}
        )
        return " ".join(text.split())
    if form == forms.SET:
        return "{" + _listed(sorted(map(_name, value))) + "}" if value else "set()"
    if form == forms.SEQUENCE:
        return f"[{_listed([_picture(item) for item in items_of(value)[: _SHOWN_ITEMS + 1]])}]"
    if form == forms.TEXT:
        return repr(str(value[:_SHOWN_TEXT])) + " ..." * (len(value) > _SHOWN_TEXT)
    return describe(value) if form == forms.UNKNOWN else str(value).removesuffix(" 00:00:00")


def _number(number: Any) -> str:
    return f"{number:.0f}" if 1e5 <= abs(number) < 1e15 else f"{number:.5g}"


def _listed(pictures: list[str]) -> str:
    return ", ".join(pictures[:_SHOWN_ITEMS]) + ", ..." * (len(pictures) > _SHOWN_ITEMS)


def _name(label: Any) -> str:
    """A key or a label, as the student would type it."""
    if isinstance(label, tuple):
        return f"({_listed([_name(item) for item in label[: _SHOWN_ITEMS + 1]])})"
    return str(label) if form_of(label) == forms.NUMBER else show(label)


@np.errstate(all="ignore")
def describe_difference(
    check: Check, case: Case, outcome: Outcome, secret: bool
) -> tuple[str, list[str]]:
    """A sentence on the first part that is wrong, and the lines that show it."""
    values, expected = split(check, outcome.value), split(check, case.expected)
    if values is not None and expected is not None and outcome.value is not None:
        for part, value, wanted in zip(check.parts, values, expected, strict=True):
            if found := difference(part, value, wanted):
                seen = _sentence(_subject(part.name, found.path, secret), found, secret)
                return seen, [] if secret or part.any_values else _evidence(found)
    names = ", ".join(part.name for part in check.parts)
    return f"{case.name} gives {describe(outcome.value, secret)}, but it should give {names}.", []


def _subject(name: str, path: tuple[Step, ...], secret: bool) -> str:
    if not path:
        return name
    name = re.sub(r"^The ", "the ", name)
    if secret:
        return f"An entry of {name}"
    if all(noun in ("key", "item") for noun, _ in path):
        return name.replace("the ", "The ", 1) + "".join(f"[{_name(label)}]" for _, label in path)
    return f"In {', '.join(f'{noun} {_name(label)}' for noun, label in path)}, {name}"


def _sentence(subject: str, found: Difference, secret: bool) -> str:
    got, expected, noun = found.got, found.expected, found.noun
    one = f"{'an' if noun == 'item' else 'a'} {noun}"
    match found.fault:
        case Fault.FORM:
            return _wrong_form(subject, got, expected, secret)
        case Fault.MISSING if secret:
            return f"{subject} lacks {one} that it should have."
        case Fault.MISSING if _name(expected) in map(_name, got):
            return f"{subject} lacks {one}: it needs one more like {_name(expected)}."
        case Fault.MISSING:
            return f"{subject} lacks the {noun} {_name(expected)}."
        case Fault.EXTRA:
            return f"{subject} has {one} too many{'' if secret else f': {_name(got)}'}."
        case Fault.LABELS:
            return f"{subject} has the right values, but other row labels (its index)."
        case Fault.ORDER:
            return f"{subject} has the right {noun}s in another order."
        case Fault.ROW:
            return (
                f"{subject} has the right number of rows, but one that it should have is not there."
            )
        case Fault.NOT_FINITE:
            return f"{subject} holds nan or inf."
    if isinstance(got, str):
        if got.strip().casefold() == expected.strip().casefold():
            return f"{subject} differs only in capital letters or in spaces at its ends."
        return f"{subject} is not the right text."
    if (numbers := as_array(expected)) is not None and numbers.size != 1:
        return f"{subject} has the right shape, but wrong values."
    return f"{subject} has the wrong value."


def _wrong_form(subject: str, got: Any, expected: Any, secret: bool) -> str:
    mine, wanted = (
        "a missing value" if value is not None and is_missing(value) else describe(value, secret)
        for value in (got, expected)
    )
    if form_of(got) == forms.UNKNOWN == form_of(expected):
        return f"{subject} is {mine}."
    if mine == wanted:
        return f"{subject} has the wrong shape."
    return f"{subject} is {mine}, but it should be {wanted}."


def _evidence(found: Difference) -> list[str]:
    got, expected = found.got, found.expected
    if found.fault == Fault.MISSING:
        return [f"your {found.noun}s: {_listed([_name(label) for label in got]) or 'none'}"]
    if found.fault == Fault.ROW:
        return [f"expected  {show(expected)}"]
    if found.fault == Fault.EXTRA or got is None or (found.fault == Fault.FORM and not found.path):
        return []
    return [f"yours     {show(got)}", f"expected  {show(expected)}"]


def describe_call(check: Check, case: Case, secret: bool) -> str:
    """The call, with the arguments that are small enough to work through by hand."""
    named = list(zip(check.parameters, case.args or (), strict=False))
    call = f"{case.name}({', '.join(name for name, _ in named)})"
    if shaped := [(name, value) for name, value in named if _shape(value)]:
        name, largest = max(shaped, key=lambda pair: _size(pair[1]))
        call += f" with {name} of shape {_shape(largest)}"
    if secret:
        return f"{call}, on a hidden case" if case.hidden else call
    tables = [(name, value) for name, value in named if form_of(value) == forms.FRAME]
    if any(_size(value) > _BY_HAND for _, value in named):
        named = [(name, value) for name, value in named if form_of(value) not in _CONTAINERS]
    lines = [f"  {name} = {show(value)}" for name, value in named if form_of(value) != forms.FRAME]
    for name, table in tables:
        lines += [f"  {name} =", indent(table.to_string(max_rows=10, max_cols=8), "    ")]
    return "\n".join([call, *lines])


def _shape(value: Any) -> tuple[int, ...]:
    shaped = value if isinstance(value, np.ndarray) or pandas_class(value) else as_array(value)
    return getattr(shaped, "shape", ())


def _size(value: Any) -> int:
    if shape := _shape(value):
        return int(np.prod(shape))
    if form_of(value) not in _CONTAINERS:
        return 1
    return sum(map(_size, value.values() if isinstance(value, dict) else value))
