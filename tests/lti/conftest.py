import re
import shutil

import pytest
from serving import eventually, serving
from small_term import SmallTerm
from stand_in_lms import INSTRUCTOR, StandInLms

from autograder.integrations.lti.registration import public_keyset
from autograder.server.receiving import Receiving


class ConnectedTerm(SmallTerm):
    def copy(self, root):
        shutil.copytree(self.root, root, symlinks=True)
        return ConnectedTerm(root)

    def sync(self, ok=True):
        return " ".join(self.uat("lti", "sync", ok=ok).split())

    def matches(self):
        return dict(self.sql("SELECT id, student FROM uat_lti_account WHERE student IS NOT NULL"))


@pytest.fixture(scope="session")
def graded_term(tmp_path_factory):
    """In week1, sim1 has 10, sim2 has 9 after a late day, and sim3 has nothing. sim1's essay is unmarked."""
    term = ConnectedTerm.build(tmp_path_factory.mktemp("lti") / "course")
    term.hand_in("week1", "sim1")
    term.hand_in("week1", "sim2", days_late=1)
    term.hand_in("essay", "sim1")
    assert term.scores("week1") == {"sim1": 10, "sim2": 9}
    assert term.scores("essay") == {"sim1": None}
    public_keyset(term.loaded)  # making a key is slow
    return term


@pytest.fixture(autouse=True)
def without_grading_workers(monkeypatch):
    """Nothing is handed in to these servers, and each would spend seconds on starting its workers."""
    monkeypatch.setattr(Receiving, "_warm_up", lambda self: None)


@pytest.fixture
def lms():
    lms = StandInLms()
    lms.enrol("t1", "teacher1", "Sim Teacher", [INSTRUCTOR])
    for number, name in enumerate(["One", "Two", "Three"], 1):
        lms.enrol(f"u{number}", f"sim{number}", f"Sim {name}", email=f"sim{number}@example.edu")
    yield lms
    lms.stop()


@pytest.fixture
def set_up(graded_term, lms, tmp_path):
    """A course that has the LMS's details, but is not connected."""
    term = graded_term.copy(tmp_path / "course")
    with (term.root / "course.toml").open("a") as settings:
        settings.write(lms.settings)
    return term


@pytest.fixture
def code_from(lms):
    def code_from(user="t1", **changes):
        return re.search(r'class="code">(.*?)<', lms.launch(user, **changes)[1].text)[1]

    return code_from


@pytest.fixture
def unconnected(set_up, lms):
    with serving(set_up) as served:
        lms.tool_url = served.url
        yield served


@pytest.fixture
def sync_on_page(unconnected):
    """Press a button on the staff's page, and return the page once the server has finished."""
    staff = unconnected.staff()

    def sync_on_page(action="sync", **fields):
        answer = staff.post(f"/staff/lms/{action}", data=fields).text
        eventually(lambda: 'id="activity"' not in staff.get("/staff/lms/").text)
        return staff.get("/staff/lms/").text if action == "sync" else answer

    return sync_on_page


@pytest.fixture
def served(unconnected, sync_on_page, code_from):
    assert "Course 7 is connected" in sync_on_page("connect", code=code_from())
    return unconnected


@pytest.fixture
def connect(lms, code_from):
    """Connect a course and stop its server. The LMS is given the tool's key, since it cannot fetch it."""

    def connect(course, **changes):
        with serving(course) as served:
            lms.tool_url, lms.tool_keys = served.url, public_keyset(course.loaded)
            code = code_from(**changes)
        course.uat("lti", "connect", code)
        return course

    return connect


@pytest.fixture
def term(set_up, connect):
    return connect(set_up)
