"""A function and its helpers as syntax trees, which can be run with other trees in their place."""

import ast
import copy
import linecache
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from labkit.running.deadline import OutOfTime
from labkit.running.guarded import compiled
from labkit.running.left_out import Namespace
from labkit.running.names import own_statements, read
from labkit.running.parsing import parse

TICK = "__tick__"

Trees = dict[FunctionType, ast.FunctionDef]  # the answer comes first


def trees_of(answer: Any, others: Collection[str]) -> Trees:
    """The answer and the functions that it calls, apart from `others`. Empty without its source."""
    trees: Trees = {}
    pending = [answer]
    for function in pending:
        if isinstance(function, FunctionType) and function not in trees:
            code, scope = function.__code__, function.__globals__
            source = "".join(linecache.getlines(code.co_filename))
            if not code.co_freevars and (tree := _definitions(source).get(code.co_firstlineno)):
                trees[function] = tree
                called = (scope.get(name) for name in read(tree) if name not in others)
                pending += (one for one in called if getattr(one, "__globals__", None) is scope)
    return trees if isinstance(answer, FunctionType) and answer in trees else {}


@lru_cache(maxsize=64)
def _definitions(source: str) -> dict[int, ast.FunctionDef]:
    functions = (one for one in parse(source, "") if isinstance(one, ast.FunctionDef))
    return {one.lineno: _ticking(one) for one in functions if not one.decorator_list}


def _ticking(tree: ast.FunctionDef) -> ast.FunctionDef:
    """An edit can make a loop endless, so each one looks at the clock through its condition."""
    for node in ast.walk(tree):
        if isinstance(node, ast.While | ast.For):
            field = "test" if isinstance(node, ast.While) else "iter"
            clock = ast.Name(TICK + field, ast.Load())
            setattr(node, field, placed(ast.Call(clock, [getattr(node, field)], []), node))
    return tree


def is_tick(node: ast.AST) -> bool:
    named = node.func if isinstance(node, ast.Call) else node
    return getattr(named, "id", "").startswith(TICK)


def clock(seconds: float) -> Namespace:
    """What the ticking loops call."""
    end = time.thread_time() + seconds

    def test(value: Any) -> Any:
        if time.thread_time() > end:
            raise OutOfTime
        return value

    return {f"{TICK}test": test, f"{TICK}iter": lambda items: map(test, items)}


@contextmanager
def running(trees: Mapping[FunctionType, ast.FunctionDef], guarded: bool) -> Iterator[None]:
    """The functions run these trees meanwhile, under whatever name they are called."""
    saved = {function: function.__code__ for function in trees}
    try:
        for function, tree in trees.items():
            label = saved[function].co_filename
            module = (
                compiled([tree], label)
                if guarded
                else compile(ast.Module([tree], []), label, "exec")
            )
            codes = (one for one in module.co_consts if isinstance(one, CodeType))
            function.__code__ = next(code for code in codes if code.co_name == tree.name)
        yield
    finally:
        for function, code in saved.items():
            function.__code__ = code


def statements_in(tree: ast.FunctionDef) -> list[ast.stmt]:
    return [one for line in tree.body for one in own_statements(line)]


def parents_in(tree: ast.AST) -> dict[ast.AST, ast.AST]:
    return {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}


def with_node(parents: Mapping[ast.AST, ast.AST], old: ast.AST, new: ast.AST) -> Any:
    """The whole tree with one node replaced. Only the nodes above it are copied."""
    new = placed(new, old)
    while parent := parents.get(old):
        twin = copy.copy(parent)
        for field, value in ast.iter_fields(parent):
            if value is old:
                setattr(twin, field, new)
            elif isinstance(value, list) and old in value:
                setattr(twin, field, [new if one is old else one for one in value])
        old, new = parent, twin
    return new


def placed(new: Any, old: ast.AST) -> Any:
    located = hasattr(new, "lineno") or not new._attributes
    return ast.fix_missing_locations(new if located else ast.copy_location(new, old))
