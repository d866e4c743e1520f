"""Prove bounds on a two-layer sigmoid network over boxes in the plane, by halving those in doubt."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.bank import Undecided
from uatkit import Network, sigmoid
from uatkit.network import Array

BUDGET = 3e7  # Boxes × neurons: a few seconds at worst.
BLOCK = 512
EPS = np.finfo(float).eps


def breach(
    network: Network, boxes: ArrayLike, lo: float = -np.inf, hi: float = np.inf, slack: float = 0
) -> Array | None:
    """A point of the boxes where lo < network < hi fails, or None if that is proved to within the slack.

    Each box is given as (lower corner, upper corner).
    """
    cells, budget = np.array(boxes, dtype=float).reshape(-1, 2, 2), BUDGET
    while len(cells):
        block, cells = cells[:BLOCK], cells[BLOCK:]
        if (budget := budget - (len(block) + 10) * (network.neurons + 20)) < 0:
            raise Undecided("The bounds on this network could be neither proved nor refuted.")
        least, most, axis = _enclose(network, block)
        doubtful = ~((lo < least) & (most < hi))
        points = np.concatenate([block[doubtful].mean(axis=1), block[doubtful, 0], block[doubtful, 1]])
        values = network(points)
        if ((excess := np.maximum(lo - values, values - hi)) >= 0).any():
            return points[excess.argmax()]
        doubtful = ~((lo - slack < least) & (most < hi + slack))
        block, axis = block[doubtful], axis[doubtful]
        first, second, rows = block.copy(), block.copy(), np.arange(len(block))
        first[rows, 1, axis] = second[rows, 0, axis] = block.mean(axis=1)[rows, axis]
        cells = np.concatenate([cells, first, second])
    return None


def without_repeats(network: Network) -> Network:
    """The same function with each first-layer unit only once. Gates on a grid share most of theirs."""
    (W1, b1), (W2, b2), last = network.layers
    units, place = np.unique(np.column_stack([W1, b1]), axis=0, return_inverse=True)
    merged = np.zeros((len(units), len(b2)))
    rows, columns = np.nonzero(W2)
    np.add.at(merged, (place.ravel()[columns], rows), W2[rows, columns])
    return Network(((units[:, :2], units[:, 2]), (merged.T, b2), last))


def _enclose(network: Network, boxes: Array) -> tuple[Array, Array, NDArray[np.intp]]:
    """Bounds on each box, and the axis that is most to blame for their being apart."""
    (W1, b1), (W2, b2), (W3, b3) = network.layers
    lo1, hi1 = map(sigmoid, _affine(W1, b1, boxes[:, 0], boxes[:, 1]))
    lo2, hi2 = map(sigmoid, _affine(W2, b2, lo1, hi1))
    least, most = _affine(W3, b3, lo2, hi2)
    if len(boxes) == BLOCK:  # The plain bounds are cheaper, and most proofs never grow this wide.
        other_least, other_most = _by_slopes(network, lo1, hi1, lo2, hi2)
        least, most = np.maximum(least, other_least), np.minimum(most, other_most)
    # Halving only that axis lets a long thin box settle a steep edge.
    sides = boxes[:, 1] - boxes[:, 0]
    blame = ((hi2 - lo2) * np.abs(W3)) @ np.abs(W2) * (hi1 - lo1) / (sides @ np.abs(W1).T + 1e-100)
    return least[:, 0], most[:, 0], (blame @ np.abs(W1) * sides).argmax(axis=1)


def _by_slopes(network: Network, lo1: Array, hi1: Array, lo2: Array, hi2: Array) -> tuple[Array, Array]:
    """Bounds by the mean value theorem in the first layer's values. They are tighter where gates cancel."""
    _, (W2, b2), (W3, b3) = network.layers
    middle = (lo1 + hi1) / 2
    least, most = _affine(W3, b3, *map(sigmoid, _affine(W2, b2, middle, middle)))
    steepest = np.clip(0.5, lo2, hi2)
    flattest = np.minimum(lo2 * (1 - lo2), hi2 * (1 - hi2))
    slopes = _affine((W3.T * W2).T, np.zeros(1), flattest - EPS, steepest * (1 - steepest) + EPS)
    change = (np.abs(slopes).max(axis=0) * ((hi1 - lo1) / 2 + EPS)).sum(axis=1, keepdims=True)
    return least - change, most + change


def _affine(W: Array, b: Array, lo: Array, hi: Array) -> tuple[Array, Array]:
    rounding = (W.shape[1] + 16) * EPS
    centre = (lo + hi) / 2 @ W.T + b
    radius = ((hi - lo) / 2 + rounding * np.maximum(-lo, hi)) @ np.abs(W).T + rounding * np.abs(b)
    return centre - radius, centre + radius
