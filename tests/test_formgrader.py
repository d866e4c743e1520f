"""Chromium drives the real formgrader, started as a TA starts it."""

import csv
import os
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

import pytest
from essays import essay_course, hand_in
from kit import SCRIPTS, CourseFixture

from autograder.gradebook.database import EnrolledStudent

pytestmark = pytest.mark.slow

TAG = "<img src=x onerror=window.ran=1><script>window.ran=1</script>"
TRICKS = [
    TAG,
    "[plain](javascript:window.ran=1) [cut](files/javascript:window.ran=1) <javascript:window.ran=1>",
    "&#13;&#13;![picture](/picture.png) [after a break](/files/javascript:window.ran=1)",
    '<b onclick="window.ran=1">bold</b> </div></div> <a href="javascript:window.ran=1">a</a>',
    '![" onerror="window.ran=1](data:image/png;base64,AAAA)',
    '<img src="data:image/png;base64,AAAA" onerror=window.ran=1>',
    r"$\href{javascript:window.ran=1}{x}$ $\style{position:fixed}{x}$",
    r"$\text{</mtext></math><img src=x onerror=window.ran=1>}$ $\text{&lt;script&gt;window.ran=1}$",
]


@pytest.fixture
def essays(tmp_path):
    return essay_course(tmp_path / "course")


@contextmanager
def formgrader(course, *words):
    """Its address. It starts in a subfolder, with the environment not activated."""
    command = [SCRIPTS / "uat", "formgrader", *words, "--no-browser", "--port", "0"]
    environment = os.environ | {
        "PATH": os.defpath,
        "JUPYTER_RUNTIME_DIR": str(course.root.parent / "runtime"),
    }
    with subprocess.Popen(
        command, cwd=course.root / "source", env=environment, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(line.strip() for line in server.stdout if "http://" in line)
            assert address.startswith("http://127.0.0.1:") and "/formgrader" in address
            yield address
        finally:
            server.terminate()
            server.communicate()
    assert server.returncode == 0


def exported(course):
    course.uat("export", "hw", "--out", "grades.csv")
    with (course.root / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["student_id"]: row["score"] for row in csv.DictReader(file)}


def open_submission(page, address):
    page.goto(address)
    page.get_by_role("link", name="Submission #1").click()
    page.wait_for_selector(".tabbable:focus")  # the page is ready, with the cursor at the current question


def assert_only_text(page, text, where="body"):
    assert text in page.text_content("body")
    assert page.evaluate("window.ran") is None
    live = "script, img:not([src^='data:']), [onerror], [href^='javascript' i], math [style], math [href]"
    assert page.locator(where).locator(live).count() == 0


def test_a_ta_autogrades_and_marks_an_essay(essays, page):
    essays.enrol("ann")
    hand_in(essays, "ann", r"Because $\sigma'$ is **largest** there.")
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    with formgrader(essays, "HW") as address:
        site = address.partition("/formgrader")[0]
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{site}/formgrader/api/assignment/hw/assign", data=b"")
        page.goto(f"{site}/formgrader/gradebook")
        assert "/login" in page.url

        page.goto(address)
        page.goto(f"{site}/formgrader/manage_submissions/hw")
        page.click("td.autograde a")
        page.wait_for_selector("#success-modal", timeout=120_000)
        assert essays.status()["ann"]["auto_score"] == 1
        assert exported(essays) == {"ann": ""}

        open_submission(page, address)
        shown = page.inner_text("#notebook")
        assert "naming the parabola" in shown and "peaks halfway up" in shown and "$" not in shown
        own_number = f"{essays.handout().variants('ann')['Q'].w:g}"
        assert page.locator("math mn", has_text=own_number).count() == 2
        assert page.evaluate("document.fonts.load('1em uat-math').then(fonts => fonts.length)") == 1
        for box, text, saved in (("#Q-why", "2.5", "grade"), ("#Q-why-comment", "Say *why*.", "comment")):
            with page.expect_response(f"**/api/{saved}/*"):
                page.fill(box, text)
                page.locator(box).blur()
        assert exported(essays) == {"ann": "3.5"}
    assert not errors
    assert (essays.status()["ann"]["score"], essays.status()["ann"]["flags"]) == (3.5, [])
    feedback = essays.feedback("ann")
    assert "3.5 / 4" in feedback and "Say *why*." in feedback
    assert "parabola" not in feedback and "halfway" not in feedback


def test_a_students_markup_stays_text(essays, page):
    essays.enrol(EnrolledStudent("eve", TAG, TAG))
    code = f"# {TAG}\nprint({TAG!r})\nplt.title({TAG!r})\n"
    code += f"with uat.picture({TAG!r}) as sketch:\n    sketch.points(0, 1, {TAG!r})"
    typed_id = "<script>window.ran=1</script>"
    hand_in(essays, "eve", "\n\n".join(TRICKS), f"{code}\nraise ValueError({TAG!r})", typed_id)
    essays.uat("grade", "hw")
    with formgrader(essays, "hw") as address:
        open_submission(page, address)
        assert_only_text(page, TAG, "#notebook")
        assert f"'{typed_id}'" in page.inner_text("#notebook")
        assert page.locator(".plot :is(figcaption, .legend)", has_text=TAG).count() == 2
        assert TAG in page.text_content("a.name-shown")
    essays.uat("report", "hw")
    for path, text in (("feedback/eve/hw/hw.html", TAG), ("reports/hw.html", typed_id)):
        page.goto((essays.root / path).as_uri())
        assert_only_text(page, text)


def test_it_names_what_is_missing(tmp_path, course):
    assert "uat build" in CourseFixture.new(tmp_path / "unbuilt").uat("formgrader", ok=False)
    assert "no assignment or exam 'hx'" in course.uat("formgrader", "hx", ok=False)
