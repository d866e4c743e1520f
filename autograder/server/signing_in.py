"""Signing in with a personal link, and signing out."""

from flask import Blueprint, abort, g, redirect, request, session, url_for
from flask.typing import ResponseReturnValue

from autograder.files.writing import digest
from autograder.gradebook.links import Links
from autograder.server.access import for_anyone, sign_in
from autograder.server.context import live
from autograder.server.pages import page

routes = Blueprint("signing_in", __name__)


@routes.get("/")
@for_anyone
def start() -> ResponseReturnValue:
    if not g.person:
        return page("signed_out.html")
    return redirect(url_for("staff.overview" if g.person.is_staff else "student.assignments"))


@routes.route("/link/<token>", methods=["GET", "POST"])
@for_anyone
def link(token: str) -> ResponseReturnValue:
    """A button signs in, or another site could sign a student in as someone else and receive their work."""
    with live.gradebook() as gradebook:
        holder = Links(gradebook).holder(digest(token))
    if not holder:
        abort(404, "This link does not work. Check that you have all of it, or ask the staff for a new one.")
    if request.method != "POST" and holder != g.person:
        return page("sign_in.html", holder=holder)
    if request.method == "POST":
        sign_in(token)
    return redirect(url_for(".start"), 303)


@routes.post("/sign-out")
@for_anyone
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect(url_for(".start"), 303)
