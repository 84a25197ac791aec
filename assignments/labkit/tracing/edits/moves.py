"""Edits that move a whole statement."""

import ast
from collections.abc import Iterator
from typing import Any

from labkit.tracing.edits.edit import Edit, copy_with


def moves(owner: Any) -> Iterator[Edit]:
    """Statements in another order, or on the other side of a loop's or a branch's edge."""
    body = owner.body

    def moved(kind: str, statement: ast.stmt, new: list[ast.stmt]) -> Edit:
        return Edit(kind, owner, copy_with(owner, body=new), line=statement.lineno)

    for index, statement in enumerate(body):
        rest = body[:index] + body[index + 1 :]
        if not hasattr(statement, "body"):
            for place in range(len(body)) if not isinstance(owner, ast.FunctionDef) else ():
                if place != index:
                    yield moved("line-order", statement, [*rest[:place], statement, *rest[place:]])
            continue
        inner, looped = statement.body, isinstance(statement, ast.For | ast.While)
        yield from moves(statement)
        for number, line in enumerate(inner):
            without = copy_with(
                statement, body=inner[:number] + inner[number + 1 :] or [ast.Pass()]
            )
            for pair in ([without, line], [line, without]):
                kind = "inside-the-loop" if looped else "inside-the-if"
                yield moved(kind, line, [*body[:index], *pair, *body[index + 1 :]])
        for number, line in enumerate(body) if looped else ():
            if line is not statement and not hasattr(line, "body"):
                wider = copy_with(
                    statement, body=[line, *inner] if number < index else [*inner, line]
                )
                kept = [wider if one is statement else one for one in body if one is not line]
                yield moved("outside-the-loop", line, kept)
