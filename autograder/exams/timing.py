"""How long an exam is estimated to take, and whether that fits the time allowed."""

from dataclasses import dataclass

from autograder.bank.blanks.base import Medium
from autograder.bank.questions import in_minutes
from autograder.exams.copies import Exam

FAR_LONGER = 1.25  # times the minutes allowed; estimates are too rough to warn about less


@dataclass(frozen=True)
class Duration:
    """The minutes of the shortest and the longest copy that the exam's questions allow."""

    shortest: int
    longest: int

    @classmethod
    def of(cls, exam: Exam, medium: Medium) -> "Duration":
        shortest = longest = 0
        for group in exam.groups:
            minutes = sorted(exam.problem(id, group.points, medium).minutes for id in group.problems)
            shortest += sum(minutes[: group.pick])
            longest += sum(minutes[-group.pick :])
        return cls(shortest, longest)

    def __str__(self) -> str:
        if self.shortest == self.longest:
            return f"about {in_minutes(self.longest)}"
        return f"from {in_minutes(self.shortest)} to {in_minutes(self.longest)}, depending on the copy"


def length_notes(exam: Exam, duration: Duration) -> list[str]:
    allowed = exam.settings.minutes
    if not allowed or duration.longest <= FAR_LONGER * allowed:
        return []
    which = "it is" if duration.shortest == duration.longest else "its longest copies are"
    return [
        f"{exam.name} allows {allowed} minutes, but {which} estimated at {duration.longest}. Raise "
        "`minutes` in course.toml and build again. Or ask fewer questions or `parts`, and build with "
        "--redraw. `uat problems` lists the time of each part."
    ]
