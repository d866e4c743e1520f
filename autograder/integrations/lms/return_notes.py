"""What staff are told once feedback has been returned, by `uat return` and by the server."""

from autograder.errors import some
from autograder.integrations.lms.returning import FeedbackReturn

WHERE_TO_UPLOAD = {
    "Canvas": "In Canvas, use Re-Upload Submissions on the assignment's page.",
    "Moodle": "In Moodle, upload the grades first: a feedback file counts as a change to the grade, and "
    "Moodle then skips that row of the worksheet. After that, use Upload multiple feedback files in a zip.",
    "Brightspace": "In Brightspace, use Add Feedback Files on the assignment's submissions.",
    "": "Files under a student's id are for you to attach or send, each to that student alone.",
}
WHY_NOTHING = {
    "missing": "no work was collected",
    "ungraded": "not graded as it now stands",
    "excused": "they are excused",
    "held": "held for a decision",
    "unreadable": "the work is unreadable",
    "error": "grading or feedback met a fault",
}


def return_warnings(returned: FeedbackReturn, solutions: bool) -> list[str]:
    solutions_apart = returned.by_exchange if solutions else []
    by_server = set(returned.by_server)
    on_server = (each for each in returned.statuses if each.student.id in by_server)
    with_time_left = [each.student.id for each in on_server if returned.returns.must_wait(each)]
    notes = {
        "The exchange cannot carry solutions, so they are in the zip for": solutions_apart,
        "The server waits for the later deadline of": with_time_left,
        "Feedback shows hand marks still to come for": returned.unfinished,
        **{f"Nothing, since {WHY_NOTHING[state]}, for": ids for state, ids in returned.nothing.items()},
    }
    warnings = [f"{note} {some(ids, 30)}." for note, ids in notes.items() if ids]
    return warnings + ([returned.returns.why_kept_back(returned.kept_back)] if returned.kept_back else [])
