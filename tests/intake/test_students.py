"""Each student has exactly one row, whatever the download, and no slip of ours is their zero."""

import csv
import os
import shutil
import tracemalloc
from datetime import datetime, timezone

import pytest
import yaml

from autograder.intake.students import read_roster
from support import COMMAND, ROOT, declaration, edited, neuronlab, unavailable, write, zip_of

UUID = "0f8fad5b-d9cb-469f-a165-70867728950e"


def grade(folder, *arguments, **options):
    return neuronlab("grade", "neuron", *arguments, "--out", "out", cwd=folder, **options)


def rows(folder, *columns):
    with (folder / "out" / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        table = list(csv.DictReader(file))
    return sorted(tuple(row[name] for name in columns or ("name", "id", "total")) for row in table)


def roster(folder, *paths):
    names = declaration("neuron").names
    return read_roster([folder / path for path in paths], folder / "out", "neuron", names, ())


def record(key, time, *names):
    people = "".join(f"  - :name: {name}\n    :email: {name}@example.edu\n" for name in names)
    return f"{key}:\n  :submitters:\n{people}  :created_at: 2027-02-{time}\n"


def test_canvas_names_in_any_script_and_of_groups(tmp_path, solution):
    names = ["शर्माअनन्या", "สมศักดิ์ใจดี", "İpek".lower(), "علی\u200cرضا", "team_1", "group_101"]
    files = {f"{n}_{id}_5{id}_neuron.ipynb": solution for id, n in enumerate(names, 1005)}
    uses = "from helpers import HALF\nor_weights = (-HALF, *map(int, open('data.csv')))"
    files |= {
        "ann_109_59009_2027_01_lab.ipynb": edited(solution, uses),
        f"ann_109_59010_helpers-{UUID}.py": "HALF = 0.5",
        "ann_109_59011_data-1.csv": "1\n1\n",
        "bo_110_59012_20270001_lab.ipynb": edited(solution, uses.replace("data", "data-1")),
        "bo_110_59013_helpers.py": "HALF = 0.5",
        "bo_110_59014_data-1.csv": "1\n1\n",
    }
    grade(write(tmp_path, {"submissions.zip": zip_of(files)}), "submissions.zip")
    expected = [("ann", "109"), ("bo", "110"), *((n, str(id)) for id, n in enumerate(names, 1005))]
    assert rows(tmp_path) == sorted((*one, "30") for one in expected)
    imported = (tmp_path / "out" / "canvas.csv").read_text("utf-8")
    assert all(f"{name},{id},,,,30" in imported for name, id in expected)
    ann = roster(tmp_path, "submissions.zip").entries[0]
    assert ann.sequence == 59011
    assert ann.download_names["helpers.py"] == f"ann_109_59010_helpers-{UUID}.py"


@pytest.mark.parametrize("paths", [("first.zip", "later.zip"), ("later.zip", "first.zip")])
def test_an_extension_on_canvas_replaces_the_earlier_work(tmp_path, solution, skeleton, paths):
    first = {"ann_41_880_neuron.ipynb": skeleton, "bob_42_881_neuron.ipynb": skeleton}
    later = {"ann_LATE_41_990_neuron-1.ipynb": solution}
    grade(write(tmp_path, {"first.zip": zip_of(first), "later.zip": zip_of(later)}), *paths)
    assert rows(tmp_path) == [("ann", "41", "30"), ("bob", "42", "0")]


def test_a_member_of_a_group_who_hands_in_again_has_one_row(tmp_path, solution, skeleton):
    def export(key, notebook, *about):
        return {"submission_metadata.yml": record(key, *about), f"{key}/neuron.ipynb": notebook}

    first = export("submission_1", skeleton, "01 12:00:00.5 Z", "ann", "bob")
    later = export("submission_2", solution, "01 08:00:00.000000000 -08:00", "ann")
    grade(write(tmp_path, {"first": first, "later": later}), "later", "first")
    assert rows(tmp_path) == [("ann", "", "30"), ("bob", "", "0")]
    (entry,) = roster(tmp_path, "later").entries
    assert entry.handed_in_at == datetime(2027, 2, 1, 16, tzinfo=timezone.utc)
    shown = grade(tmp_path, "later/submission_2", "later/submission_metadata.yml", expect=1)
    assert "Give the folder" in shown.stderr


def moodle(new, old, gap="/"):
    return {
        f"Zoë O'Neil_71_assignsubmission_file{gap}my_neuron.ipynb": new,
        f"Zoë O'Neil_71_assignsubmission_onlinetext{gap}onlinetext.html": "<p>Attached</p>",
        f"王 芳_72_assignsubmission_file{gap}neuron.ipynb": old,
    }


def brightspace(new, old):
    return {
        "index.html": "<html>",
        "710-900 - Zoë O'Neil - Oct 9, 2025 1122 PM/neuron.ipynb": old,
        "710-900 - Zoë O'Neil - Oct 10, 2025 105 AM/neuron.ipynb": new,
        "720-900 - 王 芳 - Oct 10, 2025 105 AM/neuron.ipynb": new,
        "720-900 - 王 芳 - Oct 10, 2025 1001 AM/neuron.ipynb": old,
    }


def blackboard(new, old):
    return {
        "Lab_2_z_oneil_attempt_2027-02-01-12-00-00_neuron.ipynb": old,
        "Lab_2_z_oneil_attempt_2027-02-01-12-00-00.txt": "Name: Zoë O'Neil (z_oneil)\r\n",
        "Lab_2_z_oneil_attempt_2027-02-02-09-00-00_neuron.ipynb": new,
        "Lab_2_z_oneil_attempt_2027-02-02-09-00-00.txt": "Name: Zoë O'Neil (z_oneil)\r\n",
        "Lab_2_f_wang_attempt_2027-02-01-12-00-00_作业.ipynb": old,
        "Lab_2_f_wang_attempt_2027-02-01-12-00-00.txt": "姓名: 王 芳",
    }


MOODLE = [("Zoë O'Neil", "71", "30"), ("王 芳", "72", "0")]


@pytest.mark.parametrize(
    "make, expected",
    [
        (moodle, MOODLE),
        (lambda *work: moodle(*work, "_/"), MOODLE),
        (lambda *work: moodle(*work, "_"), MOODLE),
        (brightspace, [("Zoë O'Neil", "710", "30"), ("王 芳", "720", "0")]),
        (blackboard, [("Zoë O'Neil", "z_oneil", "30"), ("f_wang", "f_wang", "0")]),
    ],
)
def test_other_platforms_zipped_and_unpacked(tmp_path, solution, skeleton, make, expected):
    files = make(solution, skeleton)
    write(tmp_path, {"download.zip": zip_of(files), "unpacked": {"Lab 2": files}})
    grade(tmp_path, "download.zip", "unpacked")
    assert rows(tmp_path) == expected
    assert rows(tmp_path, "status") == [("graded",), ("graded",)]


@pytest.mark.parametrize(
    "file, path, folder",
    [
        ("team_1_109_9009_neuron.ipynb", "", "team_1_109"),
        ("ann_LATE_41_990_work.zip", "", "ann_41"),
        ("late/ann_LATE_41_990_neuron.ipynb", "late", "ann_41"),
        ("Ann Lee_71_assignsubmission_file_neuron.ipynb", "", "Ann Lee_71"),
        ("Ann Lee_71_assignsubmission_file/neuron.ipynb", "", "Ann Lee_71"),
        ("Ann_71_assignsubmission_file/neuron.ipynb", "Ann_71_assignsubmission_file", "Ann_71"),
        ("late/Ann Lee_71_assignsubmission_file/neuron.ipynb", "late", "Ann Lee_71"),
        ("710-900 - Ann - Oct 10, 2025 105 AM/neuron.ipynb", "", "Ann_710"),
        ("Lab 2_ann_attempt_2027-02-01-12-00-00_neuron.ipynb", "", "ann"),
        ("2027 - Lab 2 - Fall 2027/ann.ipynb", "2027 - Lab 2 - Fall 2027", "ann"),
        ("ann/neuron.ipynb", "ann", "ann"),
    ],
)
def test_a_lone_late_file_is_that_students(tmp_path, solution, file, path, folder):
    content = zip_of({"neuron.ipynb": solution}) if file.endswith(".zip") else solution
    grade(write(tmp_path, {file: content}), path or file)
    assert [one.parent.name for one in tmp_path.glob("out/*/feedback.html")] == [folder]


@pytest.mark.parametrize(
    "paths",
    [
        ["ann/neuron.ipynb", "bob/neuron.ipynb", "roster.csv"],
        ["ann", "bob", "bob/"],
    ],
)
def test_paths_are_named_after_their_folders(tmp_path, solution, skeleton, paths):
    write(tmp_path, {"ann/neuron.ipynb": solution, "bob/neuron.ipynb": skeleton, "roster.csv": ""})
    grade(write(tmp_path, {"ann/data/points.csv": ""}), *paths)
    assert rows(tmp_path) == [("ann", "", "30"), ("bob", "", "0")]
    (tmp_path / "out").rename(tmp_path / "earlier")
    assert "earlier holds results" in grade(tmp_path, "earlier", expect=1).stderr


def test_a_plain_class_with_attempts_and_strays(tmp_path, solution, skeleton):
    wrong = edited(solution, "or_weights = (0, 0, 0)")
    files = {
        "ann": {"neuron.ipynb": solution, "gradebook.xlsx": ""},
        "bob": {"attempt1.ipynb": wrong, "attempt2.ipynb": wrong, "attempt3.ipynb": solution},
        "cy.json": solution,
    }
    strays = {"Lab 2.pdf": "%PDF", "roster.csv": "a,b", "notes.txt": "hi", "neuron.ipynb": skeleton}
    shown = grade(write(tmp_path, {"class": files | strays}), "class").stderr
    assert rows(tmp_path) == [(name, "", "30") for name in ("ann", "bob", "cy")]
    assert all(f"Passed over {name}" in shown for name in strays)


@pytest.mark.slow
@pytest.mark.parametrize(
    "path, files, layouts",
    [
        (
            "class",
            ["secA/ann", "secA/bob", "secB/cy"],
            {"sections": ["ann", "bob", "cy"], "class": ["secA", "secB"]},
        ),
        (
            "lab.zip",
            ["neuron_01", "neuron_02"],
            {"class": ["neuron_01", "neuron_02"], "student": ["lab"]},
        ),
        ("bob", ["attempt1", "attempt2"], {"class": ["attempt1", "attempt2"], "student": ["bob"]}),
    ],
)
def test_an_ambiguous_layout_stops_until_it_is_settled(tmp_path, skeleton, path, files, layouts):
    files = {f"{name}.ipynb": skeleton for name in files}
    write(tmp_path, {path: zip_of(files) if path.endswith(".zip") else files})
    shown = grade(tmp_path, path, expect=1).stderr
    assert not (tmp_path / "out").exists()
    for layout, expected in layouts.items():
        assert f"--layout {layout}" in shown
        grade(tmp_path, path, "--layout", layout)
        assert sorted(one.parent.name for one in tmp_path.glob("out/*/feedback.html")) == expected
        shutil.rmtree(tmp_path / "out")


@pytest.mark.parametrize("name", ["{0}_{1}_9{1}_xor.ipynb", "{0}.ipynb"])
def test_the_wrong_lab_for_a_class_stops(tmp_path, solution, name):
    xor = (ROOT / "assignments" / "xor.ipynb").read_bytes()
    work = {"ann": solution, "bob": xor, "cy": xor}
    files = {name.format(who, id): work[who] for id, who in enumerate(work, 41)}
    shown = grade(write(tmp_path, {"class.zip": zip_of(files)}), "class.zip", expect=1).stderr
    assert "Give xor in place of neuron" in shown
    assert not (tmp_path / "out").exists()


def test_what_the_instructor_cannot_read_has_no_mark(tmp_path, solution):
    files = {"ann.ipynb": solution, "bob.ipynb": solution, "cy/neuron.ipynb": solution}
    folder = write(tmp_path / "class", files | {"dee.zip": zip_of({"neuron.ipynb": solution})})
    (folder / "eve.ipynb").symlink_to("ann.ipynb")
    for name in ("bob.ipynb", "cy", "dee.zip"):
        (folder / name).chmod(0)
    command = [COMMAND]
    if os.geteuid() == 0:  # root reads anything, unless it gives up that right
        if not shutil.which("setpriv"):
            unavailable("setpriv is not installed")
        command = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", COMMAND]
    arguments = [*command[1:], "grade", "neuron", "class", "--out", "out"]
    neuronlab(*arguments, cwd=tmp_path, command=command[0], expect=1)
    (folder / "cy").chmod(0o700)
    ann, *others = rows(tmp_path, "name", "total", "status", "note")
    assert ann[:3] == ("ann", "30", "graded")
    assert [row[:3] for row in others] == [
        (name, "", "grader error") for name in ("bob", "cy", "dee", "eve")
    ]
    assert all("Permission denied" in row[3] for row in others[:3])
    assert "is a link" in others[3][3]


def test_a_huge_metadata_file_is_read_in_little_memory(tmp_path):
    outputs = ["x " * 50_000, "a: b\n\nsubmission_9:\n\n", "it's\n"]
    results = {"tests": [{"output": text} for text in outputs]}
    bulk = yaml.dump({"key": {":history": [{":id": 1, ":results": results}], ":results": results}})
    text = "".join(
        f"submission_{n}:" + bulk.removeprefix("key:") + about.partition("\n")[2]
        for n in range(900)
        for about in [record("", "01 12:00:00 Z", f"s{n}")]
    )
    assert len(text) > 80 * 2**20
    write(tmp_path, {"export.zip": zip_of({"export/submission_metadata.yml": text})})
    declaration("neuron")
    tracemalloc.start()
    entries = roster(tmp_path, "export.zip").entries
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert [entry.students[0].name for entry in entries] == [f"s{n}" for n in range(900)]
    assert peak < 20 * 2**20
