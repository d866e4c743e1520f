"""An assignment's pools of variants. They are drawn once and stored, so that no edit can move a student."""

import json
from collections.abc import Sequence
from pathlib import Path

from autograder.bank.drawing import draw_pool, identity, require_same_options
from autograder.bank.problem import Problem
from autograder.bank.variant import Pools, Variant
from autograder.course.folder import Course
from autograder.files.writing import read_versioned, write_file

FORMAT = 1
SAMPLE_COMPARED = 20


def stored_pools(course: Course, assignment: str) -> Pools:
    path = _path(course, assignment)
    stored = read_versioned(path, FORMAT)["problems"] if path.exists() else {}
    return {id: [Variant(**numbers) for numbers in pool] for id, pool in stored.items()}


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
    problems = {id: list(map(vars, pool)) for id, pool in pools.items()}
    write_file(_path(course, assignment), json.dumps({"format": FORMAT, "problems": problems}))


def _path(course: Course, assignment: str) -> Path:
    return course.private / "pools" / f"{assignment}.json"
