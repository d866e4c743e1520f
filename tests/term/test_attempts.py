"""Which of several attempts counts, and what becomes of hand marks."""

import re
import shlex
import time
from datetime import UTC, datetime, timedelta

import pytest
from damage import write

from autograder.render.notebook import notebook_text


def test_a_displaced_better_attempt_is_flagged_and_can_be_brought_back(term):
    term.hand_in("week1", "sim1")
    term.hand_in("week1", "sim1", days_late=1, right=False)
    term.hand_in("week1", "sim2", right=False)
    term.hand_in("week1", "sim2", days_late=1)
    assert term.scores("week1") == {"sim1": 0, "sim2": 9}
    assert "better" not in term.flags("week1", "sim2")
    (command,) = re.findall(r"it earns 10\. To make it count, run `uat (.*?)`", term.flags("week1", "sim1"))
    term.uat(*shlex.split(command))
    assert term.scores("week1", grade=False)["sim1"] == 10
    assert "0 run now" in term.uat("grade", "week1")
    assert "because staff chose it" in term.uat("status", "week1", "--student", "sim1")


def test_the_best_attempt_is_judged_after_its_penalty(term):
    term.set_late('count = "BEST"')
    term.hand_in("essay", "sim1", right=False, essay="")
    term.hand_in("essay", "sim1", days_late=2, essay="")
    term.hand_in("essay", "sim1", days_late=3, essay="")
    assert term.scores("essay") == {"sim1": 8}
    assert "Attempt 2 of 3" in term.feedback("sim1", "essay")
    term.uat("collect", "essay", "attempts/sim1/essay/1", "--student", "sim1")
    assert term.scores("essay") == {"sim1": 0}


def test_the_best_attempt_is_final_only_when_no_other_can_beat_it(term):
    term.set_late('count = "best"')
    term.hand_in("essay", "sim1", essay="First thoughts.")
    term.hand_in("essay", "sim1", days_late=1, essay="Second thoughts.")
    for essay, mark, score in (("First", 1, None), ("Second", 0, 11)):
        term.uat("grade", "essay")
        assert f"{essay} thoughts" in (term.root / "autograded/sim1/essay/essay.ipynb").read_text()
        term.uat("mark", "essay", "sim1", "Q.why", mark)
        assert term.scores("essay", grade=False) == {"sim1": score}
    assert "First thoughts" in term.feedback("sim1", "essay")
    assert term.sql("SELECT manual_score FROM grade WHERE manual_score IS NOT NULL") == [(1,)]


def test_a_hand_mark_follows_its_answer(term):
    term.hand_in("essay", "sim1", days_late=-3, right=False, essay="One.")
    term.uat("grade", "essay")
    term.uat("mark", "essay", "sim1", "Q.why", 2, "--comment", "Nearly.")
    term.hand_in("essay", "sim1", days_late=-2, essay="Two.")
    assert term.scores("essay") == {"sim1": None}
    assert "given 2 by hand for another answer" in term.flags("essay", "sim1")
    assert "Nearly." not in term.feedback("sim1", "essay")
    term.hand_in("essay", "sim1", days_late=-1, essay="One.")
    assert (term.scores("essay"), term.flags("essay", "sim1")) == ({"sim1": 12}, "")
    assert "Nearly." in term.feedback("sim1", "essay")
    assert "replaces the hand mark of 2" in term.uat("mark", "essay", "sim1", "Q.why", "--clear")
    assert term.scores("essay") == {"sim1": None}


def test_the_hand_mark_of_another_attempt_outlasts_a_change_of_points(term):
    term.hand_in("essay", "sim1", days_late=-2, essay="One.")
    term.uat("grade", "essay")
    term.uat("mark", "essay", "sim1", "Q.why", 2)
    term.hand_in("essay", "sim1", essay="")
    assert term.scores("essay") == {"sim1": 10}
    term.set_for("essay", "points.Q.why = 4", 'late.count = "best"')
    term.uat("build", "essay")
    assert term.scores("essay") == {"sim1": 12}
    assert "has changed since it was marked" in term.flags("essay", "sim1")


def test_attempts_that_differ_only_in_a_data_file_have_their_own_results(term):
    term.set_late('count = "best"')
    notebook = term.notebook("week1", "sim1")
    write(notebook, "Q-slope-answer", "q_slope = float(open('slope.txt').read())")
    key = term.handout("week1").variants("sim1")["Q"].w / 4
    for days_late, slope in ((0, 0), (2, key)):
        term.hand_in(
            "week1",
            "sim1",
            days_late,
            files={"week1.ipynb": notebook_text(notebook), "slope.txt": str(slope)},
        )
    assert term.scores("week1") == {"sim1": 8}
    assert "0 run now" in term.uat("grade", "week1")


def upload(term, student, time, notebook):
    """Put work for week1 in the exchange, as `nbgrader submit` would at that time."""
    (folder := term.root / f"exchange/uat/inbound/{student}+week1+{time} UTC+x").mkdir()
    (folder / "week1.ipynb").write_text(notebook if isinstance(notebook, str) else notebook_text(notebook))
    (folder / "timestamp.txt").write_text(f"{time} UTC")
    return folder


