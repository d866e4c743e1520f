"""A student's scanned pages in their feedback."""

import base64
import io
import re

import numpy as np
import pytest
import zxingcpp
from browsers import PHONE, accessibility_faults, overflow
from PIL import Image

from autograder.exams.copies import Exam
from autograder.exams.scans.contact_sheets import confirm
from autograder.exams.scans.layout import EssayBox, PageCode, Rect
from autograder.exams.scans.placing import Placing
from autograder.exams.scans.review import Review
from autograder.exams.scans.store import ScanStore
from autograder.gradebook.database import Gradebook
from autograder.simulation.filling import TIDY, fill_in
from autograder.simulation.hand import Hand
from autograder.simulation.scanning import DRAFT, Handling
from autograder.simulation.sitting import ESSAY, Sitting, as_written, scan

EXAM = '[exams.quiz]\nexam_parts = true\nquestions = ["D"]\n'


def sit(course, student, seed, **changes):
    """Scan the student's copy with right answers and these changes, and return what is written on it."""
    exam, rng = Exam(course.loaded, "quiz"), np.random.default_rng(seed)
    (copy,) = (each for each in exam.copies if each.student == student)
    entries = Sitting(exam).answers(copy, 1, rng) | changes
    sheets = Sitting(exam).sheets(copy, entries, Hand(rng), DRAFT.dpi, TIDY)
    scan(((sheet, Handling()) for sheet in sheets), DRAFT, course.root / "scans" / str(seed), rng)
    return {copy.code: entries}


@pytest.fixture(scope="module")
def marked(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("returned") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}\n[assignments.hw]")
    course.enrol("sim1", "sim2", "sim3")
    course.uat("exam", "build", "quiz")
    written = sit(course, "sim1", 1, **{"Q1.1": "1", "Q1.5": ""}) | sit(course, "sim2", 2)
    course.uat("exam", "mark", "quiz", "scans", "--jobs", 1)
    with Gradebook(course.loaded) as gradebook:
        review = Review(Exam(course.loaded, "quiz"), gradebook)
        confirm(review, as_written(review.to_review(), written), "ta1")
    course.uat("exam", "mark", "quiz")
    for student in ("sim1", "sim2"):
        course.uat("mark", "quiz", student, "Q1.7", 2)
    return course


@pytest.fixture
def course(marked, tmp_path):
    return marked.copy(tmp_path / "course")


def html(course, student):
    return (course.root / "feedback" / student / "quiz/quiz.html").read_text("utf-8")


def pictures(course, student):
    found = re.findall(r'data:image/jpeg;base64,([^"]+)', html(course, student))
    return [Image.open(io.BytesIO(base64.b64decode(each))) for each in found]


def pages_shown(course, student):
    """The copy and number of each picture, as its own QR code gives them."""
    codes = [PageCode.parse(zxingcpp.read_barcodes(each)[0].text) for each in pictures(course, student)]
    return [(code.copy, code.page) for code in codes]


def whole(course, student):
    (copy,) = (each for each in Exam(course.loaded, "quiz").copies if each.student == student)
    return [(copy.code, number) for number in range(1, 5)]


def test_each_student_gets_their_own_pages_once_in_a_modest_file(marked):
    for student in ("sim1", "sim2"):
        assert pages_shown(marked, student) == whole(marked, student)
        assert len(html(marked, student)) < 450_000


def test_a_crop_shows_the_box_beside_what_was_read_and_the_page_has_marks_and_hints(marked, dark_page):
    dark_page.set_viewport_size(PHONE)
    dark_page.goto((marked.root / "feedback/sim1/quiz/quiz.html").as_uri())
    wrong = dark_page.locator("li.wrong").first
    assert "We read 1" in wrong.inner_text()
    assert "We read no answer" in dark_page.locator("li.blank").inner_text()
    crop = np.array(Image.open(io.BytesIO(wrong.locator(".crop svg").screenshot())).convert("L"))[6:-6, 6:-6]
    assert 0.02 < (crop < 150).mean() < 0.3
    drawn = dark_page.locator(".scan text").all_text_contents()
    assert drawn == ["✗ 0/1", "✓ 1/1", "✓ 1/1", "✓ 1/1", "○ 0/2", "✓ 1/1", "2/3"]
    assert "Q1.1: The bump taken to be exactly" in dark_page.locator(".scan .hint").inner_text()
    assert not overflow(dark_page) and not accessibility_faults(dark_page)


def test_pages_follow_the_copy_when_it_is_filed_under_someone_else(course):
    with Gradebook(course.loaded) as gradebook:
        placing = Placing(Exam(course.loaded, "quiz"), gradebook, "ta1")
        placing.name(placing.copy_named("sim2"), "sim3", seen="sim2")
    course.uat("exam", "mark", "quiz")
    course.uat("mark", "quiz", "sim3", "Q1.7", 2)
    assert pages_shown(course, "sim3") == whole(course, "sim2")
    assert not (course.root / "feedback/sim2/quiz").exists()


def test_loose_paper_is_returned_once_it_is_added_to_a_script(course):
    loose = np.full((1650, 1275), 255, np.uint8)
    space = EssayBox("", Rect(60, 100, 450, 300))
    fill_in(loose, 150 / 72, [space], {"": ESSAY}, Hand(np.random.default_rng(0)))
    Image.fromarray(loose).save(course.root / "loose.png")
    course.uat("exam", "mark", "quiz", "loose.png", "--jobs", 1)
    assert len(pictures(course, "sim1")) == 4
    with Gradebook(course.loaded) as gradebook:
        placing = Placing(Exam(course.loaded, "quiz"), gradebook, "ta1")
        (page,) = (each for each in placing.store.pages() if each.state == "unplaced")
        placing.attach(page, placing.copy_named("sim1"))
    course.uat("exam", "mark", "quiz")
    assert course.status("quiz")["sim1"]["state"] == "held"  # the essay may go on there
    course.uat("mark", "quiz", "sim1", "Q1.7", 3)
    assert [len(pictures(course, student)) for student in ("sim1", "sim2")] == [5, 4]


def test_a_deleted_picture_is_mentioned_and_the_marks_still_come_back(course):
    with Gradebook(course.loaded) as gradebook:
        store = ScanStore(gradebook, "quiz")
        store.picture(store.placed(whole(course, "sim1")[0][0])[1]).unlink()
    course.uat("mark", "quiz", "sim1", "Q1.7", 3)
    assert "The picture of this page is missing" in html(course, "sim1")
    assert "7 / 10" in html(course, "sim1") and len(pictures(course, "sim1")) == 3
