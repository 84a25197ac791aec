import numpy as np
from hypothesis import strategies as st


@st.composite
def problems(draw, n=None):
    """X, y, W, b."""
    m, n = draw(st.integers(1, 12)), n or draw(st.integers(1, 5))
    random = np.random.RandomState(draw(st.integers(0, 10_000)))
    return random.randn(m, n), random.randint(2, size=(m, 1)), random.randn(n, 1), random.randn(1)
