"""Short formulas as ordinary HTML, for places that show neither LaTeX nor MathML."""

import html
import re
from functools import partial
from typing import Any
from xml.etree import ElementTree

from autograder.render.markup import markdown_renderer, mathml

RELATIONS = set("=<>≤≥≠≈→∈")
SUMS = set("+−±×·⋅")
OPENINGS = set("([{,")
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
    return re.sub(" +", " ", _plain(ElementTree.fromstring(mathml(latex)))).strip()


def _plain(element: ElementTree.Element) -> str:
    tag = element.tag.rpartition("}")[2]
    if not len(element):
        return " " if tag == "mspace" else html.escape(element.text or "", quote=False)
    if tag == "mfrac":
        return "/".join(_bracketed(_plain(child)) for child in element)
    if tag in FORMS and FORMS[tag].count("{") == len(element):
        return FORMS[tag].format(*map(_plain, element))
    if tag in ("mtable", "mtr"):
        return ("; " if tag == "mtable" else " ").join(map(_plain, element))
    row = _row(list(element))
    return f"√{_bracketed(row)}" if tag == "msqrt" else row


def _row(elements: list[ElementTree.Element]) -> str:
    """Join elements with the spaces that a typesetter puts round operators and after a word such as ln."""
    text, before = "", "("
    for element in elements:
        sign, piece = element.text or "", _plain(element)
        if sign in RELATIONS or (sign in SUMS and before not in RELATIONS | OPENINGS):
            piece = f" {piece} "
        elif element.tag.endswith("mfrac") and len(elements) > 1:
            piece = f"({piece})"
        elif sign == ",":
            piece += " "
        elif len(before) > 1 and before.isalpha() and sign not in OPENINGS and piece[:1].isalnum():
            piece = f" {piece}"
        text, before = text + piece, sign
    return text


def _bracketed(text: str) -> str:
    return text if re.fullmatch(r"\w|[\d.]+", text) else f"({text})"


# One line of Markdown, with its formulas in Unicode, subscripts and superscripts.
plain_html = partial(markdown_renderer(_formula), inline=True)
