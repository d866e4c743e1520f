"""A course that release 0.1.0 made and marked (see make_course.py) carries on under today's code."""

import csv
import io
import json
import shutil
import zipfile

import pytest
from pypdf import PdfReader

NAMES = ["hw", "midterm", "lab"]
MARKS = ("state", "auto_score", "auto_max", "problems", "score", "max_score")


def stored(course, name):
    return json.loads((course.root / "marks.json").read_text())[name]


def marks(status):
    """Flags may be reworded, but none may come or go."""
    return {id: [*(row[key] for key in MARKS), len(row["flags"])] for id, row in status.items()}


def numbers(course):
    pools = json.loads((course.root / ".uat/pools/hw.json").read_text())["problems"]
    return pools, (course.root / "exams/midterm/keys.csv").read_text("utf-8-sig").splitlines()


def test_it_opens_with_the_same_marks(old):
    for name in NAMES:
        assert marks(old.status(name)) == marks(stored(old, name))
    assert [row["score"] for row in old.status().values()] == [20, 14, 12.5, None, None]


@pytest.mark.parametrize("name", ["hw", "lab"])
def test_notebooks_regrade_to_the_same_marks_and_hand_marks_stay_settled(old, name):
    assert "4 run now" in old.uat("grade", name, "--force", "--jobs", 1)
    assert marks(old.status(name)) == marks(stored(old, name))


def test_a_changed_answer_under_a_hand_mark_is_still_noticed(old):
    old.edit("submitted/sim1/hw/hw.ipynb", "Each leaves 1", "Both leave 1")
    old.uat("grade", "hw", "--student", "sim1", "--jobs", 1)
    status = old.status()["sim1"]
    assert status["score"] is None and "by hand for another answer" in status["flags"][0]


def test_papers_are_marked_again_to_the_same_marks_and_a_waiting_sheet_is_marked(old):
    old.uat("exam", "mark", "midterm", "room1.csv")
    assert marks(old.status("midterm")) == marks(stored(old, "midterm"))
    old.uat("exam", "mark", "midterm", "room2.csv")
    assert old.status("midterm")["sim4"]["score"] == 26


def test_building_again_moves_nobody_and_old_notebooks_still_grade(old):
    pools, keys = numbers(old)
    old.uat("build")
    old.uat("exam", "build", "midterm", "--spares", 1, "--jobs", 1)
    pools_now, keys_now = numbers(old)
    assert pools_now == pools
    assert set(keys) < set(keys_now)  # sim5 enrolled after the papers were printed
    old.uat("grade", "hw", "--jobs", 1)
    assert marks(old.status()) == marks(stored(old, "hw"))


def test_it_can_still_be_marked_returned_and_exported(old):
    old.uat("mark", "hw", "sim4", "T-why", 0.5, "--comment", "Say why they pair up.")
    old.uat("mark", "midterm", "sim1", "Q2", 5)
    pages = {}
    for name in NAMES:
        old.uat("return", name, "--solutions")
        with zipfile.ZipFile(next(old.root.glob(f"returns/{name}*.zip"))) as returned:
            pages |= {file: returned.read(file) for file in returned.namelist()}
    assert b"Say why they pair up." in pages["sim4/hw-feedback.html"]
    assert b"Well argued." in pages["sim1/hw-feedback.html"]
    assert b"A slip of the pen." in pages["sim2/midterm-feedback.html"]
    assert {"sim1/midterm-solution.pdf", "sim3/lab-solution.ipynb", "sim5/lab-feedback.html"} <= set(pages)
    old.uat("export", "--out", "grades.csv")
    with (old.root / "grades.csv").open(encoding="utf-8-sig") as file:
        exported = {(row["assignment"], row["student_id"]): row["score"] for row in csv.DictReader(file)}
    expected = {(name, id): row["score"] for name in NAMES for id, row in stored(old, name).items()}
    expected |= {("hw", "sim4"): 18.5, ("midterm", "sim1"): 25}
    assert {key: float(score) if score else None for key, score in exported.items()} == expected


def test_its_exams_are_frozen_when_they_are_first_opened(old):
    added = 'parts = [Part("more", "More", [Number("t_more", "$m$", lambda v: v.m)]),'
    old.edit("problems/T/problem.py", "parts = [", added)
    old.edit("problems/T/text.md", "<!-- question pick", "<!-- question more -->\nAnd?\n<!-- question pick")
    old.uat("report", "midterm")
    shutil.rmtree(old.root / "problems")
    shutil.rmtree(old.root / "exams")
    old.uat("exam", "mark", "midterm", "room1.csv")
    assert marks(old.status("midterm")) == marks(stored(old, "midterm"))


def test_an_exam_whose_problem_is_already_gone_says_where_to_put_it(old):
    (old.root / "problems").rename(old.root / "away")
    assert "exams/midterm/problems/T" in old.uat("exam", "mark", "midterm", "room2.csv", ok=False)
    (old.root / "away").rename(old.root / "exams/midterm/problems")
    old.uat("exam", "mark", "midterm", "room2.csv")
    assert old.status("midterm")["sim4"]["score"] == 26


def test_a_restore_without_exams_never_puts_other_numbers_under_its_codes(old):
    shutil.rmtree(old.root / "exams")
    assert "issued.json is missing" in old.uat("exam", "build", "midterm", ok=False)
    assert "cannot be drawn again" in old.uat("exam", "build", "midterm", "--redraw", ok=False)
    assert marks(old.status("midterm")) == marks(stored(old, "midterm"))


def test_a_returned_key_has_the_mend_that_the_printed_one_lacks(old):
    old.uat("report", "midterm")
    old.edit("problems/T/problem.py", "lambda v: (v.m + v.n) / 2", "lambda v: 7654.5")
    old.uat("exam", "mark", "midterm", "room1.csv")
    old.uat("return", "midterm", "--solutions")
    with zipfile.ZipFile(old.root / "returns/midterm.zip") as archive:
        returned = io.BytesIO(archive.read("sim1/midterm-solution.pdf"))
    for pdf, is_mended in ((returned, True), (old.root / "exams/midterm/keys/sim1.pdf", False)):
        assert any("7654.5" in page.extract_text() for page in PdfReader(pdf).pages) == is_mended
