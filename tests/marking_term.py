"""A small term whose essay has an itemised rubric, and a marker who speaks to the server as the page does."""

from contextlib import contextmanager
from functools import cache

from serving import eventually, serving
from small_term import SmallTerm

RUBRIC = r"""- 2 points: Names the parabola, whose peak gives << w / 4 >>.
  Students see: Explains the shape of the slope.
- 1 point: Says where $\sigma = 1/2$.
  Students see: Finds the place.
- -0.5 points: STAFF ONLY: calls the slope constant.
  Students see: Treats the slope as constant.

Be kind about notation.
"""
EXAM = """
[exams.lab]
questions = [{ problem = "Q", points = 8 }]
"""
STUDENTS = [f"sim{number}" for number in range(1, 6)]
ESSAYS = dict(zip(STUDENTS, ("Alder.", "Birch.", "Cedar.", "Damson.", "Elm."), strict=True))
ESSAY = "/staff/marking/essay/parts/Q-why/"


@cache
def _graded(base):
    term = SmallTerm.build(base / "marking-term")
    term.edit("problems/Q/text.md", "One point for naming the parabola.\n", RUBRIC)
    term.edit("course.toml", "[assignments.week1]", f"{EXAM}\n[assignments.week1]")
    term.enrol(*STUDENTS)
    for student, essay in ESSAYS.items():
        term.hand_in("essay", student, essay=essay, right=student != "sim5")
    term.uat("grade", "essay")
    return term


def graded_term(tmp_path_factory):
    """A fresh copy, in which five simulated students' essays wait. The number of sim5 is wrong."""
    return SmallTerm(_graded(tmp_path_factory.getbasetemp()).copy(tmp_path_factory.mktemp("term") / "c").root)


@contextmanager
def serving_beside_commands(term):
    """Reading nbgrader's config changes this process's folder, as `term.uat` does. So it comes first."""
    with serving(term) as served:
        eventually(lambda: served.app.extensions["exchange"]._watch)
        yield served


def author_of(html):
    (student,) = (student for student, essay in ESSAYS.items() if essay in html)
    return student


class Marker:
    def __init__(self, served, name, part=ESSAY):
        self.visitor, self.part = served.staff(name), part

    def post(self, path, body, status=200):
        response = self.visitor.post(self.part + path, json=body)
        assert response.status_code == status, response.text
        return response.json()

    def next(self, **body):
        return self.post("next", body)["card"]

    def all_waiting(self):
        cards = []
        while card := self.next(but=[each["pseudonym"] for each in cards]):
            cards.append(card)
        return cards

    def open(self, student, **body):
        base, part = self.part.removesuffix("/").split("/parts/")
        address = self.visitor.get(f"{base}/students/{student}/{part}").url
        return self.post(f"answers/{address.split('answer=')[1][:12]}/open", body)["card"]

    def mark(self, card, status=200, **body):
        seen = {key: card[key] for key in ("version", "rubric")}
        return self.post(f"answers/{card['pseudonym']}/mark", seen | body, status)

    def undo(self, card, saved, status=200):
        return self.post(f"answers/{card['pseudonym']}/undo", {"version": saved["version"]}, status)

    def edit_rubric(self, version, *items, removed=()):
        """Each item is its id, points, words for markers and words for students."""
        form = dict(zip(("id", "points", "text", "for_students"), zip(*items, strict=True), strict=True))
        return self.visitor.post(f"{self.part}rubric", data=form | {"version": version, "removed": removed})
