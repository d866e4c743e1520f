"""From each system's roster and zip to its filled grades file and its feedback zip."""

import json
import zipfile

import pytest

from autograder.render.notebook import answered

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW (88),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,12.00,(read only)
"One, Sim",101,0012345,sim1,S1,4.50,{},90.00
"Two, Sim",102,0012346,sim_2,S1,EX,{},
"Three, Sim",103,0012347,sim3,S1,,,
"Student, Test",999,,0123456789abcdef0123456789abcdef01234567,S1,,,
"""
MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (submission)"
"Participant 71","Sim One",sim1@example.edu,Submitted,{},100.00,"Monday, 1 February 2027, 9:05 AM"
"Participant 72","Sim Two",sim_2@example.edu,Submitted,{},100.00,"Tuesday, 2 February 2027, 12:30 AM"
"Participant 73","Sim Three",sim3@example.edu,"No submission",,100.00,-
"""
BLACKBOARD = """\
"Last Name"\t"First Name"\t"Username"\t"Student ID"\t"hw [Total Pts: 12 Score] |4711"\r
"One"\t"Sim"\t"sim1"\t"0012345"\t"{}"\r
"Two"\t"Sim"\t"sim_2"\t"0012346"\t"{}"\r
"Three"\t"Sim"\t"sim3"\t""\t""\r
"""
BRIGHTSPACE = """\
OrgDefinedId,Username,Last Name,First Name,Hw Points Grade <Numeric MaxPoints:24>,End-of-Line Indicator\r
#0012345,#sim1,One,Sim,{},#\r
#0012346,#sim_2,Two,Sim,{},#\r
#0012347,#sim3,Three,Sim,,#\r
"""


@pytest.fixture
def work(course):
    """sim1's notebook is right, and sim_2's is untouched."""
    course.edit("course.toml", '["A"]', '["A"]\ndue = "2027-02-01 23:59"\nlate.percent_per_day = 25')
    return course.solved("sim1"), answered(course.handout(), "sim_2", {})


def cycle(course, save, grades, download, *options):
    """Returns the filled file and the names in the feedback zip."""
    assert "3 students: 3 new" in course.uat("roster", save("grades.csv", grades))
    assert "0 listed" in course.uat("collect", "hw", save("download.zip", download), *options)
    course.uat("grade", "hw", "-j", 1)
    course.uat("export", "hw", "--into", "grades.csv", "--out", "upload.csv")
    assert "Nothing, since no work was collected, for sim3." in course.uat("return", "hw")
    with zipfile.ZipFile(course.root / "returns/hw.zip") as archive:
        names = archive.namelist()
        assert [archive.read(name).decode() for name in names] == list(
            map(course.feedback, ("sim1", "sim_2"))
        )
    return (course.root / "upload.csv").read_bytes(), names


def test_canvas(course, save, work):
    download = {"onesim_LATE_101_5001_hw-1.ipynb": work[0], "two_jr_sim_102_5002_my_7_8_hw.ipynb": work[1]}
    filled, names = cycle(course, save, CANVAS.format("", ""), download)
    assert filled.decode() == CANVAS.format(12, 0)
    assert names == ["onesim_LATE_101_5001_hw-feedback.html", "two_jr_sim_102_5002_hw-feedback.html"]
    assert "marks it late but gives no time" in course.status()["sim1"]["flags"][0]
    assert "marks it late" in course.uat("export", "hw", "--into", "grades.csv", "--out", "upload.csv")

    course.uat("collect", "hw", "--student", "SIM1", "--sent", "2027-02-02 09:00")
    course.uat("collect", "hw", "download.zip")
    assert course.status()["sim1"]["score"] == 9


def test_moodle(course, save, work):
    download = {
        "Sim One_71_assignsubmission_file/hw.ipynb": work[0],
        "Sim Two_72_assignsubmission_file_hw.ipynb": work[1],
    }
    filled, names = cycle(course, save, MOODLE.format("", ""), download, "--worksheet", "grades.csv")
    assert filled.decode() == MOODLE.format(100, 0)
    assert names[1] == "Sim Two_72_assignsubmission_file/hw-feedback.html"
    assert course.status()["sim_2"]["flags"][-1] == "Handed in 31 minutes late, for a penalty of 25%."

    other = save("other.csv", MOODLE.format("", "").replace("Participant 7", "Participant 8"))
    assert "another Moodle assignment" in course.uat("export", "hw", "--into", other, "--out", "x", ok=False)
    assert "share no" in course.uat("collect", "hw", "download.zip", "--worksheet", other, ok=False)


def test_blackboard(course, save, work, files_in):
    download = {
        "Set_1_sim1_attempt_2027-02-01-20-00-00_hw.ipynb": work[1],
        "Set_1_sim1_attempt_2027-02-02-08-00-00_hw.ipynb": work[0],
        "Set_1_sim1_attempt_2027-02-02-08-00-00.txt": "Name: Sim One (sim1)\n",
        "Set_1_sim_2_attempt_2027-02-01-23-59-30_my_hw.ipynb": work[1],
    }
    grades = BLACKBOARD.format("Needs Grading", "Needs Grading").encode("utf-16")
    filled, names = cycle(course, save, grades, download)
    assert filled == BLACKBOARD.format(9, 0).encode("utf-16")
    assert names == ["sim1/hw-feedback.html", "sim_2/hw-feedback.html"]
    assert files_in("submitted")["sim1/hw/timestamp.txt"] == "2027-02-02 13:00:00.000000 UTC"
    assert json.loads(files_in("attempts")["sim1/hw/1/hw.ipynb"]) == work[1]


def test_brightspace(course, save, work, files_in):
    download = {
        "301-55 - Sim One - Feb 1, 2027 1205 PM - hw - final.ipynb": work[0],
        "302-55 - Sim Two - Feb 1, 2027 905 AM/hw.ipynb": work[1],
        "index.html": "",
    }
    filled, names = cycle(course, save, BRIGHTSPACE.format("", ""), download)
    assert filled.decode() == BRIGHTSPACE.format(24, 0)
    assert names[0] == "301-55 - Sim One - Feb 1, 2027 1205 PM - hw-feedback.html"
    assert files_in("submitted")["sim_2/hw/timestamp.txt"] == "2027-02-01 14:05:00.000000 UTC"
