"""`Term.decide` is the one place that settles a student's deadline, their attempt and its penalty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache, partial

from autograder.bank.reading import plain_id
from autograder.gradebook.dates import shown_time
from autograder.gradebook.deadlines import Deadline, Deadlines
from autograder.gradebook.marks import Mark
from autograder.gradebook.opening import AnyRecords, built_names, records_of
from autograder.gradebook.ordinary.submissions import OrdinarySubmissions
from autograder.gradebook.policy import Lateness, SlipDays
from autograder.gradebook.records import Records
from autograder.gradebook.resubmissions import Resubmissions
from autograder.gradebook.submissions import HandedIn, Submissions

Spent = dict[tuple[str, str], int]  # slip days, by assignment and student


@dataclass(frozen=True)
class Candidate:
    """An attempt, and what its lateness would cost if it counted."""

    attempt: HandedIn
    lateness: Lateness
    after_feedback: str = ""  # a note for staff, if it may have been mended from returned feedback

    @property
    def is_graded(self) -> bool:
        return self.attempt.record is not None and self.attempt.record.result.state == "graded"

    @property
    def is_settled(self) -> bool:
        """Whether its score is known."""
        marks = self.attempt.marks.values()
        return self.is_graded and all(mark.score is not None or not mark.points for mark in marks)

    def most(self, guide: "Candidate | None" = None) -> float:
        """The most that it can earn after its penalty. A row that waits gets the `guide`'s hand mark."""
        if self.attempt.is_unreadable:
            return -1
        total = 0.0
        for row, mark in self.attempt.marks.items():
            guess = (guide.attempt.marks[row] if guide else Mark()).manual
            known = mark.score if self.is_graded else None
            total += next(each for each in (known, guess, mark.points) if each is not None)
        return round(total * (1 - self.lateness.share), 6)


@dataclass(frozen=True)
class Decision:
    deadline: Deadline
    members: list[str]  # of the student's group, or the student alone
    candidates: list[Candidate]  # every attempt, earliest first
    counted: Candidate | None
    better: Candidate | None = None  # an attempt that would earn more than the one that counts
    is_chosen: bool = False  # whether staff made it count
    before_feedback: Candidate | None = None  # the one that would count without those after feedback

    @property
    def lateness(self) -> Lateness:
        return self.counted.lateness if self.counted else Lateness(due=self.deadline.due)

    @property
    def after_feedback(self) -> str:
        """The note on the attempt that counts. Staff settle it by choosing an attempt."""
        return self.counted.after_feedback if self.counted and not self.is_chosen else ""

    @property
    def passed_over(self) -> list[Candidate]:
        """The attempts that came after the one that counts, and could have counted."""
        later = self.candidates[self.candidates.index(self.counted) + 1 :] if self.counted else []
        return [each for each in later if each.attempt.may_count and not each.lateness.is_too_late]


class Assignment:
    """What the decisions on one assignment are made from."""

    def __init__(self, records: AnyRecords) -> None:
        self.deadlines = Deadlines(records)
        self.submissions = (
            Submissions(records) if isinstance(records, Records) else OrdinarySubmissions(records)
        )
        self.excused = records.gradebook.excused(records.name)

    def backdating(self, attempt: HandedIn, due: datetime | None) -> str:
        """A note for staff, if the attempt would have more late days by the exchange's own clock."""
        if not attempt.receipt.changed or not due:
            return ""
        records, days_late = self.deadlines.records, self.deadlines.policy.days_late
        changed = datetime.fromtimestamp(attempt.receipt.changed, UTC)
        if days_late(changed, due) <= days_late(attempt.sent or due, due):
            return ""
        shown = partial(shown_time, records.course)
        stated = f"It is dated {shown(attempt.sent)}" if attempt.sent else "It has no date"
        return (
            f"{stated}, but it last changed in the exchange at {shown(changed)}. That has cost it nothing. "
            f'Give the time with `uat collect {records.name} --student {attempt.owner} --sent "DATE TIME"`.'
        )


