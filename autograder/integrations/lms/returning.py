"""Handing feedback back: through the exchange, or in a zip named as the LMS wants it."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from autograder.assignments.batch import Batch
from autograder.assignments.outputs import can_fetch, output_path
from autograder.exams.copies import Exam
from autograder.files.writing import write_file
from autograder.gradebook.receipts import read_receipt
from autograder.gradebook.records import ON_PAPER, Records
from autograder.gradebook.status import Status
from autograder.render.notebook import notebook_text, solved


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
            status = self._batch.class_status.of(id)
            self._batch.refresh(status)
            if status.state == "graded":
                self._route(status)
            else:
                self.nothing[status.state].append(id)
            yield id

    def write_zip(self, path: Path) -> None:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in self._files.items():
                archive.writestr(name, data)
        write_file(path, content.getvalue())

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
        receipt = read_receipt(self.course.folder("submitted", id, self.name))
        if not receipt.prefix:
            return "", f"{id}/"
        if receipt.system == "Moodle":  # it looks for the participant number after the first underscore
            name, tail, rest = receipt.prefix.rpartition(f"_{receipt.account}_")
            return receipt.system, name.replace("_", " ") + tail + rest
        return receipt.system, receipt.prefix

    def _solution(self, status: Status) -> dict[str, bytes]:
        id, record = status.student.id, status.record
        assert record
        if record.handed != ON_PAPER:
            notebook = solved(self._batch.handout_of(id), record.result.numbers_for or id, worked=True)
            return {"solution.ipynb": notebook_text(notebook).encode()}
        if (key := self._keys.get(record.basis)) and key.exists():
            return {"solution.pdf": key.read_bytes()}
        self.without_key.append(id)
        return {}

    @cached_property
    def _keys(self) -> dict[str, Path]:
        exam = Exam(self.course, self.name)
        return {copy.code: exam.folder / "keys" / f"{copy.label}.pdf" for copy in exam.copies}
