"""Contact sheets, on the scans of a small simulated class."""

import html
import re

import numpy as np
import pytest
from browsers import PHONE, accessibility_faults, overflow
from playwright.sync_api import expect
from serving import serving

from autograder.exams.copies import Exam
from autograder.exams.scans import confirmations, contact_sheets, review
from autograder.simulation.filling import TIDY
from autograder.simulation.hand import Hand
from autograder.simulation.scanning import DRAFT, Handling
from autograder.simulation.sitting import Sitting, scan

URL = "/staff/scans/quiz/review"
EXAM = '[exams.quiz]\nquestions = [{ problem = "A", points = 10 }]\n\n'
STUDENTS = ["sim1", "sim2", "sim3"]
SLIPS = {"sim1": {"Q1.1": "84.6", "Q1.2": ""}, "sim2": {"Q1.3": "1/3"}, "sim3": {}}  # the rest is right
CROP = re.compile(
    r'data-picture="(.*?)" data-label="(.*?)" data-version="(\d+)".*?copy (\w+).*?value="(.*?)"', re.S
)


def write_and_scan(course, student, stem, seed=0):
    """Returns the copy's code, and its right entries."""
    sitting, rng = Sitting(Exam(course.loaded, "quiz")), np.random.default_rng(seed)
    copy = next(copy for copy in sitting.exam.copies if copy.student == student)
    right = sitting.answers(copy, 1, rng)
    sheets = sitting.sheets(copy, right | SLIPS[student], Hand(rng), DRAFT.dpi, TIDY)
    scan(((sheet, Handling()) for sheet in sheets), DRAFT, course.root / stem, rng)
    return copy.code, right


@pytest.fixture(scope="module")
def scanned(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("review") / "course")
    course.edit("course.toml", "[assignments.hw]", f"{EXAM}[assignments.hw]")
    course.enrol(*STUDENTS)
    course.uat("exam", "build", "quiz")
    papers = {student: write_and_scan(course, student, f"pile/{student}") for student in STUDENTS}
    course.uat("exam", "mark", "quiz", "pile", "--jobs", 1)
    return course, papers


@pytest.fixture
def course(scanned, tmp_path):
    return scanned[0].copy(tmp_path / "course")


@pytest.fixture
def code(scanned):
    return {student: code for student, (code, _) in scanned[1].items()}


@pytest.fixture
def right(scanned):
    return {student: entries for student, (_, entries) in scanned[1].items()}


@pytest.fixture
def served(course, monkeypatch):
    monkeypatch.setattr(review, "LARGEST_SAMPLE", 0)
    with serving(course) as server:
        yield server


def sheet(visitor, **query):
    """What the page would send if nothing were typed, by copy and label."""
    return {
        (copy, label): {
            "picture": picture,
            "label": label,
            "version": int(version),
            "entry": html.unescape(entry),
        }
        for picture, label, version, copy, entry in CROP.findall(visitor.get(URL, params=query).text)
    }


def send(visitor, boxes):
    """Confirms the boxes, with 'wrong' where the reader had no guess."""
    return visitor.post(URL, json=[box | {"entry": box["entry"].replace("?", "wrong")} for box in boxes])


def scores(course):
    return {student: row["score"] for student, row in course.status("quiz").items()}


def test_no_mark_is_denied_until_a_person_confirms_it(course, served, code, right):
    assert scores(course)["sim1"] is None
    ta = served.staff()
    boxes = sheet(ta)
    assert [boxes[code["sim1"], label]["entry"] for label in ("Q1.1", "Q1.2")] == ["84.6", ""]
    assert boxes[code["sim2"], "Q1.3"]["entry"] == "?"
    assert len(boxes) < len(right["sim1"])  # of three times as many
    boxes[code["sim2"], "Q1.3"]["entry"] = right["sim2"]["Q1.3"].replace(".", ",")
    boxes[code["sim1"], "Q1.1"]["points"] = "0.25"
    assert send(ta, boxes.values()).ok
    worth = float(re.search(r'data-worth="(.*?)"', ta.get(URL, params={"copy": code["sim1"]}).text)[1])
    assert scores(course) == {"sim1": pytest.approx(10 - 2 * worth + 0.25), "sim2": 10, "sim3": 10}
    assert "No number or choice is left" in ta.get(URL).text


