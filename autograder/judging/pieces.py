"""Cuts the master's solutions into the functions that a student may have made helpers of."""

import ast
import copy
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from autograder.labs.folders import inside
from autograder.labs.master import free_names
from autograder.labs.prepare import PreparedLab
from labkit.checking.check import Check
from labkit.running import names
from labkit.running.left_out import Namespace

_MAX_FORMS = 16  # of one expression

Assigned = dict[str, list[ast.expr]]  # the forms of each local variable's latest value


class Piece(NamedTuple):
    function: Callable[..., Any]
    parameters: tuple[str, ...]
    name: str = ""  # if the master has it as a function


class Pieces:
    """Nothing is worked out until a submission needs it."""

    def __init__(self, lab: PreparedLab) -> None:
        self._lab = lab
        self._cut: dict[str, list[Piece]] = {}

    def of(self, check: Check) -> list[Piece]:
        """The master's own helpers for this answer, then the expressions in it and in them."""
        if check.id not in self._cut:
            reached, pieces = [name for name in check.names if name in self._definitions], {}
            for name in reached:
                called = free_names(self._definitions[name]) & self._definitions.keys()
                reached += sorted(called - {*reached, *check.lab.names})
            for name in reached:
                if name not in check.names:
                    parameters = tuple(one.arg for one in self._definitions[name].args.args)
                    pieces[name] = Piece(self._namespace[name], parameters, name)
            for name in reached:
                for source, parameters in _expressions(self._definitions[name]):
                    text = f"lambda {', '.join(parameters)}: ({source})"
                    pieces[text] = Piece(eval(text, self._namespace), parameters)
            self._cut[check.id] = list(pieces.values())
        return self._cut[check.id]

    def is_untouched(self, name: str, code: str) -> bool:
        """Whether the student's code has this function once, just as the master does."""
        if name not in self._definitions or code.count(f"def {name}(") != 1:
            return False
        cell, statement = self._lab.master.definition(name)
        return f"{ast.get_source_segment(cell.source, statement)}\n" in f"{code}\n"

    @cached_property
    def _definitions(self) -> dict[str, ast.FunctionDef]:
        master = self._lab.master
        defined = sorted(set().union(*(cell.sets for cell in master.cells)))
        statements = (master.definition(name)[1] for name in defined)
        return {one.name: one for one in statements if isinstance(one, ast.FunctionDef)}

    @cached_property
    def _namespace(self) -> Namespace:
        lab = self._lab
        with inside(lab.folder):
            namespace = {"np": np} | lab.master.run(lab.terms.packages) | lab.declared.given
        # Defined again without guards, since a piece that does not suit its arguments has to fail.
        source = "\n".join(map(ast.unparse, self._definitions.values()))
        exec(f"from __future__ import annotations\n{source}", namespace)
        return namespace


def _expressions(function: ast.FunctionDef) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The source of each, and the local variables that it reads."""
    local = {node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)}
    local = local.union(*map(names.bound, function.body))
    assigned: Assigned = {}
    statements = (one for line in function.body for one in names.own_statements(line))
    for statement in sorted(statements, key=lambda one: (one.lineno, one.col_offset)):
        for whole in _values(statement):
            for node in filter(_is_calculation, ast.walk(whole)):
                for form in _forms(node, assigned):
                    read = dict.fromkeys(name for name in names.read(form) if name in local)
                    yield ast.unparse(form), tuple(read)
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            assigned[statement.targets[0].id] = _forms(statement.value, assigned)


def _values(statement: ast.stmt) -> list[ast.expr]:
    if isinstance(statement, ast.AugAssign):
        before = ast.parse(ast.unparse(statement.target), mode="eval").body
        return [ast.BinOp(before, statement.op, statement.value)]
    return [one for one in ast.iter_child_nodes(statement) if isinstance(one, ast.expr)]


def _is_calculation(node: ast.AST) -> bool:
    kinds = ast.BinOp | ast.UnaryOp | ast.BoolOp | ast.Compare | ast.Call | ast.IfExp
    if isinstance(node, ast.Tuple) and any(isinstance(one, ast.Slice) for one in node.elts):
        return False
    if isinstance(node, ast.Tuple | ast.List | ast.Subscript):
        return isinstance(node.ctx, ast.Load)
    return isinstance(node, (kinds, *names.COMPREHENSIONS))


def _forms(node: Any, assigned: Assigned) -> list[ast.expr]:
    """The expression, with each variable either kept or replaced by how it was worked out."""
    known = [name for name in dict.fromkeys(names.read(node)) if name in assigned]
    choices = product(*([None, *assigned[name]] for name in known))
    return [
        _Inlining(dict(zip(known, choice, strict=True))).visit(copy.deepcopy(node))
        for choice in islice(choices, _MAX_FORMS)
    ]


class _Inlining(ast.NodeTransformer):
    def __init__(self, values: dict[str, ast.expr | None]) -> None:
        self._values = values

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return (isinstance(node.ctx, ast.Load) and self._values.get(node.id)) or node
