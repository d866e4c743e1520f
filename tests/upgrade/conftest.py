import tarfile
from pathlib import Path

import pytest
from kit import CourseFixture


@pytest.fixture
def old(tmp_path):
    """The course that make_course.py made."""
    with tarfile.open(Path(__file__).with_name("course-0.1.0.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # which came in Python 3.11.4
        archive.extractall(tmp_path)
    return CourseFixture(tmp_path / "course")
