from contextlib import suppress
from functools import lru_cache

import numpy as np

from autograder.bank import (
    Case,
    Student,
    Undecided,
    Variant,
    Wrong,
    as_network,
    as_number,
    check,
    require_close,
    require_fit,
    sketch_of,
)
from uatkit import Network, Target
from uatkit.certify import worst_point
from uatkit.staircases import shared_edges
from uatkit.study import crossover, scaling_fit
from uatkit.training import loss_and_gradient

from . import inputs
from .inputs import NO_FLAW, SPIKE, Flaw, search_of, table_of
from .padding import working_neurons
from .plot import require_comparison
from .problem import target_of

WIDTH_CAP = 10
SEEDS = (0, 1, 2)
WAVE = Target("trigonometric", (0.5, 4, 1))


@check(
    "loss_gradient",
    2,
    inputs=inputs.weights_and_samples,
    samples=12,
    edges=[
        (np.array([1.0, -2, 0.5, 1, 3, -1, 0.5]), np.array([2.0, -1]), np.array([0.0, 1])),
        (np.array([2, -1, 3, 1]), np.array([0, 1, 3]), np.array([1, 0, 2])),  # whole numbers
        # A close fit with a tall unit. The loss curves sharply there, so a rough difference is far out.
        (np.array([0.1, 0, 40, -20]), np.array([-1.0, 0.5, 2]), np.array([-1.0, 0.5, 2])),
    ],
)
def test_gradient(student: Student, case: Case) -> None:
    """The gradient agrees with finite differences of the loss."""
    require_close(student(*case), loss_and_gradient(*case)[1], 1e-5, "The derivatives")


def require_trained(student: Student, target: Target, eps: float) -> None:
    """The best of three seeds counts, so the first success ends the search."""
    failures: list[Exception] = []
    for seed in SEEDS:
        try:
            network = as_network(student(target, eps, np.random.default_rng(seed)))
            assert network.neurons <= WIDTH_CAP, f"It has {network.neurons} neurons. Use at most {WIDTH_CAP}."
            return require_fit(network, target, eps)
        except (AssertionError, Undecided) as failure:
            failures.append(failure)
    raise next((failure for failure in failures if isinstance(failure, Undecided)), failures[-1])


@check("train_network", inputs=inputs.wave, samples=1)
def test_loose(student: Student, case: Case) -> None:
    """One of three seeds gives a network that is certified at 0.1, and all its randomness is from `rng`."""
    (target,) = case
    require_trained(student, target, 0.1)
    # Another generator is fine if it is seeded from `rng`, and then the same seed gives the same network.
    if student.used_other_chance:
        first, second = (as_network(student(target, 0.1, np.random.default_rng(0))) for _ in range(2))
        assert first == second, "It gives another network each time. Take all random numbers from rng."


@check(
    "train_network",
    2,
    inputs=inputs.wave,
    samples=1,
    own=lambda v: (target_of(v),),
    # Slow to learn. A phase near 2.55 is slower still, but there Adam with 8 units can just miss.
    edges=[
        (Target("trigonometric", wave),)
        for wave in ((0.9, 5.5, 6), (0.9, 4, 0), (0.9, 5.5, 0.67), (0.9, 5.5, 0.4))
    ],
)
def test_tight(student: Student, case: Case) -> None:
    """One of three seeds gives a network that is certified at 0.03, on your target and on others."""
    (target,) = case
    require_trained(student, target, 0.03)


def search_with(*flaws: Flaw) -> Case:
    return search_of(WAVE, 0.1, list(enumerate(flaws, 6)))


@check(
    "least_width",
    2,
    inputs=inputs.search,
    samples=3,
    edges=[
        search_with(Flaw(2, 0.04), Flaw(-1.01, SPIKE), Flaw(0.975, 1e-4), *[Flaw(3, 9)] * 3, NO_FLAW),
        search_with(Flaw(2, 1e-4, 0), Flaw(-2, 1e-4, 1), Flaw(-3, 9)),
        search_with(Flaw(1.01, SPIKE, 0.8317), *[Flaw(3, 9)] * 4, Flaw(2, 1e-4, 1.001)),
        ([Network.shallow([2], [0], [1], -0.5)], Target("trigonometric", (0.4, 1.25)), 0.03, 1),
    ],
)
def test_least_width(student: Student, case: Case) -> None:
    """It finds the narrowest network that is within the tolerance everywhere, or reports none."""
    networks, target, eps, least = case
    answer = as_number(student(networks, target, eps))

    def detail() -> Wrong:
        reason = f"It should return {least}."
        for network in networks:
            if network.neurons in (answer, least):
                worst = worst_point(network, target)
                reason += (
                    f" With {network.neurons} neurons, the error is {worst.error:.4g} at x = {worst.x:.9g}."
                )
                if network.neurons == answer and worst.error >= eps:
                    sketch = sketch_of(network, 0, 1, worst.x)
                    sketch.curve(target, 0, 1, "target", dashed=True)
                    return Wrong(reason, None, sketch)
        return Wrong(reason)

    if answer != least:
        raise Wrong("That is not the least width among the networks within the tolerance.", detail=detail)


