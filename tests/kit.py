"""What the tests share: a course folder to run commands in."""

import atexit
import contextlib
import json
import os
import shutil
import subprocess
import sysconfig
from functools import cache
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from nbgrader_process import run_nbgrader

from autograder.assignments import building
from autograder.assignments.lookup import Handouts
from autograder.cli import main
from autograder.course.folder import Course
from autograder.course.scaffold import new_course
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.gradebook.records import Records
from autograder.grading.workers.pool import Worker, grade_all
from autograder.render.notebook import notebook_text, solved
from autograder.simulation.students import KINDS, simulated_notebook

ROOT = Path(__file__).parents[1]
SCRIPTS = Path(sysconfig.get_path("scripts"))
PYTHONPATH = os.environ.get("PYTHONPATH")

SMALL = """
[course]
pool_size = 20
timezone = "America/New_York"
exchange = "exchange"

[assignments.hw]
problems = ["A"]
"""


GRADE_ROWS = """
SELECT s.student_id, c.name, g.auto_score, p.max_score, g.needs_manual_grade FROM grade g
JOIN base_cell c ON c.id = g.cell_id JOIN grade_cells p ON p.id = c.id
JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment s ON s.id = n.assignment_id
ORDER BY 1, 2"""


@cache
def shared_worker():
    worker = Worker()
    atexit.register(worker.close)
    return worker


def grade_without_starting_up(tasks, jobs, **more):
    if jobs > 1 or os.environ.get("PYTHONPATH") != PYTHONPATH:  # a test may give workers other modules
        return grade_all(tasks, jobs, **more)
    return ((tag, shared_worker().grade(spec, job)) for tag, spec, job in tasks)


# Many tests build the same problems, whose figures take most of a small build's time.
building.lessons_of = cache(building.lessons_of)


class CourseFixture:
    """A course folder, as its staff use it."""

    def __init__(self, root):
        self.root = root

    @classmethod
    def new(cls, root, settings=SMALL):
        new_course(root)
        (root / "course.toml").write_text(settings)
        (root / ".uat/secret").write_text("a fixed secret, so that tests repeat")
        return cls(root)

    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        return CourseFixture(root)

    @property
    def loaded(self):
        return Course(self.root)

    def uat(self, *words, ok=True):
        """Run the command in this process, which saves importing nbgrader again. Returns its output.

        Grading uses one worker that all tests share, unless `--jobs` asks for several.
        """
        with (
            contextlib.chdir(self.root),
            mock.patch("autograder.assignments.class_grading.grade_all", grade_without_starting_up),
            mock.patch("autograder.authoring.validate.grade_all", grade_without_starting_up),
        ):
            one_job = {command: {"jobs": 1} for command in ("build", "grade")}
            result = CliRunner().invoke(
                main, list(map(str, words)), catch_exceptions=False, default_map=one_job
            )
        assert (result.exit_code == 0) == ok, result.output
        return result.stdout if "--json" in words else result.output

    def run(self, program, *words, ok=True, cwd=None, env=None):
        """Run `uat` or `nbgrader` as a process of its own. Returns its output."""
        words, cwd, env = list(map(str, words)), cwd or self.root, os.environ | (env or {})
        if program == "nbgrader":
            status, output = run_nbgrader(words, cwd, env)
        else:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            done = subprocess.run([SCRIPTS / program, *words], cwd=cwd, env=env, text=True, **pipes)
            status, output = done.returncode, done.stdout
        assert ok is None or (status == 0) == ok, output
        return output

    def edit(self, path, old, new):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new))

    def enrol(self, *students):
        with Gradebook(self.loaded, create=True) as gradebook:
            gradebook.save_students(
                EnrolledStudent(each) if isinstance(each, str) else each for each in students
            )

    def handout(self, name="hw", student=""):
        with Gradebook(self.loaded) as gradebook:
            records = Records(gradebook, name)
            return Handouts(records).given_to(student, records.record(student), as_notebook=True).handout

    def solved(self, student, name="hw"):
        return solved(self.handout(name, student), student)

    def submit(self, student, notebook, name="hw", file=None, sent=None):
        """Put a notebook (JSON, text or bytes) in submitted/."""
        folder = self.root / "submitted" / student / name
        path = folder / (file or f"{name}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        content = notebook_text(notebook) if isinstance(notebook, dict) else notebook
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if sent:
            (folder / "timestamp.txt").write_text(sent)
        return path

    def status(self, name="hw"):
        return {row["student"]: row for row in json.loads(self.uat("status", name, "--json"))}

    def result(self, student, name="hw"):
        with Gradebook(self.loaded) as gradebook:
            return Records(gradebook, name).record(student).result

    def feedback(self, student, name="hw"):
        return (self.root / "feedback" / student / name / f"{name}.html").read_text()

    def simulate(self, size, name="hw"):
        handout = self.handout(name)
        for number in range(size):
            student = f"sim{number}"
            self.submit(student, simulated_notebook(handout, student, KINDS[number % len(KINDS)]), name)

    def rows(self):
        """Student, row, automatic score, maximum, and whether it needs a person."""
        return self.sql(GRADE_ROWS)

    def sql(self, statement, *values):
        with Gradebook(self.loaded) as gradebook:
            return list(map(tuple, gradebook.sql(statement, *values)))


def issue(exam, students, anonymous=0):
    """Draw and store an exam's copies, without writing their papers."""
    copies = exam.draw(students, anonymous)
    exam.register()
    return copies
