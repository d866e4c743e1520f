"""A function, marked by hidden checks."""

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from autograder.bank.blanks.base import Blank
from autograder.bank.solutions import Solutions

if TYPE_CHECKING:
    from autograder.bank.folder import Folder


@dataclass(frozen=True)
class Code(Blank):
    """Its points are summed from its checks, and its starter is cut from its solution.

    A failing function is compared with each mistake's code on the same inputs, unless `compare` is off:
    turn it off where that code is slow, and have the checks name the mistake.
    """

    _: KW_ONLY
    compare: bool = True
    cpu_seconds: float | None = None  # for each call, in place of the problem's
    solutions: Solutions = field(default_factory=lambda: Solutions(""), repr=False, compare=False)
    check_points: tuple[float, ...] = ()

    @property
    def usual_minutes(self) -> float:
        return 10

    def loaded(self, folder: "Folder") -> Self:
        points = tuple(check.points for check in folder.checks_of(self.name))
        solutions = folder.solutions.get(self.name, self.solutions)
        return replace(self, points=sum(points), check_points=points, solutions=solutions)

    def starter(self, is_first: bool) -> str:
        return self.solutions.starter

    def wording(self) -> list[Any]:
        return [self.solutions.starter, list(map(float, self.check_points))]

    def faults(self, others: Sequence[Blank]) -> Iterator[str]:
        yield from super().faults(others)
        seconds = self.cpu_seconds
        if seconds is not None and not (isinstance(seconds, int | float) and seconds > 0):
            yield f"`cpu_seconds` of {self.name} must be a number above 0"
        try:
            if not (self.solutions.reference and self.solutions.starter):
                yield f"solutions.py has no '# %% {self.name}: solution' cell"
        except SyntaxError as error:
            yield f"line {error.lineno} of the solution of {self.name} is not Python ({error.msg})"
