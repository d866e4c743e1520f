"""Placing pages and naming copies in the server."""

import pytest
from browsers import accessibility_faults, overflow
from scanned_exam import without_codes
from serving import eventually, serving

SCANS = "/staff/scans/quiz"


@pytest.fixture
def untidy(quiz):
    """A page of sim1 has lost its codes, and someone has sat the spare copy."""
    cover, second, third = quiz.pages("sim1")
    quiz.mark(cover, without_codes(second, quiz.layout("sim1")), third, *quiz.pages("spare"))
    return quiz


def test_slips_and_stale_changes_are_refused(untidy):
    unread, placed = untidy.stored()[1:3]
    form = {"version": unread.version, "copy": "sim1", "number": 2, "action": "place"}
    with serving(untidy.course) as served:
        staff, path = served.staff(), f"{SCANS}/pages/{unread.id}"
        for slip, cause in (
            ({"copy": "nobody"}, "no student or copy"),
            ({"copy": "sim3"}, "exactly one copy"),
            ({"number": 40}, "has pages 1 to"),
            ({"action": "x"}, "Choose what"),
        ):
            assert cause in staff.post(path, data=form | slip).text
        assert "cannot be moved" in staff.post(f"{SCANS}/pages/{placed.id}", data=form).text
        assert served.student("sim1").get(f"{SCANS}/pictures/{placed.id}.jpg").status_code == 403
        assert staff.post(path, data=form | {"action": "discard"}).ok
        assert served.staff("ta2").post(path, data=form).status_code == 409
        assert untidy.states()[1] == "discarded"
        assert "lack page 2" in untidy.flags("sim1")
        assert staff.post(path, data=form | {"version": unread.version + 1}).ok
    untidy.review()
    assert untidy.score("sim1") == 7


@pytest.mark.slow
def test_staff_settle_pages_and_copies_in_a_browser(untidy, page):
    untidy.mark(*untidy.pages("sim2", hand=1), *untidy.pages("sim2", hand=2))
    untidy.course.enrol("sim4")
    with serving(untidy.course) as served:
        served.sign_in(page, "ta1", staff=True).goto(served.url + SCANS)

        def look():
            assert not accessibility_faults(page) and not overflow(page)
            assert page.evaluate("[...document.images].every(image => !image.complete || image.naturalWidth)")

        look()
        page.get_by_label("was sat by").fill("sim3")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("link", name="scan1.tif, page 2").click()
        look()
        page.get_by_label("Page", exact=True).fill("2")
        page.get_by_role("button", name="Place it").click()
        page.get_by_role("link", name=untidy.codes["sim2"]).click()
        look()
        page.get_by_role("combobox", name="Student 2").fill("sim4")
        for index, group in enumerate(page.get_by_role("group").all()):
            group.get_by_label(f"Student {index // 3 + 1}").check()
        page.get_by_role("button", name="Save the pages").click()
        page.get_by_text("Every page is accounted for.").wait_for()
    untidy.review()
    assert [untidy.score(f"sim{number}") for number in (1, 2, 3, 4)] == [7] * 4


@pytest.mark.slow
def test_a_scanned_essay_is_marked_by_question_even_before_the_boxes_are_reviewed(essay_quiz, page):
    quiz = essay_quiz
    quiz.mark(*quiz.pages("sim1", {"Q1.1": "9"}))
    with serving(quiz.course) as served:
        served.sign_in(page, "ta1", staff=True).goto(f"{served.url}/staff/assignments/quiz/")
        page.get_by_role("link", name="Scans", exact=True).click()
        page.get_by_role("link", name="Mark written answers").click()
        page.get_by_role("link", name="Mark 1 answer").click()  # the unreviewed box is not offered
        picture = page.get_by_role("img", name="Q1.7, as scanned")
        assert picture.evaluate("image => image.decode().then(() => image.naturalWidth)") > 800
        assert not accessibility_faults(page)
        page.keyboard.press("a")
        page.keyboard.press("Enter")
        eventually(lambda: quiz.course.sql("SELECT score FROM uat_box_mark") == [(3,)])
    assert quiz.score("sim1") is None
    correct = quiz.written[quiz.codes["sim1"]] | quiz.right("sim1")
    quiz.review(written={quiz.codes["sim1"]: correct})
    assert quiz.score("sim1") == 10
