"""Two TAs in Chromium, on the formgrader of a plain Jupyter server such as a hub starts."""

import os
import shutil
import socket
import sqlite3
import subprocess
import time
from contextlib import closing

import nbformat
import pytest
from essays import essay_course, hand_in, picture
from kit import SCRIPTS
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from autograder.files.writing import write_file
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.nbgrader_tables import register_cells
from autograder.render.notebook import PYTHON

pytestmark = pytest.mark.slow

ESSAY = rf"""Since \(s' = w\,\sigma(1 - \sigma)\),
\begin{{align}}
4s' &= w - w(2\sigma - 1)^2 \\
    &\le w.
\end{{align}}

| step | units |
|---|---|
| 0.001 | 30385 |

![My proof]({picture()})"""
SCORE, EXTRA, COMMENT = "#Q-why", "#Q-why_extra_credit", "#Q-why-comment"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Ann and Bob wait for their essays' marks, Hal is held, and Una's file is unreadable."""
    course = essay_course(tmp_path_factory.mktemp("hub") / "graded")
    course.edit("course.toml", '["Q"]', '["Q"]\ndue = "2027-07-01T12:00Z"')
    course.enrol(EnrolledStudent("ann", "Ann", "Sim"), "bob", "hal", "una")
    for student in ("ann", "bob"):
        hand_in(course, student, ESSAY)
    course.submit("hal", course.solved("ann"))
    course.submit("una", "{", sent="teatime")
    for name, text in (("timestamp.txt", "2027-06-01 10:00:00 UTC"), ("submission_secret.txt", "ann's")):
        (course.root / "submitted/ann/hw" / name).write_text(text)
    course.uat("grade", "hw")
    return course


@pytest.fixture(scope="module")
def hub(graded):
    """The formgrader's address, and the course that it serves."""
    course, home = graded.copy(graded.root.with_name("served")), graded.root.parent
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = [f"--port={port}", "--ip=127.0.0.1", "--allow-root", "--ServerApp.base_url=/user/ta/"]
    environment = os.environ | {"HOME": str(home), "JUPYTER_TOKEN": "token"}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen(
            [SCRIPTS / "jupyter-server", *options], cwd=course.root, env=environment, stderr=log
        ) as server,
    ):
        while "/user/ta/?token" not in (home / "log").read_text():
            assert server.poll() is None, (home / "log").read_text()
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/user/ta/formgrader", course
        server.terminate()


class TA:
    def __init__(self, page, address, course):
        self.page, self.address, self.course = page, address, course
        page.set_default_timeout(20_000)
        page.request.get(f"{address}/api/status?token=token")

    def visit(self, path):
        self.page.goto(f"{self.address}/{path}")
        return self.page

    def mark(self, student="ann"):
        """Open the student's work with the cursor in the essay's score, as Ctrl-. does."""
        ((id,),) = self.course.sql(
            "SELECT n.id FROM submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id "
            "WHERE student_id = ?",
            student,
        )
        self.visit(f"submissions/{id}/?index=4").wait_for_selector(f"{SCORE}:focus")
        return self.page

    def row(self, path, text):
        return self.visit(path).locator("#main-table tr", has_text=text)


@pytest.fixture
def course(graded, hub):
    """The served course, as it was after grading."""
    _, served = hub
    with (
        closing(sqlite3.connect(graded.loaded.gradebook_path)) as source,
        closing(sqlite3.connect(served.loaded.gradebook_path)) as target,
    ):
        source.backup(target)
    for folder in ("source", "submitted", "autograded", "feedback"):
        shutil.copytree(graded.root / folder, served.root / folder, dirs_exist_ok=True)
    shutil.copy(graded.root / "course.toml", served.root)
    return served


@pytest.fixture
def ta(page, hub, course):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield TA(page, hub[0], course)
    assert not errors


@pytest.fixture
def colleague(page, hub, course):
    return TA(page.context.browser.new_page(), hub[0], course)


def stored(course):
    """Ann's hand mark for the essay, her extra credit, and whether it waits for a marker."""
    return course.sql(
        "SELECT manual_score, extra_credit, needs_manual_grade FROM grade g "
        "JOIN base_cell c ON c.id = g.cell_id JOIN submitted_notebook n ON n.id = g.notebook_id "
        "JOIN submitted_assignment s ON s.id = n.assignment_id WHERE student_id = 'ann' AND c.name = 'Q-why'"
    )[0]


def save(page, box, text):
    """Click in a box, type, and leave it. Returns whether the server took it."""
    page.click(box)
    page.keyboard.type(text)
    with page.expect_response("**/formgrader/api/**") as reply:
        page.keyboard.press("Escape")
    return reply.value.ok


def press(page, name):
    with page.expect_response("**/api/grade/*") as reply:
        page.locator(".nbgrader_cell", has=page.locator(SCORE)).get_by_role("button", name=name).click()
    return reply.value.ok


