"""Each mistake that learners are known to make is named, and charged to its own question alone.

These are typed as a student would, apart from the snippets that the lab declares.
"""

# A row of the tables reads best on one line.
# ruff: noqa: E501

import re

import pytest

from support import FULL, edited, grade_class, grade_each

HEADS = {
    "initialization": "initialization(X)",
    "model": "model(X, W, b)",
    "cost": "cost(A, y)",
    "gradients": "gradients(A, X, y)",
    "update": "update(dW, db, W, b, learning_rate)",
    "predict": "predict(X, W, b)",
    "boundary": "decision_boundary(x1, W, b)",
}
RANDN = "np.random.randn"
TERMS = "y * np.log(A) + (1 - y) * np.log(1 - A)"
LOOP = """def artificial_neuron(X, y, learning_rate=0.1, n_iter=100):
    W, b = initialization(X)
    history = []
    for i in range(n_iter):
        A = model(X, W, b)
        history += [cost(A, y)]
        dW, db = gradients(A, X, y)
        W, b = update(dW, db, W, b, learning_rate)
    return (W, b, np.array(history))"""


def loop(*changes):
    source = LOOP
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source
        source = source.replace(old, new)
    return source


# The mistake's id, its question, the score that it keeps there, and the answer. It keeps
# the share of each returned value that is right, and of cases where the slip cannot show (m = 1).
CATALOGUE = [
    ("init-from-data", "initialization", 0, f"return X, {RANDN}(1)"),
    ("init-from-data", "initialization", 0, f"return X.sum(0), {RANDN}(1)"),
    ("init-hardcoded-size", "initialization", 0, f"return {RANDN}(2, 1), {RANDN}(1)"),
    ("init-x-as-count", "initialization", 0, f"return {RANDN}(X, 1), {RANDN}(1)"),
    ("init-x-as-count", "initialization", 0, f"return {RANDN}(X[1], 1), {RANDN}(1)"),
    ("init-flat-weights", "initialization", 0, f"return {RANDN}(X.shape[1]), {RANDN}(1)"),
    ("init-bias-shape", "initialization", 0.3, f"return {RANDN}(X.shape[1], 1), {RANDN}(len(X))"),
    ("init-returns-shape", "initialization", 0, f"return (X.shape[1], 1), {RANDN}(1)"),
    ("init-rows-for-features", "initialization", 0.47, f"return {RANDN}(len(X), 1), {RANDN}(1)"),
    ("model-elementwise", "model", 0.45, "Z = W * X + b; return 1 / (1 + np.exp(-Z))"),
    ("model-exp-notation", "model", 0, "Z = X @ W + b; return 1 / (1 + e^-Z)"),
    ("model-exp-notation", "model", 0, "Z = X @ W + b; return 1 / (1 + np.e⁻ᶻ)"),
    ("model-exp-notation", "model", 0, "Z = X @ W + b; return 1 / (1 + np.epx(-Z))"),
    ("model-missing-parens", "model", 0, "Z = X.dot(W) + b; return 1/1 + np.exp(-Z)"),
    ("model-exp-sign", "model", 0, "Z = X.dot(W) + b; return 1 / (1 + np.exp(Z))"),
    ("model-operand-order", "model", 0, "Z = W.dot(X) + b; return 1 / (1 + np.exp(-Z))"),
    ("model-operand-order", "model", 0, "Z = np.dot(W.T, X) + b; return 1 / (1 + np.exp(-Z))"),
    ("model-no-sigmoid", "model", 0, "return X.dot(W) + b"),
    ("misspelt", "model", 0, "Z = X.dot(w) + b; return 1 / (1 + np.exp(-Z))"),
    ("global-name", "model", 0, "return 1 / (1 + np.exp(-X @ w - b))\nw = np.ones((2, 1))"),
    ("model-no-bias", "model", 0, "return 1 / (1 + np.exp(-X.dot(W)))"),
    ("loss-one-sign", "cost", 0.45, f"return np.sum(-{TERMS}) / len(y)"),
    ("loss-swapped-args", "cost", 0, f"def cost(y, A):\n    return -np.sum({TERMS}) / len(y)"),
    ("argument-order", "cost", 0, "def cost(t, p):\n    return -np.mean(t*np.log(p) + (1-t)*np.log(1-p))"),
    ("loss-no-mean", "cost", 0.45, f"A = np.clip(A, 1e-7, 1 - 1e-7); return -({TERMS}).sum()"),
    ("loss-broadcast", "cost", 0.45, f"A = A.flatten(); return -np.sum({TERMS}) / len(y)"),
    ("loss-no-minus", "cost", 0, f"return np.sum({TERMS}) / len(y)"),
    ("loss-no-sum", "cost", 0.45, f"return -1 / len(y) * ({TERMS})"),
    ("loss-squared-error", "cost", 0, "return np.square(y - A).mean()"),
    ("grad-no-mean", "gradients", 0.6, "return X.T.dot(A - y), (A - y).sum(axis=0)"),
    ("grad-no-mean", "gradients", 2.3, "return X.T.dot(A - y) / len(X), (A - y).sum()"),
    ("grad-arg-order", "gradients", 0, "def gradients(X, A, y):\n    return X.T @ (A - y) / len(y), (A - y).mean()"),
    ("grad-arg-order", "gradients", 0, "def gradients(y, X, A):\n    return X.T @ (A - y) / len(y), (A - y).mean()"),
    ("grad-elementwise", "gradients", 2, "return 1 / len(y) * X * (A - y), (A - y).mean()"),
    ("grad-broadcast", "gradients", 0.6, "e = A.flatten() - y; return X.T.dot(e) / len(y), e.sum() / len(y)"),
    ("grad-db-not-summed", "gradients", 2.3, "e = (A - y) / len(y); return X.T @ e, e"),
    ("grad-extra-derivative", "gradients", 0, "e = A * (1 - A) * (A - y) / len(y); return X.T @ e, e.sum()"),
    ("grad-sign", "gradients", 0, "e = (y - A) / len(y); return X.T @ e, e.sum()"),
    ("transpose", "gradients", 0.47, "e = (A - y) / len(y); return X.dot(e), e.sum()"),
    ("update-arg-order", "update", 0, "def update(W, b, dW, db, lr):\n    return W - lr * dW, b - lr * db"),
    ("update-wrong-gradient", "update", 1, "return W - db * learning_rate, b - db * learning_rate"),
    ("update-wrong-gradient", "update", 1, "return W - dW * learning_rate, b - dW * learning_rate"),
    ("misspelt", "update", 1, "w = W - learning_rate * dW; b -= learning_rate * db; return W, b"),
    ("misspelt", "update", 0, "w -= learning_rate * dW; b -= learning_rate * db; return W, b"),
    ("update-plus", "update", 0, "W += learning_rate * dW; b += learning_rate * db; return W, b"),
    ("update-incomplete", "update", 0, "W -= 0.1 * dW; b -= 0.1 * db; return W, b"),
    ("update-incomplete", "update", 1, "W -= learning_rate * dW; return W, b"),
    ("predict-no-threshold", "predict", 0, "A = model(X, W, b); return A"),
    ("predict-extra-output", "predict", 0, "A = model(X, W, b); return (A >= 0.5).astype(int), A"),
    ("predict-threshold-on-z", "predict", 0, "return np.where(X @ W + b >= 0.5, 1, 0)"),
    ("predict-inverted", "predict", 0, "return (model(X, W, b) < 0.5) * 1"),
    ("predict-tie", "predict", 1.88, "return model(X, W, b) > 0.5"),
    ("loop-no-return", "training", 0, loop("return", "print")),
    ("loop-no-return", "training", 0, loop("(W, b, np.array(history))", "history")),
    ("loop-missing", "training", 0, loop("for i in range(n_iter)", "if True", "W, b = update", "_ = predict(X, W, b) #")),
    ("loop-other-signature", "training", 0, loop("(X, y, l", "(X, y, X_test, y_test, l")),
    ("loop-other-signature", "training", 0, loop("y, l", "y, W, b, l", "W, b = init", "#")),
    ("argument-ignored", "training", 0, loop("range(n_iter)", "range(len(X) * len(y) * 3)")),
    ("typed-argument", "training", 0, loop("range(n_iter)", "range(50)")),
    ("typed-argument", "training", 0, loop("b, learning_rate)", "b, 0.05)")),
    ("misspelt", "training", 0, loop("update(dW", "update(dw")),
    ("global-name", "training", 0, loop("(X, y, l", "(data, y, l")),
    ("call-order", "training", 3.33, loop("cost(A, y)", "cost(y, A)")),
    ("inside-the-if", "training", 3.33, loop("history +=", "if i % 10: history +=")),
    ("inside-the-if", "training", 3.33, loop("history +=", "if n_iter % 10 == 0: history +=")),
    ("never-moves", "training", 0, loop("W, b = update", "W2, b2 = update")),
    ("never-moves", "training", 0, loop("A = model(X, W, b)", "A = model(X, *initialization(X))")),
    ("line-bias-sign", "boundary", 0, "return (-W[0, 0] * x1 + b[0]) / W[1, 0]"),
    ("line-bias-sign", "boundary", 0, "return (x1 * W[0] + b) / W[1]"),
    ("line-weights-swapped", "boundary", 0, "w2, w1 = W; return (-w1 * x1 - b) / w2"),
    ("brackets", "boundary", 0, "w1, w2 = W; return -w1 * x1 - b / w2"),
    ("line-half-level", "boundary", 0, "w1, w2 = W; return -(w1 * x1 + b - 0.5) / w2"),
]  # fmt: skip
GENERAL = [
    ("mean-for-sum", "cost", 0.45, f"return -np.mean({TERMS}) / len(y)"),
    ("wrong-size", "gradients", 2.3, "return X.T @ (A - y) / X.size, np.mean(A - y)"),
    ("wrong-size", "gradients", 0.93, "e = (A - y) / X.shape[1]; return X.T @ e, e.sum()"),
    ("sign", "model", 0, "return -1 / (1 + np.exp(-X @ W - b))"),
    ("log-base", "cost", 0, "return -np.mean(y * np.log10(A) + (1 - y) * np.log10(1 - A))"),
    ("extra-step", "gradients", 0, "e = 2 * (A - y) / len(y); return X.T @ e, e.sum()"),
    ("transposed", "model", 0.45, "return 1 / (1 + np.exp(-W.T @ X.T - b))"),
    ("extra-step", "model", 0, "return 1 / (1 + np.exp(-X @ W.ravel() - b))"),
    ("wrong-variable", "predict", 0.3, "return model(X, W, b) >= np.full(len(X), 0.5)"),
    ("other-order", "gradients", 0, "return np.mean(A - y), X.T @ (A - y) / len(y)"),
    ("extra-line", "model", 0, "W = np.ones((X.shape[1], 1)); return 1 / (1 + np.exp(-X @ W - b))"),
    ("operand-order", "cost", 0, "return -np.mean(y * np.log(A) + (1 - y) * np.log(A - 1))"),
    ("none", "cost", 0, f"print(-np.mean({TERMS}))"),
    ("extra-step", "model", 0, "return np.round(1 / (1 + np.exp(-X @ W - b)), 2)"),
    ("tuple-for-size", "initialization", 0, f"return {RANDN}((X.shape[1], 1)), {RANDN}(1)"),
    ("assigned-too-late", "training", 0, loop("history += [cost(A, y)]", "cost = cost(A, y)")),
    ("own-start", "training", 0, loop("initialization(X)", "np.zeros((X.shape[1], 1)), np.zeros(1)")),
    ("typed-size", "gradients", 0, "m = 100; return X.T @ (A - y) / m, np.sum(A - y) / m"),
    ("wrong-size", "gradients", 0, "m = y.shape; return X.T @ (A - y) / m, np.sum(A - y) / m"),
    ("not-accumulated", "cost", 0.45, "total = 0\n    for a, t in zip(A, y):\n        total = np.log(a if t else 1 - a)\n    return -total / len(y)"),
    ("call-order", "training", 0, loop("update(dW, db, W, b", "update(W, b, dW, db")),
    ("wrong-function", "training", 0, loop("A = model", "A = predict")),
    ("extra-brackets", "update", 1, "return (W - learning_rate) * dW, b - learning_rate * db"),
    ("wrong-operator", "boundary", 0, "return -(W[0] * x1 + b) * W[1]"),
    ("wrong-number", "model", 0, "return 1 / (2 + np.exp(-X @ W - b))"),
    ("bracket-placed", "model", 0, "return 1 / (1 + np.exp(-np.dot(X, W + b)))"),
    ("extra-step", "gradients", 0, "e = np.abs(A - y) / len(y); return X.T @ e, e.sum()"),
    ("reshape-for-transpose", "gradients", 2.6, "e = (A - y) / len(y); return X.reshape(-1, len(y)) @ e, e.sum()"),
    ("not-labels", "predict", 0.3, "A = model(X, W, b); A[A >= 0.5] = 1; return A"),
    ("first-wrong", "initialization", 0, f"return {RANDN}(X.shape[1], 1), (1,)"),
    ("wrong-variable", "model", 0, "Z = X @ W + b; return 1 / (1 + np.exp(-X))"),
    ("first-wrong", "cost", 0, "i = 0\n    while i < len(y):\n        i = i + 1\n    return np.mean(A) + y[0]"),
    ("first-wrong", "cost", 0, "return max(*[np.sum(A * y) + 7, 8], key=lambda x: -x) + len(f'{len(y):d}') * A.sum()"),
    ("first-wrong", "model", 0, "return np.tanh(X @ W + b) ** 2"),
]  # fmt: skip
WRONG = CATALOGUE + GENERAL


