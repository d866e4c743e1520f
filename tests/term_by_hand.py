"""A term's grades, worked out from the rules in docs/term.md. It shares no code with the product."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
NUMBER_POINTS, ESSAY_POINTS = 10, 3
ESSAY_MARKS = {"": 0, "A guess.": 1, "Half of a proof.": 2, "The whole proof.": 3}  # as the marker sees them


@dataclass(frozen=True)
class Attempt:
    name: str
    student: str
    sent: datetime
    right: bool = True
    essay: str = ""

    @property
    def points(self):
        return (NUMBER_POINTS if self.right else 0) + ESSAY_MARKS[self.essay]


@dataclass
class ProblemSet:
    due: dict[str, datetime]  # by section
    count: str = "latest"
    most_slip_days: int | None = None
    groups: list[tuple[str, ...]] = field(default_factory=list)
    extended_by: dict[str, int] = field(default_factory=dict)
    extended_to: dict[str, datetime] = field(default_factory=dict)
    excused: set[str] = field(default_factory=set)


@dataclass
class Term:
    sections: dict[str, str]  # by student
    sets: dict[str, ProblemSet]
    percent_per_day: int = 0
    grace_minutes: int = 0
    max_days: int | None = None
    slip_days: int = 0
    extra_days: dict[str, int] = field(default_factory=dict)
    attempts: list[Attempt] = field(default_factory=list)
    dropped: set[str] = field(default_factory=set)

    def team(self, name, student):
        return next((group for group in self.sets[name].groups if student in group), (student,))

    def own_deadline(self, name, student):
        work = self.sets[name]
        days = self.extra_days.get(student, 0) + work.extended_by.get(student, 0)
        deadline = work.due[self.sections[student]] + days * DAY
        return max(deadline, work.extended_to.get(student, deadline))

    def deadline(self, name, team):
        return max(self.own_deadline(name, student) for student in team)

    def days_late(self, attempt, team):
        end = self.deadline(attempt.name, team) + MINUTE + self.grace_minutes * MINUTE
        return max(0, math.ceil((attempt.sent - end) / DAY))

    def outcome(self, name, team, slip_days):
        """The team's score, and the slip days that it spends. The score is None if it handed nothing in."""
        attempts = [each for each in self.attempts if each.name == name and each.student in team]
        if not attempts:
            return None, 0
        outcomes = []
        for attempt in sorted(attempts, key=lambda each: each.sent):
            late = self.days_late(attempt, team)
            if self.max_days is None or late <= self.max_days:
                spent = min(late, slip_days) if self.percent_per_day else 0
                percent_kept = max(0, 100 - self.percent_per_day * (late - spent))
                outcomes.append((attempt.points * percent_kept / 100, spent))
        if not outcomes:
            return 0, 0
        if self.sets[name].count == "latest":
            return outcomes[-1]
        return max(outcomes, key=lambda outcome: (outcome[0], -outcome[1]))

    def scores(self):
        """By assignment and student: a number, "missing" or "excused"."""
        slip_days_left = dict.fromkeys(self.sections, self.slip_days)
        pieces = [(name, self.team(name, student)) for name in self.sets for student in self.sections]
        scores = {}
        for name, team in sorted(dict.fromkeys(pieces), key=lambda piece: self.deadline(*piece)):
            work = self.sets[name]
            graded = [student for student in team if student not in work.excused]
            slip_days = min((slip_days_left[student] for student in graded), default=0)
            if work.most_slip_days is not None:
                slip_days = min(slip_days, work.most_slip_days)
            score, spent = self.outcome(name, team, slip_days)
            for student in graded:
                slip_days_left[student] -= spent
                scores[name, student] = "missing" if score is None else score
            for student in work.excused:
                scores[name, student] = "excused"
        return {(name, id): score for (name, id), score in scores.items() if id not in self.dropped}


def exam_score(points, wrong, by_hand, dropped, full):
    """A paper's score and maximum. Every argument is by box, or is a set of boxes."""
    asked = {box: worth for box, worth in points.items() if box not in dropped}
    marks = {box: 0 if box in wrong else worth for box, worth in asked.items()} | by_hand
    return sum(asked[box] if box in full else marks[box] for box in asked), sum(asked.values())
