"""From a wrong answer to its findings: the edits that mend it, or else where its values stray."""

import ast
import copy
import linecache
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from labkit.checking.advice import SLIPS
from labkit.checking.calling import outcomes_of
from labkit.checking.check import Case, Check, Finding, Outcome, Trace
from labkit.checking.compare import passes, wrong_part
from labkit.running.deadline import OutOfTime
from labkit.running.left_out import Namespace
from labkit.running.live import overlaid
from labkit.running.names import altered
from labkit.tracing import program
from labkit.tracing.edits import Edit, Editor
from labkit.tracing.program import Trees
from labkit.tracing.quantities import TRACED_CASES, Known, Match
from labkit.tracing.recording import record
from labkit.tracing.steps import (
    Step,
    first_wrong,
    lines_at_fault,
    prints_of,
    standing_still,
    steps_of,
)

MAX_LEADS = 3  # first edits from which a second one is looked for
_PATIENCE = 60  # edits that are still tried once one has mended a part of the answer

_KINDS = list(SLIPS)


class Candidate(NamedTuple):
    edit: Edit
    function: Any
    parents: dict[ast.AST, ast.AST]

    @property
    def line(self) -> int:
        return self.edit.line or vars(self.edit.old)["lineno"]

    def applied(self) -> Trees:
        return {self.function: program.with_node(self.parents, self.edit.old, self.edit.new)}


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
        for found in _Tracer(check, namespace, trees, sizes_only).findings():  # noqa: B007
            pass
    return found


class _Reading(NamedTuple):
    """How far the values of one version of the answer are the solution's."""

    steps: list[Step]
    suspects: list[Step]
    still: tuple[ast.stmt, str] | None
    failed_at: int  # the line of an error
    part: int | None  # the first returned value that is wrong
    proven: bool = False  # a known value in place of the last suspect mends the answer


