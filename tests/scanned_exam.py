"""A small paper exam whose students have filled in their pages, and ways to scan and review them."""

import csv
import io
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from autograder.assignments.class_grading import mark_scans
from autograder.exams.copies import Exam
from autograder.exams.scans.contact_sheets import confirm
from autograder.exams.scans.placing import Placing
from autograder.exams.scans.review import Review
from autograder.exams.scans.store import ScanStore
from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.simulation.filling import TIDY
from autograder.simulation.hand import Hand
from autograder.simulation.sitting import Sitting, as_written

EXAMS = """
[exams.quiz]
questions = [{ problem = "A", points = 7 }]

[exams.other]
questions = ["A"]
"""
DPI = 150


@pytest.fixture(scope="session")
def printed_quiz(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("scanned") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAMS}\n[assignments.hw]")
    course.enrol("sim1", "sim2")
    course.uat("exam", "build", "quiz", "--spares", 1)
    course.uat("exam", "build", "other", "--copies", 1)
    course.enrol("sim3")
    return course


@pytest.fixture
def quiz(printed_quiz, tmp_path):
    return ScannedExam(printed_quiz.copy(tmp_path / "course"))


@pytest.fixture
def essay_quiz(course):
    """Its one question ends with a proof, Q1.7, which is worth 3 of the 10 points. Only sim1 has a copy."""
    course.edit(
        "course.toml",
        "[assignments.hw]",
        '[exams.quiz]\nexam_parts = true\nquestions = ["D"]\n[assignments.hw]',
    )
    course.enrol("sim1")
    course.uat("exam", "build", "quiz")
    return ScannedExam(course)


class ScannedExam:
    """The exam `quiz`, with a copy for each of sim1 and sim2, and a spare one. sim3 has none."""

    def __init__(self, course):
        self.course, self.exam = course, Exam(course.loaded, "quiz")
        self.copies = {copy.student or "spare": copy for copy in self.exam.copies}
        self.codes = {who: copy.code for who, copy in self.copies.items()}
        self.sitting, self.written, self._files = Sitting(self.exam), {}, 0

    def layout(self, who):
        return self.sitting.layouts.latest(self.codes[who])

    def right(self, who):
        return self.sitting.answers(self.copies[who], 1, np.random.default_rng(0))

    def pages(self, who, changes=None, hand=0, dpi=DPI):
        """The copy's pages without any padding, with the right answers but for the changes."""
        copy = self.copies[who]
        self.written[copy.code] = self.right(who) | (changes or {})
        sheets = self.sitting.sheets(
            copy, self.written[copy.code], Hand(np.random.default_rng(hand)), dpi, TIDY
        )
        return [
            sheet for sheet, page in zip(sheets, self.layout(who).pages, strict=True) if not page.is_padding
        ]

    def save(self, *pages):
        """Returns the name of a new TIFF with these pages."""
        self._files += 1
        first, *rest = map(Image.fromarray, pages)
        first.save(
            self.course.root / f"scan{self._files}.tif",
            save_all=True,
            append_images=rest,
            description=str(self._files),
        )
        return f"scan{self._files}.tif"

    def mark(self, *pages):
        return self.uat(self.save(*pages))

    def uat(self, *words, ok=True):
        return self.course.uat("exam", "mark", "quiz", "--jobs", 1, *words, ok=ok)

    def type(self, who, entries, *options, student=None, ok=True):
        row = (
            {"copy": self.codes[who], "student": student or who}
            | dict.fromkeys(self.right(who), "")
            | entries
        )
        text = io.StringIO()
        csv.writer(text).writerows([row, row.values()])
        (self.course.root / "sheet.csv").write_text(text.getvalue())
        return self.uat("sheet.csv", *options, ok=ok)

    def review(self, only=lambda box: True, written=None):
        """Confirm what the students wrote. Returns the labels of the boxes."""
        with self.placing() as placing:
            review = Review(self.exam, placing.gradebook)
            boxes = list(filter(only, review.to_review()))
            confirm(review, as_written(boxes, written or self.written), "ta1")
        return [box.place.label for box in boxes]

    @contextmanager
    def placing(self):
        with Gradebook(self.course.loaded) as gradebook:
            yield Placing(self.exam, gradebook, "ta1")
            mark_scans(Records(gradebook, "quiz"))

    def stored(self):
        """The stored pages, in the order of scanning."""
        with Gradebook(self.course.loaded) as gradebook:
            return sorted(ScanStore(gradebook, "quiz").pages(), key=lambda page: (page.file, page.place))

    def states(self):
        return [page.state for page in self.stored()]

    def status(self, student):
        return self.course.status("quiz")[student]

    def score(self, student):
        return self.status(student)["score"]

    def flags(self, student):
        return " ".join(self.status(student)["flags"])


def without_codes(page, layout, corners=None):
    page = page.copy()
    for corner, code in layout.codes.items():
        if corners is None or corner in corners:
            x, y, width, height = (round(length * DPI / 72) for length in code.grown(2))
            page[y : y + height, x : x + width] = 255
    return page
