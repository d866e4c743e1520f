"""A student downloads a notebook, hands it in, gets a receipt, and later reads the feedback."""

import io
import json
import zipfile
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.client import HTTPConnection

import pytest
from serving import eventually, hand_in, settled, words

from autograder.gradebook.arrivals import Arrival, Arrivals
from autograder.gradebook.database import EnrolledStudent
from autograder.grading.inspection import Inspection
from autograder.grading.limits import UPLOAD_BYTES
from autograder.render.notebook import notebook_text


@pytest.fixture
def course(open_class):
    return open_class[0]


@pytest.fixture
def served(open_class):
    return open_class[1]


@pytest.fixture
def id(course):
    return course.new_student()


@pytest.fixture
def student(served, id):
    return served.student(id)


def receipt(course, visitor, notebook, name="hw", **options):
    """The receipt, once the work is graded."""
    response = hand_in(visitor, notebook, name, **options)
    assert response.ok, words(response)
    settled(course)
    return visitor.get(response.url)


@contextmanager
def edited(course, old, new):
    course.edit("course.toml", old, new)
    try:
        yield
    finally:
        course.edit("course.toml", new, old)


def test_a_student_sees_what_is_released_with_their_own_deadline(course, id, student):
    course.uat("extend", "hw", id, "--days", 2)
    said = words(student.get("/assignments/"))
    assert "Hw Open Your deadline is Thu 3 Jan 2999, 12:00 UTC. Tries left: 2 of 2." in said
    assert "Quiet Open Your deadline is Tue 1 Jan 2999" in said and "Unreleased" not in said
    for path in ("", "notebook"):
        assert student.get(f"/assignments/hw/{path}").ok
        assert student.get(f"/assignments/unreleased/{path}").status_code == 404
    assert hand_in(student, course.notebook(id, "unreleased"), "unreleased").status_code == 404


def test_the_download_is_the_released_notebook_with_the_id_typed_in(course, id, student):
    released = (course.root / "release/hw/hw.ipynb").read_text()
    download = student.get("/assignments/hw/notebook")
    assert (
        download.text.replace(f'STUDENT_ID = \\"{id}\\"', 'STUDENT_ID = \\"\\"') == released != download.text
    )
    said = words(receipt(course, student, download.content))
    assert f"numbers for {id}" in said and "It holds no answers" in said and "used no try" in said


def test_a_receipt_names_what_is_unanswered_and_tells_no_mark(course, id, student):
    right = words(receipt(course, student, course.notebook(id, "quiet"), "quiet"))
    assert "Every part has an answer" in right
    notebook = course.notebook(id, "quiet", t_half=None, thrice=None, t_why=None, t_sum="t_sum = -1")
    said = words(receipt(course, student, notebook, "quiet"))
    assert "unanswered: T.1 Sums (only t_half ) T.4 Thrice T.5 Why " in said
    assert " / " not in said + words(student.get("/assignments/quiet/")) + right
    assert course.status("quiet")[id]["state"] == "graded"
    assert student.get("/assignments/quiet/feedback").status_code == 404


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("exec('t_sum = 3')", "Every part has an answer."),
        ("if False:\n    t_sum = 3", "unanswered: T.1 Sums (only t_sum )"),
        ("t_sum = m + n", "T.1 Sums (only t_sum ; the code that sets t_sum did not finish)"),
    ],
)
def test_a_receipt_ends_by_saying_what_the_grader_found_unanswered(course, id, student, written, said):
    assert said in words(receipt(course, student, course.notebook(id, "quiet", t_sum=written), "quiet"))


def test_tries_give_results_that_many_times_and_later_work_still_counts(course, id, student):
    first = receipt(course, student, course.notebook(id, t_sum="t_sum = my_T.m * my_T.n"))
    assert "Try 1 of 2" in words(first)
    results = student.get(f"{first.url}/results")
    assert (
        "A product. Add them." in words(results) and "sandbox" in results.headers["Content-Security-Policy"]
    )
    assert "Try 2 of 2" in words(receipt(course, student, course.notebook(id, t_sum="t_sum = 0")))
    last = receipt(course, student, course.notebook(id))
    assert "no tries left" in words(last) and student.get(f"{last.url}/results").status_code == 404
    status = course.status()[id]
    assert status["auto_score"] == status["auto_max"]
    assert student.get(f"{first.url}/results").text == results.text
    assert "my_T.m * my_T.n" in student.get(f"{first.url}/file").text


