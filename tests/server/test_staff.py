"""The staff's view of the class, and what they do from it."""

import csv
import io
import re
import zipfile
from urllib.parse import urljoin

import pytest
from openpyxl import load_workbook
from serving import eventually, serving, words
from staffed_class import finished, form_on, listed, send

from autograder.gradebook import returns
from autograder.gradebook.arrivals import SERVER
from autograder.gradebook.database import EnrolledStudent
from autograder.gradebook.receipts import Receipt, write_receipt
from autograder.server.staff import tallies, views

WEEK, ESSAY = "/staff/assignments/week1/", "/staff/assignments/essay/"


@pytest.fixture
def term(staffed_class):
    return staffed_class


@pytest.fixture
def served(term):
    with serving(term) as server:
        yield server


@pytest.fixture
def staff(served):
    return served.staff()


def counted(staff, path):
    return eventually(lambda: "being counted" not in (text := words(staff.get(path))) and text)


def test_the_overview_leads_with_what_needs_a_person(term, staff):
    term.edit("course.toml", "[late]", '[assignments.later]\nproblems = ["Q"]\n[late]')
    needs, _, table = counted(staff, "/staff/").partition("All assignments and exams")
    assert "Week1 1 unreadable 1 held for a decision" in needs and "Essay 1 to be marked by hand" in needs
    assert "Week2" not in needs and "4 of 6 handed in" in table and "Run uat build later" in table
    term.set_for("week2", 'due_by_section.Z = "2020-03-01"')
    page = counted(staff, "/staff/")
    assert "nobody on the roster is in it" in page and "1 held for a decision" in page


def test_search_filters_and_pages(term, staff, monkeypatch):
    assert "Everyone 6 Unreadable 1 Held 1 Graded 2 Missing 2 Late 1" in counted(staff, WEEK)
    assert listed(staff, WEEK, show="held") == ["sim3"]
    assert listed(staff, WEEK, show="late") == ["sim2"]
    assert listed(staff, WEEK, show="graded", section="B") == ["sim2"]
    assert listed(staff, WEEK, search="THREE  sim") == listed(staff, WEEK, search="sim3@") == ["sim3"]
    assert listed(staff, WEEK, search="<b>%") == listed(staff, WEEK, section="Z") == []
    monkeypatch.setattr(views, "ROWS", 4)
    assert len(listed(staff, WEEK, page="x", show="nonsense")) == 4
    assert listed(staff, WEEK, page=2) == listed(staff, WEEK, page=99) == ["sim5", "sim6"]
    term.enrol(EnrolledStudent("sim7", "<script>", "x", section='"><i>'))
    page = staff.get(WEEK, params={"page": 2}).text
    assert "&lt;script&gt; x" in page and "<script>" not in page and "<i>" not in page


def test_counts_follow_commands_and_files_copied_in_by_hand(term, served, staff, monkeypatch):
    assert "Missing 2" in counted(staff, WEEK)
    term.uat("excuse", "week1", "sim6")
    assert "Missing 1 Excused 1" in counted(staff, WEEK)
    term.submit("sim5", term.notebook("week1", "sim5"), "week1")
    assert listed(staff, WEEK, show="missing") == []  # a row is never shown from the count alone
    assert "Not graded 1" in counted(staff, WEEK)
    term.submit("sim5", term.notebook("week2", "sim5"), "week2")
    term.submit("sim9", term.notebook("week1", "sim9"), "week1")
    for name in ("week1", "week2"):
        served.app.extensions["tallies"].of(name).next_recount = 0
    eventually(
        lambda: (
            "Week1 1 unreadable 1 held for a decision 2 not graded yet Week2 1" in words(staff.get("/staff/"))
        )
    )


def test_no_count_is_shown_until_it_is_whole(staff, served, monkeypatch):
    assert "Return to 2 students" in counted(staff, WEEK + "return")
    monkeypatch.setattr(tallies, "TURN", 0)
    monkeypatch.setattr(tallies, "PATIENCE", 0)
    served.live.forget()
    page = words(staff.get(WEEK))
    assert "being counted" in page and "Everyone 6" not in page and "sim3 · B Held" in page
    assert "Return to" not in words(staff.get(WEEK + "return"))
    assert "Nothing is waiting" not in words(staff.get("/staff/"))


