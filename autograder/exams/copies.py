"""An exam and its copies. Each copy is drawn once and stored in exams/NAME/issued.json."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from autograder.bank.blanks.base import Medium
from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.reading import plain_id
from autograder.bank.variant import Variant
from autograder.course.folder import Course, require_distinct_names
from autograder.errors import UatError
from autograder.exams.drawing import Drawer
from autograder.exams.frozen import FrozenProblem, Outline
from autograder.exams.planning import described, from_format_1, planned_groups, planned_problems
from autograder.exams.questions import Group, Question, as_question, rows_of
from autograder.exams.record import PROBLEMS, ExamRecord
from autograder.files.writing import is_usable_id
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.render.cells import by_question, notebook_cells, total_cell
from autograder.render.notebook import source_notebook

MOST_COPIES = 10_000
CODE_LETTERS = "ACDEFHJKLMNPRTUVWXY"  # none looks like another, or like a digit
CODE_DIGITS = "3479"


@dataclass(frozen=True, eq=False)
class Copy:
    code: str
    student: str  # empty for a copy that anyone may be handed
    questions: list[Question]

    @property
    def label(self) -> str:
        """The name of the copy's files."""
        return self.student if is_usable_id(self.student) else self.code


class Exam:
    """Once it is issued, its questions come from its record, whatever course.toml and problems/ now say."""

    def __init__(self, course: Course, name: str, redraw: bool = False) -> None:
        self.course = course
        self.name = name = course.exam_name(name)
        self.settings, self.title = course.settings.exams[name], course.title(name)
        self.record = ExamRecord(course, name)
        self.folder = self.record.folder
        self.groups: list[Group] = []
        self.problems: dict[str, FrozenProblem] = {}
        self.copies: list[Copy] = []
        self._described = described(self.settings)
        self._old_codes: list[str] = []  # those of format 1, which say nothing of their copies' contents
        stored = self.record.read()
        self.redraws: int = stored.get("redraws", 0) + redraw
        self.is_new = redraw or not stored
        if not self.is_new:
            self._load(stored)
            return
        if not redraw:
            self.record.require_never_issued()
        self.groups = planned_groups(course, name)
        for id, problem in planned_problems(course, name, self.groups).items():
            self.problems[id] = FrozenProblem(problem, Outline.of(problem), self.folder / PROBLEMS / id)

    @property
    def rows(self) -> dict[str, float]:
        return rows_of(self.groups)

    def roster(self) -> dict[str, str]:
        """The name of each student who has not left the course, by id."""
        return {id: student.name for id, student in self.students().items()}

    def students(self) -> dict[str, EnrolledStudent]:
        with Gradebook(self.course, create=True) as gradebook:
            dropped, students = gradebook.dropped(), gradebook.students()
        return {id: student for id, student in students.items() if plain_id(id) not in dropped}

    def problem(self, id: str, points: float, medium: Medium) -> Problem:
        return as_question(self.problems[id].problem, points, medium)

    def require_parts(self, medium: Medium) -> list[str]:
        """Refuse a problem that does not suit the medium, before any copy is stored with it.

        Returns a note for each part that course.toml asks for and the medium cannot hold.
        """
        notes = []
        for group in self.groups:
            for id in group.problems:
                asked = [part.name for part in self.problem(id, group.points, medium).parts]
                notes += [
                    f"`parts` lists {id}.{part}, which a {medium} exam cannot ask. The other parts of {id} "
                    "share its points."
                    for part in self.problems[id].outline.parts
                    if part not in asked and id.casefold() in self._described["parts"]
                ]
        return notes

    @property
    def is_as_described(self) -> bool:
        """Whether course.toml still lists the questions and parts that were issued."""
        return self._described == described(self.settings)

    def notes(self) -> list[str]:
        """Notes for staff on the edits made since the exam was issued, and whether each applies to it."""
        notes = []
        if not self.is_as_described:
            notes.append(f"course.toml now lists other questions for {self.name}. It keeps those issued.")
        for id, frozen in self.problems.items():
            if frozen.outdated:
                notes.append(
                    f"Problem {id} has changed since {self.name} was issued, so the exam uses its own copy. "
                    f"To mend a key or check, edit exams/{self.name}/{PROBLEMS}/{id}/. If nobody has sat it, "
                    f"`uat exam build {self.name} --redraw` takes the changes."
                )
            if frozen.mended_keys:
                notes.append(
                    f"{self.name} now has the mended key of {', '.join(frozen.mended_keys)}. Marks follow "
                    "it at the next `uat exam mark` or `uat grade`, and keys/ at the next build."
                )
        return notes

    def rewording_notes(self) -> list[str]:
        """An upgrade's new wording matters only to someone who is about to print the exam."""
        if not (ids := [id for id, frozen in self.problems.items() if frozen.reworded]):
            return []
        return [
            f"uatkit has revised {', '.join(ids)} since {self.name} was issued, and the exam keeps its own "
            f"copies. If nobody has sat it, `uat exam build {self.name} --redraw` takes the changes."
        ]

    def keep_only(self, copies: Sequence[Copy], *folders: str) -> None:
        """Remove the files of all other copies. They stay issued, and a build can write them again."""
        labels = {copy.label for copy in copies}
        for folder in folders:
            for path in (self.folder / folder).iterdir():
                if path.suffix in (".pdf", ".ipynb") and path.stem not in labels:
                    path.unlink()

    def handout(self, copy: Copy, medium: Medium) -> Handout:
        problems = [self.problem(question.problem, question.points, medium) for question in copy.questions]
        pools = {question.problem: [question.variant] for question in copy.questions}
        rows = {question.problem: question.row for question in copy.questions}
        owner, cells = copy.student or copy.code, []
        if medium == "notebook":
            require_distinct_names(problems)
            cells = by_question(notebook_cells(self.title, problems, pools, owner), rows)
            cells[0] = replace(cells[0], source=cells[0].source.replace("\n\n", f"\n\n{self._rules()}", 1))
        return Handout(self.name, self.title, problems, pools, cells, owner, rows)

    def _rules(self) -> str:
        time = f"You have {self.settings.minutes} minutes." if self.settings.minutes else ""
        return "".join(f"{text}\n\n" for text in (time, self.settings.instructions) if text)

    def copy(self, code: str) -> Copy:
        for copy in self.copies:
            if copy.code == code:
                return copy
        raise UatError(f"{self.record.path} no longer holds the copy {code}. Restore it from a backup.")

    def draw(self, students: Sequence[str], anonymous: int = 0) -> list[Copy]:
        """The copies of these students, then that many without a name. `register` stores any new ones."""
        if len(students) + anonymous > MOST_COPIES:
            raise UatError(f"An exam can have at most {MOST_COPIES} copies.")
        owned = {plain_id(copy.student): copy for copy in self.copies if copy.student}
        spare = [copy for copy in self.copies if not copy.student]
        problems = {id: frozen.problem for id, frozen in self.problems.items()}
        drawer = Drawer(self.groups, problems, {copy.code: copy.questions for copy in self.copies})
        seed = self.course.seed("exam", self.name, str(self.redraws))

        def new_copy(student: str, label: str) -> Copy:
            # With a seed of its own, a copy seldom depends on who else is in the class.
            questions = drawer.draw(f"{seed}/{label}", self.settings.shuffle, self.code_of)
            return Copy(self.code_of(questions), student, questions)

        for student in students:
            if plain_id(student) not in owned:
                owned[plain_id(student)] = new_copy(student, f"student {plain_id(student)}")
        spare += [new_copy("", f"copy {number}") for number in range(len(spare), anonymous)]
        self.copies = [*owned.values(), *spare]
        return [owned[id] for id in dict.fromkeys(map(plain_id, students))] + spare[:anonymous]

    def register(self) -> None:
        """Store the copies, and give the gradebook a row for each question."""
        self.save()
        with Gradebook(self.course, create=True) as gradebook:
            cells = [total_cell(row, points) for row, points in self.rows.items()]
            rows = Handout(self.name, self.title, [], {}, cells)
            gradebook.register(rows, source_notebook(rows))

    def save(self) -> None:
        """Store the copies, and the exam's own version of each problem."""
        for frozen in self.problems.values():
            frozen.save()
        copies = [(copy.code, copy.student, _as_json(copy.questions)) for copy in self.copies]
        self.record.write(
            {
                "redraws": self.redraws,
                "described": self._described,
                "groups": list(map(asdict, self.groups)),
                "problems": {id: asdict(frozen.outline) for id, frozen in self.problems.items()},
                "old_codes": self._old_codes,
                "copies": copies,
            }
        )

    def save_mends(self) -> None:
        """Store any mended key or check, so that the marks that it gives outlast later edits."""
        if all(frozen.is_saved for frozen in self.problems.values()):
            self.record.update_spare()  # staff may have edited the exam's own copies
        else:
            self.save()

    def code_of(self, questions: list[Question]) -> str:
        """A digest of a copy's questions, numbers and order, so no other copy can take over its code."""
        outlines = [self.problems[question.problem].outline for question in questions]
        contents = [_as_json(questions), [(each.parts, each.blanks, each.wording) for each in outlines]]
        number, code = int(self.course.seed("code", self.name, json.dumps(contents)), 16), ""
        for place in range(6):
            alphabet = CODE_DIGITS if place == 2 else CODE_LETTERS
            number, index = divmod(number, len(alphabet))
            code += alphabet[index]
        return code

    def _load(self, stored: dict[str, Any]) -> None:
        self.course.seed()
        is_old = stored["format"] == 1
        if is_old:
            stored = from_format_1(self.course, self.name, stored)
        self._described, self._old_codes = stored["described"], stored["old_codes"]
        self.groups = [Group(**group) for group in stored["groups"]]
        for code, student, rows in stored["copies"]:
            questions = [Question(row, id, points, Variant(**numbers)) for row, id, points, numbers in rows]
            self.copies.append(Copy(code, student, questions))
        asked, quiz = [each for copy in self.copies for each in copy.questions], self.record.quiz_pools()
        for id, outline in stored["problems"].items():
            issued = [each.variant for each in asked if each.problem == id] + quiz.get(id, [])
            path = self.folder / PROBLEMS / id
            self.problems[id] = FrozenProblem.load(Outline(**outline), path, self.course.bank, issued)
        for copy in self.copies:
            if copy.code not in self._old_codes and copy.code != self.code_of(copy.questions):
                raise UatError(
                    f"{self.record.path} does not hold the questions that were issued as copy {copy.code}. "
                    "It has been edited, or the course's secret was replaced. Restore both from a backup."
                )
        if is_old:
            self.save()


def _as_json(questions: list[Question]) -> list[tuple[str, str, float, dict[str, Any]]]:
    return [(each.row, each.problem, float(each.points), vars(each.variant)) for each in questions]
