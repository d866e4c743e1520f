"""A small term with a student in each state, and how tests use the staff's pages."""

import html
import re

import pytest
from serving import eventually
from small_term import DUE, SmallTerm

from autograder.gradebook.database import EnrolledStudent
from autograder.render.notebook import notebook_text


class PastTerm(SmallTerm):
    """Its deadlines have passed, whatever today's date."""

    def hand_in(self, name, student, days_late=0, typed_id=None, **answers):
        folder = self.root / f"download{len(list(self.root.glob('download*')))}" / student
        folder.mkdir(parents=True)
        (folder / f"{name}.ipynb").write_text(
            notebook_text(self.notebook(name, typed_id or student, **answers))
        )
        (folder / "timestamp.txt").write_text(f"2020-02-{DUE[name].day + days_late:02} 12:00:00 UTC")
        self.uat("collect", name, folder.parent)


@pytest.fixture(scope="session")
def staffed_once(tmp_path_factory):
    """In week1, sim1 is right, sim2 late, sim3 held and sim4 unreadable. sim1's essay waits for a mark."""
    term = PastTerm.build(tmp_path_factory.mktemp("staffed") / "course")
    term.edit("course.toml", "2027-", "2020-")
    term.enrol(*(EnrolledStudent(f"sim{number}", "Sim", str(number), section="A") for number in (4, 5, 6)))
    term.hand_in("week1", "sim1")
    term.hand_in("week1", "sim2", days_late=1)
    term.hand_in("week1", "sim3", typed_id="sim1")
    term.submit("sim4", "{not a notebook", "week1")
    term.hand_in("essay", "sim1")
    for name in ("week1", "essay"):
        term.uat("grade", name)
    return term


@pytest.fixture
def staffed_class(staffed_once, tmp_path):
    return PastTerm(staffed_once.copy(tmp_path / "course").root)


def listed(staff, path, **query):
    """The ids in an assignment's table, once the class has been counted."""
    page = eventually(lambda: "data-busy" not in (text := staff.get(path, params=query).text) and text)
    return re.findall(r'href="[^"]*/students/([^"/]+)/"', page)


def form_on(staff, path, action):
    """The address and the version of the page's first form whose address ends so."""
    pattern = rf'action="([^"]*/{action}(?:\?[^"]*)?)".*?name="version" value="([^"]*)"'
    return tuple(map(html.unescape, re.search(pattern, staff.get(path).text, re.DOTALL).groups()))


def send(staff, form, **fields):
    return staff.post(form[0], data={"version": form[1], **fields})


def finished(staff, started):
    """The page of a task, once it has ended."""
    assert "/tasks/" in started.url, started.text
    eventually(lambda: "data-busy" not in staff.get(started.url).text)
    return staff.get(started.url)
