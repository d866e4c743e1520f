"""nbgrader's file exchange, made safe for a machine that students and several staff share."""

import os
import re
import shutil
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook as StockGradebook
from nbgrader.exchange import default
from nbgrader.utils import ignore_patterns, notebook_hash

from autograder.assignments.batch import Batch
from autograder.assignments.outputs import submitted_names
from autograder.course.accounts import account_name
from autograder.course.folder import Course
from autograder.course.permissions import Permissions, protect
from autograder.files.writing import make_folder, write_file
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.receipts import RECEIPT, RECEIPTS
from autograder.gradebook.records import Records
from autograder.integrations.nbgrader.inbound import (
    SenderRecord,
    Submitters,
    Upload,
    doubtful_accounts,
    read_inbound,
)

OnTime = Callable[[str, datetime], bool]  # whether a student's attempt at that time meets their deadline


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


class Collect(StaffStep, default.ExchangeCollect):
    def init_src(self) -> None:
        name, inbound = self.coursedir.assignment_id, self.course_folder / "inbound"
        if not (self.course_folder / "outbound" / name).is_dir() and not any(inbound.glob("*")):
            self.fail(f"The exchange at {self.course_folder} has no {name}. Release it first.")
        try:
            uploads, strays = read_inbound(inbound)
        except OSError as error:
            self.fail(f"The submissions cannot be listed ({error}). Ask whoever released {name} to collect.")
        for path in strays:
            if f"+{name}+" in path.name:
                self.note(f"{str(path)!a} is not collected, since `nbgrader submit` would not have made it.")
        pattern = self.coursedir.student_id or "*"
        wanted = [each for each in uploads if each.assignment == name and fnmatchcase(each.student, pattern)]
        self.foreign = self._find_foreign(wanted, uploads) if self.check_owner else []
        self.genuine: dict[str, list[Upload]] = defaultdict(list)
        for upload in wanted:
            if upload not in self.foreign:
                self.genuine[upload.student].append(upload)

    def copy_files(self) -> None:
        name = self.coursedir.assignment_id
        self.log.info("Processing %d submissions of '%s'", len(self.genuine), name)
        with self.course.lock(name), self._deadlines() as on_time:
            for student, uploads in sorted(self.genuine.items()):
                self._collect(student, uploads, on_time)
        protect(self.course.root, within=[self._destination(student).parent for student in self.genuine])

    def _find_foreign(self, wanted: list[Upload], everything: list[Upload]) -> list[Upload]:
        """The submissions made under another student's id, each of which is reported."""
        name = self.coursedir.assignment_id
        with self.course.lock(name):
            record = SenderRecord(self.course.private / "senders" / f"{name}.json")
            senders = Submitters([*record.earlier_claims(wanted), *everything], self.permissions.is_staff)
            own: list[Upload] = []
            foreign: list[Upload] = []
            for upload in wanted:
                if upload.owner not in senders.staff:
                    (own if senders.is_genuine(upload) else foreign).append(upload)
                elif upload.path.name in record.foreign:  # staff own it since they restored or copied it
                    foreign.append(upload)
            record.add(own, foreign)
        for owner, ids in doubtful_accounts(own).items():
            self.note(f"The account {account_name(owner)} submitted as {' and '.join(ids)}. Check who it is.")
        for upload in foreign:
            self._report_foreign(upload)
        return foreign

    def _collect(self, student: str, uploads: list[Upload], on_time: OnTime) -> None:
        def rank(sent: datetime) -> tuple[bool, datetime]:
            return on_time(student, sent), sent

        best, current = max(uploads, key=lambda upload: rank(upload.sent)), self._destination(student)
        if current.is_dir():
            sent, by_staff = self._time_of(current), (current / RECEIPT).exists()
            forged = not by_staff and (student, sent) in [(each.student, each.sent) for each in self.foreign]
            is_better = rank(best.sent) > rank(sent) if sent else not by_staff
            if not forged and not (is_better and (self.update or self.before_duedate)):
                advice = "Use --update to take it" if is_better else "No newer submission to collect"
                self.log.info("%s: %s %s", advice, student, best.assignment)
                return
        self.log.info("Collecting submission: %s %s", student, best.assignment)
        # An interruption must leave the earlier attempt, and nothing that would be taken for collected.
        if not (draft := self._copy(best, current.with_name(f".{current.name}.draft"))):
            return
        if current.is_dir() and best.assignment in self.course.names:
            Attempts(self.course, student, best.assignment).shelve_current()
        elif current.is_dir():
            shutil.rmtree(current)
        draft.rename(current)

    def _copy(self, upload: Upload, draft: Path) -> Path | None:
        """Copy the real files and folders. Returns None if they cannot be read, and notes that."""
        folders = self.coursedir
        usual = ignore_patterns(folders.ignore, folders.include, folders.max_file_size, self.log)

        def ignored(folder: str, names: list[str]) -> list[str]:
            kinds = {name: stat.S_IFMT(Path(folder, name).lstat().st_mode) for name in names}
            real = [name for name in names if kinds[name] in (stat.S_IFREG, stat.S_IFDIR)]
            return [*set(names) - set(real), *usual(folder, real), RECEIPT]  # which only we may write

        shutil.rmtree(draft, ignore_errors=True)
        make_folder(draft.parent)
        try:
            shutil.copytree(upload.path, draft, symlinks=True, ignore=ignored, copy_function=shutil.copyfile)
        except OSError as error:
            shutil.rmtree(draft, ignore_errors=True)
            if "Permission denied" not in str(error):
                raise
            self.note(
                f"The submission of {upload.student} is not collected, since you cannot read all of "
                f"{upload.path}. Ask them to submit again."
            )
            return None
        for folder, _, _ in os.walk(draft):  # a read-only one could never be replaced
            Path(folder).chmod(0o700)
        return draft

    @contextmanager
    def _deadlines(self) -> Iterator[OnTime]:
        name = self.coursedir.assignment_id
        if not self.before_duedate:
            yield lambda student, sent: True
        elif name in self.course.names:
            with Gradebook(self.course) as gradebook:
                deadlines = Deadlines(Records(gradebook, name))
                yield lambda student, sent: deadlines.is_on_time(student, sent.replace(tzinfo=UTC))
        else:
            with StockGradebook(self.coursedir.db_url, self.coursedir.course_id) as stock:
                due = next((each.duedate for each in stock.assignments if each.name == name), None)
            yield lambda student, sent: due is None or sent <= due

    def _report_foreign(self, upload: Upload) -> None:
        command = f'uat collect {upload.assignment} --student {upload.student} "{upload.path}"'
        remedy = f"run `{command}`" if upload.assignment in self.course.names else f"copy {upload.path}"
        self.note(
            f"The account {account_name(upload.owner)} submitted work as {upload.student}, so it is not "
            f"collected. If it is {upload.student}'s, {remedy}."
        )

    def _destination(self, student: str) -> Path:
        folders = self.coursedir
        return Path(folders.format_path(folders.submitted_directory, student, folders.assignment_id))

    def _time_of(self, attempt: Path) -> datetime | None:
        try:
            return self.coursedir.get_existing_timestamp(str(attempt))
        except (AttributeError, OverflowError, UnicodeError):  # nbgrader fails as it reports a bad time
            return None


