"""Rewrites code so that each statement can fail alone.

acc = score(y, A)    becomes    try: acc = score(y, A)
                                except: acc = __guard__.failed()
"""

import __future__

import ast
import copy
import re
from collections.abc import Iterator
from types import CodeType
from typing import Any, TypeVar

from labkit.running.left_out import GUARD
from labkit.running.names import DEFINITIONS, altered, apart, bound, imported, own_statements

_CANNOT_FAIL = (ast.Pass, ast.Global, ast.Nonlocal, ast.Break, ast.Continue)
_ENDS_THE_CALL = (ast.Return, ast.Raise)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_MANAGER = "__manager__"

Node = TypeVar("Node", bound=ast.AST)
Locals = set[str] | None  # None outside functions, where every name can be set


def compiled(statements: list[ast.stmt], label: str) -> CodeType:
    """Annotations are not evaluated: they may name a package that the grader lacks."""
    lazy = __future__.annotations.compiler_flag
    return compile(ast.Module(_block(statements, None), []), label, "exec", lazy, True)


def _block(statements: list[ast.stmt], local: Locals) -> list[ast.stmt]:
    return [new for line in statements for one in apart(line) for new in _statement(one, local)]


def _statement(statement: ast.stmt, local: Locals) -> Iterator[ast.stmt]:
    constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    if constant or isinstance(statement, _CANNOT_FAIL) or imported(statement) == "__future__":
        yield statement
        return
    names = bound(statement) | {n for n in altered(statement) if local is None or n in local}
    steps: list[ast.stmt] = [new := _with_guarded_blocks(statement, local)]
    if module := imported(statement):
        steps.insert(0, ast.Expr(_ask(statement, "admit", module), **position_of(statement)))
    if isinstance(new, ast.With):
        # A log file that cannot be opened must not take the block under it along.
        first, *others = new.items
        yield _tried([_assign({_MANAGER}, first.context_expr)], {_MANAGER})
        manager = ast.Name(_MANAGER, ast.Load(), **position_of(statement))
        new.items = [ast.withitem(manager, first.optional_vars), *others]
    yield from steps if _jumps(statement) else [_tried(steps, names)]


def _with_guarded_blocks(original: Node, local: Locals) -> Node:
    node: Any = copy.copy(original)
    if isinstance(node, DEFINITIONS):
        arguments = ast.walk(node.args) if not isinstance(node, ast.ClassDef) else ()
        local = {one.arg for one in arguments if isinstance(one, ast.arg)}
        local = local.union(*map(bound, node.body))
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        if block := getattr(node, field, None):
            # Guarding each elif as well would soon pass Python's limit on nested blocks.
            elif_ = field == "orelse" and len(block) == 1 and isinstance(block[0], ast.If)
            if elif_ or field in ("handlers", "cases"):
                setattr(node, field, [_with_guarded_blocks(one, local) for one in block])
            else:
                setattr(node, field, _block(block, local))
    if isinstance(node, ast.Try) and node.handlers:
        caught = " ".join(ast.unparse(h.type) if h.type else "any" for h in node.handlers)
        catching = ast.withitem(_ask(node, "catching", *re.findall(r"\w+", caught)))
        node.body = [ast.With([catching], node.body, **position_of(node))]
    return node


def _jumps(statement: ast.stmt) -> bool:
    """Whether it decides what runs next, so that leaving it out would change the value."""
    nodes = own_statements(statement)
    looped = {id(n) for loop in nodes if isinstance(loop, _LOOPS) for n in _in_body(loop)}
    return any(
        isinstance(node, _ENDS_THE_CALL)
        or isinstance(vars(node).get("value"), ast.Yield | ast.YieldFrom)
        or (isinstance(node, ast.Break | ast.Continue) and id(node) not in looped)
        for node in nodes
    )


def _in_body(loop: ast.For | ast.AsyncFor | ast.While) -> Iterator[ast.AST]:
    return (node for statement in loop.body for node in own_statements(statement))


def _tried(steps: list[ast.stmt], names: set[str]) -> ast.stmt:
    failed, at = _ask(steps[0], "failed"), position_of(steps[0])
    handler = _assign(names, failed) if names else ast.Expr(failed, **at)
    return ast.Try(steps, [ast.ExceptHandler(None, None, [handler], **at)], [], [], **at)


def _assign(names: set[str], value: ast.expr) -> ast.stmt:
    at = position_of(value)
    return ast.Assign([ast.Name(name, ast.Store(), **at) for name in sorted(names)], value, **at)


def _ask(place: ast.AST, method: str, *texts: str) -> ast.expr:
    at = position_of(place)
    function = ast.Attribute(ast.Name(GUARD, ast.Load(), **at), method, ast.Load(), **at)
    return ast.Call(function, [ast.Constant(text, **at) for text in texts], [], **at)


def position_of(node: ast.AST) -> dict[str, Any]:
    line = vars(node)["lineno"]
    return {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
