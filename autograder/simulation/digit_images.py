"""Pictures of real handwritten digits, from a data set that the user has."""

import gzip
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from autograder.errors import UatError


@dataclass(frozen=True)
class DigitImages:
    images: NDArray[np.uint8]  # square, with 0 for paper and 255 for ink
    labels: NDArray[np.uint8]

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a folder of IDX files, or a CSV file with the pixels and then the label in each row."""
        try:
            if path.is_dir():
                images = np.concatenate([_idx(file) for file in sorted(path.glob("*images*"))])
                labels = np.concatenate([_idx(file) for file in sorted(path.glob("*labels*"))])
            else:
                rows = np.loadtxt(path, np.uint8, delimiter=",", ndmin=2)
                side = math.isqrt(rows.shape[1] - 1)
                images, labels = rows[:, :-1].reshape(len(rows), side, side), rows[:, -1]
        except (OSError, EOFError, IndexError, ValueError) as error:
            raise UatError(
                f"{path} could not be read ({error}). Give a folder with MNIST's files of images and labels, "
                "or a CSV file whose rows have the pixels of a square image and then its digit."
            ) from None
        if len(images) != len(labels) or set(labels.tolist()) != set(range(10)):
            raise UatError(f"{path} must have one label for each image, and images of all ten digits.")
        return cls(images, labels)

    def pick(self, digit: int, rng: np.random.Generator) -> NDArray[np.uint8]:
        return self.images[rng.choice(np.flatnonzero(self.labels == digit))]


def _idx(path: Path) -> NDArray[np.uint8]:
    content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    shape = np.frombuffer(content, ">u4", count=content[3], offset=4)
    return np.frombuffer(content, np.uint8, offset=4 + shape.nbytes).reshape(shape)
