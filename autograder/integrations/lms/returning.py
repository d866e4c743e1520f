"""Handing feedback back: through the exchange, or in a zip named as the LMS wants it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from autograder.assignments.batch import Batch
from autograder.assignments.lookup import worked_solution
from autograder.assignments.outputs import can_fetch, output_path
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
        for id in self.students:
            status = self._batch.refresh(id)
            if status.state == "graded":
                self._route(status)
            else:
                self.nothing[status.state].append(id)
            yield id

    def write_zip(self, path: Path) -> None:
        write_file(path, zipped(self._files))

    def _route(self, status: Status) -> None:
        id = status.student.id
        page, files = output_path(self.records, "feedback", id), {}
        if status.marks.waiting:
            self.unfinished.append(id)
        if not self._all_in_zip and can_fetch(self.records, id):
            self.by_exchange.append(id)
        else:
            files["feedback.html"] = page.read_bytes()
        if self._solutions:
            files |= self._solution(status)
        if files:
            system, prefix = self._address(id)
            self._files |= {f"{prefix}{self.name}-{name}": data for name, data in files.items()}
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

    def _solution(self, status: Status) -> dict[str, bytes]:
        id, record, handouts = status.student.id, status.record, self._batch.handouts
        if not (handouts.exam and record and record.medium == "paper"):
            return {"solution.ipynb": worked_solution(handouts, id).encode()}
        key = handouts.exam.folder / "keys" / f"{handouts.exam.copy(record.copy).label}.pdf"
        if key.exists():
            return {"solution.pdf": key.read_bytes()}
        self.without_key.append(id)
        return {}
