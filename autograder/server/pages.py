"""The server's own pages, in the look that feedback and reports have."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from flask import Response, g, get_flashed_messages, request, url_for
from markupsafe import Markup

from autograder.errors import counted
from autograder.gradebook.dates import time_zone
from autograder.render.comments import comment_html, with_code_names
from autograder.render.pages import TEMPLATES, page_environment
from autograder.server.access import TOKEN_FIELD, form_token
from autograder.server.context import live

# With `sandbox`, a page runs no script and cannot act as the person who is signed in.
INERT = "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:"


def page(template: str, /, **context: Any) -> str:
    """A template from server/templates. Those of render/templates can be included and imported."""
    return _environment().get_template(template).render(context)


def inert_page(html: str | bytes) -> Response:
    """A whole page that was written elsewhere, and may hold a student's text or outputs."""
    return Response(html, headers={"Content-Security-Policy": f"{INERT}; frame-ancestors 'none'"})


def _form_field() -> Markup:
    return Markup('<input type="hidden" name="{}" value="{}">').format(TOKEN_FIELD, form_token())


def _when(moment: datetime, seconds: bool = False) -> str:
    local = moment.astimezone(time_zone(live.course) or moment.tzinfo)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M}{f':{local:%S}' if seconds else ''} {local:%Z}"


@cache
def _environment() -> jinja2.Environment:
    environment = page_environment(Path(__file__).with_name("templates"), TEMPLATES)
    environment.filters.update(when=_when, counted=counted, comment=comment_html, code_names=with_code_names)
    environment.globals.update(
        g=g,
        live=live,
        request=request,
        url_for=url_for,
        form_token=form_token,
        form_field=_form_field,
        messages=get_flashed_messages,
    )
    return environment
