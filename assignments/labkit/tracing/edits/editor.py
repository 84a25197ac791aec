"""Goes through a function, and offers each edit that its names and its arguments suggest."""

import ast
import difflib
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any

from labkit.running.left_out import Namespace
from labkit.running.names import bound, read
from labkit.tracing.edits.edit import Edit, copy_with, parsed, swaps
from labkit.tracing.edits.moves import moves
from labkit.tracing.edits.operations import (
    ARITHMETIC,
    instead_of_method,
    instead_of_operation,
    operator_kind,
)
from labkit.tracing.program import is_tick, statements_in

_COMPARISONS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
_CONFUSED = (
    ("sum", "mean"),
    ("max", "maximum", "min", "minimum", "argmax"),
    ("log", "log10", "log2", "log1p", "exp"),
    ("zeros", "ones"),
    ("hstack", "vstack", "column_stack"),
    ("append", "add", "extend", "push"),
    ("sqrt", "square", "abs"),
    ("std", "var"),
    ("any", "all"),
)
_NAMED_CONFUSIONS = {  # by what is written, and what belongs there
    ("sum", "mean"): "sum-for-mean",
    ("mean", "sum"): "mean-for-sum",
    **{(name, "log"): "log-base" for name in ("log10", "log2")},
    **{(name, "append"): "not-appended" for name in ("add", "extend", "push")},
}


