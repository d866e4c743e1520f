import math
from functools import partial
from itertools import pairwise
from random import Random

import numpy as np

from autograder.bank import Case, Draw, Student, Undecided, Variant, Wrong, as_network, check
from uatkit import Network, Target
from uatkit.network import Array
from uatkit.sketch import Sketch

from .drawn_targets import interval, line, strictly, target_on, tidy
from .norms import certify_norm
from .problem import MAX_NEURONS

# Where a stack is compared with its networks: near the origin, and far from it.
POINTS = np.random.default_rng(0).integers(-30, 31, (40, 3)) / np.repeat([10, 100, 1, 0.01], 10)[:, None]


def network_of(sizes: list[int], seed: int, scale: float = 1) -> Network:
    """A network with these numbers of inputs and hidden neurons, whose weights are short to read."""
    rng = Random(seed)

    def numbers(count: int) -> list[float]:
        return [tidy(rng.randint(-30, 30) / 10 * scale) for _ in range(count)]

    return Network.read([([numbers(n) for _ in range(m)], numbers(m)) for n, m in pairwise([*sizes, 1])])


def stacks(draw: Draw, most_inputs: int, most_depth: int) -> Case:
    inputs, depth = draw.count(1, most_inputs), draw.count(1, most_depth)
    widths = draw.several(2, 6, lambda: [draw.count(1, 8) for _ in range(depth)])
    if all(each == widths[0] for each in widths):
        widths[-1][0] += 1  # The question says that they differ.
    seed, scale = draw.count(0, 999), draw.size(0.01, 3)
    return ([network_of([inputs, *each], seed + index, scale) for index, each in enumerate(widths)],)


def stack_of(*sizes: list[int]) -> Case:
    """Networks of these sizes. Those of equal size are equal."""
    return ([network_of(each, sum(each)) for each in sizes],)


def require_stacked(student: Student, networks: list[Network]) -> None:
    first, value = networks[0], student(networks)
    x = POINTS[:, : first.inputs]
    wanted = np.column_stack([network(x) for network in networks])
    try:
        stack = as_network(value, depth=first.depth, inputs=first.inputs, outputs=len(networks))
    except Wrong as failure:
        try:
            single = as_network(value, depth=first.depth, inputs=first.inputs)
        except Wrong:
            raise failure from None
        mistake = "summed" if np.allclose(single(x), wanted.sum(axis=1)) else None
        raise Wrong(f"The network has one output, and should have {len(networks)}.", mistake) from None
    allowed = np.sum([network.widths for network in networks], axis=0)
    assert (stack.widths <= allowed).all(), (
        f"Its hidden layers have widths {list(stack.widths)}, and may have at most {allowed.tolist()}."
    )
    given = stack(x)
    if (missed := np.abs(given - wanted) > 1e-9).any():
        row, j = np.argwhere(missed)[0]
        found = f"At x = {x[row].tolist()}, output {j} is {given[row, j]:.12g}"
        biases = np.concatenate([network.layers[-1][1] for network in networks])
        mistake = "no_output_bias" if np.allclose(given + biases, wanted) else None
        raise Wrong(f"{found}, but networks[{j}] gives {wanted[row, j]:.12g}.", mistake)


@check(
    "stack_networks",
    2,
    inputs=partial(stacks, most_inputs=1, most_depth=1),
    samples=4,
    edges=[stack_of([1, 2], [1, 1], [1, 2])],
)
def test_stack_shallow(student: Student, case: Case) -> None:
    """It stacks networks with one input and one hidden layer."""
    require_stacked(student, *case)


@check(
    "stack_networks",
    2,
    inputs=partial(stacks, most_inputs=3, most_depth=3),
    samples=5,
    edges=[
        # A layer's shape does not tell its place: these have hidden layers as wide as the input or output.
        stack_of([1, 1, 2], [1, 1, 3]),
        stack_of([2, 2, 2, 2], [2, 2, 1, 2], [2, 2, 2, 2]),
        stack_of([3, 1], [3, 3]),
    ],
)
def test_stack_deep(student: Student, case: Case) -> None:
    """It stacks deeper networks, and networks with several inputs."""
    require_stacked(student, *case)


