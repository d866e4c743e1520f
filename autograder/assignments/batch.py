"""Grading into the gradebook. `uat grade`, `nbgrader autograde` and the formgrader's button all come here."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.assignments.lookup import Handouts
from autograder.assignments.outputs import is_current, write_outputs
from autograder.bank.handout import Handout
from autograder.bank.results import Result
from autograder.exams.notebooks import NoCopy
from autograder.files.writing import digest
from autograder.gradebook.queue import Queue
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus, Status
from autograder.gradebook.stored_results import Record
from autograder.gradebook.submissions import HandedIn
from autograder.grading.jobs import Confinement, GradingSpec, Job
from autograder.grading.notebook.submission import Submission
from autograder.grading.version import engine_digest


@dataclass(frozen=True)
class ResultKey:
    """What a result is saved under when it comes back from a worker."""

    student: str
    copy: str
    files: tuple[str, str]
    grader_digest: str

    def record(self, result: Result) -> Record:
        return Record(result, "notebook", self.copy, *self.files, self.grader_digest)


Task = tuple[ResultKey, GradingSpec, Job]
Graders = Callable[[Iterable[Task]], Iterator[tuple[ResultKey, Result]]]


class Batch:
    """Grades one assignment's students and saves their results. The caller holds the assignment's lock."""

    def __init__(
        self, records: Records, confinement: Confinement = "landlock", class_status: ClassStatus | None = None
    ) -> None:
        self.records, self.course, self.confinement = records, records.course, confinement
        self.seed = self.course.seed("hidden inputs", records.name)
        self.handouts = Handouts(records)
        self.class_status = class_status or ClassStatus(records)
        self.history, self.groups = self.class_status.submissions.history, self.class_status.deadlines.groups
        self.queue = Queue(self.class_status)
        self._unsaved_exam = self.handouts.exam
        self._spec = lru_cache(maxsize=8)(self._spec_and_digest)

    def ungraded(self, student: str, force: bool = False) -> list[HandedIn]:
        """The attempts that the student handed in and that must be run. Equal ones are run only once."""
        attempts = self.class_status.submissions.own(student, self.records.record(student))
        wanted = (each for each in attempts if each.folder and each.may_count)
        distinct = {each.files: each for each in wanted}
        # The one in submitted/ comes first, since it is the likeliest to count.
        return [each for each in reversed(distinct.values()) if force or not self._is_up_to_date(each)]

    def grade(self, attempts: Iterable[HandedIn], graders: Graders) -> Iterator[tuple[str, Record]]:
        """Yields each attempt's owner and new record, in the order that they finish. Nothing is saved."""
        without_copy = []

        def tasks() -> Iterator[Task]:
            for attempt in attempts:
                try:
                    yield self.task(attempt)
                except NoCopy as cause:
                    record = Record(Result("error", [str(cause)]), "notebook", "", *attempt.files.digests)
                    without_copy.append((attempt.owner, record))

        for key, result in graders(tasks()):
            yield key.student, key.record(result)
        yield from without_copy

    def store(self, student: str, record: Record) -> None:
        """Save an attempt's result. `refresh` then writes the files, even after an interruption."""
        if self._unsaved_exam:
            self._unsaved_exam.save_mends()
            self._unsaved_exam = None
        questions = self.handouts.given_to(student, record).handout.questions if record.result.parts else {}
        with self.records.gradebook.transaction():
            self.history.save(student, record.with_rows(questions))
            for member in self.groups.members(student):
                self.records.save_feedback_digest(member, "")

    def save(self, student: str, record: Record) -> Status:
        """Store the marks, then write the files."""
        self.store(student, record)
        return self.refresh(student, record)

    def refresh(self, student: str, fresh: Record | None = None) -> Status:
        """Bring the gradebook and files of the student and their group up to date with all that is stored.

        A caller that has just graded passes the record with its work, which saves reading that again.
        """
        with self.records.gradebook.transaction():
            statuses = self.settle(student)
            status = statuses[0]
            is_fresh = (
                fresh and status.record and (status.owner, status.record.files) == (student, fresh.files)
            )
            for each in statuses:
                if not is_current(self.records, each):
                    write_outputs(self.handouts, each, fresh.result.work if fresh and is_fresh else None)
        return status

    def settle(self, student: str) -> list[Status]:
        """The part of `refresh` that writes no files. Returns the student's status, then their partners'."""
        with self.records.gradebook.transaction():
            ids = student, *self.groups.partners(student)
            statuses = list(map(self.class_status.of, ids))
            if any(map(self.open, statuses)):  # an excused student's work may count for their partners
                statuses = list(map(self.class_status.of, ids))
            for each in statuses:
                self.class_status.save_lateness(each)
            self.queue.enter(statuses)
        return statuses

    def open(self, status: Status) -> bool:
        """Put the attempt that counts in nbgrader's rows. Returns whether another one was there."""
        partners = self.groups.partners(status.owner)
        return status.record is not None and self.history.open(status.owner, status.record.files, partners)

    def with_questions(self, student: str) -> Record:
        """The student's open result. One that an earlier release stored learns its exam's rows here."""
        record = self.records.record(student)
        assert record
        if self.handouts.exam and record.result.parts and not record.questions:
            record.questions = self.handouts.given_to(student, record).handout.questions
            self.records.save_questions(student, record.questions)
        return record

    def _is_up_to_date(self, attempt: HandedIn) -> bool:
        if not (record := attempt.record) or record.result.state == "error":
            return False
        return record.files == attempt.files.digests and self.has_same_grader(attempt.owner, record)

    def has_same_grader(self, student: str, record: Record) -> bool:
        """Whether the checks, keys and rulings behind a result are still those in force."""
        try:
            copy, _, grader_digest = self._grader(student)
        except NoCopy:
            return False
        return (copy, grader_digest) == (record.copy, record.grader_digest)

    def task(self, attempt: HandedIn) -> Task:
        assert attempt.folder
        submission, files = self.records.gradebook.folders.read(attempt.folder)
        copy, _, grader_digest = self._grader(attempt.owner)
        return ResultKey(attempt.owner, copy, files.digests, grader_digest), *self.job(
            attempt.owner, submission
        )

    def job(self, student: str, submission: Submission) -> tuple[GradingSpec, Job]:
        """What a worker needs for these files, which need not be an attempt yet."""
        spec, _ = self._spec(self.handouts.given_to(student, record=None).handout)
        return spec, Job(student, submission, self._aliases(student), self.records.rulings(student))

    def _grader(self, student: str) -> tuple[str, GradingSpec, str]:
        """The code of the student's copy, how their work is graded, and a digest of that."""
        given = self.handouts.given_to(student, record=None)
        spec, checks = self._spec(given.handout)
        grader_digest = digest((checks, self._aliases(student), self.records.rulings(student)))
        return given.copy.code if given.copy else "", spec, grader_digest

    def _aliases(self, student: str) -> tuple[str, ...]:
        """The other ids whose numbers the student's notebook may use: their own, and their partners'."""
        return self.class_status.aliases(student) + self.handouts.aliases(student)

    def _spec_and_digest(self, handout: Handout) -> tuple[GradingSpec, str]:
        spec = GradingSpec.of(handout, self.seed, self.confinement, (str(self.course.root),))
        facts = [
            json.dumps(handout.pools, default=vars),
            spec.parts,
            handout.cells,
            self.seed,
            engine_digest(),
        ]
        facts += [problem.folder.digest for problem in handout.problems]
        return spec, digest(facts)
