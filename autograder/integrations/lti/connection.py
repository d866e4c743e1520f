"""The one course of the LMS that may sign people in.

Any teacher on the LMS may be able to add our tool to a course of their own. So a teacher's launch only shows
a code, and the course is connected when someone who is already on the staff here types that code.
"""

import secrets
import time

from msgspec import Struct

from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.integrations.lti.accounts import Accounts
from autograder.integrations.lti.messages import Launch
from autograder.integrations.lti.registration import lti_settings
from autograder.integrations.lti.store import SYNC_LOCK, OpenCourse, delete, load, load_all, save

CODE_SECONDS = 3600
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none that can be taken for another


class Connection(Struct):
    platform_id: str
    client_id: str
    deployment: str
    context: str
    title: str
    members_url: str
    columns_url: str
    link: str  # Canvas gives members' logins and sections only when asked about one of its links to us

    @classmethod
    def of(cls, launch: Launch, client_id: str) -> "Connection":
        context = launch.context
        title = " · ".join(dict.fromkeys(filter(None, (context.label, context.title)))) or str(context.id)
        has_fields = not {"login", "sections"}.isdisjoint(launch.custom or {})
        return cls(
            *(launch.iss, client_id, launch.deployment, str(context.id), title),
            members_url=launch.roster_service.context_memberships_url or "",
            columns_url=launch.grade_service.lineitems or "",
            link=str(launch.link.id) if has_fields else "",
        )

    @property
    def place(self) -> tuple[str, str, str, str]:
        return self.platform_id, self.client_id, self.deployment, self.context


class _Offer(Struct):
    connection: Connection
    expires: float


def connection_of(gradebook: Gradebook) -> Connection | None:
    """A connection holds only while course.toml names the same LMS and tool."""
    stored, settings = load(gradebook, "connection", Connection), gradebook.course.settings.lti
    is_current = stored and settings and stored.place[:2] == (settings.platform_id, settings.client_id)
    return stored if is_current else None


def require_connection(gradebook: Gradebook) -> Connection:
    lti_settings(gradebook.course)
    if not (connection := connection_of(gradebook)):
        raise UatError("No course of the LMS is connected. Open the tool from the LMS as its teacher.")
    return connection


def keep_current(gradebook: Gradebook, connection: Connection) -> None:
    """Take the title and addresses from a later launch in the same course."""
    save(gradebook, "connection", connection)


def offer(gradebook: Gradebook, connection: Connection) -> str:
    """The code with which staff can connect this course. Each course has one at a time."""
    with gradebook.transaction():
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(8))
        for earlier, each in load_all(gradebook, "offer/", _Offer).items():
            if each.expires < time.time():
                delete(gradebook, f"offer/{earlier}")
            elif each.connection.place == connection.place:
                code = earlier
        save(gradebook, f"offer/{code}", _Offer(connection, time.time() + CODE_SECONDS))
    return f"{code[:4]}-{code[4:]}"


def connect(course: OpenCourse, typed: str) -> Connection:
    code = "".join(filter(str.isalnum, typed)).upper()
    with course.locked(SYNC_LOCK), course.gradebook() as gradebook, gradebook.transaction():
        offered = load(gradebook, f"offer/{code}", _Offer)
        if not offered or offered.expires < time.time():
            raise UatError(
                f"{typed[:40]!r} is no code from the last hour. Open the tool from the LMS as its teacher, "
                "and copy the code that it shows."
            )
        new, old = offered.connection, load(gradebook, "connection", Connection)
        # Installing the tool again in the same course changes only its deployment, or its client id.
        if not old or (old.platform_id, old.context) != (new.platform_id, new.context):
            if current := connection_of(gradebook):
                raise UatError(f"{current.title} is connected. Disconnect it before you connect {new.title}.")
            _forget_all(gradebook)
        delete(gradebook, "offer/*")
        save(gradebook, "connection", new)
    return new


def disconnect(course: OpenCourse) -> None:
    """Sign out everyone who came from the LMS. The roster stays, and so do the grades that the LMS has."""
    with course.locked(SYNC_LOCK), course.gradebook() as gradebook, gradebook.transaction():
        _forget_all(gradebook)


def _forget_all(gradebook: Gradebook) -> None:
    Accounts(gradebook).delete_all()
    gradebook.sql("DELETE FROM uat_lti_sent")
    gradebook.sql("DELETE FROM uat_lti WHERE key NOT GLOB 'offer/*'")
