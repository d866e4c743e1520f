"""An exam's practice page. It gives away nothing that is marked anywhere else."""

from pathlib import Path

from autograder.bank.drawing import draw_pool
from autograder.bank.problem import Part
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.exams.copies import Exam
from autograder.files.writing import PUBLIC, write_file
from autograder.render.practice import practice_page
from autograder.render.quiz import QuizQuestion, quiz_questions

POOL_SIZE = 20
ENOUGH_TO_TELL = 40  # variants, to see whether an answer varies


def write_practice(exam: Exam, pool_size: int | None = None) -> Path:
    listed = exam.settings.practice
    pools: dict[str, list[QuizQuestion]] = {}
    for place, id in enumerate(listed or [id for group in exam.groups for id in group.problems]):
        if id not in exam.problems:
            with exam.course.setting(exam.name, "practice", place):
                exam.course.problem_id(id)
        if pool := _pool(exam, id, pool_size or POOL_SIZE):
            pools[pool[0].problem.id] = pool
        elif listed:
            raise exam.course.settings_file.refusal(
                f"Problem {id} has no numbers or choices whose answers vary, so practice would give it away. "
                f"Take it out of `practice` for the exam {exam.name}.",
                *("exams", exam.name, "practice", place),
            )
    if not pools:
        raise UatError(
            f"No part of {exam.name} has numbers or choices whose answers vary, so practice would give it "
            'away. List other problems in course.toml, like practice = ["A", "B"].'
        )
    path = exam.folder / "practice.html"
    write_file(path, practice_page(exam.title, list(pools.values())), PUBLIC)
    return path


def _pool(exam: Exam, id: str, size: int) -> list[QuizQuestion]:
    frozen = exam.problems.get(id)
    problem = frozen.problem if frozen else exam.course.problem(id, exam.settings.parts, {}, exam.name)
    pool = draw_pool(problem, exam.course.seed("practice", exam.name), max(size, ENOUGH_TO_TELL), "practice")
    parts = [part.name for part in problem.parts if _suits_practice(part, pool)]
    return quiz_questions(problem.only(dict.fromkeys(parts)), pool[:size]) if parts else []


def _suits_practice(part: Part, pool: list[Variant]) -> bool:
    """One fixed answer rules the whole part out, since the worked solution would explain it."""
    return part.suits_paper and all(any(box.varies(pool) for box in blank.boxes) for blank in part.blanks)