def test_good_work_does_not_silently_become_a_zero_or_lose_its_score(term):
    term.uat("release", "week1")
    empty = (term.root / "release/week1/week1.ipynb").read_text()
    for student, later in (("sim1", empty), ("sim2", '{"cells": [')):
        upload(term, student, "2027-02-01 10:00:00", term.notebook("week1", student))
        upload(term, student, "2027-02-01 11:00:00", later)
    upload(term, "sim3", "2027-02-01 11:00:00", empty)
    term.uat("collect", "week1")
    assert "`uat collect week1 attempts/sim2/week1/1 --student sim2`" in term.uat("grade", "week1")
    assert term.scores("week1", grade=False) == {"sim1": 10, "sim2": None, "sim3": 0}
    assert "A later attempt (2027-02-01 11:00 UTC) holds no answers" in term.flags("week1", "sim1")
    assert "the latest that holds answers" in term.uat("status", "week1", "--student", "sim1")
    term.uat("collect", "week1", "submitted/sim1/week1", "--student", "sim1")
    assert term.scores("week1", grade=False)["sim1"] == 0


@pytest.mark.parametrize("count", ["latest", "best"])
def test_a_backdated_upload_is_flagged_and_loses_nothing_until_staff_say_so(term, count):
    now = datetime.now(UTC).replace(tzinfo=None)
    due, claimed = (f"{now - timedelta(hours=hours):%Y-%m-%d %H:%M:00}" for hours in (12, 13))
    term.edit("course.toml", "2027-02-01 23:59:00", due)
    term.set_late(f'count = "{count}"')
    term.uat("release", "week1")
    notebooks = {id: term.notebook("week1", id) for id in ("sim1", "sim2", "sim3")}
    upload(
        term, "sim1", claimed, notebooks["sim1"]
    )  # as if restored: nothing before it vouches for the clock
    time.sleep(0.02)
    upload(term, "sim2", datetime.now(UTC).replace(tzinfo=None), notebooks["sim2"])
    upload(term, "sim3", claimed, notebooks["sim3"])
    if count == "best":
        upload(term, "sim3", now, term.notebook("week1", "sim3", right=False))
    term.uat("collect", "week1")
    assert term.scores("week1") == {"sim1": 10, "sim2": 9, "sim3": 10}
    assert [id for id in notebooks if "last changed in the exchange" in term.flags("week1", id)] == ["sim3"]
    term.uat("extend", "week1", "sim3", "--days", 1)
    assert term.flags("week1", "sim3") == ""
    term.uat("extend", "week1", "sim3", "--days", 0)
    term.uat("collect", "week1", "--student", "sim3", "--sent", f"{now:%Y-%m-%d %H:%M}")
    term.uat("collect", "week1")
    assert term.scores("week1")["sim3"] == 9 and "last changed" not in term.flags("week1", "sim3")


def test_every_upload_to_the_exchange_is_an_attempt(term):
    term.set_late("max_days = 1")
    term.uat("release", "week1")
    for sent, right in (("01 10:00", False), ("02 10:00", True), ("05 10:00", False)):
        upload(term, "sim1", f"2027-02-{sent}:00.000000", term.notebook("week1", "sim1", right))
    for _ in range(2):
        term.uat("collect", "week1")
        assert term.scores("week1") == {"sim1": 9}
    assert len(list(term.root.glob("attempts/sim1/week1/*"))) == 2
    term.uat("collect", "week1", "attempts/sim1/week1/1", "--student", "sim1")
    term.uat("collect", "week1")
    assert term.scores("week1") == {"sim1": 0}
    assert term.uat("status", "week1", "--student", "sim1").count("was handed in at") == 3


def test_an_unreadable_attempt_is_not_hidden_by_the_best_one(term):
    term.set_late('count = "best"', "max_days = 2")
    for student, days_late in (("sim1", 5), ("sim2", -2)):
        term.hand_in("week1", student, -1, files={"week1.ipynb": '{"cells": ['})
        term.hand_in("week1", student, days_late)
    assert term.scores("week1") == {"sim1": None, "sim2": 10}
    assert "A later attempt (2027-01-31 22:59 UTC) cannot be read" in term.flags("week1", "sim2")


def test_the_time_that_status_asks_for_goes_to_the_attempt_that_counts(term):
    term.set_late('count = "best"')
    (term.root / "canvas.csv").write_text('Student,ID,SIS Login ID\n"One, Sim",101,sim1\n')
    term.uat("roster", "canvas.csv")
    for serial, right in ((501, True), (502, False)):
        (download := term.root / str(serial)).mkdir()
        notebook = notebook_text(term.notebook("week1", "sim1", right))
        (download / f"onesim_LATE_101_{serial}_week1.ipynb").write_text(notebook)
        term.uat("collect", "week1", download)
    assert term.scores("week1") == {"sim1": 10}
    term.uat("collect", "week1", "--student", "sim1", "--sent", "2027-02-04 10:00")
    assert term.scores("week1") == {"sim1": 7}
    assert "Attempt 1 of 2" in term.feedback("sim1", "week1")
