"""A student's own deadline reaches nbgrader's penalty, its export and its feedback."""

import zipfile

import pytest
from ordinary_course import LATE

from autograder.gradebook.database import EnrolledStudent


def add_settings(course, text):
    with (course.root / "course.toml").open("a") as file:
        file.write(f"\n{text}\n")


def feedback(course, student, notebook):
    course.uat("return", "ps1", "--out", "all.zip")
    with zipfile.ZipFile(course.root / "all.zip") as archive:
        return archive.read(f"{student}/ps1-{notebook}-feedback.html").decode()


def test_an_extension_gives_the_same_before_and_after_grading(marked, handed_in, tmp_path):
    before = handed_in.copy(tmp_path / "before")
    for course in (before, marked):
        course.uat("extend", "ps1", "ann", "--days", 1)
    before.run("nbgrader", "autograde", "ps1", "--student", "ann")
    before.mark("ann", why=2, tidy=1, extra=0.5)
    for course in (before, marked):
        assert course.standing("ann")[1] == 9.5 - 6 * 0.3
        assert float(course.exported("nbgrader")["ann"]["score"]) == pytest.approx(7.7)
    marked.uat("drop", "bob")
    assert "Late submission penalty (Score: -1.2)" in feedback(marked, "ann", "p1")
    marked.uat("extend", "ps1", "ann", "--days", 0)
    assert marked.standing("ann")[1] == 6.26


def test_each_kind_of_extra_time_counts_at_once(marked):
    add_settings(marked, "[late]\npercent_per_day = 50\n[students.ann]\nextra_days = 1")
    assert marked.standing("ann")[1] == 7.7
    with marked.nbgrader_api() as gradebook:
        gradebook.grant_extension("ps1", "ann", hours=20)
    assert marked.standing("ann")[1] == 8.9
    explained = marked.uat("status", "--student", "ann")
    assert "ps1: ann scores 8.9 out of 10." in explained and "hw: ann has handed in nothing" in explained
    assert "So their deadline is 2027-02-03 03:00 EST." in explained
    marked.uat("extend", "ps1", "ann", "--until", "2027-02-03 13:00")
    assert marked.standing("ann") == ("graded", 9.5, "")


def test_a_broken_late_plugin_gives_no_grade(marked):
    marked.edit("nbgrader_config.py", "hourly.Hourly", "hourly.Missing")
    assert marked.standing("ann")[:2] == ("graded", 6.26)
    add_settings(marked, "[students.ann]\nextra_days = 1")
    assert marked.standing("ann")[:2] == ("error", None)


def test_drops_and_excuses_hold(marked):
    marked.uat("excuse", "ps1", "ann")
    marked.uat("drop", "bob")
    assert {id: (row["state"], row["score"]) for id, row in marked.exported().items()} == {
        "ann": ("excused", ""),
        "cy": ("missing", ""),
    }
    marked.uat("excuse", "ps1", "ann", "--undo")
    assert marked.standing("ann")[1] == 6.26


def test_a_table_in_the_settings_brings_it_under_the_courses_policy(marked):
    settings = (marked.root / "course.toml").read_text()
    marked.submit("ann", marked.solved("ann"), sent=LATE)
    marked.edit("course.toml", '["A"]', '["A"]\ndue = "2027-02-02 23:59"')
    add_settings(marked, "[late]\npercent_per_day = 10\nslip_days = 2\nmax_days = 3")
    marked.uat("grade", "hw")
    assert (marked.status()["ann"]["score"], marked.standing("ann")[1]) == (12, 6.26)

    add_settings(marked, "[nbgrader.ps1]")  # it is due first, and takes both slip days
    assert (marked.status()["ann"]["score"], marked.standing("ann")[1]) == (10.8, 8.55)
    assert marked.exported("nbgrader")["ann"]["score"] == "8.55"
    marked.uat("drop", "bob")
    assert "Late submission penalty (Score: -0.75)" in feedback(marked, "ann", "p1")

    marked.enrol(EnrolledStudent("ann", section="B"))
    add_settings(marked, 'due_by_section.B = "2027-01-20"')
    assert marked.standing("ann")[1] == 0
    add_settings(marked, 'late.count = "best"')
    assert 'Put late.count = "latest"' in marked.uat("status", "ps1", ok=False)

    (marked.root / "course.toml").write_text(f"{settings}\n[nbgrader.ps11]")
    assert marked.standing("ann")[1] == 6.26
    assert "nbgrader has no such assignment yet. Did you mean 'ps1'?" in marked.uat("status", "ps1")
