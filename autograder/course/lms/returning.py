"""Handing feedback back: through the exchange, or in a zip named as the LMS wants it."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from autograder.course.batch import Batch
from autograder.course.exams.copies import Exam
from autograder.course.files import write_file
from autograder.course.ledger import ON_PAPER, Ledger
from autograder.course.lms.receipts import read_receipt
from autograder.course.outputs import can_fetch, output_path
from autograder.course.standings import Standing
from autograder.render.notebook import notebook_text, solved


class Handback:
    def __init__(self, ledger: Ledger, solutions: bool, all_in_zip: bool) -> None:
        self.ledger, self.course, self.name = ledger, ledger.course, ledger.name
        self._batch, self._solutions, self._all_in_zip = Batch(ledger), solutions, all_in_zip
        self.students = self._batch.standings.ids
        self.by_exchange: list[str] = []
        self.by_zip: dict[str, list[str]] = defaultdict(list)  # by the system that the work came from
        self.nothing: dict[str, list[str]] = defaultdict(list)  # by reason
        self.unfinished: list[str] = []
        self.without_key: list[str] = []
        self._files: dict[str, bytes] = {}

    def prepare(self) -> Iterator[str]:
        """Yields each student once their feedback shows the marks as they now stand."""
        for id in self.students:
            standing = self._batch.standings.of(id)
            self._batch.refresh(standing)
            if standing.state == "graded":
                self._route(standing)
            else:
                self.nothing[standing.state].append(id)
            yield id

    def write_zip(self, path: Path) -> None:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in self._files.items():
                archive.writestr(name, data)
        write_file(path, content.getvalue())

    def _route(self, standing: Standing) -> None:
        id = standing.student.id
        page, files = output_path(self.ledger, "feedback", id), {}
        if standing.marks.waiting:
            self.unfinished.append(id)
        if not self._all_in_zip and can_fetch(self.ledger, id):
            self.by_exchange.append(id)
        else:
            files["feedback.html"] = page.read_bytes()
        if self._solutions:
            files |= self._solution(standing)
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

    def _solution(self, standing: Standing) -> dict[str, bytes]:
        id, record = standing.student.id, standing.record
        assert record
        if record.handed != ON_PAPER:
            notebook = solved(self._batch.edition_of(id), record.result.numbers_for or id, worked=True)
            return {"solution.ipynb": notebook_text(notebook).encode()}
        if (key := self._keys.get(record.basis)) and key.exists():
            return {"solution.pdf": key.read_bytes()}
        self.without_key.append(id)
        return {}

    @cached_property
    def _keys(self) -> dict[str, Path]:
        exam = Exam(self.course, self.name)
        return {copy.code: exam.folder / "keys" / f"{copy.label}.pdf" for copy in exam.copies}
