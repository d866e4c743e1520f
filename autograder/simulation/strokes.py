"""The pen strokes of each character, in several countries' styles, for a simulated hand to follow.

A stroke is written as points on a grid of 10 by 10, x then y, from the top left. The pen curves
through the points of a stroke, and a comma starts another stroke.
"""

import numpy as np
from numpy.typing import NDArray

Stroke = NDArray[np.float64]  # a row of x and y for each point

SHAPES = {
    "0": ["50 12 05 18 59 88 95 82 50 31", "60 21 05 18 49 87 94 81 40", "40 03 07 49 87 93 60 30 22"],
    "1": [
        "50 55 59",
        "60 54 49",
        "22 50, 50 59",
        "14 42 60, 60 59",
        "06 43 70, 70 79",
        "22 50, 50 59, 19 89",
    ],
    "2": [
        "02 20 60 82 65 09, 09 99",
        "12 40 71 74 48 19 07 26 58 99",
        "11 50 81 64 18, 18 48 99",
        "23 11 40 71 64 09, 09 38 69 98",
    ],
    "3": ["11 40 71 63 34, 34 75 97 69 29 08", "10 80, 80 34, 34 75 87 59 08", "20 60 72 44, 44 76 68 19"],
    "4": ["60 06, 06 96, 60 69", "10 05, 05 95, 70 79", "40 06, 06 96, 64 69", "10 03 25 74, 80 75 69"],
    "5": [
        "20 14, 14 53 86 78 49 08, 20 90",
        "90 20, 20 14, 14 64 86 69 19",
        "21 24, 24 64 77 49 18, 31 90",
        "90 40 12 44 76 68 39 08",
    ],
    "6": ["70 31 05 18 49 87 75 45 17", "60 23 17 39 78 86 55 37 39", "81 50 12 06 29 69 97 64 15"],
    "7": [
        "00 90, 90 54 39",
        "00 80, 80 39, 25 95",
        "02 00, 00 90, 90 65 59",
        "01 30 51 80, 80 55 49, 15 84",
        "02 10, 10 80, 80 59, 35 95",
    ],
    "8": [
        "71 40 11 23 65 87 59 18 16 54 82 71",
        "40 12 44 72 40, 44 07 49 87 44",
        "70 30 12 45 67 49 18 36 63 91",
    ],
    "9": [
        "81 50 11 03 35 73 81, 81 75 69",
        "81 40 02 24 64 81, 81 86 69 29 08",
        "70 31 13 34 63 80, 80 39",
        "82 50 11 13 44 82, 82 85 58 19",
    ],
    "-": ["05 95", "15 84"],
    ".": ["48 59 49 58"],
    ",": ["58 59 39"],
    "/": ["80 19"],
    "a": ["74 33 06 29 67 74, 74 78 99"],
    "b": ["10 19, 16 54 86 59 18"],
    "c": ["84 43 16 39 88"],
    "d": ["75 34 07 39 77, 70 79"],
    "e": ["16 75 53 15 28 59 88"],
    "?": ["12 40 81 73 45 47, 49 59"],
    "cross": ["00 99, 90 09"],
    "tick": ["05 39, 39 64 90"],
}
STEPS = 6  # drawn points between two written ones


def strokes_of(character: str, style: int, rng: np.random.Generator, wobble: float) -> list[Stroke]:
    """The strokes within a square of side 1, centred on 0. A character without a shape is a question mark."""
    shapes = SHAPES.get(character, SHAPES["?"])
    written = [stroke.split() for stroke in shapes[style % len(shapes)].split(",")]
    # Strokes that meet at a point still meet after it has moved.
    moved = {
        point: np.array([int(point[0]), int(point[1])]) / 9 - 0.5 + rng.normal(0, wobble, 2)
        for stroke in written
        for point in stroke
    }
    return [curve(np.array([moved[point] for point in stroke])) for stroke in written]


def curve(points: Stroke) -> Stroke:
    """A Catmull-Rom spline through the points."""
    padded = np.vstack([points[0], points, points[-1]])
    a, b, c, d = (padded[start : start + len(points) - 1, None] for start in range(4))
    t = np.linspace(0, 1, STEPS + 1)[:, None]
    along = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return along.reshape(-1, 2)
