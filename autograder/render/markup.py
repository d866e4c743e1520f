"""Markdown with LaTeX as HTML with MathML, which needs no script and no network. Raw HTML stays text."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from autograder.render.formulas import formula_html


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


to_html = markdown_renderer(_formula)
