"""Reads a cell as the oldest Python that grades would. What it cannot read fails when it is run."""

import ast
import json
import keyword
import linecache
import re
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path

from labkit.running.left_out import GUARD
from labkit.running.names import apart

OLDEST_PYTHON = (3, 10)
MAX_UNREADABLE = 50

_MAGICS_THAT_RUN_CODE = ("time", "capture", "prun")
_GOES_ON = re.compile(r"\s*([#)\]}]|$|(else|elif|except|finally)\b)")
_JUMP = re.compile(r"\b(return|raise|yield|break|continue)\b")
_TEXT_OR_COMMENT = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|#.*")
_SETS = re.compile(
    r"(?:^|[;:])\s*(?:(?:def|class|type)\s+(\w+)|for\s(.*?)\sin\s|(\w+)\.|([^=(\n]*?)[^=!<>\w]?=(?!=))"
    r"|\bimport\s(.*)",
    re.MULTILINE,
)
_F_STRING = re.compile(
    r"""(?i)\b(r?fr?)(["'])(?!\2\2)((?:\{(?:[^{}]|\{[^{}]*\})*\}|\\.|(?!\2)[^{\\])*)\2"""
)


def parse(source: str, label: str) -> list[ast.stmt]:
    lines = source.split("\n")
    for _ in range(MAX_UNREADABLE):
        parsed = _try(lines, label)
        if not isinstance(parsed, SyntaxError):
            return [one for line in parsed for new in _unwrapped(line, label) for one in apart(new)]
        lines = _mended(lines, parsed, label)
    return ast.parse(_unreadable(source, "too many lines cannot be read")).body


def remember(label: str, source: str) -> str:
    """So that errors can quote it, and the tracer can read it. Returns the label."""
    linecache.cache[label] = (len(source), None, [f"{one}\n" for one in source.split("\n")], label)
    return label


def magic(statement: ast.stmt) -> list[str]:
    """The name and the text of the magic that this statement calls, if it does."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython")), method), args)):
            texts = [str(arg.value) for arg in args if isinstance(arg, ast.Constant)]
            return texts if method in ("run_cell_magic", "run_line_magic") else []
    return []


def cells_run_by(line: str) -> list[tuple[str, str]]:
    """The label and the source of each cell that `%run LINE` runs."""
    words = re.findall(r"\"(.+?)\"|'(.+?)'|(\S+)", line)
    name = next(("".join(word) for word in words if not word[2].startswith("-")), "")
    path = Path(name if name.endswith((".py", ".ipynb")) else f"{name}.py")
    if path.suffix == ".py":
        return [(path.name, decode_source(path.read_bytes()))]
    cells = enumerate(json.loads(path.read_bytes())["cells"], 1)
    code = [(number, cell) for number, cell in cells if cell["cell_type"] == "code"]
    return [(f"{path.name}, cell {number}", "".join(cell["source"])) for number, cell in code]


def _try(lines: list[str], label: str) -> list[ast.stmt] | SyntaxError:
    source = "\n".join(lines)
    parsed = _python(source, label)
    if isinstance(parsed, SyntaxError) and re.search(r"[%!?]|^\s|>>>", source):
        from IPython.core.inputtransformer2 import TransformerManager

        # IPython drops leading empty lines, which would shift every line number.
        empty = source[: len(source) - len(source.lstrip())].count("\n")
        try:
            python = TransformerManager().transform_cell(source)
        except Exception:  # its tokenizer has errors of its own, which say less
            return parsed
        return _python("\n" * empty + python, label)
    return parsed


def _python(source: str, label: str) -> list[ast.stmt] | SyntaxError:
    try:
        return ast.parse(source, label, feature_version=OLDEST_PYTHON).body
    except SyntaxError as error:
        return error
    except (RecursionError, MemoryError, ValueError) as error:  # nested too deep, or binary
        return SyntaxError(str(error))


def _mended(lines: list[str], error: SyntaxError, label: str) -> list[str]:
    """The lines with the smallest change that gets Python past this error."""
    row = min(error.lineno or 1, len("\n".join(lines).rstrip().split("\n"))) - 1
    # Before 3.12, an f-string can hold its own kind of quote only if it is triple-quoted.
    requoted = [*lines[:row], _F_STRING.sub(r"\1\2\2\2\3\2\2\2", lines[row]), *lines[row + 1 :]]
    *inner, outermost = _blocks_around(lines, row)
    candidates = [(requoted, row + 1)] if requoted != lines else []
    for block in inner if not isinstance(error, IndentationError) else ():
        if not _JUMP.search(_TEXT_OR_COMMENT.sub("", "\n".join(lines[block]))):
            candidates.append((_without(lines, block, row, error), block.stop))
    for candidate, end in candidates:
        parsed = _try(candidate, label)
        if not isinstance(parsed, SyntaxError) or (parsed.lineno or 0) > end:
            return candidate
    return _without(lines, outermost, row, error)


def _blocks_around(lines: list[str], row: int) -> Iterator[slice]:
    """By indentation, from the innermost to the one at the top level."""
    starts = [(n, _depth(text)) for n, text in enumerate(lines) if not _GOES_ON.match(text)]
    above = [start for start in starts if start[0] <= row]
    # A header without a body is reported on the line after it, which is not at fault.
    if above[1:] and above[-1] == (row, 0) and "\n".join(lines[:row]).rstrip().endswith(":"):
        above.pop()
    deepest = None
    for first, depth in [*reversed(above), (0, 0)]:
        if deepest is None or depth < deepest:
            deepest = depth
            ends = (n for n, other in starts if n > first and other <= depth)
            yield slice(first, next(ends, len(lines)))


def _without(lines: list[str], block: slice, row: int, error: SyntaxError) -> list[str]:
    """In place of the block, on the line of the error, a statement that raises it."""
    first, new = lines[block.start], [""] * len(lines[block])
    indent = first[: _depth(first)] if block.start else ""
    at = min(max(row - block.start, 0), len(new) - 1)
    new[at] = indent + _unreadable("\n".join(lines[block]), str(error.msg))
    return [*lines[: block.start], *new, *lines[block.stop :]]


def _unreadable(text: str, message: str) -> str:
    text = _TEXT_OR_COMMENT.sub("", text)
    if re.match(r"\s*(@|def |class )", text):  # its other names are its own
        names = re.findall(r"\b(?:def|class)\s+(\w+)", text)[:1]
    else:
        targets = " ".join(" ".join(groups) for groups in _SETS.findall(text))
        names = re.findall(r"\w+", re.sub(r"\[.*?\]|\.\w+", "", targets))
    valid = {name for name in names if name.isidentifier() and not keyword.iskeyword(name)}
    return "".join(f"{name} = " for name in sorted(valid)) + f"{GUARD}.unreadable({message!a})"


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _unwrapped(statement: ast.stmt, label: str) -> list[ast.stmt]:
    """Code under %%time and its like becomes ordinary statements."""
    name, *texts = magic(statement) or [""]
    if name not in _MAGICS_THAT_RUN_CODE or not texts:
        return [statement]
    return parse("\n" * (statement.lineno + len(texts) - 2) + texts[-1], label)
