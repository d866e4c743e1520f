"""What JupyterLab sets in a Markdown cell is legible to the marker and in the feedback."""

import time

import pytest
from bs4 import BeautifulSoup
from essays import picture

from autograder.render.essay import essay_html

ROWS = "a &= b \\\\\n+ c &= d"
# A formula, and the text in each cell of its table.
TABLES = [
    *((rf"\begin{{{name}}}{ROWS}\end{{{name}}}", "a|=b/+c|=d") for name in ("aligned", "align", "align*")),
    (
        f"\\begin{{equation}}\n\\begin{{split}}\n{ROWS}\n\\end{{split}}\\label{{e}}\n\\end{{equation}}",
        "a|=b/+c|=d",
    ),
    (rf"\begin{{alignat}}{{1}}{ROWS} \nonumber\end{{alignat}}", "a|=b/+c|=d"),
    (r"\begin{eqnarray} a &=& b \\[2mm] c &<& d \end{eqnarray}", "a|=|b/c|<|d"),
    (r"\begin{gather} a \\ b \end{gather}", "a/b"),
    (r"\begin{multline*} a \\ + b \end{multline*}", "a/+b"),
    (r"\begin{cases} [0,1] & \text{if $x$} \\ 0 & \text{else} \end{cases}", "[0,1]|ifx/0|else"),
    (r"\begin{pmatrix} {c} & 2 \\ 3 & 4 \end{pmatrix}", "c|2/3|4"),
    (r"\begin{array}{l|r} 1 & 2 \\ 3 & 4 \end{array}", "1|2/3|4"),
]
DELIMITERS = ["{}", "$${}$$", "$$\n{}\n$$", "${}$", r"\[{}\]", r"\\[{}\\]", r"\({}\)", r"\\({}\\)"]


def shown(markdown):
    return BeautifulSoup(essay_html(markdown), "html.parser")


def squeezed(element):
    return "".join(element.text.replace("\u2063", "").split())


def placed(formula):
    yield f"Before\n\n{formula}\n\nafter"
    yield f"Before {formula} after"
    yield f"Before\r\n{formula}\r\nafter"
    yield "- Before\n  " + formula.replace("\n", "\n  ") + "\n- after"
    yield "> Before\n> " + formula.replace("\n", "\n> ") + "\n> after"


@pytest.mark.parametrize(("latex", "cells"), TABLES)
def test_an_environment_is_set_whatever_surrounds_it(latex, cells):
    for markdown in (each for delimiters in DELIMITERS for each in placed(delimiters.format(latex))):
        page = shown(markdown)
        rows = ["|".join(map(squeezed, row("mtd"))) for row in page("mtr")]
        assert "/".join(rows) == cells, markdown
        page.select_one(".formula").decompose()
        assert squeezed(page) == "Beforeafter", markdown


@pytest.mark.parametrize(
    ("markdown", "formulas", "rest"),
    [
        (r"so \(a_1 * b_2 * c\) and $ x $, *not* $y$", ["a1*b2*c", "x", "y"], "so and , not"),
        ("Then $$\na\n=\nb\n- c\n$$ holds", ["a=b−c"], "Then holds"),
        ("$$\na\n\n= b\n$$", ["a=b"], ""),
        (r"$5 or $6 buys $x$, and \$7 or \$8", ["x"], "$5 or $6 buys , and $7 or $8"),
        (r"on \[0, 1\], by \[2\]", [], "on [0, 1], by [2]"),
        ("`$` and $x$ and `$y$`\n```\n$z$\n```\n\n    $w$", ["x"], "$ and and $y$ $z$ $w$"),
        ("| a | b |\n|-|-|\n| $|x|$ | 2 |", ["|x|"], "a b 2"),
        (r"$50% > x$", ["50%>x"], ""),
        (r"$\newcommand{\R}{\mathbb R}\def\n#1{|#1|}$ $\n{x} \in \R$", ["|x|∈ℝ"], ""),
        (r"$\def\a#1{\a{#1#1}} \a x$", [], r"\def\a#1{\a{#1#1}} \a x"),
        (r"$\begin{CD} A @>>> B \end{CD}$ $a & b$ $x^$", [], r"\begin{CD} A @>>> B \end{CD} a & b x^"),
        ("x<sub>1</sub><br>y<sup>2</sup> <center>**z**</center>", [], "x1y2 z"),
        ("if a<b and c>d or a<b>c <!-- note --> <foo>", [], "if a<b and c>d or a<b>c <!-- note --> <foo>"),
        ("[notes](proof.pdf) 1. ~~no~~ &lt;", [], "notes (proof.pdf) 1. no <"),
    ],
)
def test_formulas_and_the_words_around_them(markdown, formulas, rest):
    page = shown(markdown)
    typeset = page.select(".formula:has(math)")
    assert [squeezed(each.extract()).replace("∗", "*") for each in typeset] == formulas
    assert " ".join(page.text.split()) == rest


def test_layout_that_carries_meaning():
    page = shown(r"x<sub>1</sub><br> $$a = b \\ c = d$$ $\begin{bmatrix} 1 \end{bmatrix}^T \binom{n}{k}^2$")
    assert page.sub.text == "1" and page.br
    assert [squeezed(row) for row in page.math("mtr")] == ["a=b", "c=d"]
    assert [[squeezed(child) for child in power] for power in page("msup")] == [["[1]", "T"], ["(nk)", "2"]]


@pytest.mark.parametrize(
    "markdown", ["See [1].\n\n[2]: Cybenko", "| a |\n|-|\n| b | Cybenko |", "```x Cybenko\n```"]
)
def test_what_markdown_would_drop_is_shown_as_typed(markdown):
    assert markdown in shown(markdown)("pre")[-1].text


def test_only_a_picture_inside_the_essay_is_loaded():
    addresses = [picture(kind, (4, 4)) for kind in ("png", "jpeg", "gif", "webp")]
    addresses.append("data:image/svg+xml;base64,PHN2Zy8+")
    inside = [f"![proof]({address})" for address in addresses] + [f'<img width=9 src="{addresses[0]}"/>']
    outside = ["![mine](https://example.org/a.png)", "<img src='b.png'>", "![](attachment:c.png)"]
    page = shown("\n".join(inside + outside))
    assert [each["src"] for each in page("img")] == [*addresses, addresses[0]]
    assert [each.text for each in page("code")] == ["https://example.org/a.png", "b.png", "attachment:c.png"]
    assert not page.pre


@pytest.mark.parametrize("piece", ["\\[ a \\\\ ", "\\( ", "$ { ", "\\begin{align} ", "` ``", "<b "])
def test_unclosed_delimiters_take_little_time(piece):
    start = time.process_time()
    assert shown(piece * 1000).text.strip()
    assert time.process_time() - start < 2
