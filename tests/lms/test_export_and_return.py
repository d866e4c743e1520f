import csv
import json
import zipfile

import pytest
from kit import SMALL
from openpyxl import Workbook, load_workbook

from autograder.gradebook.database import EnrolledStudent

EXAM = """
[exams.quiz]
questions = [{ problem = "A", points = 10 }]
"""


@pytest.fixture(scope="module")
def graded(built, tmp_path_factory):
    """001 and `excused` have 12 points, `half` has 11.5, `again` has resubmitted, and `absent` is missing."""
    course = built.copy(tmp_path_factory.mktemp("graded") / "course")
    course.enrol(EnrolledStudent("001", "=1+1", "@Sim\x07"), "absent")
    for id in ("001", "half", "again", "excused"):
        course.submit(id, course.solved(id))
    course.uat("grade", "hw", "-j", 1)
    course.uat("mark", "hw", "half", "A.1", 1.5)
    course.submit("again", "a later attempt")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return graded.copy(tmp_path / "course")


@pytest.fixture
def fill(course, save):
    def fill(content, *options, ok=True):
        said = course.uat(
            "export", "hw", "--into", save("in.csv", content), "--out", "out.csv", *options, ok=ok
        )
        return ((course.root / "out.csv").read_bytes().decode() if ok else None), said

    return fill


@pytest.mark.parametrize(
    ("form", "grade"),
    [
        ('\ufeffSpring\r\n\r\nid;note;hw\r\n"HALF";"a;""b""\r\nc";{}\r\n;;\r\nabsent;1,25;', "11,5"),
        ("id;quiz;hw\nhalf;1.25;{}\n", "11.5"),
        ('id,quiz,hw,last\rhalf,"1,25",{},=A1\r', '"11,5"'),
        ('id\tsize\thw\nhalf\t5" disk\t{}', "11.5"),
    ],
)
def test_only_the_grade_changes(fill, form, grade):
    assert fill(form.format(""))[0] == form.format(grade)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_the_copy_keeps_the_encoding(course, save, encoding):
    form = '\ufeff"a;é";id;hw\n;half;{}\n'
    course.uat("export", "hw", "--into", save("in.csv", form.format("").encode(encoding)), "--out", "out.csv")
    assert (course.root / "out.csv").read_bytes() == form.format("11,5").encode(encoding)


def test_only_final_grades_are_written_and_the_rest_is_said(fill):
    filled, said = fill("id,hw\n001\nhalf,3\nagain,12\nexcused,EX\nabsent,\nstranger,\n")
    assert filled == "id,hw\n001,12\nhalf,11.5\nagain,12\nexcused,EX\nabsent,\nstranger,\n"
    assert "again is ungraded. The 12 already in the file is still there, and is not final." in said
    assert "11.5 replaces 3" in said and "excused stays EX" in said and "Row 7 (stranger)" in said
    assert "001 handed in work, but has no row" in fill("id,hw\nhalf,\n")[1]


def test_work_that_waits_for_hand_marks_stays_blank(course, save):
    save("course.toml", f'{SMALL}\n[assignments.essay]\nproblems = ["X5"]\nparts.X5 = ["promise"]')
    course.uat("build", "essay")
    course.submit("half", course.solved("half", "essay"), "essay")
    course.uat("grade", "essay", "-j", 1)
    said = course.uat("export", "--into", save("in.csv", "id,essay,hw\nhalf,,\n"), "--out", "out.csv")
    assert (course.root / "out.csv").read_text() == "id,essay,hw\nhalf,,11.5\n"
    assert "half is waiting for hand marks" in said
    assert "hand marks still to come for half" in course.uat("return", "essay")


def test_another_maximum(fill):
    form = "Username,hw [Total Pts: 10 Score] |1\nhalf,{}"
    filled, said = fill(form.format(""))
    assert filled == form.format(9.58) and "Scaled from 12 points to the column's 10" in said
    filled, said = fill(form.format(""), "--no-scale")
    assert filled == form.format(11.5) and "over the column's maximum" in said
    assert "not a plain number" in fill('id,"hw [Total Pts: 1,000 Score] |1"\nhalf,', ok=False)[1]


@pytest.mark.parametrize(
    "column",
    [
        "Assignment: hw (Real)",
        "hw (Real)",
        "Aufgabe: hw (Punkte)",
        "Devoir&nbsp;hw (Brut)",
        "Devoir : hw (Brut)",
        "Tarea: hw (Real)",
        "hw Points Grade",
    ],
)
def test_an_lms_column_that_states_no_maximum_needs_one(fill, column):
    form = f"Username,{column}\n001,{{}}\n"
    assert "--out-of 100" in fill(form.format("-"), ok=False)[1]
    assert fill(form.format("-"), "--out-of", 100)[0] == form.format(100)
    assert fill(form.format("-"), "--no-scale")[0] == form.format(12)


