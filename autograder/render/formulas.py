"""A formula as HTML that fits a narrow page.

Browsers do not break a line inside MathML. So a long formula is written as several `math` elements, between
which a line may break. A piece that is still wide, such as a matrix, gets a box that scrolls.
"""

import html
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, zip_longest
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from autograder.render.mathml import (
    APPLY_FUNCTION,
    CLOSINGS,
    OPENINGS,
    OPERATIONS,
    RELATIONS,
    SEPARATORS,
    is_growing_bracket,
    sign,
    to_mathml,
)

WIDEST_PIECE = 13  # in em; a list or a table on a phone leaves about this much
SPACED = RELATIONS | OPERATIONS
DEEPEST_BREAK = 3  # in groups or brackets
EMS = {"em": 1, "rem": 1, "ex": 0.5, "pt": 0.1, "px": 0.07}
LENGTH = re.compile(rf"([\d.]+)({'|'.join(EMS)})")
# A formula of one piece, perhaps in the span that Markdown puts around it, and the punctuation after it.
PUNCTUATED = re.compile(
    r'(<span class="math inline">)?<span class="formula"><math>(?>.*?</math>)</span>(?(1)</span>)[.,;:!?)]+'
)

Row = list[Element]


@lru_cache(maxsize=20_000)
def formula_html(latex: str, block: bool = False) -> str:
    """A formula that cannot be set is shown as it was typed."""
    try:
        tree = to_mathml(latex, block)
    except ValueError:
        return as_typed(latex, block)
    pieces = "".join(_piece_html(piece, block) for piece in _pieces(list(_opened(list(tree)))))
    return f'<span class="formula{" displayed" if block else ""}">{pieces}</span>'


def as_typed(latex: str, block: bool) -> str:
    typed = f'<code class="latex">{html.escape(latex)}</code>'
    return f'<span class="formula displayed">{typed}</span>' if block else typed


def with_punctuation_tied(text: str) -> str:
    """Browsers would start a line with the comma that follows a formula."""
    return PUNCTUATED.sub(r'<span class="tied">\g<0></span>', text)


def _piece_html(row: Row, block: bool) -> str:
    math = Element("math", {"displaystyle": "true"} if block else {})
    unbroken = ElementTree.SubElement(math, "mrow")  # without which Firefox breaks the line anywhere
    unbroken.extend(row)
    if len(row) > 1 and sign(row[-1]) in RELATIONS | OPERATIONS | SEPARATORS:
        unbroken.append(Element("mi"))  # a sign is spaced only between two terms
    text = ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)
    if (width := _row_width(row)) <= WIDEST_PIECE:
        return text
    return f'<span class="wide" tabindex="0" style="--width:{width:.0f}">{text}</span>'


def _opened(row: Row, depth: int = 0) -> Iterator[Element]:
    """The elements of a row, with its wide groups and long texts taken apart."""
    for element in row:
        if depth > DEEPEST_BREAK or _width(element) <= WIDEST_PIECE:
            yield element
        elif element.tag == "mtext":
            yield from _words(element)
        elif element.tag != "mrow" or element.get("class") or any(map(is_growing_bracket, element)):
            yield element  # a bracket grows to fit only what is in the same piece
        elif element.attrib:  # a colour or a size, which each piece must keep
            for piece in _pieces(list(_opened(list(element), depth + 1))):
                yield _copy(element, piece)
        else:
            yield from _opened(list(element), depth + 1)


def _words(text: Element) -> Iterator[Element]:
    for word in re.findall(r"\s*\S+\s*", "".join(text.itertext())):
        copy = inner = _copy(text, [])
        if len(text):  # bold or italic
            inner = ElementTree.SubElement(copy, text[0].tag)
        inner.text = word
        yield copy


def _copy(element: Element, children: Row) -> Element:
    copy = Element(element.tag, element.attrib)
    copy.extend(children)
    return copy


