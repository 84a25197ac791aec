"""Late penalties and the limit on attempts, on Gradescope."""

import json
import shutil
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.marks.attempts import Attempt
from autograder.marks.metadata import read_metadata
from autograder.settings import LabSettings
from environments import image_of
from support import edited, neuronlab, run, write

DUE = datetime.fromisoformat("2027-02-01T23:59:00-08:00")
RULES = "[labs.neuron]\nlate_percent_per_day = 10\nattempts_per_day = 2\n"


def at(hours):
    return (DUE + timedelta(hours=hours)).isoformat()


class History:
    """One student's submissions as Gradescope lists them: unsorted, with the newest results."""

    def __init__(self):
        self.entries, self.newest = [], {}

    def metadata(self, hours, **more):
        previous = [*self.entries[1::2], *self.entries[::2]]
        previous = [one | self.newest if one is self.entries[-1] else one for one in previous]
        fixed = {"created_at": at(hours), "assignment": {"due_date": at(0)}}
        return json.dumps(fixed | {"previous_submissions": previous} | more)

    def add(self, hours, results):
        """Without results, Gradescope itself failed."""
        score = str(results["score"]) if results else None
        entry = {"submission_time": at(hours), "score": score, "autograder_error": not results}
        self.entries.append(entry)
        self.newest = {"results": results}
        return results


def built(folder, image, settings):
    neuronlab("build", "neuron", cwd=write(folder, {"neuronlab.toml": settings}))
    return image_of(folder / "dist/neuron/autograder.zip", image, write(folder / "root", {}))


def upload(root, notebook, metadata, expect=0):
    shutil.rmtree(root / "results", ignore_errors=True)
    write(root, {"submission/a.ipynb": notebook, "submission_metadata.json": metadata})
    run(["bash", root / "run_autograder"], root, expect)
    return json.loads((root / "results" / "results.json").read_bytes())


def test_a_deadline_night(image, solution, open_folder):
    root, history = built(open_folder, image, RULES), History()
    wrong = edited(solution, "def cost(A, y):\n    return 0")

    def hand_in(hours, notebook, expect=0):
        return history.add(hours, upload(root, notebook, history.metadata(hours), expect))

    assert "used 1 of 2 attempts" in hand_in(-2, wrong)["output"]
    assert "none of your attempts" in hand_in(-1.5, solution[:99])["output"]
    questions = root / "source/solutions/neuron/questions.py"
    sound = questions.read_text()
    questions.write_text("raise RuntimeError")
    assert "not a mark" in hand_in(-1, solution, expect=1)["output"]
    questions.write_text(sound)
    second = hand_in(0, wrong)
    assert 0 < second["score"] < 30
    assert "late" not in second["output"]

    questions.write_text("raise RuntimeError")  # a refusal does not get as far as grading
    for hours in (1, 21.9):
        refused = hand_in(hours, solution)
        assert (refused["score"], refused["tests"]) == (second["score"], second["tests"])
        assert refused["output"].count("allowed from 2027-02-02 21:59 (UTC-08:00)") == 1
    questions.write_text(sound)

    late = hand_in(22, solution)
    assert late["score"] == 27
    assert "1 day late, which costs 10%" in late["output"]
    shown = [t["output"] for t in late["tests"] if t.get("visibility", "visible") == "visible"]
    assert not [text for text in (late["output"], *shown) if "Raw mark" in text]
    assert late["tests"][-1]["visibility"] == "after_published"
    assert "Raw mark 30, penalty 3, final mark 27." in late["tests"][-1]["output"]
    assert hand_in(23, wrong)["score"] == 27


