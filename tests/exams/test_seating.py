import csv
import re

import pytest
from pypdf import PdfReader

from autograder.gradebook.database import EnrolledStudent

CLASS = [
    EnrolledStudent("sim1", "Simulated", "Zeta", section="9"),
    EnrolledStudent("sim2", "Simulated", "beta", section="10"),
    EnrolledStudent("sim3", "Simulated", "Álpha", "sim3@example.edu", section="10"),
    EnrolledStudent("sim10", "Simulated", "Gamma #[*"),
]


@pytest.fixture
def course(course):
    exam = '[exams.quiz]\ncalculator = false\nquestions = ["C"]\nparts.C = ["value"]\n'
    course.edit("course.toml", "[assignments.hw]", f"{exam}\n[assignments.hw]")
    course.enrol(*CLASS)
    return course


def texts(course, name):
    return [
        " ".join(page.extract_text().split()) for page in PdfReader(course.root / "exams/quiz" / name).pages
    ]


def ids_in(text):
    return re.findall(r"sim\d+", text)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), [["sim3", "sim2", "sim10", "sim1"]]),
        (("--order", "id"), [["sim1", "sim2", "sim3", "sim10"]]),
        (("--order", "Section"), [["sim1"], ["sim3", "sim2"], ["sim10"]]),
    ],
)
def test_papers_sheet_and_sign_in_list_have_one_order(course, options, expected):
    course.uat("exam", "build", "quiz", *options)
    in_order = [id for pile in expected for id in pile]
    assert list(map(ids_in, texts(course, "sign-in.pdf"))) == expected
    assert [ids_in(page)[0] for page in texts(course, "all-papers.pdf")[::2]] == in_order
    with (course.root / "exams/quiz/answers.csv").open(encoding="utf-8-sig") as sheet:
        assert [row["student"] for row in csv.DictReader(sheet)] == in_order


def test_rooms_come_from_a_table_and_whoever_it_misses_is_named(course):
    rows = "Room;Student ID\nHall B;SIM1\nhall  b;sim2\nHall A;sim3@example.edu\nHall A;sim77\n"
    (course.root / "rooms.csv").write_text(rows, "utf-8-sig")
    said = course.uat("exam", "build", "quiz", "--rooms", "rooms.csv", "--spares", 1)
    assert "'sim77' (row 5)" in said and "no room to sim10" in said
    first, second, roomless, spares = texts(course, "sign-in.pdf")
    assert list(map(ids_in, (first, second, roomless))) == [["sim3"], ["sim2", "sim1"], ["sim10"]]
    assert "Room: Hall B" in second and "pages 3 to 6" in second
    assert "Spare copies" in spares and "Gamma #[*, Simulated" in roomless
    cover = texts(course, "papers/sim1.pdf")[0]
    assert "Room Hall B" in cover and "may not use a calculator" in cover


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("student,room\nsim1,A\nsim1,B\n", "both A and B"),
        ("student,hall\nsim1,A\n", "headed 'room'"),
        ("student,room\nother,A\n", "no student on the roster"),
    ],
)
def test_a_bad_table_of_rooms_is_refused_before_anything_is_issued(course, rows, cause):
    (course.root / "rooms.csv").write_text(rows)
    assert cause in course.uat("exam", "build", "quiz", "--rooms", "rooms.csv", ok=False)
    assert "needs --rooms" in course.uat("exam", "build", "quiz", "--order", "room", ok=False)
    assert not (course.root / "exams/quiz/issued.json").exists()