def test_a_try_is_the_same_whichever_choice_is_right(course, served):
    pages, scores = set(), set()
    with edited(course, "tries = 2", "tries = 3"):
        student = served.student(id := course.new_student())
        for letter in "abc":
            page = receipt(course, student, course.notebook(id, t_pick=f"t_pick = '{letter}'"))
            results = student.get(f"{page.url}/results").text
            pages.add(
                frozenset(
                    line
                    for line in results.splitlines()
                    if "class=" in line and "Try" not in line and "You chose" not in line
                )
            )
            scores.add(course.status()[id]["auto_score"])
    assert len(scores) == 2 and len(pages) == 1
    assert "This is marked after the deadline" in results


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.7", "is not a notebook"),
        (b'{"cells": [', "cut off"),
        (b"", "is empty"),
        (None, "of 'quiet'"),
    ],
)
def test_an_unreadable_file_uses_no_try_and_displaces_nothing(course, id, student, content, cause):
    receipt(course, student, course.notebook(id))
    said = words(receipt(course, student, course.notebook(id, "quiet") if content is None else content))
    assert "could not be read" in said and cause in said and "does not replace your other work" in said
    assert course.status()[id]["state"] == "graded"
    assert "Tries left: 1 of 2" in words(student.get("/assignments/"))


def test_an_unreadable_file_displaces_nothing_that_waits_to_be_filed(course, served, id):
    arrivals, now = Arrivals(course.loaded), datetime.now(UTC)
    with course.loaded.lock("hw"):
        good, bad = (Arrival("hw", id, now + timedelta(seconds=each)) for each in (0, 1))
        bad.inspection = Inspection("It is cut off.")
        for arrival, content in ((good, notebook_text(course.notebook(id)).encode()), (bad, b"{")):
            arrivals.receive(arrival, content)
        arrivals.file(bad, [id])
    served.app.extensions["receiving"].retry()
    settled(course)
    assert course.status()[id]["state"] == "graded"


def test_staff_see_an_unreadable_file_that_is_the_only_one(course, id, student):
    receipt(course, student, b"2020-01-01 00:00:00 UTC", file="../timestamp.txt")
    assert course.status()[id]["state"] == "unreadable"
    assert "Could not be read" in words(student.get("/assignments/"))
    assert not (course.root / f"submitted/{id}/hw/timestamp.txt").read_text().startswith("2020")


def test_a_zip_carries_the_files_that_a_notebook_uses(course, id, student):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("mine.ipynb", notebook_text(course.notebook(id, twice="from mine import twice")))
        archive.writestr("mine.py", "def twice(x):\n    return 2 * x\n")
    assert "Every part" in words(receipt(course, student, packed.getvalue(), file="Work.ZIP"))
    assert course.status()[id]["auto_score"] == course.status()[id]["auto_max"]


def test_work_under_another_id_gets_the_same_receipt_whether_or_not_it_fits_that_id(course, id, student):
    other, states = course.new_student(), set()
    for changes in ({}, {"t_sum": "t_sum = -1", "t_half": "t_half = -7", "t_pick": None}):
        said = words(receipt(course, student, course.notebook(other, **changes)))
        assert f"uses the id {other}" in said and "used no try" in said
        states.add(course.status()[id]["state"])
    assert states == {"held", "graded"}


def test_the_same_file_again_keeps_its_first_time(course, id, student):
    first, again = (receipt(course, student, course.notebook(id)) for _ in range(2))
    assert again.url == first.url and not (course.root / "attempts" / id).exists()
    receipt(course, student, course.notebook(id, t_why="Other words."))
    assert receipt(course, student, course.notebook(id)).url != first.url


def test_the_same_file_after_an_unreadable_one_uses_no_try(course, id, student):
    first = receipt(course, student, course.notebook(id))
    receipt(course, student, b"%PDF-1.7")
    assert receipt(course, student, course.notebook(id)).url == first.url


def test_a_late_copy_of_work_that_came_another_way_adds_no_penalty(course, id, student):
    course.submit(id, course.notebook(id), sent="2019-12-31 00:00:00 UTC")
    with edited(course, '2999-01-01 12:00"\ntries', '2020-01-01 12:00"\ntries'):
        assert "keeps its earlier time" in words(hand_in(student, course.notebook(id)))
        assert not (course.root / "attempts" / id).exists()
        assert "for a penalty of" in words(receipt(course, student, course.notebook(id, t_why="Other.")))


