"""Three sets and a paper exam for two sections, run by the real commands and confirmed by hand."""

import csv
import zipfile

import pytest
from small_term import DUE
from term_by_hand import DAY, Attempt, ProblemSet, Term, exam_score
from term_staff import Staff, after_due

SECTIONS = {f"sim{number}": "A" if number <= 4 else "B" for number in range(1, 9)}
EXAM = """
[exams.final]
parts.A = ["values", "forms"]
questions = [{ problem = "A", points = 8 }, { problem = "Q", points = 6 }]
"""
BOXES = {"Q1.1": 2, "Q1.2": 2, "Q1.3": 2, "Q1.4": 2, "Q2.1": 6}
WRONG_BOXES = {"sim1": {"Q1.1"}, "sim2": {"Q1.2", "Q2.1"}, "sim3": {"Q1.3", "Q1.4"}, "sim5": set(BOXES)}
WORKSHEET = (
    *("Identifier", "Full name", "Email address", "Status", "Group", "Grade", "Maximum grade"),
    *("Grade can be changed", "Last modified (submission)"),
)
MOODLE_TIME = "%A, %d %B %Y, %I:%M %p"


def hand_in(staff, name, student, days_late, **answers):
    """`days_late` counts from section A's due date."""
    attempt = Attempt(name, student, after_due(name, days_late), **answers)
    staff.term.attempts.append(attempt)
    staff.collect(attempt)


def first_set(staff):
    """The best attempt counts."""
    work = staff.term.sets["week1"]
    hand_in(staff, "week1", "sim1", 0)
    hand_in(staff, "week1", "sim1", 1, right=False)
    hand_in(staff, "week1", "sim2", 0, right=False)
    hand_in(staff, "week1", "sim2", 3)  # both slip days, and a day's penalty
    hand_in(staff, "week1", "sim3", 4)  # past max_days
    hand_in(staff, "week1", "sim4", 5)  # past it too, until the extension
    hand_in(staff, "week1", "sim5", 2)  # on time in section B
    hand_in(staff, "week1", "sim6", 6)  # the section, two extra days, an extension and a slip day
    hand_in(staff, "week1", "sim7", 3)
    hand_in(staff, "week1", "sim8", 0)
    staff.uat("grade", "week1")
    work.extended_to["sim4"] = DUE["week1"] + 4 * DAY
    staff.uat("extend", "week1", "sim4", "--until", work.extended_to["sim4"])
    staff.uat("extend", "week1", "sim6", "--days", 5)
    work.extended_by["sim6"] = 1
    staff.uat("extend", "week1", "sim6", "--days", 1)
    staff.uat("mark", "week1", "sim5", "Q.slope", 4)
    staff.uat("mark", "week1", "sim5", "Q.slope", "--clear")


