"""Who an LMS can sign in, and as whom."""

import re
import time

import jwt
import pytest
from browsers import accessibility_faults
from serving import Visitor
from stand_in_lms import CLIENT, INSTRUCTOR, LEARNER, ROLE

from autograder.integrations.lti.messages import TEST_USER, role_among


def signed_in_as(visitor):
    found = re.search(
        r'<span class="quiet">([^<]*)</span> <button class="plain">Sign out', visitor.get("/").text
    )
    return found and found[1]


def test_only_a_code_typed_by_staff_connects_a_course(set_up, lms, unconnected, sync_on_page, code_from):
    for user in ("t1", "u1"):
        visitor, answer = lms.launch(user)
        assert "not connected" in answer.text and not signed_in_as(visitor)
        assert ('class="code"' in answer.text) == (user == "t1")
    assert "is no code" in sync_on_page("connect", code="ABCD-EFGH")
    assert "is connected" in sync_on_page("connect", code=f" {code_from().lower()} ")
    assert signed_in_as(lms.launch("t1")[0]) == "Sim Teacher (staff)"
    assert signed_in_as(student := lms.launch("u1")[0]) == "sim1"

    lms.enrol("t2", "teacher2", "Other Teacher", [INSTRUCTOR])
    lms.enrol("u9", "sim9", "Sim Nine")
    for user in ("t2", "u9", "t1", "u1"):
        for elsewhere in ({"context": "8"}, {"deployment_id": "2"}):
            assert not signed_in_as(lms.launch(user, **elsewhere)[0])
    assert "sim9" not in set_up.status("week1")
    assert "Disconnect it before" in sync_on_page("connect", code=code_from("t2", context="8"))

    sync_on_page("connect", code=code_from(deployment_id="2"))  # the tool was installed again
    assert signed_in_as(lms.launch("u2", deployment_id="2")[0]) == "sim2"
    assert signed_in_as(student) == "sim1"
    sync_on_page("disconnect", context="7")
    assert not signed_in_as(student) and not signed_in_as(lms.launch("u1", deployment_id="2")[0])


def test_a_faulty_launch_signs_nobody_in(lms, served):
    now = int(time.time())
    for fault in (
        {"signer": "another key"},
        {"iss": "https://other.example.edu"},
        {"aud": "tool-2"},
        {"aud": []},
        {"aud": [CLIENT, "tool-2"]},
        {"azp": "tool-2"},
        {"exp": now - 5},
        {"exp": None},
        {"nonce": "another"},
        {"sub": ""},
        {"sub": None},
        {"version": "1.1"},
        {"roles": "Instructor"},
        {"message_type": "LtiDeepLinkingRequest"},
        {"context": ""},
    ):
        visitor, answer = lms.launch("u1", **fault)
        assert answer.status_code == 403 and not signed_in_as(visitor), fault
    for harmless in ({"aud": [CLIENT, "tool-2"], "azp": CLIENT}, {"iat": now + 30, "nbf": now + 30}):
        assert signed_in_as(lms.launch("u1", **harmless)[0]) == "sim1"
    for forge in (
        lambda claims: jwt.encode(claims, None, "none", {"kid": "first"}),
        lambda claims: jwt.encode(claims, "x" * 32, "HS256", {"kid": "first"}),
        lambda claims: "a.b.c",
        lambda claims: "",
    ):
        visitor, asked = lms.begin("t1")
        claims = jwt.decode(lms.id_token("t1", asked["nonce"]), options={"verify_signature": False})
        answer = visitor.post("/lti/launch", data={"state": asked["state"], "id_token": forge(claims)})
        assert answer.status_code == 403 and not signed_in_as(visitor)
    assert "does not know the LMS" in served.stranger().get("/lti/login?iss=another").text


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(lms, served):
    visitor, asked = lms.begin("u1")
    form = {"state": asked["state"], "id_token": lms.id_token("u1", asked["nonce"])}
    other, others_login = lms.begin("u2")
    assert "did not keep its cookie" in other.post("/lti/launch", data=form).text
    assert "another browser" in other.post("/lti/launch", data=form | {"state": others_login["state"]}).text
    copy = Visitor(served.url)
    copy.cookies = visitor.cookies.copy()
    visitor.post("/lti/launch", data=form)
    assert "used already" in copy.post("/lti/launch", data=form).text
    assert [signed_in_as(each) for each in (visitor, other, copy)] == ["sim1", None, None]


