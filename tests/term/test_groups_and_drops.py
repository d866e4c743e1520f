"""Students who work together, are excused, or leave."""

import zipfile

import pytest
from nbgrader.coursedir import CourseDirectory

from autograder.gradebook.database import Gradebook
from autograder.integrations.nbgrader.formgrader.api import CourseAPI

CANVAS = """Student,ID,SIS Login ID,Section,week1 (7)
    Points Possible,,,,10
"One, Sim",11,sim1,A,
"Two, Sim",12,sim2,B,
"Three, Sim",13,sim3,B,
"""


def test_a_pair_shares_numbers_a_deadline_and_a_mark(term):
    term.set_for("essay", 'due_by_section.B = "2027-02-16"')
    term.hand_in("essay", "sim1", days_late=2, typed_id="sim2")
    term.uat("grade", "essay")
    assert term.status("essay")["sim1"]["state"] == "held"
    term.uat("group", "essay", "SIM1", "sim2@example.edu")
    assert "2 graded" in term.uat("grade", "essay")
    term.uat("mark", "essay", "sim2", "Q.why", 2)
    assert term.scores("essay", grade=False) == {"sim1": 10.8, "sim2": 10.8}
    assert "You share this mark with sim1" in term.feedback("sim2", "essay")
    term.uat("return", "essay", "--solutions")
    returned = zipfile.ZipFile(term.root / "returns/essay.zip")
    assert returned.read("sim1/essay-solution.ipynb") == returned.read("sim2/essay-solution.ipynb")
    term.uat("group", "essay", "sim2", "--undo")
    term.uat("grade", "essay")
    assert [row["state"] for row in term.status("essay").values()] == ["held", "missing", "missing"]
    assert not (term.root / "feedback/sim2/essay").exists()


def test_either_partner_may_hand_in_and_the_essay_is_marked_once(term):
    term.uat("group", "essay", "sim1", "sim2")
    term.hand_in("essay", "sim1", days_late=-1, right=False)
    term.uat("grade", "essay")
    term.uat("mark", "essay", "sim1", "Q.why", 3)
    term.hand_in("essay", "sim2", typed_id="sim1")
    assert term.scores("essay") == {"sim1": 13, "sim2": 13}
    assert "Do not mark this" in (term.root / "autograded/sim1/essay/essay.ipynb").read_text()
    term.uat("mark", "essay", "sim1", "Q.why", "--clear")
    assert term.scores("essay") == {"sim1": None, "sim2": None}


def test_a_pair_has_the_slip_days_that_both_have_and_both_spend_them(term):
    term.set_late("slip_days = 3")
    term.hand_in("week1", "sim1", days_late=2)
    term.uat("group", "week2", "sim1", "sim2")
    term.hand_in("week2", "sim2", days_late=2)
    assert term.scores("week2") == {"sim1": 9, "sim2": 9}
    assert "sim2 has 2 of the term's" in term.uat("status", "--student", "sim2")


@pytest.mark.parametrize(
    "table",
    [
        "id,group\nsim1,x\nsim3,X\nsim2,\n",
        "Pairs for week 1\n\nEmail;Team\nsim1@example.edu;1\nSIM3@example.edu;1\nsim2@example.edu;2\n",
        "name,canvas_user_id,login_id,group_name\nSim One,1,sim1,Pair 1\nSim Three,3,sim3,Pair 1\n",
    ],
)
def test_groups_from_a_table(term, table):
    (term.root / "pairs.csv").write_text(table)
    term.uat("group", "week1", "--from", "pairs.csv")
    assert term.uat("group", "week1") == "  sim1 and sim3 work together.\nweek1 has 1 group.\n"


def test_a_bad_table_forms_no_group(term):
    for rows, cause in (("sim1,x\nsim2,x\nsim1,y\nsim3,y", "listed twice"), ("sim1,x\nsim9,x", "Row 3")):
        (term.root / "pairs.csv").write_text(f"id,group\n{rows}\n")
        assert cause in term.uat("group", "week1", "--from", "pairs.csv", ok=False)
    assert "0 groups" in term.uat("group", "week1")