def move_on(page):
    with page.expect_navigation():
        page.keyboard.press("Control+.")


def test_a_mark_is_saved_as_typed_or_refused(ta, course):
    course.uat("mark", "hw", "ann", "Q.2", "1")
    page = ta.mark()
    page.keyboard.type("2")
    move_on(page)
    assert stored(course) == (2, None, 0)

    page.go_back()
    expect(page.locator(SCORE)).to_have_value("2")
    assert save(page, SCORE, "1,5") and save(page, EXTRA, ",25")
    assert stored(course) == (1.5, 0.25, 0)
    for box, text in [(SCORE, each) for each in ("12", "-1", "1/2", "nan")] + [
        (EXTRA, "-1"),
        (EXTRA, "1,000"),
    ]:
        assert not save(page, box, text)
        expect(page.get_by_role("alert")).to_contain_text(text)
        page.get_by_role("button", name="Discard mine").click()
    assert (stored(course), page.input_value(SCORE)) == ((1.5, 0.25, 0), "1.5")

    assert press(page, "Full credit") and stored(course) == (3, 0.25, 0)
    assert press(page, "No credit") and stored(course) == (0, None, 0)

    page = ta.mark("bob")
    before = course.sql("SELECT * FROM grade")
    for box in (SCORE, EXTRA):
        page.click(box)
        page.keyboard.press("ArrowDown")
        page.mouse.wheel(0, 100)
    move_on(page)
    assert course.sql("SELECT * FROM grade") == before


def test_an_older_page_never_overwrites_a_colleague(ta, colleague, course):
    page, other = ta.mark(), colleague.mark()
    assert save(other, SCORE, "2") and save(other, COMMENT, "Good.")
    move_on(page)
    assert stored(course) == (2, None, 0)

    page = ta.mark()
    assert save(other, SCORE, "2.5") and save(other, COMMENT, " Very.")
    for attempt in (
        lambda: save(page, SCORE, "1"),
        lambda: save(page, EXTRA, "1"),
        lambda: press(page, "Full credit"),
        lambda: press(page, "No credit"),
    ):
        assert not attempt()
        expect(page.get_by_role("alert")).to_contain_text("someone has saved 2.5")
    address = page.url
    page.keyboard.press("Control+.")
    page.get_by_role("link", name="Next").click()
    page.get_by_role("button", name="Discard mine").click()
    assert (stored(course), page.input_value(SCORE)) == ((2.5, None, 0), "2.5")
    assert page.url.partition("?")[0] == address.partition("?")[0]

    assert not save(page, COMMENT, " Mine.")
    expect(page.get_by_role("alert")).to_contain_text("Good. Very.")
    comments = "SELECT manual_comment FROM comment WHERE manual_comment IS NOT NULL"
    assert course.sql(comments) == [("Good. Very.",)]
    page.get_by_role("button", name="Save mine instead").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert course.sql(comments) == [("Good. Mine.",)]


def test_a_page_that_shows_an_earlier_answer_cannot_mark_the_new_one(ta, course):
    page = ta.mark()
    hand_in(course, "ann", "Another essay.")
    course.uat("grade", "hw")
    assert not save(page, SCORE, "3")
    expect(page.get_by_role("alert")).to_contain_text("graded again")
    page.get_by_role("button", name="Discard mine").click()
    assert stored(course) == (None, None, 1)


def test_only_a_new_mark_or_resolve_clears_the_flag_of_a_hand_mark(ta, course):
    course.uat("mark", "hw", "ann", "Q.2", "1")
    course.edit("course.toml", '["Q"]', '["Q"]\npoints.Q.why = 4')
    course.uat("build")
    course.uat("grade", "hw")
    page = ta.mark()
    assert save(page, EXTRA, "1")
    move_on(page)
    assert stored(course) == (1, 1, 1)
    assert press(ta.mark(), "Resolve") and stored(course) == (1, 1, 0)


def test_a_failed_save_is_shown_and_can_be_tried_again(ta, course):
    page = ta.mark()
    page.route("**/api/grade/*", lambda route: route.abort(), times=1)
    page.keyboard.type("2")
    page.keyboard.press("Control+.")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    assert stored(course) == (None, None, 1)
    assert press(page, "Try again") and stored(course) == (2, None, 0)


def test_an_essay_is_legible_to_the_marker_and_the_student(ta, course):
    page = ta.mark()
    for address in (page.url, (course.root / "feedback/ann/hw/hw.html").as_uri()):
        page.goto(address)
        essay = page.locator(".essay")
        assert "\\" not in essay.inner_text() and essay.locator("mtr").count() == 2
        assert essay.locator("img").evaluate("image => image.naturalWidth") == 2400
        assert 500 < essay.locator("img").bounding_box()["width"] <= essay.bounding_box()["width"] < 1280
        assert essay.locator("td").first.evaluate("td => parseFloat(getComputedStyle(td).paddingRight)") > 5