class Term:
    def __init__(self, records: AnyRecords) -> None:
        self._gradebook, self._course = records.gradebook, records.course
        self._assignments = {records.name: Assignment(records)}
        self._under_policy = list(filter(self._course.schedule, built_names(self._gradebook)))

    def assignment(self, name: str) -> Assignment:
        if name not in self._assignments:
            self._assignments[name] = Assignment(records_of(self._gradebook, name))
        return self._assignments[name]

    def decide(self, name: str, student: str, spent: Spent | None = None) -> Decision:
        """`spent` remembers the slip days that earlier assignments took, while one decision is made."""
        assignment, spent = self.assignment(name), {} if spent is None else spent
        policy, deadline = assignment.deadlines.policy, assignment.deadlines.of(student)
        members = assignment.deadlines.groups.members(student)
        slip_days = cache(partial(self._slip_days, name, student, spent))
        resubmissions = Resubmissions(assignment.deadlines, members, deadline.due)
        candidates = []
        for each in assignment.submissions.of(members):
            doubt = each.doubt or assignment.backdating(each, deadline.due)
            lateness = policy.lateness(each.sent, deadline.due, slip_days)
            candidates.append(Candidate(each, replace(lateness, doubt=doubt), resubmissions.note_on(each)))
        allowed = [each for each in candidates if each.attempt.may_count]
        if not allowed:
            return Decision(deadline, members, candidates, None)
        chosen = _chosen_by_staff(allowed)
        counted = chosen or _by_rule(policy.count, allowed)
        unaided = [each for each in allowed if not each.after_feedback]
        better = _better_than(counted, unaided if chosen else allowed)
        before_feedback = _by_rule(policy.count, unaided) if counted.after_feedback and unaided else None
        return Decision(deadline, members, candidates, counted, better, bool(chosen), before_feedback)

    def lateness_at(self, name: str, student: str, sent: datetime) -> Lateness:
        """What it would cost to hand in at this time."""
        deadlines = self.assignment(name).deadlines
        slip_days = partial(self._slip_days, name, student, {})
        return deadlines.policy.lateness(sent, deadlines.of(student).due, slip_days)

    def _slip_days(self, name: str, student: str, spent: Spent) -> SlipDays:
        """A group has one penalty, so it can use only the days that all of its members have."""
        assignment = self.assignment(name)
        members = assignment.deadlines.groups.members(student)
        paying = [id for id in members if plain_id(id) not in assignment.excused] or members
        left = {id: self.slip_days_left(id, name, spent) for id in members}
        return SlipDays(usable=min(left[id] for id in paying), own=left[student])

    def slip_days_left(self, student: str, before: str = "", spent: Spent | None = None) -> int:
        """The student's slip days when they come to this assignment, or else after the whole term."""
        left, spent = self._course.settings.late.slip_days or 0, {} if spent is None else spent
        deadlines = []
        for place, each in enumerate(self._under_policy):
            if due := self.assignment(each).deadlines.of(student).due:
                deadlines.append((due, place, each))
        for *_, earlier in sorted(deadlines):
            assignment = self.assignment(earlier)
            if earlier == before:
                break
            if assignment.deadlines.policy.slip_days and plain_id(student) not in assignment.excused:
                if (earlier, student) not in spent:
                    id = assignment.deadlines.groups.spelling(student)
                    spent[earlier, student] = self.decide(earlier, id, spent).lateness.slip_days
                left -= spent[earlier, student]
        return left


def _chosen_by_staff(candidates: Sequence[Candidate]) -> Candidate | None:
    """A choice holds until a later attempt comes in, from the student or from a partner."""
    current = [each for each in candidates if each.attempt.is_current]
    chosen = [
        each
        for each in current
        if each.attempt.receipt.chosen
        and not any(_overtakes(other.attempt, each.attempt) for other in current)
    ]
    return max(chosen, key=lambda each: each.attempt.receipt.chosen, default=None)


def _overtakes(attempt: HandedIn, chosen: HandedIn) -> bool:
    return attempt.files.has_notebook and attempt.recency > max(chosen.recency, chosen.receipt.chosen_over)


def _by_rule(count: str, allowed: Sequence[Candidate]) -> Candidate:
    in_time = [each for each in allowed if not each.lateness.is_too_late] or allowed
    return _best(in_time) if count == "best" else _latest(in_time)


def _latest(in_time: Sequence[Candidate]) -> Candidate:
    """It is the one in submitted/, unless that is too late to earn anything, or a partner's is later.

    A notebook with no answers, such as a fresh download sent by mistake, does not take the place of work.
    """
    has_current = {each.attempt.owner for each in in_time if each.attempt.is_current}
    standing = [each for each in in_time if each.attempt.is_current or each.attempt.owner not in has_current]
    latest = max(reversed(standing), key=lambda each: each.attempt.files.has_notebook)
    if not latest.attempt.is_empty:
        return latest
    work = (each for each in reversed(in_time) if not each.attempt.is_empty)
    return next((each for each in work if each.most() >= latest.most()), latest)


def _best(candidates: Sequence[Candidate]) -> Candidate:
    """It is the one that can earn most. If its essays then earn less, the next one comes up for marking."""
    return max(
        reversed(candidates), key=lambda each: (each.most(), -each.lateness.slip_days, each.is_settled)
    )


def _better_than(counted: Candidate, candidates: Sequence[Candidate]) -> Candidate | None:
    others = [each for each in candidates if each is not counted and each.is_graded]
    best = max(others, key=lambda each: each.most(counted), default=None)
    return best if best and best.most(counted) > max(counted.most(), 0) else None
