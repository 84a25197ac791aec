"""Turns a lab's folder into checks that are ready to run."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from autograder.errors import Problem
from autograder.labs import cases, defaults, handouts
from autograder.labs.folders import authors_errors, declared, inside
from autograder.labs.master import Master
from autograder.labs.packages import import_names
from autograder.labs.proofreading import proofread, refuse_otter_blocks
from autograder.settings import FILE_NAME, Settings, check_questions
from labkit.checking.check import Check, Terms
from labkit.checking.declare import Lab, Question, Written
from labkit.checking.values import encode
from labkit.running.left_out import GUARD, Namespace
from labkit.tracing.quantities import quantities_of


@dataclass(frozen=True)
class PreparedLab:
    folder: Path
    settings: Settings
    master: Master
    declared: Lab  # with its defaults filled in, and without what is dropped
    dropped: dict[str, tuple[str, ...]]  # the names of each dropped question's answers
    checks: list[Check]
    written: list[Written]  # with the points that the settings give them
    handouts: handouts.Contents
    # A check with all that explains a wrong answer. That takes time, so it waits until needed.
    explaining: Callable[[str], Check]

    def __reduce__(self) -> tuple[Any, ...]:
        """Its functions cannot be pickled, so a process that is not forked prepares it anew."""
        return prepare, (self.folder, self.settings)

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def terms(self) -> Terms:
        return self.checks[0].lab

    def check(self, id: str) -> Check:
        return next(check for check in self.checks if check.id == id)

    def references(self, id: str) -> dict[str, Callable[..., Any]]:
        """The functions that stand in for a question's."""
        return _references(next(one for one in self.declared.questions if one.id == id))


def prepare(folder: Path, settings: Settings) -> PreparedLab:
    master = Master(folder)
    refuse_otter_blocks(master)
    with inside(folder):
        whole, solved, solution = _completed(declared(folder), master)
        proofread(master, whole)
        check_questions(settings, folder.name, whole)
        lab, dropped = _without(whole, settings.of(folder.name).drop, master)
        limits, packages = settings.limits, import_names(lab.packages)
        terms = Terms(
            lab.names,
            packages,
            limits.question_seconds,
            limits.statement_seconds,
            tuple(master.functions()),
        )
        points, checks = settings.points.get(folder.name, {}), dict[str, Check]()
        for question in lab.questions:
            question = replace(question, points=points.get(question.id, question.points))
            with authors_errors(folder, question.id):
                checks[question.id] = _check(
                    question, checks, terms, settings.seed, master, solution
                )

    @cache
    def explaining(id: str) -> Check:
        check, question = checks[id], next(one for one in lab.questions if one.id == id)
        with inside(folder), authors_errors(folder, id):
            if question.is_function and not check.cases[0].rule:
                check = replace(check, quantities=quantities_of(solved, check.public().cases))
            known = [cases.observed(question, check, one, solution) for one in question.mistakes]
        return replace(check, mistakes=known)

    written = [
        replace(one, points=round(float(points.get(one.id, one.points)), 2))
        for one in lab.written
        if isinstance(one, Written)
    ]
    files = handouts.for_students(master)
    return PreparedLab(
        folder, settings, master, lab, dropped, list(checks.values()), written, files, explaining
    )


def _completed(lab: Lab, master: Master) -> tuple[Lab, Namespace, Namespace]:
    """The lab with nothing left unsaid, the master's namespace, and one with the references."""
    folder = master.path.parent
    with authors_errors(folder):
        if not lab.questions or not all(isinstance(one, Question) for one in lab.questions):
            raise Problem('LAB needs a title and questions: Lab("Title", [Question(...), ...]).')
        for field in ("packages", "written"):
            if isinstance(getattr(lab, field), str | Written):
                raise Problem(f"`{field}` has to be a list. Put [] round it.")
        if not all(isinstance(one, str | Written) for one in lab.written):
            raise Problem('`written` lists written answers, as in [Written("why", points=1)].')
        packages = import_names(lab.packages)
    solved = master.run(packages)
    solution = {"np": np} | solved | lab.given
    questions: list[Question] = []
    for question in lab.questions:
        with authors_errors(folder, question.id):
            if question.id in (other.id for other in questions):
                raise Problem("two questions have this id. Give each its own.")
            question = defaults.named(question, master)
            questions.append(defaults.completed(question, questions, master, solution))
    written: list[Written] = []
    taken = {name for question in questions for name in (question.id, *question.names)}
    for one in (Written(one) if isinstance(one, str) else one for one in lab.written):
        with authors_errors(folder, one.id):
            if one.id in taken:
                raise Problem("two questions have this id. Give each its own.")
            taken.add(one.id)
            written.append(defaults.titled(one, master))
    for question in questions:
        solution |= _references(question)
    del solution[GUARD]  # the master's own functions keep theirs
    return replace(lab, questions=questions, written=written), solved, solution


def _without(lab: Lab, drop: list[str], master: Master) -> tuple[Lab, dict[str, tuple[str, ...]]]:
    answers = {one.id: one.names for one in lab.questions} | {id: (id,) for id in lab.written_ids}
    dropped = {id: answers[id] for id in drop}
    kept = [question for question in lab.questions if question.id not in drop]
    key = f"{FILE_NAME}: labs.{master.path.parent.name}.drop"
    for id, names in dropped.items():
        if users := [one.id for one in kept if master.uses(one.names, names)]:
            remedy = f"Drop that too, or keep {id} and give it 0 points."
            raise Problem(f"{key}: {id} is needed for {', '.join(users)}. {remedy}")
    if not kept:
        raise Problem(f"{key} leaves no question. Keep at least one.")
    questions = [replace(one, needs=[id for id in one.needs if id not in drop]) for one in kept]
    written = [one for one, id in zip(lab.written, lab.written_ids, strict=True) if id not in drop]
    return replace(lab, questions=questions, written=written), dropped


def _check(
    question: Question,
    earlier: dict[str, Check],
    terms: Terms,
    seed: int,
    master: Master,
    solution: Namespace,
) -> Check:
    public = cases.drawn(question, False, 0, solution)
    hidden = cases.drawn(question, True, seed, solution)
    shown = [encode(case.args) for case in public]
    if question.is_function and all(encode(case.args) in shown for case in hidden):
        raise Problem(
            "its hidden cases are the public ones, whose values students can read. "
            "Draw the arguments from `random`, or add hidden=lambda random: [...]."
        )
    needs = {*question.needs, *(far for near in question.needs for far in earlier[near].needs)}
    return Check(
        id=question.id,
        number=len(earlier) + 1,
        title=question.title,
        points=round(float(question.points), 2),
        names=question.names,
        parameters=_parameters(question),
        parts=defaults.parts(question, public + hidden, master),
        cases=public + hidden,
        mistakes=[],
        needs=tuple(id for id in earlier if id in needs),
        hints=tuple(question.hints),
        guessable=question.guessable,
        lab=terms,
    )


def _references(question: Question) -> dict[str, Callable[..., Any]]:
    own = {question.names[0]: question.reference} if question.reference else {}
    return own | question.helpers


def _parameters(question: Question) -> tuple[str, ...]:
    if not question.is_function:
        return ()
    (function,) = ast.parse(f"def {question.asks}: pass").body
    assert isinstance(function, ast.FunctionDef)
    return tuple(parameter.arg for parameter in function.args.args)
