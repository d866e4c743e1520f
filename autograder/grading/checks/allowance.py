"""How long a function's next call may take. An endless loop should cost its limit only once."""

from dataclasses import dataclass, field

from autograder.grading import limits
from autograder.grading.checks.calls import Request
from autograder.grading.running.child import OutOfTime
from autograder.grading.running.session import Reply


@dataclass
class Allowance:
    """A function that has run out of time is hurried, until one of its calls is seen to end."""

    limit: float
    has_finished: bool
    has_overrun: bool = False
    cut_short: list[Request] = field(default_factory=list)  # the calls that ran out of time while hurried

    @property
    def seconds(self) -> float:
        if self.has_finished or not self.has_overrun:
            return self.limit
        return min(self.limit, max(limits.HURRIED_SECONDS, limits.HURRIED_SHARE * self.limit))

    @property
    def is_hurried(self) -> bool:
        return self.seconds < self.limit

    def note(self, request: Request, reply: Reply) -> None:
        if isinstance(reply, OutOfTime) and self.is_hurried:
            self.cut_short.append(request)
        self.has_overrun |= isinstance(reply, OutOfTime)
        self.has_finished |= isinstance(reply, bytes)

    def owed(self) -> list[Request]:
        """Take out the calls that deserve their whole time after all."""
        if not self.has_finished:
            return []
        owed, self.cut_short = self.cut_short, []
        return owed