def _pieces(row: Row) -> list[Row]:
    """Cut the row at its best breaks, and each part that is still too wide at its next best."""
    ranks = _break_ranks(row)
    widths = [_width(element) for element in row]

    def cut(start: int, end: int) -> list[Row]:
        inside = range(start + 1, end)
        if not inside or sum(widths[start:end]) <= WIDEST_PIECE:
            return [row[start:end]]
        best = min(ranks[place] for place in inside)
        places = [start, *(place for place in inside if ranks[place] == best), end]
        return [piece for left, right in pairwise(places) for piece in cut(left, right)]

    return cut(0, len(row))


def _break_ranks(row: Row) -> dict[int, int]:
    """How bad a break is before each element but the first. TeX also breaks after a sign, not before it."""
    ranks, depth = {}, 0
    for place, (before, after) in enumerate(pairwise(row), 1):
        is_gap = before.tag == "mspace" and _width(before) >= 1
        follows_relation = before.tag == "mspace" and place > 1 and sign(row[place - 2]) in RELATIONS
        ends_word = before.tag == "mtext" and "".join(before.itertext())[-1:].isspace()
        base = before[0] if before.tag in ("msub", "msup", "msubsup") else before
        last = sign(base)
        depth = min(max(depth + (last in OPENINGS) - (last in CLOSINGS), 0), DEEPEST_BREAK)
        is_unary = before.get("lspace") == "0" or place == 1
        if after.tag == "mspace" or sign(after) in RELATIONS | SEPARATORS | CLOSINGS or after.text == ".":
            ranks[place] = 30
        elif is_gap:
            ranks[place] = 5 * depth
        elif last in RELATIONS or follows_relation or ends_word:
            ranks[place] = 5 * depth + 1
        elif last in SEPARATORS or (last in OPERATIONS and not is_unary):
            ranks[place] = 5 * depth + 2
        elif last in OPENINGS | OPERATIONS | {APPLY_FUNCTION} or sign(after) == APPLY_FUNCTION:
            ranks[place] = 30
        else:
            ranks[place] = 20 + depth + (sign(after) in OPENINGS | OPERATIONS)
    return ranks


def _row_width(row: Row) -> float:
    return sum(map(_width, row))


def _width(element: Element) -> float:
    """An estimate in em, which errs on the wide side."""
    space = _stated_space(element) if element.attrib else 0
    if element.tag in ("mi", "mn", "mo", "mtext"):
        is_spaced = sign(element) in SPACED and "lspace" not in element.attrib
        return space + 0.55 * is_spaced + sum(map(_letter_width, "".join(element.itertext())))
    if element.tag == "mtable":
        columns = zip_longest(*(map(_width, row) for row in element), fillvalue=0)
        return space + sum(max(column) + 0.8 for column in columns)
    widths = list(map(_width, element))
    if element.tag in ("msub", "msup", "msubsup"):
        return widths[0] + 0.75 * max(widths[1:]) + 0.1
    if element.tag in ("mfrac", "munder", "mover", "munderover"):
        return max(widths) + 0.3
    return space + sum(widths) + (element.tag in ("msqrt", "mroot", "menclose"))


def _stated_space(element: Element) -> float:
    lengths = (element.get(name, "") for name in ("width", "lspace", "rspace", "style"))
    return sum(float(number) * EMS[unit] for number, unit in LENGTH.findall(" ".join(lengths)))


@lru_cache(maxsize=1000)
def _letter_width(letter: str) -> float:
    category = unicodedata.category(letter)
    if category in ("Mn", "Cf"):
        return 0
    if letter in "∑∏∫⋃⋂⟹⟸⟺⟶":
        return 1.6
    if letter in "MW…⋯∞→←↦⇒⇐⇔" or unicodedata.east_asian_width(letter) == "W":
        return 1.1
    if category in ("Lu", "Sm", "So") or letter in "mw":
        return 0.8
    return 0.4 if category[0] in "PZ" else 0.55
