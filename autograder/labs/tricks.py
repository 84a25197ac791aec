"""Submissions that do none of the work, for `verify` to try on every question."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from autograder.labs.prepare import PreparedLab
from labkit.checking.check import PUBLIC_SHARE, Case, Check
from labkit.checking.values import encode


class Trick(NamedTuple):
    description: str
    questions: list[Check]
    script: str
    allowed: float = 0  # the share of a question that it may earn by chance


def tricks(lab: PreparedLab, solution: str, skeleton: str) -> Iterator[Trick]:
    """`solution` and `skeleton` are the two notebooks' code, without their checks."""
    functions = [check for check in lab.checks if check.parameters]
    for index in range(max((len(check.cases) for check in functions), default=0)):
        aimed = [check for check in functions if index < len(check.cases)]
        values = "".join(f"{_right_value(check.cases[index])}, " for check in aimed)
        lines = [solution, "import json", "from labkit.checking.values import decode"]
        lines.append(f"fixed = {values}")
        lines += (f"def {c.names[0]}(*args): return fixed[{n}]" for n, c in enumerate(aimed))
        yield Trick(f"a constant that fits case {index + 1}", aimed, "\n".join(lines))
    for stub in functions:
        # A reference stands in only for a prerequisite, so no other stub has anything to give.
        callers = [c for c in functions if stub.id in c.needs and _arguments(c, stub) is not None]
        lines = [skeleton]
        for check in callers:
            head = f"def {check.names[0]}({', '.join(check.parameters)}):"
            lines.append(f"{head} return {stub.names[0]}({_arguments(check, stub)})")
        if callers:
            description = f"an answer that only calls the untouched {stub.names[0]}"
            yield Trick(description, callers, "\n".join(lines), PUBLIC_SHARE)


def _right_value(case: Case) -> str:
    """Where a rule judges the value, the solution has to supply one."""
    value = f"decode(json.loads({json.dumps(encode(case.args if case.rule else case.expected))!r}))"
    return f"{case.name}(*{value})" if case.rule else value


def _arguments(caller: Check, called: Check) -> str | None:
    """By name if the names match, or else by position."""
    if set(called.parameters) <= set(caller.parameters):
        return ", ".join(called.parameters)
    fits = len(called.parameters) == len(caller.parameters)
    return ", ".join(caller.parameters) if fits else None
