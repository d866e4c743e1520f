"""A student on a phone goes from their link to their feedback, in each browser."""

import pytest
from browsers import PHONE, accessibility_faults, overflow
from playwright.sync_api import expect

from autograder.grading.limits import UPLOAD_BYTES
from autograder.render.notebook import notebook_text

HOSTILE = "<img src=x onerror=\"document.title='run'\"><script>document.title='run'</script>"
PRINTS = (
    f"from IPython.display import HTML, display\ndisplay(HTML({HOSTILE!r}))\nprint({HOSTILE!r})\nt_sum = 0"
)


@pytest.mark.slow
def test_from_the_link_to_the_feedback(open_class, any_page, tmp_path):
    (course, served), page = open_class, any_page
    id, file = course.new_student(), tmp_path / "<img src=x onerror=alert(1)>.ipynb"
    page.set_viewport_size(PHONE)

    def shows(text):
        expect(page.get_by_text(text).first).to_be_visible(timeout=120_000)
        assert not overflow(page) and not accessibility_faults(page)

    def upload(content):
        file.write_text(content)
        page.locator("#file").set_input_files(file)
        page.get_by_role("button", name="Hand in").click()

    served.sign_in(page, id)
    shows("Tries left: 2 of 2")
    page.get_by_role("link", name="Hw").click()
    shows("Download the notebook")
    assert id in page.evaluate("fetch('notebook').then(response => response.text())")
    upload(" " * (UPLOAD_BYTES + 1))
    shows("over the limit of 30 MB")
    with course.loaded.lock("hw"):  # so that the receipt comes first, and then reloads by itself
        upload(notebook_text(course.notebook(id, t_sum=PRINTS, t_why=HOSTILE, thrice=None)))
        shows("Your file is safe")
    shows("Try 1 of 2")
    shows("T.4 Thrice")
    assert file.name in page.inner_text("main") and not page.locator("main img").count()
    page.get_by_role("link", name="See your marks and hints").click()
    page.wait_for_url("**/results")
    assert page.title().startswith("Try 1") and "onerror" in page.content() and not overflow(page)

    course.uat("return", "hw")
    page.goto(f"{served.url}/assignments/hw/")
    shows("Returned")
    page.get_by_role("link", name="Read your feedback").click()
    page.wait_for_url("**/feedback")
    assert page.title().startswith("Feedback") and not overflow(page)
    page.goto(f"{served.url}/assignments/")
    page.get_by_role("button", name="Sign out").click()
    shows("Please sign in")
