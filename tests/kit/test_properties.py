"""Properties that hold for any value, any text and any weights."""

import ast
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from autograder.labs.prepare import lab_names, prepare
from autograder.settings import Settings
from labkit.checking.attempt import attempt
from labkit.checking.values import decode, encode
from labkit.running.parsing import parse
from support import FULL, edited, grade_class

CHECKS = {
    f"{lab}-{check.id}": check for lab in lab_names() for check in prepare(lab, Settings()).checks
}
leaves = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(max_size=3),
    arrays(st.sampled_from([float, int, bool]), array_shapes(min_dims=0, min_side=0, max_side=4)),
)
values = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.lists(inner, max_size=4).map(tuple)
        | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=8,
)
DISTORTIONS = [
    *(np.ravel, np.transpose, np.sum, np.negative, np.round, np.zeros_like, np.sort),
    *(lambda a: a[:0], lambda a: a[1:], lambda a: a[None], lambda a: a * np.nan, lambda a: a + 1),
    *(lambda a: a * 1e308, lambda a: a.tolist(), lambda a: a > 0, lambda a: None),
]


@given(values)
def test_any_value_crosses_to_the_judge_unchanged_from_then_on(value):
    sent = json.dumps(encode(value))
    assert json.dumps(encode(decode(json.loads(sent)))) == sent


@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
@settings(max_examples=25)
@given(value=values)
def test_any_value_gets_a_verdict_and_no_constant_passes(check, value):
    answer = (lambda *_: value) if check.parameters else value
    verdict = attempt(check, dict.fromkeys(check.names, answer))
    assert verdict.right != bool(verdict.message)
    assert not (verdict.right and check.parameters)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("check", CHECKS.values(), ids=CHECKS)
def test_any_distortion_of_the_right_value_gets_a_verdict(check):
    for distort in DISTORTIONS if check.parameters and not check.cases[0].rule else ():
        for part in range(len(check.parts)):
            answers = []
            for case in check.cases:
                parts = list(case.expected) if len(check.parts) > 1 else [case.expected]
                parts[part] = distort(np.atleast_1d(np.asarray(parts[part], float)))
                answers.append(tuple(parts) if len(parts) > 1 else parts[0])
            verdict = attempt(check, {check.names[0]: lambda *_, left=answers: left.pop(0)})
            assert verdict.right != bool(verdict.message)


@given(st.tuples(*[st.integers(-6, 6)] * 3), st.sampled_from(["and", "or"]))
@settings(max_examples=400)
def test_gate_weights_pass_exactly_when_they_give_the_truth_table(weights, gate):
    w0, w1, w2 = weights
    truth = all if gate == "and" else any
    right = all((w0 + w1 * a + w2 * b >= 0) == truth([a, b]) for a in (0, 1) for b in (0, 1))
    tenths = tuple(weight / 10 for weight in weights)
    assert attempt(CHECKS[f"neuron-{gate}_weights"], {f"{gate}_weights": tenths}).right == right


scraps = st.lists(
    st.sampled_from([*"\n\n\n  \t()[]:%!?#\\'=x1", "def f()", "if x", "else", '"""', "%%time", "“"])
).map("".join)


@given(scraps)
@settings(max_examples=400)
def test_an_answer_is_read_whatever_text_follows_it(source):
    first, *_ = parse(f"answer = 1\nprint(answer)\n{source}", "cell 1")
    assert ast.unparse(first) == "answer = 1"


@given(st.lists(scraps | st.text(), min_size=40, max_size=40))
@settings(max_examples=4)
def test_scratch_cells_never_change_the_score(tmp_path_factory, solution, cells):
    files = {"a.ipynb": edited(solution, before=cells[:20], after=cells[20:])}
    assert grade_class(tmp_path_factory.mktemp("scratch"), files)["a"].score == FULL
