"""Fills in, from the master, what a question leaves unsaid, so that nothing is written twice."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from autograder.errors import Problem
from autograder.labs.lesson import section
from autograder.labs.master import Master
from autograder.wording import counted
from labkit.checking.check import Case, Part
from labkit.checking.declare import Question, Written
from labkit.checking.forms import form_of
from labkit.checking.rules import right_form
from labkit.checking.values import as_array
from labkit.running.left_out import Namespace


def named(question: Question, master: Master) -> Question:
    """With what it asks for, and its title."""
    _check_id_and_points(question)
    for field in ("hints", "needs", "mistakes", "gives"):
        if not isinstance(getattr(question, field), list | tuple):
            raise Problem(f"`{field}` has to be a list. Put [] round it.")
    in_master = question.names[0] or question.id
    _, statement = master.definition(in_master)
    if isinstance(statement, ast.FunctionDef):
        for node in ast.walk(statement.args):
            if isinstance(node, ast.arg):
                node.annotation = None
        in_master += f"({ast.unparse(statement.args)})"
        if question.asks and not question.is_function:
            raise Problem(f'{question.asks} is a function. Write asks="{in_master}".')
    question = replace(question, asks=question.asks or in_master)
    return replace(
        question, title=question.title or _heading(master, question.names) or question.id
    )


def titled(written: Written, master: Master) -> Written:
    _check_id_and_points(written)
    if not isinstance(written.rubric, str):
        raise Problem('`rubric` has to be one text, as in rubric="1 point for each reason."')
    if not any(cell.written == written.id for cell in master.cells):
        raise Problem(
            f"{master.path.name} has no cell for this answer. Under its prompt, add a text cell "
            f"that begins **Your answer ({written.id}):** and goes on with the model answer."
        )
    return replace(written, title=written.title or _heading(master, [written.id]) or written.id)


def _heading(master: Master, answers: Sequence[str]) -> str:
    heading = section(master, answers).heading
    return heading[2] if heading else ""


def _check_id_and_points(question: Question | Written) -> None:
    if not re.fullmatch(r"\w+", question.id, re.ASCII):
        raise Problem("an id names a file and a column. Use letters, digits and _ only.")
    if not isinstance(question.points, int | float) or not 0 <= question.points <= 1000:
        raise Problem("`points` has to be a number from 0 to 1000, as in points=2.")


def completed(
    question: Question, earlier: Sequence[Question], master: Master, solution: Namespace
) -> Question:
    """With its reference, its prerequisites and, for variables, its cases."""
    owners = {name: other.id for other in earlier for name in other.names}
    for need in question.needs:
        if need not in owners.values():
            raise Problem(f"it needs {need!r}, which is not the id of an earlier question.")
    called = (owners[name] for name in sorted(master.uses(question.names, owners)))
    question = replace(question, needs=[*question.needs, *called])
    if question.is_function:
        if not question.public:
            raise Problem("it has no cases. Add public=lambda random: [Case((...,)), ...].")
        reference = question.reference or solution[question.names[0]]
        return replace(question, reference=reference, hidden=question.hidden or question.public)
    # A public case would put the answer itself into the students' checks.
    forms = [
        Case(name=name, expected=form_of(solution[name]), rule=right_form, weight=0)
        for name in question.names
    ]
    values = [Case(name=name) for name in question.names]
    return replace(
        question,
        public=question.public or (lambda _: forms),
        hidden=question.hidden or question.public or (lambda _: values),
    )


def parts(question: Question, cases: list[Case], master: Master) -> tuple[Part, ...]:
    """One for each value that is returned, named as the solution names it."""
    expected = [case.expected for case in cases if not case.rule]
    counts = {len(value) if isinstance(value, tuple) else 1 for value in expected}
    count = counts.pop() if len(counts) == 1 and question.is_function else 1
    if question.gives:
        one_array = len(question.gives) == 1 and all(as_array(e) is not None for e in expected)
        if expected and len(question.gives) != count and not one_array:
            raise Problem(
                f"the solution returns {counted(count, 'value')}, and `gives` has "
                f"{len(question.gives)}. Give one Part for each, or leave `gives` out."
            )
        return tuple(question.gives)
    if not question.is_function:
        name = question.names[0] if len(question.names) == 1 else "The answer"
        return (Part(name, loose=all(isinstance(value, str | float | int) for value in expected)),)
    if count <= 1:
        return (Part("The result"),)
    last = getattr(master.definition(question.names[0])[1], "body", [None])[-1]
    returned = getattr(getattr(last, "value", None), "elts", ())
    names = dict(enumerate(getattr(value, "id", "") for value in returned))
    return tuple(Part(names.get(index) or f"value {index + 1}") for index in range(count))
