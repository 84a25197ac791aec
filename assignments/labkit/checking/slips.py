"""Finds the line of a wrong answer in which one small change would make it right.

This covers mistakes that nobody declared. The student learns where to look, never the change.
"""

import ast
import inspect
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import combinations
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from labkit.checking.calling import outcomes_of
from labkit.checking.check import Case, Check, Slip
from labkit.checking.compare import passes
from labkit.running.guarded import compiled
from labkit.running.left_out import Namespace
from labkit.running.parsing import parse

# In the order of the search: the most telling first, the most numerous last.
ADVICE = {
    "wrong-number": "Look at the numbers in it.",
    "typed-size": "A size is typed in. Read it from the arguments, since the checks use others.",
    "wrong-size": "It takes the wrong size from an array. Print it, and the array's .shape.",
    "not-accumulated": "Each round of the loop replaces the total, where it should add to it.",
    "call-order": "A function gets its arguments in another order than it expects.",
    "wrong-function": "It calls one of your functions where another belongs.",
    "extra-step": "It does something that is not in the formula.",
    "brackets": "Python does its operations in another order than the formula. Check the brackets.",
    "wrong-operator": "Compare its signs and operators with the formula.",
    "reshape-for-transpose": "reshape keeps the numbers in their order, so it does not transpose.",
    "wrong-variable": "It uses one variable where another belongs.",
}
_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.MatMult)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)

Edit = tuple[str, ast.AST]  # its kind, and what takes the node's place


class _OutOfTime(BaseException):
    pass


def find_slip(check: Check, namespace: Namespace, seconds: float) -> Slip | None:
    """The first edit with which the answer passes every case, if one is found in time."""
    answer = namespace.get(check.names[0])
    if not isinstance(answer, FunctionType) or answer.__closure__:
        return None
    try:
        source = textwrap.dedent(inspect.getsource(answer.__code__))
        module = ast.Module(parse(source, ""), [])
    except Exception:  # the source is gone
        return None
    if not (source.startswith("def ") and isinstance(module.body[0], ast.FunctionDef)):
        return None
    editor = _Editor(answer, check.lab.names)
    edits = [
        (kind, parent, field, node, new)
        for parent, field, node in _places(module.body[0])
        for kind, new in editor.edits(node)
    ]
    edits.sort(key=lambda edit: list(ADVICE).index(edit[0]))
    with suppress(_OutOfTime), _deadline(answer.__globals__, seconds), np.errstate(all="ignore"):
        for kind, parent, field, node, new in edits:
            try:
                with _swapped(parent, field, node, new):
                    edited = _compiled(module, answer)
            except (SyntaxError, ValueError):
                continue
            if all(_is_right(check, case, namespace, edited) for case in check.cases):
                line = vars(node)["lineno"]
                code = source.split("\n")[line - 1].strip()[:120]
                return Slip(kind, answer.__code__.co_firstlineno + line - 1, code)
    return None