def test_an_edit_that_would_not_count_is_refused(ta, course):
    def edit_due_date():
        ta.row("manage_assignments", "hw").locator(".edit a").click()
        ta.page.fill(".modal-duedate", "2027-08-01T12:00")
        ta.page.click("button.save")

    expect(ta.row("manage_assignments", "hw")).to_contain_text("2027-07-01 12:00")
    edit_due_date()
    expect(ta.page.locator("#error-modal")).to_contain_text("course.toml")
    course.edit("course.toml", 'due = "2027-07-01T12:00Z"', "")
    edit_due_date()
    expect(ta.page.locator("td.duedate")).to_contain_text("2027-08-01 12:00")

    for id, is_new in (("ANN", False), ("ann", False), ("zoe", True)):
        ta.row("manage_students", "ann").wait_for()
        ta.page.get_by_text("Add new student").click()
        ta.page.fill("input.id", id)
        ta.page.fill("input.first-name", "Zoe")
        with ta.page.expect_response("**/api/student/*"):
            ta.page.click("button.save")
        expect(ta.page.get_by_text("already a student called ann")).to_have_count(0 if is_new else 1)
    named = course.sql("SELECT id, first_name FROM student WHERE first_name IS NOT NULL ORDER BY id")
    assert named == [("ann", "Ann"), ("zoe", "Zoe")]


def test_the_tables_give_no_score_to_work_that_has_none(ta, course):
    course.uat("mark", "hw", "ann", "Q.2", "3")
    expect(ta.row("manage_submissions/hw", "Sim, Ann").locator(".status")).to_have_text("graded")
    for student, state in (("hal", "held"), ("una", "unreadable")):
        row = ta.page.locator("#main-table tr", has=ta.page.locator(".student-id", has_text=student))
        expect(row.locator(".status .label")).to_have_text(state)
        expect(row.locator(".score")).to_be_empty()
    for path in ("gradebook/hw/hw", "manage_students/hal", "manage_students/hal/hw"):
        expect(ta.row(path, "held").locator(".score")).to_have_text("held")
    expect(ta.row("manage_students", "una")).to_contain_text("hw is unreadable")
    expect(ta.row("gradebook", "hw")).to_contain_text("2.5 / 4")  # the mean of Ann's 4 and Bob's 1


def test_a_button_says_who_was_left_out(ta, course):
    dialog = ta.page.locator(".modal")
    ta.row("manage_assignments", "hw").locator(".generate-feedback a").click()
    expect(dialog).to_contain_text("Done for 2 of 4")
    assert "hal is held" in dialog.text_content() and "Traceback" not in dialog.text_content()
    ta.row("manage_assignments", "hw").locator(".release-feedback a").click()
    expect(dialog).to_contain_text("Done for 1 of 4")
    expect(dialog).to_contain_text("bob did not submit a notebook through the exchange")
    assert len(list(course.root.glob("exchange/*/feedback/*.html"))) == 1
    (course.root / "exchange/uat/inbound/bob+hw+by hand").mkdir(parents=True)
    course.uat("release", "hw")
    ta.row("manage_assignments", "hw").locator(".collect a").click()
    expect(ta.page.locator("#error-modal")).to_contain_text("is not collected")
    for student, button, said in (
        ("ann", "release-feedback", "Success"),
        ("bob", "release-feedback", "Not done"),
        ("una", "autograde", "una is unreadable"),
    ):
        ta.visit("manage_submissions/hw")
        row = ta.page.locator("#main-table tr", has=ta.page.locator(".student-id", has_text=student))
        row.locator(f".{button} a").click()
        expect(dialog).to_contain_text(said, timeout=60_000)


@pytest.mark.filterwarnings("ignore:Object of type")  # from within nbgrader
def test_an_ordinary_assignment_is_marked_in_the_same_way(ta, course):
    cells = []
    for id, flags in (("1.a", {"grade": True, "solution": True}), ("task", {"task": True, "locked": True})):
        unset = dict.fromkeys(("grade", "solution", "locked", "task"), False)
        metadata = {"nbgrader": unset | flags | {"grade_id": id, "points": 2, "schema_version": 3}}
        cells.append(nbformat.v4.new_markdown_cell("Why?", metadata=metadata))
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": PYTHON})
    register_cells(course.loaded, "plain", notebook)
    with Gradebook(f"sqlite:///{course.loaded.gradebook_path}") as gradebook:
        id = gradebook.add_submission("plain", "ann").notebooks[0].id
    write_file(course.root / "autograded/ann/plain/plain.ipynb", nbformat.writes(notebook))
    ta.page.route("https://**", lambda route: route.abort())  # MathJax
    page = ta.visit(f"submissions/{id}/")
    assert save(page, "[id='1.a']", "1,5") and save(page, "#task", "2") and not save(page, "#task", "3")
    assert course.sql("SELECT manual_score FROM grade WHERE notebook_id = ? ORDER BY 1", id) == [(1.5,), (2,)]
