"""What hidden checks are written with.

A failed `assert` or a `Wrong` is the student's failure, and its message is shown to them, so it names no
hidden input and no key. `Undecided` holds the part for a TA. Any other exception is a fault of ours.
"""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.bank.reading import is_within, read_number
from uatkit.certify import BUDGET, Verdict, certify, certify_range, worst_point
from uatkit.network import BadNetwork, Network
from uatkit.sketch import Sketch
from uatkit.targets import Target


@dataclass(frozen=True)
class Check:
    test: str
    function: str
    points: float
    line: str


def check(function: str, points: float = 1) -> Callable[[Any], Any]:
    """Make a pytest function a check of the student's function. Its docstring is the line they read."""

    def mark(test: Any) -> Any:
        if not test.__name__.startswith("test_") or not test.__doc__:
            raise ValueError(f"{test.__name__} needs a name that starts with test_, and a docstring")
        test.check = Check(test.__name__, function, points, " ".join(inspect.cleandoc(test.__doc__).split()))
        return test

    return mark


class Student(Protocol):
    """The `student` fixture: the function under check, in its sandbox.

    Numbers, strings, containers, arrays, numpy generators and public dataclasses go in. Plain data comes
    back: sequences as lists, dataclasses as dicts of their fields, anything else as an `Opaque`.
    """

    overflowed: bool  # whether numpy met an overflow or an invalid value in the last call

    def __call__(self, *args: Any) -> Any: ...

    def figure(self, *args: Any) -> list[dict[str, Any]]:
        """The axes that the call drew: xscale, yscale, xlabel, ylabel, legend, and lines with x, y, label."""


class Wrong(AssertionError):
    def __init__(self, reason: str, mistake: str | None = None, sketch: Sketch | None = None) -> None:
        super().__init__(reason)
        self.mistake, self.sketch = mistake, sketch


class Undecided(Exception):
    """We could neither prove nor refute the answer."""


def as_number(value: Any) -> float:
    try:
        return read_number(value)
    except ValueError as error:
        # The reader's own words can count the values, which would tell a hidden input's size.
        kind = "a finite number" if "finite" in str(error) else "one number"
        raise Wrong(f"It should return {kind}.") from None


def as_array(value: Any, shape: tuple[int, ...] | None = None) -> NDArray[np.float64]:
    """Read a result as finite numbers in the given shape. Axes of length 1 do not matter."""
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise Wrong("It should return numbers, in the shape that the question describes.") from None
    if not np.isfinite(array).all():
        raise Wrong("It returned NaN, an infinity or None among its numbers.")
    if shape is not None and np.squeeze(array).shape != tuple(size for size in shape if size != 1):
        raise Wrong("It returned too many or too few numbers, or arranged them in another shape.")
    return array if shape is None else array.reshape(shape)


def as_network(
    value: Any, activation: str = "sigmoid", *, depth: int | None = 1, inputs: int = 1, outputs: int = 1
) -> Network:
    """Read a result as a network with `depth` hidden layers, or with any number if that is None."""
    try:
        network = Network.read(value, activation)
    except BadNetwork as error:
        raise Wrong(str(error)) from None
    if depth is not None and network.depth != depth:
        raise Wrong(f"The network should have {depth} hidden layer{'' if depth == 1 else 's'}.")
    if (network.inputs, network.outputs) != (inputs, outputs):
        raise Wrong("The network has the wrong number of inputs or outputs.")
    return network


def require_close(value: Any, expected: ArrayLike, tolerance: float = 1e-9, what: str = "Its values") -> None:
    """Require the same shape, and each number within the tolerance, which is relative above 1."""
    wanted = np.asarray(expected, dtype=float)
    with np.errstate(over="ignore"):
        close = is_within(as_array(value, wanted.shape), wanted, tolerance * np.maximum(1, np.abs(wanted)))
    if not close.all():
        raise Wrong(f"{what} are not the right ones.")


def require_fit(network: Network, target: Target, eps: float, *, own: bool = False) -> None:
    """Prove |network − target| < eps. `own` says that the student knows the target, so it may be shown."""
    if _decide(lambda budget: certify(network, target, eps, budget)):
        return
    if not own:
        raise Wrong("The network's error is above the tolerance somewhere on the interval.")
    worst = worst_point(network, target)
    sketch = sketch_of(network, target.a, target.b, worst.x)
    sketch.curve(target, target.a, target.b, "target", dashed=True)
    raise Wrong(
        f"The error is {worst.error:.3g} at x = {worst.x:.4g}. It must stay below {eps:g}.", None, sketch
    )


def require_range(
    network: Network,
    a: float,
    b: float,
    lo: float = -math.inf,
    hi: float = math.inf,
    *,
    where: str,
    view: tuple[float, float] | None = None,
) -> None:
    """Prove lo ≤ network ≤ hi on [a, b], which `where` names. A `view` adds a plot that students see."""
    verdict = _decide(lambda budget: certify_range(network, a, b, lo, hi, budget=budget))
    if verdict.witness is None or verdict.value is None:
        return
    side, bound = ("high", hi) if verdict.value > hi else ("low", lo)
    if view is None:
        raise Wrong(f"The network is too {side} {where}.")
    shown = max(a, view[0]), min(b, view[1])
    x = np.append(np.linspace(*shown, 401), verdict.witness)
    worst = float(x[np.argmax((network(x) - bound) * (1 if side == "high" else -1))])
    view = min(view[0], worst), max(view[1], worst)
    sketch = sketch_of(network, *view, worst)
    sketch.level(bound, max(a, view[0]), min(b, view[1]), "upper limit" if side == "high" else "lower limit")
    found = f"{network(worst):.4g} at x = {worst:.4g}, against a limit of {bound:.4g}"
    raise Wrong(f"The network is too {side} {where}: {found}.", None, sketch)


def sketch_of(network: Network, a: float, b: float, worst: float) -> Sketch:
    x = np.sort(np.append(np.linspace(a, b, 300), worst))  # so that a narrow spike is drawn
    sketch = Sketch()
    sketch.add(x, network(x), "your network")
    sketch.points(worst, network(worst), "worst point")
    return sketch


def _decide(attempt: Callable[[float], Verdict]) -> Verdict:
    for budget in (BUDGET, 10 * BUDGET):
        if (verdict := attempt(budget)).status != "undecided":
            return verdict
    raise Undecided("The certifier could neither prove nor refute this network.")
