"""What hidden checks are written with.

A failed `assert` or a `Wrong` is the student's failure. `Undecided` holds the part for a TA. Any other
exception is a fault of ours.

A check with `inputs` may say anything in its reason, since students read it only for a public input. A check
without them has its reason shown as it is, so that reason must name no hidden input.
"""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.bank.cases import Cases
from autograder.bank.inputs import Case, Generator
from autograder.bank.reading import is_within, read_number
from autograder.bank.variant import Variant
from uatkit.certify import BUDGET, Verdict, certify, certify_range, worst_point
from uatkit.network import BadNetwork, Network
from uatkit.sketch import Sketch
from uatkit.targets import Target

MOST_LISTED = 8  # of the numbers that were required


@dataclass(frozen=True)
class Check:
    test: str
    function: str
    points: float
    line: str
    cases: Cases | None = None


def check(
    function: str,
    points: float = 1,
    *,
    inputs: Generator | None = None,
    samples: int = 8,
    edges: Sequence[Case] = (),
    own: Callable[[Variant], Case] | None = None,
) -> Callable[[Any], Any]:
    """Make a pytest function a check of the student's function. Its docstring is the line they read.

    With `inputs`, it runs once for each `case`: the simplest, the student's `own`, the `edges` and `samples`
    more.
    """

    def mark(test: Any) -> Any:
        if not test.__name__.startswith("test_") or not test.__doc__:
            raise ValueError(f"{test.__name__} needs a name that starts with test_, and a docstring")
        takes_case = "case" in inspect.signature(test).parameters
        if (inputs and not takes_case) or (not inputs and (edges or own)):
            raise ValueError(f"{test.__name__} needs both inputs= in its @check and an argument named case")
        if not all(callable(each) for each in (inputs, own) if each is not None):
            raise ValueError(f"inputs= and own= of {test.__name__} must be functions that return a tuple")
        if samples < 1 or not all(isinstance(edge, tuple) for edge in edges):
            raise ValueError(f"{test.__name__} needs at least 1 sample, and a tuple for each edge")
        line = " ".join(inspect.cleandoc(test.__doc__).split())
        cases = Cases(inputs, samples, edges, own) if inputs else None
        test.check = Check(test.__name__, function, points, line, cases)
        return test

    return mark


class Student(Protocol):
    """The `student` fixture: the function under check, in its sandbox.

    Numbers, strings, containers, arrays, numpy generators and public dataclasses go in. Plain data comes
    back: sequences as lists, dataclasses as dicts of their fields, anything else as an `Opaque`.
    """

    overflowed: bool  # whether numpy met an overflow or an invalid value in the last call
    used_other_chance: bool  # whether that call was given a generator, and drew random numbers elsewhere

    def __call__(self, *args: Any) -> Any: ...

    def figure(self, *args: Any) -> list[dict[str, Any]]:
        """The axes that the call drew, as dicts of xscale, yscale, xlabel, ylabel, legend and lines.

        A line has its x, y, label and look, and as `legend` the entries that stand for it.
        """


class Wrong(AssertionError):
    """The student's failure. `detail` gives a fuller one, which is asked for only if the input is public."""

    def __init__(
        self,
        reason: str,
        mistake: str | None = None,
        sketch: Sketch | None = None,
        *,
        detail: Callable[[], "Wrong"] | None = None,
    ) -> None:
        super().__init__(reason)
        self.mistake, self.sketch, self._detail = mistake, sketch, detail

    def in_detail(self) -> "Wrong":
        return self._detail() if self._detail else self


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
    if isinstance(value, dict) and "layers" not in value:
        value = {"c": 0, **value}  # so that an extra key is never taken for a misspelt one
    try:
        network = Network.read(value, activation)
    except BadNetwork as error:
        raise Wrong(str(error)) from None
    if depth is not None and network.depth != depth:
        raise Wrong(f"The network should have {depth} hidden layer{'' if depth == 1 else 's'}.")
    if (network.inputs, network.outputs) != (inputs, outputs):
        raise Wrong("The network has the wrong number of inputs or outputs.")
    return network