class _Tracer:
    def __init__(self, check: Check, namespace: Namespace, trees: Trees, sizes_only: bool) -> None:
        self._check, self._namespace, self._trees, self._sizes_only = (
            check,
            namespace,
            trees,
            sizes_only,
        )
        self._answer = next(iter(trees))
        self._tick = self._answer.__globals__[f"{program.TICK}test"]
        self._lists = self._outer_lists()
        outcomes = outcomes_of(namespace, check.cases, check.lab.names)
        self._guarded = any(outcome.left_out for outcome in outcomes)
        # A case that fails comes first, since it rules out most edits.
        pairs = sorted(
            enumerate(check.cases), key=lambda p: all(passes(check, p[1], outcomes[p[0]]))
        )
        self._cases = [case for _, case in pairs]
        self._traced = [(number, case) for number, case in pairs if number < TRACED_CASES]
        self._known = [Known(check.quantities, case, number) for number, case in self._traced]

    def findings(self) -> Iterator[Trace]:
        """Better and better accounts, so that there is one whenever the time runs out."""
        if grown := [
            name for name, size in self._outer_lists().items() if size > self._lists[name]
        ]:
            tree = self._trees[self._answer]
            line = next(one.lineno for one in tree.body if grown[0] in altered(one))
            yield Trace((self._finding("outlives-the-call", self._answer, line, grown[0]),))
            return
        reading = self._read(self._trees)
        yield self._sighted(reading)
        candidates = self._candidates(self._trees, reading)
        if mend := self._mend(self._trees, candidates, reading):
            yield self._mended(reading, [mend])
            yield self._mended(reading, [mend, *self._after(mend)])
        elif not self._sizes_only:
            yield self._sighted(self._narrowed(reading))
            for lead in self._leads(candidates, reading):
                if further := self._after(lead):
                    yield self._mended(reading, [lead, *further])
                    return

    def _after(self, first: Candidate) -> list[Candidate]:
        """The edit that is needed next, if the answer is still wrong and there is one."""
        trees = self._trees | first.applied()
        if self._sizes_only or self._passes(trees, None):
            return []
        reading = self._read(trees)
        return list(filter(None, [self._mend(trees, self._candidates(trees, reading), reading)]))

    def _outer_lists(self) -> dict[str, int]:
        tree, scope = self._trees[self._answer], self._answer.__globals__
        names = set().union(*map(altered, tree.body)) - {*self._answer.__code__.co_varnames}
        return {name: len(scope[name]) for name in names if isinstance(scope.get(name), list)}

    def _read(self, trees: Trees) -> _Reading:
        check, answer = self._check, trees[self._answer]
        runs = record(
            trees, self._namespace, [c for _, c in self._traced], prints_of, self._guarded
        )
        pairs = [
            (case, outcome) for (_, case), (outcome, _) in zip(self._traced, runs, strict=True)
        ]
        # Wherever it fails first, that run's order of steps is followed.
        first = min(range(len(runs)), key=lambda number: all(passes(check, *pairs[number])))
        order = sorted(range(len(runs)), key=lambda number: number != first)
        events, known = [runs[n][1] for n in order], [self._known[n] for n in order]
        steps, (case, outcome) = steps_of(trees, events, known), pairs[first]
        if outcome.error:
            return _Reading(
                steps, [step for step in steps if step.doubtful], None, outcome.error.line, None
            )
        if all(passes(check, case, outcome)):
            return _Reading(steps, [], None, 0, None)
        part, named = wrong_part(check, case, outcome), known[0].names
        wrong = first_wrong(steps, answer, part, named)
        still = standing_still(answer, events, known)
        return _Reading(steps, wrong.chain() if wrong else [], still, 0, part)

    def _candidates(self, trees: Trees, reading: _Reading) -> list[Candidate]:
        """The lines under suspicion first. A helper is edited only if its values are in doubt."""
        doubted = {step.function for step in reading.steps if step.doubtful}
        values = dict(
            zip(
                (one.arg for one in trees[self._answer].args.args),
                self._cases[0].args or (),
                strict=False,
            )
        )
        candidates: list[Candidate] = []
        for function, tree in trees.items():
            failed_here = tree.lineno <= reading.failed_at <= (tree.end_lineno or 0)
            if function is self._answer or tree in doubted or failed_here:
                parents, editor = (
                    program.parents_in(tree),
                    Editor(tree, function.__globals__, values),
                )
                edits = list(editor.edits(self._sizes_only))
                # Under the question's own names, the parameters are in its order.
                if function is self._answer and set(values) != set(self._check.parameters):
                    edits += () if self._sizes_only else editor.reorderings()
                candidates += (Candidate(edit, function, parents) for edit in edits)
        suspect = {step.statement.lineno for step in reading.suspects} | {reading.failed_at}
        suspect.add(trees[self._answer].body[-1].lineno)
        unsure = {step.statement.lineno for step in reading.steps if step.match is not Match.KNOWN}
        sure = {step.statement.lineno for step in reading.steps} - unsure

        def rank(one: Candidate) -> tuple[int, int]:
            kind = _KINDS.index(one.edit.kind)
            telling = kind <= _KINDS.index("inside-the-if") and one.edit.kind != "typed-argument"
            return 0 if one.line in suspect or telling else 2 if one.line in sure else 1, kind

        return sorted(candidates, key=rank)

    def _mend(
        self, trees: Trees, candidates: list[Candidate], reading: _Reading
    ) -> Candidate | None:
        """An edit that makes the answer right, or else the first of its values that is wrong."""
        partly, tried = None, 0
        with program.running(trees, self._guarded):
            for one in candidates:
                edited = one.applied()
                if self._passes(edited, reading.part):
                    if self._passes(edited, None):
                        return one
                    partly = min(partly or one, one, key=lambda c: _KINDS.index(c.edit.kind))
                tried += bool(partly)
                if tried > _PATIENCE:
                    break
        return partly

    def _passes(self, trees: Trees, part: int | None) -> bool:
        self._tick(None)
        with suppress(SyntaxError, ValueError), program.running(trees, self._guarded):
            slots = (passes(self._check, case, self._run(case)) for case in self._cases)
            return all(all(one) if part is None else one[min(part, len(one) - 1)] for one in slots)
        return False

    def _run(self, case: Case) -> Outcome:
        return outcomes_of(self._namespace, [case], self._check.lab.names)[0]

    def _leads(self, candidates: list[Candidate], reading: _Reading) -> list[Candidate]:
        """Edits of the first doubtful lines that bring more of the solution's values to light."""
        lines = {step.statement.lineno for step in reading.suspects[:MAX_LEADS]} | {
            reading.failed_at
        }
        before, scored = self._progress(self._trees), []
        for one in (one for one in candidates if one.line in lines):
            with suppress(SyntaxError, ValueError):
                scored.append((self._progress(self._trees | one.applied()), one))
        scored.sort(key=lambda pair: -pair[0])
        return [one for progress, one in scored[:MAX_LEADS] if progress > before]

    def _progress(self, trees: Trees) -> float:
        self._tick(None)
        (_, case), known = self._traced[0], self._known[0]
        ((outcome, events),) = record(trees, self._namespace, [case], prints_of, self._guarded)
        prints = {one for event in events for one in event.value if one}
        hits = {id(quantity) for one in prints for quantity in known.quantities(one)[:1]}
        near = sum(known.match(one) is not Match.UNKNOWN for one in prints_of(outcome.value) if one)
        return len(hits) + near + sum(passes(self._check, case, outcome))

    def _narrowed(self, reading: _Reading) -> _Reading:
        """Of several suspects, the first with which a known value in its place mends the answer."""
        repeated = {step.node for step in reading.steps if step.round}
        for step in reading.suspects:
            assigned = isinstance(step.statement, ast.Assign) and not altered(step.statement)
            if assigned and step.node not in repeated and self._mends_with_a_quantity(step):
                return reading._replace(suspects=step.chain(), proven=True)
        return reading

    def _mends_with_a_quantity(self, step: Step) -> bool:
        function = next(one for one, tree in self._trees.items() if tree is step.function)
        if not isinstance(step.node, ast.expr):
            return False
        tree = program.with_node(
            program.parents_in(step.function), step.node, ast.Name("__known__", ast.Load())
        )

        def passes_with(value: object, case: Case) -> bool:
            self._tick(None)
            with overlaid(function.__globals__, {"__known__": copy.deepcopy(value)}):
                return all(passes(self._check, case, self._run(case)))

        with program.running({function: tree}, self._guarded):
            return any(
                all(passes_with(quantity.values[number], case) for number, case in self._traced)
                for quantity in self._check.quantities
            )

    def _sighted(self, reading: _Reading) -> Trace:
        if reading.still:
            loop, name = reading.still
            return Trace((self._finding("never-moves", self._answer, loop.lineno, name),))
        if reading.failed_at or not reading.suspects:
            return Trace()
        answer, helped = self._trees[self._answer], reading.suspects[0]
        if helped.function is not answer:
            function = next(one for one, tree in self._trees.items() if tree is helped.function)
            chain = [step for step in reading.suspects if step.function is helped.function]
            if len(chain) < len(reading.suspects):
                return Trace()  # the fault may lie on either side of the call
        else:
            function, chain = self._answer, reading.suspects
        own = {
            one.name
            for tree in self._trees.values()
            for one in ast.walk(tree)
            if isinstance(one, ast.FunctionDef)
        }
        proved = {
            name for step in reading.steps if step.match is Match.KNOWN for name in step.names
        }
        if any(step.reads & own - proved for step in chain):
            return Trace()  # likewise, where a helper's values could not be followed
        first, last = lines_at_fault(chain, reading.proven)
        finding = self._finding(
            "among" if first < last else "first-wrong", function, first, str(last)
        )
        return Trace((finding,), self._right_before(reading, (finding,)))

    def _mended(self, reading: _Reading, mends: list[Candidate]) -> Trace:
        mends = sorted(mends, key=lambda one: (one.function is self._answer, one.line))
        findings = tuple(
            self._finding(m.edit.kind, m.function, m.line, *m.edit.words) for m in mends
        )
        return Trace(findings, self._right_before(reading, findings))

    def _right_before(self, reading: _Reading, findings: tuple[Finding, ...]) -> tuple[str, ...]:
        """The variables above the first finding that hold one of the solution's values."""
        first = min(one.line for one in findings if not one.inside) if not findings[0].inside else 0
        own = [s for s in reading.steps if s.function is self._trees[self._answer]]
        wrong = {name for step in own if step.match is not Match.KNOWN for name in step.names}
        above = (
            s for s in own if s.statement.lineno < first and s.named and s.reads and not s.round
        )
        return tuple(dict.fromkeys(name for step in above for name in sorted(step.names - wrong)))

    def _finding(self, kind: str, function: FunctionType, line: int, *words: str) -> Finding:
        code = linecache.getline(function.__code__.co_filename, line).strip()[:120]
        inside = "" if function is self._answer else function.__name__
        return Finding(kind, line, code, inside, tuple(word[:60] for word in words))
