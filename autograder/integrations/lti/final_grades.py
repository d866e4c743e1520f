"""Whether a student's grade may be in the LMS."""

from dataclasses import dataclass

from autograder.bank.reading import plain_id
from autograder.gradebook.returns import Returns
from autograder.gradebook.status import AssignmentStatus


@dataclass(frozen=True)
class Final:
    grade: tuple[float, float] | None = None  # the score after any penalty, and its maximum
    why_none: str = ""  # as staff read it, such as "missing" or "not returned"
    is_lateness_in_doubt: bool = False


DROPPED = Final(why_none="dropped")  # also stands for a user who is matched to no student


def final_grade(class_status: AssignmentStatus, id: str) -> Final:
    if plain_id(id) in class_status.dropped or id in class_status.removed:
        return DROPPED
    status = class_status.of(id)
    if status.state != "graded":
        return Final(why_none=status.state)
    marks = status.marks
    to_review = any(each.needs_review and each.manual is not None for each in marks.rows.values())
    if status.score is None or (to_review and not marks.is_forfeit):
        return Final(why_none="waiting for hand marks")
    if status.decision.after_feedback:
        return Final(why_none="waiting for a choice of attempt")
    if not Returns(class_status.records).covers(status):
        return Final(why_none="not returned")
    if not status.max_score:
        return Final(why_none="without points to earn")
    return Final((status.score, status.max_score), is_lateness_in_doubt=bool(status.lateness.doubt))
