"""`uat check --deep`: does any changed solution pass marking, and then fail on 100 times as many inputs?"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import chain
from pathlib import Path
from random import Random
from textwrap import shorten
from typing import Literal

from autograder.authoring.local import LocalFunction, with_checks
from autograder.authoring.mutation import Mutant, mutants
from autograder.authoring.workers import WorkerDied, Workers
from autograder.bank.drawing import draw_pool
from autograder.bank.folder import cause_in_folder, load_problem
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.course.processes import environment_for_processes
from autograder.course.progress import SILENT, Progress
from autograder.grading.checks.calls import Unfinished
from autograder.grading.checks.python_text import call_text
from autograder.grading.checks.runner import CheckRunner

BATCH = 12  # changes for each task of a worker
SLOWDOWN = 20  # a change that makes a call this much slower is taken for an endless loop
LEAST_SECONDS = 0.5
LONGEST_CALL = 600  # characters

# A change is caught by marking, or passes the deep run too and is harmless, or is wrong and survives.
Fate = Literal["caught", "harmless", "survived"]


@dataclass(frozen=True)
class Solution:
    """One right way to write a function, as a worker is sent it."""

    path: Path  # of its problem
    function: str
    title: str
    source: str
    seed: str


@dataclass(frozen=True)
class Change:
    solution: Solution
    mutant: Mutant
    seconds: float  # for each call in marking

    def fault(self, effect: str) -> str:
        return f"{self.solution.title} of {self.solution.function} {effect} if {self.mutant.change}."


@dataclass(frozen=True)
class Failure:
    outcome: str  # wrong, undecided, or error if the check itself failed
    text: str  # the call and the reason, each on a line of its own


@dataclass
class DeepFindings:
    fates: Counter[Fate] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        others = (
            f" The other {self.fates['harmless']} pass the deep run too." if self.fates["harmless"] else ""
        )
        return f"of {self.fates.total()} changed solutions, marking catches {self.fates['caught']}.{others}"


def check_deeply(
    problem: Problem,
    seed: str,
    jobs: int,
    functions: Sequence[str] = (),
    most_changes: int | None = None,
    progress: Progress = SILENT,
) -> DeepFindings:
    """Try the named functions or all. With `most_changes`, try only so many changes of each, at random."""
    solutions = [each for each in _solutions(problem, seed) if each.function in functions or not functions]
    findings, rng = DeepFindings(), Random(seed)
    changes: dict[str, list[Change]] = defaultdict(list)
    with environment_for_processes(), closing(Workers(jobs)) as workers, ThreadPoolExecutor(jobs) as threads:
        preparing = threads.map(partial(_prepared, workers, not most_changes), solutions)
        prepared = progress.track(preparing, len(solutions), "Solutions")
        for solution, (fault, own) in zip(solutions, prepared, strict=True):
            if fault:
                findings.faults.append(f"{solution.title} of {solution.function} {fault}")
            changes[solution.function] += own
        chosen = []
        for own in changes.values():
            chosen += rng.sample(own, most_changes) if most_changes and most_changes < len(own) else own
        batches = [chosen[start : start + BATCH] for start in range(0, len(chosen), BATCH)]
        tried = chain.from_iterable(threads.map(partial(_fates, workers), batches))
        for fate, fault in progress.track(tried, len(chosen), f"Changes to {problem.id}"):
            findings.fates[fate] += 1
            findings.faults += [fault] if fault else []
    return findings


def _prepared(workers: Workers, deep: bool, solution: Solution) -> tuple[str, list[Change]]:
    try:
        return workers.run(_prepare, solution, deep)
    except WorkerDied:
        return "hangs or crashes Python.", []


def _fates(workers: Workers, batch: list[Change]) -> list[tuple[Fate, str]]:
    """If a worker dies, find the change that killed it, and whether marking's inputs are enough for that."""
    with suppress(WorkerDied):
        return workers.run(_try_all, batch, True)
    fates: list[tuple[Fate, str]] = []
    for change in batch:
        fate: tuple[Fate, str] = "caught", ""
        with suppress(WorkerDied):
            (fate,) = workers.run(_try_all, [change], False)
            if fate[0] == "harmless":
                fate = "survived", change.fault("passes marking but hangs or crashes in the deep run")
                (fate,) = workers.run(_try_all, [change], True)
        fates.append(fate)
    return fates


def _solutions(problem: Problem, seed: str) -> Iterator[Solution]:
    for code in problem.code_blanks:
        yield Solution(problem.folder.path, code.name, "the solution", code.solutions.reference, seed)
        for number, source in enumerate(code.solutions.also_right, 1):
            yield Solution(problem.folder.path, code.name, f"'also right' number {number}", source, seed)


def _prepare(solution: Solution, deep: bool) -> tuple[str, list[Change]]:
    """How the solution itself fails, or else its changes."""

    def work(runner: CheckRunner) -> tuple[str, list[Change]]:
        function = _function(solution, solution.source)
        if failure := _failure(runner, function, solution.seed, deep=False):
            return f"fails marking.{failure.text}", []
        changed = mutants(solution.function, solution.source, function.calls)
        if deep and (failure := _failure(runner, function, solution.seed, deep=True)):
            return f"fails the deep run.{failure.text}", []
        seconds = min(max(SLOWDOWN * function.slowest, LEAST_SECONDS), function.limit)
        return "", [Change(solution, each, seconds) for each in changed]

    return with_checks(work, exit_if_hung=True)


def _try_all(batch: list[Change], deep: bool) -> list[tuple[Fate, str]]:
    return with_checks(lambda runner: [_try(runner, each, deep) for each in batch], exit_if_hung=True)


def _try(runner: CheckRunner, change: Change, deep: bool) -> tuple[Fate, str]:
    """What becomes of a changed solution, and the fault that it shows, if any."""
    seed = change.solution.seed
    try:
        function = _function(change.solution, change.mutant.source)
    except Unfinished:
        return "caught", ""
    full_limit, function.limit = function.limit, change.seconds
    failure = _failure(runner, function, seed, deep=False)
    if failure and failure.outcome != "error":
        return "caught", ""
    if deep and not failure:
        function.limit = full_limit
        failure = _failure(runner, function, seed, deep=True)
    if not failure or failure.outcome == "undecided":
        return "harmless", ""
    effect = "makes a check raise an error" if failure.outcome == "error" else "is wrong but passes marking"
    return "survived", change.fault(effect) + failure.text


def _failure(runner: CheckRunner, function: LocalFunction, seed: str, deep: bool) -> Failure | None:
    try:
        if not (verdict := runner.first_failure(function, seed, deep)):
            return None
        outcome, reason = verdict.outcome, f'{verdict.reason} ("{verdict.line}")'
    except RuntimeError as fault:  # in the check itself
        outcome, reason = "error", str(fault)
    except Exception as fault:
        return Failure("error", f" Its inputs fail. {cause_in_folder(fault, function.problem.folder.path)}")
    call = call_text(function.name, function.calls[-1].args) if function.calls else ""
    return Failure(outcome, f"\n    {shorten(call, LONGEST_CALL, placeholder=' …')}\n    {reason}")


def _function(solution: Solution, source: str) -> LocalFunction:
    problem, variant = _loaded(solution.path, solution.seed)
    return LocalFunction.written(problem, variant, solution.function, source)


@cache
def _loaded(path: Path, seed: str) -> tuple[Problem, Variant]:
    problem = load_problem(path)
    return problem, draw_pool(problem, seed, 1)[0]
