"""A problem's text.md: Markdown sections under `<!-- name -->` lines, each a Jinja template."""

import re
from functools import cache
from numbers import Integral, Real
from typing import Any

import jinja2
import numpy as np


def show(value: Any) -> Any:
    """Numbers as a person writes them: 2 for 2.0, 0.3 for 0.30000000000000004, and no exponent."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{round(float(value), 12) + 0.0:.12f}".rstrip("0").rstrip(".")
    if isinstance(value, list | tuple):
        return f"[{', '.join(str(show(item)) for item in value)}]"
    return value


def signed(value: float) -> str:
    """A term to append: `x << -center | signed >>` reads x - 2 or x + 2."""
    return f"{'-' if value < 0 else '+'} {show(abs(value))}"


def bracketed(value: float) -> str:
    """In brackets if it is negative."""
    return f"({show(value)})" if value < 0 else str(show(value))


def digits(value: Any, count: int = 6) -> str:
    """A number or each entry of an array, rounded to significant digits, for use between dollar signs."""
    if np.ndim(value):
        return f"[{', '.join(digits(entry, count) for entry in value)}]"
    mantissa, _, exponent = f"{float(value) + 0.0:.{count}g}".partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def matrix(rows: Any, count: int = 6) -> str:
    """A matrix in LaTeX. A vector becomes a column."""
    lines = [" & ".join(digits(entry, count) for entry in np.ravel(row)) for row in rows]
    return r"\begin{pmatrix} " + r" \\ ".join(lines) + r" \end{pmatrix}"


# Jinja's own delimiters collide with LaTeX's braces.
_JINJA = jinja2.Environment(
    variable_start_string="<<",
    variable_end_string=">>",
    block_start_string="<%",
    block_end_string="%>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
    finalize=show,
)
_JINJA.filters.update(signed=signed, bracketed=bracketed, digits=digits, matrix=matrix)
_JINJA.globals.update(zip=zip)


def fill(template: str, context: dict[str, Any]) -> str:
    """A template with the context's values in it."""
    compiled = _compiled(template)
    return (compiled.render(context) if compiled else template).strip()


@cache
def _compiled(template: str) -> jinja2.Template | None:
    """None for plain text, which most labels are, since compiling is slow."""
    if not re.search("<[<%#]", template):
        return None
    try:
        compiled = _JINJA.from_string(template)
    except jinja2.TemplateSyntaxError as error:
        line = template.split("\n")[error.lineno - 1]
        raise ValueError(f"{error.message} in the line: {line[:200]}") from error
    compiled.globals = dict(compiled.globals)  # each rendering copies them, and a ChainMap is slow to copy
    return compiled


def read_sections(text: str) -> dict[str, str]:
    """Each section's template, by the words between `<!--` and `-->`."""
    pieces = re.split(r"^<!-- (.+?) -->[ \t]*\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))
