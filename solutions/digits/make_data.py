"""Writes the lab's data: the handwritten digits of Alpaydin and Kaynak (UCI, CC BY 4.0)."""

import numpy as np
from sklearn.datasets import load_digits

HANDED_OUT = 1300

digits = load_digits()
order = np.random.RandomState(0).permutation(len(digits.target))
images, labels = digits.images[order].astype(np.uint8), digits.target[order].astype(np.int64)
np.savez_compressed("digits.npz", images=images[:HANDED_OUT], labels=labels[:HANDED_OUT])
np.savez_compressed("held_back.npz", images=images[HANDED_OUT:], labels=labels[HANDED_OUT:])
