"""Runs a function on a case, and records what its expressions give in their first few rounds."""

import ast
import copy
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from labkit.checking.calling import outcomes_of
from labkit.checking.check import Case, Outcome
from labkit.running.guarded import position_of
from labkit.running.left_out import Namespace
from labkit.running.live import overlaid
from labkit.tracing.program import Trees, is_tick, running

ROUNDS = 3

_RECORD = "__record__"
_VALUES = (
    ast.BinOp,
    ast.UnaryOp,
    ast.Compare,
    ast.Call,
    ast.Subscript,
    ast.Attribute,
    ast.Name,
    ast.IfExp,
    ast.ListComp,
    ast.Tuple,
    ast.List,
    ast.Constant,
)


Noted = Callable[[ast.AST, ast.expr], ast.expr]


class Event(NamedTuple):
    node: ast.AST  # an expression, a parameter, or an augmented assignment for its new value
    round: int
    value: Any


def record(
    trees: Trees,
    namespace: Namespace,
    cases: list[Case],
    keep: Callable[[Any], Any],
    guarded: bool,
) -> list[tuple[Outcome, list[Event]]]:
    """`keep` turns a value into what is kept of it, before the code can change it in place."""
    nodes: list[ast.AST] = []
    events: list[Event] = []
    rounds: Counter[int] = Counter()

    def note(number: int, value: Any) -> Any:
        if rounds[number] < ROUNDS:
            events.append(Event(nodes[number], rounds[number], keep(value)))
            rounds[number] += 1
        return value

    def noted(node: ast.AST, value: ast.expr) -> ast.expr:
        nodes.append(node)
        at = position_of(node)
        number = ast.Constant(len(nodes) - 1, **at)
        return ast.Call(ast.Name(_RECORD, ast.Load(), **at), [number, value], [], **at)

    rewritten = {f: _rewritten(t, noted) for f, t in trees.items()}
    runs = []
    with running(rewritten, guarded), overlaid(next(iter(trees)).__globals__, {_RECORD: note}):
        for case in cases:
            events = []
            rounds.clear()
            runs.append((outcomes_of(namespace, [case], ())[0], events))
    return runs


def _rewritten(node: Any, noted: Noted, bare: bool = False) -> Any:
    """`bare` is for an expression that is no value by itself, such as a function that is called."""
    if not node._fields or isinstance(
        node, ast.JoinedStr | ast.arguments | ast.pattern | ast.Lambda
    ):
        return node
    twin = copy.copy(node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, list):
            children = [one for item in value for one in _in_list(item, noted)]
            setattr(twin, field, children)
        elif isinstance(value, ast.AST):
            setattr(twin, field, _rewritten(value, noted, field in ("func", "slice")))
    if isinstance(node, ast.FunctionDef):
        twin.body = [*(_looking_at(one.arg, one, noted) for one in node.args.args), *twin.body]
    loaded = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    is_value = isinstance(node, _VALUES) and loaded and not (bare or is_tick(node))
    return noted(node, twin) if is_value else twin


def _in_list(item: Any, noted: Noted) -> list[Any]:
    if not isinstance(item, ast.AST):
        return [item]
    new = [_rewritten(item, noted)]
    if isinstance(item, ast.AugAssign) and isinstance(item.target, ast.Name):
        new.append(_looking_at(item.target.id, item, noted))
    return new


def _looking_at(name: str, node: ast.AST, noted: Noted) -> ast.stmt:
    at = position_of(node)
    return ast.Expr(noted(node, ast.Name(name, ast.Load(), **at)), **at)
