"""LaTeX as a tree of MathML Core, which Chromium, Firefox and Safari set alike."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from math_core import LatexError, LatexToMathML

from autograder.render.latex import simplified

APPLY_FUNCTION = "\u2061"  # the invisible operator between sin and x
SAFE_ATTRIBUTES = re.compile(
    "displaystyle|scriptlevel|stretchy|symmetric|form|accent(under)?|movablelimits|largeop|(min|max)size"
    "|[lr]space|width|height|depth|linethickness|mathvariant|notation|style"
)
RELATIONS = set("=<>≤≥⩽⩾≠≈≡∼≃≅≔≪≫∝→←↦⇒⇐⇔⟹⟸⟺⟶∈∉⊂⊆⊃⊇:∣")
OPERATIONS = set("+−±∓×⋅·∗∘∪∩∖∧∨⊕⊗")
SEPARATORS, OPENINGS, CLOSINGS = set(",;"), set("([{⟨⌈⌊"), set(")]}⟩⌉⌋")
BIG_OPERATORS = set("∑∏∐∫∬∭∮⋀⋁⋂⋃⨁⨂")
TALL_TAGS = {"mfrac", "mtable", "munder", "munderover", "msqrt", "mroot", "mphantom"}
DEEPEST_ELEMENT = 60
RULES = {"mover": "overline", "munder": "underline"}

_CONVERTER = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def to_mathml(latex: str, block: bool = False) -> Element:
    """Returns the `math` element. Raises ValueError if the formula cannot be set."""
    try:
        text = _CONVERTER.convert_with_local_state(simplified(latex), displaystyle=block)
        tree = ElementTree.fromstring(text.replace("&ApplyFunction;", APPLY_FUNCTION))
    except (LatexError, ElementTree.ParseError) as error:
        raise ValueError(str(error)) from error
    _repair(tree, 0)
    return tree


def _repair(element: Element, depth: int) -> None:
    if depth > DEEPEST_ELEMENT:
        raise ValueError("The formula is nested too deeply")
    element.attrib = {name: value for name, value in element.items() if SAFE_ATTRIBUTES.fullmatch(name)}
    if style := element.get("style"):
        # The stylesheet keeps the hue, and picks a lightness that can be read on the page's theme.
        element.set("style", re.sub(r"(?<![\w-])color:", "--ink:", style))
    for child in element:
        _repair(child, depth + 1)
    if element.tag in RULES:
        _repair_decoration(element)
    elif element.tag == "mtable":
        _complete_bottom_rule(element)
    elif element.tag == "mrow" and not any(map(_is_tall, element.iter())):
        for bracket in filter(is_growing_bracket, element):  # Chromium would pad it as if it had grown
            bracket.set("stretchy", "false")


def _repair_decoration(element: Element) -> None:
    base, mark = element
    if mark.text == "\u0332":  # a border fits any width, and this character does not
        element.tag, element.attrib = "mrow", {"class": RULES[element.tag]}
        element.remove(mark)
    elif sign(base) in RELATIONS and "lspace" not in base.attrib:  # Firefox leaves out the spaces around it
        base.attrib.update(lspace="0", rspace="0")
        element.set("style", "margin-inline:.28em")


def _complete_bottom_rule(table: Element) -> None:
    r"""A last \hline arrives as a row with one empty cell."""
    if len(table) > 1 and len(table[-1]) == 1 and not len(table[-1][0]):
        if "border-top" in table[-1][0].get("style", ""):
            table.set("class", "underline")
        table.remove(table[-1])


def _is_tall(element: Element) -> bool:
    return element.tag in TALL_TAGS or sign(element) in BIG_OPERATORS or "minsize" in element.attrib


def sign(element: Element) -> str:
    """The character of an operator or a bracket. Other elements have none."""
    return (element.text or "") if element.tag == "mo" else ""


def is_growing_bracket(element: Element) -> bool:
    is_bracket = sign(element) in OPENINGS | CLOSINGS | set("|‖∥")
    return is_bracket and element.get("stretchy") != "false" and "minsize" not in element.attrib
