"""A lab of one's own: one folder, anywhere."""

# A row of the table reads best on one line.
# ruff: noqa: E501

import json
import re
import zipfile

import pytest

from support import ROOT, Results, code_cell, code_of, execute, neuronlab, text_of, unzip, write


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    neuronlab("new", "rain lab", cwd=folder)
    write(folder / "rain lab", {"held_back.csv": "secret", "notes.txt": "secret"})
    neuronlab("build", "./rain lab", cwd=folder)
    return folder


@pytest.fixture
def lab(tmp_path):
    neuronlab("new", "rain", cwd=tmp_path)
    return tmp_path / "rain"


def change(path, old, new):
    if path.suffix == ".ipynb":
        old, new = json.dumps(old)[1:-1], json.dumps(new)[1:-1]
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def add_cell(master, source, kind="code"):
    document = json.loads(master.read_text())
    document["cells"].append(code_cell(source) | {"cell_type": kind})
    master.write_text(json.dumps(document))


def graded(folder, lab, *cells, files=None):
    """The results of the untouched notebook with these cells after it."""
    name = lab.rpartition("/")[2]
    with zipfile.ZipFile(folder / "dist" / name / "student.zip") as kit:
        document = json.loads(kit.read(f"{name}.ipynb"))
    document["cells"] += map(code_cell, cells)
    write(folder, {"work/one": {"a.ipynb": json.dumps(document)} | (files or {})})
    neuronlab("grade", lab, "work", "--out", f"out {name}", cwd=folder)
    return Results(folder / f"out {name}" / "one" / "results.json")


@pytest.mark.slow
def test_the_example_verifies(example):
    assert neuronlab("verify", "./rain lab", cwd=example).stdout.count("  ok  ") == 6


@pytest.mark.slow
def test_verify_finds_a_question_that_an_untouched_stub_answers(lab):
    add_cell(
        lab / "rain.ipynb", "def again(celsius):\n    return standardized(celsius)  # SOLUTION"
    )
    added = 'Question("again", public=lambda random: [Case((random.rand(4),))]), Question("wettest"'
    change(lab / "questions.py", 'Question("wettest"', added)
    shown = neuronlab("verify", "./rain", cwd=lab.parent, expect=1).stdout
    assert "again: an answer that only calls the untouched standardized earns 1 of 1" in shown


BROKEN_PICTURE = "from labkit.plots.style import picture\n@picture\ndef broken(): return 1 / 0\n"


@pytest.mark.slow
def test_verify_finds_what_fails_only_in_the_students_notebook(lab, monkeypatch):
    another_python = json.dumps({"argv": ["false"], "display_name": "", "language": "python"})
    write(lab.parent, {"jupyter/kernels/python3/kernel.json": another_python})
    monkeypatch.setenv("JUPYTER_PATH", str(lab.parent / "jupyter"))
    write(lab, {"plots.py": BROKEN_PICTURE})
    for source in ("import plots", "plots.broken()", "from labkit.plots import gone as plots"):
        add_cell(lab / "rain.ipynb", source)
    shown = neuronlab("verify", "./rain", cwd=lab.parent, expect=1).stdout
    assert "could not be drawn (ZeroDivisionError)" in shown
    assert "ImportError: cannot import name 'gone'" in shown


def test_only_the_files_that_the_notebook_names_are_handed_out(example):
    for name, data in (
        ("student", "weather.csv"),
        ("autograder", "solutions/rain lab/weather.csv"),
    ):
        with zipfile.ZipFile(example / "dist" / "rain lab" / f"{name}.zip") as archive:
            assert [one for one in archive.namelist() if one.endswith((".csv", "notes.txt"))] == [
                data
            ]
            assert "pandas" in archive.read("requirements.txt").decode().split()
    with zipfile.ZipFile(example / "dist" / "rain lab" / "student.zip") as kit:
        assert "Westport" not in kit.read("checks/rain lab/wettest.py").decode()
        assert not [name for name in kit.namelist() if "questions" in name]
        assert "numpy, pandas" in kit.read("README.md").decode()


def test_other_right_answers_pass_and_the_labs_data_wins(example):
    results = graded(
        example,
        "./rain lab",
        "def mean_rain(t):\n    return t.pivot_table('rain_mm', 'town').iloc[::-1, 0]",
        "def standardized(c):\n    return [(x - c.mean()) / c.std() for x in c]",
        "wettest = ' ' + weather.groupby('town').rain_mm.sum().idxmax().upper()",
        files={"weather.csv": "town,rain_mm\nNorthby,1"},
    )
    assert (results.score, results.summary) == (5, "Graded a.ipynb.")


