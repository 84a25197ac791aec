"""One change to a syntax tree, and what such changes are built with."""

import ast
import copy
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple


class Edit(NamedTuple):
    kind: str  # a key of `advice.SLIPS`
    old: ast.AST
    new: ast.AST
    words: tuple[str, ...] = ()  # pieces of the student's own code, for the advice
    line: int = 0  # if it is not that of `old`


def copy_with(node: Any, **fields: Any) -> Any:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def parsed(expression: str) -> ast.expr:
    """Without positions, so that it takes those of what it replaces."""
    tree = ast.parse(expression, mode="eval").body
    for node in ast.walk(tree):
        for position in node._attributes:
            delattr(node, position)
    return tree


def swaps(items: list[Any]) -> Iterator[list[Any]]:
    for i, j in combinations(range(len(items)), 2):
        swapped = list(items)
        swapped[i], swapped[j] = items[j], items[i]
        yield swapped