class Editor:
    def __init__(self, tree: ast.FunctionDef, scope: Namespace, values: dict[str, Any]) -> None:
        """`values` are the answer's arguments by name."""
        self._tree, self._scope = tree, scope
        self._parameters = [one.arg for one in tree.args.args]
        self._variables = [
            *dict.fromkeys([*self._parameters, *sorted(set().union(*map(bound, tree.body)))])
        ]
        tables = [
            name for name in self._parameters if len(getattr(values.get(name), "shape", ())) > 0
        ]
        self._unread = [name for name in self._parameters if name not in read(tree)]
        # After its loop, a counter holds a size by chance.
        loops = (one for one in ast.walk(tree) if isinstance(one, ast.For))
        self._counted: dict[str, list[int]] = {}
        for loop in loops:
            lines = range(loop.lineno + 1, (loop.end_lineno or 0) + 1)
            self._counted.setdefault(ast.unparse(loop.target), []).extend(lines)
        tables.sort(key=lambda name: -values[name].size)
        # A size of 1 would pass for the number 1.
        sizes = ((name, *pair) for name in tables[:2] for pair in enumerate(values[name].shape))
        self._sizes = [f"{name}.shape[{axis}]" for name, axis, size in sizes if size > 1]
        self._numbers = [
            name for name in self._parameters if isinstance(values.get(name), int | float)
        ]

    def edits(self, sizes_only: bool) -> Iterator[Edit]:
        for statement in (one for one in statements_in(self._tree) if not _only_shows(one)):
            for field, value in ast.iter_fields(statement):
                for node in value if isinstance(value, list) else [value]:
                    for place in _places(node, field) if isinstance(node, ast.expr) else ():
                        yield from self._instead_of_size(place[0])
                        yield from () if sizes_only else self._expression(*place)
            yield from () if sizes_only else self._statement(statement)
        yield from () if sizes_only else moves(self._tree)

    def reorderings(self) -> Iterator[Edit]:
        signature = self._tree.args
        for swapped in swaps(signature.args):
            yield Edit(
                "argument-order",
                signature,
                copy_with(signature, args=swapped),
                line=self._tree.lineno,
            )

    def _instead_of_size(self, node: ast.expr) -> Iterator[Edit]:
        match node:
            case ast.Constant(int() as number) if number >= 2:
                kind = "typed-size"
            case ast.Subscript(ast.Attribute(_, "shape")) | ast.Attribute(_, "size" | "shape"):
                kind = "wrong-size"
            case ast.Call(ast.Name("len")):
                kind = "wrong-size"
            case _:
                return
        yield from (Edit(kind, node, parsed(size), (ast.unparse(node),)) for size in self._sizes)

    def _statement(self, statement: ast.stmt) -> Iterator[Edit]:
        if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.If | ast.Break):
            yield Edit("extra-line", statement, ast.Pass())
        match statement:
            case ast.Assign([ast.Name(name) as total], value):
                yield Edit(
                    "not-accumulated", statement, ast.AugAssign(total, ast.Add(), value), (name,)
                )
                yield Edit("not-appended", statement, _appending(name, value), (name,))
            case ast.AugAssign(target, operator, value):
                name = ast.unparse(target)
                yield Edit("accumulated", statement, ast.Assign([target], value), (name,))
                yield Edit("not-appended", statement, _appending(name, value), (name,))
                for other in (one for one in ARITHMETIC if not isinstance(operator, one)):
                    yield Edit(
                        operator_kind(operator, other),
                        statement,
                        ast.AugAssign(target, other(), value),
                    )
            case ast.Expr(ast.Call(ast.Name(function), args) as call):
                names = [arg.id for arg in args if isinstance(arg, ast.Name)]
                for targets in [*names, *map(", ".join, zip(names, names[1:], strict=False))]:
                    (kept,) = ast.parse(f"{targets} = 0").body
                    yield Edit(
                        "result-lost",
                        statement,
                        ast.Assign(vars(kept)["targets"], call),
                        (function,),
                    )
            case ast.If(test):
                yield Edit("condition", test, ast.Constant(True))
                yield Edit("condition", test, ast.UnaryOp(ast.Not(), test))
        given = None if isinstance(statement, ast.Expr) else vars(statement).get("value")
        for item in given.elts if isinstance(given, ast.Tuple) else filter(None, [given]):
            for name in self._unread:
                yield Edit("term-missing", item, ast.BinOp(item, ast.Add(), parsed(name)), (name,))
            yield Edit("sign", item, ast.UnaryOp(ast.USub(), item))
            for size in self._sizes[:1]:
                yield Edit("not-divided", item, ast.BinOp(item, ast.Div(), parsed(size)))

    def _expression(self, node: ast.expr, called: bool, owner: bool) -> Iterator[Edit]:
        match node:
            case ast.Constant(int() | float() as number):
                yield from self._instead_of_number(node, number)
            case ast.Name() if not called:
                yield from self._instead_of_name(node, owner)
            case ast.Attribute(array, "T"):
                yield Edit("transpose", node, array, (ast.unparse(array),))
            case ast.Attribute(owning, name):
                yield from self._instead_of_attribute(node, owning, name, called)
            case ast.Call():
                yield from self._instead_of_call(node)
            case ast.BinOp():
                yield from instead_of_operation(node)
                for name in self._numbers if isinstance(node.op, ast.Add | ast.Sub) else ():
                    scaled = ast.BinOp(parsed(name), ast.Mult(), node.right)
                    yield Edit("factor-missing", node.right, scaled, (ast.unparse(node.right),))
            case ast.BoolOp(_, values):
                yield from (Edit("condition", node, value) for value in values)
            case ast.UnaryOp(ast.USub(), operand):
                yield Edit("sign", node, operand)
            case ast.Compare(left, [old], right):
                others = (other for other in _COMPARISONS if not isinstance(old, other))
                yield from (
                    Edit("comparison", node, ast.Compare(left, [c()], right)) for c in others
                )
            case ast.Tuple(items) | ast.List(items):
                yield from (
                    Edit("other-order", node, copy_with(node, elts=one)) for one in swaps(items)
                )
            case ast.Subscript(_, ast.Slice(lower, upper) as cut):
                for bound_ in filter(None, [lower, upper]):
                    yield from (Edit("off-by-one", bound_, one) for one in _beside(bound_))
                yield Edit("wrong-slice", cut, ast.Slice(upper, lower, cut.step))

    def _instead_of_number(self, node: ast.expr, number: float) -> Iterator[Edit]:
        typed = (f"{number:g}",)
        yield from (Edit("typed-argument", node, parsed(name), typed) for name in self._numbers)
        yield from (
            Edit("wrong-number", node, ast.Constant(n), typed)
            for n in (0, 1, 2, 0.5)
            if n != number
        )

    def _instead_of_name(self, node: ast.Name, owner: bool) -> Iterator[Edit]:
        name, value = node.id, self._scope.get(node.id)
        own = name in self._variables
        if not own and isinstance(value, FunctionType):
            parameters = value.__code__.co_varnames[: value.__code__.co_argcount]
            yield Edit("not-called", node, parsed(f"{name}({', '.join(parameters)})"), (name,))
        elif own or not (callable(value) or isinstance(value, ModuleType)):
            for other in (one for one in self._variables if one != name):
                kind = "wrong-variable" if own else "global-name"
                if isinstance(node.ctx, ast.Store):
                    kind = "wrong-target"
                if other.lower() == name.lower() or (
                    not own and difflib.get_close_matches(name, [other], 1, 0.8)
                ):
                    kind = "misspelt"
                if node.lineno in self._counted.get(other, [node.lineno]):
                    yield Edit(kind, node, ast.Name(other, node.ctx), (name, other))
            if own and isinstance(node.ctx, ast.Load):
                yield Edit("transpose", node, ast.Attribute(node, "T", ast.Load()), (name,))
                if not owner:
                    yield Edit("sign", node, ast.UnaryOp(ast.USub(), node))

    def _instead_of_attribute(
        self, node: ast.expr, owning: ast.expr, name: str, called: bool
    ) -> Iterator[Edit]:
        for other in (one for group in _CONFUSED if name in group for one in group if one != name):
            kind = _NAMED_CONFUSIONS.get((name, other), "wrong-function")
            words = ast.unparse(owning) if other == "append" else name
            yield Edit(kind, node, ast.Attribute(owning, other, ast.Load()), (words,))
        if not called:
            yield Edit("not-called", node, ast.Call(node, [], []), (name,))

    def _instead_of_call(self, call: ast.Call) -> Iterator[Edit]:
        name = ast.unparse(call.func)
        yield from (
            Edit("call-order", call, copy_with(call, args=one), (name,)) for one in swaps(call.args)
        )
        if isinstance(own := self._scope.get(name), FunctionType):
            order = [one.lower() for one in own.__code__.co_varnames]
            named = {ast.unparse(arg).lower(): arg for arg in call.args}
            if len(named) > 2 and set(named) <= set(order):
                args = [named[one] for one in sorted(named, key=order.index)]
                yield Edit("call-order", call, copy_with(call, args=args), (name,))
            for other, value in self._scope.items():
                alike = isinstance(value, FunctionType) and value.__code__.co_argcount == len(
                    call.args
                )
                if (
                    alike
                    and value.__globals__ is self._scope
                    and other not in (name, self._tree.name)
                ):
                    yield Edit("wrong-function", call.func, parsed(other), (name,))
        if name == "range":
            yield from (
                Edit("off-by-one", arg, one) for arg in call.args[:2] for one in _beside(arg)
            )
        for argument in call.args[:1]:
            yield Edit("extra-step", call, argument, (name,))
        if isinstance(call.func, ast.Attribute):
            yield from instead_of_method(call, call.func)
        match call:
            case ast.Call(_, [*first, ast.BinOp(left, operator, right)]):
                closed = ast.BinOp(copy_with(call, args=[*first, left]), operator, right)
                yield Edit("bracket-placed", call, closed, (name,))


def _places(
    node: ast.AST, field: str, owner: bool = False
) -> Iterator[tuple[ast.expr, bool, bool]]:
    """Each expression, whether it is what gets called, and whether an attribute of it is taken."""
    if isinstance(node, ast.expr) and not is_tick(node):
        yield node, field == "func", owner
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and not isinstance(child, ast.JoinedStr):
                yield from _places(child, name, isinstance(node, ast.Attribute))


def _only_shows(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith(("print(", "plt."))


def _appending(name: str, value: ast.expr) -> ast.stmt:
    (item,) = value.elts if isinstance(value, ast.List) and len(value.elts) == 1 else [value]
    return ast.Expr(ast.Call(parsed(f"{name}.append"), [item], []))


def _beside(number: ast.expr) -> list[ast.expr]:
    return [ast.BinOp(number, sign, ast.Constant(1)) for sign in (ast.Add(), ast.Sub())]
