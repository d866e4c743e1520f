"""Reading what the LMS says: a launch, and each member of its course."""

from contextlib import suppress
from html import unescape
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from autograder.errors import UatError

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
Role = Literal["student", "staff", "both", "neither"]


class Member(Struct):
    """A user of the LMS, in its course."""

    id: str
    role: Role
    first_name: str
    last_name: str
    ids: dict[str, str]  # by kind, in the order in which they are preferred as a new student's id
    section: str

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def label(self) -> str:
        ids = ", ".join(self.ids.values())
        return f"{self.name} ({ids})" if self.name and ids else self.name or ids or f"User {self.id}"


class _User(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def _member(self, id: str, roles: list[str], login: Any, number: Any, custom: dict[str, Any]) -> Member:
        first, last = _text(self.given_name), _text(self.family_name)
        if not (first or last):
            first, _, last = _text(self.name).rpartition(" ")
        ids = {
            "login": _text(custom.get("login")) or _text(login),
            "number": _text(number),
            "email": _text(self.email) if "@" in (self.email or "") else "",
        }
        known = {kind: value for kind, value in ids.items() if value}
        return Member(id, role_among(roles), first, last, known, _sections(custom.get("sections")))


class _Named(Struct):
    id: str | int = ""
    title: str | None = None
    label: str | None = None


class _Services(Struct):
    context_memberships_url: str | None = None
    lineitems: str | None = None


class Launch(_User, kw_only=True):
    iss: str
    aud: str | list[str]
    azp: str | None = None
    sub: str
    exp: float
    nonce: str
    message_type: str = field(name=f"{CLAIM}message_type")
    deployment: str = field(name=f"{CLAIM}deployment_id")
    roles: list[str] = field(name=f"{CLAIM}roles")
    context: _Named = field(name=f"{CLAIM}context", default_factory=_Named)
    link: _Named = field(name=f"{CLAIM}resource_link", default_factory=_Named)
    lis: dict[str, Any] | None = field(name=f"{CLAIM}lis", default=None)
    ext: dict[str, Any] | None = field(name=f"{CLAIM}ext", default=None)
    custom: dict[str, Any] | None = field(name=f"{CLAIM}custom", default=None)
    roster_service: _Services = field(
        name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default_factory=_Services
    )
    grade_service: _Services = field(
        name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default_factory=_Services
    )

    def member(self) -> Member:
        login, number = (self.ext or {}).get("user_username"), (self.lis or {}).get("person_sourcedid")
        return self._member(self.sub, self.roles, login, number, self.custom or {})


class _Message(Struct):
    custom: dict[str, Any] | None = field(name=f"{CLAIM}custom", default=None)


class _Listed(_User, kw_only=True):
    user_id: str | int
    roles: list[str]
    status: str | None = None
    lis_person_sourcedid: str | int | None = None
    ext_user_username: str | None = None
    message: list[_Message] = []

    def member(self) -> Member:
        custom = {key: value for each in self.message for key, value in (each.custom or {}).items()}
        login, number = self.ext_user_username, self.lis_person_sourcedid
        member = self._member(str(self.user_id), self.roles, login, number, custom)
        if login is not None:  # only Moodle gives this, and it writes a name's & as &amp; in its list
            member.first_name, member.last_name = unescape(member.first_name), unescape(member.last_name)
        return member


def active_members(listed: list[Any]) -> list[Member]:
    """Someone who is listed once for each of their roles is given once, with all of them."""
    try:
        entries = msgspec.convert(listed, list[_Listed])
    except msgspec.ValidationError as error:
        raise UatError(f"The LMS's list of members cannot be read ({error}).") from None
    active: dict[str, _Listed] = {}
    for entry in entries:
        if (entry.status or "Active") == "Active":
            first = active.setdefault(str(entry.user_id), entry)
            first.roles = [*first.roles, *entry.roles]
    return [entry.member() for entry in active.values()]


def role_among(roles: list[str]) -> Role:
    """Only roles in the course count. A student may well be an instructor or administrator elsewhere."""
    names = set()
    for role in roles:
        if role.startswith((f"{COURSE_ROLE}#", f"{COURSE_ROLE}/")) or ":" not in role:
            names.add(role.removeprefix(COURSE_ROLE).lstrip("#/").partition("#")[0])
    is_staff = not names.isdisjoint({"Instructor", "TeachingAssistant"})
    if "Learner" in names and TEST_USER not in roles:
        return "both" if is_staff else "student"
    return "staff" if is_staff else "neither"


def _text(value: Any) -> str:
    """An LMS leaves a variable that it does not know as it was typed, such as $Canvas.user.loginId."""
    text = " ".join(str(value).split()) if isinstance(value, str | int) else ""
    return "" if text.startswith("$") else "".join(filter(str.isprintable, text))


def _sections(value: Any) -> str:
    """Canvas gives the names as a list in JSON."""
    if isinstance(value, str):
        with suppress(msgspec.MsgspecError):
            value = msgspec.json.decode(value, type=list[str])
    return ", ".join(filter(None, map(_text, value))) if isinstance(value, list) else _text(value)
