"""Draws a question's cases, and works out what is right on each, and what its mistakes give."""

import re
import zlib
from dataclasses import replace
from textwrap import dedent, indent
from typing import Any

import numpy as np

from autograder.errors import Problem
from autograder.labs.master import failure
from labkit.checking.advice import MISLEADING
from labkit.checking.calling import outcomes_of
from labkit.checking.check import Case, Check, KnownMistake, Outcome
from labkit.checking.compare import as_known, passes
from labkit.checking.declare import Mistake, Question
from labkit.checking.errors import family
from labkit.checking.inspection import examine
from labkit.checking.values import encode
from labkit.running.left_out import Namespace
from labkit.running.parsing import remember
from labkit.tracing.tracer import trace

# Other errors have too many causes to name a mistake by themselves.
_TELLING_ERRORS = {"shapes-do-not-broadcast", "shapes-do-not-multiply", "if-on-array"}
_SECONDS = 5


def drawn(question: Question, hidden: bool, seed: int, solution: Namespace) -> list[Case]:
    """`solution` holds the reference under the answer's name."""
    kind, draw = ("hidden", question.hidden) if hidden else ("public", question.public)
    if not callable(draw):
        raise Problem(f"`{kind}` has to be a function, as in {kind}=lambda random: [Case((3,))].")
    # RandomState, unlike Generator, promises the same numbers in every numpy.
    given = draw(np.random.RandomState([seed, hidden, zlib.crc32(question.id.encode())]))
    if not (isinstance(given, list | tuple) and given and all(isinstance(c, Case) for c in given)):
        raise Problem(f"`{kind}` has to return a list of cases, such as [Case((3,)), Case((5,))].")
    if hidden and not any(case.weight for case in given):
        raise Problem("no hidden case carries marks. Give one a weight above 0.")
    cases = []
    for number, case in enumerate(given, 1):
        case = replace(case, name=case.name or question.names[0], hidden=hidden)
        try:
            cases.append(_with_expected(question, case, solution))
        except Problem as problem:
            raise Problem(f"{kind} case {number} {problem}") from None
    return cases


def _with_expected(question: Question, case: Case, solution: Namespace) -> Case:
    if case.name not in question.names:
        raise Problem(f"names {case.name}, which `asks` does not. Add it there.")
    if isinstance(case.args, tuple) != question.is_function or not isinstance(
        case.args, tuple | None
    ):
        remedy = "Give a tuple, as in Case((X,))" if question.is_function else "Leave them out"
        raise Problem(f"has arguments that do not suit {question.asks}. {remedy}.")
    _refuse_opaque(case.args, "passes")
    if case.expected is not None or case.rule:
        return case
    (outcome,) = outcomes_of(solution, [case], ())
    if error := outcome.error:
        if family(error).id == "wrong-arguments" and not error.line:
            raise Problem(f"does not suit {question.asks}: {error.text}. Give one value for each.")
        raise Problem(f"makes the solution fail: {failure(error)}")
    if outcome.value is None:
        raise Problem(f"gets no value from {case.name}. Have the solution return one.")
    _refuse_opaque(outcome.value, "gives")
    return replace(case, expected=outcome.value)


def _refuse_opaque(value: Any, verb: str) -> None:
    if kind := _opaque_in(encode(value)):
        raise Problem(
            f"{verb} a value that cannot be graded ({kind}). Use numbers, text, arrays, "
            "Series or DataFrames, or lists, tuples, sets or dicts of those."
        )


def _opaque_in(data: Any) -> str:
    if isinstance(data, dict) and list(data) == ["opaque"]:
        return data["opaque"]
    inner = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return next(
        filter(None, (_opaque_in(one) for one in inner if isinstance(one, dict | list))), ""
    )


def wrong_source(question: Question, snippet: str) -> str:
    """One of a mistake's snippets as whole definitions."""
    source = dedent(snippet).strip("\n")
    if not question.is_function or re.search(rf"^def {question.names[0]}\(", source, re.MULTILINE):
        return source
    return f"def {question.asks}:\n{indent(source, '    ')}"


def observed(
    question: Question, check: Check, mistake: Mistake, solution: Namespace
) -> KnownMistake:
    """Runs the mistake's wrong code on every case. A rule names its mistakes itself."""
    if isinstance(mistake.wrong, str):
        raise Problem(f"the wrong code of {mistake.id} has to be in a list. Put [] round it.")
    variants, by_size = [], False
    for snippet in mistake.wrong if not all(case.rule for case in check.cases) else ():
        namespace = dict(solution)
        try:
            source = wrong_source(question, snippet)
            exec(compile(source, remember(mistake.id, source), "exec"), namespace)
        except SyntaxError:  # the mistake itself, which `like` recognises
            continue
        with np.errstate(all="ignore"):
            outcomes = outcomes_of(namespace, check.cases, check.lab.names)
        outcomes = [Outcome(o.value, o.error and as_known(o.error)) for o in outcomes]
        if _is_telling(check, outcomes) and not _reorders(check, namespace):
            variants.append(outcomes)
            by_size = by_size or _is_a_wrong_size(check, namespace)
    return KnownMistake(
        mistake.id,
        mistake.explanation,
        mistake.like,
        mistake.by_shape,
        mistake.untouched,
        variants,
        by_size,
    )


def _is_a_wrong_size(check: Check, namespace: Namespace) -> bool:
    if not check.parameters:
        return False
    findings = trace(check.public(), namespace, _SECONDS, sizes_only=True).findings
    return any(one.kind in MISLEADING for one in findings)


def _reorders(check: Check, namespace: Namespace) -> bool:
    """That is seen in the source, and the same behaviour can have other causes."""
    mine = examine(namespace, check.names[0], (), bool(check.parameters)).parameters
    return mine != check.parameters and sorted(mine) == sorted(check.parameters)


def _is_telling(check: Check, outcomes: list[Outcome]) -> bool:
    pairs = zip(check.cases, outcomes, strict=True)
    return all(o.error.type in _TELLING_ERRORS for o in outcomes if o.error) or any(
        outcome.returned and not all(passes(check, case, outcome)) for case, outcome in pairs
    )
