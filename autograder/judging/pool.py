"""Grades submissions on several cores. Each process is a judge with a fork server of its own."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Generator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.util import Finalize
from typing import Any, NamedTuple

import psutil

from autograder.disk import MB
from autograder.errors import Inaccessible, Problem, Unreadable
from autograder.intake.files import File
from autograder.intake.notebooks import Cell
from autograder.intake.submission import read_submission
from autograder.judging.judge import Judge
from autograder.judging.result import Result, Status, without_marks
from autograder.labs.packages import with_dependencies
from autograder.labs.prepare import PreparedLab
from autograder.sandbox.launcher import Launcher
from autograder.sandbox.protocol import keep_freed_memory
from autograder.sandbox.worker.confinement import Guard
from labkit.running.names import imported

# Enough for the largest notebook that is accepted. It also bounds what a callback can allocate.
_JUDGE_MEMORY = 640 * MB
# From 3.14 on, Linux too would start each judge afresh, which is slower and forgets the checkout.
_CONTEXT = multiprocessing.get_context("fork" if sys.platform == "linux" else None)


class Graded(NamedTuple):
    result: Result
    cells: Sequence[Cell] = ()  # of the file that was graded


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def grade_all(
    lab: PreparedLab, guard: Guard, tasks: Sequence[Sequence[File]], jobs: int | None = None
) -> Generator[tuple[int, Graded], None, None]:
    """The index and the result of each submission's files, as they finish."""
    count = max(1, min(jobs or available_cores(), len(tasks)))
    others = set(multiprocessing.active_children())
    numbers = _CONTEXT.Value("i") if 1 < count == available_cores() else None
    with ProcessPoolExecutor(count, _CONTEXT, _start, (lab, guard, numbers)) as pool:
        try:
            futures = {pool.submit(_grade, task): index for index, task in enumerate(tasks)}
            for future in as_completed(futures):
                yield futures.pop(future), future.result()
        except BaseException as error:
            for judge in set(multiprocessing.active_children()) - others:
                judge.terminate()
            if isinstance(error, BrokenProcessPool):
                raise Problem("A grading process was killed. Try fewer --jobs.") from None
            raise


class _JudgeProcess:
    current: "_JudgeProcess"

    def __init__(self, lab: PreparedLab, guard: Guard) -> None:
        self._lab, self._guard = lab, guard
        self._start()
        Finalize(None, lambda: self._launcher.close(), exitpriority=0)

    def _start(self) -> None:
        lab = self._lab
        # What the master imports, most of the class will, so that is loaded once for all.
        modules = {imported(one) for cell in lab.master.cells for one in cell.statements}
        listed = sorted(one for one in modules if one.partition(".")[0] in lab.terms.packages)
        packages = with_dependencies(lab.declared.packages)
        self._launcher = Launcher(self._guard, lab.settings.limits, packages, listed)
        self._judge = Judge(lab, self._launcher)

    def grade(self, files: Sequence[File]) -> Graded:
        lab = self._lab
        try:
            submission = read_submission(files, lab.name, lab.terms.names)
            return Graded(self._judge.grade(submission), submission.cells)
        except Unreadable as refusal:
            status, cause = Status.UNREADABLE, str(refusal)
        except Inaccessible as obstacle:
            status = Status.GRADER_ERROR
            cause = f"{obstacle} So this is not a mark. Put a readable copy there, and grade again."
        except Exception as error:
            traceback.print_exc()
            self._launcher.close()
            self._start()
            fault = str(error) if isinstance(error, Problem) else f"({type(error).__name__})"
            status = Status.GRADER_ERROR
            cause = (
                f"The grader itself failed, so this is not a mark. Tell your instructor. {fault}"
            )
        return Graded(without_marks(lab.checks, status, cause))


def _start(lab: PreparedLab, guard: Guard, numbers: Any) -> None:
    if numbers:
        _take_a_core(numbers)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the main process decides what Ctrl-C does
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    keep_freed_memory()
    _JudgeProcess.current = _JudgeProcess(lab, guard)
    # The thread inherits the mask, so SIGTERM reaches only the main thread, between two writes.
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGTERM})


def _take_a_core(numbers: Any) -> None:
    """A judge and its worker take turns, which is quicker on one core than across two."""
    if sys.platform == "linux":
        with numbers.get_lock():
            os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[numbers.value]})
            numbers.value += 1


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


def _grade(files: Sequence[File]) -> Graded:
    _limit_memory()
    return _JudgeProcess.current.grade(files)


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        if soft == resource.RLIM_INFINITY:
            limit = psutil.Process().memory_info().vms + _JUDGE_MEMORY
            resource.setrlimit(resource.RLIMIT_AS, (limit, hard))
