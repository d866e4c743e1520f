"""A marker's comment arrives as it was typed."""

import html
import re

import pytest

from autograder.render.comments import comment_html


def text_of(comment):
    shown = re.sub(r"</(p|li|pre)>", "\n", comment_html(comment))
    return html.unescape(re.sub(r"<[^>]*>", "", shown)).rstrip("\n")


@pytest.mark.parametrize(
    "typed",
    [
        "a*b*c and x**2 + y**2",
        "x_1 and y_2, __init__ and _y_",
        "$5 or $6",
        "It costs $5-$6, or 5$ and 6$, or $5 or 6$.",
        "US$5, $HOME/$USER and df$a + df$b",
        "<b>bold</b> &amp; a<b>c <script>alert(1)</script>",
        "[a](javascript:alert(1)) ![b](c.png) <https://example.org>",
        r"a\*b, C:\temp\_x and \$",
        "# not a heading\n> not a quotation\n---\n| a | b |",
        "one\ntwo\n\nthree   four",
        "Two things:\n- 1 for the sign\n- the bound\n  goes on\n    * and is nested\nThat is all.",
        "3. third\n7) seventh",
        "for x in y:\n    print(x)",
        "one ` tick, and $$ alone",
    ],
)
def test_plain_text_keeps_every_character(typed):
    assert text_of(typed) == typed
    assert set(re.findall(r"<(\w+)", comment_html(typed))) <= {"p", "ul", "li"}


@pytest.mark.parametrize(
    ("typed", "code"),
    [
        ("Try:\n```python\nif a<b:\n\n    c = $x$ * 2\n```\nThen run it.", "if a<b:\n\n    c = $x$ * 2"),
        ("Try:\r\n~~~\r\n- a\r\n~~~", "- a"),
        ("```\nnever closed", "never closed"),
        ("1. Write\n   ```\n   y = 1\n   ```\n2. Run it.", "y = 1"),
        ("Try:\n\n    y = a*b*c\n        z = $y$\n\nThen run it.", "    y = a*b*c\n        z = $y$"),
        ("Try:\n\n    - a * $b$", "    - a * $b$"),
        ("Use `a*$b$*c` here.", "a*$b$*c"),
        ("Use ``a ` b`` or so.", "a ` b"),
        ("```x = 1```", "x = 1"),
    ],
)
def test_code_is_set_as_code(typed, code):
    assert list(map(html.unescape, re.findall(r"(?s)<code>(.*?)</code>", comment_html(typed)))) == [code]
    assert "<math" not in comment_html(typed)
    assert set(re.findall(r"[A-Z]\w+", typed)) <= set(re.findall(r"\w+", text_of(typed)))


@pytest.mark.parametrize(
    ("typed", "formulas", "dollars"),
    [
        ("$x^2$", 1, 0),
        ("$2x$, $5$ and the $n$th", 3, 0),
        ("$ x^2 $", 1, 0),
        ("It is $5, but $x_1$ and ($y_2$) are $6.", 2, 2),
        ("- so $a*b*c$\n- and $$\\sum_i x_i$$", 2, 0),
        ("$$\na\n+ b\n$$", 1, 0),
    ],
)
def test_a_deliberate_formula_is_set(typed, formulas, dollars):
    assert comment_html(typed).count("<math") == formulas
    assert text_of(typed).count("$") == dollars


def test_a_formula_is_inert():
    shown = comment_html(r"$\href{javascript:alert(1)}{x}$ $\text{</mtext><img src=x onerror=alert(1)>}$")
    assert not re.search("<img|href=", shown)