def test_a_dropped_student_is_left_out_and_comes_back_whole(term):
    term.uat("group", "week2", "sim1", "sim2")
    for name in ("week1", "week2"):
        term.hand_in(name, "sim1")
    term.uat("grade", "week1")
    term.uat("mark", "week1", "sim1", "Q.1", 7)
    term.uat("drop", "sim1")
    assert "dropped until" in term.uat("roster", "roster.csv")
    assert term.scores("week2") == {"sim2": 10}
    assert "sim1" not in {row["student_id"] for row in term.exported()}
    term.uat("report", "week1")
    assert "sim1" not in (term.root / "reports/week1.html").read_text()
    term.uat("drop", "sim1", "--undo")
    assert term.scores("week1", grade=False) == {"sim1": 7}


def test_an_excused_student_is_exported_as_canvas_expects(term):
    (term.root / "canvas.csv").write_text(CANVAS)
    for student in ("sim1", "sim2"):
        term.hand_in("week1", student)
    for student in ("sim2", "sim3"):
        term.uat("excuse", "week1", student)
    term.uat("grade", "week1")
    assert [row["week1 (7)"] for row in term.exported("week1", "--into", "canvas.csv")[1:]] == [
        "10",
        "EX",
        "EX",
    ]
    assert [(row["score"], row["state"]) for row in term.exported("week1")[1:]] == [("", "excused")] * 2
    term.uat("excuse", "week1", "sim2", "--undo")
    assert term.scores("week1", grade=False)["sim2"] == 10


def test_a_pairs_hand_mark_is_the_last_that_was_given_and_outlasts_the_pair(term):
    term.uat("group", "essay", "sim1", "sim2")
    for student, days_late, mark in (("sim1", -3, 1), ("sim2", -2, 3)):
        term.hand_in("essay", student, days_late, right=False, files={"notes.py": f"# {days_late}"})
        term.uat("grade", "essay")
        term.uat("mark", "essay", student, "Q.why", mark)
    term.hand_in("essay", "sim1", -1)
    assert term.scores("essay") == {"sim1": 13, "sim2": 13}
    term.uat("group", "essay", "sim2", "--undo")
    assert term.scores("essay") == {"sim1": 13, "sim2": 3}


def test_a_chosen_attempt_counts_until_a_partner_hands_in_a_later_one(term):
    term.uat("group", "week1", "sim1", "sim2")
    term.hand_in("week1", "sim1", -3, right=False)
    term.hand_in("week1", "sim2", -2)
    term.uat("collect", "week1", "download0/sim1", "--student", "sim1")
    assert term.scores("week1") == {"sim1": 0, "sim2": 0}
    term.hand_in("week1", "sim2", -1)
    assert term.scores("week1") == {"sim1": 10, "sim2": 10}


def test_each_partner_is_told_their_own_slip_days_and_gets_the_pairs_solution(term):
    term.set_late("slip_days = 3")
    term.hand_in("week1", "sim1", days_late=2)
    term.uat("group", "week2", "sim1", "sim2")
    term.hand_in("week2", "sim1", days_late=1)
    term.uat("grade", "week2")
    assert "1 slip day and leaves none" in term.feedback("sim1", "week2")
    assert "1 slip day and leaves 2" in term.feedback("sim2", "week2")
    term.uat("return", "week2", "--solutions")
    with zipfile.ZipFile(term.root / "returns/week2.zip") as returned:
        assert returned.read("sim2/week2-solution.ipynb") == returned.read("sim1/week2-solution.ipynb")


def test_the_formgraders_tables_know_of_dropped_students_and_dropped_parts(term):
    term.hand_in("essay", "sim1")
    term.hand_in("essay", "sim2", right=False)
    term.uat("grade", "essay")
    term.uat("correct", "essay", "Q.why", "--drop")
    term.uat("drop", "sim2")
    with Gradebook(term.loaded) as gradebook:
        rows = CourseAPI(gradebook, CourseDirectory(root=str(term.root))).get_submissions("essay")
    assert [(row["score"], row.get("state")) for row in rows] == [(10, None), (None, "dropped")]
    assert rows[0]["max_score"] == 10


def test_a_student_can_be_named_by_their_email(term):
    assert "sim2 is excused" in term.uat("excuse", "week1", "SIM2@example.edu")
    assert "has no student" in term.uat("excuse", "week1", "sim9@example.edu", ok=False)
