"""Many judges at once, and a run that is cut short."""

import os
import signal
import subprocess
import time

import psutil
import pytest

from support import COMMAND, FULL, QUICK_LIMITS, edited, grade_class, neuronlab, read_results, write

pytestmark = pytest.mark.slow


def test_trouble_never_touches_anothers_marks(tmp_path, solution):
    wrong = edited(solution, "def cost(A, y):\n    return np.mean(A)")
    trouble = ["while 1: pass", "import os; os._exit(1)", "x = np.ones(10**10)", "np.mean = np.sum"]
    files = {f"{i}a/n.ipynb": edited(solution, after=[code]) for i, code in enumerate(trouble)}
    files |= {f"{i}b/n.ipynb": wrong for i in range(len(trouble))}
    alone = grade_class(tmp_path / "alone", {"b/n.ipynb": wrong})["b"]
    for jobs in "15":
        graded = grade_class(
            tmp_path / jobs, files, "--jobs", jobs, settings=QUICK_LIMITS, command=COMMAND
        )
        assert len(graded) == len(files)
        assert all(graded[f"{i}b"].json == alone.json for i in range(len(trouble)))


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_leaves_whole_files_and_no_process(tmp_path, solution, how):
    files = {f"{number:03}.ipynb": solution for number in range(300)}
    files["002.ipynb"] = edited(solution, after=["while True: pass"] * 5)
    write(tmp_path, {"class": files, "scratch": {}})
    command = [COMMAND, "grade", "neuron", "class", "--out", "out", "--jobs", "2"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    grading = psutil.Popen(
        command,
        cwd=tmp_path,
        env=environment,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell starts background jobs, these tests perhaps, with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob("out/*/results.json"))) < 5:
        assert grading.poll() is None
        time.sleep(0.02)
    family = grading.children(recursive=True)
    # A terminal sends Ctrl-C to the whole group. `kill` reaches only the one process.
    (os.killpg if how == signal.SIGINT else os.kill)(grading.pid, how)
    errors = grading.communicate(timeout=60)[1]
    _, left = psutil.wait_procs(family, timeout=10)
    assert len(family) >= 5
    assert [one for one in left if one.status() != psutil.STATUS_ZOMBIE] == []
    assert b"Traceback" not in errors
    assert (b"Stopped" in errors) == (how != signal.SIGKILL)
    assert {results.score for results in read_results(tmp_path / "out").values()} == {FULL}
    written = {path.name for path in (tmp_path / "out").rglob("*") if path.is_file()}
    partial = {name for name in written if name.endswith(".partial") and how == signal.SIGKILL}
    assert written - partial == {
        "results.json",
        "feedback.html",
        "record.json",
        "lab.json",
        ".lock",
    }
    assert list((tmp_path / "scratch").iterdir()) == []
    stored = len(list(tmp_path.glob("out/*/record.json")))
    neuronlab("report", "out", cwd=tmp_path)
    assert len(read_results(tmp_path / "out")) == stored
    assert len((tmp_path / "out" / "gradebook.csv").read_bytes().splitlines()) == stored + 1
