"""The Flask application: its routes, its cookie, and the headers of every response."""

from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, Response

from autograder.course.address import public_url
from autograder.grading.limits import UPLOAD_BYTES
from autograder.server import (
    asking,
    lti,
    lti_launch,
    marking,
    marking_api,
    review,
    scans,
    signing_in,
    student,
)
from autograder.server.access import guard
from autograder.server.arrival_time import note_arrival
from autograder.server.failures import explain_failure
from autograder.server.live import LiveCourse
from autograder.server.staff.routes import STAFF_ROUTES

ROUTES = [
    signing_in.routes,
    student.routes,
    asking.routes,
    *STAFF_ROUTES,
    marking.routes,
    marking_api.routes,
    lti.routes,
    lti_launch.routes,
    review.routes,
    scans.routes,
]
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; font-src data:; "
    "style-src 'unsafe-inline'; img-src 'self' data:; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
}
FORM_BYTES = 2**16  # what an upload's form adds to its file


def create_app(live: LiveCourse) -> Flask:
    app, url = Flask(__name__), public_url(live.course)
    app.extensions["live"] = live
    app.config.update(
        SECRET_KEY=live.course.seed("sessions"),
        # Browsers share cookies between ports, so each course's has a name of its own.
        SESSION_COOKIE_NAME=f"{'__Secure-' if url else ''}uat-{live.course.seed('cookie')[:8]}",
        SESSION_COOKIE_PATH=urlsplit(url).path or "/",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=bool(url),
        PERMANENT_SESSION_LIFETIME=timedelta(days=14),
        MAX_CONTENT_LENGTH=UPLOAD_BYTES + FORM_BYTES,
    )
    app.before_request(note_arrival)
    app.before_request(guard)
    app.after_request(_add_headers)
    app.register_error_handler(Exception, explain_failure)
    for routes in ROUTES:
        app.register_blueprint(routes)
    return app


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
