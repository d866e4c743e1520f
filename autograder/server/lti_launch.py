"""The routes that an LMS uses to sign people in."""

import re
from urllib.parse import urlencode

from flask import Blueprint, Response, after_this_request, current_app, redirect, request, url_for
from flask.typing import ResponseReturnValue

from autograder.course.settings_file import SettingError
from autograder.integrations.lti.client import LmsError
from autograder.integrations.lti.launch import Refused, begin_login, verified_launch
from autograder.integrations.lti.registration import public_keyset
from autograder.integrations.lti.signing_in import NotConnected, token_for
from autograder.server.access import for_lms, sign_in
from autograder.server.context import live
from autograder.server.lti_service import lms_service
from autograder.server.pages import page

routes = Blueprint("lti_launch", __name__, url_prefix="/lti")
LOGIN_SECONDS = 600
LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint")
# The LMS posts the launch from another site, so the cookie must be one that browsers send across sites.
COOKIE = {"secure": True, "httponly": True, "samesite": "None"}
MAY_BE_FRAMED = "default-src 'none'; style-src 'unsafe-inline'; font-src data:; base-uri 'none'"
NOT_SET_UP = "This course is not set up for an LMS. Its staff can see what is missing by running `uat lti`."


@routes.get("/keys")
@for_lms
def keys() -> ResponseReturnValue:
    return public_keyset(live.course)


@routes.route("/login", methods=["GET", "POST"])
@for_lms
def login() -> ResponseReturnValue:
    fields = {key: request.values[key] for key in LOGIN_FIELDS if key in request.values}
    if request.headers.get("Sec-Fetch-Dest") in ("iframe", "frame", "object", "embed"):
        # No other page of ours can be framed, and a frame would get none of our cookies.
        html = page("lti/framed.html", link=f"{url_for('.login')}?{urlencode(fields)}")
        return Response(html, headers={"Content-Security-Policy": MAY_BE_FRAMED})
    _require_settings()
    url, state, secret = begin_login(live.course, fields)
    response = redirect(url, 303)
    response.set_cookie(_cookie_name(state), secret, LOGIN_SECONDS, **COOKIE)  # type: ignore[arg-type]
    return response


@routes.post("/launch")
@for_lms
def launch() -> ResponseReturnValue:
    _require_settings()
    cookie = _cookie_name(request.form.get("state", ""))

    @after_this_request
    def end_login(response: Response) -> Response:
        response.delete_cookie(cookie, **COOKIE)  # type: ignore[arg-type]
        return response

    if error := request.form.get("error"):
        raise Refused(f"The LMS did not sign you in ({error[:40]}). Sign in there, and open the link again.")
    token, secret = request.form.get("id_token", ""), request.cookies.get(cookie, "")
    sign_in(token_for(live, verified_launch(live.course, lms_service().keys, token, secret)))
    return redirect(url_for("signing_in.start"), 303)


@routes.errorhandler(NotConnected)
def not_connected(error: NotConnected) -> ResponseReturnValue:
    return page("lti/not_connected.html", title=error.title, code=error.code), 403


@routes.errorhandler(Refused)
@routes.errorhandler(LmsError)
def refused(error: Refused | LmsError) -> ResponseReturnValue:
    current_app.logger.warning("A sign-in from the LMS was refused: %r", str(error))
    status = 403 if isinstance(error, Refused) else 502
    return page("failure.html", heading="You were not signed in", message=str(error)), status


@routes.errorhandler(SettingError)
def not_set_up(error: SettingError) -> ResponseReturnValue:
    return refused(Refused(NOT_SET_UP))


def _require_settings() -> None:
    with live.gradebook():  # this reads course.toml again if it has changed
        if not live.course.settings.lti:
            raise Refused(NOT_SET_UP)


def _cookie_name(state: str) -> str:
    """Each login has its own, so that two tabs do not disturb each other. No other host can set it."""
    return f"__Host-uat-lti-{state if re.fullmatch('[0-9a-f]{32}', state) else ''}"
