"""What holds for every lab."""

import ast
import json
import zipfile

import pytest

from support import (
    ROOT,
    assert_passes_and_draws,
    checks_of,
    code_of,
    declaration,
    execute,
    lab_names,
    neuronlab,
    run,
    solution_of,
    text_of,
    unzip,
)

pytestmark = pytest.mark.parametrize("lab", lab_names())


def student_files(dist, lab):
    with zipfile.ZipFile(dist / lab / "student.zip") as kit:
        return {name: kit.read(name).decode() for name in kit.namelist() if not is_data(name)}


def is_data(name):
    return name.endswith(".npz")


@pytest.mark.slow
def test_verify_proves_it(dist, lab):
    shown = neuronlab("verify", lab, cwd=dist.parent).stdout
    assert shown.count("  ok  ") == 6


def test_the_committed_assignment_is_not_stale(checkout, installed, lab, tmp_path):
    run(["git", "clone", checkout, tmp_path], None)
    environment = {"PYTHONPATH": f"{tmp_path}:{tmp_path}/assignments"}
    (tmp_path / "assignments" / f"{lab}.ipynb").unlink()  # so that doing nothing cannot pass
    neuronlab("build", lab, cwd=tmp_path, command=installed / "neuronlab", env=environment)
    assert run(["git", "status", "--short"], tmp_path).stdout == "", "run `neuronlab build`"


@pytest.mark.slow
def test_the_solution_passes_every_check_and_draws_every_picture(dist, lab, tmp_path):
    assert_passes_and_draws(solution_of(dist, lab), unzip(dist / lab / "student.zip", tmp_path))


@pytest.mark.slow
def test_the_untouched_notebook_runs_to_its_end_and_says_not_attempted(dist, lab, tmp_path):
    notebook = (unzip(dist / lab / "student.zip", tmp_path) / f"{lab}.ipynb").read_bytes()
    pairs = zip(code_of(notebook), map(text_of, execute(notebook, tmp_path)), strict=True)
    checks = [shown for source, shown in pairs if source.startswith("grader.check")]
    assert len(checks) == len(declaration(lab).questions) + 1
    assert all(shown.partition("\n")[0].endswith(": not attempted") for shown in checks), checks


def test_the_student_zip_holds_no_solution_and_no_reference(dist, lab):
    files = student_files(dist, lab)
    assert {name.partition("/")[0] for name in files} == {
        f"{lab}.ipynb", "checks", "labkit", "pictures", "README.md", "requirements.txt"
    }  # fmt: skip
    notebook = "\n".join(code_of(files.pop(f"{lab}.ipynb")))
    assert "SOLUTION" not in notebook
    assert not any("neuronlib" in text for text in [notebook, *files.values()])
    assert all(text.isascii() for name, text in files.items() if name.startswith("checks/"))
    # The kit goes out with every lab, so it must not give away any lab's answers.
    kit = "\n".join(ast.unparse(ast.parse(files[name])) for name in files if name.endswith(".py"))
    assert [formula for other in lab_names() for formula in formulas(other) if formula in kit] == []


def formulas(lab):
    """Each longer piece of arithmetic in the lab's answers and reference."""
    names = declaration(lab).names
    master = "\n".join(code_of((ROOT / "solutions" / lab / f"{lab}.ipynb").read_bytes()))
    references = [path.read_text("utf-8") for path in ROOT.glob(f"neuronlib/{lab}.py")]
    tree = ast.parse("\n".join([master, *references]))
    answers = [node for node in tree.body if getattr(node, "name", "") in names]
    arithmetic = (node for one in answers for node in ast.walk(one) if isinstance(node, ast.BinOp))
    found = [text for node in arithmetic if len(text := ast.unparse(node)) >= 15]
    assert found
    return found


def test_the_student_zip_holds_no_hidden_case(dist, lab, tmp_path):
    (tmp_path / "neuronlab.toml").write_text("seed = 5")
    neuronlab("build", lab, cwd=tmp_path)
    ours, reseeded = dist / lab, tmp_path / "dist" / lab
    assert (ours / "student.zip").read_bytes() == (reseeded / "student.zip").read_bytes()
    before, after = (zipfile.Path(one / "autograder.zip", "tests/") for one in (ours, reseeded))
    same = {
        f"{lab}-{check.id}"
        for check in checks_of(lab)
        if check.parameters
        and (before / f"{check.id}.py").read_bytes() == (after / f"{check.id}.py").read_bytes()
    }
    assert same == set()
    checks = [text for name, text in student_files(dist, lab).items() if name.startswith("checks/")]
    assert not any(json.dumps({"hidden": True})[1:-1] in text for text in checks)


def test_public_cases_carry_at_most_a_quarter_and_hints_come_in_steps(lab):
    for check in checks_of(lab):
        shares = list(zip(check.cases, check.shares(), strict=True))
        public = sum(share for case, share in shares if not case.hidden)
        assert public <= (0 if check.guessable else 0.25) + 1e-9
        assert sum(check.shares()) == pytest.approx(1)
        assert len(check.hints) in (2, 3)
