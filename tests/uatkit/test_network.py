import json
import math
from dataclasses import asdict
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from uatkit import BadNetwork, Network, Target, sigmoid

GOOD = {"w": [1.0, -2.0], "bias": [0.5, 1.0], "alpha": [3.0, 4.0], "c": -1.0}
X = np.linspace(-2, 2, 9)


def test_shapes():
    network = Network.read(GOOD)
    assert network(0) == approx(3 * sigmoid(0.5) + 4 * sigmoid(1) - 1)
    assert isinstance(network(0), float)
    assert [network(np.zeros(shape)).shape for shape in [(0,), (1,), (5,), (5, 1)]] == [
        (0,),
        (1,),
        (5,),
        (5,),
    ]
    plane = Network.affine([1, 2], 3)
    assert plane([1, 1]) == 6 and plane([[1, 1], [0, 0]]).tolist() == [6, 3]
    with pytest.raises(BadNetwork, match="2 coordinates"):
        plane([1, 2, 3])


@pytest.mark.parametrize(
    "network",
    [
        Network.read(GOOD, "relu"),
        Network.shallow([], [], [], 2),
        Network.constant(1, depth=2).squash(),
        Network.constant(1, depth=2, inputs=2),
    ],
)
def test_survives_plain_data(network):
    fields = json.loads(json.dumps(asdict(network), default=np.ndarray.tolist))
    assert (
        Network(**fields)
        == Network.read(fields)
        == Network.read(fields["layers"], network.activation)
        == network
    )


def test_target_survives_plain_data():
    target = Target("root", (2, 1), -1, 3)
    assert {Target(**json.loads(json.dumps(asdict(target))))} == {target}


def test_dict_form():
    assert Network.read(GOOD).as_dict() == GOOD
    assert Network.read({"w": 1, "bias": np.array([0]), "alpha": (2,)})(0) == 1


def test_weights_are_copied_and_frozen():
    w = np.ones(1)
    network = Network.shallow(w, [0], [1])
    w[0] = 5
    assert network.as_dict()["w"] == [1] and not network.layers[0][0].flags.writeable


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (None, "is None"),
        ("network", "type str"),
        ([], "at least one"),
        ([1, 2], "pair"),
        ({"w": [1]}, 'no "bias"'),
        ({"w": [1], "bias": [0], "alpha": [1], "C": 1}, "unknown key 'C'"),
        (GOOD | {"w": [1]}, "1, 2 and 2"),
        (GOOD | {"w": [1, math.nan]}, "w holds NaN"),
        (GOOD | {"alpha": [1, math.inf]}, "infinite"),
        (GOOD | {"w": [1, 1e300]}, "too large"),
        (GOOD | {"w": [1, 10**400]}, "too large"),
        (GOOD | {"w": [1, 1j]}, "real numbers"),
        (GOOD | {"w": ["1", "2"]}, "real numbers"),
        (GOOD | {"w": [1, None]}, "real numbers"),
        (GOOD | {"w": [[1], [1, 2]]}, "equal length"),
        (GOOD | {"c": [1, 2]}, "single number"),
        (GOOD | {"activation": "relu"}, "must be a sigmoid"),
        (GOOD | {"activation": ["tanh"]}, "activation must be"),
        (dict.fromkeys(["w", "bias", "alpha"], np.ones(10_001)), "at most 10,000"),
        ([([[1]], [0])] * 20, "19 hidden layers"),
        ([([1, 2], [0, 0])], "shape"),
        ([([[1], [2]], [0, 0]), ([[1]], [0])], "needs 2 columns"),
    ],
)
def test_bad_weights_get_a_sentence(data, words):
    with pytest.raises(BadNetwork, match=words):
        Network.read(data, "sigmoid")


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(st.integers(0, 10**6), st.integers(0, 3), st.sampled_from(["sigmoid", "relu"]))
def test_algebra_is_pointwise(seed, depth, activation):
    rng = np.random.default_rng(seed)

    def draw():
        sizes = [1, *rng.integers(1, 4, depth), 1]
        return Network(
            [(rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in pairwise(sizes)], activation
        )

    f, g = draw(), draw()
    mixed = 1 - np.float64(2) * f + g / 4 - Network.constant(3)
    assert mixed(X) == approx(-2 - 2 * f(X) + g(X) / 4)
    assert mixed.neurons == f.neurons + g.neurons
    assert sum([f, g])(X) == approx(f(X) + g(X))
    z = 1 + 2 * f(X)
    assert f.squash(1, 2)(X) == approx(sigmoid(z) if activation == "sigmoid" else np.maximum(z, 0))
    assert f.squash().widths == (*f.widths, 1)


def test_unlike_networks_do_not_add():
    f = Network.read(GOOD)
    for other in (f.squash(), Network.affine(1), Network.read(GOOD, "relu")):
        with pytest.raises(BadNetwork):
            f + other


@pytest.mark.parametrize(
    ("family", "params", "latex"),
    [
        ("polynomial", (1, -1, 0, -0.5), "-0.5x^{3} - x + 1"),
        ("polynomial", (0,), "0"),
        ("trigonometric", (1, 2 * math.pi), r"\sin(2\pi x)"),
        ("trigonometric", (-2, 3, math.pi / 2, 0.1 + 0.2), r"-2\cos(3x) + 0.3"),
        ("exponential", (1, -1), "e^{-x}"),
        ("root", (3, 1, -2), r"3\sqrt{x + 1} - 2"),
        ("kinked", (1, 0.5, 2), r"\left|x - 0.5\right| + 2x"),
    ],
)
def test_latex(family, params, latex):
    assert Target(family, params).latex == latex


@pytest.mark.parametrize(
    "fields",
    [("cubic", (1,)), ("root", (1, -1)), ("root", (1, 2, 3, 4)), ("root", (math.nan,)), ("root", (1,), 2, 1)],
)
def test_bad_targets(fields):
    with pytest.raises(ValueError):
        Target(*fields)


def test_an_extra_key_is_ignored():
    assert Network.read(GOOD | {"note": "mine"}) == Network.read(GOOD)
