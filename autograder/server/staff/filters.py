"""The filters by which staff count and list a class, and a student's flags as a page shows them."""

import re

from autograder.gradebook.returns import Returns
from autograder.gradebook.status import Status
from autograder.report.flags import ROUTINE, has_phrase

# A student is in exactly one of these. "waiting" is the state "graded" with hand marks to come.
STATES = {
    "error": "Grading failed",
    "unreadable": "Unreadable",
    "held": "Held",
    "ungraded": "Not graded",
    "waiting": "To be marked",
    "graded": "Graded",
    "missing": "Missing",
    "excused": "Excused",
}
FILTERS = STATES | {
    "late": "Late",
    "flagged": "Flagged",
    "returned": "Returned",
    "postponed": "Returned at their deadline",
    "unreturned": "Not returned",
}
WAITING = ("wait for hand marks",)
# The closing sentences of flags, for which the student's page has a button or a link.
COMMAND = re.compile(
    r"(^| )(Decide with `uat decide|Mark it (again )?with `uat mark|To make it count, run `uat collect"
    r"|Give the time with `uat collect) [^`]*`( or `--refuse`)?\.$"
)


def state_of(status: Status) -> str:
    return "waiting" if status.state == "graded" and status.marks.waiting else status.state


def filters_of(status: Status, returns: Returns) -> frozenset[str]:
    is_graded, was_returned = status.state == "graded", returns.was_returned(status)
    is_returned = was_returned and returns.covers(status)
    holds = {
        state_of(status): True,
        "late": bool(status.lateness.sentence) and status.state != "excused",
        "flagged": is_graded and any(not has_phrase(flag, ROUTINE) for flag in flags_of(status)),
        "returned": is_returned,
        "postponed": was_returned and not is_returned,
        "unreturned": is_graded and not was_returned,
    }
    return frozenset(key for key in holds if holds[key])


def flags_of(status: Status) -> list[str]:
    """Those that say more than the state and the lateness do."""
    others = (flag for flag in status.flags if flag != status.lateness.sentence)
    return without_commands([flag for flag in others if not has_phrase(flag, WAITING)])


def without_commands(sentences: list[str]) -> list[str]:
    return [rest for each in sentences if (rest := COMMAND.sub("", each))]