@check(
    "plot_comparison",
    2,
    inputs=inputs.table_to_plot,
    samples=2,
    edges=[table_of("fwlftwf"), table_of("wwl", order=(1, 2, 0))],
)
def test_plot(student: Student, case: Case) -> None:
    """The plot shows both series on logarithmic axes, with labels and a legend."""
    drawn = student.figure(*case)
    try:
        require_comparison(drawn, *case)
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):  # It comes from the sandbox.
        raise Wrong("The figure could not be read.") from None


@check(
    "fit_power_law",
    inputs=inputs.measurements,
    samples=12,
    edges=[(np.array([0.1, 0.3, 0.1, 0.01]), np.array([40, 9, 25, 200]))],
)
def test_fit(student: Student, case: Case) -> None:
    """It gives the least-squares power law."""
    epsilons, neurons = case
    require_close(student(*case), scaling_fit(epsilons.tolist(), neurons.tolist()), 1e-4, "C and p")


def require_study(student: Student, target: Target, epsilons: list[float]) -> tuple[list[Network], float]:
    answer = student(target, epsilons)
    assert isinstance(answer, list) and len(answer) == 2, "It should return the pair (networks, p)."
    assert isinstance(answer[0], list) and len(answer[0]) == 3, "Return one network for each tolerance."
    networks = [as_network(each, depth=None) for each in answer[0]]
    for network, eps in zip(networks, epsilons, strict=True):
        which = f"The network for {eps:g}"
        assert network.depth <= 3, f"{which} has {network.depth} hidden layers. Use at most 3."
        assert 0 < network.neurons <= 4000, f"{which} has {network.neurons} neurons. Use from 1 to 4000."
        require_fit(network, target, eps)
    return networks, as_number(answer[1])


def require_exponent(given: float, epsilons: list[float], networks: list[Network]) -> None:
    sizes = [network.neurons for network in networks]
    p = scaling_fit(epsilons, sizes)[1]
    if abs(given - p) > 0.01 + 1e-9:
        parameters = [sum(W.size + b.size for W, b in network.layers) for network in networks]
        slips = {"exponent_sign": -p, "inverse_square": 2, "parameters": scaling_fit(epsilons, parameters)[1]}
        mistake = next((name for name, value in slips.items() if abs(given - value) < 1e-6), None)
        raise Wrong(f"Your networks have {sizes} neurons, so p should be {p:.4f}, not {given:.4g}.", mistake)


def require_growth(epsilons: list[float], networks: list[Network]) -> None:
    """Close tolerances may rightly share a network, so only a wide span demands a larger one."""
    if epsilons[0] >= 6 * epsilons[-1]:
        few, many = working_neurons(networks[0]), working_neurons(networks[-1])
        assert 10 * many >= 11 * few, (
            f"Apart from any padding, the first network has {few} neurons and the last has {many}. "
            "The last should have at least a tenth more."
        )


@check(
    "size_study",
    3,
    inputs=inputs.falling_tolerances,
    samples=1,
    edges=[([0.4, 0.37, 0.06], [0.066, 0.065, 0.06])],
)
def test_study(student: Student, v: Variant, case: Case) -> None:
    """Each network is certified at its tolerance and sized for it, and the exponent fits their sizes."""
    earlier = None
    for epsilons in case:
        networks, p = require_study(student, target_of(v), epsilons)
        require_growth(epsilons, networks)
        require_exponent(p, epsilons, networks)
        sizes = [network.neurons for network in networks]
        assert sizes != earlier, f"It uses {sizes} neurons, just as it does for the tolerances {case[0]}."
        earlier = sizes


@check(
    "crossover",
    2,
    inputs=inputs.table,
    samples=12,
    edges=[
        *map(table_of, ("wwwff", "wwllw", "lfww", "ltl", "ff", "t", "twl")),
        table_of("wwtl", order=(3, 2, 1, 0)),
        table_of("fwfl", order=(1, 3, 0, 2)),
        table_of("lwlwwl", order=(3, 5, 0, 4, 1, 2)),
        table_of("wwwwwwwl"),
    ],
)
def test_crossover(student: Student, case: Case) -> None:
    """It reads made-up tables, with and without a crossover, ties and failures."""
    (table,) = case
    given = student(table)

    def agrees(reading: float | str) -> bool:
        if isinstance(reading, str):
            return isinstance(given, str) and given.strip().lower() == reading
        with suppress(Wrong):
            return abs(as_number(given) - reading) <= 1e-6 * reading
        return False

    if not agrees(crossover(table)):
        with_failures_lost = crossover((eps, built, trained or built) for eps, built, trained in table)
        mistake = "expects_crossover" if agrees(with_failures_lost) else None
        raise Wrong(f"It should return {crossover(table)!r}.", mistake)


@lru_cache(maxsize=100)
def bump_error(M: int, w: float) -> float:
    target, x = Target("trigonometric", (1, 3 * np.pi)), np.linspace(0, 1, 1000)
    return np.abs(shared_edges(target, M, w)(x) - target(x)).max()


@check(
    "bump_error",
    inputs=inputs.bumps,
    # Steps of 1/49 fall just short of 1, and a gentle bump in a fiftieth cell would reach back.
    edges=[(10, 40.0), (3, 25.0), (4, 80.0), (7, 300.0), (49, 10.0), (49, 600.0), (80, 320)],
)
def test_bump_error(student: Student, case: Case) -> None:
    """It gives the error of separate bumps, for the table's settings and for others."""
    require_close(student(*case), bump_error(*case), 1e-5)
