"""Naming a problem to another process, which cannot be sent its functions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from autograder.bank.folder import load_problem
from autograder.bank.problem import Problem
from autograder.errors import UatError


@dataclass(frozen=True)
class ProblemAddress:
    path: Path
    digest: str
    points: tuple[tuple[str, float | None], ...]  # by part

    @classmethod
    def of(cls, problem: Problem) -> Self:
        points = tuple((part.name, part.worth) for part in problem.parts)
        return cls(problem.folder.path, problem.folder.digest, points)

    def load(self) -> Problem:
        problem = load_problem(self.path)
        if problem.folder.digest != self.digest:
            raise UatError(f"Problem {problem.id} was edited while it was in use. Run the command again.")
        return problem.only(dict(self.points))
