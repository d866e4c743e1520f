"""Networks that meet a target at the very point that a function has just returned.

Each rival changes one thing about the network that the function was given. A function that overlooks that
thing returns the same point again, and there it is no witness.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from uatkit import Network, sigmoid
from uatkit.steps import logit

from .one_layer import Net

MODEST = 1e6  # up to this sum of output weights, `uat.roughly` is good enough to search with
HIGHEST = 1e12  # above this, rounding blurs a gap of eps
LEAST_FOLLOWED = 1e4  # a search in small steps must still get past this height in time

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Unbounded:
    name: str
    f: Callable[[float], float]
    follower: Callable[[float], Net]  # a network that stays close until the target reaches a given height


def weight(net: Net) -> float:
    return sum(map(abs, net["alpha"]))


def as_net(w: Array, bias: Array, alpha: Array, c: float) -> Net:
    return Network.shallow(w, bias, alpha, c).as_dict()


def reciprocal_follower(height: float) -> Net:
    """The trapezoid rule, in steps of log w, for ln(2)/x = ∫ (1 − σ(wx)) dw over all positive w."""
    step = 8 / math.log(100 * height)
    w = 0.05 * np.exp(np.arange(0, math.log(20 * height * math.log(100 * height)) + step, step))
    alpha = -w * step / math.log(2)
    return as_net(w, 0 * w, alpha, -alpha.sum())


def square_follower(height: float) -> Net:
    """A least-squares fit by gentle steps, which stays close on both sides of 0."""
    centers, u = np.linspace(-3, 3, 25), np.linspace(-1, 1, 101)
    table = np.column_stack([np.ones(len(u)), sigmoid(2 * np.subtract.outer(u, centers))])
    c, *alpha = height * np.linalg.lstsq(table, u**2, rcond=1e-14)[0]
    return as_net(np.full(len(centers), 2 / math.sqrt(height)), -2 * centers, np.array(alpha), c)


RECIPROCAL = Unbounded("1/x", lambda x: 1 / x, reciprocal_follower)
SQUARE = Unbounded("x²", lambda x: x * x, square_follower)

Rival = Callable[[Unbounded, Net, float], Net | None]


def other_biases(target: Unbounded, net: Net, x: float) -> Net | None:
    """With its steps moved, the network comes as close as these output weights allow."""
    w, alpha, total = np.array(net["w"]), np.array(net["alpha"]), weight(net)
    lowest, height = net["c"] + alpha[alpha < 0].sum(), target.f(x)
    if not total or height > lowest + total + 15 or total > max(MODEST, 1000 * height):
        return None
    share = np.clip((height - lowest) / total, 1e-12, 1 - 1e-12)
    return net | {"bias": (np.sign(alpha) * logit(share) - w * x).round(9).tolist()}


def other_constant(target: Unbounded, net: Net, x: float) -> Net | None:
    return net | {"c": net["c"] + shortfall(target, net, x)} if target.f(x) <= HIGHEST else None


def with_spike(target: Unbounded, net: Net, x: float) -> Net:
    """Two more units make a spike at x, too narrow for a grid to find."""
    w, height = 1e8 / (abs(x) if abs(x) > 1e-250 else 1), shortfall(target, net, x)
    spike = {"w": [w, w], "bias": [50 - w * x, -50 - w * x], "alpha": [height, -height]}
    return net | {key: net[key] + spike[key] for key in spike}


def follower(target: Unbounded, net: Net, x: float) -> Net | None:
    """It follows the target to x and beyond, so trying other points on the way is no help."""
    return target.follower(max(LEAST_FOLLOWED, 2 * target.f(x))) if target.f(x) <= HIGHEST else None


def modest_follower(target: Unbounded, net: Net, x: float) -> Net:
    return target.follower(LEAST_FOLLOWED)


def shortfall(target: Unbounded, net: Net, x: float) -> float:
    return target.f(x) - float(Network.shallow(**net)(x))