def source(question, answer):
    return answer if answer.startswith("def ") else f"def {HEADS[question]}:\n    {answer}"


def first(question):
    return next(source(q, answer) for _, q, _, answer in CATALOGUE if q == question)


@pytest.fixture(scope="module")
def graded(tmp_path_factory, solution, skeleton):
    notebooks = {str(i): edited(solution, source(row[1], row[3])) for i, row in enumerate(WRONG)}
    notebooks["all-helpers"] = edited(
        solution, *map(first, ["model", "cost", "gradients", "update"])
    )
    notebooks["loop-alone"] = edited(skeleton, LOOP)
    notebooks["swapped-throughout"] = edited(
        solution, f"def cost(y, A):\n    return -np.mean({TERMS})", loop("cost(A, y)", "cost(y, A)")
    )
    notebooks["wrong-sigmoid"] = edited(
        solution,
        "def sigmoid(Z):\n    return 1 / (1 + np.exp(Z))\n"
        "def model(X, W, b):\n    return sigmoid(X @ W + b)",
        "def predict(X, W, b):\n    return sigmoid(X @ W + b) >= 0.5",
    )
    notebooks["called-in-passing"] = edited(
        solution,
        "def predict(X, W, b):\n    return 1 if model(X, W, b) >= 0.5 else 0",
        loop("history +=", "print(predict(X, W, b)); history +="),
    )
    notebooks["two-mistakes"] = edited(solution, first("model"), first("predict"))
    return grade_each(tmp_path_factory, notebooks)


