"""A ReLU network on the line is straight between its corners, so its values there bound it everywhere."""

import math

import numpy as np
from numpy.typing import ArrayLike

from uatkit import Network, relu
from uatkit.network import Array

MOST_CORNERS = 2000
ROUNDING = 1e-12  # as a share of what the network would give if none of its terms cancelled


def corners(network: Network, marks: ArrayLike) -> tuple[Array, float]:
    """The marks and every corner between them, and how far the network may stray from its chords."""
    x = np.unique(marks).astype(float)
    for depth, (W, b) in enumerate(network.layers[:-1]):
        h = x[:, None]
        for earlier_W, earlier_b in network.layers[:depth]:
            h = relu(h @ earlier_W.T + earlier_b)
        z = h @ W.T + b
        cell, unit = np.nonzero(z[:-1] * z[1:] < 0)
        if len(x) + len(cell) > MOST_CORNERS:
            return x, math.inf
        share = z[cell, unit] / (z[cell, unit] - z[cell + 1, unit])
        x = np.union1d(x, x[cell] + share * np.diff(x)[cell])
    size = np.abs(x).max(keepdims=True)
    for W, b in network.layers:
        size = np.abs(W) @ size + np.abs(b)
    return x, ROUNDING * size.item()
