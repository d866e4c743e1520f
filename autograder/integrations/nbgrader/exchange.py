"""nbgrader's file exchange, made safe for a machine that students and several staff share."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from nbgrader.exchange import default
from nbgrader.utils import notebook_hash

from autograder.assignments.batch import Batch
from autograder.assignments.outputs import submitted_names
from autograder.course.accounts import account_name
from autograder.course.folder import Course
from autograder.course.permissions import Permissions
from autograder.files.archives import file_entry
from autograder.files.writing import write_file
from autograder.gradebook.database import Gradebook
from autograder.gradebook.opening import records_of
from autograder.gradebook.ordinary.layout import right_names
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.ordinary.status import statuses
from autograder.gradebook.receipts import RECEIPTS
from autograder.gradebook.returns import Returns
from autograder.gradebook.status import ClassStatus, Status
from autograder.integrations.nbgrader.tracking import is_tracked


class StaffStep(default.Exchange):
    """nbgrader lets only the account that made the exchange use it. Here any of the staff may."""

    @cached_property
    def course(self) -> Course:
        return Course(Path(self.coursedir.root))

    @cached_property
    def permissions(self) -> Permissions:
        return Permissions(Path(self.coursedir.root).resolve())

    @cached_property
    def notes(self) -> list[str]:
        """The warnings that `uat` passes on."""
        return []

    @property
    def course_folder(self) -> Path:
        return Path(self.root, self.coursedir.course_id)

    def note(self, text: str) -> None:
        self.notes.append(text)
        self.log.warning("%s", text)

    def ensure_root(self) -> None:
        if not self.coursedir.course_id:
            self.fail("No course id specified. Re-run with --course flag.")
        try:
            self.permissions.prepare_exchange(Path(self.root), self.coursedir.course_id)
        except OSError as error:
            self.fail(f"The exchange cannot be set up ({error}). Set `exchange` in course.toml.")
        if not self.permissions.is_staffs(self.course_folder):
            owner = account_name(self.course_folder.lstat().st_uid)
            self.fail(
                f"{self.course_folder} belongs to {owner}, who is not on this course's staff. "
                "Give the course another id."
            )

    def ensure_directory(self, path: str, mode: int) -> None:
        if self.coursedir.groupshared:  # the site looks after the exchange, and `ensure_root` has not run
            super().ensure_directory(path, mode)


class List(StaffStep, default.ExchangeList):
    def ensure_root(self) -> None:
        """The formgrader shows Release and Collect only if it can list the exchange, so make a new one."""
        if not Path(self.root).exists():
            super().ensure_root()


class Release(StaffStep, default.ExchangeReleaseAssignment):
    def copy_files(self) -> None:
        super().copy_files()
        if not self.coursedir.groupshared:
            self.ensure_root()  # for the modes of the new files
        self.permissions.open_way_to(Path(self.root))
        if self.coursedir.assignment_id in self.course.names:
            with Gradebook(self.course, create=True) as gradebook:
                gradebook.note_release(self.coursedir.assignment_id)


class Return(StaffStep, default.ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        name = self.coursedir.assignment_id
        if name not in self.course.names and not is_tracked(self.course, self.coursedir, name):
            self._release_all(self._pages())
            return
        with self.course.lock(name), Gradebook(self.course) as gradebook:
            class_status = statuses(records_of(gradebook, name))
            known = self._refreshed(class_status) if isinstance(class_status, ClassStatus) else {}
            pages, returns = list(self._pages()), Returns(class_status.records)
            of = {student: known.get(student) or class_status.of(student) for student, _ in pages}
            if waiting := {student: each for student, each in of.items() if returns.must_wait(each)}:
                self.note(returns.why_kept_back(list(waiting.values())))
            served = self._release_all((student, page) for student, page in pages if student not in waiting)
            with gradebook.transaction():
                for student in served:
                    returns.note(of[student])

    def _refreshed(self, class_status: ClassStatus) -> dict[str, Status]:
        """Bring the feedback of those who are asked for up to date, and return their statuses."""
        batch, pattern = Batch(class_status.records, class_status=class_status), self.coursedir.student_id
        refreshed = {id: batch.refresh(id) for id in class_status.ids if fnmatchcase(id, pattern or "*")}
        for id, status in refreshed.items():
            if status.state not in ("graded", "missing", "excused"):
                self.log.warning("%s is %s, so has no feedback.", id, status.state)
        return refreshed

    def _release_all(self, pages: Iterable[tuple[str, Path]]) -> set[str]:
        """Returns the students who got a page."""
        served = {student for student, page in pages if self._release(student, page)}
        if not served:
            self.fail(f"Nobody got feedback for {self.coursedir.assignment_id} through the exchange.")
        return served

    def _pages(self) -> Iterator[tuple[str, Path]]:
        """Each student and feedback page. nbgrader would take signs in the course's path for wildcards."""
        folders = self.coursedir
        name, excluded = re.escape(folders.assignment_id), folders.student_id_exclude.split(",")
        layout = folders.format_path(folders.feedback_directory, "(.*)", name, escape=True)
        for page in sorted(Path(folders.root).glob(f"{os.path.relpath(self.src_path, folders.root)}/*.html")):
            if (match := re.fullmatch(layout, str(page.parent))) and match[1] not in excluded:
                yield match[1], page

    def _release(self, student: str, page: Path) -> bool:
        """A student's nbgrader looks for feedback under the name of each notebook that they submitted."""
        name = self.coursedir.assignment_id
        receipts = [page.with_name(each).read_text() for each in RECEIPTS if page.with_name(each).exists()]
        if len(receipts) < len(RECEIPTS) or not all(receipts):
            self.log.warning("%s did not submit through the exchange, so cannot fetch feedback.", student)
            return False
        time, secret = receipts
        notebooks = {page.stem}
        if name in self.course.names:
            notebooks = submitted_names(self.course, student, name)
            # Staff may have renamed the collected notebook, which the student's copy knows nothing of.
            for upload in self._uploads.get(f"{student}+{name}+{time}", []):
                notebooks |= {path.stem for path in upload.glob("*.ipynb")}
        elif is_tracked(self.course, self.coursedir, name):
            notebooks |= self._own_names(page, self._uploads.get(f"{student}+{name}+{time}", []))
        if not notebooks:
            self.log.warning("%s submitted no loose notebook, so cannot fetch feedback.", student)
            return False
        self.log.info("Releasing feedback for student '%s' on assignment '%s'", student, name)
        for notebook in notebooks:
            path = Path(self.dest_path, f"{notebook_hash(secret=secret, notebook_id=notebook)}.html")
            write_file(path, page.read_bytes())
            path.chmod(0o644)
        return True

    def _own_names(self, page: Path, uploads: list[Path]) -> set[str]:
        """The name that the student gave this page's notebook, if they renamed it."""
        files = {path.name: file_entry(path, path.name) for each in uploads for path in each.glob("*.ipynb")}
        with Gradebook(self.course) as gradebook:
            records = OrdinaryRecords(gradebook, self.coursedir.assignment_id)
            names = right_names(records, {name: entry for name, entry in files.items() if not entry.fault})
        return {Path(own).stem for own, right in names.items() if right == f"{page.stem}.ipynb"}

    @cached_property
    def _uploads(self) -> dict[str, list[Path]]:
        """The folders in inbound/, by their names without the random ending."""
        uploads = defaultdict(list)
        for path in (self.course_folder / "inbound").glob("*"):
            uploads[path.name.rpartition("+")[0]].append(path)
        return uploads
