"""Made-up submissions: a lab's solution with some of its declared mistakes put in."""

import ast
import json
import random
import re
from collections.abc import Iterator, Mapping
from itertools import count

from autograder.labs.cases import wrong_source
from labkit.checking.declare import Lab, Question


def code_of(notebook: bytes) -> list[str]:
    cells = json.loads(notebook)["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def with_answers(notebook: bytes, names: tuple[str, ...], answers: list[str]) -> bytes:
    """The notebook with each answer in place of the definitions of the names that it defines."""
    document = json.loads(notebook)
    cells = [cell for cell in document["cells"] if cell["cell_type"] == "code"]
    for cell in cells:
        source = "".join(cell["source"])
        here = _defined(source).intersection(names)
        if new := [answer for answer in answers if _defined(answer) & here]:
            kept = _statements_without(source, here & _defined("\n".join(new)))
            cell["source"] = "\n".join([*kept, *new]).splitlines(keepends=True)
    return json.dumps(document, indent=1).encode()


def _defined(source: str) -> set[str]:
    return set(map("".join, re.findall(r"(?m)^(?:def (\w+)\(|(\w+) =)", source)))


def _statements_without(source: str, names: set[str]) -> list[str]:
    statements = (ast.get_source_segment(source, node) or "" for node in ast.parse(source).body)
    return [text for text in statements if not _defined(text) & names]


def common_mistake(lab: Lab, draw: random.Random) -> str:
    """A wrong answer. Mistakes that a question lists first come up more often."""
    question = draw.choice([question for question in lab.questions if question.mistakes])
    weights = [1 / rank**2 for rank, _ in zip(count(1), question.mistakes)]
    (mistake,) = draw.choices(question.mistakes, weights)
    return wrong_source(question, draw.choice(mistake.wrong))


def demo_class(lab: Lab, solution: bytes, skeleton: bytes) -> Mapping[str, bytes]:
    """Forty submissions by file name, the same on every run."""
    notebooks = _demo_notebooks(lab, solution, skeleton)
    return {f"student-{number:02}.ipynb": next(notebooks) for number in range(1, 41)}


def _demo_notebooks(lab: Lab, solution: bytes, skeleton: bytes) -> Iterator[bytes]:
    draw = random.Random(0)
    functions = [question for question in lab.questions if question.is_function]
    for question in functions[1:4]:
        wrong = [wrong_source(question, mistake.wrong[0]) for mistake in question.mistakes[:1]]
        yield with_answers(solution, lab.names, wrong)
    yield from (solution[: len(solution) // 2], skeleton)
    unfinished = wrong_source(functions[-1], 'raise ValueError("still working on this")')
    yield with_answers(solution, lab.names, [unfinished])
    while True:
        wrong = [common_mistake(lab, draw) for _ in range(draw.choice([0, 0, 1, 1, 2, 3, 5]))]
        gave_up_at = draw.randrange(3, 4 * len(functions))
        yield with_answers(solution, lab.names, wrong + list(map(_stub, functions[gave_up_at:])))


def _stub(question: Question) -> str:
    return wrong_source(question, "...")
