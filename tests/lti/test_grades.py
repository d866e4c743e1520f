"""The LMS holds final grades, and no others."""

import re
import shlex
import shutil
import threading
import time
from contextlib import closing

import pytest
from flask import abort, make_response, request
from ordinary_course import LATE, OrdinaryCourse
from serving import eventually
from stand_in_lms import SCORES

from autograder.integrations.lti import client, store
from autograder.integrations.lti.grade_report import grade_reports
from autograder.integrations.lti.sync import LmsSync
from autograder.server.live import LiveCourse

WEEK1 = {"u1": 10, "u2": 9}


@pytest.fixture
def returned(term):
    term.uat("return", "week1")
    return term


def background_round(term):
    """What a server does when it starts. Returns the report on week1."""
    with closing(LiveCourse(term.loaded)) as course:
        LmsSync(course).run()
        with course.gradebook() as gradebook:
            return grade_reports(gradebook)["week1"]


def test_a_grade_is_sent_once_it_is_marked_and_returned(term, lms):
    term.sync()
    assert not lms.columns
    term.uat("return", "week1")
    term.uat("return", "essay")
    said = term.sync()
    assert (
        "week1: 2 in the LMS, 0 to send, 0 failed, 1 missing" in said and "1 waiting for hand marks" in said
    )
    assert (lms.grades("Week1"), lms.grades("Essay")) == (WEEK1, {})
    term.uat("mark", "essay", "sim1", "Q-why", 1)
    term.sync()
    assert lms.grades("Essay") == {"u1": 11}
    term.sync()
    assert lms.calls.count("scores") == 3 and len(lms.columns) == 2


def test_a_changed_grade_is_sent_again_and_one_that_is_no_longer_final_is_taken_back(returned, lms):
    term = returned
    term.sync()
    term.uat("mark", "week1", "sim1", "Q-slope", 0)
    term.uat("extend", "week1", "sim2", "--days", 2)
    term.sync()
    assert lms.grades("Week1") == {"u1": 0, "u2": 10}

    term.hand_in("week1", "sim2", days_late=2, right=False)
    term.uat("excuse", "week1", "sim1")
    said = term.sync()
    assert "excuse them in the LMS too" in said and "sim2: Their grade was taken back" in said
    assert lms.grades("Week1") == {}
    term.uat("grade", "week1")
    assert "1 not returned" in term.sync()
    assert lms.grades("Week1") == {}
    term.uat("return", "week1")
    term.sync()
    assert lms.grades("Week1") == {"u2": 0}


@pytest.mark.parametrize(("command", "grade"), [(0, 0), (1, 10)], ids=["the new one", "the earlier one"])
def test_work_sent_after_the_feedback_waits_until_staff_choose_an_attempt(returned, lms, command, grade):
    term = returned
    term.sync()
    term.hand_in("week1", "sim1", days_late=36500, right=False)
    term.uat("grade", "week1")
    term.uat("return", "week1")
    assert "1 waiting for a choice of attempt" in term.sync()
    assert lms.grades("Week1") == {"u2": 9}
    term.uat(*shlex.split(re.findall(r"`uat (collect .*?)`", term.flags("week1", "sim1"))[command]))
    term.uat("grade", "week1")
    term.sync()
    assert lms.grades("Week1") == {"u1": grade, "u2": 9}


def test_a_grade_whose_lateness_is_in_doubt_is_sent_with_a_note(returned, lms):
    assert "sim2:" not in returned.sync()
    (returned.root / "submitted/sim2/week1/timestamp.txt").write_text("last night")
    assert "sim2: 10 out of 10 was sent, but its lateness is in doubt." in returned.sync()
    assert lms.grades("Week1") == {"u1": 10, "u2": 10}


def test_held_work_is_not_sent(term, lms):
    term.hand_in("week1", "sim3", typed_id="sim1")
    term.uat("grade", "week1")
    term.uat("return", "week1")
    assert "1 held" in term.sync()
    assert lms.grades("Week1") == WEEK1


def test_a_grade_that_changes_while_the_class_is_being_sent_goes_as_it_now_is(returned, lms):
    def excuse():
        if request.endpoint == "scores":
            returned.sql("INSERT OR IGNORE INTO uat_excused VALUES ('week1', 'sim2')")

    lms.before = excuse
    returned.sync()
    assert lms.grades("Week1") == {"u1": 10} and lms.calls.count("scores") == 1


def test_undoing_a_match_moves_the_grade(returned, lms):
    returned.sync()
    for student in ("sim1", "sim3"):
        returned.uat("lti", "unmatch", student)
    assert "sim1: 10 out of 10 was not sent" in returned.sync(ok=False)
    assert lms.grades("Week1") == {"u2": 9}
    returned.uat("lti", "match", "u3", "sim1")
    returned.sync()
    assert lms.grades("Week1") == {"u2": 9, "u3": 10}


