"""Collecting from nbgrader's exchange, taking only the work that each student sent themselves."""

import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from nbgrader.api import Gradebook as StockGradebook
from nbgrader.exchange import default
from nbgrader.utils import ignore_patterns

from autograder.course.accounts import account_name
from autograder.course.permissions import protect
from autograder.files.writing import make_folder
from autograder.gradebook.attempts import Attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.deadlines import Deadlines
from autograder.gradebook.opening import records_of
from autograder.gradebook.receipts import RECEIPT, Receipt, read_receipt, write_receipt
from autograder.gradebook.spellings import Spellings
from autograder.integrations.nbgrader.exchange import StaffStep
from autograder.integrations.nbgrader.inbound import (
    ExchangeClock,
    SenderRecord,
    Submitters,
    Upload,
    doubtful_accounts,
    read_inbound,
)
from autograder.integrations.nbgrader.tracking import is_tracked

FORGED = "another account sent it"
BARRED = "it was collected with --before-duedate, and is late"
OnTime = Callable[[str, datetime], bool]  # whether a student's attempt at that time meets their deadline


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
        self._clock = ExchangeClock([each for each in uploads if each.assignment == name])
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
            spellings = Spellings(self.course, name) if self._is_known else None
            self._kept_under = {id: spellings.kept_under(id) if spellings else id for id in self.genuine}
            for student, uploads in sorted(self.genuine.items()):
                self._collect(student, uploads, on_time)
        protect(self.course.root, within=[self._destination(student).parent for student in self.genuine])

    @cached_property
    def _is_known(self) -> bool:
        """Whether `uat` works on the assignment."""
        name = self.coursedir.assignment_id
        return name in self.course.names or is_tracked(self.course, self.coursedir, name)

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
        name = self.coursedir.assignment_id
        attempts = Attempts(self.course, self._kept_under[student], name) if self._is_known else None
        best = max(uploads, key=lambda upload: (on_time(student, upload.sent), upload.sent))
        self._collect_latest(best, attempts, on_time)
        if attempts and attempts.current.is_dir():
            # An earlier upload may be the best, or the last that came in time.
            folders = [attempts.current, *attempts.others()]
            stored, retimed = set(map(self._time_of, folders)), {read_receipt(each).time for each in folders}
            for upload in uploads:
                is_stored = upload.sent in stored or str(upload.sent) in retimed
                is_wanted = upload.sent < best.sent and not is_stored
                if is_wanted and (draft := self._copy(upload)):
                    attempts.put_aside(draft)

    def _collect_latest(self, best: Upload, attempts: Attempts | None, on_time: OnTime) -> None:
        def rank(sent: datetime) -> tuple[bool, datetime]:
            return on_time(student, sent), sent

        student, forged = best.student, False
        current = self._destination(student)
        if current.is_dir():
            sent, receipt = self._time_of(current), read_receipt(current)
            by_staff = replace(receipt, time="", changed=0) != Receipt()
            forged = not by_staff and (student, sent) in [(each.student, each.sent) for each in self.foreign]
            is_better = rank(best.sent) > rank(sent) if sent else not by_staff
            if receipt.time == str(best.sent):
                is_better = False  # it is this upload, whatever time staff have given it
            if attempts and receipt.chosen and best.sent in map(self._time_of, attempts.others()):
                is_better = False  # staff chose another attempt over this one
            if not forged and not (is_better and (self.update or self.before_duedate)):
                advice = "Use --update to take it" if is_better else "No newer submission to collect"
                self.log.info("%s: %s %s", advice, student, best.assignment)
                return
        self.log.info("Collecting submission: %s %s", student, best.assignment)
        # An interruption must leave the earlier attempt, and nothing that would be taken for collected.
        if not (draft := self._copy(best)):
            return
        if current.is_dir() and attempts:
            is_barred = self.before_duedate and sent and not on_time(student, sent)
            attempts.set_aside_current(FORGED if forged else BARRED if is_barred else "")
        elif current.is_dir():
            shutil.rmtree(current)
        draft.rename(current)

    def _copy(self, upload: Upload) -> Path | None:
        """Copy the real files and folders. Returns None if they cannot be read, and notes that."""
        folders, current = self.coursedir, self._destination(upload.student)
        draft = current.with_name(f".{current.name}.draft")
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
        if self._is_known and (changed := self._clock.late_change(upload, self._time_of(draft))):
            write_receipt(draft, Receipt(time=str(upload.sent), changed=changed))
        return draft

    @contextmanager
    def _deadlines(self) -> Iterator[OnTime]:
        name = self.coursedir.assignment_id
        if not self.before_duedate:
            yield lambda student, sent: True
        elif self._is_known:
            with Gradebook(self.course) as gradebook:
                deadlines = Deadlines(records_of(gradebook, name))
                yield lambda student, sent: deadlines.is_on_time(student, sent.replace(tzinfo=UTC))
        else:
            with StockGradebook(self.coursedir.db_url, self.coursedir.course_id) as stock:
                due = next((each.duedate for each in stock.assignments if each.name == name), None)
            yield lambda student, sent: due is None or sent <= due

    def _report_foreign(self, upload: Upload) -> None:
        command = f'uat collect {upload.assignment} --student {upload.student} "{upload.path}"'
        remedy = f"run `{command}`" if self._is_known else f"copy {upload.path}"
        self.note(
            f"The account {account_name(upload.owner)} submitted work as {upload.student}, so it is not "
            f"collected. If it is {upload.student}'s, {remedy}."
        )

    def _destination(self, student: str) -> Path:
        folders, id = self.coursedir, self._kept_under[student]
        return Path(folders.format_path(folders.submitted_directory, id, folders.assignment_id))

    def _time_of(self, attempt: Path) -> datetime | None:
        try:
            return self.coursedir.get_existing_timestamp(str(attempt))
        except (AttributeError, OverflowError, UnicodeError):  # nbgrader fails as it reports a bad time
            return None
