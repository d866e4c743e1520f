"""Grading into the gradebook. `uat grade`, `nbgrader autograde` and the formgrader's button all come here."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.assignments.lookup import Handouts
from autograder.assignments.outputs import is_current, write_outputs
from autograder.bank.handout import Handout
from autograder.bank.results import Result
from autograder.exams.notebooks import NoCopy
from autograder.gradebook.records import ON_PAPER, Record, Records
from autograder.gradebook.status import ClassStatus, Status
from autograder.grading.jobs import Confinement, GradingSpec, Job
from autograder.grading.notebook.submission import read_folder
from autograder.grading.version import engine_digest, folder_digest


@dataclass(frozen=True)
class ResultKey:
    """What a result is filed under when it comes back."""

    student: str
    handed: str
    basis: str


Task = tuple[ResultKey, GradingSpec, Job]
Graders = Callable[[Iterable[Task]], Iterator[tuple[ResultKey, Result]]]


class Batch:
    def __init__(self, records: Records, confinement: Confinement = "landlock") -> None:
        self.records, self.course, self.confinement = records, records.course, confinement
        self.seed = self.course.seed("hidden inputs", records.name)
        self.handouts = Handouts(records)
        self.class_status = ClassStatus(records)
        self.notes = self.handouts.exam.notes() if self.handouts.exam else []
        self._unsaved_exam = self.handouts.exam
        self._spec = lru_cache(maxsize=8)(self._spec_and_digest)

    def handout_of(self, student: str) -> Handout:
        return self.handouts.notebook_of(student)

    def due_for_grading(self, student: str, force: bool = False) -> bool:
        record = self.records.record(student)
        if record and record.handed == ON_PAPER:
            return False
        if force or not record or record.result.state == "error":
            return True
        try:
            result_key, _, _ = self.task(student)
        except NoCopy:
            return True
        return (record.handed, record.basis) != (result_key.handed, result_key.basis)

    def task(self, student: str) -> Task:
        spec, checks = self._spec(self.handouts.to_grade(student))
        submission = read_folder(self.course.folder("submitted", student, self.records.name))
        known = self.class_status.students.get(student)
        aliases = (known.aliases if known else ()) + self.handouts.aliases(student)
        job = Job(student, submission, aliases, self.records.rulings(student))
        facts = checks, job.aliases, job.rulings, submission.data_digest()
        basis = hashlib.sha256(repr(facts).encode()).hexdigest()
        return ResultKey(student, submission.digest(), basis), spec, job

    def results(self, students: Iterable[str], graders: Graders) -> Iterator[tuple[ResultKey, Result]]:
        without_copy = []

        def tasks() -> Iterator[Task]:
            for student in students:
                try:
                    yield self.task(student)
                except NoCopy as cause:
                    handed = read_folder(self.course.folder("submitted", student, self.records.name)).digest()
                    without_copy.append((ResultKey(student, handed, ""), Result("error", [str(cause)])))

        yield from graders(tasks())
        yield from without_copy

    def file(self, result_key: ResultKey, result: Result) -> Status:
        """Marks first, then the files, which `refresh` redoes if we are interrupted in between."""
        if self._unsaved_exam:
            self._unsaved_exam.save_mends()
            self._unsaved_exam = None
        handout = self._marked_handout(
            result_key.student, Record(result, result_key.handed, result_key.basis, "")
        )
        self.records.save(result_key.student, handout, result, result_key.handed, result_key.basis)
        status = self.class_status.of(result_key.student, result_key.handed)
        with self.records.gradebook.transaction():
            self.class_status.settle(status)
            write_outputs(self.records, handout, status, result)
        return status

    def refresh(self, status: Status) -> None:
        """Bring the penalty and the files up to date with hand marks and extensions."""
        with self.records.gradebook.transaction():
            self.class_status.settle(status)
            if not is_current(self.records, status):
                write_outputs(self.records, self._marked_handout(status.student.id, status.record), status)

    def _marked_handout(self, student: str, record: Record | None) -> Handout | None:
        return self.handouts.marked(student, record) if record and record.result.parts else None

    def _spec_and_digest(self, handout: Handout) -> tuple[GradingSpec, str]:
        spec = GradingSpec.of(handout, self.seed, self.confinement, (str(self.course.root),))
        pools = {id: list(map(vars, pool)) for id, pool in handout.pools.items()}
        facts = [json.dumps(pools), spec.parts, handout.cells, self.seed, engine_digest()]
        facts += [folder_digest(problem.folder.path) for problem in handout.problems]
        return spec, hashlib.sha256(repr(facts).encode()).hexdigest()
