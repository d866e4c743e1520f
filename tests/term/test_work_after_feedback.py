"""Work that is handed in after its feedback was returned counts, and is flagged until staff choose."""

import re
import shlex
from datetime import UTC, datetime, timedelta

import pytest
from small_term import DUE

from autograder.render.notebook import notebook_text

FLAG = "after their feedback was returned"


def in_hours(hours):
    return f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%d %H:%M:%S} UTC"


def send(term, student, hours, right=True):
    """Collect an attempt that was sent this many hours from now, or at no stated time."""
    folder = term.root / f"download{len(list(term.root.glob('download*')))}" / student
    folder.mkdir(parents=True)
    (folder / "week1.ipynb").write_text(notebook_text(term.notebook("week1", student, right)))
    if hours is not None:
        (folder / "timestamp.txt").write_text(in_hours(hours))
    term.uat("collect", "week1", folder.parent)


def return_wrong_answers(term, students, due=-5, sent=-6):
    term.edit("course.toml", str(DUE["week1"]), in_hours(due))
    term.set_late("slip_days = 2")
    for student in students:
        send(term, student, sent, right=False)
    term.uat("grade", "week1")
    term.uat("return", "week1")


def flagged(term):
    return {id for id, row in term.status("week1").items() if FLAG in " ".join(row["flags"])}


def test_only_late_work_sent_after_the_return_is_flagged(term):
    return_wrong_answers(term, ["sim1", "sim2", "sim3"])
    send(term, "sim1", 1)
    send(term, "sim2", -1)  # late, but before the return
    send(term, "sim3", 1)
    term.uat("extend", "week1", "sim3", "--days", 1)
    assert term.scores("week1") == {"sim1": 10, "sim2": 10, "sim3": 10}
    assert flagged(term) == {"sim1"}
    assert [row["student_id"] for row in term.exported("week1") if FLAG in row["note"]] == ["sim1"]
    (term.root / "lms.csv").write_text("id,week1\nsim1,\nsim2,\nsim3,\n")
    notes = term.uat("export", "week1", "--into", "lms.csv", "--no-scale", "--out", "upload.csv")
    assert notes.count(FLAG) == 1
    term.uat("report", "week1")
    assert "Handed in after the feedback" in (term.root / "reports/week1.html").read_text()
    term.uat("return", "week1")
    assert flagged(term) == {"sim1"}


@pytest.mark.parametrize(("sent", "again"), [(-6, 1), (None, None)], ids=["with times", "without"])
def test_the_flags_commands_make_either_attempt_count_and_clear_it(term, sent, again):
    return_wrong_answers(term, ["sim1", "sim2"], sent=sent)
    send(term, "sim1", again)
    send(term, "sim2", again)
    term.uat("grade", "week1")
    term.uat("return", "week1")
    for student, choice in (("sim1", 0), ("sim2", 1)):
        commands = re.findall(r"`uat (collect .*?)`", term.flags("week1", student))
        term.uat(*shlex.split(commands[choice]))
    assert term.scores("week1") == {"sim1": 10, "sim2": 0}
    assert not flagged(term)


@pytest.mark.parametrize(("sent", "again"), [(-6, 1), (None, None)], ids=["with times", "without"])
def test_feedback_on_a_draft_may_be_used_until_the_deadline(term, sent, again):
    return_wrong_answers(term, ["sim1", "sim2"], due=5, sent=sent)
    send(term, "sim1", again)
    send(term, "sim2", 6)
    assert term.scores("week1") == {"sim1": 10, "sim2": 10}
    assert flagged(term) == {"sim2"}


def test_a_partners_feedback_counts_and_the_same_work_again_does_not(term):
    return_wrong_answers(term, ["sim1", "sim3"])
    term.uat("group", "week1", "sim1", "sim2")
    send(term, "sim2", 1)
    send(term, "sim3", 1, right=False)
    assert flagged(term) == {"sim1", "sim2"}
