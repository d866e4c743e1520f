"""Two TAs mark in Chromium."""

import re

import pytest
from browsers import DESKTOP, PHONE, accessibility_faults, overflow
from essays import picture
from marking_term import ESSAY, STUDENTS, author_of, graded_term, serving_beside_commands
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture
def term(tmp_path_factory):
    return graded_term(tmp_path_factory)


@pytest.fixture
def served(term):
    with serving_beside_commands(term) as server:
        yield server


@pytest.fixture
def start(served, browsers):
    """Signs a TA in, in a browser of their own, and opens the queue."""
    errors = []

    def start(name, path=ESSAY, theme="light"):
        page = served.sign_in(browsers.page("Chromium", theme), name, staff=True)
        page.on("pageerror", lambda error: errors.append(error))
        page.set_viewport_size(DESKTOP)
        page.goto(served.url + path)
        return page

    yield start
    browsers.close_pages()
    assert not errors


def on_screen(page):
    return author_of(page.locator(".work").inner_text())


def press(page, *keys):
    """Press the keys on the answer that is shown, and return whose it was."""
    student = on_screen(page)
    for key in keys:
        page.keyboard.press(key)
    return student


def essay_marks(term):
    statuses = term.status("essay").items()
    return {id: each["score"] - each["auto_score"] for id, each in statuses if each["score"] is not None}


def wait_until_saved(page):
    page.wait_for_function("() => !Object.keys(localStorage).length")


def test_two_tas_share_a_queue_with_a_few_keys_for_each_answer(term, start):
    one = start("ta1")
    expect(one.locator("#progress")).to_contain_text("5 to go")
    two = start("ta2")
    given = {press(one, "1", "3", "Enter"): 1.5, press(two, "a", "Enter"): 3}
    skipped = press(one, "Enter")
    expect(one.locator("#prompt")).to_contain_text("press 0")
    one.keyboard.press("s")
    press(two, "2", "c")
    two.keyboard.type("Say 1 more thing.")
    given[press(two, "Control+Enter")] = 1
    wait_until_saved(two)
    assert essay_marks(term) == given and skipped not in given
    two.goto("about:blank")
    one.reload()
    expect(one.locator("#comments")).to_contain_text("Say 1 more thing.")
    while len(given) < 5:
        one.locator(".work, #end:visible").wait_for()
        if one.locator("#end").is_visible():
            one.get_by_role("button", name="Start again").click()
            continue
        given[press(one, "0", "Shift+Digit1", "Enter")] = 0
        wait_until_saved(one)
    expect(one.locator("#end")).to_contain_text("Every answer is marked")
    assert essay_marks(term) == given and sorted(given) == STUDENTS
    assert "Say 1 more thing." in term.feedback(skipped, "essay")

    one.keyboard.press("u")
    last = press(one)
    assert last == list(given)[-1] and last not in essay_marks(term)
    press(one, "1", "p")
    one.keyboard.type("2,5")
    one.keyboard.press("Enter")
    wait_until_saved(one)
    assert essay_marks(term)[last] == 2.5 and "own adjustment" in term.feedback(last, "essay")


@pytest.mark.slow
def test_an_edit_of_the_rubric_marks_again_and_stops_a_colleagues_stale_save(term, start):
    one, two = start("ta1"), start("ta2")
    first, theirs = press(one, "1", "Enter"), on_screen(two)
    wait_until_saved(one)
    second = press(one, "2", "e")
    one.get_by_label("Points").first.fill("1.5")
    one.get_by_role("button", name="Save the rubric").click()
    assert on_screen(one) == second and one.locator("#points").input_value() == "1"
    press(two, "1", "Enter")
    expect(two.locator("#unsaved")).to_contain_text("rubric has been edited")
    assert essay_marks(term) == {first: 1.5}
    two.get_by_role("button", name="Open it").click()
    expect(two.locator("#points")).to_have_value("1.5")
    press(two, "Enter")
    wait_until_saved(two)
    assert essay_marks(term) == {first: 1.5, theirs: 1.5}


