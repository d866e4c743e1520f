"""Marking by question, through the routes that the page uses."""

import csv
import re
import threading
import time
from types import SimpleNamespace

import pytest
from marking_term import ESSAY, STUDENTS, Marker, author_of, graded_term, serving_beside_commands
from serving import eventually, words

from autograder.assignments.batch import Batch
from autograder.course.accounts import own_name
from autograder.gradebook import hand_marks
from autograder.gradebook.database import Gradebook
from autograder.gradebook.queue import Queue
from autograder.server import marking_turns

FIRST = (1, "2", "Names the parabola.", "Explains the shape of the slope.")


@pytest.fixture
def term(tmp_path_factory):
    return graded_term(tmp_path_factory)


@pytest.fixture
def served(term):
    with serving_beside_commands(term) as server:
        yield server


@pytest.fixture
def ta1(served):
    return Marker(served, "ta1")


@pytest.fixture
def ta2(served):
    return Marker(served, "ta2")


def essay_marks(term):
    """The hand marks as nbgrader's own rows have them."""
    rows = term.sql(
        "SELECT s.student_id, g.manual_score FROM grade g JOIN base_cell c ON c.id = g.cell_id "
        "JOIN submitted_notebook n ON n.id = g.notebook_id "
        "JOIN submitted_assignment s ON s.id = n.assignment_id "
        "WHERE c.name = 'Q-why' AND g.manual_score IS NOT NULL"
    )
    return dict(rows)


def in_formgrader(term, student, kind, **sent):
    with Gradebook(term.loaded) as gradebook:
        query = (
            "SELECT n.id FROM submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id "
            "WHERE s.student_id = ?"
        )
        boxes = hand_marks.read_boxes(gradebook, kind, gradebook.sql(query, student)[0][0])
        (box,) = (each for each in boxes if each["name"] == "Q-why")
        save = hand_marks.save_grade if kind == "grade" else hand_marks.save_comment
        save(gradebook, box["id"], box | sent, "ta3")


def test_items_give_the_mark_and_the_student_reads_only_their_own_wording(term, ta1):
    card = ta1.open("sim1")
    slope = term.handout("essay").variants("sim1")["Q"].w / 4
    assert f"peak gives {slope:g}" in card["html"] and "Be kind" in card["html"]
    reply = ta1.mark(card, items=[1, 3], comment="Say where.")
    assert (reply["waiting"], reply["marked"], reply["comments"]) == (4, 1, ["Say where."])
    assert essay_marks(term) == {"sim1": 1.5} and term.status("essay")["sim1"]["score"] == 11.5
    page = term.feedback("sim1", "essay")
    lines = re.findall(r'(?s)aria-label="(met|not met|applies)".*?([A-Z]\w+) ', page)
    assert lines == [("met", "Explains"), ("not met", "Finds"), ("applies", "Treats")]
    assert "Say where." in page and not re.search("STAFF ONLY|parabola|Be kind|ta1", page)


def test_nothing_is_saved_without_a_choice_and_bad_marks_are_refused(term, ta1):
    card = ta1.next()
    for body in (
        {},
        {"comment": "Hm."},
        {"points": "3.5"},
        {"points": "nan"},
        {"items": [9]},
        {"items": "1"},
    ):
        assert ta1.mark(card, 400, **body)["error"]
    assert essay_marks(term) == {}
    ta1.mark(card, items=[])
    assert essay_marks(term) == {author_of(card["html"]): 0}


def test_no_reply_or_address_names_a_student_unless_asked(term, ta1):
    cards = ta1.all_waiting()
    assert sorted(author_of(card["html"]) for card in cards) == STUDENTS
    ta1.mark(cards[0], items=[1])
    paths = ["/staff/marking/essay/", ESSAY, f"{ESSAY}list", f"{ESSAY}list?state=marked", f"{ESSAY}rubric"]
    pages = [ta1.visitor.get(path) for path in paths]
    assert all(page.ok for page in pages)
    texts = [
        *map(str, cards),
        str(ta1.open("sim1")),
        *(re.sub("base64,[^)]*", "", page.text) for page in pages),
    ]
    assert not [text for text in texts if re.search(r"sim\d|Sim (One|Two)", text)]
    assert "Sim One" in ta1.open("sim1", named=True)["html"]


