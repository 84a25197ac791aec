"""Edits of arithmetic: operators, brackets, products and axes."""

import ast
from collections.abc import Iterator
from itertools import combinations

from labkit.tracing.edits.edit import Edit, copy_with, parsed

ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow)


def instead_of_method(call: ast.Call, method: ast.Attribute) -> Iterator[Edit]:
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
            keywords = vars(parsed(f"f({axis})"))["keywords"]
            yield Edit("axis", call, copy_with(call, keywords=others + keywords), (method.attr,))


def instead_of_operation(node: ast.BinOp) -> Iterator[Edit]:
    left, operator, right = node.left, node.op, node.right
    for other in (
        one for one in (*ARITHMETIC, ast.MatMult, ast.BitAnd) if not isinstance(operator, one)
    ):
        yield Edit(operator_kind(operator, other), node, ast.BinOp(left, other(), right))
    if isinstance(operator, ast.Sub | ast.Div | ast.MatMult):
        yield Edit("operand-order", node, ast.BinOp(right, operator, left))
    yield Edit("extra-step", node, left, (ast.unparse(right),))
    yield Edit("extra-step", node, right, (ast.unparse(left),))
    if isinstance(left, ast.Call) and left.args:
        *first, last = left.args
        wider = copy_with(left, args=[*first, ast.BinOp(last, operator, right)])
        yield Edit("bracket-placed", node, wider, (ast.unparse(left.func),))
    if isinstance(right, ast.Call) and len(right.args) == 1:
        wider = copy_with(right, args=[ast.BinOp(left, operator, right.args[0])])
        yield Edit("bracket-placed", node, wider, (ast.unparse(right.func),))
    terms = _terms(node)
    for start, end in combinations(range(0, len(terms), 2), 2) if len(terms) < 16 else ():
        inside = " ".join(terms[start : end + 1])
        if len(inside) < len(" ".join(terms)):
            text = " ".join([*terms[:start], f"({inside})", *terms[end + 1 :]])
            yield Edit("brackets", node, parsed(text), (inside,))
        if inside.startswith("-"):
            text = " ".join([*terms[:start], f"-({inside[1:]})", *terms[end + 1 :]])
            yield Edit("brackets", node, parsed(text), (inside[1:],))
    for index, term in enumerate(terms):
        if term.startswith("(") and ast.unparse(parsed(term)) == term[1:-1]:
            text = " ".join([*terms[:index], term[1:-1], *terms[index + 1 :]])
            yield Edit("extra-brackets", node, parsed(text), (term[1:-1],))


def _terms(node: ast.expr) -> list[str]:
    """The operands and operators in the order that they are written. Brackets make one operand."""
    if not isinstance(node, ast.BinOp):
        return [ast.unparse(node)]
    whole, (left, right) = ast.unparse(node), map(ast.unparse, (node.left, node.right))
    symbol = ast.unparse(ast.BinOp(ast.Name("a"), node.op, ast.Name("b"))).split()[1]
    first = _terms(node.left) if whole.startswith(f"{left} {symbol} ") else [f"({left})"]
    second = _terms(node.right) if whole.endswith(f" {symbol} {right}") else [f"({right})"]
    return [*first, symbol, *second]


def operator_kind(old: ast.operator, new: type) -> str:
    kinds: dict[tuple[type, type], str] = {
        (ast.Mult, ast.MatMult): "matrix-product",
        (ast.MatMult, ast.Mult): "elementwise",
        (ast.Add, ast.Sub): "sign",
        (ast.Sub, ast.Add): "sign",
    }
    return kinds.get((type(old), new), "wrong-operator")
