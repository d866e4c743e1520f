"""Signing in, and what each role may reach. Every route is tried, so a new one is covered unasked."""

import csv
import re

import pytest
from serving import Visitor, serving

from autograder.server.access import TOKEN_HEADER, role_of


@pytest.fixture(scope="module")
def course(built, tmp_path_factory):
    course = built.copy(tmp_path_factory.mktemp("access") / "course")
    course.enrol("sim1", "sim2", "sim3")
    return course


@pytest.fixture(scope="module")
def served(course):
    with serving(course) as server:
        yield server


def routes(served):
    """Each route's method, a path that matches it, and the role that it is open to."""
    with served.app.app_context():
        for rule in served.app.url_map.iter_rules():
            path = re.sub(r"<any\((\w+).*?>", r"\1", rule.rule).replace("<name>", "hw")
            for method in rule.methods - {"HEAD", "OPTIONS"}:
                yield method, re.sub("<.*?>", "1", path), role_of(rule.endpoint)


def test_each_route_under_each_role(served):
    visitors = {"stranger": served.stranger(), "student": served.student("sim1"), "staff": served.staff()}
    for method, path, role in list(routes(served)):
        assert role in ("anyone", "lms", "student", "staff"), f"{path} names no role"
        assert (role == "staff") == path.startswith("/staff/"), path
        for kind, visitor in visitors.items():
            if role in ("anyone", "lms"):
                continue
            status = visitor.request(method, path, allow_redirects=False).status_code
            if kind == role:
                assert status not in (401, 403, 500), (method, path)
            else:
                assert status == (401 if kind == "stranger" else 403), (method, path, kind)


def test_a_write_needs_the_token_of_its_own_sign_in(served):
    visitors = {"student": served.student("sim1"), "staff": served.staff(), "anyone": served.student("sim1")}
    anothers = served.student("sim2").headers[TOKEN_HEADER]
    for method, path, role in list(routes(served)):
        for token in (None, anothers, "é") if method != "GET" and role != "lms" else ():
            response = visitors[role].request(method, path, headers={TOKEN_HEADER: token})
            assert response.status_code == 400 and "out of date" in response.text, path
    assert "Please sign in" in visitors["student"].post("/sign-out").text


def test_opening_a_link_does_not_sign_in_until_its_button_is_pressed(served):
    visitor = served.stranger()
    assert "Continue as sim1" in visitor.get(served.link("sim1")).text
    assert visitor.get("/assignments/").status_code == 401
    assert visitor.get(served.link("sim1")[:-1]).status_code == 404


def test_a_link_stays_the_same_until_it_is_revoked(course, served):
    link = course.uat("link", "SIM2").strip()
    assert course.uat("link", "sim2").strip() == link
    visitor = Visitor(served.url, link)
    assert visitor.get("/assignments/").ok
    assert "has no staff link" in course.uat("link", "sim2", "--staff", "--revoke", ok=False)
    course.uat("link", "sim2", "--revoke")
    assert visitor.get("/assignments/").status_code == 401
    assert visitor.get(link).status_code == 404
    assert Visitor(served.url, course.uat("link", "sim2").strip()).get("/assignments/").ok


def test_a_dropped_student_is_signed_out_and_gets_no_link(course, served):
    visitor = served.student("sim3")
    course.uat("drop", "sim3")
    assert visitor.get("/assignments/").status_code == 401
    course.uat("link", "--all", "--out", "links.csv")
    with (course.root / "links.csv").open() as table:
        links = {row["student_id"]: row["link"] for row in csv.DictReader(table)}
    assert links == {id: served.link(id) for id in ("sim1", "sim2")}
    assert (course.root / "links.csv").stat().st_mode & 0o007 == 0
    course.uat("drop", "sim3", "--undo")
    assert visitor.get("/assignments/").ok


def test_the_gradebook_alone_gives_no_link(course, served):
    assert served.link("sim1").rpartition("/")[2].encode() not in (course.root / "gradebook.db").read_bytes()


def test_a_course_is_served_only_once(course, served):
    assert f"already being served, at {served.url}" in course.uat("serve", "--port", 0, ok=False)


def test_another_address_needs_an_https_proxy(built, tmp_path):
    course = built.copy(tmp_path / "course")
    assert "https proxy" in course.uat("serve", "--host", "0.0.0.0", ok=False)
    course.edit("course.toml", "[course]", '[server]\nurl = "http://uat.example.edu"\n[course]')
    assert "line 3" in course.uat("serve", "--host", "0.0.0.0", ok=False)
    course.edit("course.toml", "http://uat.example.edu", "https://example.edu/uat/")
    assert course.uat("link", "ta1", "--staff").startswith("https://example.edu/uat/link/")
