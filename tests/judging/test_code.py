"""Untidy code costs only what it breaks."""

import resource

import pytest

from support import COMMAND, FULL, QUICK_LIMITS, edited, grade_class, grade_each

MODEL = "def model(X, W, b):\n    return 1 / (1 + np.exp(-(X @ W + b)))"
STOPPERS = {
    "loop": ("while True: pass", "ran out of time"),
    "loop-in-c": ("sum(range(10**12))", "ran out of time"),
    "sleep": ("import time; time.sleep(3600)", "slept too long"),
    "allocation": ("import numpy; huge = numpy.ones(10**10)", "ran out of memory"),
    "growth": ("hoard = [bytes(10**7) for _ in range(10**6)]", "ran out of memory"),
    "exit": ("import os; os._exit(0)", "crashed"),
    "crash": ("import ctypes; ctypes.string_at(0)", "crashed"),
}
HARMLESS = {
    "magics": "%matplotlib inline\n%load_ext autoreload\n%config A.b = 1\nt = %timeit -o 1",
    "shell": "!pip install not-a-package\n%pip install neither\nfiles = !ls",
    "display": "display(np.eye(2))\nfrom IPython.display import HTML\ndisplay(HTML('<b>'))",
    "help": "np.exp?",
    "progress-bar": "from tqdm.notebook import tqdm\nfor _ in tqdm(range(3)): pass",
    "plots": "import matplotlib.pyplot as plt\nplt.scatter(*X.T, c=y.ravel())\nplt.show()",
    "saved-plot": "import matplotlib.pyplot as plt\nplt.title('$x^2$')\nplt.savefig('a.png')",
    "late-imports": "import statistics, fractions, decimal, numpy.polynomial, numpy.testing, csv",
    "other-language": "%%bash\necho (",
    "own-file": "np.save('W.npy', np.eye(2)); np.load('W.npy')",
}
NOTED = {
    "syntax-error": ("x = 1\nprint(x", "cell 1, line 2"),
    "exception": ("x = 1\n\nx / 0", "cell 1, line 3"),
    "input": ("name = input('Name? ')", "cell 1, line 1"),
    "system-exit": ("raise SystemExit", "cell 1, line 1"),
    "keyboard-interrupt": ("raise KeyboardInterrupt", "cell 1, line 1"),
    "colab": ("from google.colab import drive\ndrive.mount('/content')", "google"),
    "sklearn": ("import sklearn", "sklearn"),
    "data-file": ("open('plants.csv')", "plants.csv"),
    "recursion": ("def f(): f()\nf()", "RecursionError"),
    "deep-nesting": ("(" * 5000 + ")" * 5000, "cell 1"),
    "null-byte": ("x = 1\0", "cell 1"),
}
RIGHT = {
    "under-time": "%%time\n" + MODEL,
    "under-capture": "%%capture\n" + MODEL,
    "after-a-failing-line": "import seaborn\n" + MODEL,
    "after-a-magic": "%matplotlib inline\n" + MODEL,
    "beside-a-syntax-error": MODEL + "\n\nprint(model(X,",
    "shared-import-line": "import pandas as pd, numpy as N\n" + MODEL.replace("np.", "N."),
    "shared-try": "try:\n    import seaborn\n    import numpy as N\nexcept ImportError:\n    pass\n"
    + MODEL.replace("np.", "N."),
    "annotated": "import pandas as pd\n" + MODEL.replace("(X, W", "(X: pd.DataFrame, W"),
    "sigmoid-overwritten": "def sigmoid(Z):\n    return 1 / (1 + np.exp(-Z))\n"
    "def model(X, W, b):\n    return sigmoid(X @ W + b)\nsigmoid = sigmoid(X)",
    "defined-twice": "def model(X, W, b):\n    return 0\n" + MODEL,
    "prints-megabytes": MODEL.replace("return", "print('x' * 3_000_000); return"),
    "changes-arguments": "def model(X, W, b):\n    X *= W.T\n"
    "    return 1 / (1 + np.exp(-X.sum(axis=1, keepdims=True) - b))",
    "plots-on-each-call": "import matplotlib.pyplot as plt\n"
    + MODEL.replace("return", "plt.figure(); plt.plot(X); plt.show(); return"),
}
DIAGNOSED = {
    "needs-import": (
        "from scipy.special import expit\ndef model(X, W, b):\n    return expit(X @ W + b)",
        "missing-import",
        "scipy",
    ),
    "needs-file": (
        "ONE = np.load('one.npy')\n" + MODEL.replace("1 /", "ONE /"),
        "missing-file",
        "one.npy",
    ),
    "needs-decorator": ("from numba import njit\n@njit\n" + MODEL, "missing-import", "numba"),
    "forgotten-helpers": (
        "from helpers import *\n" + MODEL.replace("np.", ""),
        "missing-import",
        "too",
    ),
    "leftover-stub": (MODEL + "\ndef model(X, W, b): ...", "overwritten", "a later ... in cell 12"),
    "global-data": (MODEL.replace("(X, W", "(data, W"), "global-name", "global variable"),
    "pasted-dash": (MODEL.replace("-(", "–("), "pasted-character", "'–' (U+2013)"),
    "pasted-quotes": (MODEL.replace("return", "print(“hi”); return"), "pasted-character", "line 2"),
    "capital": (MODEL + "\nModel = model\ndel model", "misnamed", "You defined Model"),
    "overwritten": (MODEL + "\nmodel = model(X, X[:2, :1], 0)", "overwritten", "in cell 12"),
    "last-one-counts": (MODEL + "\ndef model(X, W, b): return X @ W + b", "model-no-sigmoid", "Z"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory, solution):
    notebooks = {label: edited(solution, after=[code]) for label, code in HARMLESS.items()}
    notebooks |= {label: edited(solution, before=[code]) for label, (code, _) in NOTED.items()}
    notebooks |= {label: edited(solution, code) for label, code in RIGHT.items()}
    notebooks |= {label: edited(solution, code) for label, (code, *_) in DIAGNOSED.items()}
    notebooks["spelling"] = solution.replace(b"initialization(X)", b"initialisation(X)")
    noisy = "def model(X, W, b):\n    print('x' * 3_000_000)\n    return X"
    return grade_each(tmp_path_factory, notebooks | {"noisy": edited(solution, noisy)})


@pytest.fixture(scope="module")
def stopped(tmp_path_factory, solution):
    notebooks = {}
    for label, (code, _) in STOPPERS.items():
        notebooks[f"top-{label}"] = edited(solution, f"{MODEL}\n{code}\nlater = 1")
        notebooks[f"inside-{label}"] = edited(solution, f"def model(X, W, b):\n    {code}")
    notebooks["called-at-top"] = edited(solution, "def cost(A, y):\n    while 1: pass\ncost(1, 1)")
    return grade_each(tmp_path_factory, notebooks, settings=QUICK_LIMITS)


@pytest.mark.parametrize("label", HARMLESS)
def test_ordinary_notebook_habits_pass_without_a_note(graded, label):
    assert (graded[label].score, graded[label].summary) == (FULL, f"Graded {label}.ipynb.")


@pytest.mark.parametrize("label", NOTED)
def test_a_failing_scratch_cell_gets_only_a_note(graded, label):
    assert graded[label].score == FULL
    assert NOTED[label][1] in graded[label].summary


@pytest.mark.parametrize("label", RIGHT)
def test_a_right_answer_in_untidy_company_passes(graded, label):
    assert graded[label].score == FULL


@pytest.mark.parametrize("label", DIAGNOSED)
def test_the_feedback_names_the_cause(graded, label):
    _, mistake, words = DIAGNOSED[label]
    assert graded[label].lost == ["model"]
    assert graded[label].mistake("model") == mistake
    assert words in graded[label].output("model")


def test_another_spelling_is_suggested_and_charged_once(graded):
    assert graded["spelling"].lost == ["initialization"]
    assert "You defined initialisation" in graded["spelling"].output("initialization")


def test_shown_output_is_capped(graded):
    assert "xxxx" in graded["noisy"].output("model")
    assert len(graded["noisy"].output("model")) < 1500


@pytest.mark.parametrize("label", STOPPERS)
@pytest.mark.slow
def test_a_statement_that_has_to_be_stopped_costs_nothing(stopped, label):
    results = stopped[f"top-{label}"]
    assert results.score == FULL
    assert f"cell 12, line 3 {STOPPERS[label][1]}" in results.summary


@pytest.mark.parametrize("label", STOPPERS)
@pytest.mark.slow
def test_a_function_that_has_to_be_stopped_costs_only_its_question(stopped, label):
    results = stopped[f"inside-{label}"]
    assert (results.score, results.lost) == (FULL - 3, ["model"])
    assert STOPPERS[label][1] in results.output("model")


@pytest.mark.slow
def test_an_endless_function_that_a_cell_calls_costs_only_its_question(stopped):
    assert stopped["called-at-top"].lost == ["cost"]


@pytest.mark.slow
def test_hundreds_of_hangs_end_within_the_cpu_limit_and_keep_the_marks(tmp_path, solution):
    hangs = ["while True: pass"] * 200
    files = {"a.ipynb": edited(solution, before=hangs, after=hangs)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    results = grade_class(tmp_path, files, settings="[limits]\nsubmission_seconds = 20")["a"]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert results.score == FULL
    assert after.ru_utime - before.ru_utime < 20


def test_unseeded_randomness_gives_the_same_result_on_every_run(tmp_path, solution):
    sources = "np.random.rand() + np.random.default_rng().random() + random.Random().random()"
    sources += " + random.random() + os.urandom(1)[0] + hash('a') % 7"
    answer = f"import os, random\ndef cost(A, y):\n    return {sources}"
    files = {f"{name}/neuron.ipynb": edited(solution, answer) for name in "abc"}
    runs = [grade_class(tmp_path / jobs, files, "--jobs", jobs, command=COMMAND) for jobs in "12"]
    assert "yours" in runs[0]["a"].output("cost")
    assert len({results.text for run in runs for results in run.values()}) == 1
