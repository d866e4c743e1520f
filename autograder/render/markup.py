"""Markdown with LaTeX as HTML with MathML, which needs no script and no network. Raw HTML stays text."""

import html
import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.render.latex import simplified

SAFE_ATTRIBUTES = re.compile(
    "display(style)?|scriptlevel|stretchy|fence|form|accent(under)?|movablelimits|largeop|(min|max)size"
    "|[lr]space|width|linethickness|column(align|spacing)|rowspacing|mathvariant|notation"
)
SCRIPTS = {"msub": 1, "msup": 1, "munder": 1, "mover": 1, "msubsup": 2, "munderover": 2}


@lru_cache(maxsize=20_000)
def mathml(latex: str, block: bool = False) -> str:
    try:
        tree = _converted(simplified(latex), "block" if block else "inline")
    except Exception:  # a student's broken LaTeX raises many kinds, and is shown as typed
        return f'<code class="latex">{html.escape(latex)}</code>'
    for element in list(tree.iter()):
        _repair(element)
        element.text = element.text and html.unescape(element.text)
        element.attrib = {
            name: value for name, value in element.attrib.items() if SAFE_ATTRIBUTES.fullmatch(name)
        }
    return ElementTree.tostring(tree, encoding="unicode", short_empty_elements=False)


def _converted(latex: str, display: str) -> ElementTree.Element:
    tree = convert_to_element(latex, display=display)
    if tree.find(".//mspace[@linebreak]") is not None:  # browsers would run the lines together
        tree = convert_to_element(rf"\begin{{array}}{{c}} {latex} \end{{array}}", display=display)
    if any(element.text == "&" for element in tree.iter("mi")):
        raise ValueError("& is outside a table")
    return tree


def _repair(element: ElementTree.Element) -> None:
    if element.tag == "mrow":
        _space(element)
    scripts = SCRIPTS.get(element.tag)
    if scripts and len(element) > scripts + 1:  # a base in several pieces, such as a binomial coefficient
        base = ElementTree.Element("mrow")
        base.extend(element[:-scripts])
        element[:-scripts] = [base]
    if element.find("mtable") is None:  # Chromium drops a stretchy bar that has a subscript below the line
        for bar in element.findall("mo[.='&#x02016;']"):
            bar.attrib.setdefault("stretchy", "false")
    if element.tag == "mtable" and "columnspacing" in element.attrib:  # aligned equations are set full size
        element.set("displaystyle", "true")


def _space(row: ElementTree.Element) -> None:
    """Browsers run "ln p" together, and space the sign of a negative number as a subtraction."""
    for before, each in pairwise(row):
        text = html.unescape(before.text or "")
        if before.tag == "mi" and len(text) > 1 and each.tag != "mo":
            before.tag, before.attrib = "mo", {"lspace": "0.17em", "rspace": "0.17em"}
        elif before.tag == "mo" and text in tuple("([{,=<>≤≥≈") and each.text == "&#x02212;":
            each.set("form", "prefix")


def _formula(latex: str, options: dict[str, Any]) -> str:
    return mathml(latex, options["display_mode"])


def markdown_renderer(formula: Callable[[str, dict[str, Any]], str]) -> Callable[..., Markup]:
    """Returns a function from Markdown to HTML, in which `formula` sets the LaTeX."""
    reader = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable("image")
        .use(dollarmath_plugin, renderer=formula, double_inline=True, allow_labels=False)
    )

    @lru_cache(maxsize=4000)
    def render(markdown: str, inline: bool = False) -> Markup:
        return Markup(reader.renderInline(markdown) if inline else reader.render(markdown))

    return render


to_html = markdown_renderer(_formula)