def test_wrong_answers_are_explained(example):
    results = graded(
        example,
        "./rain lab",
        "def mean_rain(t):\n    return t.groupby('town').rain_mm.max()",
        "def standardized(c):\n    return (c - c.mean()) / np.var(c)",
        "wettest = 'Northby'",
    )
    assert results.score == 0
    assert results.mistake("standardized") == "variance"
    assert "Westport" not in results.output("wettest")


@pytest.mark.slow
def test_the_example_runs_in_a_kernel(example, tmp_path):
    dist = example / "dist" / "rain lab"
    shown = execute((dist / "solution.ipynb").read_bytes(), unzip(dist / "student.zip", tmp_path))
    assert "3 of 3" in text_of(shown[-1])


def test_a_stand_in_reads_the_labs_files_and_no_others(lab):
    master, questions = lab / "rain.ipynb", lab / "questions.py"
    write(lab, {"other.csv": "a\n1", "held_back.csv": "a\nsecret"})
    add_cell(master, "def load(path):\n    return pd.read_csv(path)  # SOLUTION\n# Try other.csv")
    add_cell(master, "def width(n):\n    return n * load('weather.csv').shape[1]  # SOLUTION")
    added = """Question("load", public=lambda _: [Case(("other.csv",))],
            hidden=lambda _: [Case(("weather.csv",))]),
        Question("width", public=lambda random: [Case((random.randint(999),))]),
        Question("wettest\""""
    change(questions, 'Question("wettest"', added)
    neuronlab("build", "./rain", cwd=lab.parent)
    honest = "def width(n):\n    return n * load('weather.csv').shape[1]"
    assert graded(lab.parent, "./rain", honest).marks["width"]["score"] == 1
    prying = graded(lab.parent, "./rain", "def width(n):\n    print(load('held_back.csv'))")
    assert "PermissionError" in prying.output("width")
    assert "secret" not in prying.text


SLIPS = {
    "parts": ("questions.py", 'Part("The result", loose=True)', 'Part("a"), Part("b")', "question mean_rain", "Give one Part for each"),
    "list of cases": ("questions.py", "lambda random: [Case((random.uniform(-5, 25, n).round(1),)) for n in (3, 5)]", "[Case((1,))]", "question standardized", "lambda random:"),
    "no cases": ("questions.py", "public=lambda random: [Case((random.uniform(-5, 25, n).round(1),)) for n in (3, 5)],", "", "question standardized", "Add public="),
    "argument missing": ("questions.py", "Case((random.uniform(-5, 25, n).round(1),))", "Case(())", "question standardized", "Give one value for each"),
    "no tuple": ("questions.py", ".round(1),))", ".round(1)))", "question standardized", "as in Case((X,))"),
    "no Case": ("questions.py", "Case((random.uniform(-5, 25, n).round(1),))", "(n,)", "question standardized", "a list of cases"),
    "not random": ("questions.py", "random.uniform(-5, 25, n).round(1)", "weather.celsius[:n]", "question standardized", "Draw the arguments from `random`"),
    "odd argument": ("questions.py", "random.uniform(-5, 25, n).round(1)", "random", "question standardized", "cannot be graded (RandomState)"),
    "solution fails": ("questions.py", "weather.sample(n, random_state=random)", "weather.sample(n)[['month']]", "question mean_rain", "makes the solution fail: KeyError"),
    "generator fails": ("questions.py", "random.uniform", "random.unifrom", "line 22, question standardized", "AttributeError"),
    "misspelt field": ("questions.py", "hints=", "hint=", "questions.py, line 12", "unexpected keyword argument 'hint'"),
    "syntax": ("questions.py", "points=1,", "points=1", "questions.py, line 31", "SyntaxError"),
    "one hint": ("questions.py", '["Look up DataFrame.groupby."]', '"Group."', "question mean_rain", "Put [] round it"),
    "unknown id": ("questions.py", '"wettest"', '"driest"', "question driest", "does not define driest"),
    "same id": ("questions.py", '"wettest"', '"standardized"', "question standardized", "Give each its own"),
    "later need": ("questions.py", "points=2,\n            public=lambda random: [Case((w", "needs=['wettest'], public=lambda random: [Case((w", "question mean_rain", "earlier question"),
    "no LAB": ("questions.py", "LAB =", "lab =", "questions.py", "has no LAB"),
    "package unlisted": ("questions.py", 'packages=["pandas"],', "", "rain.ipynb, cell 2, line 2", "it imports pandas. List it"),
    "package unknown": ("questions.py", '["pandas"]', '["pandas", "sklearn"]', "questions.py", '"scikit-learn"'),
    "package for cases": ("questions.py", "import pandas as pd", "import pandas as pd, scipy", "questions.py imports scipy", "List it"),
    "rule elsewhere": ("questions.py", "points=1,", "public=lambda _: [Case(rule=lambda *_: None)],", "question wettest", "rules.py"),
    "loading cell": ("rain.ipynb", '"weather.csv")', '"wether.csv")', "rain.ipynb, cell 2, line 4", "FileNotFoundError"),
    "no marker": ("rain.ipynb", "  # SOLUTION", "", "rain.ipynb, cell 8", "wettest has no SOLUTION marker"),
    "undeclared": ("rain.ipynb", "weather.head()", "towns = 4  # SOLUTION", "rain.ipynb, cell 2", "nothing grades towns"),
    "own stub": ("rain.ipynb", "weather.head()", "def driest(): ...", "rain.ipynb, cell 2", "nothing grades driest"),
    "stray check": ("rain.ipynb", "weather.head()", 'grader.check("q1")', "rain.ipynb, cell 2", "it checks q1"),
    "otter block": ("rain.ipynb", "## The wettest town", "# BEGIN QUESTION", "rain.ipynb, cell 7", "declare each question"),
    "imports questions": ("rain.ipynb", "weather.head()", "import questions", "rain.ipynb", "students would get that"),
}  # fmt: skip


