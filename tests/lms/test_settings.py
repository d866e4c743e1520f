import pytest

from autograder.course.settings import read_settings
from autograder.errors import UatError

CLEAN = """\
[late]
percent_per_day = 2.5

[assignments.hw]
problems = ["A", "B"]
points.A.values = 4
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "course.toml").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_settings(tmp_path / "course.toml")

    return read


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff# Spring\r\n\r\n" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("late", "LATE").replace("problems", "Problems").replace("_", "-"),
        CLEAN.replace("2.5", '"2.5"'),
        CLEAN.replace('["A", "B"]', '"A; B"'),
        CLEAN.replace("points.A.values = 4", 'points = { "A.values" = 4 }'),
    ],
)
def test_settings_as_people_type_them(read, content):
    settings = read(content)
    assert settings == read(CLEAN)
    assert (settings.late.percent_per_day, settings.assignments["hw"].problems) == (2.5, ["A", "B"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("Spring term\n" + CLEAN, "line 1: Spring term"),
        (CLEAN.replace("2.5", "2,5"), "decimals with a point"),
        (CLEAN.replace('"A"', "“A”"), "straight quotes"),
        (CLEAN.replace("= 4", "=\xa04"), "special space"),
        (CLEAN + "[late]\n", "Keep one"),
        (CLEAN + 'title = "open', "line 7: title"),
        (CLEAN.replace("2.5", '"10%"'), "late.percent_per_day"),
        (CLEAN.replace("problems", "problem"), "Did you mean 'problems'"),
        (CLEAN + '[exams.HW]\nquestions = ["A"]', "more than one"),
        (CLEAN.encode("utf-16"), "Save it again as UTF-8"),
        (("# Één\n" + CLEAN).encode("cp1252"), "Save it again as UTF-8"),
    ],
)
def test_a_fault_is_named(read, content, cause):
    with pytest.raises(UatError, match=cause):
        read(content)