@pytest.mark.slow
def test_a_failed_save_is_shown_and_kept_until_it_goes_through(term, served, start):
    page = start("ta1")
    page.route("**/mark", lambda route: route.abort())
    first = press(page, "a", "Enter")
    expect(page.locator("#unsaved")).to_contain_text("3 / 3")
    page.goto(f"{served.url}/staff/marking/essay/")
    page.get_by_role("button", name="Open the part").click()
    expect(page.locator("#unsaved")).to_contain_text("cannot be reached")
    assert on_screen(page) != first and essay_marks(term) == {}

    page.context.clear_cookies()
    page.unroute("**/mark")
    page.get_by_role("button", name="Try again").first.click()
    expect(page.locator("#unsaved")).to_contain_text("signed out")
    elsewhere = served.staff("ta1").cookies  # as after signing in from another tab
    with term.loaded.lock("essay"):
        page.context.add_cookies(
            [{"name": each.name, "value": each.value, "url": served.url} for each in elsewhere]
        )
        page.get_by_role("button", name="Try again").first.click()
        expect(page.locator("#unsaved")).to_contain_text("under way")
    page.reload()
    wait_until_saved(page)
    assert essay_marks(term) == {first: 3}

    second = on_screen(page)
    term.uat("mark", "essay", second, "Q.why", 0.5)
    press(page, "a", "Enter")
    expect(page.locator("#unsaved")).to_contain_text("gave 0.5")
    page.reload()
    page.get_by_role("button", name="Discard mine").click()
    wait_until_saved(page)
    assert essay_marks(term) == {first: 3, second: 0.5}


@pytest.mark.slow
def test_a_ta_who_comes_back_is_told_that_the_answer_has_gone(term, start):
    page = start("ta1")
    student = on_screen(page)
    term.sql("UPDATE uat_claim SET marker = 'ta2'")
    page.clock.set_system_time(page.evaluate("Date.now()") / 1000 + 700)
    page.keyboard.press("1")
    expect(page.locator("#trouble")).to_contain_text("ta2 is marking this answer now")
    page.get_by_role("button", name="Take it over").click()
    press(page, "Enter")
    wait_until_saved(page)
    assert essay_marks(term) == {student: 2}


def test_a_named_students_work_is_inert_and_can_be_overruled(term, start):
    markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script><input id="points">'
    term.hand_in(
        "essay", "sim1", days_late=1, essay=f"Alder. {markup} [a](javascript:ran=1) ![p]({picture()})"
    )
    term.uat("grade", "essay")
    page = start("ta1", "/staff/marking/essay/students/sim1/Q.why")
    expect(page.locator(".work")).to_contain_text("Sim One")
    assert page.locator(".work :is(script, input, [onerror], a[href^=java])").count() == 0
    assert page.locator(".work img").count() == 1 and not page.evaluate("window.ran") and not overflow(page)
    page.goto(re.sub(r"parts/.*", "students/sim5/Q.1", page.url))
    expect(page.locator(".compare")).to_contain_text("Key")
    page.keyboard.type("2.5\n")
    expect(page.locator(".history")).to_contain_text("ta1 gave 2.5 in place of the automatic 0")
    page.get_by_role("button", name="Undo the last change").click()
    expect(page.locator(".history")).to_contain_text("took away the hand mark of 2.5")


@pytest.mark.slow
@pytest.mark.parametrize("theme", ["light", "dark"])
def test_each_page_is_accessible_and_fits_a_phone(served, start, theme):
    page = start("ta1", theme=theme)
    press(page, "1", "c", "x", "Control+Enter")
    wait_until_saved(page)
    for path in (ESSAY, f"{ESSAY}?state=marked", f"{ESSAY}list", f"{ESSAY}rubric", "/staff/marking/essay/"):
        page.set_viewport_size(DESKTOP)
        page.goto(served.url + path)
        page.locator(".work, .answers, .item, .queue").first.wait_for()
        assert not accessibility_faults(page), path
        page.set_viewport_size(PHONE)
        assert not overflow(page), path
