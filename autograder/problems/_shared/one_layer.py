"""For tasks that are given a network with one hidden layer."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.bank import Draw, Wrong, sketch_of
from uatkit import Network

Net = dict[str, Any]  # as students are given it: lists, in which whole numbers may be ints
Unit = tuple[float, float, float]  # w, bias, alpha

TOLERANCE = 1e-9
ACROSS_A_STEP = np.array([0, 1, -1, 0.4, -0.4, 2, -2, 3, -3, 5, -5, 10, -10, 50, -50])  # values of z


def net_of(units: Sequence[Unit], c: float) -> Net:
    w, bias, alpha = map(list, zip(*units, strict=True))
    return {"w": w, "bias": bias, "alpha": alpha, "c": c}


def unit_with(draw: Draw, w: float) -> Unit:
    return w, draw.number(-3, 3) * draw.choice(1, 1, 10), draw.sign() * draw.size(0.01, 100)


def require_same_function(network: Network, net: Net) -> None:
    """Compare them across every step of either, wherever it lies. Between the steps both are flat."""
    given = Network.shallow(**net)
    w, bias = (np.array(net[key] + network.as_dict()[key], dtype=float) for key in ("w", "bias"))
    with np.errstate(all="ignore"):
        across = (ACROSS_A_STEP[:, None] - bias) / w
    x = np.append(ACROSS_A_STEP, across[np.abs(across) < 1e100])
    differs = np.abs(network(x) - given(x)) > TOLERANCE
    if not differs.any():
        return

    def detail() -> Wrong:
        point = float(x[differs.argmax()])
        reach = max(5, 2 * abs(point))
        sketch = sketch_of(network, -reach, reach, point)
        sketch.curve(given, -reach, reach, "the given network", dashed=True)
        found = f"At x = {point:.6g} it is {network(point):.12g}"
        return Wrong(f"{found}, but the given network is {given(point):.12g} there.", None, sketch)

    raise Wrong("It computes another function than the given network.", detail=detail)
