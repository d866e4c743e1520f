"""Which readings stand without a person. The reader may award a number's marks, but never denies them."""

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.variant import Variant
from autograder.exams.entries import read_entry
from autograder.exams.scans.readings import Reading

SURE = 0.98  # the chance of being right at which a written number is awarded its marks


def needs_person(box: AnswerBox, variant: Variant, reading: Reading) -> bool:
    """An empty box always does, since its answer may be very faint, or written somewhere else."""
    if reading.doubt or not reading.entry:
        return True
    if not box.is_numeric:
        return False
    return not is_right(box, variant, reading.entry) or chance_of_right(box, variant, reading) < SURE


def chance_of_right(box: AnswerBox, variant: Variant, reading: Reading) -> float:
    """An unclear digit does not count against a number if it is within the tolerance either way."""
    chances = reading.others | {reading.entry: reading.confidence}
    return sum(chance for entry, chance in chances.items() if is_right(box, variant, entry))


def is_right(box: AnswerBox, variant: Variant, entry: str) -> bool:
    try:
        return box.accepts(box.read(read_entry(box, entry)), box.key_for(variant))
    except ValueError:
        return False
