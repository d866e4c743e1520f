"""Reading an answer as a TA types it from a paper. Nothing is evaluated, and nothing is guessed."""

import re

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.reading import AmbiguousNumber, number_from_text, plain_signs

LEFT_BLANK = ("", "-", "--", "blank")
WRONG = "wrong"  # for a box whose contents are no answer at all

DATE = re.compile(
    r"\d+([-/.])\d+\1\d+.*|0\d/\d+|\d+/0\d|\d+:\d\d.*"
    r"|.*(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]).*"
)
DAY_NUMBERS = range(45_000, 55_000)  # how a spreadsheet shows this era's dates once their format is lost


def read_entry(box: AnswerBox, entry: str, decimal_comma: bool = False) -> float | str:
    """The answer, as `Marker` takes it. A ValueError says what is wrong, and what to type."""
    text = plain_signs(entry)
    if text.startswith("="):
        raise ValueError("is a formula. Type the answer itself")
    if box.is_numeric and (
        DATE.fullmatch(text) or (re.fullmatch(r"\d{5}", text) and int(text) in DAY_NUMBERS)
    ):
        raise ValueError("looks like a date, which a spreadsheet makes of a fraction. Type it as a decimal")
    try:
        answer = number_from_text(text, decimal_comma) if box.is_numeric else text
        box.read(answer)
    except AmbiguousNumber as error:
        raise ValueError(f"is {error}. Type one of those, or mark with --decimal-comma") from None
    except ValueError as error:
        raise ValueError(f"is {error}. Mend it, or type '{WRONG}' if the student wrote that") from None
    return answer
