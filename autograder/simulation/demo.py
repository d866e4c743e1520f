"""The demo: the real commands, one after another, on a simulated class that uses the real exchange."""

import contextlib
import os
import re
import shlex
import shutil
import sysconfig
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from autograder.assignments.lookup import built_handout
from autograder.assignments.sign_in_links import link_for
from autograder.course.folder import Course
from autograder.course.progress import Progress
from autograder.course.scaffold import new_course
from autograder.errors import UatError
from autograder.exams.scans.extra import require_scan_libraries
from autograder.files.writing import write_file
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.gradebook.links import Person
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus, Status
from autograder.integrations.nbgrader.app import use_exchange
from autograder.render.notebook import notebook_text
from autograder.simulation.students import KINDS, Habits, simulated_notebook

MARKER = ".uat-demo"
MOST_LISTED = 30


class Demo:
    def __init__(self, root: Path, size: int) -> None:
        self._path = os.environ.get("PATH", "")  # loading nbgrader's config adds to it
        self.course = _course_due_now(root)
        self.habits = {f"sim{number + 1:03}": KINDS[number % len(KINDS)] for number in range(size)}
        with Gradebook(self.course, create=True) as gradebook:
            gradebook.save_students(
                EnrolledStudent(id, "Simulated", f"Student {id[3:]}") for id in self.habits
            )

    def run(self, uat: Callable[..., None], handed_in: Callable[[str], None], progress: Progress) -> None:
        """`uat` runs a command, and `handed_in` is told when the class has submitted an assignment."""
        with contextlib.chdir(self.course.root):
            uat("build")
            for name in self.course.settings.assignments:
                uat("release", name)
                _hand_in(self.course, name, self.habits, progress)
                handed_in(name)
                for command in ("collect", "grade", "return", "report"):
                    uat(command, name)
            uat("export", "--out", "grades.csv")
            uat("exam", "build", "midterm")

    def sit_exam(self, uat: Callable[..., None], say: Callable[[str], None], progress: Progress) -> None:
        try:
            require_scan_libraries()
        except UatError as lack:
            say(f"The exam is not scanned. {lack}")
            return
        from autograder.simulation.demo_exam import sit_exam

        with contextlib.chdir(self.course.root):
            sit_exam(self.course, "midterm", uat, say, progress)

    @property
    def serve_command(self) -> str:
        """`make demo` leaves `uat` off the PATH."""
        program = (
            "uat" if shutil.which("uat", path=self._path) else Path(sysconfig.get_path("scripts"), "uat")
        )
        return f"cd {shlex.quote(os.path.relpath(self.course.root))} && {shlex.quote(str(program))} serve"

    def links(self) -> dict[str, str]:
        student = list(self.habits)[:3][-1]
        people = {"staff": Person("ta1", is_staff=True), f"the student {student}": Person(student)}
        with Gradebook(self.course) as gradebook:
            return {who: link_for(gradebook, person) for who, person in people.items()}

    def marks(self) -> Iterator[list[str]]:
        """A table with a row of headings, and a row for each of the first students."""
        names = self.course.settings.assignments
        yield ["student", "simulated as", *names]
        with Gradebook(self.course) as gradebook:
            classes = [ClassStatus(Records(gradebook, name)) for name in names]
            for student, own in list(self.habits.items())[:MOST_LISTED]:
                yield [student, own.description, *(_out_of(each.of(student)) for each in classes)]


def _course_due_now(root: Path) -> Course:
    """An earlier demo in that folder is replaced."""
    if (root / MARKER).exists():
        shutil.rmtree(root)
    elif root.exists() and any(root.iterdir()):
        raise UatError(f"{root} already holds files. Name a new or empty folder for the demo.")
    write_file(root / MARKER, "`uat demo` replaces a folder that holds this file.\n")
    new_course(root)
    due = f'due = "{datetime.now(UTC) + timedelta(hours=6):%Y-%m-%d %H:%M}"'
    settings = (root / "course.toml").read_text("utf-8")
    settings = re.sub(r"(?m)^# timezone.*", 'timezone = "UTC"\nexchange = "exchange"', settings)
    settings = re.sub(r"(?m)^problems = .*", rf"\g<0>\n{due}\ntries = 3", settings)
    write_file(root / "course.toml", settings.replace("percent_per_day = 0 ", "percent_per_day = 10"))
    return Course(root)


def _hand_in(course: Course, name: str, habits: dict[str, Habits], progress: Progress) -> None:
    """Each simulated student fetches the assignment, answers it and submits it."""
    handout = built_handout(course, name)
    for student, own in progress.track(habits.items(), len(habits), "Simulating"):
        home = {"assignment_dir": str(course.root / "students" / student)}
        home["cache"] = f"{home['assignment_dir']}/.cache"
        use_exchange(course, "FetchAssignment", name, student, **home)
        notebook = notebook_text(simulated_notebook(handout, student, own))
        write_file(Path(home["assignment_dir"], name, f"{name}.ipynb"), notebook)
        sent = f"{datetime.now(UTC) + timedelta(hours=own.hours_late):%Y-%m-%d %H:%M:%S.%f} UTC"
        use_exchange(course, "Submit", name, student, timestamp_format=sent, **home)


def _out_of(status: Status) -> str:
    return f"{round(status.marks.total, 1):g} / {status.max_score:g}{'*' if status.marks.waiting else ' '}"