@pytest.mark.parametrize("index", range(len(WRONG)), ids=[str(row[0]) for row in WRONG])
def test_named_and_charged_once(graded, index):
    mistake, question, score, _ = WRONG[index]
    results = graded[str(index)]
    assert results.lost == [question]
    assert results.mistake(question) == mistake, results.output(question)
    assert results.marks[question]["score"] == score
    assert not re.match(r"W has .* Your W\b", results.output(question))


def test_later_questions_are_judged_with_the_reference_and_say_so(graded):
    results = graded["all-helpers"]
    assert results.lost == ["model", "cost", "gradients", "update"]
    assert "with a right model in place of yours" in results.output("predict")
    assert "model, cost, gradients, update in place" in results.output("training")


def test_a_right_loop_earns_its_marks_on_untouched_helpers(graded):
    assert graded["loop-alone"].score == 5


@pytest.mark.parametrize(
    "label, question",
    [("swapped-throughout", "cost"), ("wrong-sigmoid", "model"), ("called-in-passing", "predict")],
)
def test_a_slip_that_later_answers_rely_on_is_charged_once(graded, label, question):
    assert graded[label].lost == [question]


def test_a_lenient_reference_does_not_rescue_a_wrong_call(tmp_path, dist):
    solution = (dist / "perceptron" / "solution.ipynb").read_bytes()
    notebook = solution.replace(b"predict(X[i : i + 1], w)[0]", b"predict(X[i], w)")
    assert grade_class(tmp_path, {"a.ipynb": notebook}, lab="perceptron")["a"].lost == [
        "train_epoch"
    ]


def test_a_second_mistake_is_not_hidden_by_the_first(graded):
    results = graded["two-mistakes"]
    assert results.mistake("model") == "model-elementwise"
    assert results.mistake("predict") == "predict-no-threshold"
    assert results.score < FULL - 4