def require_close(value: Any, expected: ArrayLike, tolerance: float = 1e-9, what: str = "") -> None:
    """Require the same shape, and each number within the tolerance, which is relative above 1.

    `what` names the numbers, as in "The heights", if they are not the function's result itself.
    """
    wanted = np.asarray(expected, dtype=float)
    within = f", to within {tolerance:g}" if tolerance else ""
    try:
        given = as_array(value, wanted.shape)
    except Wrong as unread:
        fuller = Wrong(f"{unread} {what or 'The result'} should be {_listed(wanted)}.")
        raise Wrong(str(unread), detail=lambda: fuller) from None
    with np.errstate(over="ignore"):
        close = is_within(given, wanted, tolerance * np.maximum(1, np.abs(wanted)))

    def detail() -> Wrong:
        if wanted.size > MOST_LISTED:
            first = np.unravel_index(close.argmin(), close.shape)
            entry = f"entry {list(map(int, first))} should be {wanted[first]:.12g}{within}"
            return Wrong(f"{what or 'Its values'} are not right: {entry}, but it is {given[first]:.12g}.")
        if what:
            return Wrong(f"{what} should be {_listed(wanted)}{within}, and not {_listed(given)}.")
        return Wrong(f"It should return {_listed(wanted)}{within}.")

    if not close.all():
        raise Wrong(f"{what or 'Its values'} are not the right ones.", detail=detail)


def _listed(numbers: NDArray[np.float64]) -> str:
    style: Any = {"float_kind": "{:.12g}".format}
    return " ".join(np.array2string(numbers, separator=", ", formatter=style, threshold=MOST_LISTED).split())


def require_fit(network: Network, target: Target, eps: float, *, own: bool = False) -> None:
    """Prove |network − target| < eps. In a check without `inputs`, `own` lets the target be shown."""

    def detail() -> Wrong:
        worst = worst_point(network, target)
        sketch = sketch_of(network, target.a, target.b, worst.x)
        sketch.curve(target, target.a, target.b, "target", dashed=True)
        found = f"The error is {worst.error:.4g} at x = {worst.x:.6g}."
        return Wrong(f"{found} It must stay below {eps:g}.", None, sketch)

    if not _decide(lambda budget: certify(network, target, eps, budget)):
        reason = "The network's error is above the tolerance somewhere on the interval."
        raise detail() if own else Wrong(reason, detail=detail)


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
    """Prove lo ≤ network ≤ hi on [a, b], which `where` names. `view` is the stretch to plot.

    In a check without `inputs`, giving a view lets the plot and the failing point be shown.
    """
    verdict = _decide(lambda budget: certify_range(network, a, b, lo, hi, budget=budget))
    if verdict.witness is None or verdict.value is None:
        return
    witness, is_high = verdict.witness, verdict.value > hi
    reason = f"The network is too {'high' if is_high else 'low'} {where}"

    def detail() -> Wrong:
        room = (b - a) / 4 or 1
        left, right = view or (a - room, b + room)
        x = np.append(np.linspace(left, right, 801).clip(a, b), witness)
        worst = float(x[np.argmax(network(x) * (1 if is_high else -1))])
        left, right, bound = min(left, worst), max(right, worst), hi if is_high else lo
        sketch = sketch_of(network, left, right, worst)
        label = "upper limit" if is_high else "lower limit"
        if a < b:
            sketch.level(bound, max(a, left), min(b, right), label)
        else:
            sketch.points(a, bound, label)
        found = f"{network(worst):.8g} at x = {worst:.6g}, against a limit of {bound:.8g}"
        return Wrong(f"{reason}: {found}.", None, sketch)

    raise detail() if view else Wrong(f"{reason}.", detail=detail)


def sketch_of(network: Network, a: float, b: float, worst: float) -> Sketch:
    """A plot of the network on [a, b], with the point where it fails."""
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