@pytest.mark.parametrize(
    "change",
    [{"entry": "?"}, {"entry": "<b>"}, {"entry": "1e999"}, {"entry": "9" * 999}, {"picture": "../x"}]
    + [{"points": points} for points in ("99", "-1", "nan", "half")],
)
def test_one_bad_box_saves_nothing_and_is_named(scanned, code, change):
    with serving(scanned[0]) as served:
        ta = served.staff()
        boxes = sheet(ta)
        response = ta.post(URL, json=[boxes[code["sim1"], "Q1.2"], boxes[code["sim1"], "Q1.1"] | change])
        assert response.status_code == 400
        assert [box["label"] for box in response.json()["boxes"]] == ["Q1.1"]
        assert sheet(ta) == boxes


def test_staff_get_different_boxes_until_a_sheet_is_abandoned(served, monkeypatch):
    monkeypatch.setattr(contact_sheets, "SHEET_SIZE", 1)
    first, second = served.staff("ta1"), served.staff("ta2")
    mine = sheet(first)
    assert sheet(second).keys().isdisjoint(mine) and sheet(first) == mine
    monkeypatch.setattr(contact_sheets, "SHEET_SIZE", 36)
    send(second, sheet(second).values())
    assert "open on the sheets of ta1" in second.get(URL).text
    assert sheet(second, take_over=1) == mine and not sheet(first)
    monkeypatch.setattr(confirmations, "CLAIM_SECONDS", -1)
    assert sheet(second) == sheet(first) == mine


def test_a_stale_write_is_refused_and_every_confirmation_is_kept(course, served, code):
    first, second = served.staff("ta1"), served.staff("ta2")
    box = sheet(first)[code["sim1"], "Q1.1"]
    assert send(second, [box | {"entry": "1"}]).ok
    assert send(first, [box | {"entry": "1"}]).ok  # they agree
    refused = send(first, [box | {"entry": "2"}])
    assert refused.status_code == 409 and "ta2 has saved" in refused.text
    assert send(first, [box | refused.json()["boxes"][0]["current"] | {"entry": "2"}]).ok
    assert course.sql("SELECT entry, staff FROM uat_confirmation") == [("1", "ta2"), ("2", "ta1")]


def test_an_error_in_the_sample_sends_every_box_to_review_until_it_is_taken_back(
    course, served, code, right, monkeypatch
):
    ta = served.staff()
    send(ta, sheet(ta).values())
    monkeypatch.setattr(review, "LARGEST_SAMPLE", 0.3)
    *agreed, last = sheet(ta).values()
    assert send(ta, agreed).ok
    assert f"0 of {len(agreed)} (0.0%)" in ta.get(URL).text and len(sheet(ta)) == 1
    before = scores(course)
    assert None not in before.values()

    assert send(ta, [last | {"entry": "wrong"}]).ok
    assert f"1 of {len(agreed) + 1} " in ta.get(URL).text and "every box now needs" in ta.get(URL).text
    confirmed = course.sql("SELECT COUNT(*) FROM uat_confirmation")[0][0]
    assert len(sheet(ta)) == sum(map(len, right.values())) - confirmed
    assert set(scores(course).values()) == {None}

    [slip] = sheet(ta, sheet=re.search(r">sheet (\d+)<", ta.get(URL).text)[1]).values()
    assert send(ta, [slip | {"entry": last["entry"]}]).ok
    assert scores(course) == before and not sheet(ta)


@pytest.mark.slow
def test_a_sheet_is_kept_while_a_command_works_on_the_exam(course, served):
    ta = served.staff()
    boxes = sheet(ta).values()
    with course.loaded.lock("quiz"):
        assert "This sheet is saved" in send(ta, boxes).json()["error"]
    assert send(ta, boxes).ok and scores(course)["sim2"] is not None


