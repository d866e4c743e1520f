"""An assignment's pools of variants. They are drawn once and stored, so that no edit can move a student."""

from collections.abc import Sequence
from pathlib import Path

from autograder.bank.drawing import draw_pool, identity, require_same_options
from autograder.bank.problem import Problem
from autograder.bank.variant import Pools, pools_from_json
from autograder.course.folder import Course
from autograder.files.writing import read_versioned, write_versioned

FORMAT = 1
SAMPLE_COMPARED = 20


def stored_pools(course: Course, assignment: str) -> Pools:
    return pools_from_json(read_versioned(_path(course, assignment), FORMAT).get("problems", {}))


def draw_pools(
    course: Course, assignment: str, problems: Sequence[Problem], redraw: bool
) -> tuple[Pools, list[str]]:
    """The stored pools, with any new problem's drawn, and the problems that would now draw differently."""
    secret_seed = course.seed("pool", assignment)
    seed, size = course.settings.course.sample_seed or secret_seed, course.settings.course.pool_size
    pools = {} if redraw else stored_pools(course, assignment)
    changed = []
    for problem in problems:
        if problem.id not in pools:
            pools[problem.id] = draw_pool(problem, seed, size, "homework")
            continue
        kept = pools[problem.id]
        fresh = draw_pool(problem, seed, min(size, SAMPLE_COMPARED), "homework")
        if list(map(identity, fresh)) != list(map(identity, kept[:SAMPLE_COMPARED])) or len(kept) > size:
            changed.append(problem.id)
        require_same_options(problem, kept[0])
    return pools, changed


def store_pools(course: Course, assignment: str, pools: Pools) -> None:
    write_versioned(_path(course, assignment), FORMAT, problems=pools)


def _path(course: Course, assignment: str) -> Path:
    return course.private / "pools" / f"{assignment}.json"
