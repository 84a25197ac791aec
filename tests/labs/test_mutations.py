"""Any mechanical change to a solution loses marks, unless it is listed here as still right."""

import ast
import copy
import re

import pytest

from support import QUICK_LIMITS, code_of, declaration, edited, grade_each, lab_names

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.USub: [ast.UAdd],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
# By lab: patterns for the changed line, each with the reason why the answer is still right.
STILL_RIGHT = {
    "digits": {
        r"range\(251\)|[Wb] - (3 \*|\(2 \+) (X.T|errors)": "fit still trains enough",
        r"b \+ 2 \* errors|exp\(X @ W - b\)": "fit reaches the last step with a poor bias",
    },
    "neuron": {
        r"^W, b, losses = artificial_neuron\(X, y, ": "it still trains enough",
    },
    "perceptron": {
        r"np.where\(1, z >= theta, 0\)": "True and False count as 1 and 0",
        r"predict\(X\[i:i \+ 2\], w\)\[0\]": "only the first row is used",
    },
    "training": {r"np.maximum\(0, Z\)": "the order does not matter"},
    "xor": {r"\(A2 - y\) \* W2.T": "a column times a row broadcasts to their matrix product"},
}


def variants(node):
    """Each way of changing this one node, as a field and its new value."""
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.AugAssign):
        yield from (("op", other()) for other in OPERATORS.get(type(node.op), ()))
    if isinstance(node, ast.Compare):
        yield from (("ops", [other()]) for other in OPERATORS.get(type(node.ops[0]), ()))
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        yield "value", node.value + 1
    for field in ("args", "elts"):
        if isinstance(items := getattr(node, field, None), list):
            for i in range(len(items) - 1):
                yield field, [*items[:i], items[i + 1], items[i], *items[i + 2 :]]
    if isinstance(body := getattr(node, "body", None), list):
        for i, line in enumerate(body):
            if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)):
                yield "body", [*body[:i], ast.Pass(), *body[i + 1 :]]


def nodes(function):
    return [function, *(node for line in function.body for node in ast.walk(line))]


def mutants(function):
    for index, node in enumerate(nodes(function)):
        for field, value in variants(node):
            mutant = copy.deepcopy(function)
            setattr(nodes(mutant)[index], field, value)
            if (source := ast.unparse(mutant)) != ast.unparse(function):
                yield source


def change(function, mutant):
    pairs = zip(ast.unparse(function).splitlines(), mutant.splitlines(), strict=False)
    old, new = next((old.strip(), new.strip()) for old, new in pairs if old != new)
    return f"without {old}" if new == "pass" else new


@pytest.mark.parametrize("lab", lab_names())
@pytest.mark.slow
def test_each_mutant_loses_marks_in_its_own_question_alone(tmp_path_factory, dist, lab):
    solution = (dist / lab / "solution.ipynb").read_bytes()
    owners = {question.names[0]: question.id for question in declaration(lab).questions}
    trials = [
        (owners[function.name], change(function, mutant), mutant)
        for function in ast.parse("\n".join(code_of(solution))).body
        if getattr(function, "name", "") in owners
        for mutant in mutants(function)
    ]
    notebooks = {i: edited(solution, mutant, lab=lab) for i, (*_, mutant) in enumerate(trials)}
    graded = grade_each(tmp_path_factory, notebooks, lab=lab, settings=QUICK_LIMITS)
    surprises = []
    for index, (question, line, _) in enumerate(trials):
        right = any(re.search(pattern, line) for pattern in STILL_RIGHT.get(lab, ()))
        if (lost := graded[str(index)].lost) != ([] if right else [question]):
            surprises.append(f"{question}: {line}  lost {lost}")
    assert trials
    assert not surprises, "\n".join(surprises)
