"""The course's data sets. X has one row per example, and y is a column of 0 and 1."""

import numpy as np

from labkit.checking.values import Array

CORNERS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]])
GATES = {"AND": (0, 0, 0, 1), "OR": (0, 1, 1, 1), "XOR": (0, 1, 1, 0)}
PLANT_CLASSES = "harmless (0)", "toxic (1)"
PLANT_FEATURES = "leaf length x1 (cm above average)", "leaf width x2 (cm above average)"


def truth_table(gate: str) -> tuple[Array, Array]:
    """The four corners X (4, 2) and the gate's outputs y (4, 1)."""
    if gate.upper() not in GATES:
        raise ValueError(f"There is no gate {gate!r}. Choose from {', '.join(GATES)}.")
    return CORNERS.copy(), np.array(GATES[gate.upper()]).reshape(4, 1)


def noisy_gate(gate: str, noise: float = 0.05, m: int = 500, seed: int = 0) -> tuple[Array, Array]:
    """m random corners of the unit square, blurred by Gaussian noise: X (m, 2) and y (m, 1)."""
    corners, outputs = truth_table(gate)
    random = np.random.RandomState(seed)
    picks = random.randint(4, size=m)
    return corners[picks] + noise * random.randn(m, 2), outputs[picks]


def plants(m: int = 100, seed: int = 3) -> tuple[Array, Array]:
    """Made-up leaves: X (m, 2) is length and width in cm above the average, y is 1 if toxic."""
    random = np.random.RandomState(seed)
    toxic = random.permutation(m) % 2
    centres = np.array([[1.0, -0.7], [-0.7, 1.2]])
    return centres[toxic] + random.randn(m, 2) * (0.95, 0.8), toxic.reshape(m, 1)
