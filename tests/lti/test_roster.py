"""Matching the LMS's users to the roster."""

from flask import abort, request
from stand_in_lms import INSTRUCTOR, LEARNER

from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.integrations.lti import client

MATCHED = {"u1": "sim1", "u2": "sim2", "u3": "sim3"}


def roster(term):
    with Gradebook(term.loaded) as gradebook:
        return gradebook.students()


def test_students_keep_their_ids_and_new_ones_get_usable_ids(term, lms):
    term.enrol(EnrolledStudent("0042", "Sim", "Number"), "sim5")
    lms.enrol("u1", "another-login", "Sim Middle One", email="SIM1@example.edu")
    lms.enrol("u4", "", "Sim Number", lis_person_sourcedid="0042")
    lms.enrol("u5", "", "Sim Five", email="sim5@example.edu")
    lms.enrol("u6", "CAMPUS\\sim6", "Sim Six")
    lms.enrol("u7", "", "Sim Seven", email="sim7@example.edu")
    lms.enrol("u8", "../../etc", "Sim Eight")
    lms.enrol("u9", "sim9", "Sim Nine", status="Inactive")
    assert "8 students can sign in" in term.sync()
    matched = MATCHED | {"u4": "0042", "u5": "sim5", "u6": "CAMPUS_sim6", "u7": "sim7", "u8": "_._.._etc"}
    assert term.matches() == matched
    assert roster(term).keys() == set(matched.values())
    assert roster(term)["sim1"].other_ids == {"login": "another-login"}

    lms.enrol("u2", "sim1", "Sim Re & Named", email="sim3@example.edu", lis_person_sourcedid="0042")
    term.sync()
    assert term.matches() == matched
    assert roster(term)["sim2"] == EnrolledStudent("sim2", "Sim Re &", "Named", "sim2@example.edu", {}, "B")


def test_doubt_goes_to_staff(term, lms):
    term.enrol(
        EnrolledStudent("1004", "Sim", "Four", "sim4@example.edu"), EnrolledStudent("sim5", "Sim", "Five")
    )
    lms.enrol("u2", "sim2", "Someone Else")
    lms.enrol("u3", "sim3", "Sim Three", lis_person_sourcedid="sim1")
    lms.enrol("u4", "x4", "Sim Four", lis_person_sourcedid="1004", email="x4@example.edu")
    lms.enrol("u5", "x5", "Five Sim")
    lms.enrol("u6", "sim6", "Sim Six", [LEARNER, INSTRUCTOR])
    lms.enrol("u7")
    before, said = roster(term), term.sync()
    assert term.matches() == {} and roster(term) == before
    for doubt in (
        "also has the id sim1",
        "the roster calls that student Sim Two",
        "gives that student the email sim4@example.edu",
        "they have the name of sim5",
        "both a student and staff",
        "gives no login, number or email",
    ):
        assert doubt in said

    term.uat("lti", "match", "u3", "sim3")
    assert term.matches() == {"u1": "sim1", "u3": "sim3"}
    assert "sim1" not in roster(term)["sim3"].aliases
    assert "already matched" in term.uat("lti", "match", "u2", "sim3", ok=False)
    assert "already sim3" in term.uat("lti", "match", "u3", "sim2", ok=False)
    assert "no id of their own" in term.uat("lti", "match", "u7", "--new", ok=False)
    term.uat("lti", "match", "u5", "--new")
    term.uat("lti", "match", "u6", "--leave-out")
    assert "User u6" not in term.sync()
    assert term.matches() == {"u1": "sim1", "u3": "sim3", "u5": "x5"}


def test_a_second_account_does_not_take_over_a_student(term, lms):
    term.sync()
    del lms.users["u1"], lms.users["u2"]
    lms.enrol("v1", "sim1", "Sim One")
    lms.enrol("v2", "new2", "Sim Two")
    said = term.sync()
    assert "already matched to Sim One" in said and "the name of sim2" in said
    assert term.matches() == MATCHED
    term.uat("lti", "match", "v1", "sim1")
    assert term.matches() == {"v1": "sim1", "u2": "sim2", "u3": "sim3"}


