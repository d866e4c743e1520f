"""The Jinja environment for HTML pages. Everything is escaped unless it is already markup."""

from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2

TEMPLATES = Path(__file__).with_name("templates")


def template_text(name: str) -> str:
    return (TEMPLATES / name).read_text("utf-8")


def render_page(template: str, /, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> jinja2.Environment:
    return page_environment(TEMPLATES)


def page_environment(*folders: Path) -> jinja2.Environment:
    from autograder.render.essay import essay_html
    from autograder.render.markup import to_html
    from autograder.render.math_font import math_font_css
    from autograder.render.svg import to_svg

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        markdown=to_html, essay=essay_html, inline=partial(to_html, inline=True), svg=to_svg, points=_points
    )
    environment.filters.update(math_font=math_font_css)
    return environment


def _points(points: float) -> str:
    return f"{round(points, 2):g}"
