"""An exam's copies. Each is drawn once and stored in exams/NAME/issued.json, so none ever moves."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from itertools import pairwise
from random import Random
from typing import Any

from autograder.bank.blanks.base import Medium
from autograder.bank.drawing import identity, variants
from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.reading import plain_id
from autograder.bank.variant import Variant
from autograder.course.folder import Course, require_distinct_names, spelled
from autograder.errors import UatError
from autograder.exams.frozen import FrozenProblem, Outline
from autograder.exams.planning import described, from_format_1, planned_problems
from autograder.exams.record import PROBLEMS, ExamRecord
from autograder.files.writing import is_usable_id
from autograder.gradebook.database import Gradebook
from autograder.render.cells import by_question, notebook_cells, total_cell
from autograder.render.notebook import source_notebook

MOST_COPIES = 10_000
MOST_TRIES = 100  # at a copy that is unlike the others
CODE_LETTERS = "ACDEFHJKLMNPRTUVWXY"  # none looks like another, or like a digit
CODE_DIGITS = "3479"


@dataclass(frozen=True)
class Group:
    """`pick` of these problems, each worth `points`."""

    problems: list[str]
    pick: int
    points: float


@dataclass(frozen=True)
class Question:
    row: str  # in the gradebook; with `shuffle`, not its place on the paper
    problem: str
    points: float
    variant: Variant


@dataclass(frozen=True, eq=False)
class Copy:
    code: str
    student: str  # empty for a copy that anyone may be handed
    questions: list[Question]

    @property
    def label(self) -> str:
        """What its files are called."""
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
        if stored and not redraw:
            self._load(stored)
            return
        if not redraw:
            self.record.require_never_issued()
        self.groups = list(self._groups())
        ids = [id for group in self.groups for id in group.problems]
        for id, problem in planned_problems(course, name, ids).items():
            self.problems[id] = FrozenProblem.new(problem, self.folder / PROBLEMS / id)

    @property
    def rows(self) -> dict[str, float]:
        points = [group.points for group in self.groups for _ in range(group.pick)]
        return {f"Q{number}": each for number, each in enumerate(points, 1)}

    def problem(self, id: str, points: float, medium: Medium) -> Problem:
        """The problem's parts that suit the medium, scaled to be worth `points` together."""
        return for_exam(self.problems[id].problem, points, medium)

    def require_parts(self, medium: Medium) -> list[str]:
        """Find a problem that does not suit the medium before any copy is frozen with it.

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
        """For staff: the edits since it was issued that reach the exam, and those that do not."""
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

    def keep_only(self, copies: Sequence[Copy], *folders: str) -> None:
        """Remove the files of other copies. They stay issued, and another build brings them back."""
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

    def issue(self, students: Sequence[str] = (), anonymous: int = 0) -> list[Copy]:
        """The copies of these students, then that many without a name. Missing ones are drawn and stored."""
        copies = self.draw(students, anonymous)
        self.register()
        return copies

    def draw(self, students: Sequence[str], anonymous: int) -> list[Copy]:
        """As `issue`, but nothing is stored yet."""
        if len(students) + anonymous > MOST_COPIES:
            raise UatError(f"An exam can have at most {MOST_COPIES} copies.")
        owned = {plain_id(copy.student): copy for copy in self.copies if copy.student}
        spare = [copy for copy in self.copies if not copy.student]
        drawer = _Drawer(self)
        for student in students:
            if plain_id(student) not in owned:
                owned[plain_id(student)] = drawer.draw(student, f"student {plain_id(student)}")
        spare += [drawer.draw("", f"copy {number}") for number in range(len(spare), anonymous)]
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
        """Freeze the exam as it now stands."""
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
        """A mended key or check that has given marks is the exam's from then on."""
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

    def _groups(self) -> Iterator[Group]:
        seen: list[str] = []
        for number, question in enumerate(self.settings.questions, 1):
            where = f"Question {number} of the exam {self.name}"
            if bool(question.problem) == bool(question.of):
                raise UatError(f'{where} needs either problem = "A", or pick = 1 with of = ["B", "C"].')
            ids = [
                spelled(id, list(self.course.bank.paths), "There is no problem")
                for id in question.of or [question.problem]
            ]
            if question.pick > len(ids):
                raise UatError(
                    f"{where} picks {question.pick} of only {len(ids)}. Lower `pick` or add problems."
                )
            seen += ids
            if twice := [id for id in ids if seen.count(id) > 1]:
                raise UatError(f"{where} lists {twice[0]}, which the exam already has. Keep one.")
            yield Group(ids, question.pick, question.points)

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


