"""The model that reads the character in one cell: directions of strokes, then one hidden layer.

Its weights, in digits.npz, were learnt by `autograder.simulation.training` from MNIST's test images
(Yann LeCun, Corinna Cortes and Christopher Burges, CC BY-SA 3.0) and from simulated handwriting.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

OTHER = "?"  # crossed out, or no digit
CHARACTERS = "0123456789-" + OTHER
WEIGHTS = Path(__file__).with_name("digits.npz")
SIDE = 28  # pixels of a character's picture, once it is upright and of a standard size
DIRECTIONS = 12
ZONES = 7  # across and down


class Glyph(NamedTuple):
    """The ink of one cell, from 0 to 1, and the cell's height in the same pixels."""

    ink: Floats
    cell_height: float


class Network(NamedTuple):
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    output_bias: Floats

    def activations(self, features: Floats) -> Floats:
        return np.maximum(features @ self.hidden + self.hidden_bias, 0)

    def chances(self, activations: Floats) -> Floats:
        """A row for each glyph, with the chance of each of CHARACTERS."""
        scores = activations @ self.output + self.output_bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


@cache
def shipped_network() -> Network:
    with np.load(WEIGHTS) as stored:
        return Network(*(stored[name].astype(np.float32) for name in Network._fields))


def classify(glyphs: Sequence[Glyph]) -> Floats:
    network = shipped_network()
    return network.chances(network.activations(features_of(glyphs)))


def features_of(glyphs: Sequence[Glyph]) -> Floats:
    """How much of an edge faces each direction in each zone, and the shape that standardising took away."""
    pictures, shapes = map(np.array, zip(*map(_standardised, glyphs), strict=True))
    count, stacked = len(glyphs), pictures.reshape(-1, SIDE)
    length, angle = cv2.cartToPolar(cv2.Sobel(stacked, -1, 1, 0), cv2.Sobel(stacked, -1, 0, 1))
    turn = angle.ravel() * np.float32(DIRECTIONS / (2 * np.pi))
    below, pixel = turn.astype(int), np.arange(turn.size)
    share = turn % 1
    planes = np.zeros((DIRECTIONS, turn.size), np.float32)
    planes[below % DIRECTIONS, pixel] = length.ravel() * (1 - share)
    planes[(below + 1) % DIRECTIONS, pixel] = length.ravel() * share
    zones = _pooling().T @ (planes.reshape(-1, SIDE) @ _pooling()).reshape(DIRECTIONS, count, SIDE, ZONES)
    edges = np.sqrt(zones.swapaxes(0, 1).reshape(count, -1))
    edges *= 10 / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-6)
    return np.hstack([edges, shapes], dtype=np.float32)


@cache
def _pooling() -> Floats:
    """The weight of each row of pixels in each row of zones."""
    step = SIDE / ZONES
    offsets = np.arange(SIDE)[:, None] + 0.5 - step * (np.arange(ZONES) + 0.5)
    return np.exp(-2 * (offsets / step) ** 2).astype(np.float32)


def _standardised(glyph: Glyph) -> tuple[Floats, list[float]]:
    """The glyph centred, upright and scaled by its moments, and its size, slant and weight before that."""
    moments = cv2.moments(glyph.ink)
    mass = moments["m00"]
    x, y = moments["m10"] / mass, moments["m01"] / mass
    across, both, down = (moments[name] / mass for name in ("mu20", "mu11", "mu02"))
    slant = float(np.clip(both / (down + 1), -0.8, 0.8))
    width, height = np.sqrt(across - 2 * slant * both + slant**2 * down + 0.5), np.sqrt(down + 0.5)
    # A narrow glyph is widened only part of the way, so that a 1 does not become a blot.
    longer = max(width, height)
    x_step, y_step = (4.6 / SIDE * np.sqrt(side * longer) for side in (width, height))
    to_glyph = np.array([[x_step, slant * y_step], [0, y_step]])
    shift = (x, y) - to_glyph @ np.full(2, (SIDE - 1) / 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(glyph.ink, np.column_stack([to_glyph, shift]), (SIDE, SIDE), flags=flags)
    picture[[0, -1]] = 0  # pictures are stacked, and must not run into each other
    size = glyph.cell_height / 5
    return picture, [np.log(width / size), np.log(height / size), slant, picture.mean() * 3]