@pytest.mark.parametrize("slip", SLIPS)
def test_an_authors_slip_gets_one_line(lab, slip):
    file, old, new, place, remedy = SLIPS[slip]
    change(lab / file, old, new)
    (line,) = neuronlab("build", "./rain", cwd=lab.parent, expect=1).stderr.splitlines()
    assert str(lab) in line
    assert place in line
    assert remedy in line
    assert not (lab.parent / "dist").exists()


ENDLESS = {
    "generator": ("questions.py", "random.uniform(-5, 25, n)", "next(x for x in iter(int, 1) if x)", "questions.py, line 22, question standardized"),
    "solution": ("rain.ipynb", "return above /", "while True: pass\n    return above /", "question standardized"),
    "mistake": ("questions.py", '"return (celsius -', '"while True: pass", "return (celsius -', "question standardized"),
    "master": ("rain.ipynb", "weather.head()", "while True: pass", "rain.ipynb, cell 2"),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("part", ENDLESS)
def test_an_authors_code_that_never_ends_is_stopped(lab, monkeypatch, part):
    file, old, new, place = ENDLESS[part]
    monkeypatch.setattr("autograder.labs.time_limit.SECONDS", 2)
    change(lab / file, old, new)
    (line,) = neuronlab("build", "./rain", cwd=lab.parent, expect=1).stderr.splitlines()
    assert place in line
    assert "still running after 2 seconds" in line


def test_a_bare_name_never_loads_a_folder_nearby(lab):
    write(lab, {"questions.py": "open('ran', 'w')"})
    assert "write ./rain" in neuronlab("build", "rain", cwd=lab.parent, expect=1).stderr
    assert not list(lab.parent.rglob("ran"))


def test_new_leaves_a_used_folder_alone(lab):
    assert "not empty" in neuronlab("new", "rain", "--from", "xor", cwd=lab.parent, expect=1).stderr


@pytest.mark.slow
def test_a_copy_of_a_bundled_lab_is_its_own(tmp_path):
    neuronlab("new", "week-4", "--from", "xor", cwd=tmp_path)
    change(
        tmp_path / "week-4" / "mistakes.py",
        "ADD_PRODUCT = [",
        'ADD_PRODUCT = [Mistake("mine", "No.", ["return X[:1]"]),',
    )
    assert neuronlab("verify", "./week-4", cwd=tmp_path).stdout.count("  ok  ") == 6
    assert (
        graded(tmp_path, "./week-4", "def add_product(X):\n    return X[:1]").mistake("add_product")
        == "mine"
    )
    dist = tmp_path / "dist" / "week-4"
    shown = execute(
        (dist / "solution.ipynb").read_bytes(), unzip(dist / "student.zip", tmp_path / "kit")
    )
    assert "image/png" in shown[3][-1]["data"]


def headings(notebook):
    text = "\n".join(
        "".join(c["source"]) for c in json.loads(notebook)["cells"] if c["cell_type"] == "markdown"
    )
    return re.findall(r"(?m)^### (.*)", text)


def test_dropping_questions_from_a_subfolder(tmp_path):
    settings = (
        '[labs.neuron]\ndrop = ["boundary", "predict", "xor_boundary"]\n[points.neuron]\nmodel = 1'
    )
    below = write(tmp_path, {"neuronlab.toml": settings, "week 2": {}}) / "week 2"
    assert str(tmp_path / "neuronlab.toml") in neuronlab("build", "neuron", cwd=below).stderr
    solution = (below / "dist" / "neuron" / "solution.ipynb").read_bytes()
    assert not re.search(r"boundary|predict", "\n".join(code_of(solution)))
    assert headings(solution)[1] == "2. The activations (1 point)"
    assert headings(solution)[5:7] == [
        "6. The training loop (5 points)",
        "7. AND by hand (1 point)",
    ]
    assert b"Part 2: logic gates" in solution
    assert b"Last, explain it" in solution
    neuronlab("grade", "neuron", "dist/neuron/solution.ipynb", "--out", "out", cwd=below)
    results = Results(below / "out" / "solution" / "results.json")
    assert (results.score, len(results.marks), results.summary) == (21, 9, "Graded solution.ipynb.")


@pytest.mark.parametrize(
    "name, settings, words",
    [
        (
            "neuronlab.toml",
            '[labs.neuron]\ndrop = ["model"]',
            "model is needed for predict, training",
        ),
        ("neuronlab.toml", '[labs.neuron]\ndrop = ["bondary"]', "Did you mean 'boundary'?"),
        ("neuronlab.toml", '[labs.neuron]\ndrop = "boundary"', "labs.neuron.drop"),
        ("neuronlab.toml", 'drop = ["boundary"]', "under a heading [labs.<lab>]"),
        ("neuronlab.toml", "[labs.nueron]\ndrop = []", "Did you mean 'labs.neuron'?"),
        ("Neuronlab.toml", "", "Rename it to neuronlab.toml"),
    ],
)
def test_a_slip_in_the_settings_is_named(tmp_path, name, settings, words):
    write(tmp_path, {name: settings})
    assert words in neuronlab("build", "neuron", cwd=tmp_path, expect=1).stderr


def test_the_generic_code_names_no_neuron():
    folders = ("autograder", "assignments/labkit/checking", "assignments/labkit/running")
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert len(paths) > 50
    named = r"(?i)neuron(?!lab)|perceptron|sigmoid|\bxor\b|\bgates?\b"
    assert [path.name for path in paths if re.search(named, path.read_text())] == []


MAKES_WEATHER = """
import pathlib, shutil, sklearn
shutil.copy("raw.csv", "weather.csv")
pathlib.Path("unused.csv").touch()
"""


@pytest.mark.slow
def test_data_that_a_script_makes_is_shipped_without_the_script(tmp_path, lab):
    (lab / "weather.csv").rename(lab / "raw.csv")
    write(lab, {"make_data.py": MAKES_WEATHER})
    before = sorted(lab.iterdir())
    for town in ("Westport", "Eastport"):
        (lab / "raw.csv").write_text((lab / "raw.csv").read_text().replace("Westport", town))
        neuronlab("build", "./rain", cwd=tmp_path)
        for archive in ("student.zip", "autograder.zip"):
            with zipfile.ZipFile(tmp_path / "dist" / "rain" / archive) as files:
                (data,) = (n for n in files.namelist() if n.endswith((".csv", "make_data.py")))
                assert town in files.read(data).decode()
    assert sorted(lab.iterdir()) == before


def test_a_script_that_fails_to_make_data_is_named(tmp_path, lab):
    write(lab, {"make_data.py": "import nowhere"})
    shown = neuronlab("build", "./rain", cwd=tmp_path, expect=1).stderr
    assert "make_data.py failed: ModuleNotFoundError: No module named 'nowhere'" in shown