class _Drawer:
    """Draws copies that differ from each other, and share a problem's numbers only once those run out."""

    def __init__(self, exam: Exam) -> None:
        self.exam = exam
        self.codes = {copy.code for copy in exam.copies}
        self.papers = {_contents(copy.questions) for copy in exam.copies}
        self.used: dict[str, dict[str, Variant]] = {id: {} for id in exam.problems}
        for question in (question for copy in exam.copies for question in copy.questions):
            self.used[question.problem][identity(question.variant)] = question.variant
        self.run_out: set[str] = set()
        self.seed = exam.course.seed("exam", exam.name, str(exam.redraws))

    def draw(self, student: str, label: str) -> Copy:
        """Each copy has a seed of its own, so it seldom depends on who else is in the class."""
        exam, rng = self.exam, Random(f"{self.seed}/{label}")
        for _ in range(MOST_TRIES):
            ids = [
                id
                for group in exam.groups
                for id in sorted(rng.sample(group.problems, group.pick), key=group.problems.index)
            ]
            rows = zip(exam.rows.items(), ids, strict=True)
            questions = [Question(row, id, points, self._variant(id, rng)) for (row, points), id in rows]
            if exam.settings.shuffle:
                rng.shuffle(questions)
            code = exam.code_of(questions)
            if _contents(questions) not in self.papers and code not in self.codes:
                self.papers.add(_contents(questions))
                self.codes.add(code)
                return Copy(code, student, questions)
        raise UatError(f"{exam.name} has run out of different copies. Add a problem, or widen one's draw().")

    def _variant(self, id: str, rng: Random) -> Variant:
        used = self.used[id]
        if id not in self.run_out:
            for variant in variants(self.exam.problems[id].problem, str(rng.getrandbits(256)), "exam"):
                if identity(variant) not in used:
                    used[identity(variant)] = variant
                    return variant
            self.run_out.add(id)
        return rng.choice(list(used.values()))


def _as_json(questions: list[Question]) -> list[tuple[str, str, float, dict[str, Any]]]:
    return [(each.row, each.problem, float(each.points), vars(each.variant)) for each in questions]


def _contents(questions: list[Question]) -> frozenset[tuple[str, str]]:
    return frozenset((question.problem, identity(question.variant)) for question in questions)


@lru_cache(maxsize=200)
def for_exam(problem: Problem, points: float, medium: Medium) -> Problem:
    """Paper takes numbers and choices, and a notebook takes code as well."""
    parts = [part for part in problem.parts if part.suits_paper or medium == "notebook"]
    if not parts:
        raise UatError(
            f"Problem {problem.id} has no part that suits a {medium} exam. Choose another problem."
        )
    return problem.only(
        dict(
            zip([part.name for part in parts], _shares([part.points for part in parts], points), strict=True)
        )
    )


def _shares(weights: list[float], total: float) -> list[float]:
    """The total in proportion to the weights, in halves of a point where that leaves each a fair share."""
    exact = [total * weight / sum(weights) for weight in weights]
    unit = 0.5 if min(exact) >= 0.5 and total % 0.5 == 0 else 0.01
    edges = [round(sum(exact[:index]) / unit + 1e-9) * unit for index in range(len(exact))] + [total]
    return [round(after - before, 6) for before, after in pairwise(edges)]
