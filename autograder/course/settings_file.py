"""course.toml as text, so that a refusal can show the line that it is about."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from autograder.course.settings_advice import Where, syntax_advice
from autograder.errors import UatError

# Whatever a line can leave open: a string, then the arrays and inline tables around it.
CLOSERS = [
    quotes + "".join(brackets)
    for depth in range(6)
    for brackets in product("]}", repeat=depth)
    for quotes in ("", '"""', "'''")
]
LONGEST_SHOWN = 200


class SettingError(UatError):
    """A refusal that ends with its line of course.toml."""


class SettingsFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.text = path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise UatError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
        self._lines = self.text.split("\n")

    @cached_property
    def data(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            cause, _, place = str(error).rpartition(" (at ")
            number = self._faulty_line(place)
            advice = syntax_advice(self._lines[number - 1], cause)
            message = f"{self.path} is not valid TOML ({cause}). {advice}"
            raise SettingError(self._with_line_number(message, number)) from None

    def with_line(self, message: str, *where: str | int) -> str:
        """The message, then the line that sets this key. For a key that is not there, it is its table's."""
        keys = _as_written(self.data, where)
        if not keys:
            return message
        # The first few lines of the file hold the key only if one of them sets it.
        number = bisect_left(range(len(self._lines)), True, key=lambda end: _holds(self._start(end), keys))
        return self._with_line_number(message, number)

    def refusal(self, message: str, *where: str | int) -> SettingError:
        return SettingError(self.with_line(message, *where))

    @contextmanager
    def using(self, *where: str | int) -> Iterator[None]:
        """A refusal inside the block is about this key, unless it already shows another."""
        try:
            yield
        except SettingError:
            raise
        except UatError as error:
            raise self.refusal(str(error), *where) from None

    def _start(self, end: int) -> dict[str, Any]:
        """What the first lines set."""
        text = "\n".join(self._lines[:end])
        for closer in CLOSERS:
            with suppress(tomllib.TOMLDecodeError):
                return tomllib.loads(f"{text}\n{closer}")
        return self._start(end + 1)  # the line ends deeper than any setting goes

    def _faulty_line(self, place: str) -> int:
        """The parser notices a missing bracket only at a later setting, so go back to where it was opened."""
        stated = re.match(r"line (\d+)", place)
        number = int(stated[1]) if stated else len(self._lines)
        if stated and not re.match(r'\s*(\[|[\w."-]+\s*=)', self._lines[number - 1]):
            return number
        while not _is_toml("\n".join(self._lines[: number - 1])):
            number -= 1
        return number

    def _with_line_number(self, message: str, number: int) -> str:
        line = self._lines[number - 1].expandtabs(4).strip(" ")[:LONGEST_SHOWN]
        return f"{message}\n  {self.path.name}, line {number}: {line if line.isprintable() else repr(line)}"


def plain_key(key: str) -> str:
    return re.sub(r"[\s-]+", "_", key.strip().lower())


def _as_written(value: Any, where: Where) -> Where:
    """The keys as the file spells them, as far as it has them."""
    if not where:
        return ()
    wanted, rest = where[0], where[1:]
    if isinstance(wanted, int):
        is_there = isinstance(value, list) and wanted < len(value)
        return (wanted, *_as_written(value[wanted], rest)) if is_there else ()
    if not isinstance(value, dict):
        return ()
    if rest and (joined := f"{wanted}.{rest[0]}") in value:  # as in "A.values" = 4
        return (joined,)
    spellings = [key for key in value if plain_key(wanted) in (plain_key(key), plain_key(key).split(".")[0])]
    if not spellings:
        return ()
    key = wanted if wanted in value else spellings[0]
    return (key, *_as_written(value[key], rest))


def _holds(value: Any, keys: Where) -> bool:
    try:
        for key in keys:
            value = value[key]
    except LookupError:
        return False
    return True


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
