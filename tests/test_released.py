"""What an earlier release handed out still works. That release wrote the files in released/."""

from pathlib import Path

import pytest

from environments import otter_run
from support import assert_passes_and_draws, grade_class, unzip, write, zip_of

RELEASE = Path(__file__).with_name("released") / "0.1.0"
POINTS = {"neuron": 30, "perceptron": 20, "training": 30, "xor": 23}
# Stands for the engine in an old zip, and holds the plugin to the call that this engine takes.
OLD_JUDGE = """
import json, pathlib, sys
_, root, guard = sys.argv
test = {"name": "and_weights - AND", "score": 1, "max_score": 1}
results = {"score": 1, "output": guard, "tests": [test]}
pathlib.Path(root, "results", "results.json").write_text(json.dumps(results))
"""


def worked(lab):
    return (RELEASE / f"{lab}.ipynb").read_bytes()


@pytest.mark.parametrize("lab", POINTS)
def test_a_worked_notebook_gets_full_marks_under_the_old_settings(lab, tmp_path):
    settings = (RELEASE / "neuronlab.toml").read_bytes()
    results = grade_class(tmp_path, {"a.ipynb": worked(lab)}, lab=lab, settings=settings)["a"]
    assert (results.score, results.lost) == (POINTS[lab], [])


def test_the_old_settings_take_effect(tmp_path):
    settings = (RELEASE / "neuronlab.toml").read_text().replace("model = 3", "model = 5")
    assert grade_class(tmp_path, {"a.ipynb": worked("neuron")}, settings=settings)["a"].score == 32


@pytest.mark.slow
@pytest.mark.parametrize("lab", POINTS)
def test_a_worked_notebook_passes_and_draws_beside_todays_kit(dist, lab, tmp_path):
    assert_passes_and_draws(worked(lab), unzip(dist / lab / "student.zip", tmp_path))


@pytest.mark.slow
def test_otter_run_loads_an_old_zips_plugin_and_tests_and_calls_its_judge(tmp_path):
    files = {
        name: (RELEASE / name).read_bytes()
        for name in ("otter_config.json", "tests/and_weights.py")
    }
    files |= {"autograder/__init__.py": "", "autograder/gradescope.py": OLD_JUDGE}
    write(tmp_path, {"old.zip": zip_of(files)})
    results = otter_run(tmp_path / "old.zip", worked("neuron"), tmp_path)
    assert (results.score, results.summary) == (1, "strict")
