"""Trains the model that reads digits, and writes its weights.

    python -m autograder.simulation.training DIGITS

Each example is written in a printed cell, scanned, and cut out by the reader's own code, so the model
learns from what it will be shown.
"""

from pathlib import Path

import click
import cv2
import numpy as np
from numpy.typing import NDArray

from autograder.errors import UatError
from autograder.exams.scans.cells import writing_in
from autograder.exams.scans.digits import CHARACTERS, OTHER, WEIGHTS, Floats, Network, features_of
from autograder.exams.scans.ink import Grey, find
from autograder.exams.scans.layout import Rect
from autograder.simulation.digit_images import DigitImages
from autograder.simulation.hand import Canvas, Hand
from autograder.simulation.lone_boxes import Optics, number_box, printed

Labels = NDArray[np.intp]

SHARES = np.array([*[1] * 10, 0.15, 0.7]) / 10.85  # of each of CHARACTERS among the examples
STROKE_DRAWN = 0.22  # the share of hands that use no data set
HIDDEN = 512
BATCH = 256
LEARNING_RATE = 0.003
WEIGHT_DECAY = 0.03
INPUT_DROPOUT = 0.2
DROPOUT = 0.15


class VariedDigits(DigitImages):
    """A data set's digits, bent a little, and sometimes given the extra stroke of a European 1 or 7."""

    def pick(self, digit: int, rng: np.random.Generator) -> Grey:
        image = cv2.resize(super().pick(digit, rng), (56, 56), interpolation=cv2.INTER_CUBIC)
        _, y, _, height = cv2.boundingRect((image > 128).view(np.uint8))

        def middle_of(row: int) -> NDArray[np.intp]:
            return np.array([image[row].argmax() + 1, row])

        def line(start: NDArray[np.intp], end: NDArray[np.intp]) -> None:
            cv2.line(image, start.tolist(), end.tolist(), 255, int(rng.integers(2, 5)), cv2.LINE_AA)

        if digit == 7 and rng.random() < 0.3:
            centre, arm = middle_of(y + int(height * rng.uniform(0.45, 0.65))), rng.integers((6, -3), (14, 2))
            line(centre - arm, centre + arm)
        if digit == 1 and rng.random() < 0.35:
            line(middle_of(y + 2), middle_of(y + 2) + rng.integers((-22, 7), (-9, 24)))
        bends = cv2.resize(rng.normal(0, 1.6, (4, 4, 2)), (56, 56), interpolation=cv2.INTER_CUBIC)
        turn = np.eye(2) + rng.normal(0, 0.09, (2, 2))
        grid = np.indices((56, 56)).T - 28
        image = cv2.remap(image, (1.15 * grid @ turn + 28 + bends).astype(np.float32), None, cv2.INTER_LINEAR)
        return cv2.erode(image, np.ones((2, 2), np.uint8)) if rng.random() < 0.3 else image


