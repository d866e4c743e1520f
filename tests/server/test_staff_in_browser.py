"""A member of staff takes an assignment from its release to its export, in a real browser."""

import csv

import pytest
from browsers import DESKTOP, PHONE, accessibility_faults, overflow
from playwright.sync_api import expect
from serving import hand_in, serving, settled

WAIT = 120_000  # milliseconds


@pytest.mark.slow
def test_from_release_to_export(staffed_class, browsers):
    term = staffed_class
    page, phone = browsers.page("Chromium", "dark"), browsers.page("Chromium")
    page.set_viewport_size(DESKTOP)
    phone.set_viewport_size(PHONE)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))

    def click(role, name):
        page.get_by_role(role, name=name).first.click(timeout=WAIT)

    def shows(text, on=page):
        expect(on.get_by_text(text).first).to_be_visible(timeout=WAIT)
        assert not accessibility_faults(on) and not overflow(on)

    with serving(term) as served:
        served.sign_in(page, "ta1", staff=True)
        click("link", "Week2")
        click("link", "Release")
        shows("A release cannot be taken back")
        click("button", "Release")
        shows("Students can now download it here")
        assert hand_in(served.student("sim1"), term.notebook("week2", "sim1", right=False), "week2").ok
        assert hand_in(served.student("sim2"), term.notebook("week2", "sim3"), "week2").ok
        settled(term)

        click("link", "Assignments")
        shows("Needs a person")
        page.locator(".needs-of", has_text="Week2").get_by_role("link", name="1 held").click(timeout=WAIT)
        shows("Sim Two")
        click("link", "Sim Two")
        shows("sim2 has work that is held")
        click("button", "Accept the id sim3")
        shows("sim2 scores 0 out of 10")  # it is years late
        page.get_by_label("Or until").fill("2999-01-01T12:00")
        click("button", "Extend until then")
        shows("sim2 scores 10 out of 10")
        (term.root / "submitted/sim2/week2/timestamp.txt").write_text("2020-02-09 12:00:00 UTC")
        page.reload()
        page.get_by_label("Days after").fill("2")  # or the feedback would wait for the year 2999
        click("button", "Extend by days")
        shows("may hand in week2 until 2020-02-10 23:59")

        click("link", "Week2")
        click("link", "Return…")
        shows("2 students will get their marks")
        click("button", "Return to 2 students")
        shows("Feedback has been returned to 2 students")

        served.sign_in(phone, "sim2")
        phone.goto(f"{served.url}/assignments/week2/requests")
        phone.get_by_label("Part").select_option("Q-slope")
        phone.get_by_label("Your reason").fill("I used a friend's id. " + "x" * 200)
        phone.get_by_role("button", name="Send").click()
        shows("Your request has been sent", phone)
        click("link", "Back to Week2")
        click("link", "1 request for a second look")
        shows("I used a friend's id.")
        page.get_by_label("Your answer").fill("Half, then.")
        page.get_by_label("New mark").fill("5")
        click("button", "Send the answer")
        shows("No request is waiting")
        phone.reload()
        shows("The mark went from 10 to 5", phone)

        click("link", "Week2")
        click("link", "Export")
        shows("Into your LMS's file")
        click("button", "Export as CSV")
        with page.expect_download(timeout=WAIT) as download:
            click("link", "Download week2-grades.csv")
        rows = csv.DictReader(download.value.path().read_text().splitlines())
        assert {row["student_id"]: row["score"] for row in rows if row["score"]} == {
            "sim1": "0.0",
            "sim2": "5.0",
        }
    assert not errors
