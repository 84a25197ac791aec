"""Looks for what mends an answer: one edit, two, or a known value in a step's place."""

import ast
import copy
from contextlib import suppress
from typing import Any, NamedTuple

from labkit.checking.advice import SLIPS
from labkit.checking.check import Case
from labkit.checking.compare import passes
from labkit.running.live import overlaid
from labkit.running.names import altered
from labkit.tracing import program
from labkit.tracing.edits.edit import Edit
from labkit.tracing.edits.editor import Editor
from labkit.tracing.program import Trees
from labkit.tracing.quantities import Match
from labkit.tracing.recording import record
from labkit.tracing.steps import Step, fingerprints_of
from labkit.tracing.subject import Reading, Subject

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


def candidates_for(subject: Subject, trees: Trees, reading: Reading) -> list[Candidate]:
    """The lines under suspicion first. A helper is edited only if its values are in doubt."""
    doubted = {step.function for step in reading.steps if step.doubtful}
    parameters = (one.arg for one in trees[subject.answer].args.args)
    values = dict(zip(parameters, subject.cases[0].args or (), strict=False))
    candidates: list[Candidate] = []
    for function, tree in trees.items():
        failed_here = tree.lineno <= reading.failed_at <= (tree.end_lineno or 0)
        if function is subject.answer or tree in doubted or failed_here:
            parents, editor = program.parents_in(tree), Editor(tree, function.__globals__, values)
            edits = list(editor.edits(subject.sizes_only))
            # Under the question's own names, the parameters are in its order.
            if function is subject.answer and set(values) != set(subject.check.parameters):
                edits += () if subject.sizes_only else editor.reorderings()
            candidates += (Candidate(edit, function, parents) for edit in edits)
    suspect = {step.statement.lineno for step in reading.suspects} | {reading.failed_at}
    suspect.add(trees[subject.answer].body[-1].lineno)
    unsure = {step.statement.lineno for step in reading.steps if step.match is not Match.KNOWN}
    sure = {step.statement.lineno for step in reading.steps} - unsure

    def rank(one: Candidate) -> tuple[int, int]:
        kind = _KINDS.index(one.edit.kind)
        telling = kind <= _KINDS.index("inside-the-if") and one.edit.kind != "typed-argument"
        return 0 if one.line in suspect or telling else 2 if one.line in sure else 1, kind

    return sorted(candidates, key=rank)


def first_mend(
    subject: Subject, trees: Trees, candidates: list[Candidate], reading: Reading
) -> Candidate | None:
    """An edit that makes the answer right, or else the first of its values that is wrong."""
    partly, tried = None, 0
    with program.running(trees, subject.guarded):
        for one in candidates:
            edited = one.applied()
            if subject.passes(edited, reading.part):
                if subject.passes(edited, None):
                    return one
                partly = min(partly or one, one, key=lambda c: _KINDS.index(c.edit.kind))
            tried += bool(partly)
            if tried > _PATIENCE:
                break
    return partly


def next_mend(subject: Subject, first: Candidate) -> list[Candidate]:
    """The edit that is needed next, if the answer is still wrong and there is one."""
    trees = subject.trees | first.applied()
    if subject.sizes_only or subject.passes(trees, None):
        return []
    reading = subject.read(trees)
    mend = first_mend(subject, trees, candidates_for(subject, trees, reading), reading)
    return [mend] if mend else []


def leads(subject: Subject, candidates: list[Candidate], reading: Reading) -> list[Candidate]:
    """Edits of the first doubtful lines that bring more of the solution's values to light."""
    lines = {step.statement.lineno for step in reading.suspects[:MAX_LEADS]} | {reading.failed_at}
    before, scored = _progress(subject, subject.trees), []
    for one in (one for one in candidates if one.line in lines):
        with suppress(SyntaxError, ValueError):
            scored.append((_progress(subject, subject.trees | one.applied()), one))
    scored.sort(key=lambda pair: -pair[0])
    return [one for progress, one in scored[:MAX_LEADS] if progress > before]


def _progress(subject: Subject, trees: Trees) -> float:
    subject.tick(None)
    (_, case), known = subject.traced[0], subject.known[0]
    ((outcome, events),) = record(
        trees, subject.namespace, [case], fingerprints_of, subject.guarded
    )
    fingerprints = {one for event in events for one in event.value if one}
    hits = {id(quantity) for one in fingerprints for quantity in known.quantities(one)[:1]}
    near = sum(
        known.match(one) is not Match.UNKNOWN for one in fingerprints_of(outcome.value) if one
    )
    return len(hits) + near + sum(passes(subject.check, case, outcome))


def narrowed(subject: Subject, reading: Reading) -> Reading:
    """Of several suspects, the first with which a known value in its place mends the answer."""
    repeated = {step.node for step in reading.steps if step.round}
    for step in reading.suspects:
        assigned = isinstance(step.statement, ast.Assign) and not altered(step.statement)
        if assigned and step.node not in repeated and _mends_with_a_quantity(subject, step):
            return reading._replace(suspects=step.chain(), proven=True)
    return reading


def _mends_with_a_quantity(subject: Subject, step: Step) -> bool:
    function = subject.function_of(step)
    if not isinstance(step.node, ast.expr):
        return False
    tree = program.with_node(
        program.parents_in(step.function), step.node, ast.Name("__known__", ast.Load())
    )

    def passes_with(value: object, case: Case) -> bool:
        subject.tick(None)
        with overlaid(function.__globals__, {"__known__": copy.deepcopy(value)}):
            return all(passes(subject.check, case, subject.run(case)))

    with program.running({function: tree}, subject.guarded):
        return any(
            all(passes_with(quantity.values[number], case) for number, case in subject.traced)
            for quantity in subject.check.quantities
        )
