"""The files in exams/NAME/ that say what was issued. A spare set lies beside the secret, in .uat/exams/."""

import zipfile
from typing import Any

from autograder.bank.folder import folder_files
from autograder.bank.variant import Pools, pools_from_json
from autograder.course.folder import Course
from autograder.errors import UatError
from autograder.files.writing import read_versioned, write_file, write_versioned, zipped
from autograder.gradebook.database import Gradebook

FORMAT = 2
QUIZ_FORMAT = LAYOUTS_FORMAT = 1
ISSUED, QUIZ, LAYOUTS, PROBLEMS = "issued.json", "quiz.json", "layouts.json", "problems"


class ExamRecord:
    def __init__(self, course: Course, name: str) -> None:
        self.course, self.name = course, name
        self.folder = course.root / "exams" / name
        self.path = self.folder / ISSUED
        self._spare = course.private / "exams" / f"{name}.zip"

    def read(self) -> dict[str, Any]:
        """The contents of issued.json, which are empty for an exam that has not been issued."""
        if not self.path.exists() and self._spare.exists():
            self._restore()
        return read_versioned(self.path, FORMAT)

    def write(self, contents: dict[str, Any]) -> None:
        write_versioned(self.path, FORMAT, **contents)
        self.update_spare()

    def read_quiz(self) -> dict[str, Any]:
        return read_versioned(self.folder / QUIZ, QUIZ_FORMAT)

    def quiz_pools(self) -> Pools:
        return pools_from_json(self.read_quiz().get("problems", {}))

    def write_quiz(self, size: int, pools: Pools) -> None:
        write_versioned(self.folder / QUIZ, QUIZ_FORMAT, size=size, problems=pools)

    def read_layouts(self) -> dict[str, Any]:
        self._restore_layouts()
        return read_versioned(self.folder / LAYOUTS, LAYOUTS_FORMAT)

    def write_layouts(self, copies: dict[str, list[str]], layouts: dict[str, str]) -> None:
        write_versioned(self.folder / LAYOUTS, LAYOUTS_FORMAT, copies=copies, layouts=layouts)

    def update_spare(self) -> None:
        self._restore_layouts()  # or their loss would spread to the spare
        files = {f"{PROBLEMS}/{name}": data for name, data in folder_files(self.folder / PROBLEMS).items()}
        # issued.json comes last, so that an interrupted restore is tried again.
        for path in (self.folder / QUIZ, self.folder / LAYOUTS, self.path):
            if path.exists():
                files[path.name] = path.read_bytes()
        write_file(self._spare, zipped(files))

    def require_never_issued(self) -> None:
        """Refuse an exam that has lost its record. The gradebook knows whether it once had one."""
        if not self.course.gradebook_path.exists():
            return
        with Gradebook(self.course) as gradebook:
            if gradebook.is_registered(self.name):
                raise UatError(
                    f"{self.name} has been issued, but {self.path} is missing, and it holds each copy's "
                    f"numbers. Restore exams/{self.name}/ from a backup or, if nobody has sat it, run "
                    f"`uat exam build {self.name} --redraw`."
                )

    def _restore_layouts(self) -> None:
        if not (self.folder / LAYOUTS).exists() and zipfile.is_zipfile(self._spare):
            self._restore(only=LAYOUTS)

    def _restore(self, only: str = "") -> None:
        try:
            with zipfile.ZipFile(self._spare) as spare:
                for name in spare.namelist():
                    if only in ("", name) and not (self.folder / name).exists():
                        write_file(self.folder / name, spare.read(name))
        except zipfile.BadZipFile:
            raise UatError(f"{self.path} is missing and {self._spare} damaged. Restore a backup.") from None
