"""A course with an ordinary nbgrader assignment, `ps1`, and what its staff and students do in it."""

import csv
import json
from contextlib import contextmanager

import nbformat
from kit import CourseFixture
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

DUE = "2027-02-01 12:00:00 UTC"
ON_TIME, LATE = "2027-02-01 11:00:00.0 UTC", "2027-02-03 18:00:00.0 UTC"  # by 54 hours
NUMBERS = ("raw_score", "late_submission_penalty", "score", "max_score")
PLUGIN = """
from nbgrader.plugins import BasePlugin

class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        assert self.parent.assignment_id == "ps1"
        return score * total_seconds_late / 3600 / 100
"""
SITE = "c = get_config()\nc.AssignLatePenalties.plugin_class = 'hourly.Hourly'\n"


def cell(make, source, id, **tags):
    usual = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
    return make(source, metadata={"nbgrader": usual | {"grade_id": id} | tags})


def write_source(root):
    """p1 has 4 points of tests, an essay of 3 and a task of 1. p2 has a test of 2."""
    answer = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION"
    notebooks = {
        "p1": [
            cell(new_code_cell, answer, "x", solution=True),
            cell(new_code_cell, "assert x == int(open('n.txt').read())", "test", grade=True, points=4),
            cell(new_markdown_cell, "Because.", "why", grade=True, solution=True, points=3),
            cell(new_markdown_cell, "Be tidy.", "tidy", task=True, locked=True, points=1),
        ],
        "p2": [
            cell(new_code_cell, answer, "y", solution=True),
            cell(new_code_cell, "assert x == 1", "other", grade=True, points=2),
        ],
    }
    (source := root / "source/ps1").mkdir(parents=True)
    (source / "n.txt").write_text("1")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    for name, cells in notebooks.items():
        nbformat.write(new_notebook(cells=cells, metadata=kernel), source / f"{name}.ipynb")


class OrdinaryCourse(CourseFixture):
    def copy(self, root):
        return OrdinaryCourse(super().copy(root).root)

    def generate(self):
        write_source(self.root)
        (self.root / "hourly.py").write_text(PLUGIN)
        config = self.root / "nbgrader_config.py"
        config.write_text(SITE + config.read_text())
        self.run("nbgrader", "generate_assignment", "ps1")
        with self.nbgrader_api() as gradebook:
            gradebook.update_or_create_assignment("ps1", duedate=DUE)

    def answered(self, notebook, code="x = 1", essay="It is so."):
        answered = json.loads((self.root / f"release/ps1/{notebook}.ipynb").read_text())
        answered["cells"][0]["source"] = code
        if notebook == "p1":
            answered["cells"][2]["source"] = essay
        return answered

    def hand_in(self, student, *notebooks, sent=ON_TIME, **answers):
        for notebook in notebooks:
            self.submit(student, self.answered(notebook, **answers), "ps1", f"{notebook}.ipynb", sent)

    @contextmanager
    def nbgrader_api(self):
        with Gradebook(f"sqlite:///{self.root}/gradebook.db") as gradebook:
            yield gradebook
            gradebook.db.commit()

    def mark(self, student, extra=None, **scores):
        """As nbgrader's formgrader does."""
        with self.nbgrader_api() as gradebook:
            for name, score in scores.items():
                grade = gradebook.find_grade(name, "p1", "ps1", student)
                grade.manual_score, grade.needs_manual_grade = score, False
            grade.extra_credit = extra

    def exported(self, program="uat"):
        """The rows of ps1, by student."""
        if program == "uat":
            self.uat("export", "--out", "grades.csv")
        else:
            self.run("nbgrader", "export")
        rows = csv.DictReader((self.root / "grades.csv").read_text("utf-8-sig").splitlines())
        return {row["student_id"]: row for row in rows if row["assignment"] == "ps1"}

    def standing(self, student):
        """The student's state, score and notes."""
        status = self.status("ps1")[student]
        return status["state"], status["score"], " ".join(status["flags"])


def numbers(row):
    return [round(float(row[column]), 4) for column in NUMBERS]
