"""Reading an answer as a TA types it from a paper. Nothing is evaluated, and nothing is guessed."""

import math
import re
import unicodedata

from autograder.bank.blanks import Number, Short
from autograder.bank.reading import read_letters

LEFT_BLANK = ("", "-", "--", "blank")
WRONG = "wrong"  # for a box whose contents are no answer at all

DECIMAL = r"(?:\d+\.?\d*|\.\d+)"
DATE = re.compile(
    r"\d+([-/.])\d+\1\d+.*|0\d/\d+|\d+/0\d|\d+:\d\d.*"
    r"|.*(jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz]).*"
)
DAY_NUMBERS = range(45_000, 55_000)  # how a spreadsheet shows this era's dates once their format is lost


def tidy(entry: str) -> str:
    """In lower case and plain signs, with 1½ as 1 1/2 and 10⁻⁵ as 10^-5."""
    entry = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", entry)
    entry = re.sub(r"[⁺⁻]?[⁰¹²³⁴-⁹]+(?![⁰¹²³⁴-⁹⁄])", r"^\g<0>", entry)
    entry = unicodedata.normalize("NFKC", entry).casefold()
    entry = re.sub(r"[−‐-―]", "-", entry).replace("⁄", "/").replace("∕", "/")
    return " ".join(entry.split()).lstrip("'≈~ ")


def read_entry(blank: Short, entry: str, decimal_comma: bool = False) -> float | str:
    """A number, or letters as `Marker` takes them. A ValueError says what is wrong, and what to type."""
    text = tidy(entry)
    if text.startswith("="):
        raise ValueError("is a formula. Type the answer itself")
    if isinstance(blank, Number):
        return read_typed_number(text, decimal_comma)
    try:
        return read_letters(text, len(blank.options), blank.multiple) or "none"
    except ValueError as error:
        raise ValueError(f"is {error}. Mend it, or type '{WRONG}' if the student wrote that") from None


def read_typed_number(text: str, decimal_comma: bool = False) -> float:
    if DATE.fullmatch(text) or (re.fullmatch(r"\d{5}", text) and int(text) in DAY_NUMBERS):
        raise ValueError("looks like a date, which a spreadsheet makes of a fraction. Type it as a decimal")
    text = re.sub(r"[\d.,]*,[\d.,]*", lambda found: _with_point(found[0], decimal_comma), text)
    text = re.sub(r" ?[x×*·⋅] ?10 ?(?:\^|\*\*) ?\(?([-+]?\d+)\)?$", r"e\1", text)
    text = re.sub(r" ?([-+/%]) ?", r"\1", text)
    number = math.nan
    if re.fullmatch(rf"[-+]?{DECIMAL}(e[-+]?\d+)?", text):
        number = float(text)
    elif re.fullmatch(rf"[-+]?{DECIMAL}%", text):
        number = float(text[:-1]) / 100
    elif (found := re.fullmatch(rf"([-+]?)(?:(\d+) )?({DECIMAL})/(-?{DECIMAL})", text)) and float(found[4]):
        sign, whole, above, below = found.groups()
        number = (float(whole or 0) + float(above) / float(below)) * (-1 if sign == "-" else 1)
    if not math.isfinite(number):
        raise ValueError(f"is not a number. Type its value, or '{WRONG}' if it has none")
    return number


def _with_point(digits: str, decimal_comma: bool) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) and not decimal_comma:
        raise ValueError(
            f"could be {digits.replace(',', '.')} or {digits.replace(',', '')}. Type one of those, or "
            "mark with --decimal-comma"
        )
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+\.\d+", digits):
        return digits.replace(",", "")
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+,\d+", digits):
        digits = digits.replace(".", "")
    return digits.replace(",", ".")
