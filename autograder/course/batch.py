"""Grading into the gradebook. `uat grade`, `nbgrader autograde` and the formgrader's button all come here."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from autograder.bank.edition import Edition
from autograder.bank.results import Result
from autograder.course.editions import Editions
from autograder.course.exams.notebooks import NoCopy
from autograder.course.ledger import ON_PAPER, Ledger, Record
from autograder.course.outputs import is_current, write_outputs
from autograder.course.standings import Standing, Standings
from autograder.grading.jobs import Brief, Confinement, Job
from autograder.grading.submission import read_folder
from autograder.grading.version import engine_digest, folder_digest


@dataclass(frozen=True)
class Ticket:
    """What a result is filed under when it comes back."""

    student: str
    handed: str
    basis: str


Task = tuple[Ticket, Brief, Job]
Graders = Callable[[Iterable[Task]], Iterator[tuple[Ticket, Result]]]


class Batch:
    def __init__(self, ledger: Ledger, confinement: Confinement = "landlock") -> None:
        self.ledger, self.course, self.confinement = ledger, ledger.course, confinement
        self.seed = self.course.seed("hidden inputs", ledger.name)
        self.editions = Editions(ledger)
        self.standings = Standings(ledger)
        self.notes = self.editions.exam.notes() if self.editions.exam else []
        self._unsaved_exam = self.editions.exam
        self._brief = lru_cache(maxsize=8)(self._brief_and_digest)

    def edition_of(self, student: str) -> Edition:
        return self.editions.notebook_of(student)

    def due_for_grading(self, student: str, force: bool = False) -> bool:
        record = self.ledger.record(student)
        if record and record.handed == ON_PAPER:
            return False
        if force or not record or record.result.state == "error":
            return True
        try:
            ticket, _, _ = self.task(student)
        except NoCopy:
            return True
        return (record.handed, record.basis) != (ticket.handed, ticket.basis)

    def task(self, student: str) -> Task:
        brief, checks = self._brief(self.editions.to_grade(student))
        submission = read_folder(self.course.folder("submitted", student, self.ledger.name))
        known = self.standings.students.get(student)
        aliases = (known.aliases if known else ()) + self.editions.aliases(student)
        job = Job(student, submission, aliases, self.ledger.rulings(student))
        facts = checks, job.aliases, job.rulings, submission.data_digest()
        basis = hashlib.sha256(repr(facts).encode()).hexdigest()
        return Ticket(student, submission.digest(), basis), brief, job

    def results(self, students: Iterable[str], graders: Graders) -> Iterator[tuple[Ticket, Result]]:
        without_copy = []

        def tasks() -> Iterator[Task]:
            for student in students:
                try:
                    yield self.task(student)
                except NoCopy as cause:
                    handed = read_folder(self.course.folder("submitted", student, self.ledger.name)).digest()
                    without_copy.append((Ticket(student, handed, ""), Result("error", [str(cause)])))

        yield from graders(tasks())
        yield from without_copy

    def file(self, ticket: Ticket, result: Result) -> Standing:
        """Marks first, then the files, which `refresh` redoes if we are interrupted in between."""
        if self._unsaved_exam:
            self._unsaved_exam.save_mends()
            self._unsaved_exam = None
        edition = self._marked_edition(ticket.student, Record(result, ticket.handed, ticket.basis, ""))
        self.ledger.save(ticket.student, edition, result, ticket.handed, ticket.basis)
        standing = self.standings.of(ticket.student, ticket.handed)
        with self.ledger.gradebook.transaction():
            self.standings.settle(standing)
            write_outputs(self.ledger, edition, standing, result)
        return standing

    def refresh(self, standing: Standing) -> None:
        """Bring the penalty and the files up to date with hand marks and extensions."""
        with self.ledger.gradebook.transaction():
            self.standings.settle(standing)
            if not is_current(self.ledger, standing):
                write_outputs(
                    self.ledger, self._marked_edition(standing.student.id, standing.record), standing
                )

    def _marked_edition(self, student: str, record: Record | None) -> Edition | None:
        return self.editions.marked(student, record) if record and record.result.parts else None

    def _brief_and_digest(self, edition: Edition) -> tuple[Brief, str]:
        brief = Brief.of(edition, self.seed, self.confinement, (str(self.course.root),))
        pools = {id: list(map(vars, pool)) for id, pool in edition.pools.items()}
        facts = [json.dumps(pools), brief.parts, edition.cells, self.seed, engine_digest()]
        facts += [folder_digest(problem.folder.path) for problem in edition.problems]
        return brief, hashlib.sha256(repr(facts).encode()).hexdigest()
