import shutil
from datetime import UTC, datetime

import pytest
from nbgrader.api import Gradebook

from autograder.errors import UatError
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.dates import read_deadline

SENT = {
    "early": "2027-07-02 03:30:00.000000 UTC",
    "last_minute": "2027-07-01 23:59:59 -0400",
    "late": "2027-07-02 04:00:01 UTC",
    "later": "2027-07-04T12:00:00Z",
    "unknown": "teatime",
}


@pytest.fixture
def graded(course):
    course.edit("course.toml", '["A"]', '["A"]\ndue = "2027-07-01 23:59"\n[late]\npercent_per_day = 10')
    for student, sent in SENT.items():
        course.submit(student, course.solved(student), sent=sent)
    course.uat("grade", "hw")
    return course


def scores(course):
    return {student: row["score"] for student, row in course.status().items()}


def test_penalties_and_extensions(graded):
    assert scores(graded) == {"early": 12, "last_minute": 12, "late": 10.8, "later": 8.4, "unknown": 12}
    assert "timestamp.txt is unreadable" in graded.status()["unknown"]["flags"][0]
    assert "penalty of 10%" in graded.feedback("late")
    graded.uat("extend", "hw", "late", "--days", "1")
    graded.edit("course.toml", "[late]", 'extensions.later = "3 July 2027"\n[late]')
    assert [scores(graded)[student] for student in ("late", "later")] == [12, 10.8]
    assert "penalty" not in graded.feedback("late")
    assert "0 run now" in graded.uat("grade", "hw")
    with Gradebook(f"sqlite:///{graded.root}/gradebook.db") as gradebook:
        assert gradebook.find_assignment("hw").duedate == datetime(2027, 7, 2, 3, 59)
        assert gradebook.find_submission("hw", "later").late_submission_penalty == pytest.approx(1.2)
        assert gradebook.find_submission("hw", "late").late_submission_penalty == 0


def test_the_penalty_follows_a_later_hand_mark(graded):
    graded.uat("mark", "hw", "late", "A.1", "0")
    assert scores(graded)["late"] == 9


@pytest.mark.parametrize(
    "written",
    [
        *("2027-02-01 23:59", "2027-02-01", "1 Feb 2027 11:59 pm", "February 1, 2027", "2027/02/01 23:59"),
        *("2027-02-02T04:59:00Z", "2027-02-01 23:59 -05:00", "2027-02-02 05:59 Europe/Paris"),
    ],
)
def test_spellings_of_a_deadline(built, written):
    assert read_deadline(built.loaded, written, "due") == datetime(2027, 2, 2, 4, 59, tzinfo=UTC)


@pytest.mark.parametrize("written", ["01/02/2027", "1 February", "soon", "2027-02-01 23:59 CST", 5])
def test_an_ambiguous_deadline_is_refused(built, written):
    with pytest.raises(UatError, match="2027-02-01 23:59"):
        read_deadline(built.loaded, written, "due")


def test_a_deadline_needs_a_time_zone(course):
    course.edit("course.toml", 'timezone = "America/New_York"', "")
    with pytest.raises(UatError, match="no time zone"):
        read_deadline(course.loaded, "2027-02-01 23:59", "due")


def test_moving_or_removing_the_deadline_penalises_nobody(graded):
    graded.uat("extend", "hw", "later", "--days", "1")
    graded.edit("course.toml", "2027-07-01", "2027-07-08")
    assert set(scores(graded).values()) == {12}
    graded.edit("course.toml", 'due = "2027-07-08 23:59"', "")
    assert set(scores(graded).values()) == {12}


def test_archiving_a_submission_keeps_its_penalty(graded):
    shutil.rmtree(graded.root / "submitted/late")
    assert scores(graded)["late"] == 10.8


def test_extensions_by_email_and_for_strangers(graded):
    graded.enrol(EnrolledStudent("late", email="late@example.edu"))
    graded.edit(
        "course.toml",
        "[late]",
        'extensions = { "late@example.edu" = 2027-07-09, ltaer = 2027-07-09 }\n[late]',
    )
    assert scores(graded)["late"] == 12
    assert "'ltaer', who is not a known student" in graded.uat("status", "hw")