def examples(digits: DigitImages, count: int, rng: np.random.Generator) -> tuple[Floats, Labels]:
    """The features of about `count` scanned characters, and the place of each in CHARACTERS."""
    varied, box = VariedDigits(digits.images, digits.labels), number_box(4, 6, room=0)
    features, labels = [], []
    with click.progressbar(range(count // len(box.cells)), label="Writing examples") as boxes:
        for _ in boxes:
            hand, canvas = Hand(rng, None if rng.random() < STROKE_DRAWN else varied), printed(box, rng)
            hand.wobble *= 1.4
            written = rng.choice(len(CHARACTERS), len(box.cells), p=SHARES)
            for label, cell in zip(written, box.cells, strict=True):
                _write(canvas, hand, CHARACTERS[label], cell)
            patch = find(Optics.any(rng).scan(canvas, rng), box.area, box.cells, [box.minus])
            if patch and (glyphs := writing_in(patch, box).glyphs):
                features.append(features_of(list(glyphs.values())).astype(np.float16))
                labels.append(written[list(glyphs)])
    return np.vstack(features), np.concatenate(labels)


def _write(canvas: Canvas, hand: Hand, character: str, cell: Rect) -> None:
    if character != OTHER:
        hand.write(canvas, character, cell)
        return
    first, second = map(str, hand.rng.choice([0, 2, 3, 4, 5, 6, 7, 8, 9], 2, replace=False))
    way = hand.rng.random()
    if way < 0.15:
        hand.write_freely(canvas, first + second, cell)
    elif way < 0.25:
        hand.write(canvas, str(hand.rng.choice(["cross", "tick", "?"])), cell)
    elif way < 0.5:
        hand.write(canvas, first, cell)
        hand.write(canvas, second, cell)
    else:
        hand.write(canvas, str(hand.rng.integers(10)), cell)
        hand.cross_out(canvas, cell.grown(-1))


def fit(features: Floats, labels: Labels, epochs: int, rng: np.random.Generator) -> Network:
    """Minimises cross-entropy by AdamW, with dropout, at a rate that falls to 0."""
    inputs, outputs, mean = features.shape[1], len(CHARACTERS), features.mean(axis=0, dtype=np.float32)
    starts = (
        rng.normal(0, 0.1, (inputs, HIDDEN)),
        np.zeros(HIDDEN),
        rng.normal(0, 0.05, (HIDDEN, outputs)),
        np.zeros(outputs),
    )
    network = Network(*(each.astype(np.float32) for each in starts))
    speeds, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    steps = epochs * len(labels) // BATCH
    with click.progressbar(range(1, steps + 1), label="Training") as progress:
        for step in progress:
            batch = rng.integers(len(labels), size=BATCH)
            gradients = _gradients(network, features[batch] - mean, labels[batch], rng)
            rate = LEARNING_RATE * min(step / 100, 1 - step / steps)
            for weights, gradient, speed, square in zip(network, gradients, speeds, squares, strict=True):
                speed += 0.1 * (gradient - speed)
                square += max(0.002, 1 / step) * (gradient**2 - square)
                weights -= rate * (speed / (np.sqrt(square) + 1e-8) + WEIGHT_DECAY * weights)
    return network._replace(hidden_bias=network.hidden_bias - mean @ network.hidden)


def _gradients(network: Network, features: Floats, labels: Labels, rng: np.random.Generator) -> Network:
    features = (
        features * (rng.random(features.shape, np.float32) > INPUT_DROPOUT) / np.float32(1 - INPUT_DROPOUT)
    )
    scale = (rng.random((len(labels), HIDDEN)) > DROPOUT).astype(np.float32) / (1 - DROPOUT)
    activations = network.activations(features) * scale
    errors = network.chances(activations)
    errors[np.arange(len(labels)), labels] -= 1
    earlier = errors @ network.output.T * (activations > 0) * scale
    return Network(features.T @ earlier, earlier.sum(axis=0), activations.T @ errors, errors.sum(axis=0))


@click.command()
@click.argument("digits", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default=WEIGHTS,
    help="By default, the package's own weights.",
)
@click.option("--examples", "count", type=click.IntRange(1000), default=250_000, show_default=True)
@click.option("--epochs", type=click.IntRange(1), default=14, show_default=True)
def main(digits: Path, out: Path, count: int, epochs: int) -> None:
    """Train the reader on DIGITS: a folder of MNIST's IDX files, or a CSV file of pixels and labels."""
    try:
        images = DigitImages.load(digits)
    except UatError as error:
        raise click.ClickException(str(error)) from None
    features, labels = examples(images, count, np.random.default_rng(0))
    network = fit(features, labels, epochs, np.random.default_rng(0))
    with out.open("wb") as file:
        np.savez_compressed(
            file, **{name: each.astype(np.float16) for name, each in network._asdict().items()}
        )
    click.echo(f"Wrote {out}.")


if __name__ == "__main__":
    main()
