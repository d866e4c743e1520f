"""A released homework with one blank of each kind, and a server that the tests of a file share."""

import itertools
import shutil

import pytest
from kit import ROOT, CourseFixture
from serving import serving

from autograder.render.notebook import answered, right_answers

SETTINGS = """
[course]
pool_size = 200
timezone = "UTC"
exchange = "exchange"

[late]
percent_per_day = 10

[assignments.hw]
problems = ["T"]
due = "2999-01-01 12:00"
tries = 2

[assignments.quiet]
problems = ["T"]
due = "2999-01-01 12:00"

[assignments.unreleased]
problems = ["T"]
"""


class ServedClass(CourseFixture):
    _numbers = itertools.count(1)

    def new_student(self):
        self.enrol(id := f"sim{next(self._numbers)}")
        return id

    def notebook(self, student, name="hw", **changes):
        """A right notebook under this id, but for the changes. None leaves a blank unanswered."""
        handout = self.handout(name)
        written = right_answers(handout.problems[0], handout.variants(student)["T"]) | changes
        return answered(handout, student, {blank: text for blank, text in written.items() if text})


@pytest.fixture(scope="session")
def released_class(tmp_path_factory):
    course = ServedClass.new(tmp_path_factory.mktemp("released") / "course", SETTINGS)
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    for name in ("quiet", "hw"):
        course.uat("release", name)
    return course


@pytest.fixture(scope="module")
def open_class(released_class, tmp_path_factory):
    """The course and its server. Each test should enrol students of its own."""
    course = ServedClass(released_class.copy(tmp_path_factory.mktemp("open") / "course").root)
    with serving(course) as served:
        yield course, served