class _Editor:
    def __init__(self, answer: FunctionType, lab_names: tuple[str, ...]) -> None:
        scope, code = answer.__globals__, answer.__code__
        self._variables = [name for name in code.co_varnames if not name.startswith("__")]
        self._parameters = code.co_varnames[: code.co_argcount]
        self._functions = {
            name: scope[name]
            for name in (*lab_names, *code.co_names)
            if isinstance(scope.get(name), FunctionType) and scope[name] is not answer
        }

    def edits(self, node: ast.AST) -> Iterator[Edit]:
        match node:
            case ast.Constant(int() | float() as number):
                for name in self._parameters if number >= 2 else ():
                    yield from (("typed-size", _parsed(f"{name}.shape[{i}]")) for i in (0, 1))
                yield from (
                    ("wrong-number", ast.Constant(n)) for n in (0, 1, 2, 0.5) if n != number
                )
            case ast.Attribute(array, "size" | "shape"):
                name = ast.unparse(array)
                yield from (("wrong-size", _parsed(f"({name}).shape[{i}]")) for i in (0, 1))
            case ast.Assign([ast.Name() as total], value):
                yield "not-accumulated", ast.AugAssign(total, ast.Add(), value)
            case ast.Call():
                yield from self._calls(node)
            case ast.BinOp():
                yield from _operations(node)
            case ast.UnaryOp(ast.USub(), operand):
                yield "wrong-operator", operand
            case ast.Compare(left, [_], right):
                yield from (
                    ("wrong-operator", ast.Compare(left, [c()], right)) for c in _COMPARISONS
                )
            case ast.Name(name, ast.Load()) if name in self._variables:
                others = (other for other in self._variables if other != name)
                yield from (("wrong-variable", ast.Name(other, ast.Load())) for other in others)

    def _calls(self, call: ast.Call) -> Iterator[Edit]:
        if own := self._functions.get(ast.unparse(call.func)):
            order = [name.lower() for name in own.__code__.co_varnames]
            named = {ast.unparse(arg).lower(): arg for arg in call.args}
            if len(named) > 2 and set(named) <= set(order):
                args = [named[name] for name in sorted(named, key=order.index)]
                yield "call-order", ast.Call(call.func, args, call.keywords)
            for name in self._functions:
                yield "wrong-function", ast.Call(_parsed(name), call.args, call.keywords)
        for argument in call.args[:1]:
            yield "extra-step", argument
        match call:
            case ast.Call(ast.Attribute(array, "reshape")):
                yield "reshape-for-transpose", ast.Attribute(array, "T", ast.Load())
            case ast.Call(function, [*first, ast.BinOp(left, operator, right)]):
                closed_sooner = ast.Call(function, [*first, left], call.keywords)
                yield "brackets", ast.BinOp(closed_sooner, operator, right)
        for i, j in combinations(range(len(call.args)), 2):
            args = list(call.args)
            args[i], args[j] = args[j], args[i]
            yield "call-order", ast.Call(call.func, args, call.keywords)


def _operations(node: ast.BinOp) -> Iterator[Edit]:
    left, operator, right = node.left, node.op, node.right
    if isinstance(left, ast.BinOp):
        yield "brackets", ast.BinOp(left.left, left.op, ast.BinOp(left.right, operator, right))
    if isinstance(right, ast.BinOp):
        yield "brackets", ast.BinOp(ast.BinOp(left, operator, right.left), right.op, right.right)
    if isinstance(left, ast.Call) and left.args:
        *first, last = left.args
        yield (
            "brackets",
            ast.Call(left.func, [*first, ast.BinOp(last, operator, right)], left.keywords),
        )
    yield from (("extra-step", left), ("extra-step", right))
    for other in _OPERATORS:
        if not isinstance(operator, other):
            yield "wrong-operator", ast.BinOp(left, other(), right)


def _parsed(expression: str) -> ast.expr:
    return ast.parse(expression, mode="eval").body


def _places(function: ast.AST) -> Iterator[tuple[ast.AST, str, ast.AST]]:
    for parent in ast.walk(function):
        for field, value in ast.iter_fields(parent):
            for node in value if isinstance(value, list) else [value]:
                if isinstance(node, ast.expr | ast.stmt):
                    yield parent, field, node


@contextmanager
def _swapped(parent: ast.AST, field: str, node: ast.AST, new: ast.AST) -> Iterator[None]:
    before = getattr(parent, field)
    ast.fix_missing_locations(new)
    several = isinstance(before, list)
    setattr(parent, field, [new if one is node else one for one in before] if several else new)
    try:
        yield
    finally:
        setattr(parent, field, before)


def _compiled(module: ast.Module, answer: FunctionType) -> FunctionType:
    """The edited function, made without running its def line again."""
    codes = [one for one in compiled(module.body, "").co_consts if isinstance(one, CodeType)]
    edited = FunctionType(codes[-1], answer.__globals__, argdefs=answer.__defaults__)
    edited.__kwdefaults__ = answer.__kwdefaults__
    return edited


def _is_right(check: Check, case: Case, namespace: Namespace, edited: FunctionType) -> bool:
    answer, namespace[case.name] = namespace[case.name], edited
    try:
        (outcome,) = outcomes_of(namespace, [case], check.lab.names)
    finally:
        namespace[case.name] = answer
    return all(passes(check, case, outcome))


@contextmanager
def _deadline(scope: Namespace, seconds: float) -> Iterator[None]:
    """Watches the student's own lines, since an edit can make a loop endless."""
    end, before = time.process_time() + seconds, sys.gettrace()

    def watch(frame: FrameType, event: str, argument: Any) -> Any:
        if frame.f_globals is not scope:
            return None
        if time.process_time() > end:
            raise _OutOfTime
        return watch

    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(before)
