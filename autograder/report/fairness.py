"""Whether some variants were harder than the rest, by more than chance would make them.

Variants are dealt at random, so shuffling the students among them shows exactly what chance can do. Each gap
is set against the largest gap anywhere in a shuffled class (Westfall and Young's max-T), which allows for the
many comparisons.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autograder.bank.problem import Problem
from autograder.bank.text import show
from autograder.bank.variant import Variant
from autograder.report.class_results import ClassResults

SHUFFLES = 1000
LEVEL = 0.05
OVERALL = 1.64  # a z-score: a gap in one part counts only if the whole problem shows it too
SMALLEST_GROUP = 8
MOST_LEVELS = 6  # a number with more values than this is cut into thirds
MOST_FINDINGS = 3  # for one problem

Array = NDArray[Any]


@dataclass(frozen=True)
class HardGroup:
    problem: str
    group: str
    where: str  # the whole problem, or one part
    students: int
    earned: float
    others_earned: float
    points_lost: float  # by each student, on all the parts compared, against classmates as strong
    p: float


@dataclass(frozen=True)
class Fairness:
    comparisons: int
    hard: list[HardGroup]


def fairness(class_results: ClassResults) -> Fairness:
    rng = np.random.default_rng(0)
    studies = [_Study(id, class_results) for id in class_results.problem_ids]
    studies = [study for study in studies if study.groups and study.outcomes]
    if not studies:
        return Fairness(0, [])
    by_chance = np.max([study.shuffled(rng) for study in studies], axis=0)
    hard = [found for study in studies for found in study.findings(by_chance)]
    comparisons = sum(len(study.groups) * len(study.outcomes) for study in studies)
    return Fairness(comparisons, sorted(hard, key=lambda each: -each.points_lost))


class _Study:
    """One problem: each group of variants against the rest, on the whole problem and on each part."""

    def __init__(self, id: str, class_results: ClassResults) -> None:
        students = [each for each in class_results.active if id in each.problems and not each.is_repeat]
        self.id, works = id, [student.problems[id] for student in students]
        self.groups = _groups([work.variant for work in works])
        marks = [class_results.marks(work) for work in works]
        outcomes = _outcomes(class_results.problems[id], marks) if self.groups else {}
        self.outcomes = {name: score / points for name, (score, points) in outcomes.items()}
        if not outcomes:
            return
        self.points = next(iter(outcomes.values()))[1].mean()
        own = np.array([np.sum(list(each.values()), axis=0) for each in marks])
        earned, most = (np.array([class_results.totals[student] for student in students]) - own).T
        # Allowing for how each student did on the other problems takes out much of the noise.
        self.allowed_for = [np.ones(len(students)), earned / np.maximum(most, 1e-9)]
        self.shares = np.column_stack(list(self.outcomes.values()))
        self.members = np.column_stack(list(self.groups.values())).astype(float)

    def shuffled(self, rng: np.random.Generator) -> Array:
        """The largest shortfall in each shuffle."""
        groups, shares = self._standardised(self.members), self._standardised(self.shares)
        return np.array([-(groups.T @ shares[rng.permutation(len(shares))]).min() for _ in range(SHUFFLES)])

    def findings(self, by_chance: Array) -> Iterator[HardGroup]:
        """A group that is found is then allowed for, so the bands that merely overlap it are not listed."""
        for _ in range(MOST_FINDINGS):
            shortfalls = -self._standardised(self.members).T @ self._standardised(self.shares)
            shortfalls[shortfalls[:, 0] < OVERALL] = 0
            group, outcome = np.unravel_index(shortfalls.argmax(), shortfalls.shape)
            p = (1 + np.sum(by_chance >= shortfalls.max() - 1e-6)) / (1 + SHUFFLES)
            if p > LEVEL:
                return
            inside, shares = self.members[:, group] > 0, self.shares[:, outcome]
            self.allowed_for.append(self.members[:, group])
            effect = self._fit(self.shares[:, 0])[-1]
            name, where = list(self.groups)[group], list(self.outcomes)[outcome]
            earned = shares[inside].mean(), shares[~inside].mean()
            yield HardGroup(self.id, name, where, int(inside.sum()), *earned, -effect * self.points, p)

    def _fit(self, columns: Array) -> Array:
        return np.linalg.lstsq(np.column_stack(self.allowed_for), columns)[0]

    def _standardised(self, columns: Array) -> Array:
        """What is left after the allowance, scaled so that a product of two columns is a z-score."""
        left = columns - np.column_stack(self.allowed_for) @ self._fit(columns)
        return (left / np.maximum(left.std(axis=0), 1e-6) / len(left) ** 0.25).astype(np.float32)


def _outcomes(problem: Problem, marks: list[dict[str, tuple[float, float]]]) -> dict[str, Array]:
    """Points earned and on offer in the parts that everyone has a mark for: together first, then in each."""
    parts = {
        f"{problem.number_of(part)} {part.title}": np.array([own[part.name] for own in marks]).T
        for part in problem.parts
        if all(part.name in own for own in marks)
    }
    if not parts:
        return {}
    is_whole = len(parts) == sum(part.points > 0 for part in problem.parts)
    together = "the whole problem" if is_whole else "the parts that everyone has a mark for"
    return {together: np.sum(list(parts.values()), axis=0)} | parts


def _groups(variants: list[Variant]) -> dict[str, Array]:
    """Groups of students with a like value of one number. Of groups with equal members, one is kept."""
    columns: dict[str, dict[int, Any]] = defaultdict(dict)
    for index, variant in enumerate(variants):
        for name, value in vars(variant).items():
            if name != "_orders":
                for path, leaf in _leaves(name.lstrip("_"), value):
                    columns[path][index] = leaf
    smallest = max(SMALLEST_GROUP, len(variants) // 50)
    groups: dict[tuple[int, ...], str] = {}
    for path, column in columns.items():
        for name, indexes in _split(path, column).items():
            if smallest <= len(indexes) <= len(variants) - smallest:
                groups.setdefault(tuple(indexes), name)
    return {name: np.bincount(indexes, minlength=len(variants)) for indexes, name in groups.items()}


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{path}.{key}", item)
    elif isinstance(value, list | tuple):
        yield f"len({path})", len(value)
        for index, item in enumerate(value):
            yield from _leaves(f"{path}[{index}]", item)
    else:
        yield path, value


def _split(path: str, column: dict[int, Any]) -> dict[str, list[int]]:
    values = list(column.values())
    if len(set(values)) <= MOST_LEVELS or not all(type(value) in (int, float) for value in values):
        levels = defaultdict(list)
        for index, value in column.items():
            levels[value].append(index)
        return {f"{path} = {show(value)}": indexes for value, indexes in levels.items()}
    students, numbers = np.array(list(column)), np.array(values)
    low, high = np.quantile(numbers, [1 / 3, 2 / 3], method="nearest")
    bands = {
        f"{path} < 0": numbers < 0,
        f"{path} > 0": numbers > 0,
        f"{path} ≤ {low:.4g}": numbers <= low,
        f"{low:.4g} < {path} < {high:.4g}": (low < numbers) & (numbers < high),
        f"{path} ≥ {high:.4g}": numbers >= high,
    }
    return {name: students[inside].tolist() for name, inside in bands.items()}
