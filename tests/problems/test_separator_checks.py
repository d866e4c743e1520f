"""C1, C2 and X4: their inputs keep the questions' promises, and their proofs miss nothing."""

import importlib
from itertools import combinations

import numpy as np
import pytest

from autograder.bank.finding import Bank
from uatkit import Network
from uatkit.separators import and_gate

BANK = Bank()
SQUARE = [[[0, 0], [1, 1]]]
ROUNDING = 1e-9


def inside(id, module):
    return importlib.import_module(f"{BANK[id].folder.module.__package__}.{module}")


def cases(id, function):
    for check in BANK[id].folder.checks_of(function):
        yield from check.cases.for_marking("a secret", None)
        yield from (drawn.case for drawn in check.cases.public)


def test_sets_on_the_line_keep_their_distance():
    for A, B, eps in cases("C1", "relu_separator"):
        assert all(0 <= lo <= hi <= 10 for lo, hi in A + B) and 0.01 <= eps <= 0.2
        assert min(max(b[0] - a[1], a[0] - b[1]) for a in A for b in B) > 0.01 - ROUNDING


def test_points_keep_their_distance_from_the_edge_of_the_hull():
    for x0, B, _ in cases("C2", "unit_or_weights"):
        assert 3 <= len(B) <= 12 and np.abs([x0, *B]).max() <= 12
        for a, b in combinations(np.unique(B, axis=0), 2):
            sides = (B - a) @ [a[1] - b[1], b[0] - a[0]]
            if sides.min() > -ROUNDING or sides.max() < ROUNDING:
                share = np.clip((x0 - a) @ (b - a) / ((b - a) @ (b - a)), 0, 1)
                assert np.linalg.norm(a + share * (b - a) - x0) >= 0.05


def test_rings_surround_their_points():
    for x0, B, _ in cases("C2", "ring_separator"):
        spokes = (B - x0) @ [1, 1j]
        angles = np.sort(np.angle(spokes))
        assert len(B) <= 100 and np.abs(spokes).min() > 0.5 - ROUNDING and np.abs(spokes).max() < 4 + ROUNDING
        assert np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi


def test_unions_of_boxes_keep_their_gap():
    for A, B, gap, _ in cases("C2", "gate_separator"):
        for boxes in (A, B):
            assert 1 <= len(boxes) <= 10 and boxes.min() >= 0 and boxes.max() <= 1
            assert (boxes[:, 0] < boxes[:, 1]).all()
        assert gap >= 0.15
        assert min(max(*(b[0] - a[1]), *(a[0] - b[1])) for a in A for b in B) > gap - ROUNDING


def test_gates_are_high_on_a_and_low_on_b():
    for gates, _, A, B in cases("X4", "sharpen_and_sum"):
        on_A, on_B = (np.linspace(*np.transpose(pieces), 30).ravel() for pieces in (A, B))
        assert np.max([gate(on_A) for gate in gates], axis=0).min() >= 3 / 4
        assert np.max([gate(on_B) for gate in gates]) <= 1 / 4


def test_a_relu_network_is_straight_between_its_corners():
    rng, x = np.random.default_rng(0), np.linspace(-5, 5, 2001)
    layers = [(rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in ((1, 9), (9, 9), (9, 9), (9, 1))]
    network = Network(layers, "relu")
    corners, doubt = inside("C1", "corners").corners(network, [-5, 5])
    assert np.abs(np.interp(x, corners, network(corners)) - network(x)).max() < doubt < 1e-6


def test_bounds_in_the_plane_catch_a_speck_and_settle_steep_seams():
    breach = inside("C2", "plane").breach
    speck = and_gate([0.3137, 0.7291], [0.3137, 0.7291], 1e-8, 0.01)
    assert breach(speck, SQUARE, hi=0.5) == pytest.approx([0.3137, 0.7291])
    assert breach(speck, SQUARE, lo=-0.01, hi=1.01) is None
    left = and_gate([0, 0], [0.37, 1], 1e-6, 0.01)
    assert breach(left + and_gate([0.37, 0], [1, 1], 1e-6, 0.01), SQUARE, lo=0.9) is None
    assert breach(left + and_gate([0.37001, 0], [1, 1], 1e-6, 0.01), SQUARE, lo=0.9) is not None


@pytest.mark.parametrize("side", [1e-4, 0.01, 0.3])
def test_enclosures_in_the_plane_hold_the_networks_values(side):
    plane, rng = inside("C2", "plane"), np.random.default_rng(0)
    half = Network([(3 * rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in ((2, 5), (5, 4), (4, 1))])
    network, lo = half - 0.9 * half, rng.random((plane.BLOCK, 2))
    least, most, _ = plane._enclose(plane.without_repeats(network), np.stack([lo, lo + side], axis=1))
    for step in ([0, 0], [0, 1], [1, 0], [1, 1], [0.3, 0.6]):
        values = network(lo + side * np.array(step))
        assert (least <= values).all() and (values <= most).all()
