import csv
import io
from datetime import datetime

import pytest
from openpyxl import load_workbook

from autograder.bank import Number
from autograder.exams.copies import Exam
from autograder.exams.entries import read_entry
from autograder.gradebook.database import EnrolledStudent

EXAM = """
[exams.quiz]
questions = [{ problem = "A", points = 7 }, { problem = "D", points = 6 }]
"""


@pytest.fixture(scope="module")
def printed(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("printed") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    course.enrol("0012", "sim1", "sim2")
    course.uat("exam", "build", "quiz", "--spares", 1)
    course.enrol(EnrolledStudent("late", email="late@example.edu"))
    return course


@pytest.fixture
def course(printed, tmp_path):
    return printed.copy(tmp_path / "course")


@pytest.fixture
def rows(course):
    """Right answers by student. The spare copy's are under ""."""
    text = (course.root / "exams/quiz/keys.csv").read_text()
    return {row["student"]: row for row in csv.DictReader(io.StringIO(text))}


def mark(course, rows, *options, ok=True, **dialect):
    with (course.root / "sheet.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return course.uat("exam", "mark", "quiz", "sheet.csv", *options, ok=ok)


def scores(course):
    return {id: row["score"] for id, row in course.status("quiz").items() if row["score"] is not None}


def without(row, prefix):
    return {column: "" if column.startswith(prefix) else entry for column, entry in row.items()}


@pytest.mark.parametrize(
    ("cause", "entries"),
    [
        ("could be", ["1,234", "-12,500"]),
        ("date", ["7-Jan", "01. Jul", "1/7/2027", "01/07", "2027-01-07 00:00:00", "46394", "1.7.27"]),
        (
            "not a number",
            ["1/0", "1 234", "2+2", "2²", "nan", "1_0", "0.5, 0.6", "exit()", "#NAME?", "1,2,3"],
        ),
    ],
)
def test_entries_that_are_not_guessed_at(cause, entries):
    for entry in entries:
        with pytest.raises(ValueError, match=cause):
            read_entry(Number("x", "x", float), entry)


def test_marks_reach_status_feedback_and_export_with_follow_through_and_diagnosis(course, rows):
    mine = Exam(course.loaded, "quiz").copies[1].questions[0].variant
    slips = {"Q1.1": 1 - float(rows["sim1"]["Q1.1"]), "Q1.2": "wrong", "Q1.3": "-"}
    doubled = 2 * float(rows["sim1"]["Q1.5"])
    slips |= {"Q1.5": doubled, "Q1.6": mine.center + doubled / mine.w}
    said = mark(course, [rows["0012"] | {"student": "12"}, rows["sim1"] | slips, without(rows["sim2"], "Q")])
    assert "2 graded, 1 empty row" in said
    assert scores(course) == {"0012": 13, "sim1": 9}
    assert course.status("quiz")["sim2"]["state"] == "missing"
    assert "The mirror image" in course.feedback("sim1", "quiz")
    assert "follows correctly" in course.feedback("sim1", "quiz")
    course.uat("mark", "quiz", "sim1", "Q1", 5)
    assert "11 / 13" in course.feedback("sim1", "quiz")
    course.uat("export", "quiz", "--out", "grades.csv")
    exported = csv.DictReader(io.StringIO((course.root / "grades.csv").read_text("utf-8-sig")))
    assert [row["score"] and float(row["score"]) for row in exported] == [13, "", 11, ""]
    assert "cannot be drawn again" in course.uat("exam", "build", "quiz", "--redraw", ok=False)


def test_tolerance_is_that_of_the_notebooks(course, rows):
    near, far = (
        rows[id] | {"Q1.3": float(rows[id]["Q1.3"]) + off} for id, off in (("sim1", 0.001), ("sim2", 0.0011))
    )
    mark(course, [near, far])
    assert scores(course) == {"sim1": 13, "sim2": 12}


def test_an_ambiguous_entry_is_named_and_withholds_the_score_until_mended(course, rows):
    mark(course, [rows["sim1"]])
    said = mark(course, [rows["sim2"], rows["sim1"] | {"Q1.2": "1,234", "Q1.7": "a, b"}], ok=False)
    assert "Row 3, column E (Q1.2): '1,234' is a number that could be 1.234 or 1234" in said
    assert "Row 3, column J (Q1.7): 'a, b' is several letters" in said
    assert scores(course) == {"sim2": 13}
    assert course.status("quiz")["sim1"]["state"] == "held"
    assert not (course.root / "feedback/sim1/quiz").exists()
    mark(course, [rows["sim1"] | {"Q1.2": "1,234"}], "--decimal-comma", delimiter=";")
    assert scores(course) == {"sim1": 12, "sim2": 13}


def test_the_workbook_is_marked_and_its_dates_and_formulas_are_named(course, rows):
    book = load_workbook(course.root / "exams/quiz/answers.xlsx")
    for cells, id in zip(list(book.active.iter_rows())[1:], ("0012", "sim1", "sim2"), strict=False):
        for cell, entry in zip(cells, rows[id].values(), strict=True):
            assert cell.number_format == "@"
            cell.value = entry
    book.active["D2"] = float(rows["0012"]["Q1.1"])
    book.active["D3"], book.active["F4"] = datetime(2027, 1, 7), "=1/7"
    book.active["D3"].number_format = "d-mmm"
    book.save(course.root / "sheet.xlsx")
    said = course.uat("exam", "mark", "quiz", "sheet.xlsx", ok=False)
    assert "Row 3, column D (Q1.1): '2027-01-07 00:00:00' looks like a date" in said
    assert "Row 4, column F (Q1.3): '=1/7' is a formula" in said
    assert scores(course) == {"0012": 13}


def test_a_sheet_as_people_save_it(course, rows):
    lines = [[" Copy Code", *map(str.lower, list(rows["sim1"])[1:])], [], list(rows["sim1"].values())]
    text = "\r\n".join(";".join(f" {cell.swapcase()} " for cell in line) for line in lines)
    (course.root / "saved.csv").write_text(f"Room 2;;\r\n\r\n{text}\r\n;;;\r\n", "utf-8-sig")
    course.uat("exam", "mark", "quiz", "saved.csv")
    assert scores(course) == {"sim1": 13}


def test_later_sheets_for_other_students_or_questions_lose_nothing(course, rows):
    assert "Nobody has an entry for Q2" in mark(course, [rows["sim1"] | without(rows["sim1"], "Q2")])
    mark(course, [without(rows["sim1"], "Q"), rows["sim2"]])
    assert scores(course) == {"sim1": 7, "sim2": 13}
    mark(course, [without(rows["sim1"], "Q1")])
    assert scores(course) == {"sim1": 13, "sim2": 13}


@pytest.mark.parametrize(
    ("id", "change", "cause"),
    [
        ("sim1", {"copy": "ZZ1ZZZ"}, "Row 3, column A (copy): no copy has the code 'ZZ1ZZZ'"),
        ("sim1", {"student": "late"}, "was issued to sim1"),
        ("", {}, "Row 3, column B (student): copy"),
        ("", {"student": "latte"}, "not on the roster. Is it late?"),
        ("sim1", {"Q2.9": "1"}, "has no such box"),
    ],
)
def test_a_faulty_row_is_named_and_the_others_are_marked(course, rows, id, change, cause):
    assert cause in mark(course, [rows["sim2"] | {"Q2.9": ""}, rows[id] | change], ok=False)
    assert scores(course) == {"sim2": 13}


def test_rows_that_disagree_or_have_slipped_get_no_score(course, rows):
    assert "rows 2 and 3" in mark(course, [rows["sim1"], rows["sim1"] | {"Q1.1": "0"}], ok=False)
    mark(course, [rows["sim1"] | {"Q1.1": "SPLIT", "Q2.6": "", "copy": "SOON"}], ok=False)
    course.edit("sheet.csv", "SPLIT", "0,88")
    course.edit("sheet.csv", "SOON", rows["sim1"]["copy"])
    assert "more cells than headings" in course.uat("exam", "mark", "quiz", "sheet.csv", ok=False)
    del rows["sim2"]["Q1.4"]
    assert "no column for this box" in mark(course, [rows["sim2"]], ok=False)
    assert scores(course) == {}


def test_an_unnamed_copy_gets_its_student_from_the_sheet_and_can_be_reassigned(course, rows):
    mark(course, [rows[""] | {"student": "sim1"}])
    mended = [rows[""] | {"student": "Late@example.edu"}]
    assert "already marked for sim1" in mark(course, mended, ok=False)
    assert "already has marks" in mark(course, [rows["sim1"]], ok=False)
    mark(course, mended, "--reassign")
    assert scores(course) == {"late": 13}


def test_without_a_roster_the_sheets_name_the_students(course):
    course.sql("DELETE FROM student")
    course.uat("exam", "build", "quiz", "--copies", 2)
    text = (course.root / "exams/quiz/keys.csv").read_text()
    for number, row in enumerate(csv.DictReader(io.StringIO(text))):
        mark(course, [row | {"student": f"new{number}"}])
    assert scores(course) == {"new0": 13, "new1": 13}
    assert "not on the roster" in mark(course, [row | {"student": "../new"}], ok=False)


def test_answers_typed_in_a_classmates_row_are_flagged(course, rows):
    said = mark(course, [rows["sim1"] | {"copy": rows["sim2"]["copy"], "student": "sim2"}])
    assert f"fit copy {rows['sim1']['copy']}" in said
    assert "wrong row" in course.status("quiz")["sim2"]["flags"][0]
    assert scores(course)["sim2"] < 5
