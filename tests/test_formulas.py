"""The formulas that JupyterLab sets are set on our pages, and any other is shown as it was typed."""

import unicodedata

import pytest
from bs4 import BeautifulSoup

from autograder.render.formulas import formula_html
from autograder.render.markup import to_html


def parsed(latex, block=False):
    return BeautifulSoup(formula_html(latex, block), "html.parser")


def letters(element):
    visible = (each for each in element.text if unicodedata.category(each) not in ("Cf", "Zs"))
    return "".join(visible).replace("\ufe00", "")


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\sum_{\substack{i<j \\ i \ne k}} a", "∑i<ji≠ka"),
        (r"x \tag{3} \label{a} \tag*{ii}", "x(3)ii"),
        (r"\mbox{if $x_1$ is 5\% of a_b & c^2}", "ifx1is5%ofa_b&cˆ2"),
        (r"\left< a \right> \Large \dotsc \smash[t]{b}", "⟨a⟩...b"),
        (r"\pmatrix{1 & 2 \cr 3 & 4} \cases{1 & if $x$ \cr 0 & else}", "(1234){1ifx0else"),
        (r"\left( \begin{smallmatrix} 1 \\ 2 \end{smallmatrix} \right)", "(12)"),
        (r"\textcolor{lightblue}{a} \color{#f00} b \color{nonsense} c", "abc"),
        (r"\let\e\varepsilon \newcommand{\on}[1]{\alpha#1} \on{x} \e", "αxε"),
        (r"\DeclareMathOperator*{\best}{best} \best_x \upalpha \uparrow", "bestxα↑"),
        (r"α ≤ ∅ ∴ \text{∴} \unicode{x3b2} \verb|a_b|", "α≤∅∴∴βa_b"),
        (r"\mathbb R \mathcal{N} \mathbf w \boldsymbol\alpha", "ℝ𝒩𝐰𝜶"),
        (r"\big{(} a \not\implies b \Big{\}} f\colon X", "(a⇏b}f:X"),
        (r"\mathop{\rm ess}\limits_x \text{\color{red} no} \text{\textcolor{red}{not}}", "essxnonot"),
        (r"\href{https://example.org}{x} \eqref{y} \text{<b>}", "x(y)<b>"),
        (r"90\textdegree \text{a \textpm b \textunderscore} \Upgamma \Uparrow \rlap{c}", "90°a±b_Γ⇑c"),
    ],
)
def test_a_formula_is_set_with_all_that_was_typed(latex, text):
    formula = parsed(latex)
    assert not formula.select(".latex, a, b, [href], [id]")
    assert letters(formula) == text


@pytest.mark.parametrize(
    "latex",
    [
        r"\norm{x}",
        r"\frac{1}{",
        r"x^2^3 <b>",
        r"\left( a \\ b \right)",
        r"\gdef\a{\a} \a",
        "x\0\x01 \ud800",
        "{" * 9999,
        r"\left(" * 1600,
        r"\sqrt" * 900 + " x",
    ],
    ids=lambda latex: ascii(latex[:20]),
)
def test_a_formula_that_cannot_be_set_is_shown_as_typed(latex):
    formula = parsed(latex)
    assert not formula.math and formula.code.text == latex


@pytest.mark.parametrize(
    ("latex", "pieces"),
    [
        ("a + b = c", ["a+b=c"]),
        ("f(x, y) + g(x, y) = h(-x, y) - k(x, y)", ["f(x,y)+g(x,y)=", "h(−x,y)−k(x,y)"]),
        (r"a = 1000 + 2000, \qquad b = 3000 + 4000", ["a=1000+2000,", "b=3000+4000"]),
        (r"\left(1000000 + 2000000 + 3000000\right)", ["(1000000+", "2000000+", "3000000)"]),
        (r"x + y + z < 1000 \implies f(x) + f(y) < 3000", ["x+y+z<", "1000⟹", "f(x)+f(y)<", "3000"]),
        (r"\color{red} 1000000 + 2000000 + 3000000", ["1000000+", "2000000+", "3000000"]),
        (
            r"\text{whenever the approximation is uniform}",
            ["whenever", "the", "approximation", "is", "uniform"],
        ),
    ],
)
def test_a_long_formula_may_break_where_a_person_would_break_it(latex, pieces):
    assert [letters(each) for each in parsed(latex)("math")] == pieces


def test_a_problems_environment_needs_no_dollars():
    page = BeautifulSoup(to_html("Then\n\\begin{align}\na &= b \\\\\n+ c &= d\n\\end{align}"), "html.parser")
    assert [letters(row) for row in page.select(".displayed mtr")] == ["a=b", "+c=d"]
