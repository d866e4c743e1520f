"""The feedback page in a browser: what leads, what is folded, and how long it is."""

import shutil
from dataclasses import replace

import pytest
from browsers import PHONE, accessibility_faults, overflow, printed_text
from damage import write
from kit import ROOT, SMALL, CourseFixture

from autograder.gradebook.database import Gradebook
from autograder.gradebook.marks import Mark
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus
from autograder.render.feedback import feedback_page

pytestmark = pytest.mark.slow

COMMENT = "Neat: a*b*c is <b>, at $5 or $6, and $x^2$.\n- one\n- two\n```\n" + "long_" * 40 + "\n```"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The arguments of `feedback_page`, for a student who slipped in T.3 and whose essay T.5 waits."""
    course = CourseFixture.new(tmp_path_factory.mktemp("page") / "course", SMALL.replace('"A"', '"T"'))
    shutil.copytree(ROOT / "tests/sample_problems", course.root / "problems")
    course.uat("build")
    notebook = course.solved("ann")
    write(notebook, "T-twice-answer", "def twice(x):\n    return x + 2\nprint('flood\\n' * 300, 'end of it')")
    course.submit("ann", notebook)
    course.uat("grade", "hw")
    with Gradebook(course.loaded) as gradebook:
        records = Records(gradebook, "hw")
        status = ClassStatus(records).of("ann")
        return course.handout(), "ann", replace(status.record.result, work=records.work("ann")), status.marks


@pytest.fixture
def show(graded, tmp_path):
    """Open the page on a phone, with the marks of some parts changed."""

    def show(page, anchor="", question=None, **changes):
        handout, student, result, marks = graded
        rows = {row: replace(mark, **changes.get(row[2:], {})) for row, mark in marks.rows.items()}
        if question:  # as in an exam
            handout, rows = replace(handout, questions={"T": "Q1"}), {"Q1": question}
        path = tmp_path / f"page{len(list(tmp_path.iterdir()))}.html"
        path.write_text(feedback_page(handout, student, result, replace(marks, rows=rows)), "utf-8")
        page.set_viewport_size(PHONE)
        page.goto(path.as_uri() + anchor)
        return page.inner_text("main")

    return show


def to_mend(page):
    return [link.get_attribute("href") for link in page.locator("nav a").all()]


def is_shown(page, id):
    return page.evaluate("id => document.getElementById(id).checkVisibility()", id)


def test_it_leads_with_the_lost_parts_and_folds_the_others(show, any_page):
    text = show(any_page)
    assert to_mend(any_page) == ["#T.3"]
    assert [is_shown(any_page, f"T.{number}") for number in range(1, 6)] == [False, False, True, False, False]
    order = [
        "4 / 7",
        "2 points are still to be marked",
        "What to mend",
        "not the right ones",
        "You have",
        "x + 2",
    ]
    assert sorted(order, key=text.index) == order
    any_page.click("a[href='#T.5']")
    any_page.wait_for_selector("details[open]")
    assert is_shown(any_page, "T.5")
    for id in ("T", "T.4"):
        show(any_page, f"#{id}")
        any_page.wait_for_selector("details[open]")
        assert is_shown(any_page, id)


def test_it_is_complete_in_print(show, page):
    assert "Choose the even number" not in show(page)
    assert all(
        words in printed_text(page) for words in ("Choose the even number", "one more pair", "end of it")
    )


@pytest.mark.parametrize("theme", ["light", "dark"])
@pytest.mark.parametrize("name", ["Chromium", "Firefox"])
def test_it_fits_a_phone_and_is_accessible(show, browsers, name, theme):
    page = browsers.page(name, theme)
    show(page, "#T.1", pick={"comment": COMMENT}, why={"manual": 1, "comment": COMMENT})
    assert overflow(page) == 0
    assert accessibility_faults(page) == []
    browsers.close_pages()


def test_a_comment_on_a_right_part_is_not_hidden(show, page):
    text = show(page, pick={"comment": COMMENT})
    assert to_mend(page) == ["#T.3"]
    assert "a*b*c is <b>, at $5 or $6" in text and "- one\n- two" in text


def test_hand_marks_decide_what_is_lost(show, page):
    text = show(page, pick={"manual": 0.5}, twice={"manual": 1}, why={"manual": 1, "extra": 0.25})
    assert to_mend(page) == ["#T.2", "#T.5"]
    assert "lowered this score by hand, from 1 to 0.5. They left no comment" in text
    assert "includes 0.25 of extra credit" in text and "not final" not in text


def test_a_dropped_part_is_not_lost(show, page):
    text = show(page, twice={"points": 0, "note": "This part was dropped for everyone."})
    assert to_mend(page) == []
    assert "4 / 6" in text and "T.3 Twice: This part was dropped for everyone." in text


@pytest.mark.parametrize(
    ("question", "lost", "said"),
    [
        (Mark(points=7), ["#T.3"], "7 points are still to be marked"),
        (Mark(4, comment="See me.", points=7), ["#T.3"], "See me."),
        (Mark(4, 3, comment="See me.", points=7), ["#T-score", "#T.3"], "from 4 to 3"),
        (Mark(4, 7, comment="See me.", points=7), [], "See me."),
    ],
)
def test_an_exam_has_one_mark_for_a_question(show, page, question, lost, said):
    assert said in show(page, question=question)
    assert to_mend(page) == lost
