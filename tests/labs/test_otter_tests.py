"""The test files in a zip are real: otter runs them, and comes to the judge's scores."""

import pytest
from otter.test_files import ExceptionTestFile

from support import (
    checks_of,
    declaration,
    edited,
    grade_class,
    lab_names,
    namespace_of,
    solution_of,
    unzip,
    wrong_answers,
)

ROUNDING = 0.0051  # the judge's scores have two decimals


def otter_score(path, namespace):
    file = ExceptionTestFile.from_file(str(path))
    file.run(namespace)
    return file.score


@pytest.mark.parametrize("lab", lab_names())
def test_otter_and_the_judge_give_a_right_answer_all_its_points(dist, lab, tmp_path):
    solution = solution_of(dist, lab)
    files = (unzip(dist / lab / "autograder.zip", tmp_path / "zip") / "tests").glob("*.py")
    by_otter = {path.stem: otter_score(path, namespace_of(solution, lab)) for path in files}
    marks = grade_class(tmp_path, {"a.ipynb": solution}, lab=lab)["a"].marks
    assert by_otter == pytest.approx({id: mark["score"] for id, mark in marks.items()})
    assert by_otter == pytest.approx({check.id: check.points for check in checks_of(lab)})


@pytest.mark.slow
@pytest.mark.parametrize("lab", lab_names())
def test_otter_and_the_judge_give_a_wrong_answer_the_same_score(dist, lab, tmp_path):
    """Each notebook has one mistake, so no reference stands in for that question's helpers."""
    notebooks = {
        (question.id, number): edited(solution_of(dist, lab), answer, lab=lab)
        for question in declaration(lab).questions
        for number, answer in enumerate(wrong_answers(question)[:4])
    }
    files = {f"{id}-{number}.ipynb": notebook for (id, number), notebook in notebooks.items()}
    graded = grade_class(tmp_path, files, lab=lab)
    tests = unzip(dist / lab / "autograder.zip", tmp_path / "zip") / "tests"
    by_otter, by_judge = {}, {}
    for (id, number), notebook in notebooks.items():
        results = graded[f"{id}-{number}"]
        assert results.lost == [id]
        by_judge[id, number] = results.marks[id]["score"]
        by_otter[id, number] = otter_score(tests / f"{id}.py", namespace_of(notebook, lab))
    assert by_otter == pytest.approx(by_judge, abs=ROUNDING)
    assert any(by_judge.values()), "some should earn part of the marks"
