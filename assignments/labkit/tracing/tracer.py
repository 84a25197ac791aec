"""From a wrong answer to its findings: the edits that mend it, or else where its values stray."""

import ast
import linecache
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType

import numpy as np

from labkit.checking.check import Check, Finding, Trace
from labkit.running.deadline import OutOfTime
from labkit.running.left_out import Namespace
from labkit.running.live import overlaid
from labkit.running.names import altered
from labkit.tracing import program
from labkit.tracing.quantities import Match
from labkit.tracing.search import Candidate, candidates_for, first_mend, leads, narrowed, next_mend
from labkit.tracing.steps import lines_at_fault
from labkit.tracing.subject import Reading, Subject


def trace(check: Check, namespace: Namespace, seconds: float, sizes_only: bool) -> Trace:
    """`check` has its public cases alone. `sizes_only` tries no edits but those of sizes."""
    answer = namespace.get(check.names[0])
    trees = program.trees_of(answer, (*check.lab.names, *check.lab.handed_out))
    if not trees:
        return Trace()
    found = Trace()
    clock = overlaid(next(iter(trees)).__globals__, program.clock(seconds))
    # It handles code that nobody foresaw, and only adds to a message that stands without it.
    with suppress(OutOfTime, Exception), clock, np.errstate(all="ignore"):
        for found in _findings(Subject(check, namespace, trees, sizes_only)):  # noqa: B007
            pass
    return found


def _findings(subject: Subject) -> Iterator[Trace]:
    """Better and better accounts, so that there is one whenever the time runs out."""
    if grown := [
        name for name, size in subject.outer_lists().items() if size > subject.lists[name]
    ]:
        tree = subject.trees[subject.answer]
        line = next(one.lineno for one in tree.body if grown[0] in altered(one))
        yield Trace((_finding(subject, "outlives-the-call", subject.answer, line, grown[0]),))
        return
    reading = subject.read(subject.trees)
    yield _sighted(subject, reading)
    candidates = candidates_for(subject, subject.trees, reading)
    if mend := first_mend(subject, subject.trees, candidates, reading):
        yield _mended(subject, reading, [mend])
        yield _mended(subject, reading, [mend, *next_mend(subject, mend)])
    elif not subject.sizes_only:
        yield _sighted(subject, narrowed(subject, reading))
        for lead in leads(subject, candidates, reading):
            if further := next_mend(subject, lead):
                yield _mended(subject, reading, [lead, *further])
                return


def _sighted(subject: Subject, reading: Reading) -> Trace:
    if reading.still:
        loop, name = reading.still
        return Trace((_finding(subject, "never-moves", subject.answer, loop.lineno, name),))
    if reading.failed_at or not reading.suspects:
        return Trace()
    chain, function = reading.suspects, subject.function_of(reading.suspects[0])
    if function is not subject.answer and len({step.function for step in chain}) > 1:
        return Trace()  # the fault may lie on either side of the call
    own = {
        one.name
        for tree in subject.trees.values()
        for one in ast.walk(tree)
        if isinstance(one, ast.FunctionDef)
    }
    proved = {name for step in reading.steps if step.match is Match.KNOWN for name in step.names}
    if any(step.reads & own - proved for step in chain):
        return Trace()  # likewise, where a helper's values could not be followed
    first, last = lines_at_fault(chain, reading.proven)
    finding = _finding(
        subject, "among" if first < last else "first-wrong", function, first, str(last)
    )
    return Trace((finding,), _right_before(subject, reading, (finding,)))


def _mended(subject: Subject, reading: Reading, mends: list[Candidate]) -> Trace:
    mends = sorted(mends, key=lambda one: (one.function is subject.answer, one.line))
    findings = tuple(
        _finding(subject, m.edit.kind, m.function, m.line, *m.edit.words) for m in mends
    )
    return Trace(findings, _right_before(subject, reading, findings))


def _right_before(
    subject: Subject, reading: Reading, findings: tuple[Finding, ...]
) -> tuple[str, ...]:
    """The variables above the first finding that hold one of the solution's values for good."""
    first = min(one.line for one in findings if not one.inside) if not findings[0].inside else 0
    own = [s for s in reading.steps if s.function is subject.trees[subject.answer]]
    doubtful = (s for s in own if s.match is not Match.KNOWN or s.statement.lineno >= first)
    wrong = {name for step in doubtful for name in step.names}
    if reading.part is not None:  # it may hold a right value from earlier in the solution
        wrong.add(subject.check.parts[reading.part].name)
    above = (s for s in own if s.statement.lineno < first and s.named and s.reads and not s.round)
    return tuple(dict.fromkeys(name for step in above for name in sorted(step.names - wrong)))


def _finding(
    subject: Subject, kind: str, function: FunctionType, line: int, *words: str
) -> Finding:
    code = linecache.getline(function.__code__.co_filename, line).strip()[:120]
    inside = "" if function is subject.answer else function.__name__
    return Finding(kind, line, code, inside, tuple(word[:60] for word in words))
