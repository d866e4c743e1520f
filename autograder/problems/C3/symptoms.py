"""The evidence on which a failure is put down to a listed mistake."""

import numpy as np

from uatkit import Network, sigmoid

from .demands import ROUNDING, Sets, certain_sets, lies_between, outside, possible_sets
from .inputs import Fit


def leaks_add(g: Network, x0: float, eps: float) -> bool:
    """Whether the network is a sum of several units, each of them low enough by itself."""
    if g.depth != 1 or g.neurons < 2:
        return False
    (w, bias), (alpha, c) = g.layers
    return not c.any() and bool((alpha == 1).all() and (sigmoid(w[:, 0] * x0 + bias) < eps + 1e-9).all())


def has_narrow_feature(sets: Sets) -> bool:
    """Whether an interval, or a gap between two, is narrower than the step of any likely grid."""
    return any(ROUNDING < length < 5e-6 for each in sets for length in np.diff(np.ravel(each)))


def mistake_in(sets: Sets, fit: Fit) -> str | None:
    if lies_between(fit.certain, (sets[1], sets[0]), fit.possible):
        return "swapped"
    errors = [*map(outside, fit.certain, sets), *map(outside, sets, fit.possible)]
    is_nearly_right = sum(hi - lo for each in errors for lo, hi in each) < 0.02
    if is_nearly_right and has_narrow_feature(fit.certain) and not has_narrow_feature(sets):
        return "fixed_grid"
    least = certain_sets(fit.network, fit.target, fit.error / 3)
    most = possible_sets(fit.network, fit.target, 0.97 * fit.error / 3)
    return "alpha_is_E" if lies_between(least, sets, most) else None


def error_on_grid(fit: Fit) -> float:
    x = np.linspace(0, 1, 1001)
    return float(np.abs(fit.network(x) - fit.target(x)).max())


def fits_only_on_grid(fit: Fit, eps: float) -> bool:
    return error_on_grid(fit) < eps < 0.98 * fit.error