def test_markers_never_have_the_same_answer_even_after_a_lapse(term, served, ta1, ta2):
    first = ta1.next()
    others = ta2.all_waiting()
    assert len(others) == 4 and first["pseudonym"] not in [each["pseudonym"] for each in others]
    assert ta1.next(but=[first["pseudonym"]]) is None
    term.sql("UPDATE uat_claim SET until = until - 601 WHERE marker = 'ta1'")
    before = ta2.post("claims", {})["time"]
    taken = ta2.next(but=[each["pseudonym"] for each in others])
    assert taken["pseudonym"] == first["pseudonym"]
    assert "ta2" in ta1.post("claims", {"keep": [first["pseudonym"]]})["lost"][first["pseudonym"]]
    assert "ta2 is marking" in ta1.mark(first, 409, items=[1])["error"]
    ta2.post("claims", {"release": [first["pseudonym"]], "as_of": before})  # from a page that was reloaded
    ta1.mark(first, 409, items=[1])
    ta2.post("claims", {"release": [first["pseudonym"]], "as_of": ta2.post("claims", {})["time"]})
    ta1.mark(first, items=[1])
    assert "ta1 gave 2" in ta2.mark(taken, 409, items=[2])["error"]
    assert list(essay_marks(term).values()) == [2]


def test_a_save_that_is_sent_twice_counts_once(term, ta1, ta2):
    card = ta1.next()
    assert len({ta1.mark(card, items=[1], comment="Good.")["version"] for _ in range(2)}) == 1
    ta1.mark(card, 409, items=[2], comment="Good.")
    ta2.mark(card, 409, items=[1], comment="Good.")
    assert term.sql("SELECT count(*) FROM uat_mark_log") == [(1,)]


def test_only_work_that_counts_is_queued_and_a_group_once(term, ta1):
    term.uat("group", "essay", "sim1", "sim2")
    term.uat("grade", "essay")
    term.uat("excuse", "essay", "sim3")
    assert len(ta1.all_waiting()) == 3
    term.uat("drop", "sim4")
    term.set_for("essay", 'due_by_section.A = "2027-02-15 23:59"')
    pair, alone = sorted(ta1.all_waiting(), key=lambda card: author_of(card["html"]))
    assert author_of(alone["html"]) == "sim5"
    ta1.mark(pair, items=[2])
    assert [term.status("essay")[id]["score"] for id in ("sim1", "sim2")] == [11, 11]
    term.set_late("max_days = 1")
    term.edit("course.toml", '\ndue = "2027-02-15', '\ndue = "2027-02-10')
    assert ta1.post("claims", {})["waiting"] == 0 and ta1.next() is None
    term.uat("extend", "essay", "sim5", "--until", "2027-03-01")
    term.uat("drop", "sim4", "--undo")
    assert [author_of(card["html"]) for card in ta1.all_waiting()] == ["sim5"]


def test_a_mark_is_never_put_on_an_answer_that_the_marker_did_not_see(term, ta1):
    card = ta1.open("sim1")
    term.hand_in("essay", "sim1", days_late=1, essay="Second thoughts.")
    assert "no graded work" in ta1.mark(card, 400, items=[1])["error"]
    term.uat("grade", "essay")
    assert "Another attempt" in ta1.mark(card, 409, items=[1])["error"]
    assert essay_marks(term) == {} and "Second thoughts." in ta1.open("sim1")["html"]


def test_undo_reaches_an_attempt_that_the_mark_has_set_aside(term, ta1):
    term.set_late('count = "best"')
    term.hand_in("essay", "sim1", days_late=1, essay="Second thoughts.")
    term.uat("grade", "essay")
    card = ta1.open("sim1")
    saved = ta1.mark(card, items=[], comment="A slip of the finger.")
    assert "Alder." in card["html"] and "Second thoughts." in ta1.open("sim1")["html"]
    assert ta1.undo(card, saved)["comments"] == []
    assert ta1.open("sim1")["version"] == card["version"]
    ta1.undo(card, saved, 409)