def test_junk_in_the_address_or_the_body_is_turned_away(served):
    ta = served.staff()
    assert "&lt;I&gt;" in ta.get(URL, params={"copy": "<i>"}).text
    assert ta.get(URL, params={"sheet": 10**30}).status_code == 404
    assert ta.post(URL, json={"a": 1}).status_code == 400
    assert ta.get(URL.replace("quiz", "hw")).status_code == 404


def crop_of(page, code, label):
    return page.locator(f'.crop[data-label="{label}"][data-title$="{code}"]')


def open_sheet(served, page):
    served.sign_in(page, "ta1", staff=True).goto(served.url + URL)
    expect(page.locator(".doubtful input").first).to_be_focused()


@pytest.mark.slow
def test_a_sheet_is_reviewed_by_keyboard(course, served, code, right, any_page):
    page, keys = any_page, any_page.keyboard
    open_sheet(served, page)
    crop_of(page, code["sim1"], "Q1.1").locator("input").select_text()
    keys.press("Space")
    expect(page.get_by_role("dialog")).to_contain_text(f"Q1.1 on page 2 of copy {code['sim1']}")
    expect(page.get_by_alt_text("The whole page")).to_have_js_property("naturalHeight", 1684)
    keys.type("0.5")
    keys.press("Enter")
    expect(crop_of(page, code["sim1"], "Q1.1")).to_contain_text("0.5 of")
    unread = crop_of(page, code["sim2"], "Q1.3").locator("input")
    for _ in range(page.locator(".crop").count()):
        if not unread.evaluate("input => input === document.activeElement"):
            keys.press("ArrowRight")
    keys.type(right["sim2"]["Q1.3"])
    for _ in range(page.locator(".doubtful").count() + 1):
        keys.press("Enter")
    expect(page.locator("#confirm")).to_be_focused()
    assert not course.sql("SELECT * FROM uat_confirmation")
    keys.press("Enter")
    expect(page.get_by_text("No number or choice is left")).to_be_visible()
    assert scores(course)["sim2"] == 10
    page.get_by_role("link", name="Your previous sheet").click()
    expect(crop_of(page, code["sim1"], "Q1.1")).to_contain_text(re.compile(r"Confirmed by ta1\s+0.5 of"))


def test_a_failed_save_and_a_stale_one_are_shown_and_lose_nothing(course, served, code, page):
    open_sheet(served, page)
    mine, theirs = crop_of(page, code["sim2"], "Q1.3"), crop_of(page, code["sim1"], "Q1.1")
    mine.locator("input").fill("1/3")
    page.context.set_offline(True)
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_role("alert")).to_contain_text("did not answer")
    page.context.set_offline(False)

    other = served.staff("ta2")
    send(other, [sheet(other, take_over=1)[code["sim1"], "Q1.1"] | {"entry": "84.5"}])
    page.keyboard.press("Shift+Enter")
    expect(theirs).to_contain_text("ta2 has saved what is now shown. Your '84.6' was not saved.")
    expect(theirs.locator("input")).to_have_value("84.5")
    assert not accessibility_faults(page)
    page.keyboard.press("Shift+Enter")
    expect(page.get_by_text("No number or choice is left")).to_be_visible()
    stored = course.sql("SELECT entry, staff FROM uat_confirmation")
    assert {("84.5", "ta2"), ("1/3", "ta1")} <= set(stored) and ("84.6", "ta1") not in stored


def test_on_a_small_dark_screen_enter_shows_the_last_box_before_it_confirms(course, served, code, browsers):
    page = browsers.page("Chromium", "dark")
    page.set_viewport_size(PHONE)
    served.sign_in(page, "ta1", staff=True).goto(f"{served.url}{URL}?copy={code['sim3']}")
    assert not accessibility_faults(page) and not overflow(page)
    page.evaluate("document.querySelectorAll('.doubtful').forEach(crop => crop.classList.remove('doubtful'))")
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Enter")
    assert page.evaluate("scrollY") > 0 and not course.sql("SELECT * FROM uat_confirmation")
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.keyboard.press("Enter")
    expect(page.locator("#left")).to_be_visible()
    assert course.sql("SELECT * FROM uat_confirmation")
    browsers.close_pages()
