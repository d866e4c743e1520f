"""The inputs of the four tasks: a generator for each, and the hard cases that a sample would seldom meet."""

import math
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from autograder.bank import Case, Draw, require
from uatkit.network import Array

TRIANGLE = [(-2, -1), (2, -2), (1, 2)]
THINNEST = 0.001  # The questions do not say whether a box may be flat.
Box = list[list[float]]


def points_case(x0: ArrayLike, B: ArrayLike, eps: float) -> Case:
    return np.array(x0, dtype=float), np.array(B, dtype=float), eps


def heading(degrees: float, length: float = 1) -> Array:
    return length * np.array([math.cos(math.radians(degrees)), math.sin(math.radians(degrees))])


def cloud(draw: Draw) -> Array:
    """3 to 12 points, often in a thin slanted band. Some may repeat, or lie on one line."""
    points = [(x + draw.number(-1, 1), y + draw.number(-1, 1)) for x, y in TRIANGLE]
    points += draw.several(0, 9, lambda: (draw.number(-3, 3), draw.number(-3, 3)))
    stretch = draw.size(0.1, 6) * np.array([[1, draw.number(-1, 1)], [0, draw.size(0.02, 1)]])
    B = np.roll(points, draw.count(0, 11), axis=0) @ stretch + [draw.number(-9, 9), draw.number(-9, 9)]
    B = draw.choice(B, B[:, ::-1]).clip(-12, 12).round(3) + 0.0
    require(len(np.unique(B, axis=0)) >= 3)
    return B


def near_the_hull(draw: Draw, inside: bool) -> Case:
    """A cloud, and a point placed by its distance from one side of the hull."""
    B = cloud(draw)
    z = np.unique(B @ [1, 1j])  # As complex numbers, (z − a)/(b − a) is the place of z beside a side ab.
    sides = [(a, b) for a, b in permutations(z, 2) if ((z - a) / (b - a)).imag.min() > -1e-12]
    a, b = draw.choice(*sides)
    along, inwards = 0.5 + draw.number(-0.7, 0.7), draw.size(0.051, 20) * (1 if inside else -1)
    x0 = np.round(a + (b - a) * (along + 1j * inwards / abs(b - a)), 3) + 0.0
    starts, ends = np.array(sides).T
    places = (x0 - starts) / (ends - starts)
    distance = np.abs((places - places.real.clip(0, 1)) * (ends - starts)).min()
    require(distance > 0.05 and (places.imag.min() > 0) == inside and max(abs(x0.real), abs(x0.imag)) <= 12)
    return points_case([x0.real, x0.imag], B, draw.size(0.01, 0.2))


def beside_a_long_side(degrees: float, depth: float, eps: float) -> Case:
    """The origin is `depth` inside a side that spans the square. That side's normal has the given angle."""
    foot, half = heading(degrees, -depth), heading(degrees + 90, 16.8)
    B = [foot + half, heading(degrees + 30, 8), foot - half]
    return points_case([0, 0], np.round(B, 4), eps)


OUTSIDE = [
    # Only a third of a degree of directions will do, and it lies between the round angles.
    *(beside_a_long_side(degrees, -0.0501, 0.01) for degrees in (45.18, 135.25, 224.75, 314.82)),
    (np.array([0, 0]), np.array([[2, -1], [-1, 3], [2, 2]]), 0.1),  # whole numbers
    # The nearest point of the hull is at no simple fraction of its side.
    points_case([-6.3, -4.38], [[-11.0, -7.0], [11.0, 5.6], [-2.0, 9.0]], 0.1),
    points_case([0, 0], [[1, 1], [3, 3], [2, 2]], 0.2),  # on the line of a flat hull
    points_case([1, 0], [[-1, -1], [2, 2], [2, 2], [0, 0]], 0.1),
    points_case([-11.95, 3], [[12.0, 3.1], [12.0, 2.9], [-11.89, 3.0]], 0.2),  # off the tip of a needle
    points_case([12, 12], [[-12.0, -12.0], [-11.9, -12.0], [-12.0, -11.9]], 0.01),
    points_case([0, 0], [[1, 2], [1, -1], [3, 0]], 0.2),
    points_case([0, 0], [[-1, 2], [-1, -1], [-3, 0]], 0.01),  # the angles pass from π to −π
]
INSIDE = [
    beside_a_long_side(45.18, 0.0501, 0.2),
    points_case([1, 1], [[0, 0], [2, 2], [0, 2], [2, 0]], 0.1),  # on both diagonals
    points_case([1, 1], [[1, 1], [0, 0], [3, 0], [0, 3]], 0.1),  # on a point of B
    points_case([1, 2], [[0, 0], [0, 0], [1, 0], [2, 0], [4, 0], [0, 4]], 0.01),
    (np.array([1, 0]), np.array([[-1, -1], [4, -1], [0, 3]]), 0.1),  # whole numbers
    # The last point is needed, though it is the farthest. The first of the others is not.
    points_case([0, 0], [*([k - 5, -1 - k % 3] for k in range(11)), [1, 12]], 0.05),
    points_case([0, 0], [[5, 5], [-1, -1], [1, -1], [0, 1]], 0.05),
    points_case([0, 0], [[0.1, -0.06], [-0.1, -0.06], [0, 0.12]], 0.2),
    # The first triangles miss the point by a hair.
    points_case([0, 0.001], [[-9, 0], [9, 0], [0, -9], [0, 9]], 0.1),
]