def test_what_an_import_into_moodles_gradebook_does_is_said(fill):
    form = "Username,ID number,Assignment: hw (Percentage),Assignment: hw (Real)\n001,,-,{}\nhalf,7,-,{}\n"
    filled, said = fill(form.format("-", "-"), "--out-of", 24)
    assert filled == form.format(24, 23)
    assert "overrides" in said and "By ID number it fails, since 001 has none" in said
    assert "out of 10." in fill("id,hw [Total Pts: 10 Score] |1\nhalf,", "--out-of", 24, ok=False)[1]


def test_the_column_is_never_guessed(fill):
    assert "--column 'hw 2 (5)'" in fill("id,hw 2 (5)\nhalf,\n", ok=False)[1]
    assert "several columns" in fill("id,hw (5),HW (6)\nhalf,,\n", ok=False)[1]
    assert fill("id,hw (5),HW (6)\nhalf,,\n", "--column", "6")[0].endswith("half,,11.5\n")
    assert "does not take points" in fill("id,hw [Total Pts: 10 Letter] |1\nhalf,\n", ok=False)[1]
    assert "are both half" in fill("id,hw\nhalf,\nHalf,\n", ok=False)[1]


def test_into_a_workbook(course):
    book = Workbook()
    sheet = book.create_sheet("Marks")
    sheet["B2"], sheet["C2"], sheet["B3"], sheet["D3"] = "ID", "HW", 1, "=C3*2"
    sheet["B3"].number_format = "000"
    book.save(course.root / "in.xlsx")
    course.uat("export", "hw", "--into", "in.xlsx", "--out", "out.xlsx")
    sheet = load_workbook(course.root / "out.xlsx")["Marks"]
    assert [cell.value for cell in sheet[3]] == [None, 1, 12, "=C3*2"] and sheet["B3"].number_format == "000"
    assert "must end in .xlsx" in course.uat("export", "hw", "--into", "in.xlsx", "--out", "x.csv", ok=False)


def test_no_name_becomes_a_formula(course):
    course.uat("export", "--out", "out.xlsx")
    header, first, absent, *_ = load_workbook(course.root / "out.xlsx").active.iter_rows()
    cells = {name.value: cell for name, cell in zip(header, first, strict=True)}
    assert (cells["student_id"].value, cells["score"].value, absent[9].value) == ("001", 12, None)
    assert (cells["first_name"].value, cells["first_name"].data_type) == ("=1+1", "s")
    course.uat("export", "--out", "out.csv")
    assert next(csv.DictReader((course.root / "out.csv").read_text().splitlines()))["first_name"] == "'=1+1"


def test_solutions_go_out_only_when_asked_for_and_only_with_feedback(course):
    said = course.uat("return", "hw")
    assert "not graded as it now stands, for again" in said
    with zipfile.ZipFile(course.root / "returns/hw.zip") as archive:
        assert archive.namelist() == [f"{id}/hw-feedback.html" for id in ("001", "excused", "half")]
    course.uat("return", "hw", "--solutions", "--zip", "all.zip")
    course.uat("solution", "hw", "--student", "half", "--out", "half.ipynb")
    with zipfile.ZipFile(course.root / "all.zip") as archive:
        assert len(archive.namelist()) == 6
        assert json.loads(archive.read("half/hw-solution.ipynb")) == json.loads(
            (course.root / "half.ipynb").read_bytes()
        )


def test_work_from_the_exchange_goes_back_through_it(course, save):
    (course.root / "exchange").mkdir(exist_ok=True)
    save("submitted/half/hw/submission_secret.txt", "abc")
    save("submitted/half/hw/timestamp.txt", "2027-02-01 10:00:00.000000 UTC")
    said = course.uat("return", "hw")
    assert "exchange has feedback for 1 student" in said and "for 2 students" in said
    assert [path.read_text() for path in course.root.glob("exchange/*/feedback/*")] == [
        course.feedback("half")
    ]


def test_a_paper_exam(course, save):
    save("course.toml", SMALL + EXAM)
    course.uat("exam", "build", "quiz")
    keys = next((course.root / "exams/quiz").rglob("key*.csv"))
    course.uat("exam", "mark", "quiz", save("sheet.csv", "\n".join(keys.read_text().splitlines()[:2])))
    course.uat("return", "quiz", "--solutions")
    with zipfile.ZipFile(course.root / "returns/quiz.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            "001/quiz-feedback.html": course.feedback("001", "quiz").encode(),
            "001/quiz-solution.pdf": (course.root / "exams/quiz/keys/001.pdf").read_bytes(),
        }
