"""A handout is what a student is given: the problems, their pools, and the cells of the notebook."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any, Literal

from autograder.bank.drawing import identity
from autograder.bank.problem import Problem
from autograder.bank.reading import variant_index
from autograder.bank.variant import Variant

Role = Literal[
    "setup",
    "id",
    "text",
    "numbers",
    "question",
    "answer",
    "essay",
    "check",
    "picture",
    "play",
    "total",
    "essay-check",
    "checklist",
]


@dataclass(frozen=True)
class Cell:
    id: str
    kind: Literal["code", "markdown"]
    role: Role
    source: str
    problem: str = ""
    part: str = ""
    points: float | None = None  # set on the cells that have a row in the gradebook
    commented: bool = False  # whether the formgrader offers a comment box
    earlier: Sequence[str] = ()  # a digest of each other source that it has had, which students may hold
    earlier_lines: Sequence[str] = ()  # a digest of each line of those sources that it no longer has

    @property
    def line_digests(self) -> set[str]:
        """A digest of each line that it has, or had in an earlier build."""
        return {*map(line_digest, self.source.split("\n")), *self.earlier_lines}

    def has_had(self, source: str) -> bool:
        """Whether this is its source, now or in an earlier build."""
        return source == self.source or (bool(self.earlier) and source_digest(source) in self.earlier)

    def after(self, before: "Cell") -> "Cell":
        """This cell, as it takes the place of that of an earlier build."""
        had = {*before.earlier, source_digest(before.source)} - {source_digest(self.source)}
        return replace(
            self, earlier=sorted(had), earlier_lines=sorted(before.line_digests - self.line_digests)
        )


def line_digest(line: str) -> str:
    return source_digest(line.strip())


def source_digest(source: str) -> str:
    return sha256(source.encode()).hexdigest()[:12]


@dataclass(frozen=True, eq=False)
class Handout:
    name: str
    title: str
    problems: list[Problem]
    pools: dict[str, list[Variant]]
    cells: list[Cell]
    issued_to: str = ""  # set where the notebook is one student's own
    # Exam copies differ in their problems, so the gradebook has a row for each question, not for each part.
    questions: dict[str, str] = field(default_factory=dict)  # each problem's row, such as Q1

    def row(self, problem: str, part: str) -> str:
        return self.questions.get(problem) or f"{problem}-{part}"

    @cached_property
    def labels(self) -> dict[str, str]:
        """What students call each row of the gradebook, with its title."""
        if self.questions:
            return {self.questions[each.id]: f"{each.id}. {each.title}" for each in self.problems}
        return {
            each.row_of(part): f"{each.number_of(part)} {part.title}"
            for each in self.problems
            for part in each.parts
        }

    @cached_property
    def pool_digests(self) -> dict[str, str]:
        """A digest of each pool. Notebooks carry them, so that one from another build is recognised."""
        return {
            id: sha256("".join(map(identity, pool)).encode()).hexdigest()[:12]
            for id, pool in self.pools.items()
        }

    def indexes(self, student: str) -> dict[str, int]:
        return {id: variant_index(student, id, len(pool)) for id, pool in self.pools.items()}

    def variants(self, student: str) -> dict[str, Variant]:
        return {id: self.pools[id][index] for id, index in self.indexes(student).items()}


def answer_marker(number: str) -> str:
    """The first line of an answer cell. It says whose cell this is even after an editor strips the ids."""
    return f"# Answer {number}"


def numbers_name(problem: str) -> str:
    return f"my_{problem}"


def answer_forms(problems: Sequence[Problem]) -> dict[str, tuple[Any, ...]]:
    """How the notebook's self-checks are to read each short answer."""
    return {blank.name: blank.form for problem in problems for blank in problem.short_blanks}
