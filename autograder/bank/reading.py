"""Reading and comparing ids and answers. Notebooks carry this file, so that they and the grader agree."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

DECIMAL = r"(?:\d+\.?\d*|\.\d+)"


class AmbiguousNumber(ValueError):
    """A comma could be a decimal mark, or could part the thousands."""


def plain_id(student: object) -> str:
    return "".join(unicodedata.normalize("NFKC", str(student)).split()).casefold()


def variant_index(student: str, problem: str, pool_size: int) -> int:
    digest = hashlib.sha256(f"{problem}/{plain_id(student)}".encode()).digest()
    return int.from_bytes(digest[:8], "big") % pool_size


def read_number(value: Any) -> float:
    """The one finite number that value holds, or a ValueError that says what it is instead."""
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, list | tuple | set):
        if len(value) != 1:
            raise ValueError(f"{len(value)} values where one number is needed (write 0.5, not 0,5)")
        return read_number(next(iter(value)))
    if isinstance(value, bool | np.bool_):
        raise ValueError("True or False where a number is needed")
    if isinstance(value, str):
        value = number_from_text(value)
    try:
        number = float(value)
    except (TypeError, ValueError, ArithmeticError):
        raise ValueError("something that is not a number") from None
    if not math.isfinite(number):
        raise ValueError(f"{number}, which is not a finite number")
    return number


def plain_signs(text: str) -> str:
    """Returns the text in lower case and plain signs, with 1½ as 1 1/2 and 10⁻⁵ as 10^-5."""
    text = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text)
    text = re.sub(r"[⁺⁻]?[⁰¹²³⁴-⁹]+(?![⁰¹²³⁴-⁹⁄])", r"^\g<0>", text)
    text = unicodedata.normalize("NFKC", text).casefold()
    text = re.sub(r"[−‐-―]", "-", text).replace("⁄", "/").replace("∕", "/")
    return " ".join(text.split()).lstrip("'≈~ ")


def number_from_text(text: str, decimal_comma: bool = False) -> float:
    """A number as people write it: 0.88, 0,88, 1/7, 1 1/2, 4.5×10^-5 or 25%. Nothing is evaluated."""
    text = re.sub(r"[\d.,]+", lambda found: _with_point(found[0], decimal_comma), plain_signs(text[:500]))
    text = re.sub(r" ?[x×*·⋅] ?10 ?(?:\^|\*\*) ?\(?([-+]?\d+)\)?$", r"e\1", text)
    text = re.sub(r" ?([-+/%]) ?", r"\1", text)
    if re.fullmatch(rf"[-+]?{DECIMAL}(e[-+]?\d+)?", text):
        return float(text)
    if re.fullmatch(rf"[-+]?{DECIMAL}%", text):
        return float(text[:-1]) / 100
    if (found := re.fullmatch(rf"([-+]?)(?:(\d+) )?({DECIMAL})/(-?{DECIMAL})", text)) and float(found[4]):
        sign, whole, above, below = found.groups()
        return (float(whole or 0) + float(above) / float(below)) * (-1 if sign == "-" else 1)
    raise ValueError("something that is not a number")


def _with_point(digits: str, decimal_comma: bool) -> str:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", digits) and not decimal_comma:
        raise AmbiguousNumber(
            f"a number that could be {digits.replace(',', '.')} or {digits.replace(',', '')}"
        )
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+\.\d+", digits):
        return digits.replace(",", "")
    if re.fullmatch(r"[1-9]\d{0,2}(\.\d{3})+,\d+", digits):
        digits = digits.replace(".", "")
    return digits.replace(",", ".")


def read_letters(value: Any, options: int, multiple: bool) -> str:
    """The chosen letters in order, from "B", "(b)", "a, c", "ac" or ["a", "c"]."""
    allowed = "abcdefghijklmnopqrstuvwxyz"[:options]
    if isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, list | tuple | set | frozenset) and all(isinstance(item, str) for item in value):
        value = " ".join(value) or "none"
    if not isinstance(value, str):
        raise ValueError('something other than a letter in quotes, such as "a"')
    if multiple and value.strip().casefold() == "none":
        return ""
    letters = set(re.sub(r"""\band\b|[\s,;.&+()\[\]'"]""", "", value.casefold()))
    if not letters or not letters <= set(allowed):
        raise ValueError(f"something other than the letters a to {allowed[-1]}")
    if len(letters) > 1 and not multiple:
        raise ValueError("several letters where one is needed")
    return "".join(sorted(letters))


def is_blank(value: Any) -> bool:
    return value is ... or value is None or (isinstance(value, str) and not value.strip(" ."))


def shape_in_words(sides: Sequence[int]) -> str:
    return f"{sides[0]} numbers" if len(sides) == 1 else f"a {sides[0]} × {sides[1]} matrix"


def array_entries(value: Any, sides: Sequence[int]) -> list[Any]:
    """The entries of a vector or matrix, row by row. A single row or column may be given either way up."""
    if not isinstance(value, list | tuple | np.ndarray):
        raise ValueError(
            f"something other than a list or an array, where the question asks for {shape_in_words(sides)}"
        )
    try:
        array = np.array(value, dtype=object)
    except ValueError:
        raise ValueError("rows of different shapes") from None
    if np.squeeze(array).shape != tuple(side for side in sides if side != 1):
        raise ValueError(f"the shape {array.shape}, where the question asks for {shape_in_words(sides)}")
    return list(array.flat)


def read_array(value: Any, sides: Sequence[int]) -> list[Any]:
    return np.reshape([read_number(entry) for entry in array_entries(value, sides)], sides).tolist()


READERS: dict[str, Callable[..., Any]] = {"number": read_number, "letters": read_letters, "array": read_array}


def show_answer(answer: Any) -> str:
    """What a reader returned, as the student is shown it."""
    if isinstance(answer, list):
        return f"[{', '.join(map(show_answer, answer))}]"
    return (", ".join(answer) or "none") if isinstance(answer, str) else f"{answer:.8g}"


def allowance(expected: Any, tolerance: Any) -> Any:
    """The largest miss that is accepted. A hair more than the tolerance makes up for binary rounding."""
    return tolerance + 1e-9 * np.maximum(tolerance + (tolerance == 0), abs(expected) / 1e3)


def is_within(given: Any, expected: Any, tolerance: Any) -> Any:
    """The one rule for every tolerance. It takes numbers, or arrays entry by entry."""
    return abs(given - expected) <= allowance(expected, tolerance)
