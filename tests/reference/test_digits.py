"""The digits lab's solutions against independent oracles, and the fairness of its open task."""

import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

from labkit.checking.compare import objection
from support import ROOT, declaration, edited, grade_class, namespace_of, solution_of

MASTER = (ROOT / "solutions" / "digits" / "digits.ipynb").read_bytes()
lab = SimpleNamespace(**namespace_of(MASTER, "digits"))


def hidden_cases(seed):
    (question,) = (one for one in declaration("digits").questions if one.id == "fit")
    return question.hidden(np.random.RandomState(seed))


def steps_reached(fit, seed):
    cases = hidden_cases(seed)
    weights = fit(*cases[0].args)
    return sum(objection(case, weights) is None for case in cases)


def measured(function, at, h=1e-6):
    nudges = h * np.eye(at.size).reshape(-1, *at.shape)
    return np.array([(function(at + one) - function(at - one)) / (2 * h) for one in nudges])


def test_scale_and_confusion_agree_with_scikit_learn():
    X, y = hidden_cases(0)[0].args
    scaler = StandardScaler().fit(X[:50])
    for ours, rows in zip(lab.scale(X[:50], X[50:]), (X[:50], X[50:]), strict=True):
        assert ours == pytest.approx(scaler.transform(rows))
    assert (lab.confusion(y, np.roll(y, 1), 10) == confusion_matrix(y, np.roll(y, 1))).all()


def test_the_three_factors_and_a_step_agree_with_finite_differences():
    random = np.random.RandomState(0)
    X, y, start = random.randn(6, 3), np.arange(6).reshape(6, 1) % 2, random.randn(4, 1)

    def cost(both):
        return log_loss(y, lab.sigmoid(X @ both[:3] + both[3]))

    W, b = start[:3], start[3]
    Z = X @ W + b
    chain = lab.loss_slope(lab.sigmoid(Z), y) * lab.sigmoid_slope(Z) * lab.sum_slopes(X, W, b)
    assert chain.mean(axis=0) == pytest.approx(measured(cost, start), abs=1e-7)
    step = np.append(*lab.train_pair(X, y, 0.5, 1))
    assert step == pytest.approx(-0.5 * measured(cost, np.zeros((4, 1))), abs=1e-7)


def test_the_layer_agrees_with_scikit_learn_and_finite_differences():
    X, y = (array[:100] for array in hidden_cases(0)[0].args)
    model = LogisticRegression().fit(X, y)
    W, b = model.coef_.T, model.intercept_
    P = lab.softmax(X @ W + b)
    assert pytest.approx(model.predict_proba(X)) == P
    assert lab.cross_entropy(P, y) == pytest.approx(log_loss(y, P))

    def cost(both):
        return lab.cross_entropy(lab.softmax(X @ both[:-1] + both[-1]), y)

    ours = np.vstack(lab.layer_gradients(P, X, y)).ravel()
    assert ours == pytest.approx(measured(cost, np.vstack([W, b])), abs=1e-7)


def descent(rate, epochs, batch=1300, momentum=0.0):
    def fit(X, y):
        both, speed = np.zeros((65, 10)), 0
        for start in [*range(0, len(X), batch)] * epochs:
            rows = slice(start, start + batch)
            P = lab.softmax(X[rows] @ both[:-1] + both[-1])
            speed = momentum * speed + np.vstack(lab.layer_gradients(P, X[rows], y[rows]))
            both -= rate * speed
        return both[:-1], both[-1]

    return fit


def weights_of(model):
    return model.coef_.T, model.intercept_


def one_against_rest(X, y):
    models = OneVsRestClassifier(LogisticRegression()).fit(X, y).estimators_
    return tuple(map(np.hstack, zip(*map(weights_of, models), strict=True)))


def nearest_mean(X, y):
    means = np.array([X[y == digit].mean(axis=0) for digit in range(10)])
    return means.T, -(means**2).sum(axis=1) / 2


METHODS = {
    "solution": (lab.fit, 3),
    "hinted": (descent(1, 500), 3),
    "mini-batches": (descent(0.5, 30, batch=32), 3),
    "momentum": (descent(0.5, 100, momentum=0.9), 3),
    "one-against-rest": (one_against_rest, 3),
    "discriminant": (lambda X, y: weights_of(LinearDiscriminantAnalysis().fit(X, y)), 3),
    "least-squares": (lambda X, y: weights_of(RidgeClassifier(1e-6).fit(X, y)), 2),
    "timid-descent": (descent(0.1, 500), 2),
    "nearest-mean": (nearest_mean, 1),
    "constant": (lambda X, y: (np.zeros((64, 10)), np.arange(10)), 0),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.slow
def test_a_method_reaches_the_same_step_on_every_seed(method):
    fit, steps = METHODS[method]
    assert {steps_reached(fit, seed) for seed in range(10)} == {steps}


def test_students_get_no_held_back_image_and_remembered_weights_earn_nothing(dist):
    with zipfile.ZipFile(dist / "digits" / "student.zip") as kit:
        assert [name for name in kit.namelist() if name.endswith(".npz")] == ["digits.npz"]
        data = np.load(kit.open("digits.npz"))
        remembered = lab.fit(data["images"].reshape(1300, 64) / 16, data["labels"])
    assert {steps_reached(lambda X, y: remembered, seed) for seed in range(10)} == {0}


BUILT_ON_A_MISTAKE = """
def layer_gradients(P, X, y):
    errors = np.eye(P.shape[1])[y] - P
    return X.T @ errors / len(X), errors.mean(axis=0)

def fit(X, y):
    W, b = np.zeros((64, 10)), np.zeros(10)
    for _ in range(500):
        dW, db = layer_gradients(softmax(X @ W + b), X, y)
        W, b = W - dW, b - db
    return W, b
"""


@pytest.mark.slow
def test_a_wrong_gradient_is_not_charged_again_in_the_open_task(tmp_path, dist):
    answers = BUILT_ON_A_MISTAKE.strip().split("\n\n")
    notebook = edited(solution_of(dist, "digits"), *answers, lab="digits")
    assert grade_class(tmp_path, {"a.ipynb": notebook}, lab="digits")["a"].lost == [
        "layer_gradients"
    ]
