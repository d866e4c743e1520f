"""What a person sees when a request fails. A script that asks for JSON gets {"error": "…"}."""

from flask import current_app, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, NotFound

from autograder.errors import UatError
from autograder.exams.scans.store import StaleChange
from autograder.gradebook.hand_marks import StaleWrite
from autograder.server.live import Busy
from autograder.server.pages import page

HEADINGS = {401: "Please sign in", 403: "Not for your role", 404: "Not found", 503: "Please wait"}
FOR_STUDENTS = (
    "The course's staff have something to mend before this can be shown. Anything for which you have a "
    "receipt is safe. Try again later, and tell them if it lasts."
)


def explain_failure(error: Exception) -> ResponseReturnValue:
    is_staff = bool(g.get("person") and g.person.is_staff)
    if isinstance(error, HTTPException):
        is_plain_404 = error.description == NotFound.description
        status, message = error.code or 500, "There is no such page." if is_plain_404 else error.description
    elif isinstance(error, Busy):
        status, message = 503, str(error)
    elif isinstance(error, UatError) and is_staff:
        status, message = 409 if isinstance(error, StaleWrite | StaleChange) else 400, str(error)
    else:  # the message may quote course.toml, or name other students
        current_app.logger.error("%s failed", request.endpoint, exc_info=error)
        for_staff = f"This failed with {type(error).__name__}: {error}. The server's log has the details."
        status, message = 500, for_staff if is_staff else FOR_STUDENTS
    if request.is_json or request.accept_mimetypes.best == "application/json":
        return {"error": message}, status
    return page("failure.html", heading=HEADINGS.get(status, "That did not work"), message=message), status
