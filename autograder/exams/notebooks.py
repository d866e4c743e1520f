"""An exam as notebooks: writing one for each student, and finding the copy that each is graded on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autograder.bank.reading import plain_id
from autograder.course.progress import Progress
from autograder.errors import UatError
from autograder.exams.copies import Copy, Exam
from autograder.files.writing import write_file, zipped
from autograder.grading.notebook.notebook_file import Unreadable, read_notebook
from autograder.grading.notebook.submission import NOTEBOOK, read_folder, unzipped
from autograder.render.notebook import notebook_json, notebook_text

ARCHIVE = "notebooks.zip"


class NoCopy(UatError):
    """No copy of the exam belongs to the student."""


def notebook_file(exam: Exam, copy: Copy) -> Path:
    return exam.folder / "notebooks" / f"{copy.label}.ipynb"


def write_notebooks(exam: Exam, copies: Sequence[Copy], progress: Progress) -> None:
    """Write each copy to notebooks/, and all of them to a zip with a folder for each."""
    texts = {}
    for copy in progress.track(copies, len(copies), "Writing"):
        text = notebook_text(notebook_json(exam.handout(copy, "notebook")))
        write_file(notebook_file(exam, copy), text)
        texts[f"{copy.label}/{exam.name}.ipynb"] = text
    write_file(exam.folder / ARCHIVE, zipped(texts))
    exam.keep_only(copies, "notebooks")


class NotebookCopies:
    """A student has the copy issued to them or, failing that, the unnamed one that they handed in."""

    def __init__(self, exam: Exam) -> None:
        self.exam = exam
        self._copies = {plain_id(copy.student or copy.code): copy for copy in exam.copies}

    def copy(self, student: str, rulings: Mapping[str, bool]) -> Copy:
        """The copy to grade the student's notebook on. Another's counts only where a TA has accepted it."""
        own = self._copies.get(plain_id(student))
        if own and not any(rulings.values()):
            return own
        named = [id for id in self._named_by(student) if id in self._copies]
        if accepted := [id for id in named if rulings.get(id)]:
            return self._copies[accepted[0]]
        if own:
            return own
        if unnamed := [id for id in named if id not in rulings and not self._copies[id].student]:
            return self._copies[unnamed[0]]
        raise NoCopy(
            f"No copy of {self.exam.name} was issued to '{student}'. "
            "Is the folder in submitted/ named rightly?"
        )

    def aliases(self, student: str) -> tuple[str, ...]:
        """The code of the student's unnamed copy, unless a classmate handed in the same one."""
        code = self.claims.get(student)
        return (code,) if code and list(self.claims.values()).count(code) == 1 else ()

    @cached_property
    def claims(self) -> dict[str, str]:
        """The code of the unnamed copy that each student without a copy of their own handed in."""
        return {
            student: id
            for student in self.exam.course.submitters(self.exam.name)
            if plain_id(student) not in self._copies
            for id in reversed(self._named_by(student))
            if id in self._copies and not self._copies[id].student
        }

    def _named_by(self, student: str) -> list[str]:
        """The id that each of the student's notebooks in submitted/ shows."""
        folder, ids = self.exam.course.folder("submitted", student, self.exam.name), []
        if folder.is_dir():
            with suppress(Unreadable):
                files, _ = unzipped(read_folder(folder))
                for file in filter(NOTEBOOK.search, files):
                    with suppress(Unreadable):
                        ids.append(plain_id(read_notebook(file, files[file]).shown_id))
        return ids
