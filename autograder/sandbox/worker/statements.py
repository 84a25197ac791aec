"""Cuts a cell into statements that can run, and fail, one at a time."""

import __future__

import ast
import re
from collections.abc import Iterator
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

MAX_BROKEN_BLOCKS = 50

_MAGICS_THAT_RUN_CODE = ("time", "capture", "prun")
_STARTS_BLOCK = re.compile(r"(?![\s#)\]}]|$|(else|elif|except|finally)\b)")
_MAGIC_CALL = re.compile(r"get_ipython\(\)\.run_(cell|line)_magic")
_transformer = TransformerManager()


def parse(source: str, label: str) -> tuple[list[ast.stmt], list[tuple[SyntaxError, str]]]:
    """The statements that can be read, and each block that cannot, with its error."""
    broken: list[tuple[SyntaxError, str]] = []
    while len(broken) < MAX_BROKEN_BLOCKS:
        try:
            statements = _parse_ipython(source, label)
            unwrapped = _unwrap_magics(statements, label, broken)
            return [one for statement in unwrapped for one in _imports_apart(statement)], broken
        except SyntaxError as error:
            error.filename = label
            source, block = _blank_block(source, error.lineno or 1)
            broken.append((error, block))
    return [], broken


def _parse_ipython(source: str, label: str) -> list[ast.stmt]:
    try:
        return ast.parse(source, label).body
    except SyntaxError as error:
        plain_error = error
    # IPython drops leading empty lines, which would shift every line number.
    empty = source[: len(source) - len(source.lstrip())].count("\n")
    try:
        python = "\n" * empty + _transformer.transform_cell(source)
    except Exception:  # its tokenizer has errors of its own, which say less
        raise plain_error from None
    return ast.parse(python, label).body


def _blank_block(source: str, line: int) -> tuple[str, str]:
    """The source without the top-level block around a line, and that block."""
    lines = source.split("\n")
    line = min(line, len(source.rstrip().split("\n")))
    starts = [number for number, text in enumerate(lines) if _STARTS_BLOCK.match(text)]
    first = max((start for start in starts if start < line), default=0)
    earlier = max((start for start in starts if start < first), default=0)
    # A header without a body is reported on the line after it, which is not at fault.
    if first == line - 1 and "\n".join(lines[earlier:first]).rstrip().endswith(":"):
        first = earlier
    end = min((start for start in starts if start > first), default=len(lines))
    block, lines[first:end] = lines[first:end], [""] * (end - first)
    return "\n".join(lines), "\n".join(block)


def _unwrap_magics(
    statements: list[ast.stmt], label: str, broken: list[tuple[SyntaxError, str]]
) -> Iterator[ast.stmt]:
    """Code under %%time and its like becomes ordinary statements."""
    for statement in statements:
        code = _wrapped_code(statement)
        if code is None:
            yield statement
        else:
            inner, inner_broken = parse("\n" * (statement.lineno - 1) + code, label)
            broken += inner_broken
            yield from inner


def _imports_apart(statement: ast.stmt) -> list[ast.stmt]:
    """Each import alone, so that a package which the grader lacks does not take numpy with it."""
    if isinstance(statement, ast.Import):
        return [ast.copy_location(ast.Import([name]), statement) for name in statement.names]
    if isinstance(statement, ast.Try):
        inner = (one for line in statement.body for one in _imports_apart(line))
        numpy = [
            one for one in inner if isinstance(one, ast.Import) and one.names[0].name == "numpy"
        ]
        return [*numpy, statement]
    return [statement]


def _wrapped_code(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call()) as method, [ast.Constant(magic), *rest])):
            texts = [str(arg.value) for arg in rest if isinstance(arg, ast.Constant)]
            if magic in _MAGICS_THAT_RUN_CODE and _MAGIC_CALL.fullmatch(ast.unparse(method)):
                return "\n" * (len(texts) - 1) + "".join(texts[-1:])
    return None


def text_of(statement: ast.stmt, lines: list[str]) -> str:
    if isinstance(statement, ast.Import):  # it may have shared its line
        return ast.unparse(statement)
    return "\n".join(lines[statement.lineno - 1 : statement.end_lineno])


def run(statement: ast.stmt, label: str, namespace: dict[str, Any]) -> None:
    """Annotations are not evaluated: they may name a package that the grader lacks."""
    lazy = __future__.annotations.compiler_flag
    exec(compile(ast.Module([statement], []), label, "exec", lazy), namespace)


class Shell:
    """Takes the remaining magics. Those that only install, configure or measure do nothing."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace

    def run_line_magic(self, magic: str, line: str) -> Any:
        if magic == "time":  # as in `x = %time f()`
            return eval(line, self._namespace)
        if magic == "run":
            path = line.split()[-1].removesuffix(".py") + ".py"
            with open(path, "rb") as script:
                exec(compile(script.read(), path, "exec"), self._namespace)
        return None

    def run_cell_magic(self, magic: str, line: str, body: str) -> None:
        if magic in ("writefile", "file"):
            *options, path = line.split()
            with open(path, "a" if options else "w") as file:
                file.write(body)

    def system(self, command: str) -> list[str]:
        return []

    getoutput = system