def test_undo_goes_back_one_change_at_a_time(term, ta1):
    for body in ({"items": [1]}, {"points": "0.25", "comment": "Hm."}, {"items": [2], "comment": ""}):
        ta1.mark(ta1.open("sim1"), **body)
    ta1.edit_rubric(ta1.open("sim1")["rubric"], (1, "1.5", *FIRST[2:]))
    for marks, comment in (({"sim1": 0.25}, "Hm."), ({"sim1": 1.5}, ""), ({}, "")):
        ta1.undo(card := ta1.open("sim1"), card)
        assert (essay_marks(term), ta1.open("sim1")["given"]["comment"]) == (marks, comment)
    ta1.undo(card := ta1.open("sim1"), card, 400)


def test_a_partner_who_leaves_keeps_the_items_and_the_history(term, ta1):
    term.uat("group", "essay", "sim1", "sim2")
    term.hand_in("essay", "sim2", days_late=1, typed_id="sim1", essay="Alder.")
    term.uat("grade", "essay")
    ta1.mark(ta1.open("sim1"), items=[1])
    term.uat("group", "essay", "--undo", "sim1")
    card = ta1.open("sim1")
    assert card["given"]["items"] == [1] and card["html"].count("ta1 gave 2") == 1
    assert card["pseudonym"] in ta1.visitor.get(f"{ESSAY}list?state=marked&item=1").text
    assert card["pseudonym"] not in ta1.visitor.get(f"{ESSAY}list?state=marked&item=2").text


def test_new_points_reach_every_mark_with_the_item_and_no_other(term, ta1):
    for student in STUDENTS:
        ta1.mark(ta1.open(student), items=[1], points="2.5" if student == "sim5" else "")
    term.uat("mark", "essay", "sim2", "Q.why", 2)
    in_formgrader(term, "sim3", "grade", manual_score=2, confirmed=True)
    term.sql(  # as plain nbgrader writes
        "UPDATE grade SET manual_score = 1.75 WHERE manual_score = 2 AND notebook_id IN (SELECT n.id FROM "
        "submitted_notebook n JOIN submitted_assignment s ON s.id = n.assignment_id "
        "WHERE student_id = 'sim4')"
    )
    term.hand_in("essay", "sim1", days_late=1, essay="Second thoughts.")
    term.uat("grade", "essay")
    card = ta1.open("sim1")
    assert "marks of 2 students" in ta1.edit_rubric(card["rubric"], (1, "0,5", *FIRST[2:])).text
    assert essay_marks(term) == {"sim2": 2, "sim3": 2, "sim4": 1.75, "sim5": 1}
    assert "not known" in ta1.open("sim4")["html"] and "not known" not in ta1.open("sim3")["html"]
    assert ta1.mark(card, 409, items=[1])["is_rubric"]
    term.uat("collect", "essay", "download0/sim1", "--student", "sim1")
    term.uat("grade", "essay")
    assert essay_marks(term)["sim1"] == 0.5
    assert "ta1 gave 0.5 in place of 2 by editing the rubric" in ta1.open("sim1")["html"]


def test_items_can_be_added_reworded_removed_and_restored(term, ta1):
    ta1.mark(ta1.open("sim1"), items=[1, 2])

    def edit(*items, **options):
        return ta1.edit_rubric(ta1.open("sim1")["rubric"], *items, **options)

    stale = ta1.open("sim1")["rubric"]
    edit((*FIRST[:3], "Shape <b>explained</b>."), ("", "-1", "<< 6 * 7 >>", "Too long."), ("", "", "", ""))
    assert "&lt;&lt; 6 * 7" in ta1.open("sim1")["html"] and not term.flags("essay", "sim1")
    term.uat("grade", "essay")
    assert "Shape &lt;b&gt;explained" in term.feedback("sim1", "essay")
    edit(FIRST, removed=[1])
    assert essay_marks(term) == {"sim1": 1}
    edit(FIRST)
    assert essay_marks(term) == {"sim1": 3}
    refused = ta1.edit_rubric(stale, (1, "1", "My own words.", "Theirs."))
    assert refused.status_code == 409 and "My own words." in refused.text
    for bad in (
        (1, "4", "Typed.", "b"),
        (1, "x", "Typed.", "b"),
        (1, "1", "Typed.", ""),
        (77, "1", "Typed.", "b"),
    ):
        assert (page := edit(bad)).status_code == 400 and "Typed." in page.text
    assert essay_marks(term) == {"sim1": 3}


