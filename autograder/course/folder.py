"""A course folder: its settings, its problems, its secret, and where everything lives."""

import hmac
import os
import secrets
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from autograder.bank.finding import Bank
from autograder.bank.problem import Problem
from autograder.course.ordinary import ADVICE, nbgrader_names
from autograder.course.permissions import protect, remedy
from autograder.course.settings import Schedule, settings_in
from autograder.course.settings_file import SettingsFile
from autograder.errors import UatError, nearest
from autograder.files.writing import make_folder, write_file


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.settings_file = SettingsFile(self.root / "course.toml")
        self.settings = settings_in(self.settings_file)
        self.bank = Bank(self.root / "problems")
        self.private = self.root / ".uat"
        self.last_change = self.private / ".last-change.lock"  # its time tells the server to look again
        self.gradebook_path = self.root / "gradebook.db"

    @classmethod
    def here(cls) -> "Course":
        """The course that the working folder is in."""
        if not (root := course_root()):
            raise UatError("This is not a course folder: it has no course.toml. Run `uat init DIR` for one.")
        if not os.access(settings := root / "course.toml", os.R_OK):
            raise UatError(
                "This course is closed to your account. Its staff are the Unix group that its folder is "
                f"shared with (`chgrp`, then `chmod g+ws`). {remedy(settings.stat().st_uid)}"
            )
        protect(root)
        return cls(root)

    @property
    def names(self) -> list[str]:
        """The names of the assignments, then those of the exams."""
        return [*self.settings.assignments, *self.settings.exams]

    @cached_property
    def ordinary_names(self) -> list[str]:
        """The names of the course's other nbgrader assignments."""
        return [name for name in nbgrader_names(self.root) if name not in self.names]

    @property
    def all_names(self) -> list[str]:
        return [*self.names, *self.ordinary_names]

    def name(self, typed: str) -> str:
        """The name of one of our assignments or exams."""
        if (name := self.any_name(typed)) not in self.names:
            raise UatError(ADVICE.format(name=name))
        return name

    def any_name(self, typed: str) -> str:
        """The name of an assignment of either kind, or of an exam."""
        typed = typed.rstrip("/")
        known = self.names if typed in self.names else self.all_names
        return spelled(typed, known, "course.toml has no assignment or exam")

    def exam_name(self, typed: str) -> str:
        return spelled(typed, list(self.settings.exams), "course.toml has no exam")

    def schedule(self, name: str) -> Schedule | None:
        """None for an ordinary assignment that has no table in course.toml."""
        ordinary = {key.casefold(): table for key, table in self.settings.nbgrader.items()}
        ours = self.settings.assignments.get(name) or self.settings.exams.get(name)
        return ours or ordinary.get(name.casefold())

    def title(self, name: str) -> str:
        return (self.schedule(name) or Schedule()).title or name.capitalize()

    def problem_id(self, typed: str) -> str:
        return spelled(typed, list(self.bank.paths), "There is no problem")

    def setting(self, name: str, *keys: str | int) -> AbstractContextManager[None]:
        """A refusal inside the `with` block shows the line of this key in an assignment's or exam's table."""
        return self.settings_file.using(*self.settings.place(name), *keys)

    def problem(
        self,
        typed: str,
        parts: Mapping[str, Sequence[str]],
        points: Mapping[str, Mapping[str, float]],
        assignment: str = "",
    ) -> Problem:
        """A problem with the parts and points that course.toml gives it in this assignment."""
        problem = self.bank[self.problem_id(typed)]
        known = usual = [part.name for part in problem.parts]
        if exam := self.settings.exams.get(assignment):
            known = [part.name for part in problem.with_exam_parts().parts]
            replaced = [part.instead_of for part in problem.exam_parts]
            usual = [name for name in known if name not in replaced] if exam.exam_parts else usual

        def part(name: str, *keys: str | int) -> str:
            with self.setting(assignment, *keys):
                return spelled(name, known, f"Problem {problem.id} has no part")

        def own(table: Mapping[str, object]) -> str:
            return next((id for id in table if id.casefold() == problem.id.casefold()), "")

        listed = enumerate(parts.get(own(parts), usual))
        worth: dict[str, float | None] = {part(name, "parts", own(parts), at): None for at, name in listed}
        for name, value in points.get(own(points), {}).items():
            with self.setting(assignment, "points", own(points), name):
                if (chosen := part(name, "points", own(points), name)) not in worth:
                    raise UatError(
                        f"course.toml gives points to {problem.id}.{name}, but `parts` leaves it out."
                    )
            worth[chosen] = value
        with self.setting(assignment, "parts", own(parts)):
            if not worth:
                raise UatError(f"course.toml lists no parts for {problem.id}. Name some, or leave it out.")
            return problem.only(worth)

    def problems(self, assignment: str) -> list[Problem]:
        settings, problems = self.settings.assignments[assignment], []
        for place, typed in enumerate(settings.problems):
            with self.setting(assignment, "problems", place):
                id = self.problem_id(typed)
            problems.append(self.problem(id, settings.parts, settings.points, assignment))
            with self.setting(assignment, "problems", place):
                require_distinct_names(problems)
        for key, table in (("parts", settings.parts), ("points", settings.points)):
            for id in table:
                with self.setting(assignment, key, id):
                    spelled(id, [each.id for each in problems], f"The assignment {assignment} has no problem")
        return problems

    def folder(self, step: str, student: str, name: str) -> Path:
        """A student's folder under submitted/, autograded/ or feedback/."""
        return self.root / step / student / name

    def submitters(self, name: str) -> list[str]:
        submitted = f"{self.root}/submitted"  # a Path for each student would take most of the time
        ids = os.listdir(submitted) if self._has_folder(submitted) else []  # noqa: PTH208
        ids = [id for id in ids if self._has_folder(f"{submitted}/{id}")]
        return sorted(id for id in ids if self._has_folder(f"{submitted}/{id}/{name}") and id.isprintable())

    def _has_folder(self, path: str) -> bool:
        """One that cannot be opened is refused, since its student would otherwise count as missing."""
        is_folder = os.path.isdir(path)  # noqa: PTH112
        if is_folder and not os.access(path, os.R_OK | os.X_OK):
            where, owner = Path(path).relative_to(self.root), Path(path).stat().st_uid
            raise UatError(f"You cannot read the work in {where}. {remedy(owner)}")
        return is_folder

    def stray_folders(self, name: str) -> list[str]:
        """A sentence for each folder that was surely meant for this assignment, but is not graded."""
        return [
            f"{each.relative_to(self.root).as_posix()!a} is not graded. Name it submitted/<id>/{name}."
            for each in sorted((self.root / "submitted").glob("*/*"))
            if each.name.casefold().removesuffix(".ipynb") == name.casefold()
            and not (each.parent.name.isprintable() and each.with_name(name).is_dir())
        ]

    def seed(self, *purpose: str) -> str:
        """A seed for one purpose. It tells nothing about the secret or about other seeds."""
        return hmac.new(self._secret, "/".join(purpose).encode(), "sha256").hexdigest()

    @cached_property
    def _secret(self) -> bytes:
        path = self.private / "secret"
        if not path.exists():
            self._make_secret(path)
        if not (secret := path.read_bytes().strip()):
            raise UatError(f"The course's secret {path} is empty. Restore it from a backup.")
        return secret

    def _make_secret(self, path: Path) -> None:
        signs = [".uat/pools", "exams", *(f"autograded/*/{name}" for name in self.names)]
        if not self.settings.course.sample_seed:  # a sample's notebooks do not come from the secret
            signs += [f"source/{name}/{name}.ipynb" for name in self.names]
        with self.lock("secret"):
            if path.exists():
                return
            if any(any(self.root.glob(sign)) for sign in signs):
                raise UatError(
                    f"The course's secret {path} is missing, and numbers have been drawn from it. "
                    "Restore .uat/ from a backup or from the colleague who built the course. Git ignores it."
                )
            write_file(path, secrets.token_hex(32))

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Take the lock of this name for a `with` block, after waiting for any colleague who has it."""
        lock = self.lock_file(name)
        try:
            lock.acquire(timeout=1)  # the server holds it for moments at a time
        except Timeout:
            print(f"Someone else is working on {name}. Waiting for them to finish…", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            with suppress(OSError):  # a full disk must not hide how the work itself ended
                write_file(self.last_change, "")
            lock.release()

    def lock_file(self, name: str) -> BaseFileLock:
        make_folder(self.private)
        return FileLock(self.private / f"{name}.lock", mode=0o660, thread_local=False)


def course_root() -> Path | None:
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((folder for folder in folders if (folder / "course.toml").exists()), None)


def spelled(typed: str, known: Sequence[str], complaint: str) -> str:
    """The known name that was meant, whatever its letter case."""
    if typed in known:
        return typed
    matches = [name for name in known if name.casefold() == typed.strip().casefold()]
    if len(matches) == 1:
        return matches[0]
    raise UatError(f"{complaint} '{typed}'. {nearest(typed, list(known))}")


def require_distinct_names(problems: Sequence[Problem]) -> None:
    """Refuse two blanks of one name, since the problems in a notebook share their variables."""
    owners: dict[str, str] = {}
    for problem in problems:
        for blank in problem.blanks:
            if owners.get(blank.name) == problem.id:
                raise UatError(f"course.toml lists the problem {problem.id} twice. Keep one.")
            if blank.name in owners:
                raise UatError(
                    f"Problems {owners[blank.name]} and {problem.id} both ask for {blank.name}. Rename one."
                )
            owners[blank.name] = problem.id
