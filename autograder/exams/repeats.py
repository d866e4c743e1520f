"""Finding the questions of a new exam that students have already answered in their homework."""

from contextlib import suppress

from autograder.bank.blanks.base import Medium
from autograder.bank.drawing import draw_pool
from autograder.errors import UatError
from autograder.exams.copies import Exam

ENOUGH_TO_TELL = 40  # variants, to see whether an answer varies


def repeat_notes(exam: Exam, medium: Medium) -> list[str]:
    """A note on the parts that a homework sets too, and whose answers are the same whatever the numbers."""
    in_homework: set[str] = set()
    for name in exam.course.settings.assignments:
        with suppress(UatError):  # a homework that is half edited must not stop an exam
            in_homework |= {each.row_of(part) for each in exam.course.problems(name) for part in each.parts}
    repeated, can_replace = [], False
    for group in exam.groups:
        for id in group.problems:
            problem = exam.problem(id, group.points, medium)
            pool = draw_pool(problem, "repeats", ENOUGH_TO_TELL)
            replaced = {part.instead_of for part in problem.folder.module.problem.exam_parts}
            for part in problem.parts:
                is_fixed = (part.boxes or part.is_essay) and not any(box.varies(pool) for box in part.boxes)
                if is_fixed and problem.row_of(part) in in_homework:
                    repeated.append(f"{id}.{part.name}")
                    can_replace |= part.name in replaced
    if not repeated:
        return []
    remedy = "set `exam_parts = true` or choose `parts`" if can_replace else "choose `parts`"
    return [
        f"{exam.name} repeats questions of the homework, with the same answers: {', '.join(repeated)}. To "
        f"avoid that, {remedy} in course.toml, and build with --redraw."
    ]