def test_late_work_is_taken_with_its_penalty_and_gets_no_results(course, id, student):
    due = f'{datetime.now(UTC) - timedelta(hours=3):%Y-%m-%d %H:%M}"\ntries'
    with edited(course, '2999-01-01 12:00"\ntries', due):
        assert "for a penalty of 10%" in words(student.get("/assignments/hw/"))
        said = words(receipt(course, student, course.notebook(id)))
    assert "late, for a penalty of 10%" in said and "only for work that comes before the deadline" in said


def test_partners_share_numbers_receipts_and_tries_but_others_reach_none(course, served, id, student):
    partner_id = course.new_student()
    course.uat("group", "hw", id, partner_id)
    partner, other = served.student(partner_id), served.student(course.new_student())
    assert len({each.get("/assignments/hw/notebook").text for each in (student, partner)}) == 1
    first = receipt(course, student, course.notebook(id))
    assert "Try 2 of 2" in words(receipt(course, partner, course.notebook(id, t_why="Mine.")))
    for url in (first.url, f"{first.url}/results", f"{first.url}/file"):
        assert (partner.get(url).status_code, other.get(url).status_code) == (200, 404)


def test_feedback_is_shown_once_returned_and_that_closes_handing_in(course, served, id, student):
    essay = '<script>alert(1)</script> <img src=x onerror="alert(1)">'
    receipt(course, student, course.notebook(id, "quiet", t_why=essay), "quiet")
    assert student.get("/assignments/quiet/feedback").status_code == 404
    with edited(
        course,
        '[assignments.quiet]\nproblems = ["T"]\ndue = "2999-01-01 12:00"',
        '[assignments.quiet]\nproblems = ["T"]\n#',
    ):
        assert "The server now shows the feedback" in course.uat("return", "quiet")
        assert not (course.root / "returns").exists()
        assert student.get("/assignments/quiet/solution").status_code == 404
        course.uat("mark", "quiet", id, "T.5", 1, "--comment", "Say more.")
        feedback = student.get("/assignments/quiet/feedback")
        assert f"Feedback for {id}" in feedback.text and "Say more." in feedback.text
        assert "<script>alert" not in feedback.text and 'onerror="' not in feedback.text
        assert hand_in(student, course.notebook(id, "quiet"), "quiet").status_code == 409
        course.uat("return", "quiet", "--solutions")
        assert id in json.dumps(student.get("/assignments/quiet/solution").json())
    # With time left they may hand in again, but see no marks for that until the next return.
    receipt(course, student, course.notebook(id, "quiet"), "quiet")
    assert student.get("/assignments/quiet/feedback").status_code == 404


def test_feedback_waits_for_a_deadline_that_is_later_than_the_class_s(course, served, id, student):
    classmate = served.student(other := course.new_student())
    for visitor, each in ((student, id), (classmate, other)):
        receipt(course, visitor, course.notebook(each))
    course.uat("extend", "hw", id, "--until", "2998-01-01")
    with edited(course, '2999-01-01 12:00"\ntries', '2020-01-01 12:00"\ntries'):
        assert f"waits for the later deadline of {id}." in course.uat("return", "hw")
        assert classmate.get("/assignments/hw/feedback").ok
        assert student.get("/assignments/hw/feedback").status_code == 404
        assert "Hand it in" in words(student.get("/assignments/hw/"))
        course.uat("extend", "hw", id, "--until", "2020-01-02")
        assert student.get("/assignments/hw/feedback").ok


def test_feedback_that_was_never_shown_does_not_close_handing_in(course, served, id, student):
    classmate = served.student(other := course.new_student())
    for visitor, each in ((student, id), (classmate, other)):
        receipt(course, visitor, course.notebook(each))
        course.uat("extend", "hw", each, "--until", "2998-01-01")
    with edited(course, '2999-01-01 12:00"\ntries', '2020-01-01 12:00"\ntries'):
        course.uat("return", "hw")
        receipt(course, student, course.notebook(id, t_why="Mended."))
        for each in (id, other):
            course.uat("extend", "hw", each, "--until", "2020-01-02")
        assert student.get("/assignments/hw/feedback").status_code == 404
        assert "Hand it in" in words(student.get("/assignments/hw/"))
        assert "Handing in has closed" in words(classmate.get("/assignments/hw/"))


