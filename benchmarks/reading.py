"""How well single boxes are read: python benchmarks/reading.py [DIGITS] [--boxes N]

DIGITS are real digits that the reader was not trained on. Without them, digits are drawn stroke by stroke.
Seven numbers in ten are right. Every wrong one is a near miss, which is the hardest case: its sign or one
of its digits differs from the key's. A wrong award is rare, so each number is judged against every key
that it could have had, and counts for each by that key's chance.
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

RIGHT, SIGN_SLIPS = 0.7, 0.075  # shares of the numbers
CHOICES = 0.2  # the share of boxes


def possible_keys(entry):
    """Each key for which a student might write this, and its chance."""
    places = [place for place, character in enumerate(entry) if character.isdigit()]
    near = {entry[:place] + str(digit) + entry[place + 1 :] for place in places for digit in range(10)} - {
        entry
    }
    yield float(entry), RIGHT
    yield -float(entry), SIGN_SLIPS
    yield from ((float(key), (1 - RIGHT - SIGN_SLIPS) / len(near)) for key in near)


def judge_number(entry, reading, counts):
    for key, chance in possible_keys(entry):
        blank = Number("x", "x", lambda _, key=key: key, tolerance=0.001 if "." in entry else 0)
        is_reviewed, earns = needs_person(blank, None, reading), is_right(blank, None, entry)
        counts["wrongly awarded"] += chance * (not is_reviewed and not earns)
        if is_reviewed:
            shown = suggestion(blank, None, reading)
            counts["sent to review"] += chance
            counts["need typing"] += chance * (shown in ("", UNREADABLE) or float(shown) != float(entry))
            if earns and not is_right(blank, None, shown):
                is_yellow = bool(reading.doubt) or may_be_misread(blank, None, reading)
                counts["right, but shown as wrong and not yellow"] += chance * (not is_yellow)


def judge_choice(entry, reading, counts):
    is_reviewed, is_misread = bool(reading.doubt or not reading.entry), reading.entry != entry
    counts["sent to review"] += is_reviewed
    counts["need typing"] += is_reviewed and is_misread
    counts["bubbles misread without doubt"] += is_misread and not is_reviewed


def some_box(rng):
    """A box, what is written in it, and the function that judges its reading."""
    if rng.random() < CHOICES:
        return choice_box("abcd"), str(rng.choice(list("abcd"))), judge_choice
    if decimals := rng.choice([0, 1, 2, 3, 3, 3]):
        return number_box(3, 4), f"{rng.normal(0, 4):.{decimals}f}", judge_number
    return number_box(3, 0), str(rng.integers(40)), judge_number


@click.command(help=__doc__)
@click.argument("digits", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--boxes", default=12_000)
@click.option("--seed", default=0)
def main(digits, boxes, seed):
    images, rng = digits and DigitImages.load(digits), np.random.default_rng(seed)
    counts, seconds = Counter(), 0
    for _ in range(boxes):
        box, entry, judge = some_box(rng)
        canvas = printed(box, rng)
        fill_in(canvas.pixels, canvas.pixels_per_point, [box], {box.label: entry}, Hand(rng, images))
        scan = Optics.any(rng).scan(canvas, rng)
        start = time.process_time()
        reading = read_page(scan, [box])[box.label]
        seconds += time.process_time() - start
        judge(entry, reading, counts)
    for outcome, count in sorted(counts.items()):
        print(f"{outcome:42}{count:9.2f}{count / boxes:10.4%}")
    print(f"{boxes} boxes, read in {1000 * seconds / boxes:.2f} ms of processor time each")


if __name__ == "__main__":
    main()
