"""Which readings stand without a person. The reader may award a number's marks, but never denies them."""

import re
from string import digits

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.variant import Variant
from autograder.exams.entries import read_entry
from autograder.exams.scans.readings import Reading

SURE = 0.98  # the chance of being right at which a written number is awarded its marks
UNCLEAR = 0.8  # the chance below which a person is asked to check each digit
PLAUSIBLE = 0.02  # the chance at which a right answer is likelier than a slip in just that digit


def needs_person(box: AnswerBox, variant: Variant, reading: Reading) -> bool:
    """An empty box always does, since its answer may be very faint, or written somewhere else."""
    if reading.doubt or not reading.entry:
        return True
    if not box.is_numeric:
        return False
    if not is_right(box, variant, reading.entry):
        return True
    return reading.confidence < SURE and chance_of_right(box, variant, reading) < SURE


def chance_of_right(box: AnswerBox, variant: Variant, reading: Reading) -> float:
    """An unclear digit does not count against a number if it is within the tolerance either way."""
    chances = reading.others | {reading.entry: reading.confidence}
    return sum(chance for entry, chance in chances.items() if is_right(box, variant, entry))


def is_right(box: AnswerBox, variant: Variant, entry: str) -> bool:
    try:
        return box.accepts(box.read(read_entry(box, for_marking(entry))), box.key_for(variant))
    except ValueError:
        return False


def suggestion(box: AnswerBox, variant: Variant, reading: Reading) -> str:
    """The entry that a person is asked to confirm. An unclear digit is taken for the one that earns marks."""
    plausible = (entry for entry, chance in reading.others.items() if chance >= PLAUSIBLE)
    return next(
        (entry for entry in (reading.entry, *plausible) if is_right(box, variant, entry)), reading.entry
    )


def may_be_misread(box: AnswerBox, variant: Variant, reading: Reading) -> bool:
    """Whether a misread digit, sign or point could well be what wins or loses a number its marks."""
    entry = reading.entry
    if not box.is_numeric or not entry:
        return False
    if is_right(box, variant, entry):
        return chance_of_right(box, variant, reading) < UNCLEAR
    if reading.confidence < UNCLEAR:
        return True
    places = [place for place, character in enumerate(entry) if character.isdigit()]
    if len(places) == 1:  # it is always one digit from a key of one digit
        places = []
    near = [entry[:place] + digit + entry[place + 1 :] for place in places for digit in digits]
    return any(is_right(box, variant, other) for other in (*reading.others, *near, *_same_digits(entry)))


def _same_digits(entry: str) -> list[str]:
    """What the number would be with a minus sign or a point of the student's own that the reader missed."""
    sign, size = ("-", entry[1:]) if entry.startswith("-") else ("", entry)
    return [size if sign else f"-{size}", *(f"{sign}{size}e-{places}" for places in range(1, 5))]


def for_marking(entry: str) -> str:
    """Five digits get a decimal point, since an answer sheet's rules would take them for a date."""
    return re.sub(r"^\d{5}$", r"\g<0>.0", entry)