def test_an_edit_of_text_md_moves_no_mark_and_new_points_scale_the_items(term, ta1):
    ta1.mark(ta1.open("sim1"), items=[1])
    ta1.mark(ta1.open("sim2"), items=[1], points="2.5")
    term.edit("problems/Q/text.md", "- 2 points: Names", "- 1 point: Knows")
    term.edit("problems/Q/text.md", "- 1 point: Says", "- 2 points: Says")
    term.uat("grade", "essay")
    assert essay_marks(term) == {"sim1": 2, "sim2": 2.5} and not term.flags("essay", "sim1")
    term.set_for("essay", "points.Q.why = 6")
    term.uat("build")
    term.uat("grade", "essay")
    (card,) = (card for card in ta1.all_waiting() if "Alder." in card["html"])
    assert card["given"] == {"items": [1], "points": "", "comment": ""}
    ta1.mark(card, items=[1])
    card = ta1.open("sim2")
    ta1.mark(card, **card["given"])
    assert essay_marks(term) == {"sim1": 4, "sim2": 5} and not term.flags("essay", "sim1")
    term.edit("course.toml", "points.Q.why = 6", "points.Q.why = 1.5")
    term.uat("build")
    term.uat("grade", "essay")
    assert ta1.open("sim2")["given"]["points"] == "1.25"


def test_the_queue_follows_a_new_section_and_plain_nbgraders_marks(term, ta1):
    def wait_for(count):
        eventually(lambda: f"Mark {count} answers" in words(ta1.visitor.get("/staff/marking/essay/")), 20)

    term.set_late("max_days = 0")
    term.set_for("essay", 'due_by_section.B = "2027-02-10 23:59"')
    wait_for(3)
    term.edit("roster.csv", "sim2@example.edu,B", "sim2@example.edu,A")
    term.uat("roster", "roster.csv")
    wait_for(4)
    assert "sim2" in [author_of(card["html"]) for card in ta1.all_waiting()]
    ta1.mark(ta1.open("sim1"), items=[1])
    wait_for(3)
    term.sql("UPDATE grade SET manual_score = NULL")
    wait_for(4)


@pytest.mark.parametrize("long_work", [(Batch, "settle"), (Queue, "look_again")])
def test_work_on_the_whole_class_lets_students_in_between(term, served, ta1, monkeypatch, long_work):
    for student in STUDENTS[:3]:
        ta1.mark(card := ta1.open(student), items=[1])
    student, events, step = served.student("sim1"), [], getattr(*long_work)

    def noted(*arguments):
        if threading.current_thread().name != "Counting the class":
            events.append("step")
        return step(*arguments)

    def pause(seconds):
        events.append(student.get("/").status_code)

    monkeypatch.setattr(*long_work, noted)
    monkeypatch.setattr(marking_turns, "TURN", 0)
    monkeypatch.setattr(marking_turns, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pause))
    ta1.edit_rubric(card["rubric"], (1, "1", *FIRST[2:]))
    assert "step 200 step 200 step" in " ".join(map(str, events))
    assert ta1.visitor.get(f"{ESSAY}list?state=marked").text.count("1 / 3") == 3


def test_every_route_of_ours_is_logged_and_moves_the_queue(term, ta1):
    ta1.mark(ta1.open("sim1"), items=[2], comment="First words.")
    term.uat("mark", "essay", "sim1", "Q.why", 2)
    in_formgrader(term, "sim1", "comment", manual_comment="Other words.")
    in_formgrader(term, "sim1", "grade", manual_score="")
    assert len(ta1.all_waiting()) == 5
    told = term.uat("status", "essay", "--student", "sim1")
    assert re.findall(r"Q-why, 20.*? UTC: (.*)", told) == [
        "ta1 gave 1 and wrote a comment.",
        f"{own_name()} gave 2 in place of 1 with `uat mark`.",
        "ta3 changed the comment in the formgrader.",
        "ta3 took away the hand mark of 2 in the formgrader.",
    ]
    assert "First words." in ta1.open("sim1")["html"]


