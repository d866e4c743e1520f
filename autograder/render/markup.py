"""Markdown with LaTeX as HTML with MathML, which needs no script and no network. Raw HTML stays text."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.render.formulas import formula_html, with_punctuation_tied


def _formula(latex: str, options: dict[str, Any]) -> str:
    return formula_html(latex, options["display_mode"])


def markdown_renderer(formula: Callable[[str, dict[str, Any]], str]) -> Callable[..., Markup]:
    """Returns a function from Markdown to HTML, in which `formula` sets the LaTeX."""
    reader = (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable("image")
        .use(dollarmath_plugin, renderer=formula, double_inline=True, allow_labels=False)
        .use(amsmath_plugin, renderer=lambda latex: formula(latex, {"display_mode": True}))
    )

    @lru_cache(maxsize=4000)
    def render(markdown: str, inline: bool = False) -> Markup:
        return Markup(reader.renderInline(markdown) if inline else reader.render(markdown))

    return render


def with_scrolling_tables(text: str) -> str:
    """A table that is too wide for the page scrolls by itself, and a keyboard can reach it."""
    return text.replace("<table>", '<table class="typed" tabindex="0">')


_render = markdown_renderer(_formula)


@lru_cache(maxsize=4000)
def to_html(markdown: str, inline: bool = False) -> Markup:
    return Markup(with_scrolling_tables(with_punctuation_tied(str(_render(markdown, inline)))))
