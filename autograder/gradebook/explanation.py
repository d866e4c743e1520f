"""One student's results in sentences, as `uat status --student` gives them."""

from collections.abc import Iterator, Sequence

from autograder.bank.reading import plain_id
from autograder.course.folder import Course
from autograder.errors import counted
from autograder.gradebook.dates import shown_time
from autograder.gradebook.mark_log import MarkLog
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.ordinary.status import statuses
from autograder.gradebook.policy import Policy
from autograder.gradebook.regrade_requests import Requests
from autograder.gradebook.status import AssignmentStatus, Status
from autograder.gradebook.term import Candidate, Decision, Term

STATES = {
    "missing": "has handed in nothing",
    "ungraded": "has work that is not graded yet",
    "held": "has work that is held for a person",
    "unreadable": "handed in work that cannot be read",
    "error": "has work whose grading met a fault of ours",
    "excused": "is excused",
}


def explain_student(assignments: Sequence[AnyRecords], student: str) -> Iterator[list[str]]:
    """Yields paragraphs, each of which starts with its conclusion."""
    if plain_id(student) in assignments[0].gradebook.dropped():
        yield [f"{student} has been dropped, so none of this is exported."]
    term = Term(assignments[0])
    for records in assignments:
        class_status = statuses(records, term)
        status = class_status.of(student)
        asked = [
            f"Their request for a second look at {each.label} waits for an answer."
            for each in Requests(records).of(status)
            if not each.answered
        ]
        yield [f"{records.name}: {student} {outcome(status)}.", *reasons(class_status, status), *asked]
    if days := records.course.settings.late.slip_days:
        left = term.slip_days_left(student)
        yield [f"{student} has {left or 'none'} of the term's {counted(days, 'slip day')} left."]


def outcome(status: Status) -> str:
    if status.state != "graded":
        return STATES[status.state]
    score = f"{round(status.marks.total, 2):g} out of {status.max_score:g}"
    return f"has {score} so far" if status.score is None else f"scores {score}"


def reasons(class_status: AssignmentStatus, status: Status) -> Iterator[str]:
    course, decision = class_status.records.course, status.decision
    if status.state == "excused":
        return
    if partners := [id for id in decision.members if id != status.student.id]:
        yield f"They share their work and their mark with {' and '.join(partners)}."
    yield from decision.deadline.reasons or ["It has no due date."]
    if decision.deadline.due and len(decision.deadline.reasons) > 1:
        yield f"So their deadline is {shown_time(course, decision.deadline.due)}."
    for candidate in decision.candidates:
        yield _attempt(course, decision, candidate)
    if decision.counted and len(decision.candidates) > 1:
        number = decision.candidates.index(decision.counted) + 1
        yield f"Attempt {number} counts, because {_why_it_counts(decision, class_status.deadlines.policy)}."
    if decision.lateness.sentence:
        yield decision.lateness.sentence
    if status.state == "graded":
        yield from _changes(status)
        yield from _logged_changes(class_status.records, status)
    yield from (flag for flag in status.flags if flag != decision.lateness.sentence)


def _attempt(course: Course, decision: Decision, candidate: Candidate) -> str:
    attempt, record = candidate.attempt, candidate.attempt.record
    if record and record.medium == "paper":
        return f"They sat copy {record.copy} on paper." if record.copy else "They have no marked paper."
    name = (
        f"Attempt {decision.candidates.index(candidate) + 1}"
        if len(decision.candidates) > 1
        else "Their work"
    )
    where = f" ({attempt.folder.relative_to(course.root)})" if attempt.folder else ""
    when = f"was handed in at {shown_time(course, attempt.sent)}" if attempt.sent else "has no time"
    if len(decision.candidates) == 1:
        return f"{name}{where} {when}."
    if not attempt.may_count:
        worth = f"It cannot count, since {attempt.receipt.void}."
    elif candidate.lateness.is_too_late:
        worth = "That is too late to earn anything."
    elif not candidate.is_graded:
        worth = f"Its state is {record.result.state if record else 'ungraded'}."
    else:
        earns = "earns" if candidate.is_settled else "can earn up to"
        after = " after its penalty" if candidate.lateness.share else ""
        worth = f"It {earns} {round(candidate.most(), 2):g}{after}."
    return f"{name}{where} {when}. {worth}"


def _why_it_counts(decision: Decision, policy: Policy) -> str:
    assert decision.counted
    if decision.is_chosen:
        return "staff chose it"
    if policy.count == "best":
        if decision.counted.attempt.is_unreadable:
            return "no other can earn anything"
        return "it earns the most" if decision.counted.is_settled else "it can earn the most"
    if decision.counted is decision.candidates[-1]:
        return "it is the latest"
    if any(each.attempt.is_empty for each in decision.passed_over):
        return "it is the latest that holds answers"
    if decision.passed_over:
        return "the later work was set aside when it was collected"
    return "it is the latest that can count"


def _changes(status: Status) -> Iterator[str]:
    """What people and the policy have done to the automatic marks."""
    for part in status.record.result.parts if status.record else []:
        if part.note:
            yield f"{part.problem}.{part.part}: {part.note}"
    for row, mark in status.marks.rows.items():
        if mark.manual is not None:
            instead = "" if mark.auto is None else f", in place of {round(mark.auto, 2):g}"
            yield f"A marker gave {mark.manual:g} for {row}{instead}."
        if mark.extra:
            yield f"A marker gave {mark.extra:g} of extra credit for {row}."
    if penalty := status.marks.penalty:
        yield f"The penalty takes {round(penalty, 2):g} from {counted(status.marks.raw, 'point')}."


def _logged_changes(records: AnyRecords, status: Status) -> Iterator[str]:
    log = MarkLog(records.gradebook, records.name)
    for change in reversed(log.of(status.decision.members)):
        yield f"{change.target}, {shown_time(records.course, change.time)}: {change.sentence}"
