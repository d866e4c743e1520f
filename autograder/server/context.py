"""What every route can ask for: the course, and the person who is signed in."""

from typing import cast

from flask import abort, current_app, g
from werkzeug.local import LocalProxy

from autograder.gradebook.links import Person
from autograder.server.live import LiveCourse

live = cast(LiveCourse, LocalProxy(lambda: current_app.extensions["live"]))


def person() -> Person:
    return g.person


def require_built(name: str, ours: bool = True) -> None:
    """Answer "not found" unless it has been built. Without `ours`, it may be an ordinary assignment."""
    with live.gradebook() as gradebook:
        known = live.course.names if ours else live.course.all_names
        if name not in known or not gradebook.is_registered(name):
            abort(404)
