from collections.abc import Sequence
from difflib import get_close_matches


class UatError(Exception):
    """Something the user can put right. The message names the cause and the next step."""


def nearest(word: str, known: list[str]) -> str:
    """The end of a message about an unknown name."""
    by_folded = {name.casefold(): name for name in known}
    if close := get_close_matches(word.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    return f"The choices are: {', '.join(known[:30])}." if known else "There are none yet."


def some(names: Sequence[str], most: int = 10) -> str:
    """The first few of a long list, for a message."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def counted(number: float, noun: str) -> str:
    """A number with its noun, as in "1 day" and "2.5 days"."""
    return f"{round(number, 2):g} {noun}{'' if number == 1 else 's'}"
