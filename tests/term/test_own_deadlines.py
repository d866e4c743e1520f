"""Sections, extra days, extensions, slip days and the last day for late work."""

import zipfile

import pytest

from autograder.course.settings import LateSettings
from autograder.gradebook.policy import Policy
from autograder.integrations.nbgrader.app import use_exchange


def test_sections_extra_days_and_extensions_add_up_in_any_order(term):
    for student in ("sim1", "sim2", "sim3"):
        term.hand_in("week1", student, days_late=6)
    term.uat("extend", "week1", "sim3", "--days", 1)
    assert term.scores("week1") == {"sim1": 4, "sim2": 4, "sim3": 5}
    term.set_for("week1", 'due_by_section.b = "2027-02-03"')
    term.edit("course.toml", "[late]", '[students."SIM3@example.edu"]\nextra_days = 2\n[late]')
    assert term.scores("week1", grade=False) == {"sim1": 4, "sim2": 6, "sim3": 9}
    said = term.uat("status", "week1", "--student", "sim3")
    for words in (
        "scores 9 out of 10",
        "in section b",
        "2 days extra",
        "extension of 1 day",
        "is 2027-02-06 23:59",
    ):
        assert words in said
    assert "until 2027-02-05 23:59" in term.uat("extend", "week1", "sim3", "--days", 0)


@pytest.mark.parametrize(
    ("listed", "key", "score"),
    [
        ("Section B", "B", 10),
        ("002", "2", 10),
        ("Lecture 1, Lab A, and Lab B", '"lab b"', 10),
        ("BB", "B", 8),
    ],
)
def test_a_section_as_rosters_spell_it(term, listed, key, score):
    (term.root / "roster.csv").write_text(f'Username;SECTION\nsim1;"{listed}"\n')
    term.uat("roster", "roster.csv")
    term.set_for("week1", f'due_by_section.{key} = "2027-02-03"')
    term.hand_in("week1", "sim1", days_late=2)
    assert term.scores("week1") == {"sim1": score}


def test_a_section_that_nobody_is_in_is_refused(term):
    term.set_for("week1", 'due_by_section.C = "2027-02-03"')
    assert "section 'C', but nobody on the roster" in term.uat("status", "week1", ok=False)


def test_days_are_added_by_the_clock_when_summer_time_starts(term):
    term.edit("course.toml", '"UTC"', '"America/New_York"')
    assert "2027-03-19 23:59 EDT" in term.uat("extend", "essay", "sim1", "--days", 32)


def test_slip_days_are_spent_in_order_of_deadline(term):
    term.set_late("slip_days = 3")
    term.hand_in("week2", "sim1", days_late=2)
    assert term.scores("week2") == {"sim1": 10}
    term.hand_in("week1", "sim1", days_late=2)  # collected later, but due earlier
    assert (term.scores("week1"), term.scores("week2")) == ({"sim1": 10}, {"sim1": 9})
    assert "uses 1 slip day and leaves none" in term.feedback("sim1", "week2")
    assert "none of the term's 3 slip days" in term.uat("status", "--student", "sim1")
    term.uat("excuse", "week1", "sim1")
    assert term.scores("week2") == {"sim1": 10}
    term.uat("excuse", "week1", "sim1", "--undo")
    term.set_for("week1", "late.slip_days = 1")
    assert (term.scores("week1"), term.scores("week2")) == ({"sim1": 9}, {"sim1": 10})


def test_work_past_the_last_day_earns_nothing_and_costs_nothing(term):
    term.set_late("max_days = 2", "slip_days = 5")
    term.hand_in("essay", "sim1", days_late=3)
    term.hand_in("essay", "sim2", days_late=2, essay="")
    term.hand_in("essay", "sim2", days_late=3, right=False)
    assert term.scores("essay") == {"sim1": 0, "sim2": 10}  # nobody has to mark the essay of sim1
    assert "more than 2 days late earns nothing" in term.flags("essay", "sim1")
    assert "came too late to count" in term.flags("essay", "sim2")
    assert "5 of the term's" in term.uat("status", "--student", "sim1")


def test_an_assignments_own_settings():
    course = LateSettings(10, 5, 3, 4, "best")
    assert Policy.of(course, None, is_exam=False) == Policy(10, 5, 3, 4, "best")
    assert Policy.of(course, None, is_exam=True) == Policy(10, 5, 3, 0, "best")
    assert Policy.of(course, LateSettings(max_days=0), is_exam=False) == Policy(10, 5, 0, 4, "best")
    assert Policy.of(course, LateSettings(grace_minutes=1), is_exam=False) == Policy(0, 1, 3, 4, "best")
    assert Policy.of(course, LateSettings(), is_exam=False) == Policy(0, 0, 3, 4, "best")


def test_a_student_whose_move_changes_a_past_deadline_is_named(term):
    term.set_for("week1", 'due_by_section.B = "2027-02-04"')
    term.hand_in("week1", "sim2", days_late=3)
    (term.root / "roster.csv").write_text("id,Section\nsim1,B\nsim2,A\nsim3,B\n")
    said = term.uat("roster", "roster.csv")
    assert "sim2 has moved from section B to A" in said and "sim1 has moved" not in said


def test_a_hubs_spelling_of_an_id_is_the_same_student_to_every_command(term):
    term.submit("SIM1", term.notebook("essay", "sim1"), "essay", sent="2027-02-18 10:00:00 UTC")
    term.uat("grade", "essay")
    term.uat("mark", "essay", "sim1", "Q.why", 0)
    term.uat("extend", "essay", "sim1", "--days", 5)
    term.uat("extend", "essay", "SIM1", "--days", 1)
    (term.root / "lms.csv").write_text("id,essay\nsim1,\n")
    term.uat("export", "essay", "--into", "lms.csv", "--out", "out.csv")
    assert (term.root / "out.csv").read_text().split()[1] == "sim1,8"
    assert list(term.status("week1")) == ["sim1", "sim2", "sim3"]


def test_feedback_waits_for_a_later_deadline_by_every_route(term):
    def with_feedback():
        pages = [path.read_text() for path in term.root.glob("exchange/uat/feedback/*.html")]
        return [id for id in ("sim1", "sim2") if any(id in page for page in pages)]

    def in_zip():
        term.uat("return", "week1", "--zip", "all.zip", "--solutions")
        with zipfile.ZipFile(term.root / "all.zip") as packed:
            return sorted({name.partition("/")[0] for name in packed.namelist()})

    term.edit("course.toml", "2027-02-01", "2020-02-01")
    term.uat("release", "week1")
    for id in ("sim1", "sim2", "sim3"):
        term.submit(id, term.notebook("week1", id), "week1", sent="2020-01-01 10:00:00.0 UTC")
    for id in ("sim1", "sim2"):
        (term.root / f"submitted/{id}/week1/submission_secret.txt").write_text(id)
    for id in ("sim2", "sim3"):
        term.uat("extend", "week1", id, "--until", "2998-01-01")
    term.uat("grade", "week1")

    said = term.uat("return", "week1")
    assert "still to come, for sim2, sim3. Return week1 again after 2998-01-01 23:59 UTC." in said
    assert not (term.root / "returns/week1.zip").exists()
    assert "still to come, for sim2, sim3." in use_exchange(term.loaded, "ReleaseFeedback", "week1").notes[0]
    assert with_feedback() == in_zip() == ["sim1"]

    for id in ("sim2", "sim3"):
        term.uat("extend", "week1", id, "--until", "2020-02-03")
    assert "still to come" not in term.uat("return", "week1")
    assert (with_feedback(), in_zip()) == (["sim1", "sim2"], ["sim1", "sim2", "sim3"])