def test_whose_date_holds(image, solution, open_folder):
    root = built(open_folder, image, f'guessable_results = "visible"\n{RULES}')
    group = [{}, {"assignment": {"due_date": at(48)}}, {"assignment": None}]
    results = upload(root, solution, History().metadata(73, users=group))
    assert results["score"] == 24
    assert "Raw mark 30, penalty 6, final mark 24." in results["output"]
    assert upload(root, solution, History().metadata(300, users=[]))["score"] == 0
    assert "late" not in upload(root, solution[:99], History().metadata(73))["output"]
    for broken in ("[", History().metadata(73, created_at=None, previous_submissions=[3, {}])):
        assert upload(root, solution, broken)["score"] == 30


def test_all_is_off_unless_set(container, solution):
    history = History()
    for hours in range(90, 99):
        history.add(hours, {"score": hours, "extra_data": {"status": "graded"}})
    results = upload(container, solution, history.metadata(99))
    assert (results["score"], results["output"]) == (30, "Graded a.ipynb.")


FATES = ["graded"] * 4 + ["unreadable", "grader error", "lost"]
UPLOADS = st.tuples(st.sampled_from([1, 2, 5, 12, 24]), st.sampled_from(FATES), st.integers(0, 3))


@given(st.integers(1, 3), st.lists(UPLOADS, min_size=5, max_size=25))
def test_any_sequence_of_attempts(tmp_path_factory, limit, uploads):
    """Nobody is refused under the limit. Only lost results ever let anybody past it."""
    path = tmp_path_factory.getbasetemp() / "submission_metadata.json"
    history, graded, hours, lost_at = History(), [], 0, -99
    for wait, fate, score in uploads:
        hours += wait
        if fate == "lost":
            history.add(lost_at := hours, None)
            continue
        path.write_text(history.metadata(hours))
        attempt = Attempt(read_metadata(path), LabSettings(attempts_per_day=limit))
        over = sum(hours - time < 24 for time, _ in graded) >= limit
        if results := attempt.refusal():
            assert over
            assert results["score"] == graded[-1][1]
        else:
            assert not over or hours - lost_at < 24
            score *= fate == "graded"
            results = attempt.settled(
                {"score": score, "output": "", "extra_data": {"status": fate}}
            )
            graded += [(hours, score)] if fate == "graded" else []
        history.add(hours, results)


@pytest.mark.parametrize(
    "lines, words",
    [
        ("due = 2027-02-01", "offset from UTC, as in 2027-02-01T23:59:00-08:00"),
        ("due = 2027-02-01T23:59:00", "labs.neuron.due needs"),
        ('due = "Monday"', "labs.neuron.due needs"),
        ("due = 1/2/2027", "Write a date as"),
        ("late_percent_per_day = 101", "from 0 to 100"),
        ('late_percent_per_day = "10%"', "from 0 to 100"),
        ("attempts_per_day = 0", "For no limit, leave it out"),
        ("extensions = 3", "a table of dates"),
        ("[labs.neuron.extensions]\n12 = 2027-02-04T23:59:00Z", "Set labs.neuron.due"),
        ("[labs.neuron.extensions]\n12 = 23:59:00", "extensions.12 needs"),
        ("[labs.neuron.extensions]\na.b = 2027-02-04T23:59:00Z", "Put it in quotes"),
        ("[labs.neuron.extensions]\na@b = 2027-02-04T23:59:00Z", "an email in quotes"),
        ("[labs.neuron.extensions]\nattempts_per_day = 3", "Move it above"),
    ],
)
def test_a_slip_in_the_rules_gets_one_line(tmp_path, lines, words):
    write(tmp_path, {"neuronlab.toml": f"[labs.neuron]\n{lines}\n"})
    assert words in neuronlab("build", "neuron", cwd=tmp_path, expect=1).stderr.splitlines()[-1]


def test_quoted_dates_reach_the_zip(image, solution, open_folder):
    dates = 'due = "2020-02-01 23:59-08:00"\nextensions = {12 = "2020-02-04T23:59:00Z"}'
    root = built(open_folder, image, RULES + dates)
    assert "2020-02-01 23:59:00-08:00" in (root / "source/neuronlab.toml").read_text()
    assert upload(root, solution, History().metadata(0))["score"] == 30
