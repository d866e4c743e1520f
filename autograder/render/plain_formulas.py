"""Short formulas as ordinary HTML, for places that show neither LaTeX nor MathML."""

import html
import re
from functools import partial
from typing import Any
from xml.etree import ElementTree

from autograder.render.markup import markdown_renderer
from autograder.render.mathml import APPLY_FUNCTION, to_mathml

RELATIONS = set("=<>≤≥≠≈→∈")
SUMS = set("+−±×·⋅")
OPENINGS = set("([{,")
INVISIBLE = "[\u2063\ufe00\ufe01]"  # MathML's separator, and the selectors of a style of script letters
# What a MathML element looks like around its children, in order.
FORMS = {
    "msub": "{}<sub>{}</sub>",
    "munder": "{}<sub>{}</sub>",
    "msup": "{}<sup>{}</sup>",
    "msubsup": "{}<sub>{}</sub><sup>{}</sup>",
    "munderover": "{}<sub>{}</sub><sup>{}</sup>",
    "mover": "{}<sup>{}</sup>",
    "mroot": "<sup>{1}</sup>√({0})",
}


def _formula(latex: str, _: dict[str, Any]) -> str:
    try:
        return re.sub(" +", " ", _plain(to_mathml(latex))).strip()
    except ValueError:
        return html.escape(latex, quote=False)


def _plain(element: ElementTree.Element) -> str:
    tag = element.tag
    if tag in ("mspace", "mphantom") or element.text == APPLY_FUNCTION:
        return " " if element.get("width") or element.get("lspace") else ""
    if tag == "mtext" or not len(element):
        return html.escape(re.sub(INVISIBLE, "", "".join(element.itertext())), quote=False)
    if tag == "mfrac":
        return "/".join(_bracketed(_plain(child)) for child in element)
    if tag in FORMS and FORMS[tag].count("{") == len(element):
        return FORMS[tag].format(*map(_plain, element))
    if tag in ("mtable", "mtr"):
        return ("; " if tag == "mtable" else " ").join(map(_plain, element))
    row = _row(list(element))
    return f"√{_bracketed(row)}" if tag == "msqrt" else row


def _row(elements: list[ElementTree.Element]) -> str:
    """Join elements with the spaces that a typesetter puts round operators."""
    text, before = "", "("
    for element in elements:
        sign, piece = element.text or "", _plain(element)
        if sign in RELATIONS or (sign in SUMS and before not in RELATIONS | OPENINGS):
            piece = f" {piece} "
        elif element.tag == "mfrac" and len(elements) > 1:
            piece = f"({piece})"
        elif sign == ",":
            piece += " "
        text, before = text + piece, sign
    return text


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"\w|[\d.]+", text) else f"({text})"


# One line of Markdown, with its formulas in Unicode, subscripts and superscripts.
plain_html = partial(markdown_renderer(_formula), inline=True)