class Return(StaffStep, default.ExchangeReleaseFeedback):
    def copy_files(self) -> None:
        name, wanted = self.coursedir.assignment_id, self.coursedir.student_id or "*"
        if name in self.course.names:
            with self.course.lock(name), Gradebook(self.course) as gradebook:
                batch = Batch(Records(gradebook, name))
                for status in map(batch.refresh, batch.class_status.ids):
                    if status.state not in ("graded", "missing") and fnmatchcase(status.student.id, wanted):
                        self.log.warning("%s is %s, so has no feedback.", status.student.id, status.state)
        served = [student for student, page in self._pages() if self._release(student, page)]
        if not served:
            self.fail(f"Nobody got feedback for {name} through the exchange.")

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
        if not notebooks:
            self.log.warning("%s submitted no loose notebook, so cannot fetch feedback.", student)
            return False
        self.log.info("Releasing feedback for student '%s' on assignment '%s'", student, name)
        for notebook in notebooks:
            path = Path(self.dest_path, f"{notebook_hash(secret=secret, notebook_id=notebook)}.html")
            write_file(path, page.read_bytes())
            path.chmod(0o644)
        return True

    @cached_property
    def _uploads(self) -> dict[str, list[Path]]:
        """The folders in inbound/, by their names without the random ending."""
        uploads = defaultdict(list)
        for path in (self.course_folder / "inbound").glob("*"):
            uploads[path.name.rpartition("+")[0]].append(path)
        return uploads
