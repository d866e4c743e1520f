"""Collecting and returning an ordinary assignment, through the exchange or an LMS."""

import json
import zipfile

import pytest
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import notebook_hash
from ordinary_course import LATE, ON_TIME

from autograder.course.nbgrader_app import configured_app
from autograder.files.writing import zipped
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.integrations.nbgrader.formgrader.api import CourseAPI


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("[!.]*") if path.is_file())


def upload(course, student, time, file, code="x = 1"):
    (folder := course.root / f"exchange/uat/inbound/{student}+ps1+{time}+x").mkdir()
    (folder / file).write_text(json.dumps(course.answered("p2", code)))
    (folder / "timestamp.txt").write_text(time)
    (folder / "submission_secret.txt").write_text(student)


def test_through_the_exchange(fresh):
    fresh.run("nbgrader", "release_assignment", "ps1")
    upload(fresh, "ann", ON_TIME, "p2.ipynb", "x = 2")
    fresh.uat("collect", "ps1")
    upload(fresh, "ann", LATE, "mine.ipynb")
    fresh.uat("collect", "ps1")
    assert "x = 2" in (fresh.root / "attempts/ann/ps1/1/p2.ipynb").read_text()
    assert fresh.standing("ann")[0] == "held"
    folder = fresh.root / "submitted/ann/ps1"
    (folder / "mine.ipynb").rename(folder / "p2.ipynb")
    fresh.uat("grade", "ps1")
    assert "The exchange has feedback for 1 student." in fresh.uat("return", "ps1")
    page = fresh.root / f"exchange/uat/feedback/{notebook_hash(secret='ann', notebook_id='mine')}.html"
    assert "Late submission penalty (Score: -1.08)" in page.read_text()

    fresh.uat("collect", "ps1", "attempts/ann/ps1/1", "--student", "ann")
    assert fresh.standing("ann")[:2] == ("ungraded", None)
    assert "x = 2" in (folder / "p2.ipynb").read_text()


@pytest.mark.filterwarnings("ignore:Passing unrecognized arguments")  # nbgrader misspells one
def test_feedback_waits_for_an_extension(fresh):
    fresh.run("nbgrader", "release_assignment", "ps1")
    fresh.edit("course.toml", "[course]", '[nbgrader.ps1]\ndue = "2020-01-01"\n[course]')
    for student in ("ann", "bob"):
        upload(fresh, student, "2019-12-31 10:00:00.0 UTC", "p2.ipynb")
    for command in ("collect", "grade", "return"):
        fresh.uat(command, "ps1")
    pages = fresh.root / "exchange/uat/feedback"
    for page in pages.iterdir():
        page.unlink()
    fresh.uat("extend", "ps1", "bob", "--until", "2998-01-01")
    assert "still to come, for bob." in fresh.uat("return", "ps1")
    with Gradebook(fresh.loaded) as gradebook:
        app = configured_app(fresh.loaded)
        formgrader = CourseAPI(gradebook, CourseDirectory(parent=app, root=str(fresh.root)), parent=app)
        (reason,) = formgrader.release_feedback("ps1")["left_out"]
    assert "still to come, for bob." in reason
    assert [page.stem for page in pages.iterdir()] == [notebook_hash(secret="ann", notebook_id="p2")]


def test_work_that_cannot_be_read_points_to_the_attempt_that_it_replaced(fresh):
    fresh.run("nbgrader", "release_assignment", "ps1")
    upload(fresh, "ann", ON_TIME, "p2.ipynb")
    for student in ("ann", "bob"):
        upload(fresh, student, LATE, "notes.txt")
    fresh.uat("collect", "ps1")
    ann, bob = (" ".join(fresh.status("ps1")[id]["flags"]) for id in ("ann", "bob"))
    assert "`uat collect ps1 attempts/ann/ps1/1 --student ann`" in ann and "another attempt" not in bob


def test_a_download_is_laid_out_as_nbgrader_needs(fresh):
    fresh.enrol(
        *(EnrolledStudent(id, other_ids={"canvas": f"1{n}"}) for n, id in enumerate(("ann", "bob", "cy")))
    )
    p1, p2 = (json.dumps(fresh.answered(each)) for each in ("p1", "p2"))
    inside = {"work/p1.ipynb": p1, "work/data/mine.txt": "", "work/timestamp.txt": ON_TIME, "../up.txt": ""}
    download = {
        "ann_10_501_p1-2.ipynb": p1,
        "ann_10_502_second part.ipynb": p2,
        "ann_10_503_n-1.txt": "1",
        "bob_11_504_work.zip": zipped(inside),
        "cy_12_505_one.ipynb": p1,
        "cy_12_506_two.ipynb": p1,
    }
    (fresh.root / "canvas.zip").write_bytes(zipped(download))
    fresh.uat("collect", "ps1", "canvas.zip")
    assert "3 unchanged" in fresh.uat("collect", "ps1", "canvas.zip")
    assert files_in(fresh.root / "submitted") == [
        *("ann/ps1/n.txt", "ann/ps1/p1.ipynb", "ann/ps1/p2.ipynb"),
        *("bob/ps1/data/mine.txt", "bob/ps1/p1.ipynb"),
        *("cy/ps1/one.ipynb", "cy/ps1/two.ipynb"),
    ]
    assert fresh.standing("cy")[0] == "held"


def test_grades_and_feedback_go_back_to_an_lms(marked):
    (marked.root / "lms.csv").write_text("id,hw,ps1\nann,,\nbob,,\ncy,,\n")
    marked.hand_in("bob", "p2", code="x = 2")
    output = marked.uat("export", "--into", "lms.csv", "--out", "filled.csv")
    assert (marked.root / "filled.csv").read_text().split() == ["id,hw,ps1", "ann,,6.26", "bob,,", "cy,,"]
    assert "bob is ungraded. No grade was written." in output
    assert "not graded as it now stands, for bob" in marked.uat("return", "ps1")
    with zipfile.ZipFile(marked.root / "returns/ps1.zip") as archive:
        assert archive.namelist() == ["ann/ps1-p1-feedback.html", "ann/ps1-p2-feedback.html"]


def test_moodles_worksheet_gives_the_time_and_an_extension(fresh):
    fresh.enrol(EnrolledStudent("ann", "Sim", "One", "ann@example.edu"))
    work = {"Sim One_7_assignsubmission_file/p2.ipynb": json.dumps(fresh.answered("p2"))}
    (fresh.root / "work.zip").write_bytes(zipped(work))

    def collect(status):
        (fresh.root / "sheet.csv").write_text(
            "Identifier,Full name,Email address,Status,Grade,Maximum grade,Last modified (submission)\n"
            f'Participant 7,Sim One,ann@example.edu,"{status}",,100,"Tuesday, 2 February 2027, 8:00 AM"\n'
        )
        fresh.uat("collect", "ps1", "work.zip", "--worksheet", "sheet.csv")

    collect("Submitted for grading")
    fresh.uat("grade", "ps1")
    assert fresh.standing("ann")[1] == 1.5
    collect("Submitted for grading - Extension granted until: Thursday, 4 February 2027, 9:05 AM")
    fresh.uat("export", "ps1", "--into", "sheet.csv", "--out", "filled.csv")
    assert ",20,100," in (fresh.root / "filled.csv").read_text()
    fresh.uat("return", "ps1")
    with zipfile.ZipFile(fresh.root / "returns/ps1.zip") as archive:
        page = archive.read("Sim One_7_assignsubmission_file/ps1-p2-feedback.html")
    assert b"Score: 2.0 / 2.0" in page and b"Late submission penalty" not in page
