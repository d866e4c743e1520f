"""Who a checked launch signs in."""

from autograder.files.writing import digest
from autograder.gradebook.links import Links
from autograder.integrations.lti.accounts import Accounts
from autograder.integrations.lti.connection import Connection, connection_of, keep_current, offer
from autograder.integrations.lti.launch import Refused, spend_nonce
from autograder.integrations.lti.messages import Launch
from autograder.integrations.lti.registration import lti_settings
from autograder.integrations.lti.roster import match_everyone
from autograder.integrations.lti.store import OpenCourse

NOT_IN_CLASS = "You are not in this course's class. If you should be, please tell its staff."


class NotConnected(Refused):
    """A teacher came from a course of the LMS that is not the connected one."""

    def __init__(self, title: str, code: str) -> None:
        super().__init__(f"{title} is not connected to this course.")
        self.title, self.code = title, code


def token_for(course: OpenCourse, launch: Launch) -> str:
    """The token that signs the launch's user in. A student who is new to the class joins the roster."""
    member = launch.member()
    with course.gradebook() as gradebook:
        spend_nonce(gradebook, launch)
        origin = Connection.of(launch, lti_settings(gradebook.course).client_id)
        connected = connection_of(gradebook)
        if not connected or connected.place != origin.place:
            if member.role in ("staff", "both"):
                raise NotConnected(origin.title, offer(gradebook, origin))
            raise Refused(f"{origin.title} is not connected to this course. Please tell its staff.")
        accounts, links = Accounts(gradebook), Links(gradebook)
        with gradebook.transaction():
            if member.role == "staff":
                keep_current(gradebook, origin)
            before, account = accounts.get(member.id), accounts.launched(member)
            if account.needs_match or not before or before.person != account.person:
                match_everyone(course)
                account = accounts.get(member.id) or account
        if account.needs_match and account.staff_name and member.role == "student":
            raise Refused(
                "The LMS now calls you a student. If you have switched roles there, switch back. Otherwise, "
                "ask the staff to confirm that you are in the class."
            )
        if account.needs_match:
            raise Refused(
                "The staff must confirm which student you are before you can sign in. They can see that you "
                "are waiting. If a deadline is near, please write to them."
            )
        if member.role == "neither":
            raise Refused("Only the students and teaching staff of the LMS's course can sign in.")
        if not account.person:
            raise Refused(NOT_IN_CLASS)
        token = links.token(account.person, account.source)
        if not links.holder(digest(token)):
            raise Refused(NOT_IN_CLASS)
        return token
