"""How well single boxes are read: python benchmarks/reading.py [DIGITS] [--boxes N]

DIGITS are real digits that the reader was not trained on. Without them, digits are drawn stroke by stroke.
Seven numbers in ten are right. Every wrong one is a near miss, which is the hardest case: its sign or one
of its digits differs from the key's.
"""

import time
from collections import Counter
from pathlib import Path

import click
import numpy as np

from autograder.bank import Number
from autograder.exams.scans.awarding import is_right, may_be_misread, needs_person, suggestion
from autograder.exams.scans.reader import read_page
from autograder.exams.scans.readings import UNREADABLE
from autograder.simulation.digit_images import DigitImages
from autograder.simulation.filling import fill_in
from autograder.simulation.hand import Hand
from autograder.simulation.lone_boxes import Optics, choice_box, number_box, printed

RIGHT = 0.7
CHOICES = 0.2  # the share of boxes


def some_number(rng):
    """A blank, its key as a student writes it, and the student's entry."""
    decimals = int(rng.choice([0, 1, 2, 3, 3, 3]))
    key = f"{rng.normal(0, 4) if decimals else rng.integers(40):.{decimals}f}"
    blank = Number("x", "x", lambda _: float(key), tolerance=0.001 if decimals else 0)
    if rng.random() < RIGHT:
        return blank, key
    if rng.random() < 0.25:
        return blank, key.removeprefix("-") if key.startswith("-") else f"-{key}"
    place = rng.choice([place for place, character in enumerate(key) if character.isdigit()])
    return blank, key[:place] + str((int(key[place]) + rng.integers(1, 10)) % 10) + key[place + 1 :]


def trials(digits, count, seed):
    """Yields each box's blank (None for a choice), entry, scan and reading, and the seconds that it took."""
    rng = np.random.default_rng(seed)
    for _ in range(count):
        if rng.random() < CHOICES:
            blank, box, entry = None, choice_box("abcd"), str(rng.choice(list("abcd")))
        else:
            blank, entry = some_number(rng)
            box = number_box(3, 4 if blank.tolerance else 0)
        canvas = printed(box, rng)
        fill_in(canvas.pixels, canvas.pixels_per_point, [box], {box.label: entry}, Hand(rng, digits))
        scan = Optics.any(rng).scan(canvas, rng)
        start = time.process_time()
        reading = read_page(scan, [box])[box.label]
        yield blank, entry, scan, reading, time.process_time() - start


def outcomes(blank, entry, reading):
    if blank is None:
        is_misread, is_reviewed = reading.entry != entry, bool(reading.doubt or not reading.entry)
        yield from ["bubbles misread without doubt"] if is_misread and not is_reviewed else []
    else:
        shown = suggestion(blank, None, reading)
        is_misread = shown in ("", UNREADABLE) or float(shown) != float(entry)
        is_reviewed, earns = needs_person(blank, None, reading), is_right(blank, None, entry)
        yield from ["wrongly awarded"] if not is_reviewed and not earns else []
        yield from ["right, but sent to review"] if is_reviewed and earns else []
        is_pointed_out = reading.doubt or may_be_misread(blank, None, reading)
        yield from ["numbers shown in yellow"] if is_pointed_out else []
        is_hidden = earns and not is_right(blank, None, shown) and not is_pointed_out
        yield from ["right, misread and not yellow"] if is_hidden else []
    yield from ["sent to review"] if is_reviewed else []
    yield from ["need typing"] if is_reviewed and is_misread else []


@click.command(help=__doc__)
@click.argument("digits", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--boxes", default=12_000)
@click.option("--seed", default=0)
def main(digits, boxes, seed):
    counts, seconds = Counter({"wrongly awarded": 0, "bubbles misread without doubt": 0}), 0
    for blank, entry, _, reading, taken in trials(digits and DigitImages.load(digits), boxes, seed):
        counts.update(outcomes(blank, entry, reading))
        seconds += taken
    for outcome, count in counts.items():
        print(f"{outcome:32}{count:7}{count / boxes:10.3%}")
    print(f"{boxes} boxes, read in {1000 * seconds / boxes:.2f} ms of processor time each")


if __name__ == "__main__":
    main()
