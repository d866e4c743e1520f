"""What an exam is to ask: from course.toml when it is first issued, or from a record of format 1."""

from dataclasses import asdict
from typing import Any

from autograder.bank.drawing import require_same_options
from autograder.bank.folder import load_problem
from autograder.bank.problem import Problem
from autograder.bank.variant import Variant
from autograder.course.folder import Course, spelled
from autograder.course.settings import ExamSettings
from autograder.errors import UatError
from autograder.exams.frozen import Outline
from autograder.exams.questions import Group
from autograder.exams.record import PROBLEMS


def planned_groups(course: Course, name: str) -> list[Group]:
    groups, seen = [], []
    for place, question in enumerate(course.settings.exams[name].questions):
        where, ids = f"Question {place + 1} of the exam {name}", []
        with course.setting(name, "questions", place):
            if bool(question.problem) == bool(question.of):
                raise UatError(f'{where} needs either problem = "A", or pick = 1 with of = ["B", "C"].')
        for at, typed in enumerate(question.of or [question.problem]):
            with course.setting(name, "questions", place, "of" if question.of else "problem", at):
                if (id := course.problem_id(typed)) in seen:
                    raise UatError(f"{where} lists {id}, which the exam already has. Keep one.")
            ids.append(id)
            seen.append(id)
        with course.setting(name, "questions", place, "pick"):
            if question.pick > len(ids):
                raise UatError(
                    f"{where} picks {question.pick} of only {len(ids)}. Lower `pick` or add problems."
                )
        groups.append(Group(ids, question.pick, question.points))
    return groups


def planned_problems(course: Course, name: str, groups: list[Group]) -> dict[str, Problem]:
    """The exam's problems, with the parts that course.toml gives them."""
    parts, ids = course.settings.exams[name].parts, [id for group in groups for id in group.problems]
    problems = {id: course.problem(id, parts, {}, name) for id in ids}
    for typed in parts:
        with course.setting(name, "parts", typed):
            spelled(typed, ids, f"The exam {name} has no problem")
    listed = set(map(str.casefold, parts))
    return {id: each if id.casefold() in listed else _without_essays(each) for id, each in problems.items()}


def described(settings: ExamSettings) -> dict[str, Any]:
    """course.toml's questions and parts, in a form that compares equal however they are spelled."""
    return {
        "questions": [
            [[id.casefold() for id in question.of or [question.problem]], question.pick, question.points]
            for question in settings.questions
        ],
        "parts": {
            id.casefold(): sorted(set(map(str.casefold, parts))) for id, parts in settings.parts.items()
        },
    } | ({"exam_parts": True} if settings.exam_parts else {})


def from_format_1(course: Course, name: str, stored: dict[str, Any]) -> dict[str, Any]:
    """The record in today's format. Format 1 kept no copy of the problems, so they are taken as found."""
    groups, parts = stored["plan"]["groups"], stored["plan"]["parts"]
    issued = {id: Variant(**numbers) for *_, rows in stored["copies"] for _, id, _, numbers in rows}
    outlines = {}
    for id, names in parts.items():
        path = course.root / "exams" / name / PROBLEMS / id
        try:
            problem = (load_problem(path) if path.is_dir() else course.bank[id]).only(dict.fromkeys(names))
            if [part.name for part in problem.parts] != names:
                raise UatError(f"Its parts were in the order {', '.join(names)}.")
            if id in issued:
                require_same_options(problem, issued[id])
        except UatError as error:
            raise UatError(
                f"{name} was issued before exams kept copies of their problems, and {id} has changed since. "
                f"Put its folder, as it was then, at {path}.\n{error}"
            ) from error
        outlines[id] = asdict(Outline.of(_without_essays(problem)))
    listed = described(course.settings.exams[name])["parts"]
    questions = [
        [[id.casefold() for id in each["problems"]], each["pick"], each["points"]] for each in groups
    ]
    issued_parts = {id.casefold(): sorted(map(str.casefold, names)) for id, names in parts.items()}
    return stored | {
        "described": {"questions": questions, "parts": {id: issued_parts.get(id) for id in listed}},
        "groups": groups,
        "problems": outlines,
        "old_codes": [code for code, *_ in stored["copies"]],
    }


def _without_essays(problem: Problem) -> Problem:
    """An exam has a homework's essays only if it lists them."""
    kept = {part.name for part in problem.folder.module.problem.exam_parts}
    return problem.only({part.name: None for part in problem.parts if not part.is_essay or part.name in kept})