def test_signing_in_again_leaves_another_tab_s_form_working(course, served, id, student):
    student.post(served.link(id))
    assert "Try 1 of 2" in words(receipt(course, student, course.notebook(id)))
    student.post(served.link(course.new_student()))
    assert hand_in(student, course.notebook(id)).status_code == 400


def test_uploads_past_the_size_or_the_rate_are_refused(course, served, id, student):
    connection = HTTPConnection("127.0.0.1", served.server.port)
    connection.request("POST", "/assignments/hw/", headers={"Content-Length": str(2 * UPLOAD_BYTES)})
    assert connection.getresponse().status == 413  # before any of it is sent
    assert "over the limit of 30 MB" in words(hand_in(student, b" " * (UPLOAD_BYTES + 1)))
    responses = [hand_in(student, f"{number}".encode()) for number in range(11)]
    assert [each.status_code for each in responses] == [200] * 10 + [429]
    assert "again in 1 minute" in words(responses[-1])
    settled(course)


@pytest.mark.parametrize("wrong", ['due = "next week"\ntries', "due = = 3\ntries"])
def test_work_is_taken_while_the_settings_are_wrong(course, served, id, student, wrong):
    notebook = course.notebook(id)
    with edited(course, 'due = "2999-01-01 12:00"\ntries', wrong):
        assert "Hw" in words(student.get("/assignments/"))
        page = hand_in(student, notebook)
        assert "Your work is handed in" in words(page) and "course.toml" not in page.text
        eventually((course.root / f"submitted/{id}/hw/hw.ipynb").exists)
    eventually(
        lambda: served.app.extensions["receiving"].retry() or "Try 1 of 2" in words(student.get(page.url))
    )


def test_the_time_of_receipt_counts_while_a_command_has_the_lock(course, id, student):
    with course.loaded.lock("hw"):
        page = hand_in(student, course.notebook(id))
        received = datetime.now(UTC)
        assert "Your work is handed in" in words(page) and "is not in submitted/ yet" in course.uat(
            "status", "hw"
        )
    settled(course)
    stamp = (course.root / f"submitted/{id}/hw/timestamp.txt").read_text()
    assert datetime.fromisoformat(stamp.replace(" UTC", "Z")) < received


def submitted(course, id, home, content):
    """Send it by `nbgrader submit`. Returns the page that `nbgrader fetch_feedback` then brings."""
    from autograder.integrations.nbgrader.app import use_exchange

    loaded, folders = course.loaded, {"assignment_dir": str(home), "cache": str(home / "cache")}
    before, answers = set(home.glob("hw/feedback/*/hw.html")), "exchange/*/feedback/*.html"
    answered = set(course.root.glob(answers))
    (home / "hw").mkdir(exist_ok=True)
    (home / "hw/hw.ipynb").write_text(notebook_text(content) if isinstance(content, dict) else content)
    use_exchange(loaded, "Submit", "hw", id, **folders)
    eventually(lambda: set(course.root.glob(answers)) - answered)
    use_exchange(loaded, "FetchFeedback", "hw", id, **folders)
    return (set(home.glob("hw/feedback/*/hw.html")) - before).pop().read_text()


def test_nbgrader_submit_gets_the_same_through_the_exchange(course, id, tmp_path):
    assert "is not a notebook" in submitted(course, id, tmp_path, "nonsense")
    page = submitted(course, id, tmp_path, course.notebook(id, t_half=None))
    assert "Try 1 of 2" in page and "T.1 Sums (only" in page and "This is marked after the deadline" in page
    assert course.status()[id]["state"] == "graded"


def test_a_hub_s_spelling_of_an_id_is_the_same_student_and_a_made_up_id_gets_no_tries(
    course, served, tmp_path
):
    course.enrol(EnrolledStudent("SimCase", "Sim", "Case"))
    receipt(course, served.student("SimCase"), course.notebook("SimCase", t_sum="t_sum = -1"))
    assert "Try 2 of 2" in submitted(course, "simcase", tmp_path, course.notebook("simcase"))
    (row,) = (row for id, row in course.status().items() if id.lower() == "simcase")
    assert row["auto_score"] == row["auto_max"]

    page = submitted(course, "made-up", tmp_path, course.notebook("made-up"))
    assert "made-up is not on the roster" in page and "Try 1" not in page
    assert course.status()["made-up"]["state"] == "graded"
