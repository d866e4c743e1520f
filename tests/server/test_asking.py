"""A student asks for a second look."""

import pytest
from serving import serving

from autograder.gradebook import regrade_requests
from autograder.gradebook.regrade_requests import LONGEST_TEXT

PAGE = "/assignments/hw/requests"


@pytest.fixture(scope="module")
def course(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("asking") / "course")
    course.enrol(*(f"sim{number}" for number in range(1, 7)))
    course.uat("group", "hw", "sim1", "sim2")
    for id in ("sim1", "sim3", "sim4"):
        course.submit(id, course.solved(id))
    course.uat("grade", "hw")
    course.uat("return", "hw")
    course.submit("sim5", course.solved("sim5"))
    course.uat("grade", "hw")
    return course


@pytest.fixture(scope="module")
def served(course):
    with serving(course) as server:
        yield server


@pytest.fixture(scope="module")
def rows(course):
    return [row for student, row, score, *_ in course.rows() if student == "sim1" and score is not None]


def test_partners_share_a_request_and_nobody_else_sees_it(course, served, rows):
    assert "second look" not in course.uat("status", "hw")
    sent = served.student("sim1").post(PAGE, data={"part": rows[0], "reason": "<b>Mine</b> is right."})
    assert sent.ok and "has been sent" in sent.text
    partner = served.student("sim2")
    assert "&lt;b&gt;Mine&lt;/b&gt; is right." in partner.get(PAGE).text
    assert "Mine" not in served.student("sim3").get(PAGE).text
    assert "no open request" in partner.post(PAGE, data={"part": rows[0], "reason": "Again."}).text
    assert "1 request for a second look waits for an answer, from sim1" in course.uat("status", "hw")
    assert "second look at A.2 Center and bias" in course.uat("status", "hw", "--student", "sim2")


def test_a_refused_request_keeps_its_reason(served, rows):
    student, longest = served.student("sim3"), "x\r\n" * (LONGEST_TEXT // 2 - 1) + "yz"
    for part, reason, why in [
        ("Z-none", "Look at this.", "Choose a part"),
        (rows[0], " \r\n", "is empty"),
        (rows[0], longest + "!", "Shorten it"),
    ]:
        refused = student.post(PAGE, data={"part": part, "reason": reason})
        assert refused.status_code == 400 and why in refused.text and reason in refused.text
    assert student.post(PAGE, data={"part": rows[0], "reason": longest}).ok


def test_open_requests_are_limited(served, rows, monkeypatch):
    monkeypatch.setattr(regrade_requests, "MOST_OPEN", 2)
    student = served.student("sim4")
    answers = [student.post(PAGE, data={"part": row, "reason": "Why?"}) for row in rows[:3]]
    assert [each.status_code for each in answers] == [200, 200, 400]
    assert "which is the limit" in answers[2].text


def test_marks_stay_hidden_until_they_are_returned(served, rows):
    student = served.student("sim5")
    assert "<option" not in student.get(PAGE).text
    assert "<option" in served.student("sim3").get(PAGE).text
    refused = student.post(PAGE, data={"part": rows[0], "reason": "Why?"})
    assert refused.status_code == 400 and "has been returned" in refused.text
    assert served.student("sim6").get(PAGE).status_code == 404