def second_set(staff):
    """It comes from Moodle, whose worksheet states a pair across the sections, and an extension."""
    term, work = staff.term, staff.term.sets["week2"]
    work.groups.append(("sim1", "sim5"))
    work.extended_to["sim2"] = DUE["week2"] + 2 * DAY
    days_late = {"sim1": 3, "sim2": 3, "sim3": 3, "sim4": 2, "sim6": 5}
    attempts = {id: Attempt("week2", id, after_due("week2", days)) for id, days in days_late.items()}
    term.attempts += attempts.values()
    rows = [WORKSHEET]
    with zipfile.ZipFile(staff.root / "moodle.zip", "w") as download:
        for number, student in enumerate(SECTIONS, 1):
            first = term.team("week2", student)[0]
            attempt = attempts.get(first)
            status = "Submitted for grading" if attempt else "No submission"
            if student in work.extended_to:
                status += f" - Extension granted until: {work.extended_to[student]:{MOODLE_TIME}}"
            person = (f"Participant {number}", f"Simulated {student}", f"{student}@example.edu")
            sent = f"{attempt.sent:{MOODLE_TIME}}" if attempt else "-"
            rows.append((*person, status, f"Team {first}", "", "10.00", "Yes", sent))
            if student in attempts:
                folder = f"Team {first}_{100 + number}_assignsubmission_file"
                download.writestr(f"{folder}/week2.ipynb", staff.notebook_of(attempt))
    with (staff.root / "worksheet.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    staff.uat("collect", "week2", "moodle.zip", "--worksheet", "worksheet.csv")
    staff.uat("grade", "week2")
    work.excused.add("sim4")  # which gives a slip day back
    staff.uat("excuse", "week2", "sim4")


def third_set(staff):
    """It has an essay, which is marked before some students hand in again."""
    staff.term.sets["essay"].groups.append(("sim7", "sim8"))
    staff.uat("group", "essay", "sim7", "sim8")
    hand_in(staff, "essay", "sim1", -1, right=False, essay="Half of a proof.")
    hand_in(staff, "essay", "sim2", -1, essay="A guess.")
    hand_in(staff, "essay", "sim3", -1, essay="The whole proof.")
    hand_in(staff, "essay", "sim4", 2, essay="A guess.")
    hand_in(staff, "essay", "sim7", 0, right=False, essay="A guess.")
    assert len(staff.mark_essays()) == 5
    hand_in(staff, "essay", "sim1", 0, essay="Half of a proof.")
    hand_in(staff, "essay", "sim2", 0, essay="The whole proof.")
    hand_in(staff, "essay", "sim3", 1, right=False, essay="The whole proof.")
    hand_in(staff, "essay", "sim6", 5)
    hand_in(staff, "essay", "sim8", 4, essay="Half of a proof.")
    assert staff.mark_essays() == [(("sim2",), "The whole proof."), (("sim7", "sim8"), "Half of a proof.")]
    assert "it earns 13" in staff.flags("essay", "sim3")


def exam(staff):
    """Returns each student's score and maximum, as worked out by hand."""
    staff.uat("exam", "build", "final", "--jobs", 1)
    rows = list(csv.DictReader((staff.root / "exams/final/keys.csv").read_text("utf-8-sig").splitlines()))
    with (staff.root / "answers.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(row | dict.fromkeys(WRONG_BOXES.get(row["student"], ()), "777") for row in rows)
    staff.uat("exam", "mark", "final", "answers.csv")
    staff.uat("mark", "final", "sim1", "Q1.1", 1.5)
    staff.uat("mark", "final", "sim2", "Q1.2", 1)
    staff.uat("mark", "final", "sim2", "Q1.2", "--clear")
    staff.uat("correct", "final", "A.forms", "--drop")
    staff.uat("correct", "final", "Q2", "--full")
    by_hand = {"sim1": {"Q1.1": 1.5}}
    return {
        id: exam_score(BOXES, WRONG_BOXES.get(id, ()), by_hand.get(id, {}), {"Q1.3", "Q1.4"}, {"Q2.1"})
        for id in SECTIONS
        if id not in staff.term.dropped
    }


def test_a_whole_term_ends_in_the_grades_worked_out_by_hand(term):
    sets = {name: ProblemSet({"A": due, "B": due + 2 * DAY}) for name, due in DUE.items()}
    sets["week1"].count = "best"
    plan = Term(SECTIONS, sets, percent_per_day=10, max_days=3, slip_days=2, extra_days={"sim6": 2})
    staff = Staff(term.root, plan)
    staff.write_settings(EXAM)
    staff.import_roster()

    first_set(staff)
    staff.uat("drop", "sim7")
    second_set(staff)
    staff.uat("drop", "sim7", "--undo")
    third_set(staff)
    plan.dropped.add("sim8")  # whose work still counts for sim7
    staff.uat("drop", "sim8")
    papers = exam(staff)
    staff.grade_all()

    expected = plan.scores() | {("final", id): score for id, (score, _) in papers.items()}
    assert staff.exported_scores() == pytest.approx(expected)
    maxima = {row["student_id"]: float(row["max_score"]) for row in staff.exported("final")}
    assert maxima == {id: out_of for id, (_, out_of) in papers.items()}
    # The same grades as figures, so that a change to the rules on both sides cannot pass unseen.
    assert {name: [expected[name, f"sim{n}"] for n in range(1, 8)] for name in (*sets, "final")} == {
        "week1": [10, 9, 0, 10, 10, 10, 10],
        "week2": [10, 9, 9, "excused", 10, 10, "missing"],
        "essay": [12, 13, 2.7, 9.9, "missing", 9, 10.8],
        "final": [9.5, 8, 10, 10, 6, 10, 10],
    }
