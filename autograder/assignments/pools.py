"""An assignment's pools of variants. They are drawn once and stored, so that no edit can move a student."""

from collections.abc import Sequence
from pathlib import Path

from autograder.assignments.working_ahead import Call
from autograder.bank.address import ProblemAddress
from autograder.bank.drawing import draw_pool, identity, require_same_options
from autograder.bank.problem import Problem
from autograder.bank.variant import Pools, Variant, pools_from_json
from autograder.course.folder import Course
from autograder.files.writing import read_versioned, write_versioned

FORMAT = 1
SAMPLE_COMPARED = 20
SECONDS_PER_VARIANT = 0.0003


def stored_pools(course: Course, assignment: str) -> Pools:
    return pools_from_json(read_versioned(pools_path(course, assignment), FORMAT).get("problems", {}))


def pool_draws(course: Course, assignment: str, problems: Sequence[Problem], kept: Pools) -> list[Call]:
    """A call for each problem. It draws a new pool, or just enough to compare with the one that is kept."""
    secret_seed = course.seed("pool", assignment)
    seed, size = course.settings.course.sample_seed or secret_seed, course.settings.course.pool_size
    counts = {each: min(size, SAMPLE_COMPARED) if each.id in kept else size for each in problems}
    return [
        Call(_draw, (ProblemAddress.of(problem), seed, count), count * SECONDS_PER_VARIANT)
        for problem, count in counts.items()
    ]


def merged_pools(
    course: Course, problems: Sequence[Problem], kept: Pools, drawn: Sequence[list[Variant]]
) -> tuple[Pools, list[str]]:
    """The kept pools, with any new problem's added, and the problems that would now draw differently."""
    pools, changed = dict(kept), []
    for problem, fresh in zip(problems, drawn, strict=True):
        pool = pools.setdefault(problem.id, fresh)
        if problem.id in kept:
            is_same = list(map(identity, fresh)) == list(map(identity, pool[:SAMPLE_COMPARED]))
            if not is_same or len(pool) > course.settings.course.pool_size:
                changed.append(problem.id)
            require_same_options(problem, pool[0])
    return pools, changed


def _draw(problem: ProblemAddress, seed: str, size: int) -> list[Variant]:
    return draw_pool(problem.load(), seed, size, "homework")


def store_pools(course: Course, assignment: str, pools: Pools) -> None:
    write_versioned(pools_path(course, assignment), FORMAT, problems=pools)


def pools_path(course: Course, assignment: str) -> Path:
    return course.private / "pools" / f"{assignment}.json"
