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
from autograder.gradebook.records import Record, Records
from autograder.gradebook.status import ClassStatus, Status
from autograder.grading.jobs import Confinement, GradingSpec, Job
from autograder.grading.notebook.submission import read_folder
from autograder.grading.version import engine_digest


@dataclass(frozen=True)
class ResultKey:
    """What a result is saved under when it comes back from a worker."""

    student: str
    copy: str
    submission_digest: str
    grader_digest: str


Task = tuple[ResultKey, GradingSpec, Job]
Graders = Callable[[Iterable[Task]], Iterator[tuple[ResultKey, Result]]]


class Batch:
    """Grades one assignment's students and saves their results. The caller holds the assignment's lock."""

    def __init__(self, records: Records, confinement: Confinement = "landlock") -> None:
        self.records, self.course, self.confinement = records, records.course, confinement
        self.seed = self.course.seed("hidden inputs", records.name)
        self.handouts = Handouts(records)
        self.class_status = ClassStatus(records)
        self._unsaved_exam = self.handouts.exam
        self._spec = lru_cache(maxsize=8)(self._spec_and_digest)

    def needs_grading(self, student: str, force: bool = False) -> bool:
        record = self.records.record(student)
        if record and record.medium == "paper":
            return False
        if force or not record or record.result.state == "error":
            return True
        try:
            key, _, _ = self._task(student)
        except NoCopy:
            return True
        return key != ResultKey(student, record.copy, record.submission_digest, record.grader_digest)

    def grade(self, students: Iterable[str], graders: Graders) -> Iterator[tuple[str, Record]]:
        """Yields each student with their new record, in the order that they finish. Nothing is saved."""
        without_copy = {}

        def tasks() -> Iterator[Task]:
            for student in students:
                try:
                    yield self._task(student)
                except NoCopy as cause:
                    files = read_folder(self.course.folder("submitted", student, self.records.name)).digest()
                    without_copy[student] = Record(Result("error", [str(cause)]), submission_digest=files)

        for key, result in graders(tasks()):
            yield key.student, Record(result, "notebook", key.copy, key.submission_digest, key.grader_digest)
        yield from without_copy.items()

    def save(self, student: str, record: Record) -> Status:
        """Store the marks, then write the files. If we are interrupted in between, `refresh` writes them."""
        if self._unsaved_exam:
            self._unsaved_exam.save_mends()
            self._unsaved_exam = None
        handout = self.handouts.given_to(student, record).handout if record.result.parts else None
        self.records.save(student, record, handout)
        status = self.class_status.of(student, record.submission_digest)
        with self.records.gradebook.transaction():
            self.class_status.save_lateness(status)
            write_outputs(self.handouts, status, record.result)
        return status

    def refresh(self, student: str) -> Status:
        """Bring the student's penalty and files up to date with hand marks and extensions."""
        status = self.class_status.of(student)
        with self.records.gradebook.transaction():
            self.class_status.save_lateness(status)
            if not is_current(self.records, status):
                write_outputs(self.handouts, status)
        return status

    def _task(self, student: str) -> Task:
        given = self.handouts.given_to(student, record=None)
        spec, checks = self._spec(given.handout)
        submission = read_folder(self.course.folder("submitted", student, self.records.name))
        enrolled = self.class_status.students.get(student)
        aliases = (enrolled.aliases if enrolled else ()) + self.handouts.aliases(student)
        job = Job(student, submission, aliases, self.records.rulings(student))
        grader_digest = digest((checks, job.aliases, job.rulings, submission.data_digest()))
        key = ResultKey(student, given.copy.code if given.copy else "", submission.digest(), grader_digest)
        return key, spec, job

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