def test_a_roster_of_bare_ids_is_not_doubled(term, lms):
    term.enrol("hub4")
    lms.enrol("u4", "sim4", "Sim Four", email="sim4@example.edu")
    assert "no name rules out hub4" in term.sync()
    (term.root / "ids.csv").write_text("id,email\nhub4,sim4@example.edu\n")
    term.uat("roster", "ids.csv")
    term.sync()
    assert term.matches() == MATCHED | {"u4": "hub4"}


def test_sections_and_logins_come_from_canvas_s_custom_fields(set_up, connect, lms):
    set_up.set_for("week1", 'due_by_section.B = "2027-02-03 23:59"')
    lms.users["t1"]["custom"] = {"sections": "[]"}
    lms.users["u2"]["custom"] = {"sections": '["A"]'}
    lms.users["u3"]["custom"] = {"sections": "$com.instructure.User.sectionNames"}
    lms.enrol("u4", "", "Sim Four", custom={"login": "sim4", "sections": '["A", "Lab 2"]'})
    assert "sim2 has moved from section B to A" in connect(set_up).sync()
    sections = {id: each.section for id, each in roster(set_up).items()}
    assert sections == {"sim1": "A", "sim2": "A", "sim3": "B", "sim4": "A, Lab 2"}


def test_a_list_that_fails_part_way_changes_nothing(term, lms, monkeypatch):
    term.sync()
    lms.enrol("u4", "sim4", "Sim Four")
    monkeypatch.setattr(client, "PAGES", 5)
    elsewhere = lms.url.replace("localhost", "127.0.0.1")
    for answer, cause in (
        (lambda: abort(500), "answered 500"),
        (lambda: "<html>Down for maintenance", "not what LTI lays down"),
        (lambda: {"members": [{"roles": []}]}, "cannot be read"),
        (lambda: ({"members": []}, {"Link": f'<{request.url}>; rel="next"'}), "does not end"),
        (lambda: ({"members": []}, {"Link": f'<{elsewhere}/7/members>; rel="next"'}), "not one of its own"),
        (lambda: ("", 302, {"Location": f"{elsewhere}/7/members"}), "answered 302"),
    ):
        lms.before = lambda answer=answer: answer() if "from" in request.args else None
        said = term.sync(ok=False)
        assert cause in said and "has left" not in said and term.matches() == MATCHED
    lms.before = lambda: None
    assert "4 students" in term.sync()


def test_wrong_settings_are_refused_with_their_line(graded_term, set_up, lms):
    assert "/lti/login" in graded_term.uat("lti")
    assert "No course of the LMS is connected" in set_up.uat("lti")
    good = (set_up.root / "course.toml").read_text()
    for old, new, cause in (
        (f"{lms.url}/token", "http://moodle.example.edu/token", "starts with https://"),
        (f"{lms.url}/token", "moodle.example.edu/token", "starts with https://"),
        ("tool-1", " ", "lti.client_id is empty"),
        ("keyset_url", "keys_url", "Did you mean 'keyset_url'"),
        ('client_id = "tool-1"', "", "needs client_id"),
    ):
        (set_up.root / "course.toml").write_text(good.replace(old, new))
        said = set_up.uat("lti", ok=False)
        assert cause in said and "course.toml, line " in said


def test_next_term_keeps_the_registration_but_not_the_connection(term, tmp_path):
    term.sync()
    assert "`uat lti`" in term.uat("init", tmp_path / "next", "--from", term.root)
    following = type(term)(tmp_path / "next")
    following.uat("build", "week1")
    assert following.loaded.settings.lti == term.loaded.settings.lti
    assert "No course of the LMS is connected" in following.sync(ok=False)
    assert not (following.root / ".uat/lti-key.json").exists()
