"""Who may use each route, and the guard against forged requests. A route that names no role is closed."""

import hmac
import secrets
from collections.abc import Callable
from typing import Any, TypeVar

from flask import abort, current_app, g, request, session

from autograder.files.writing import digest
from autograder.gradebook.links import Links
from autograder.server.context import live

View = TypeVar("View", bound=Callable[..., Any])
TOKEN_FIELD, TOKEN_HEADER = "form_token", "X-Form-Token"


def _open_to(role: str) -> Callable[[View], View]:
    def declare(view: View) -> View:
        vars(view)["role"] = role
        return view

    return declare


for_staff, for_students, for_anyone = map(_open_to, ("staff", "student", "anyone"))
for_lms = _open_to("lms")  # another site posts here, so the route must check the sender itself


def role_of(endpoint: str) -> str:
    return "anyone" if endpoint == "static" else getattr(current_app.view_functions[endpoint], "role", "")


def sign_in(token: str) -> None:
    """Someone who signs in again keeps their form token, so that the pages in their other tabs still work."""
    if session.get("link") != digest(token):
        session.clear()
        session["link"] = digest(token)


def form_token() -> str:
    """Every request that changes anything must send this back. Another site cannot read it."""
    return session.setdefault(TOKEN_FIELD, secrets.token_hex(16))


def guard() -> None:
    g.person = None
    if request.endpoint == "static":
        return
    if link := session.get("link"):
        with live.gradebook() as gradebook:
            g.person = Links(gradebook).holder(link)
    if not request.endpoint or (role := role_of(request.endpoint)) == "lms":
        return
    if role != "anyone":
        if not g.person:
            abort(401, "You are not signed in. Open your personal link, or come here from the course's LMS.")
        if role != ("staff" if g.person.is_staff else "student"):
            abort(403, f"This page is for {'students' if g.person.is_staff else 'the course staff'}.")
    if request.method not in ("GET", "HEAD", "OPTIONS"):
        sent = request.headers.get(TOKEN_HEADER) or request.form.get(TOKEN_FIELD, "")
        if not hmac.compare_digest(sent.encode(), form_token().encode()):
            abort(400, "Nothing was done, since the page was out of date. Go back, reload it and try again.")
