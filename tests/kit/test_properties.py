"""Properties that hold for any value, any text and any weights."""

import ast
import json
import time
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from labkit.checking.values import decode, encode
from labkit.running.parsing import parse
from support import (
    FULL,
    checks_of,
    edited,
    grade_class,
    lab_names,
    namespace_of,
    solution_of,
    verdict_on,
)

CHECKS = {f"{lab}-{check.id}": check for lab in lab_names() for check in checks_of(lab)}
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
@example([(), None])
@example([(), None, None])
def test_any_value_gets_a_verdict_and_no_constant_passes(check, value):
    answer = (lambda *_: value) if check.parameters else value
    right, message = verdict_on(check, dict.fromkeys(check.names, answer))
    assert right != bool(message)
    assert not (right and check.parameters)


def test_the_time_of_other_threads_does_not_stop_a_check(dist, monkeypatch):
    namespace, real = namespace_of(solution_of(dist, "digits"), "digits"), time.process_time
    monkeypatch.setattr(time, "process_time", lambda: 1000 * real())
    right = namespace["fit"]
    namespace["fit"] = lambda X, y: time.sleep(0.05) or right(X, y)
    assert verdict_on(CHECKS["digits-fit"].public(), namespace) == (True, "")


def distorted(answer, distort, part, parts):
    """The answer, with one of the values that it gives distorted."""
    if callable(answer):
        return lambda *args: distorted(answer(*args), distort, part, parts)
    if parts > 1:
        return (*answer[:part], distorted(answer[part], distort, 0, 1), *answer[part + 1 :])
    numbers = list(map(ord, answer)) if isinstance(answer, str) else answer
    return distort(np.atleast_1d(np.asarray(numbers, float)))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.slow
@pytest.mark.parametrize("label", CHECKS)
def test_any_distortion_of_the_right_value_gets_a_verdict(dist, label):
    check, lab = CHECKS[label], label.partition("-")[0]
    namespace = namespace_of(solution_of(dist, lab), lab)
    assert verdict_on(check, namespace)[0]
    refused = 0
    for name in check.names:
        answer = namespace[name]
        for distort, part in product(DISTORTIONS, range(len(check.parts))):
            namespace[name] = distorted(answer, distort, part, len(check.parts))
            right, message = verdict_on(check, namespace)
            assert right != bool(message)
            refused += not right
        namespace[name] = answer
    assert refused


@given(st.tuples(*[st.integers(-6, 6)] * 3), st.sampled_from(["and", "or"]))
@settings(max_examples=400)
def test_gate_weights_pass_exactly_when_they_give_the_truth_table(weights, gate):
    w0, w1, w2 = weights
    truth = all if gate == "and" else any
    right = all((w0 + w1 * a + w2 * b >= 0) == truth([a, b]) for a in (0, 1) for b in (0, 1))
    tenths = tuple(weight / 10 for weight in weights)
    assert verdict_on(CHECKS[f"neuron-{gate}_weights"], {f"{gate}_weights": tenths})[0] == right


scraps = st.lists(
    st.sampled_from([*"\n\n\n  \t()[]:%!?#\\'=x1", "def f()", "if x", "else", '"""', "%%time", "“"])
).map("".join)


@given(scraps)
@settings(max_examples=400)
def test_an_answer_is_read_whatever_text_follows_it(source):
    first, *_ = parse(f"answer = 1\nprint(answer)\n{source}", "cell 1")
    assert ast.unparse(first) == "answer = 1"


readable = st.lists(
    st.sampled_from(["", "# note", "x = 1", "%matplotlib inline", "!ls", "f(1,\n2)"])
)


@given(
    st.sampled_from([[], ["%%time"]]),
    readable,
    st.sampled_from(["x = = 1", "1 +", "“a”"]),
    readable,
)
def test_an_unreadable_line_keeps_its_number(magic, above, broken, below):
    before = "".join(f"{line}\n" for line in [*magic, *above])
    statements = parse(before + "\n".join([broken, *below]), "cell 1")
    failing = [one.lineno for one in statements if ".unreadable(" in ast.unparse(one)]
    assert failing == [before.count("\n") + 1]


@given(st.lists(scraps | st.text(), min_size=40, max_size=40))
@settings(max_examples=4)
@pytest.mark.slow
def test_scratch_cells_never_change_the_score(tmp_path_factory, solution, cells):
    files = {"a.ipynb": edited(solution, before=cells[:20], after=cells[20:])}
    assert grade_class(tmp_path_factory.mktemp("scratch"), files)["a"].score == FULL
