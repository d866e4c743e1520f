"""A term of three short assignments. Each has a number worth 1 point, scaled to 10, and one has an essay."""

import csv
from datetime import datetime, timedelta

from essays import PROBLEM, TEXT
from kit import CourseFixture

from autograder.render.notebook import answered, notebook_text, right_answers

DUE = {name: datetime(2027, 2, day, 23, 59) for name, day in (("week1", 1), ("week2", 8), ("essay", 15))}
SETTINGS = """
[course]
pool_size = 40
timezone = "UTC"
exchange = "exchange"

[late]
percent_per_day = 10
""" + "".join(
    f"""
[assignments.{name}]
problems = ["Q"]
due = "{due}"
points.Q.slope = 10
{"" if name == "essay" else 'parts.Q = ["slope"]'}
"""
    for name, due in DUE.items()
)
ROSTER = """id,name,email,Section
sim1,Sim One,sim1@example.edu,A
sim2,Sim Two,sim2@example.edu,B
sim3,Sim Three,sim3@example.edu,B
"""


class SmallTerm(CourseFixture):
    @classmethod
    def build(cls, root):
        term = cls.new(root, SETTINGS)
        (root / "problems/Q").mkdir(parents=True)
        (root / "problems/Q/problem.py").write_text(PROBLEM)
        (root / "problems/Q/text.md").write_text(TEXT)
        (root / "roster.csv").write_text(ROSTER)
        term.uat("build")
        term.uat("roster", "roster.csv")
        return term

    def set_late(self, *lines):
        self.edit("course.toml", "[late]\n", "\n".join(["[late]", *lines, ""]))

    def set_for(self, name, *lines):
        self.edit("course.toml", f"[assignments.{name}]\n", "\n".join([f"[assignments.{name}]", *lines, ""]))

    def notebook(self, name, student, right=True, essay="Because."):
        handout = self.handout(name)
        written = right_answers(handout.problems[0], handout.variants(student)["Q"]) | {"q_why": essay}
        return answered(handout, student, written if right else written | {"q_slope": "q_slope = -1"})

    def hand_in(self, name, student, days_late=0, typed_id=None, files=(), **answers):
        """Collect one attempt from a folder. It is handed in an hour before its last day ends."""
        folder = self.root / f"download{len(list(self.root.glob('download*')))}" / student
        folder.mkdir(parents=True)
        (folder / f"{name}.ipynb").write_text(
            notebook_text(self.notebook(name, typed_id or student, **answers))
        )
        (folder / "timestamp.txt").write_text(f"{DUE[name] + timedelta(days=days_late, hours=-1)} UTC")
        for file, text in dict(files).items():
            (folder / file).write_text(text)
        return self.uat("collect", name, folder.parent)

    def scores(self, name, grade=True):
        if grade:
            self.uat("grade", name)
        return {id: row["score"] for id, row in self.status(name).items() if row["state"] != "missing"}

    def flags(self, name, student):
        return " ".join(self.status(name)[student]["flags"])

    def exported(self, *options):
        self.uat("export", *options, "--out", "out.csv")
        return list(csv.DictReader((self.root / "out.csv").read_text("utf-8-sig").splitlines()))