def test_either_side_can_change_its_key(set_up, lms, served, sync_on_page):
    lms.launch("u1")
    assert lms.calls.count("keys") == 1
    lms.key_id = "second"
    assert signed_in_as(lms.launch("u1")[0]) == "sim1"
    assert not signed_in_as(lms.launch("u1", signer="first")[0])

    old = served.stranger().get("/lti/keys").json()
    assert "d" not in old["keys"][0]
    (key := set_up.root / ".uat/lti-key.json").unlink()
    assert "could not be read" not in sync_on_page()
    assert key.stat().st_mode & 0o007 == 0
    lms.tool_keys = old
    assert "invalid_client" in sync_on_page()


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([LEARNER, f"{ROLE}institution/person#Instructor", f"{ROLE}system/person#Administrator"], "student"),
        ([f"{ROLE}institution/person#Instructor", f"{ROLE}institution/person#Student"], "neither"),
        ([f"{ROLE}membership/Instructor#TeachingAssistant"], "staff"),
        ([f"{ROLE}membership/Learner#Instructor"], "student"),
        (["Instructor", f"{ROLE}person#Administrator"], "staff"),
        ([f"{ROLE}membership#Mentor"], "neither"),
        ([f"{ROLE}membership#ContentDeveloper"], "neither"),
        ([LEARNER, TEST_USER], "neither"),
        ([LEARNER, INSTRUCTOR], "both"),
        (["https://example.edu/membership#Instructor"], "neither"),
        ([], "neither"),
    ],
)
def test_only_roles_in_the_course_count(roles, role):
    assert role_among(roles) == role


def test_people_join_change_roles_and_leave(set_up, lms, served, sync_on_page):
    lms.enrol("u4", "sim4", "Sim Four")
    lms.enrol("o1", "observer1", "Sim Observer", [f"{ROLE}membership#Mentor"])
    lms.enrol("t2", "teacher2", "Sim Teacher", [INSTRUCTOR])
    visitors = {user: lms.launch(user)[0] for user in ("u4", "o1", "t1", "t2", "u1", "u2")}
    before = ["sim4", None, "Sim Teacher (staff)", "Sim Teacher 2 (staff)", "sim1", "sim2"]
    assert list(map(signed_in_as, visitors.values())) == before
    sync_on_page()
    assert list(map(signed_in_as, visitors.values())) == before

    by_link = served.student("sim1")
    del lms.users["u1"]
    lms.users["t2"]["roles"] = [LEARNER]
    page = sync_on_page()
    assert "Sim One has left" in page and "They were on the staff" in page
    assert [signed_in_as(visitors[user]) for user in ("u1", "t2", "u2")] == [None, None, "sim2"]
    assert signed_in_as(by_link) == "sim1"
    assert "switch back" in lms.launch("t2")[1].text
    lms.enrol("u5")
    assert "must confirm which student" in lms.launch("u5")[1].text
    assert "sim1" in set_up.status("week1")
    sync_on_page("drop", student="sim1")
    assert set(set_up.status("week1")) == {"sim2", "sim3", "sim4"}
    lms.enrol("u1", "sim1", "Sim One")
    assert "not in this course" in lms.launch("u1")[1].text
    assert "taken out of the class here" in sync_on_page()


def test_a_non_editing_teacher_whom_moodle_lists_as_a_student_stays_staff(lms, served, sync_on_page):
    lms.enrol("t3", "ta3", "Sim Assistant", [INSTRUCTOR], listed=[LEARNER])
    sync_on_page()
    visitor = lms.launch("t3")[0]
    assert "Sim Assistant is on the staff" in sync_on_page()
    assert signed_in_as(visitor) == "Sim Assistant (staff)"


def test_a_browser_signs_in_from_a_link_and_from_a_frame(lms, served, page):
    page.goto(f"{lms.url}/course?user=u1")
    page.wait_for_url(f"{served.url}/assignments/")
    assert "sim1" in page.inner_text("header")
    page.goto(f"{lms.url}/course?user=u2&framed")
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open in a new tab").click()
    opened.value.wait_for_url(f"{served.url}/assignments/")
    assert "sim2" in opened.value.inner_text("header")


def test_staff_connect_and_settle_a_doubt_in_a_browser(set_up, lms, unconnected, page):
    lms.enrol("u3", "s3", "Sim <b>Three</b>", email="sim3@example.edu")
    page.goto(f"{lms.url}/course?user=t1")
    code = page.inner_text(".code")
    unconnected.sign_in(page, "ta1", staff=True).goto(f"{unconnected.url}/staff/lms/")
    assert not accessibility_faults(page)
    page.get_by_label("Code").fill(code)
    page.get_by_role("button", name="Connect").click()
    page.get_by_text("Sim <b>Three</b> (s3").wait_for()
    assert not accessibility_faults(page)
    page.get_by_label("Id on the roster").fill("sim3")
    page.keyboard.press("Enter")
    page.get_by_text("3 students can sign in").wait_for()
    assert set_up.matches()["u3"] == "sim3"