def test_a_students_page_explains_and_offers_their_files(term, staff):
    page = words(staff.get(WEEK + "students/SIM2/"))
    for line in term.uat("status", "week1", "--student", "sim2").splitlines():
        assert line.strip().removeprefix("week1: ") in page
    download = staff.get(WEEK + "students/sim2/attempts/1")
    assert download.content == (term.root / "submitted/sim2/week1/week1.ipynb").read_bytes()
    assert "attachment" in download.headers["Content-Disposition"]
    feedback = staff.get("/staff/feedback/sim2/week1/week1.html")
    assert (
        feedback.text == term.feedback("sim2", "week1")
        and "sandbox" in feedback.headers["Content-Security-Policy"]
    )
    for path in ("students/sim2/attempts/0", "students/sim2/attempts/2", "students/nobody/"):
        assert staff.get(WEEK + path).status_code == 404
    assert staff.get("/staff/feedback/sim3/week1/week1.html").status_code == 404
    assert "Week1 Graded 9 / 10" in words(staff.get("/staff/students/sim2/"))


def test_an_extension_is_given_once_and_a_stale_one_is_refused(term, staff):
    form = form_on(staff, WEEK + "students/sim2/", "extend")
    for typed in ({"days": "nan"}, {"days": "-1"}, {"days": "x"}, {}, {"until": "soon"}):
        assert 'role="alert"' in send(staff, form, **typed).text
    assert term.scores("week1", grade=False)["sim2"] == 9
    assert "sim2 may hand in week1 until 2020-02-03 23:59" in words(send(staff, form, days=2))
    stale = words(send(staff, form, days=0))
    assert "Nothing was done" in stale and "It is now 2020-02-03 23:59" in stale
    assert term.scores("week1", grade=False)["sim2"] == 10
    form = form_on(staff, WEEK + "students/sim2/", "extend")
    assert "until 2020-03-01 09:30" in words(send(staff, form, until="2020-03-01T09:30"))


def test_an_excuse_that_a_colleague_has_given_is_not_taken_back_unawares(term, staff):
    form = form_on(staff, WEEK + "students/sim5/", "excuse")
    term.uat("excuse", "week1", "sim5")
    assert "Nothing was done" in words(send(staff, form))
    assert term.status("week1")["sim5"]["state"] == "excused"
    assert "week1 counts for sim5" in words(send(staff, form_on(staff, WEEK + "students/sim5/", "excuse")))
    assert term.status("week1")["sim5"]["state"] == "missing"


def test_a_write_does_not_queue_behind_a_command(term, staff, served, monkeypatch):
    form = form_on(staff, WEEK + "students/sim5/", "excuse")
    monkeypatch.setattr(served.live.locked.__wrapped__, "__defaults__", (0.05,))
    with term.loaded.lock("week1"):
        assert "Other work on week1 is under way" in words(send(staff, form))
    assert "sim5 is excused from week1" in words(send(staff, form))


def test_a_hold_is_settled_by_the_first_who_decides(term, staff):
    assert "uat decide" not in words(staff.get(WEEK + "students/sim3/"))
    form = form_on(staff, WEEK + "students/sim3/", "decide")
    assert "sim3 scores 10 out of 10" in words(send(staff, form, ruling="accept"))
    assert "Nothing was done" in words(send(staff, form, ruling="refuse"))
    assert term.status("week1")["sim3"]["score"] == 10
    changed = send(staff, form_on(staff, WEEK + "students/sim3/", "decide"), ruling="refuse")
    assert "sim3 scores 0 out of 10" in words(changed) and "Accept the id sim1" in changed.text


def test_another_attempt_is_made_to_count(term, staff):
    term.hand_in("week1", "sim1", days_late=1, right=False)
    assert term.scores("week1")["sim1"] == 0
    assert listed(staff, WEEK, show="flagged") == ["sim1"]
    form = form_on(staff, WEEK + "students/sim1/", "choose")
    assert "sim1 scores 10 out of 10" in words(send(staff, form, attempt=1))
    assert "Nothing was done" in words(send(staff, form, attempt=2))


def test_work_that_came_after_the_feedback_is_kept_with_a_button(term, staff):
    term.uat("return", "week1")
    term.hand_in("week1", "sim1", days_late=1, right=False)
    term.uat("collect", "week1", "--student", "sim1", "--sent", "2099-01-01")
    page = words(staff.get(WEEK + "students/sim1/"))
    assert "after their feedback was returned" in page and "Keep attempt 2" in page
    form = form_on(staff, WEEK + "students/sim1/", "choose")
    assert "after their feedback" not in words(send(staff, form, attempt=2))


def test_work_with_no_time_is_graded_and_given_one(term, staff):
    term.submit("sim5", term.notebook("week1", "sim5"), "week1")
    done = words(finished(staff, staff.post(WEEK + "grade")))
    assert "The work of 1 student was run" in done and "sim3 is held" in done
    form = form_on(staff, WEEK + "students/sim5/", "time")
    assert "sim5 scores 8 out of 10" in words(send(staff, form, sent="2020-02-03T12:00"))


