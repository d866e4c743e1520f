"""The staff's page on the LMS: setting it up, the roster, and the grades that have been sent."""

from datetime import UTC, datetime

from flask import Blueprint, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.course.address import public_url
from autograder.errors import UatError
from autograder.integrations.lti import connection, registration, roster
from autograder.integrations.lti.grade_report import grade_reports
from autograder.server.access import for_staff
from autograder.server.context import live
from autograder.server.lti_service import lms_service
from autograder.server.pages import page

routes = Blueprint("lti", __name__, url_prefix="/staff/lms")


@routes.get("/")
@for_staff
def overview() -> str:
    with live.gradebook() as gradebook:
        connected = connection.connection_of(gradebook)
        members, grades = roster.roster_report(gradebook), grade_reports(gradebook)
    course, settings_fault = live.course, ""
    try:
        if course.settings.lti:
            registration.lti_settings(course)
    except UatError as error:
        settings_fault = str(error)
    return page(
        "lti/overview.html",
        connected=connected,
        roster=members,
        grades={name: grades.get(name) for name in [*course.all_names, *grades]},
        service=lms_service(),
        settings_fault=settings_fault,
        is_public=bool(public_url(course)),
        addresses=registration.for_administrator(course),
        public_key=registration.public_key(course),
        canvas_fields=registration.CANVAS_FIELDS,
        example=registration.EXAMPLE,
        moment=lambda seconds: datetime.fromtimestamp(seconds, UTC),
    )


@routes.post("/connect")
@for_staff
def connect() -> ResponseReturnValue:
    connected = connection.connect(live, request.form.get("code", ""))
    lms_service().sync_now()
    return _done(f"{connected.title} is connected. Its students and staff can now sign in from the LMS.")


@routes.post("/disconnect")
@for_staff
def disconnect() -> ResponseReturnValue:
    with live.gradebook() as gradebook:
        if connection.require_connection(gradebook).context != request.form.get("context"):
            raise UatError("Another course has been connected meanwhile, so nothing was changed.")
    connection.disconnect(live)
    return _done("The LMS's course is disconnected.")


@routes.post("/sync")
@for_staff
def sync() -> ResponseReturnValue:
    lms_service().sync_now()
    return redirect(url_for(".overview"), 303)


@routes.post("/match")
@for_staff
def match() -> ResponseReturnValue:
    user, answer = request.form.get("user", ""), request.form.get("answer")
    if answer == "new":
        return _done(f"They are now on the roster as {roster.add_user(live, user)}.")
    if answer == "nobody":
        roster.leave_out(live, user)
        return _done("They are left out of the class.")
    return _done(f"They are now matched to {roster.match_user(live, user, request.form.get('student', ''))}.")


@routes.post("/unmatch")
@for_staff
def unmatch() -> ResponseReturnValue:
    student = roster.unmatch_student(live, request.form.get("student", ""))
    return _done(f"{student} is no longer matched. Say below who that user of the LMS is.")


@routes.post("/drop")
@for_staff
def drop() -> ResponseReturnValue:
    student = roster.drop_student(live, request.form.get("student", ""))
    return _done(
        f"{student} is dropped. Their work is kept, and `uat drop {student} --undo` brings them back."
    )


@routes.errorhandler(UatError)
def refused(error: UatError) -> ResponseReturnValue:
    flash(str(error), "error")
    return redirect(url_for(".overview"), 303)


def _done(message: str) -> ResponseReturnValue:
    flash(message)
    lms_service().wake()
    return redirect(url_for(".overview"), 303)