def ring_case(x0: ArrayLike, spokes: list[tuple[float, float]], eps: float) -> Case:
    B = np.add(x0, [heading(degrees, length) for degrees, length in spokes])
    return points_case(x0, B.round(12) + 0.0, eps)


def ring(draw: Draw) -> Case:
    """Three points that surround x0, and up to 97 more."""
    turn = draw.number(-180, 180)
    spokes = [(turn + angle + draw.number(-20, 20), draw.size(0.5, 4)) for angle in (0, 135, 225)]
    spokes += draw.several(0, 97, lambda: (draw.number(-180, 180), draw.size(0.5, 4)))
    return ring_case([draw.number(-50, 50), draw.number(-50, 50)], spokes, draw.size(0.01, 0.2))


RINGS = [
    *(ring_case([3, -2], [(3.6 * k, 0.5) for k in range(100)], eps) for eps in (0.01, 0.2)),
    ring_case([-40, 25], [(3.6 * k, 4) for k in range(100)], 0.01),
    # No point has a neighbour whose unit could help it.
    *(ring_case([0, 0], [(45, 0.5), (165, 0.5), (285, 0.5)], eps) for eps in (0.01, 0.2)),
    (np.array([0, 1]), np.array([[2, 0], [-1, 3], [-1, -1]]), 0.1),  # whole numbers
    ring_case([1, 1], [(60, 4), (180, 4), (300, 4)], 0.2),
    ring_case([0, 5], [*((k, 4) for k in range(98)), (170, 4), (240, 0.5)], 0.01),
]


def box(draw: Draw) -> Box:
    spans = []
    for _ in range(2):
        width = round(draw.size(5 * THINNEST, 5) / 5, 3)
        lo = round((1 - width) * (1 + draw.number(-1, 1)) / 2, 3)
        spans.append((lo, round(lo + width, 3)))
    return np.transpose(spans).tolist()


def gate_case(corners: Box, margin: float, eps: float) -> Case:
    return *np.array(corners, dtype=float), margin, eps


def gate(draw: Draw) -> Case:
    return gate_case(box(draw), draw.size(0.1, 10) / 10, draw.size(0.001, 0.2))


GATES = [
    *(
        gate_case(corners, margin, eps)
        for corners, margin in (
            ([[0.5, 0.5], [0.501, 0.501]], 0.01),
            ([[0.5, 0.5], [0.501, 0.501]], 0.49),
            ([[0.02, 0.3], [0.98, 0.9]], 0.01),
        )
        for eps in (0.001, 0.2)
    ),
    gate_case([[0, 0.6], [0.25, 1]], 0.3, 0.001),
    gate_case([[0, 0], [1, 1]], 0.1, 0.01),
]


def room_beside(boxes: list[Box], gap: float) -> list[Box]:
    """The largest boxes of the square that keep the gap from all of these."""
    rooms = [np.array([[0.0, 0.0], [1.0, 1.0]])]
    for lo, hi in (np.array(boxes) + np.array([[-gap], [gap]])).round(12):
        pieces = []
        for room in rooms:
            for axis in range(2):
                below, above = room.copy(), room.copy()
                below[1, axis], above[0, axis] = min(room[1, axis], lo[axis]), max(room[0, axis], hi[axis])
                pieces += [piece for piece in (below, above) if (piece[1] - piece[0]).min() >= THINNEST]
        rooms = []
        for piece in sorted(pieces, key=lambda piece: -np.prod(piece[1] - piece[0])):
            if not any((room[0] <= piece[0]).all() and (piece[1] <= room[1]).all() for room in rooms):
                rooms.append(piece)
    return [room.tolist() for room in rooms]


def hemmed_in(boxes: list[Box], gap: float, eps: float, swapped: bool = False) -> Case:
    """The boxes as A, and the room beside them as B, or the other way round."""
    rooms = room_beside(boxes, gap)[:10]
    require(bool(rooms))
    A, B = np.array(boxes, dtype=float), np.array(rooms)
    return (B, A, gap, eps) if swapped else (A, B, gap, eps)


def two_unions(draw: Draw) -> Case:
    boxes = draw.several(1, 10, lambda: box(draw))
    boxes = (boxes * draw.choice(1, 1, 10))[:10]
    gap = round(0.15 * draw.size(1, 6), 9)
    return hemmed_in(boxes, gap, draw.size(0.01, 0.2), swapped=draw.choice(False, False, False, True))


PILE = [[[0.44 - 0.004 * k, 0.41 + 0.004 * k], [0.48 + 0.004 * k, 0.53 - 0.004 * k]] for k in range(10)]
ELL = [[[0.03, 0.05], [0.8, 0.12]], [[0.03, 0.05], [0.1, 0.77]]]
SPECKS = np.array([[13 + 107 * k, 370 * k % 997] for k in range(10)])
UNIONS = [
    hemmed_in(PILE, 0.15, 0.2),
    hemmed_in(PILE, 0.35, 0.01, swapped=True),
    hemmed_in(ELL, 0.15, 0.01),
    hemmed_in((np.stack([SPECKS, SPECKS + 1], axis=1) / 1000).tolist(), 0.15, 0.01),
    # Ten boxes that do not touch, but whose margins overlap.
    hemmed_in([[[0.5 + k / 500, 0.5], [0.501 + k / 500, 0.501]] for k in range(10)], 0.3, 0.2),
    hemmed_in([[[0.999, 0], [1, 1]]], 0.99, 0.2),
    hemmed_in([[[0, 0], [0.001, 0.001]]], 0.15, 0.01, swapped=True),  # A is almost all of the square
]
