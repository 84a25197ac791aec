"""Finds the labs, and turns a lab's declarations into checks that are ready to run."""

import ast
import copy
import importlib
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

import numpy as np

import solutions
from autograder.errors import Problem, unknown
from autograder.labs.packages import import_names
from autograder.settings import FILE_NAME, Settings
from labkit.checking.calling import outcomes_of
from labkit.checking.check import Case, Check, KnownMistake, Outcome, Terms
from labkit.checking.compare import passes
from labkit.checking.declare import Lab, Mistake, Question
from labkit.checking.errors import family
from labkit.running.left_out import Error

HOME = Path(solutions.__file__).parent

# Other errors have too many causes to name a mistake by themselves.
_TELLING_ERRORS = {"shapes-do-not-broadcast", "shapes-do-not-multiply", "if-on-array"}


@dataclass(frozen=True)
class PreparedLab:
    name: str
    declared: Lab
    settings: Settings
    checks: list[Check]

    @property
    def names(self) -> tuple[str, ...]:
        return self.declared.names

    @property
    def master(self) -> Path:
        return HOME / self.name / f"{self.name}.ipynb"

    def check(self, id: str) -> Check:
        return next(check for check in self.checks if check.id == id)

    def references(self, question_id: str) -> dict[str, Callable[..., Any]]:
        """The functions that stand in for a question's."""
        return _references(next(q for q in self.declared.questions if q.id == question_id))


def lab_names() -> list[str]:
    return sorted(path.parent.name for path in HOME.glob("*/questions.py"))


def declaration(name: str) -> Lab:
    if name not in lab_names():
        raise unknown("lab", name, lab_names())
    return importlib.import_module(f"solutions.{name}.questions").LAB


def check_points(settings: Settings) -> None:
    for lab, points in settings.points.items():
        if lab not in lab_names():
            raise Problem(f"{FILE_NAME}: {unknown('key', lab, lab_names(), 'points.')}")
        ids = [question.id for question in declaration(lab).questions]
        for id in points:
            if id not in ids:
                raise Problem(f"{FILE_NAME}: {unknown('key', id, ids, f'points.{lab}.')}")


def prepare(name: str, settings: Settings) -> PreparedLab:
    lab = declaration(name)
    points = settings.points.get(name, {})
    limits, packages = settings.limits, import_names(lab.packages)
    terms = Terms(lab.names, packages, limits.question_seconds, limits.statement_seconds)
    checks: dict[str, Check] = {}
    for number, question in enumerate(lab.questions, 1):
        check = Check(
            id=question.id,
            number=number,
            title=question.title,
            points=round(float(points.get(question.id, question.points)), 2),
            names=question.names,
            parameters=_parameters(question),
            parts=tuple(question.gives),
            cases=_cases(question, False, 0) + _cases(question, True, settings.seed),
            mistakes=[],
            needs=_all_needs(question, checks),
            hints=tuple(question.hints),
            guessable=question.guessable,
            lab=terms,
        )
        known = [_observe(lab, question, check, mistake) for mistake in question.mistakes]
        checks[question.id] = replace(check, mistakes=known)
    return PreparedLab(name, lab, settings, list(checks.values()))


def wrong_source(question: Question, snippet: str) -> str:
    """One of a mistake's snippets as whole definitions."""
    source = dedent(snippet).strip("\n")
    if not question.is_function or re.search(rf"^def {question.names[0]}\(", source, re.MULTILINE):
        return source
    return f"def {question.asks}:\n{indent(source, '    ')}"


def _references(question: Question) -> dict[str, Callable[..., Any]]:
    own = {question.names[0]: question.reference} if question.reference else {}
    return own | question.helpers


def _parameters(question: Question) -> tuple[str, ...]:
    if not question.is_function:
        return ()
    (function,) = ast.parse(f"def {question.asks}: pass").body
    assert isinstance(function, ast.FunctionDef)
    return tuple(parameter.arg for parameter in function.args.args)


def _all_needs(question: Question, earlier: dict[str, Check]) -> tuple[str, ...]:
    """Its prerequisites and theirs, in the lab's order."""
    for need in question.needs:
        if need not in earlier:
            raise Problem(f"{question.id} needs {need!r}, which is not an earlier question.")
    needs = {*question.needs, *(far for near in question.needs for far in earlier[near].needs)}
    return tuple(need for need in earlier if need in needs)


def _cases(question: Question, hidden: bool, seed: int) -> list[Case]:
    # RandomState, unlike Generator, promises the same numbers in every numpy.
    random = np.random.RandomState([seed, hidden, zlib.crc32(question.id.encode())])
    cases = []
    for case in (question.hidden if hidden else question.public)(random):
        if not isinstance(case.args, tuple | None):
            raise Problem(f"A case of {question.id} needs a tuple of arguments, as in Case((X,)).")
        expected = case.expected
        if expected is None and not case.rule:
            if not question.reference or case.args is None:
                raise Problem(f"A case of {question.id} needs a reference, a rule or `expected`.")
            expected = question.reference(*copy.deepcopy(case.args))
        name = case.name or question.names[0]
        cases.append(replace(case, expected=expected, name=name, hidden=hidden))
    if not cases or (hidden and not any(case.weight for case in cases)):
        raise Problem(f"{question.id} needs a public case, and a hidden one that carries marks.")
    return cases


def _observe(lab: Lab, question: Question, check: Check, mistake: Mistake) -> KnownMistake:
    """Runs the mistake's wrong code on every case. A rule names its mistakes itself."""
    if isinstance(mistake.wrong, str):
        raise Problem(f"The wrong code of {mistake.id} has to be in a list.")
    variants = []
    for snippet in mistake.wrong if not any(case.rule for case in check.cases) else ():
        namespace: dict[str, Any] = {"np": np} | lab.given
        for other in lab.questions:
            namespace |= _references(other)
        try:
            exec(wrong_source(question, snippet), namespace)
        except SyntaxError:  # the mistake itself, which `like` recognises
            continue
        with np.errstate(all="ignore"):
            outcomes = outcomes_of(namespace, check.cases, check.lab.names)
        outcomes = [Outcome(o.value, o.error and Error(family(o.error).id)) for o in outcomes]
        if _is_telling(check, outcomes):
            variants.append(outcomes)
    return KnownMistake(
        mistake.id, mistake.explanation, mistake.like, mistake.by_shape, mistake.untouched, variants
    )


def _is_telling(check: Check, outcomes: list[Outcome]) -> bool:
    pairs = zip(check.cases, outcomes, strict=True)
    return all(o.error.type in _TELLING_ERRORS for o in outcomes if o.error) or any(
        outcome.returned and not all(passes(check, case, outcome)) for case, outcome in pairs
    )