def test_return_says_who_waits_and_offers_the_zip(term, staff, monkeypatch):
    term.uat("extend", "week1", "sim1", "--until", "2999-01-01")
    question = counted(staff, WEEK + "return")
    assert (
        "still to come for 1 student. The server keeps back" in question
        and "1 student whose work is held" in question
    )
    assert "Hand marks are still to come for 1 student" in counted(staff, ESSAY + "return")
    assert staff.get("/staff/returns/week1.zip").status_code == 404
    done = words(finished(staff, staff.post(WEEK + "return", data={"solutions": "on"})))
    assert "returned to 1 student" in done and "held for a decision, for sim3" in done
    assert "still to come, for sim1" in done
    names = zipfile.ZipFile(io.BytesIO(staff.get("/staff/returns/week1.zip").content)).namelist()
    assert sorted(names) == ["sim2/week1-feedback.html", "sim2/week1-solution.ipynb"]
    assert listed(staff, WEEK, show="unreturned") == ["sim1"]
    write_receipt(term.root / "submitted/sim1/week1", Receipt(SERVER))
    finished(staff, staff.post(WEEK + "return"))
    assert listed(staff, WEEK, show="returned") == ["sim2"]
    assert listed(staff, WEEK, show="postponed") == ["sim1"]
    for module in (returns, tallies):  # the deadline passes, and nothing is written
        monkeypatch.setattr(module, "has_time_left", lambda due: False)
    assert listed(staff, WEEK, show="returned") == ["sim1", "sim2"]
    assert "nothing was returned" in words(finished(staff, staff.post("/staff/assignments/week2/return")))


def test_exports_are_those_of_the_command(term, staff):
    def exported(path, **form):
        done = finished(staff, staff.post(path, **form))
        return staff.get(f"{done.url}/file"), words(done)

    table, said = exported("/staff/export", data={"format": "csv"})
    assert list(csv.DictReader(table.text.splitlines())) == term.exported() and "week1, sim3: Held." in said
    book, _ = exported(WEEK + "export", data={"format": "xlsx"})
    assert load_workbook(io.BytesIO(book.content)).active.max_row == 7
    canvas = (
        "Student,ID,SIS Login ID,Section,Week1 (7)\nPoints Possible,,,,20\nOne,1,sim1,A,\nTwo,2,sim2,B,\n"
    )
    filled, said = exported(
        WEEK + "export", data={"scale": "on"}, files={"file": ("../é grades.csv", canvas)}
    )
    assert [row[-1] for row in csv.reader(filled.text.splitlines())][2:] == ["20", "18"] and "Scaled" in said
    for name, content in [("..", b"\0\xff"), ("grades.xlsx", b"PK\3\4"), ("empty.csv", b"")]:
        missing, said = exported(WEEK + "export", files={"file": (name, content)})
        assert missing.status_code == 404 and "/tmp" not in said and "server's log" not in said
    assert (
        staff.post(
            WEEK + "export", data={"scale": "on", "out_of": "nan"}, files={"file": ("a.csv", canvas)}
        ).status_code
        == 400
    )


def test_the_reports_links_to_feedback_work(staff):
    assert "covers 2 graded students" in words(finished(staff, staff.post(WEEK + "report")))
    report = staff.get("/staff/reports/week1.html")
    link = re.search(r'class="student" href="([^"#]+)', report.text)[1]
    assert "Feedback for sim" in staff.get(urljoin(report.url, link)).text


def test_one_task_at_a_time_works_on_an_assignment(term, served, staff):
    with term.loaded.lock("week1"):
        first = staff.post(WEEK + "grade")
        assert staff.post(WEEK + "grade").url == first.url
        assert served.staff("ta2").post(WEEK + "return").status_code == 503
        assert "ta1 has started Grade what has changed" in words(staff.get("/staff/"))
    assert "Done" in words(finished(staff, first))