def test_an_automatic_mark_is_overruled_with_the_key_in_view(term, served):
    marker = Marker(served, "ta1", "/staff/marking/essay/parts/Q-slope/")
    card = marker.next(state="lost")
    key = re.search(r"<dt>Given</dt><dd>-1</dd><dt>Key</dt><dd>([\d.]+)", card["html"])[1]
    assert float(key) == pytest.approx(term.handout("essay").variants("sim5")["Q"].w / 4, rel=1e-4)
    assert "q_slope = -1" in card["html"] and marker.next(state="lost", after=card["pseudonym"]) is None
    marker.mark(card, points="7,5")
    assert "raised this score by hand, from 0 to 7.5" in term.feedback("sim5", "essay")
    marker.mark(marker.open("sim5"), clear=True)
    assert marker.next(state="lost")["version"] == card["version"]


def test_an_exams_part_is_marked_by_items_that_staff_add(term, served):
    term.uat("exam", "build", "lab", "--format", "notebook")
    term.submit("sim1", term.solved("sim1", "lab"), "lab")
    term.uat("grade", "lab")
    marker = Marker(served, "ta1", "/staff/marking/lab/parts/Q-slope/")
    marker.edit_rubric(marker.open("sim1")["rubric"], ("", "6", "Method.", "Uses a sound method."))
    card = marker.open("sim1")
    marker.mark(card, items=[1], comment="Say where.")
    assert term.status("lab")["sim1"]["score"] == 6
    assert re.search(r"(?s)Uses a sound method.*Say where\.", term.feedback("sim1", "lab"))
    marker.edit_rubric(card["rubric"], (1, "5", "Method.", "Uses a sound method."))
    assert term.status("lab")["sim1"]["score"] == 5 and "editing the rubric" in marker.open("sim1")["html"]
    whole = Marker(served, "ta1", "/staff/marking/lab/parts/Q1/")
    whole.mark(whole.open("sim1"), points="7")
    assert "All of Q1 has a hand mark" in marker.mark(marker.open("sim1"), 400, items=[1])["error"]
    assert term.status("lab")["sim1"]["score"] == 7


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_an_unreadable_box_on_paper_is_queued_and_settled(term, served, is_upgraded):
    term.uat("exam", "build", "lab")
    with (term.root / "exams/lab/keys.csv").open() as keys, (term.root / "sheet.csv").open("w") as sheet:
        row = next(each for each in csv.DictReader(keys) if each["student"] == "sim1") | {"Q1.1": "3 or 4"}
        csv.writer(sheet).writerows([row.keys(), row.values()])
    term.uat("exam", "mark", "lab", "sheet.csv", ok=False)
    if is_upgraded:  # from release 0.3
        term.sql("UPDATE uat_result SET questions = '{}'")
        term.sql("UPDATE uat_queue_basis SET policy = ''")
        for table in ("uat_queue", "uat_queue_count"):
            term.sql(f"DELETE FROM {table}")
    part, box = (
        Marker(served, "ta1", f"/staff/marking/lab/parts/{key}/") for key in ("Q-slope", "Q-slope-q_slope")
    )
    assert "3 or 4" in part.next()["html"] and term.status("lab")["sim1"]["state"] == "held"
    card = box.open("sim1")
    assert "needs a mark" in box.mark(card, 400, clear=True, comment="Which one?")["error"]
    unaware = part.open("sim1")
    saved = box.mark(card, points="4", comment="Which one?")
    part.mark(unaware, 409, points="0")
    assert "Q1.1 has its own hand mark of 4" in part.open("sim1")["html"]
    assert part.next() is None and term.status("lab")["sim1"]["score"] == 4
    box.undo(card, saved)
    assert part.next() and term.status("lab")["sim1"]["state"] == "held"


def test_an_essay_outside_its_cell_is_shown(term, ta1):
    notebook = term.notebook("essay", "sim6", essay="")
    stray = "The slope is a parabola in the height, which peaks halfway up."
    notebook["cells"].insert(0, {"cell_type": "markdown", "id": "own", "metadata": {}, "source": stray})
    term.submit("sim6", notebook, "essay")
    term.uat("grade", "essay")
    (card,) = (card for card in ta1.all_waiting() if stray in card["html"])
    assert "text elsewhere may be the essay" in card["html"] and "sim6" not in card["html"]


def test_a_link_back_stays_on_this_server(ta1):
    for back, is_offered in {"/staff/": True, "//other.invalid": False, "javascript:1": False}.items():
        page = ta1.visitor.get("/staff/marking/essay/students/sim1/Q.2", params={"back": back})
        assert ("Go back" in page.text) == is_offered
