"""The small changes that are tried on a wrong answer. Each kind stands for one kind of slip."""

import ast
import copy
import difflib
from collections.abc import Iterator
from itertools import combinations
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from labkit.running.left_out import Namespace
from labkit.running.names import bound, own_statements, read
from labkit.tracing.program import is_tick

_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)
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


class Edit(NamedTuple):
    kind: str  # a key of `advice.SLIPS`
    old: ast.AST
    new: ast.AST
    words: tuple[str, ...] = ()  # pieces of the student's own code, for the advice
    line: int = 0  # if it is not that of `old`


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
        statements = [one for line in self._tree.body for one in own_statements(line)]
        for statement in (one for one in statements if not _only_shows(one)):
            for field, value in ast.iter_fields(statement):
                for node in value if isinstance(value, list) else [value]:
                    for place in _places(node, field) if isinstance(node, ast.expr) else ():
                        yield from self._instead_of_size(place[0])
                        yield from () if sizes_only else self._expression(*place)
            yield from () if sizes_only else self._statement(statement)
        yield from () if sizes_only else _moves(self._tree)

    def reorderings(self) -> Iterator[Edit]:
        signature = self._tree.args
        for swapped in _swaps(signature.args):
            yield Edit(
                "argument-order", signature, _with(signature, args=swapped), line=self._tree.lineno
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
        yield from (Edit(kind, node, _parsed(size), (ast.unparse(node),)) for size in self._sizes)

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
                for other in (one for one in _ARITHMETIC if not isinstance(operator, one)):
                    yield Edit(
                        _operator_kind(operator, other),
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
                yield Edit("term-missing", item, ast.BinOp(item, ast.Add(), _parsed(name)), (name,))
            yield Edit("sign", item, ast.UnaryOp(ast.USub(), item))
            for size in self._sizes[:1]:
                yield Edit("not-divided", item, ast.BinOp(item, ast.Div(), _parsed(size)))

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
                yield from _instead_of_operation(node)
                for name in self._numbers if isinstance(node.op, ast.Add | ast.Sub) else ():
                    scaled = ast.BinOp(_parsed(name), ast.Mult(), node.right)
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
                    Edit("other-order", node, _with(node, elts=one)) for one in _swaps(items)
                )
            case ast.Subscript(_, ast.Slice(lower, upper) as cut):
                for bound_ in filter(None, [lower, upper]):
                    yield from (Edit("off-by-one", bound_, one) for one in _beside(bound_))
                yield Edit("wrong-slice", cut, ast.Slice(upper, lower, cut.step))

    def _instead_of_number(self, node: ast.expr, number: float) -> Iterator[Edit]:
        typed = (f"{number:g}",)
        yield from (Edit("typed-argument", node, _parsed(name), typed) for name in self._numbers)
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
            yield Edit("not-called", node, _parsed(f"{name}({', '.join(parameters)})"), (name,))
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
            kind = {"mean": "sum-for-mean", "sum": "mean-for-sum", "append": "not-appended"}.get(
                other, "wrong-function"
            )
            words = ast.unparse(owning) if other == "append" else name
            yield Edit(kind, node, ast.Attribute(owning, other, ast.Load()), (words,))
        if not called:
            yield Edit("not-called", node, ast.Call(node, [], []), (name,))

    def _instead_of_call(self, call: ast.Call) -> Iterator[Edit]:
        name = ast.unparse(call.func)
        yield from (
            Edit("call-order", call, _with(call, args=one), (name,)) for one in _swaps(call.args)
        )
        if isinstance(own := self._scope.get(name), FunctionType):
            order = [one.lower() for one in own.__code__.co_varnames]
            named = {ast.unparse(arg).lower(): arg for arg in call.args}
            if len(named) > 2 and set(named) <= set(order):
                args = [named[one] for one in sorted(named, key=order.index)]
                yield Edit("call-order", call, _with(call, args=args), (name,))
            for other, value in self._scope.items():
                alike = isinstance(value, FunctionType) and value.__code__.co_argcount == len(
                    call.args
                )
                if (
                    alike
                    and value.__globals__ is self._scope
                    and other not in (name, self._tree.name)
                ):
                    yield Edit("wrong-function", call.func, _parsed(other), (name,))
        if name == "range":
            yield from (
                Edit("off-by-one", arg, one) for arg in call.args[:2] for one in _beside(arg)
            )
        for argument in call.args[:1]:
            yield Edit("extra-step", call, argument, (name,))
        if isinstance(call.func, ast.Attribute):
            yield from _instead_of_method(call, call.func)
        match call:
            case ast.Call(_, [*first, ast.BinOp(left, operator, right)]):
                closed = ast.BinOp(_with(call, args=[*first, left]), operator, right)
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


def _instead_of_method(call: ast.Call, method: ast.Attribute) -> Iterator[Edit]:
    yield Edit("extra-step", call, method.value, (method.attr,))
    if method.attr == "reshape":
        yield Edit("reshape-for-transpose", call, ast.Attribute(method.value, "T", ast.Load()))
    if method.attr in ("dot", "matmul", "multiply") and call.args:
        left, right = [method.value, *call.args][-2:]
        if method.attr == "multiply":
            yield Edit("matrix-product", call, ast.BinOp(left, ast.MatMult(), right))
        else:
            yield Edit("elementwise", call, ast.BinOp(left, ast.Mult(), right))
            yield Edit("operand-order", call, ast.BinOp(right, ast.MatMult(), left))
    if method.attr in (
        "sum",
        "mean",
        "max",
        "min",
        "argmax",
        "std",
        "concatenate",
        "append",
        "insert",
    ):
        others = [one for one in call.keywords if one.arg not in ("axis", "keepdims")]
        for axis in ("", "axis=0", "axis=1", "axis=0, keepdims=True", "axis=1, keepdims=True"):
            keywords = vars(_parsed(f"f({axis})"))["keywords"]
            yield Edit("axis", call, _with(call, keywords=others + keywords), (method.attr,))


def _instead_of_operation(node: ast.BinOp) -> Iterator[Edit]:
    left, operator, right = node.left, node.op, node.right
    for other in (
        one for one in (*_ARITHMETIC, ast.MatMult, ast.BitAnd) if not isinstance(operator, one)
    ):
        yield Edit(_operator_kind(operator, other), node, ast.BinOp(left, other(), right))
    if isinstance(operator, ast.Sub | ast.Div | ast.MatMult):
        yield Edit("operand-order", node, ast.BinOp(right, operator, left))
    yield Edit("extra-step", node, left, (ast.unparse(right),))
    yield Edit("extra-step", node, right, (ast.unparse(left),))
    if isinstance(left, ast.Call) and left.args:
        *first, last = left.args
        wider = _with(left, args=[*first, ast.BinOp(last, operator, right)])
        yield Edit("bracket-placed", node, wider, (ast.unparse(left.func),))
    if isinstance(right, ast.Call) and len(right.args) == 1:
        wider = _with(right, args=[ast.BinOp(left, operator, right.args[0])])
        yield Edit("bracket-placed", node, wider, (ast.unparse(right.func),))
    terms = _terms(node)
    for start, end in combinations(range(0, len(terms), 2), 2) if len(terms) < 16 else ():
        inside = " ".join(terms[start : end + 1])
        if len(inside) < len(" ".join(terms)):
            text = " ".join([*terms[:start], f"({inside})", *terms[end + 1 :]])
            yield Edit("brackets", node, _parsed(text), (inside,))
        if inside.startswith("-"):
            text = " ".join([*terms[:start], f"-({inside[1:]})", *terms[end + 1 :]])
            yield Edit("brackets", node, _parsed(text), (inside[1:],))
    for index, term in enumerate(terms):
        if term.startswith("(") and ast.unparse(_parsed(term)) == term[1:-1]:
            text = " ".join([*terms[:index], term[1:-1], *terms[index + 1 :]])
            yield Edit("extra-brackets", node, _parsed(text), (term[1:-1],))


def _terms(node: ast.expr) -> list[str]:
    """The operands and operators in the order that they are written. Brackets make one operand."""
    if not isinstance(node, ast.BinOp):
        return [ast.unparse(node)]
    whole, (left, right) = ast.unparse(node), map(ast.unparse, (node.left, node.right))
    symbol = ast.unparse(ast.BinOp(ast.Name("a"), node.op, ast.Name("b"))).split()[1]
    first = _terms(node.left) if whole.startswith(f"{left} {symbol} ") else [f"({left})"]
    second = _terms(node.right) if whole.endswith(f" {symbol} {right}") else [f"({right})"]
    return [*first, symbol, *second]


def _operator_kind(old: ast.operator, new: type) -> str:
    kinds: dict[tuple[type, type], str] = {
        (ast.Mult, ast.MatMult): "matrix-product",
        (ast.MatMult, ast.Mult): "elementwise",
        (ast.Add, ast.Sub): "sign",
        (ast.Sub, ast.Add): "sign",
    }
    return kinds.get((type(old), new), "wrong-operator")


def _moves(owner: Any) -> Iterator[Edit]:
    """Statements in another order, or on the other side of a loop's or a branch's edge."""
    body = owner.body

    def moved(kind: str, statement: ast.stmt, new: list[ast.stmt]) -> Edit:
        return Edit(kind, owner, _with(owner, body=new), line=statement.lineno)

    for index, statement in enumerate(body):
        rest = body[:index] + body[index + 1 :]
        if not hasattr(statement, "body"):
            for place in range(len(body)) if not isinstance(owner, ast.FunctionDef) else ():
                if place != index:
                    yield moved("line-order", statement, [*rest[:place], statement, *rest[place:]])
            continue
        inner, looped = statement.body, isinstance(statement, ast.For | ast.While)
        yield from _moves(statement)
        for number, line in enumerate(inner):
            without = _with(statement, body=inner[:number] + inner[number + 1 :] or [ast.Pass()])
            for pair in ([without, line], [line, without]):
                kind = "inside-the-loop" if looped else "inside-the-if"
                yield moved(kind, line, [*body[:index], *pair, *body[index + 1 :]])
        for number, line in enumerate(body) if looped else ():
            if line is not statement and not hasattr(line, "body"):
                wider = _with(statement, body=[line, *inner] if number < index else [*inner, line])
                kept = [wider if one is statement else one for one in body if one is not line]
                yield moved("outside-the-loop", line, kept)


def _only_shows(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and ast.unparse(statement).startswith(("print(", "plt."))


def _appending(name: str, value: ast.expr) -> ast.stmt:
    (item,) = value.elts if isinstance(value, ast.List) and len(value.elts) == 1 else [value]
    return ast.Expr(ast.Call(_parsed(f"{name}.append"), [item], []))


def _beside(number: ast.expr) -> list[ast.expr]:
    return [ast.BinOp(number, sign, ast.Constant(1)) for sign in (ast.Add(), ast.Sub())]


def _swaps(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield swapped


def _with(node: Any, **fields: Any) -> Any:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def _parsed(expression: str) -> ast.expr:
    """Without positions, so that it takes those of what it replaces."""
    tree = ast.parse(expression, mode="eval").body
    for node in ast.walk(tree):
        for position in node._attributes:
            delattr(node, position)
    return tree
