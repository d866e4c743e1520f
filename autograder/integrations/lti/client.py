"""Calls to the LMS. The library sets no time limit, and would follow any link with our access token."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import msgspec
import requests
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.exception import LtiException
from pylti1p3.grade import Grade
from pylti1p3.lineitem import LineItem
from pylti1p3.names_roles import NamesRolesProvisioningService
from pylti1p3.service_connector import ServiceConnector, TServiceConnectorResponse

from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.integrations.lti.connection import Connection
from autograder.integrations.lti.messages import Member, active_members
from autograder.integrations.lti.registration import lti_settings, secure_origin, signing_registration

SECONDS = 30  # to wait for any one answer
PAGES = 2000
GRADE_SCOPES = [f"https://purl.imsglobal.org/spec/lti-ags/scope/{each}" for each in ("lineitem", "score")]
# Otherwise Canvas takes a grade for work that is handed in at this moment, and may find it late.
NO_SUBMISSION = {"https://canvas.instructure.com/lti/submission": {"new_submission": False}}
NOT_ALLOWED = "Ask its administrator to check the tool's key, and that it may use rosters and grade columns."


class LmsError(UatError):
    """The LMS did not do what was asked."""


class Unavailable(LmsError):
    """It would not do anything else either, so there is no use in going on."""


class LmsSession(requests.Session):
    """It goes only to the hosts of these addresses, follows no redirection, and raises for any failure."""

    def __init__(self, urls: Iterable[str], seconds: float) -> None:
        super().__init__()
        self._seconds = seconds
        self._origins = set(map(secure_origin, urls)) - {""}
        self.headers["User-Agent"] = "uatkit"

    def request(self, method: Any, url: Any, *rest: Any, **options: Any) -> requests.Response:
        if secure_origin(url) not in self._origins:
            raise Unavailable(f"The LMS points to {url[:200]}, which is not one of its own https addresses.")
        place = url.partition("?")[0]
        options.update(timeout=self._seconds, allow_redirects=False)
        try:
            response = super().request(method, url, *rest, **options)
        except requests.Timeout:
            raise Unavailable(f"The LMS gave no answer within {self._seconds} seconds at {place}.") from None
        except requests.RequestException as error:
            raise Unavailable(f"The LMS cannot be reached at {place} ({_first_cause(error)}).") from None
        if (status := response.status_code) < 300:
            return response
        message = f"The LMS answered {status} ({_reason(response)}) at {place}."
        if status in (401, 403):
            raise Unavailable(f"{message} {NOT_ALLOWED}")
        raise Unavailable(message) if status in (429, 502, 503, 504) else LmsError(message)


class _Connector(ServiceConnector):
    def __init__(self, course: Course, session: LmsSession) -> None:
        super().__init__(signing_registration(course), session)
        self._tokens: dict[str, tuple[str, float]] = {}
        self._pages = 0

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        token, expires = self._tokens.get(scope_key, ("", 0))
        return token if time.monotonic() < expires else None

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = access_token, time.monotonic() + float(expires_in) / 2

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            return super().get_access_token(scopes)
        except Unavailable:
            raise
        except LmsError as error:
            raise Unavailable(f"{error} Check `client_id` and `token_url`. {NOT_ALLOWED}") from None

    def make_service_request(self, *arguments: Any, **options: Any) -> TServiceConnectorResponse:
        response = super().make_service_request(*arguments, **options)
        self._pages += bool(response["next_page_url"])
        if self._pages > PAGES:
            raise Unavailable(f"The LMS's list does not end within {PAGES:,} pages.")
        return response


class LmsClient:
    def __init__(self, course: Course, connection: Connection) -> None:
        self._connection = connection
        urls = lti_settings(course).token_url, connection.members_url, connection.columns_url
        self.session = LmsSession(urls, SECONDS)
        self._connector = _Connector(course, self.session)
        service: Any = {"scope": GRADE_SCOPES, "lineitems": connection.columns_url}
        self._grades = AssignmentsGradesService(self._connector, service)

    def members(self) -> list[Member]:
        if not (url := self._connection.members_url):
            raise Unavailable(_not_offered("Names and Role Provisioning"))
        service = NamesRolesProvisioningService(self._connector, {"context_memberships_url": url})
        with _understood():
            listed = service.get_members(self._connection.link)
        if not (members := active_members(listed)):
            raise LmsError("The LMS lists nobody in its course, not even staff, so nothing was changed.")
        return members

    def column(self, name: str, title: str, maximum: float) -> str:
        """The address of the assignment's column in the LMS's gradebook, which is made if need be."""
        if not self._connection.columns_url:
            raise Unavailable(_not_offered("Assignment and Grade Services"))
        tag = f"uatkit/{name}"
        new = LineItem().set_tag(tag).set_resource_id(tag).set_label(title).set_score_maximum(maximum)
        with _understood():
            return msgspec.convert(self._grades.find_or_create_lineitem(new).get_id(), str)

    def send(self, column: str, user: str, grade: tuple[float, float] | None, moment: float) -> None:
        """`grade` is a score and its maximum. None empties the user's cell."""
        score = Grade().set_user_id(user).set_extra_claims(NO_SUBMISSION).set_activity_progress("Completed")
        score.set_timestamp(datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds"))
        score.set_grading_progress("FullyGraded" if grade else "Pending")
        if grade:
            if grade[0] < 0:
                raise LmsError("LTI cannot send a grade below zero. Change the marks.")
            score.set_score_given(grade[0]).set_score_maximum(grade[1])
        try:
            with _understood():
                self._grades.put_grade(score, LineItem().set_id(column))
        except Unavailable:
            raise
        except LmsError as error:  # Moodle gives no reason for this one
            raise LmsError(f"{error} Check that the grade is not locked in the LMS.") from None


@contextmanager
def _understood() -> Iterator[None]:
    """The library takes it on trust that an answer has the right shape."""
    try:
        yield
    except (LtiException, ValueError, LookupError, TypeError, AttributeError) as error:
        raise Unavailable(f"The LMS's answer is not what LTI lays down ({str(error)[:200]}).") from error


def _not_offered(service: str) -> str:
    return (
        f"The LMS does not offer {service} to this tool. Ask its administrator to turn that on, and then "
        "open the tool from the LMS again as staff."
    )


def _reason(response: requests.Response) -> str:
    """Each LMS puts its words under another key of its JSON, and a proxy answers with a whole page."""
    stated = re.search(r'"(?:reason|error|message)"\s*:\s*"([^"]{1,200})', response.text[:5000])
    return stated[1] if stated else response.reason


def _first_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)
