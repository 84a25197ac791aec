"""Finds a right version of a student's wrong helper, so that only one question pays for it."""

import copy
from collections.abc import Iterator
from itertools import islice, permutations
from typing import Any

import numpy as np

from autograder.judging.pieces import Piece, Pieces
from autograder.judging.references import lent
from autograder.judging.stand_ins import Batch, Mend, Plan, Run, Runner
from autograder.labs.prepare import PreparedLab
from autograder.sandbox.protocol import Helpers
from autograder.sandbox.session import Session
from labkit.checking.check import Case, Check, Outcome
from labkit.checking.compare import passes
from labkit.checking.values import decode, encode

_MAX_TRIES_EACH, _MAX_TRIES = 150, 600  # for one helper in one question, and for a submission
_MAX_PARAMETERS = 6


class Mender:
    """A piece of a question's solution is a right helper if it makes the student's answer pass."""

    def __init__(
        self, lab: PreparedLab, pieces: Pieces, session: Session, helpers: Helpers, code: str
    ) -> None:
        self._lab, self._pieces, self._helpers, self._code = lab, pieces, helpers, code
        self._runner = Runner(lab, session, {})
        self._failed: list[tuple[Batch, Plan]] = []
        self._found: dict[tuple[str, str], Mend | None] = {}
        self._tries_left = _MAX_TRIES

    def note(self, public: Batch, run: Run) -> None:
        if public.check.parameters and run.usable and not run.right:
            self._failed.append((public, run.plan))

    def mends(self, check: Check) -> tuple[Mend, ...]:
        """For the helpers of this answer that an earlier question has paid for."""
        mends: dict[str, Mend] = {}
        for public, plan in self._failed:
            earlier = public.check
            if earlier.number >= check.number:
                break
            settled = {*mends, *(mend.helper for mend in plan.mends)}
            shared = self._helpers.get(earlier.id, {}).keys() & self._helpers.get(check.id, {})
            for helper in sorted(shared - settled):
                if (earlier.id, helper) not in self._found:
                    self._found[earlier.id, helper] = self._search(public, plan, helper)
                if mend := self._found[earlier.id, helper]:
                    # A whole solution is only ever lent to a question that declares its need.
                    others = {check.id, earlier.id, *earlier.needs}.difference(check.needs)
                    if not any(self._solves(mend, self._lab.check(id)) for id in others):
                        mends[helper] = mend
                    break
        return tuple(mends.values())

    def _search(self, public: Batch, plan: Plan, helper: str) -> Mend | None:
        parameters = self._helpers[public.check.id][helper]
        if not self._tries_left or len(parameters) > _MAX_PARAMETERS:
            return None
        if self._pieces.is_untouched(helper, self._code):
            return None
        first = public._replace(cases=public.cases[:1], sent=public.sent[:1])
        candidates = _candidates(self._pieces.of(public.check), helper, parameters)
        for piece, order in islice(candidates, min(_MAX_TRIES_EACH, self._tries_left)):
            self._tries_left -= 1
            mend = Mend(helper, public.check.id, piece.function, order)
            trial = plan._replace(mends=(*plan.mends, mend))
            run = self._runner.run(first, trial)
            if run.right:
                run = self._runner.run(public, trial)
            if run.right:
                return mend
            if run.stopped:  # the submission's time is for its answers
                self._tries_left = 0
                break
        return None

    def _solves(self, mend: Mend, check: Check) -> bool:
        """Whether the piece, given some of the question's arguments, is its whole answer."""
        function = lent(self._lab, mend.piece)

        def right(case: Case, order: tuple[int, ...]) -> bool:
            args: Any = copy.deepcopy(case.args)
            try:
                with np.errstate(all="ignore"):
                    value = decode(encode(function(*(args[index] for index in order))))
            except Exception:
                return False
            return all(passes(check, case, Outcome(value)))

        orders = permutations(range(len(check.parameters)), len(mend.order))
        cases = check.public().cases
        return any(all(right(case, order) for case in cases) for order in orders)


def _candidates(
    pieces: list[Piece], helper: str, parameters: tuple[str, ...]
) -> Iterator[tuple[Piece, tuple[int, ...]]]:
    """Each piece with each way to feed it. Those that look most like the helper come first."""

    def unlikeness(candidate: tuple[Piece, tuple[int, ...]]) -> tuple[bool, int, int]:
        piece, order = candidate
        pairs = zip(piece.parameters, order, strict=True)
        renamed = sum(name.lower() != parameters[index].lower() for name, index in pairs)
        return piece.name != helper, len(parameters) - len(order), renamed

    positions = range(len(parameters))
    fed = ((one, order) for one in pieces for order in permutations(positions, len(one.parameters)))
    return iter(sorted(fed, key=unlikeness))
