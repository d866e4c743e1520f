"""An exam as an LMS quiz. Its variants are drawn once and stored in exams/NAME/quiz.json."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from autograder.bank.drawing import identity, require_same_options, variants
from autograder.bank.variant import Pools
from autograder.exams.copies import Exam
from autograder.files.writing import write_file, zipped
from autograder.render.canvas import canvas_files
from autograder.render.moodle import moodle_xml
from autograder.render.quiz import Slot, quiz_questions

POOL_SIZE = 30


def write_moodle(exam: Exam, pool_size: int | None = None) -> Path:
    path = exam.folder / f"{exam.name}-moodle.xml"
    write_file(path, moodle_xml(exam.name, list(_slots(exam, pool_size))))
    exam.save()
    return path


def write_canvas(exam: Exam, pool_size: int | None = None) -> Path:
    # Canvas knows a second import of one quiz by its identifiers.
    ident = "uat" + exam.course.seed("canvas", exam.name, str(exam.redraws))[:16]
    settings, slots = exam.settings, list(_slots(exam, pool_size))
    path = exam.folder / f"{exam.name}-canvas.zip"
    write_file(path, zipped(canvas_files(ident, exam.title, settings.instructions, settings.minutes, slots)))
    exam.save()
    return path


def _slots(exam: Exam, pool_size: int | None) -> Iterator[Slot]:
    """An LMS could draw one problem twice from a shared pool, so `pick = k` deals the problems into k."""
    pools, rows = _issued_pools(exam, pool_size), iter(exam.rows)
    for group in exam.groups:
        for first in range(group.pick):
            problems = [exam.problem(id, group.points, "quiz") for id in group.problems[first :: group.pick]]
            yield Slot(next(rows), group.points, [quiz_questions(each, pools[each.id]) for each in problems])


def _issued_pools(exam: Exam, pool_size: int | None) -> Pools:
    """The stored variants, then new ones up to the size. With no size, the last build's holds."""
    seed, pools = exam.course.seed("quiz", exam.name, str(exam.redraws)), exam.record.quiz_pools()
    size = pool_size or exam.record.read_quiz().get("size", POOL_SIZE)
    for group in exam.groups:
        for id in group.problems:
            problem, pool = exam.problem(id, group.points, "quiz"), pools.setdefault(id, [])
            known = set(map(identity, pool))
            fresh = (each for each in variants(problem, seed, "exam") if identity(each) not in known)
            pool += islice(fresh, max(size - len(pool), 0))
            require_same_options(problem, pool[0])
    exam.record.write_quiz(size, pools)
    return {id: pool[:size] for id, pool in pools.items()}