def test_a_request_is_answered_once_and_on_the_mark_that_was_seen(term, served, staff):
    term.uat("mark", "essay", "sim1", "Q.why", 0.5)
    term.uat("return", "essay")
    student, page = served.student("sim1"), "/assignments/essay/requests"
    for part in ("Q-why", "Q-slope"):
        assert student.post(page, data={"part": part, "reason": "<img src=x> See my second line."}).ok
    assert "2 requests for a second look" in counted(staff, "/staff/")
    assert "<img" not in staff.get(ESSAY + "requests/").text
    link = re.search(r'href="([^"]*)">Read their work', staff.get(ESSAY + "requests/").text)[1]
    assert ESSAY + "requests/1" in staff.get(link).text
    form = form_on(staff, ESSAY + "requests/", "requests/1")
    for typed in (
        {"answer": " ", "score": 1},
        {"answer": "Yes.", "score": 99},
        {"answer": "Yes.", "score": "x"},
    ):
        assert send(staff, form, **typed).status_code == 400
    assert term.status("essay")["sim1"]["score"] == 10.5
    term.uat("mark", "essay", "sim1", "Q.why", 0.75)
    stale = send(staff, form, answer="You are right.", score=1)
    assert (
        stale.status_code == 409
        and "You are right." in stale.text
        and "had 0.5 when they asked" in stale.text
    )
    assert send(
        staff, form_on(staff, ESSAY + "requests/", "requests/1"), answer="You are right.", score="1,0"
    ).ok
    assert "ta1 has answered" in words(send(served.staff("ta2"), form, answer="No.", score=0))
    assert send(staff, form_on(staff, ESSAY + "requests/", "requests/2"), answer="It has full marks.").ok
    seen = words(student.get(page))
    assert "You are right. The mark went from 0.5 to 1." in seen and "The mark stayed at 10." in seen
    assert "ta1" not in seen and term.status("essay")["sim1"]["score"] == 11
    assert "second look" not in counted(staff, "/staff/")


def test_an_exams_notebooks_are_released_and_its_questions_looked_at_again(term, served, staff):
    exam = "/staff/assignments/quiz/"
    term.edit("course.toml", "[late]", '[exams.quiz]\nquestions = [{ problem = "Q", points = 4 }]\n[late]')
    term.uat("exam", "build", "quiz", "--format", "notebook")
    student = served.student("sim1")
    assert student.get("/assignments/quiz/").status_code == 404
    assert "their own copy" in words(finished(staff, staff.post(exam + "release")))
    assert student.get("/assignments/quiz/").ok and not list(term.root.glob("exchange/*/outbound/quiz"))
    term.submit("sim1", term.solved("sim1", "quiz"), "quiz")
    term.uat("grade", "quiz")
    term.uat("mark", "quiz", "sim1", "Q1", 2)
    term.uat("return", "quiz")
    assert student.post("/assignments/quiz/requests", data={"part": "Q1", "reason": "Why?"}).ok
    assert send(staff, form_on(staff, exam + "requests/", "requests/1"), answer="A slip.", score=4).ok
    assert "sim1 scores 4 out of 4" in words(staff.get(exam + "students/sim1/"))


def test_work_is_collected_from_the_exchange(term, staff):
    week2 = "/staff/assignments/week2/"
    assert "Release it first" in words(finished(staff, staff.post(week2 + "collect")))
    assert "Done" in words(finished(staff, staff.post(week2 + "release")))
    (outbound,) = term.root.glob("exchange/*/outbound")
    sent = outbound.with_name("inbound") / "sim5+week2+2020-02-02 10:00:00.000000 UTC+x"
    sent.mkdir()
    (sent / "week2.ipynb").write_text("{}")
    (sent / "timestamp.txt").write_text("2020-02-02 10:00:00.000000 UTC")
    assert "now has 1 submission" in words(finished(staff, staff.post(week2 + "collect")))
    assert listed(staff, week2, show="ungraded") == ["sim5"]


def test_a_part_that_could_not_be_decided_links_to_its_marking(term, staff):
    assert "Mark Q.1" not in words(staff.get(WEEK + "students/sim1/"))
    term.sql("UPDATE grade SET auto_score = NULL")
    page = staff.get(WEEK + "students/sim1/")
    assert "could not be decided" in words(page) and "uat mark" not in words(page)
    assert staff.get(re.search(r'href="([^"]*)">Mark Q.1', page.text)[1]).ok


def test_work_that_is_stuck_on_its_way_in_is_shown(served, staff):
    assert "Try again now" not in staff.get("/staff/").text
    served.app.extensions["receiving"].faults["1"] = "The work of sim1 is safe, but not graded yet: <cause>"
    page = staff.post("/staff/retry").text
    assert "not graded yet: &lt;cause&gt;" in page and "Try again now" in page


def test_a_partners_extension_is_the_groups(term, staff):
    term.uat("group", "week1", "sim2", "sim5")
    assert listed(staff, WEEK, show="late") == ["sim2", "sim5"]
    own, partners = (form_on(staff, WEEK + f"students/{id}/", "extend") for id in ("sim2", "sim5"))
    assert "sim5 and sim2 may hand in" in words(send(staff, partners, days=3))
    assert "Nothing was done" in words(send(staff, own, days=1))
    assert listed(staff, WEEK, show="late") == []
