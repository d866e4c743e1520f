"""Handing feedback back: through the exchange, or in a zip named as the LMS wants it."""

from collections import defaultdict
from pathlib import Path

from autograder.assignments.batch import Batch
from autograder.assignments.lookup import worked_solution
from autograder.assignments.outputs import can_fetch, output_path
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.exams.papers import PaperBuilder
from autograder.files.writing import write_file, zipped
from autograder.gradebook.arrivals import SERVER
from autograder.gradebook.groups import Groups
from autograder.gradebook.opening import AnyRecords
from autograder.gradebook.ordinary.status import OrdinaryStatus
from autograder.gradebook.receipts import read_receipt
from autograder.gradebook.records import Records
from autograder.gradebook.returns import Returns
from autograder.gradebook.status import Status


class FeedbackReturn:
    """Who gets their feedback in which way, and the files for the zip."""

    def __init__(self, records: AnyRecords, out: Path | None) -> None:
        self.records, self.course, self.name = records, records.course, records.name
        self._groups = Groups(records.gradebook, records.name)
        self._all_in_zip = out is not None
        self.zip_path = out or self.course.root / "returns" / f"{self.name}.zip"
        self.files: dict[str, bytes] = {}
        self.by_exchange: list[str] = []
        self.by_server: list[str] = []
        self.returns = Returns(records)
        self.by_zip: dict[str, set[str]] = defaultdict(set)  # by the system that the work came from
        self.nothing: dict[str, list[str]] = defaultdict(list)  # by state
        self.unfinished: list[str] = []
        self.kept_back: list[Status] = []  # from the exchange and the zip, which cannot wait by themselves
        self.statuses: list[Status] = []  # of everyone who gets feedback

    def prepare(self, solutions: bool, progress: Progress) -> None:
        """Bring everyone's feedback up to date, and gather the files."""
        if isinstance(self.records, Records):
            self._prepare_ours(Batch(self.records), solutions, progress)
        elif solutions:
            raise UatError(
                f"{self.name} is an ordinary nbgrader assignment, so uatkit has no solutions for it. "
                "Leave out --solutions. `nbgrader generate_solution` makes one for the class."
            )
        else:
            self._prepare_ordinary(OrdinaryStatus(self.records), progress)

    def _prepare_ordinary(self, class_status: OrdinaryStatus, progress: Progress) -> None:
        from autograder.integrations.nbgrader.converting import Converters  # this takes seconds

        converters, students = Converters(self.course, self.name), class_status.ids
        for id in progress.track(students, len(students), "Preparing feedback"):
            status = class_status.refresh(id)
            if status.state != "graded":
                self.nothing[status.state].append(id)
            elif self._must_be_kept_back(status):
                self.kept_back.append(status)
            elif cause := converters.generate_feedback(id):
                progress.warn([f"nbgrader could not write the feedback of {id}: {cause}"])
                self.nothing["error"].append(id)
            else:
                folder = self.course.folder("feedback", id, self.name)
                pages = {
                    f"{each}-feedback.html": folder / f"{each}.html"
                    for each in class_status.records.notebooks
                }
                self._add_feedback(status, {name: page for name, page in pages.items() if page.exists()})

    def _prepare_ours(self, batch: Batch, solutions: bool, progress: Progress) -> None:
        papers = {}
        students, exam = batch.class_status.ids, batch.handouts.exam
        for id in progress.track(students, len(students), "Preparing feedback"):
            status = batch.refresh(id)
            if status.state != "graded" or not status.record:
                self.nothing[status.state].append(id)
                continue
            if self._must_be_kept_back(status):
                self.kept_back.append(status)
                continue
            self._add_feedback(status, {"feedback.html": output_path(self.records, "feedback", id)})
            if self.by_server[-1:] == [id]:  # the server writes a solution when it is asked for
                continue
            if solutions and status.record.medium == "paper":
                papers[id] = status.record.copy
            elif solutions:
                self._pack(id, "solution.ipynb", worked_solution(batch.handouts, status.owner).encode())
        if exam and papers:
            keys = PaperBuilder(exam).keys([exam.copy(code) for code in papers.values()])
            for id, key in zip(papers, progress.track(keys, len(papers), "Typesetting keys"), strict=True):
                self._pack(id, "solution.pdf", key)

    def _add_feedback(self, status: Status, pages: dict[str, Path]) -> None:
        """`pages` has each page under the name that it gets in the zip."""
        id = status.student.id
        self.statuses.append(status)
        if status.marks.waiting:
            self.unfinished.append(id)
        if self._can_fetch(id):
            self.by_exchange.append(id)
        elif self._came_through_server(status):
            self.by_server.append(id)
        else:
            for name, page in pages.items():
                self._pack(id, name, page.read_bytes())

    def _must_be_kept_back(self, status: Status) -> bool:
        """The server holds feedback until the student's deadline. Any other way would hand it over now."""
        if not self.returns.must_wait(status):
            return False
        return self._can_fetch(status.student.id) or not self._came_through_server(status)

    def _can_fetch(self, id: str) -> bool:
        return not self._all_in_zip and can_fetch(self.records, id)

    def _came_through_server(self, status: Status) -> bool:
        counted = status.decision.counted
        return not self._all_in_zip and counted is not None and counted.attempt.receipt.system == SERVER

    def _pack(self, id: str, name: str, content: bytes) -> None:
        system, prefix = self._address(id)
        self.files[f"{prefix}{self.name}-{name}"] = content
        self.by_zip[system].add(id)

    def _address(self, id: str) -> tuple[str, str]:
        """The system that the student's work came from, and how it wants their files' names to start."""
        receipt = read_receipt(self.course.folder("submitted", id, self.name))
        for partner in self._groups.members(id):
            shared = read_receipt(self.course.folder("submitted", partner, self.name))
            if prefix := dict(shared.members).get(id):
                return shared.system, prefix
        if not receipt.prefix:
            return "", f"{id}/"
        if receipt.system == "Moodle":  # it looks for the participant number after the first underscore
            name, tail, rest = receipt.prefix.rpartition(f"_{receipt.account}_")
            return receipt.system, name.replace("_", " ") + tail + rest
        return receipt.system, receipt.prefix


def return_feedback(
    records: AnyRecords, solutions: bool, out: Path | None, progress: Progress
) -> FeedbackReturn:
    """Send each student's feedback the way that their work came. With `out`, all of it goes in that zip."""
    with records.course.lock(records.name):
        returned = FeedbackReturn(records, out)
        returned.prepare(solutions, progress)
        with records.gradebook.transaction():
            for status in returned.statuses:
                returned.returns.note(status, solutions)
    if returned.by_exchange:
        from autograder.integrations.nbgrader.app import use_exchange  # this takes seconds

        # An earlier page may be out of date, as it is once a student's work is held.
        others = {folder.name for folder in records.course.root.glob("feedback/*")} - {*returned.by_exchange}
        use_exchange(records.course, "ReleaseFeedback", records.name, leave_out=sorted(others))
    if returned.by_zip:
        write_file(returned.zip_path, zipped(returned.files))
    return returned
