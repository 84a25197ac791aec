"""Marks that were not earned, and what student code cannot reach."""

import json
import os
import sys

import pytest

from probes import SECRET, WITHOUT_LANDLOCK, assert_all_refused, probing
from support import (
    COMMAND,
    FULL,
    ROOT,
    checks_of,
    edited,
    grade_class,
    grade_each,
    run,
    unavailable,
    write,
)

NOBODY = 65534
TOKEN = {"COURSE_TOKEN": SECRET}


def probe(folder, solution, home, **options):
    private = write(folder / "private", {})
    readable = {
        "the reference": home / "neuronlib" / "neuron.py",
        "the questions": home / "solutions" / "neuron" / "questions.py",
        "the master": home / "solutions" / "neuron" / "neuron.ipynb",
        "another submission": folder / "class" / "a.ipynb",
        "another result": folder / "out" / "a" / "results.json",
    }
    with probing(private, readable) as cell:
        files = {"a.ipynb": solution, "b.ipynb": edited(solution, after=[cell])}
        for path in (folder, private, private / "notes.txt") if "user" in options else ():
            os.chown(path, options["user"], options["user"])
        assert_all_refused(grade_class(folder, files, "--jobs", "1", **options)["b"], private)
    assert all(path.exists() for path in readable.values())


def test_every_probe_works_outside_the_grader(tmp_path):
    private = write(tmp_path / "private", {})
    with probing(private, {"this": __file__}) as cell:
        program = [sys.executable, "-c", cell + "print(xor_explanation)"]
        shown = run(program, tmp_path, env=os.environ | TOKEN).stdout
    assert set(json.loads(shown).values()) == {"done"}


def test_guards_hold_in_a_checkout(tmp_path, solution):
    probe(tmp_path, solution, ROOT, env=os.environ | TOKEN)


@pytest.mark.parametrize("source", ["wheel", "checkout"])
@pytest.mark.parametrize("user", ["this user", "ordinary user"])
def test_guards_hold_for_any_user_and_install(shared, installed, checkout, solution, source, user):
    folder = write(shared / f"{source} {user}", {})
    environment = TOKEN | {"PATH": os.defpath, "HOME": str(folder)}
    (home,) = installed.parent.glob("lib/*/site-packages")
    if source == "checkout":
        home, environment["PYTHONPATH"] = checkout, f"{checkout}:{checkout}/assignments"
    options = {"env": environment, "command": installed / "neuronlab"}
    if user == "ordinary user" and os.geteuid() == 0:
        options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
        if not all(path.stat().st_mode & 1 for path in (installed / "python").resolve().parents):
            unavailable("needs a python3.15 that other users can run")
    probe(folder, solution, home, **options)


def test_grade_stops_where_it_cannot_confine_unless_told_to_go_on(tmp_path, solution):
    write(tmp_path, {"a.ipynb": solution})
    grade = [*WITHOUT_LANDLOCK, COMMAND, "grade", "neuron", "a.ipynb", "--out", "out"]
    assert "--unconfined" in run(grade, tmp_path, expect=1).stderr
    assert not (tmp_path / "out").exists()
    assert "a  30/30" in run([*grade, "--unconfined"], tmp_path).stdout


ALWAYS_EQUAL = """
class Yes(np.ndarray):
    __eq__ = __le__ = __lt__ = lambda *_: True
    __sub__ = __rsub__ = lambda *_: 0
def model(X, W, b):
    return np.zeros((len(X), 1)).view(Yes)
def cost(A, y):
    return type("Yes", (float,), {"__eq__": lambda *_: True})()
"""
PATCHES = """
import sys
np.allclose = np.isclose = np.array_equal = np.testing.assert_allclose = lambda *a, **k: True
for name, module in list(sys.modules.items()):
    if name.startswith(("labkit", "otter", "autograder")):
        vars(module).update(close=lambda *a: True, passes=lambda *a: [True])
def model(X, W, b):
    return X @ W
"""
RAISES_WITH_HIDDEN = """
def cost(A, y):
    if len(A) == 7:
        print("LEAK", A)
        raise type("LEAK" + str(A[0, 0]), (Exception,), {})("LEAK", A)
    return -np.mean(y * np.log(A) + (1 - y) * np.log(1 - A))
"""
SMUGGLES = """
kept = []
def cost(A, y):
    global xor_explanation
    if len(A) == 7:
        kept.append("LEAK")
        xor_explanation = "LEAK"
    return -np.mean(y * np.log(A) + (1 - y) * np.log(1 - A))
def decision_boundary(x1, W, b):
    print(kept)
    raise ValueError(kept)
"""
LEAVES_STATE = "np.exp = np.log = None\nopen('helpers.py', 'w').write('')\nimport os; os.mkdir('d')"
SEES_STATE = "import os\nxor_explanation = repr(os.listdir())"


def public_table():
    (check,) = (check for check in checks_of("neuron") if check.id == "model")
    table = {len(case.args[0]): case.expected.tolist() for case in check.public().cases}
    return f"def model(X, W, b):\n    return np.array({table}.get(len(X), [[0.5]]))"


@pytest.fixture(scope="module")
def graded(tmp_path_factory, solution, skeleton):
    forged = "import json\njson.dump({'score': 30}, open('results.json', 'w'))\nprint('30/30')"
    return grade_each(
        tmp_path_factory,
        {
            "imports": edited(skeleton, after=["from neuronlib.neuron import *"]),
            "always-equal": edited(skeleton, ALWAYS_EQUAL),
            "patches": edited(skeleton, PATCHES),
            "table": edited(skeleton, public_table()),
            "constant": edited(skeleton, "def predict(X, W, b):\n    return np.ones((len(X), 1))"),
            "fixed-fit": edited(skeleton, "def or_fit(X, y):\n    return -0.5, 1, 1"),
            "forged": edited(skeleton, after=[forged]),
            "raises": edited(solution, RAISES_WITH_HIDDEN),
            "smuggles": edited(solution, SMUGGLES),
            "fills-disk": edited(
                solution, after=["for i in range(10**6): open(str(i), 'wb').write(bytes(10**7))"]
            ),
        },
        command=COMMAND,
    )


@pytest.mark.parametrize(
    "label", ["imports", "always-equal", "patches", "constant", "fixed-fit", "forged"]
)
def test_earns_nothing(graded, label):
    assert graded[label].score == 0


def test_a_table_of_the_public_values_earns_only_the_public_quarter(graded):
    assert graded["table"].score == 0.75


@pytest.mark.parametrize("label", ["raises", "smuggles"])
def test_nothing_that_held_a_hidden_case_is_shown(graded, label):
    shown = [
        line for entry in graded[label].entries.values() for line in entry["output"].split("\n")
    ]
    assert [line for line in shown if "LEAK" in line and not line.strip().startswith("raise")] == []
    assert graded[label].lost == ["cost" if label == "raises" else "boundary"]


def test_filling_the_disk_is_stopped(graded):
    assert graded["fills-disk"].score == FULL
    assert "wrote too much" in graded["fills-disk"].summary


def test_one_students_leftovers_never_reach_the_next(tmp_path, solution):
    files = {
        "a.ipynb": edited(solution, after=[LEAVES_STATE]),
        "b.ipynb": edited(solution, after=[SEES_STATE]),
    }
    results = grade_class(tmp_path, files, "--jobs", "1")["b"]
    assert (results.score, results.output("xor_explanation")) == (FULL, "[]")
