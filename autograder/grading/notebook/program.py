"""A rebuilt submission: its statements in the order that they run, and how they depend on each other."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from autograder.bank.results import Work
from autograder.grading.notebook.saved_outputs import CellRun
from autograder.grading.notebook.statements import Statement

StepKind = Literal["code", "prose", "numbers", "self-check", "picture"]


@dataclass(frozen=True, eq=False)
class Step:
    """One statement. Code in prose is run only for an answer that no code cell gives."""

    index: int  # in the program's steps
    kind: StepKind
    statement: Statement
    problem: str
    part: str
    work: int | None = None  # its cell, among the program's work
    saved: CellRun = field(default_factory=CellRun)
    is_closing: bool = False  # it stands after the last problem has ended


@dataclass
class Program:
    steps: list[Step] = field(default_factory=list)
    work: list[Work] = field(default_factory=list)
    essays: dict[str, str] = field(default_factory=dict)  # by the essay cell's id
    answered: set[str] = field(default_factory=set)
    rivalled: set[str] = field(default_factory=set)  # answers that may be corrected outside their problem
    self_checks: dict[str, Statement] = field(default_factory=dict)  # by function
    flags: list[str] = field(default_factory=list)

    def index_of_self_check(self, function: str) -> int:
        """Where the function's self-check stands among the steps, or 0 if it is not among them."""
        statement = self.self_checks.get(function)
        return next((step.index for step in self.steps if step.statement is statement), 0)


class Dependencies:
    """An index of the steps that set or change each name. It ignores their order, so it may list too many."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self.setters: dict[str, list[Step]] = defaultdict(list)
        self.changers: dict[str, list[Step]] = defaultdict(list)
        for step in steps:
            self.add(step)

    def add(self, step: Step) -> None:
        for name in step.statement.binds:
            self.setters[name].append(step)
        for name in step.statement.changes:
            self.changers[name].append(step)

    def behind(self, names: Iterable[str], with_changes: bool = False) -> tuple[list[Step], set[str]]:
        """The steps that set these names or anything that they rely on, and all the names met on the way."""
        seen = set(names)
        steps: set[Step] = set()
        waiting = list(seen)
        while waiting:
            name = waiting.pop()
            setters = self.setters.get(name, [])
            is_own_object = any(not step.statement.packages for step in setters)
            changers = self.changers.get(name, []) if with_changes and is_own_object else []
            for step in {*setters, *changers} - steps:
                steps.add(step)
                waiting += step.statement.needs - seen
                seen |= step.statement.needs
        return sorted(steps, key=lambda step: step.index), seen

    def has_side_effects(self, function: str) -> bool:
        """Whether calling it may change what later code sees."""
        return any(step.statement.changes for step in self.behind([function])[0])
