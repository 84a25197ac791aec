"""A notebook that carries its kit."""

import json
import os
import re
import sys

import pytest

from environments import COLAB, execute_with
from support import (
    FULL,
    code_of,
    declaration,
    edited,
    execute,
    grade_class,
    is_picture,
    lab_names,
    neuronlab,
    run,
    solution_of,
    text_of,
    unzip,
    write,
    zip_of,
)


def lone(dist, lab="neuron"):
    return (dist / lab / f"{lab}.ipynb").read_bytes()


def set_up(dist, lab="neuron"):
    return code_of(lone(dist, lab))[0]


def python(folder, code, program=sys.executable, expect=0, **variables):
    write(folder, {".cells.py": code})
    return run([program, ".cells.py"], folder, expect, env=os.environ | variables)


def listing(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


@pytest.mark.parametrize("solved", [False, True], ids=["untouched", "solved"])
@pytest.mark.parametrize("lab", lab_names())
def test_it_runs_alone_on_colabs_versions(dist, colab, tmp_path, lab, solved):
    assert (
        "No module" in python(tmp_path, "import labkit", colab / "python", 1, PYTHONPATH="").stderr
    )
    notebook = solution_of(dist, lab) if solved else lone(dist, lab)
    cells = list(zip(code_of(notebook), execute_with(colab, notebook, tmp_path), strict=True))
    checks = [text_of(shown) for source, shown in cells if source.startswith("grader.check")]
    assert len(checks) == len(declaration(lab).questions) + 1
    state = "passed" if solved else "not attempted"
    assert all(re.match(rf"[\w ]+: {state}", shown) for shown in checks), checks
    assert list(map(str, listing(tmp_path))) == (["digits.npz"] if lab == "digits" else [])
    failures = [o for _, shown in cells for o in shown if "ename" in o or o.get("name") == "stderr"]
    assert not failures, text_of(failures)
    for source, shown in cells:
        if solved and is_picture(source):
            assert any("image/png" in one.get("data", {}) for one in shown), text_of(shown)


def test_the_kit_is_folded_and_only_the_built_notebooks_carry_it(dist, skeleton, tmp_path):
    cell = next(c for c in json.loads(lone(dist))["cells"] if c["cell_type"] == "code")
    assert cell["source"][0].startswith("#@title")
    assert cell["metadata"] == {"cellView": "form", "jupyter": {"source_hidden": True}}
    assert (unzip(dist / "neuron/student.zip", tmp_path) / "neuron.ipynb").read_bytes() == lone(
        dist
    )
    assert len(code_of(skeleton)) == len(code_of(lone(dist)))
    assert b"BEGIN KIT" not in skeleton


def test_another_python_builds_the_same_bytes(dist, installed, tmp_path):
    neuronlab("build", "xor", cwd=tmp_path, command=installed / "neuronlab")
    assert lone(tmp_path / "dist", "xor") == lone(dist, "xor")


@pytest.mark.slow
def test_old_kits_and_damaged_zips_beside_it_have_no_effect(dist, solution, tmp_path):
    old = {"labkit/__init__.py": "raise SystemExit('old')", "checks/neuron/cost.py": "old"}
    files = {"student.zip": zip_of(old | {"README.md": "old"}), "student (1).zip": b"PK\3\4 half"}
    before = listing(write(tmp_path, old | files | {"README.md": "mine"}))
    document = json.loads(solution)
    document["cells"] = [c for c in document["cells"] if not is_picture("".join(c["source"]))]
    assert "12 of 12" in text_of(execute(json.dumps(document).encode(), tmp_path)[-1])
    assert listing(tmp_path) == before


@pytest.mark.slow
def test_a_second_kit_replaces_the_first_and_a_damaged_copy_is_mended(dist, tmp_path):
    damage = "import labkit.data as data; open(data.__file__, 'w').write('1 / 0')"
    use = "import labkit.data; from labkit.plots import {} as p; print(grader.hint('{}'))"
    cells = [set_up(dist), damage, set_up(dist, "xor"), use.format("xor", "forward")]
    cells += [set_up(dist), use.format("neuron", "cost")]
    shown = python(tmp_path, "\n".join(cells), XDG_CACHE_HOME=str(tmp_path / "cache")).stdout
    assert shown.count("Run the cells below again") == shown.count("hint 1 of") == 2


@pytest.mark.slow
def test_data_is_put_beside_it_and_a_students_own_file_is_kept(tmp_path):
    neuronlab("new", "rain", cwd=tmp_path)
    neuronlab("build", "./rain", cwd=tmp_path)
    cells = "\n".join(
        [*code_of(solution_of(tmp_path / "dist", "rain")), "print(grader.check_all())"]
    )
    # The cache cannot be made, since a file is in its way.
    no_cache = {"XDG_CACHE_HOME": str(tmp_path / "rain/weather.csv"), "TMPDIR": str(tmp_path)}
    assert "3 of 3" in python(tmp_path / "empty", cells, **no_cache).stdout
    own = write(tmp_path / "own", {"weather.csv": "mine"})
    assert "Your weather.csv differs" in python(own, set_up(tmp_path / "dist", "rain")).stdout
    assert (own / "weather.csv").read_text() == "mine"


def test_a_damaged_cell_says_so(dist, tmp_path):
    damaged = re.sub(r'(_KIT = ".{5000}).*', r'\1"', set_up(dist))
    assert python(tmp_path, damaged, expect=1).stderr.startswith("This cell is damaged")


def test_colab_gets_otter_and_keeps_its_packages(dist, solution, environment, tmp_path):
    """Colab is played by an environment with its versions, and a mock module."""
    program = environment(tmp_path / "venv", *COLAB.split(), version="3.13") / "python"
    folder, cache = tmp_path / "content", {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    freeze = [program, "-m", "pip", "freeze"]
    before = run(freeze, tmp_path).stdout
    (refusal,) = python(folder, set_up(dist), program, 1, **cache).stderr.splitlines()
    assert '%pip install "otter-grader==7.0.0"  in' in refusal
    write(folder, {"google/colab/__init__.py": ""})
    cells = ["import google.colab", *(c for c in code_of(solution) if not is_picture(c))]
    cells.append("import otter; print(isinstance(grader, otter.Notebook), grader.check_all())")
    shown = python(folder, "\n".join(cells), program, **cache).stdout
    assert "True All questions: passed" in shown
    assert "ipywidgets==7.7.1" in before
    assert run(freeze, tmp_path).stdout == before


def test_a_bare_python_is_told_all_that_it_lacks(dist, environment, tmp_path):
    program = environment(tmp_path / "venv", "pip") / "python"
    (refusal,) = python(tmp_path, set_up(dist), program, 1).stderr.splitlines()
    assert '%pip install "ipywidgets" "matplotlib" "numpy" "otter-grader==7.0.0"' in refusal


def test_the_grader_skips_the_kit(dist, solution, tmp_path):
    huge = solution.replace(b'_KIT = \\"', b'_KIT = \\"' + b"A" * 3_000_000)
    assert len(huge) > 3_000_000
    runner = json.loads(solution) | {"cells": []}
    runner = edited(json.dumps(runner).encode(), after=["%run answers.ipynb"])
    files = {
        "huge.ipynb": huge,
        "script.py": "\n# %%\n".join(code_of(solution)),
        "unmarked.ipynb": solution.replace(b"# END KIT", b""),
        "run": {"neuron.ipynb": runner, "answers.ipynb": solution},
        "other.ipynb": lone(dist, "xor"),
    }
    graded = grade_class(tmp_path, files)
    assert "is the notebook of the xor lab" in graded.pop("other").summary
    assert [(one.score, one.summary.count("\n")) for one in graded.values()] == [(FULL, 0)] * 4


def test_the_first_cell_skips_a_slow_parser_and_leaves_it_importable(dist, tmp_path):
    after = "import sys; print('rfc3987_syntax' in sys.modules, 'jsonschema' in sys.modules)"
    assert python(tmp_path, f"{set_up(dist)}\n{after}").stdout == "False True\n"


def test_the_first_cell_gives_numpy_one_thread(dist, tmp_path, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    after = "import threadpoolctl as t; print({one['num_threads'] for one in t.threadpool_info()})"
    assert python(tmp_path, f"{set_up(dist)}\n{after}").stdout == "{1}\n"