def test_retries_back_off_and_survive_a_restart(returned, lms, monkeypatch):
    lms.before = lambda: abort(503) if request.endpoint == "scores" else None
    first = background_round(returned)
    assert "503" in first.retry.error and (first.to_send, lms.calls.count("scores")) == (2, 1)
    lms.calls.clear()
    assert background_round(returned) == first and not lms.calls

    class Later:
        time = staticmethod(lambda: Later.now)
        now = first.retry.at + 1

    monkeypatch.setattr(store, "time", Later)
    assert background_round(returned).retry.at == Later.now + 2 * store.FIRST_WAIT
    lms.before, Later.now = lambda: None, Later.now + 2 * store.FIRST_WAIT
    assert not background_round(returned).retry.error
    assert lms.grades("Week1") == WEEK1


def test_one_refused_grade_holds_up_no_other(returned, lms):
    lms.locked.add("u1")
    assert "sim1: 10 out of 10 was not sent. The LMS answered 500" in returned.sync(ok=False)
    assert lms.grades("Week1") == {"u2": 9}
    del lms.users["u1"]
    assert "no longer a student in the LMS" in returned.sync(ok=False)
    returned.uat("drop", "sim1")
    assert "sim1: Their grade was not taken back" in returned.sync()


def test_a_grade_whose_answer_was_lost_is_still_taken_back(returned, lms):
    lms.after = lambda: make_response("", 504) if request.endpoint == "scores" else None
    returned.sync(ok=False)
    assert lms.grades("Week1") == {"u1": 10}
    lms.after = lambda: None
    returned.uat("excuse", "week1", "sim1")
    returned.sync()
    assert lms.grades("Week1") == {"u2": 9}


def test_a_missing_scope_a_silent_lms_and_a_deleted_column(returned, lms, monkeypatch):
    lms.scopes.remove(SCORES)
    assert "Ask its administrator" in returned.sync(ok=False)
    lms.scopes.add(SCORES)
    with monkeypatch.context() as patch:
        patch.setattr(client, "SECONDS", 0.05)
        lms.before = lambda: time.sleep(0.5)
        assert "gave no answer" in returned.sync(ok=False)
    lms.before = lambda: None
    returned.sync()
    lms.columns.clear()
    returned.sync()
    assert lms.grades("Week1") == WEEK1


def test_the_server_sends_by_itself_and_answers_pages_meanwhile(set_up, lms, served, sync_on_page):
    arrived, released = threading.Event(), threading.Event()

    def hold():
        if request.endpoint == "scores":
            arrived.set()
            released.wait(60)

    lms.before = hold
    set_up.uat("return", "week1")
    served.app.extensions["lti"].wake()
    assert arrived.wait(60)
    assert "Sending week1: 0 of 2" in served.staff().get("/staff/lms/").text
    released.set()
    eventually(lambda: lms.grades("Week1") == WEEK1)

    with served.live.editing("week1") as batch:
        batch.records.sql("UPDATE grade SET manual_score = 5")
    served.live.changed(["sim2"])
    served.app.extensions["lti"].wake()
    eventually(lambda: lms.grades("Week1")["u2"] == 4.5)
    lms.before = lambda: abort(503)
    assert "Sending has stopped" in sync_on_page()


def test_a_hand_mark_on_an_earlier_answer_is_not_final(term, lms):
    term.uat("mark", "essay", "sim1", "Q-why", 3)
    term.hand_in("essay", "sim1", essay="Something else.")
    term.uat("grade", "essay")
    term.uat("return", "essay")
    assert "1 waiting for hand marks" in term.sync()
    term.uat("mark", "essay", "sim1", "Q-why", 2)
    term.sync()
    assert lms.grades("Essay") == {"u1": 12}


def test_an_assignment_that_is_gone_keeps_its_column_and_stops_no_other(returned, lms):
    returned.sync()
    returned.edit("course.toml", "[assignments.week1]", "[assignments.renamed]")
    returned.uat("mark", "essay", "sim1", "Q-why", 1)
    returned.uat("return", "essay")
    assert "week1 is no longer in the course" in returned.sync(ok=False)
    assert (lms.grades("Week1"), lms.grades("Essay")) == (WEEK1, {"u1": 11})


def test_an_exam_on_paper(term, lms):
    term.edit("course.toml", "[lti]", '[exams.quiz]\nquestions = [{ problem = "A", points = 7 }]\n[lti]')
    term.uat("exam", "build", "quiz")
    term.uat("exam", "mark", "quiz", shutil.copy(term.root / "exams/quiz/keys.csv", term.root / "sheet.csv"))
    term.sync()
    assert not lms.columns
    term.uat("return", "quiz")
    term.sync()
    assert lms.grades("Quiz") == {"u1": 7, "u2": 7, "u3": 7}


@pytest.mark.slow
def test_an_ordinary_nbgrader_assignment(term, lms):
    ordinary = OrdinaryCourse(term.root)
    ordinary.generate()
    ordinary.hand_in("sim1", "p1", "p2", sent=LATE)
    term.uat("grade", "ps1")
    term.uat("return", "ps1")
    assert "1 waiting for hand marks" in term.sync()
    ordinary.mark("sim1", why=2, tidy=1, extra=0.5)
    term.sync()
    assert lms.grades("Ps1") == {"u1": pytest.approx(ordinary.standing("sim1")[1])}
    assert 0 < lms.grades("Ps1")["u1"] < 9.5  # the late plugin has taken its share
