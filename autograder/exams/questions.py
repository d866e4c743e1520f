"""An exam's questions, and how a problem is cut and scaled to become one."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from autograder.bank.blanks.base import Medium
from autograder.bank.problem import Part, Problem
from autograder.bank.variant import Variant
from autograder.errors import UatError


@dataclass(frozen=True)
class Group:
    """`pick` of these problems, each worth `points`."""

    problems: list[str]
    pick: int
    points: float


@dataclass(frozen=True)
class Question:
    row: str  # in the gradebook; with `shuffle`, not its place on the paper
    problem: str
    points: float
    variant: Variant


def rows_of(groups: list[Group]) -> dict[str, float]:
    """The points of each gradebook row: Q1, Q2 and so on."""
    points = [group.points for group in groups for _ in range(group.pick)]
    return {f"Q{number}": each for number, each in enumerate(points, 1)}


def suits(part: Part, medium: Medium) -> bool:
    """Whether an exam can ask it. Only paper has room for an essay."""
    if part.is_essay:
        return medium == "paper" and part.paper
    return part.suits_paper or medium == "notebook"


@lru_cache(maxsize=200)
def as_question(problem: Problem, points: float, medium: Medium) -> Problem:
    """The problem's parts that suit the medium, scaled to be worth `points` together."""
    parts = [part for part in problem.parts if suits(part, medium)]
    if not parts:
        raise UatError(f"Problem {problem.id} has no part that suits a {medium} exam. Choose another.")
    shares = _shares([part.points for part in parts], points)
    return problem.only({part.name: share for part, share in zip(parts, shares, strict=True)})


def _shares(weights: list[float], total: float) -> list[float]:
    """The total in proportion to the weights, in halves of a point where that leaves each a fair share."""
    exact = [total * weight / sum(weights) for weight in weights]
    unit = 0.5 if min(exact) >= 0.5 and total % 0.5 == 0 else 0.01
    edges = [round(sum(exact[:index]) / unit + 1e-9) * unit for index in range(len(exact))] + [total]
    return [round(after - before, 6) for before, after in pairwise(edges)]
