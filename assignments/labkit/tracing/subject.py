"""A wrong answer under study: runs it, or an edited version, on the public cases."""

import ast
from contextlib import suppress
from types import FunctionType
from typing import NamedTuple

from labkit.checking.calling import outcomes_of
from labkit.checking.check import Case, Check, Outcome
from labkit.checking.compare import passes, wrong_part
from labkit.running.left_out import Namespace
from labkit.running.names import altered
from labkit.tracing import program
from labkit.tracing.program import Trees
from labkit.tracing.quantities import TRACED_CASES, Known
from labkit.tracing.recording import record
from labkit.tracing.steps import Step, fingerprints_of, first_wrong, standing_still, steps_of


class Reading(NamedTuple):
    """How far the values of one version of the answer are the solution's."""

    steps: list[Step]
    suspects: list[Step]
    still: tuple[ast.stmt, str] | None
    failed_at: int  # the line of an error
    part: int | None  # the first returned value that is wrong
    proven: bool = False  # a known value in place of the last suspect mends the answer


class Subject:
    def __init__(self, check: Check, namespace: Namespace, trees: Trees, sizes_only: bool) -> None:
        self.check, self.namespace, self.trees = check, namespace, trees
        self.sizes_only = sizes_only
        self.answer = next(iter(trees))
        self.tick = self.answer.__globals__[f"{program.TICK}test"]
        self.lists = self.outer_lists()
        outcomes = outcomes_of(namespace, check.cases, check.lab.names)
        self.guarded = any(outcome.left_out for outcome in outcomes)
        # A case that fails comes first, since it rules out most edits.
        pairs = sorted(
            enumerate(check.cases), key=lambda p: all(passes(check, p[1], outcomes[p[0]]))
        )
        self.cases = [case for _, case in pairs]
        self.traced = [(number, case) for number, case in pairs if number < TRACED_CASES]
        self.known = [Known(check.quantities, case, number) for number, case in self.traced]

    def outer_lists(self) -> dict[str, int]:
        tree, scope = self.trees[self.answer], self.answer.__globals__
        names = set().union(*map(altered, tree.body)) - {*self.answer.__code__.co_varnames}
        return {name: len(scope[name]) for name in names if isinstance(scope.get(name), list)}

    def function_of(self, step: Step) -> FunctionType:
        return next(function for function, tree in self.trees.items() if tree is step.function)

    def read(self, trees: Trees) -> Reading:
        check, answer = self.check, trees[self.answer]
        runs = record(
            trees, self.namespace, [c for _, c in self.traced], fingerprints_of, self.guarded
        )
        pairs = [(case, outcome) for (_, case), (outcome, _) in zip(self.traced, runs, strict=True)]
        # Wherever it fails first, that run's order of steps is followed.
        first = min(range(len(runs)), key=lambda number: all(passes(check, *pairs[number])))
        order = sorted(range(len(runs)), key=lambda number: number != first)
        events, known = [runs[n][1] for n in order], [self.known[n] for n in order]
        steps, (case, outcome) = steps_of(trees, events, known), pairs[first]
        if outcome.error:
            return Reading(
                steps, [step for step in steps if step.doubtful], None, outcome.error.line, None
            )
        if all(passes(check, case, outcome)):
            return Reading(steps, [], None, 0, None)
        part, named = wrong_part(check, case, outcome), known[0].names
        wrong = first_wrong(steps, answer, part, named)
        still = standing_still(answer, events, known)
        return Reading(steps, wrong.chain() if wrong else [], still, 0, part)

    def passes(self, trees: Trees, part: int | None) -> bool:
        self.tick(None)
        with suppress(SyntaxError, ValueError), program.running(trees, self.guarded):
            slots = (passes(self.check, case, self.run(case)) for case in self.cases)
            return all(all(one) if part is None else one[min(part, len(one) - 1)] for one in slots)
        return False

    def run(self, case: Case) -> Outcome:
        return outcomes_of(self.namespace, [case], self.check.lab.names)[0]
