"""Markdown into Typst's markup, by pandoc.

The copies of an exam differ mostly in their numbers. So pandoc converts each wording once, with stand-ins
where the numbers go, and each copy's own numbers are put into the result.
"""

import re
import subprocess
from collections.abc import Collection
from importlib.resources import files

from autograder.errors import UatError

DIALECT = "commonmark+tex_math_dollars+pipe_tables"
SEPARATOR = "UATSEPARATOR"
# pandoc drops anything that looks like an HTML tag, stretches \big( as a letter, and pads |x| and -bias/w.
TAG_OUTSIDE_MATHS = re.compile(r"(\$\$.+?\$\$|\$.+?\$|`.+?`)|<(?=[A-Za-z/!?])", re.DOTALL)
SIZED_BRACKET = re.compile(r"\\[Bb]igg?[lr]?\b")
STRAY_SPACE = re.compile(r' (?=\\\|)|(?<=\\\|) |(?<=[-/]) (?=upright\(")|(?<="\)) (?=\\/)')
# Digits that may steer pandoc are left alone, as in x^2, \frac12, \hspace{0.5em} and a list's "1.".
NUMBER = re.compile(
    r"""(?=[0-9]) (
        (?<![\w.^]) [0-9]++ \. [0-9]++
        | (?: (?<=[-+=(,/$]) | (?<=[=,]\ ) | (?<=[\w}]\ [-+<>]\ ) ) [0-9]++
    ) (?! \.[0-9] | \s*(?:e[mx]|p[tc]|m[mu]|cm|in)\b )""",
    re.VERBOSE,
)
STAND_IN = re.compile(r"7031\.([0-9]{4})")

_converted: dict[str, str] = {}


def typst_markup(texts: Collection[str]) -> dict[str, str]:
    """The markup of each text. Starting pandoc is slow, so pass many at once."""
    split = {text: _wording_and_numbers(text) for text in texts}
    wordings = dict.fromkeys(wording for wording, _ in split.values())
    try:
        _converted.update(by_pandoc([wording for wording in wordings if wording not in _converted]))
    except UatError:
        return by_pandoc(texts)  # whose error quotes the author's own numbers
    markup = {text: _with_numbers(_converted[wording], numbers) for text, (wording, numbers) in split.items()}
    whole = {text: each for text, each in markup.items() if each is not None}
    return whole | by_pandoc([text for text in texts if text not in whole])


def by_pandoc(texts: Collection[str]) -> dict[str, str]:
    def prepared(text: str) -> str:
        return TAG_OUTSIDE_MATHS.sub(lambda found: found[1] or r"\<", SIZED_BRACKET.sub("", text))

    if not texts:
        return {}
    pandoc = str(files("pypandoc") / "files" / "pandoc")  # its own, whatever else is on PATH
    done = subprocess.run(
        [pandoc, "--from", DIALECT, "--to", "typst", "--wrap=none", "--fail-if-warnings"],
        input="".join(f"{prepared(text)}\n\n{SEPARATOR}\n\n" for text in texts),
        capture_output=True,
        encoding="utf-8",
    )
    converted = done.stdout.split(SEPARATOR)[:-1]
    if done.returncode or len(converted) != len(texts):
        raise UatError(f"Mend the Markdown or LaTeX that cannot be typeset: {done.stderr[:400].strip()}")
    return {text: STRAY_SPACE.sub("", each.strip()) for text, each in zip(texts, converted, strict=True)}


def _wording_and_numbers(text: str) -> tuple[str, list[str]]:
    pieces = NUMBER.split(text)
    numbers = pieces[1::2]
    pieces[1::2] = [f"7031.{index:04}" for index in range(len(numbers))]
    return "".join(pieces), numbers


def _with_numbers(markup: str, numbers: list[str]) -> str | None:
    """It is None unless each stand-in came through pandoc whole, and once."""
    pieces = STAND_IN.split(markup)
    order = list(map(int, pieces[1::2]))
    if sorted(order) != list(range(len(numbers))):
        return None
    pieces[1::2] = [numbers[index] for index in order]
    return "".join(pieces)