def errors_at(x: Array, network: Network, targets: list[Target]) -> Array:
    return np.abs(network(x) - np.column_stack([target(x) for target in targets]))


def ignores_the_norm(student: Student, network: Network, targets: list[Target], eps: float, p: float) -> bool:
    """Whether the network is the one that it builds for the max-norm, and is good in that norm."""
    if p == math.inf or not certify_norm(network, targets, eps, math.inf):
        return False
    for_max_norm = as_network(student(targets, eps, math.inf), outputs=len(targets))
    student(targets, eps, p)  # The last call is the one that feedback shows.
    return for_max_norm == network


def require_vector_fit(student: Student, targets: list[Target], eps: float, p: float) -> None:
    network = as_network(student(targets, eps, p), outputs=len(targets))
    count = network.neurons
    assert count <= MAX_NEURONS, f"It has {count} neurons, and may have at most {MAX_NEURONS}."
    verdict = certify_norm(network, targets, strictly(eps), p)
    if verdict.status == "undecided":
        raise Undecided("The certifier could neither prove nor refute this network.")
    if (witness := verdict.witness) is None:
        return
    norm = "max-norm" if p == math.inf else f"{p}-norm"
    reason = (
        f"The {norm} of the error is {verdict.value:.4g} at x = {witness:.6g}. It must stay below {eps:g}."
    )

    def detail() -> Wrong:
        x = np.sort(np.append(np.linspace(targets[0].a, targets[0].b, 600), witness))
        sketch = Sketch()
        sketch.add(x, np.linalg.norm(errors_at(x, network, targets), p, axis=1), f"{norm} of your error")
        sketch.level(eps, x[0], x[-1], "tolerance")
        return Wrong(reason, None, sketch)

    mistake = "not_shared" if ignores_the_norm(student, network, targets, eps, p) else None
    raise Wrong(reason, mistake, detail=detail)


def vector_fits(draw: Draw, wide: bool, norms: tuple[float, ...]) -> Case:
    a, b = interval(draw, wide)
    # The greatest rise is just under the question's, so that rounding cannot take a target past it.
    targets = draw.several(2, 6, lambda: target_on(draw, a, b, draw.size(0.1, 2.999)))
    return targets, draw.number(0.15, 0.4), draw.choice(*norms)


def own_fit(v: Variant) -> Case:
    return [Target(**target) for target in v.targets], v.eps, v.p


@check(
    "vector_network",
    inputs=partial(vector_fits, wide=False, norms=(math.inf,)),
    samples=2,
    edges=[
        ([line(0.1, 1, -1, 1), Target("kinked", (1.5, 0, 0, -2), -1, 1)], 0.151, math.inf),
        ([line(5, 12, -2.5, -2), line(-1, 0, -2.5, -2)], 0.2, math.inf),
    ],
)
def test_max_norm(student: Student, case: Case) -> None:
    """It fits in the max-norm."""
    require_vector_fit(student, *case)


@check(
    "vector_network",
    2,
    inputs=partial(vector_fits, wide=True, norms=(1, 2)),
    samples=2,
    edges=[
        # All the outputs are at their worst at the same points.
        ([Target("kinked", (2999, 0.0005, 0, c), 0, 0.001) for c in range(6)], 0.15, 1),
        ([line(0.002999, c, -500, 500) for c in range(6)], 0.39, 2),
        ([line(3, 5), line(-3, 0)], 0.25, 1),  # Twelve hard stairs miss by exactly eps.
        ([Target("trigonometric", (0.1, 29), 100, 101), line(0, 2, 100, 101)], 0.15, 2),
        ([line(0, 1), line(0, -2)], 0.4, 2),
    ],
    own=own_fit,
)
def test_other_norms(student: Student, case: Case) -> None:
    """It fits your targets in your norm, and others in the 2-norm and the 1-norm."""
    require_vector_fit(student, *case)
