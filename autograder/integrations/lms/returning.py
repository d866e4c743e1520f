"""Handing feedback back: through the exchange, or in a zip named as the LMS wants it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from autograder.assignments.batch import Batch
from autograder.assignments.lookup import worked_solution
from autograder.assignments.outputs import can_fetch, output_path
from autograder.exams.papers import PaperBuilder
from autograder.files.writing import write_file, zipped
from autograder.gradebook.receipts import read_receipt
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status


class FeedbackReturn:
    def __init__(self, records: Records, solutions: bool, all_in_zip: bool) -> None:
        self.records, self.course, self.name = records, records.course, records.name
        self._batch, self._solutions, self._all_in_zip = Batch(records), solutions, all_in_zip
        self.students = self._batch.class_status.ids
        self.by_exchange: list[str] = []
        self.by_zip: dict[str, list[str]] = defaultdict(list)  # by the system that the work came from
        self.nothing: dict[str, list[str]] = defaultdict(list)  # by reason
        self.unfinished: list[str] = []
        self.without_key: list[str] = []
        self._files: dict[str, bytes] = {}

    def prepare(self) -> Iterator[str]:
        """Yields each student once their feedback shows the marks as they now stand."""
        handouts, papers = self._batch.handouts, {}
        for id in self.students:
            status = self._batch.refresh(id)
            if status.state != "graded" or not status.record:
                self.nothing[status.state].append(id)
                yield id
                continue
            self._add_feedback(status)
            if self._solutions and status.record.medium == "paper":
                papers[id] = status.record.copy
                continue
            if self._solutions:
                self._pack(id, "solution.ipynb", worked_solution(handouts, id).encode())
            yield id
        if papers and handouts.exam:
            keys = PaperBuilder(handouts.exam).keys([handouts.exam.copy(code) for code in papers.values()])
            for id, key in zip(papers, keys, strict=True):
                self._pack(id, "solution.pdf", key)
                yield id

    def write_zip(self, path: Path) -> None:
        write_file(path, zipped(self._files))

    def _add_feedback(self, status: Status) -> None:
        id = status.student.id
        if status.marks.waiting:
            self.unfinished.append(id)
        if not self._all_in_zip and can_fetch(self.records, id):
            self.by_exchange.append(id)
        else:
            self._pack(id, "feedback.html", output_path(self.records, "feedback", id).read_bytes())

    def _pack(self, id: str, name: str, content: bytes) -> None:
        system, prefix = self._address(id)
        self._files[f"{prefix}{self.name}-{name}"] = content
        if id not in self.by_zip[system]:
            self.by_zip[system].append(id)

    def _address(self, id: str) -> tuple[str, str]:
        """The system that the student's work came from, and how it wants their files' names to start."""
        receipt = read_receipt(self.course.folder("submitted", id, self.name))
        if not receipt.prefix:
            return "", f"{id}/"
        if receipt.system == "Moodle":  # it looks for the participant number after the first underscore
            name, tail, rest = receipt.prefix.rpartition(f"_{receipt.account}_")
            return receipt.system, name.replace("_", " ") + tail + rest
        return receipt.system, receipt.prefix
