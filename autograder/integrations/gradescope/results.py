"""A result as Gradescope's results.json. Every entry says when students see it, since the default is at once.

No entry is `hidden`: Gradescope would then never show the student their total.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.bank.handout import Handout
from autograder.bank.problem import Part, Problem
from autograder.bank.questions import numbers_text, question_text, staff_text
from autograder.bank.results import Result
from autograder.bank.rubric import rubric_text
from autograder.bank.variant import Variant
from autograder.integrations.gradescope.bundle import NO_GRADE
from autograder.render.lines import NO_ANSWERS, Explainer

Json = dict[str, Any]

NOT_A_SCORE = f"The {NO_GRADE} is not a score: it marks work that has no grade yet."


@dataclass(frozen=True)
class Outcome:
    results: Json
    for_staff: str  # printed, since Gradescope shows the autograder's output to staff alone


def ungraded(cause: str, for_staff: Sequence[str] = ()) -> Outcome:
    """For work that could not be marked at all. The student is told at once."""
    text = f"NOT GRADED. {cause} {NOT_A_SCORE}"
    tests = [_test("NOT GRADED", text, "visible", status="failed")]
    return Outcome(_results(NO_GRADE, text, "visible", tests), _staff_text(for_staff))


def outcome_of(handout: Handout, result: Result, show: str) -> Outcome:
    if result.state == "unreadable":
        return ungraded(f"{' '.join(result.flags)} Hand in the saved .ipynb file again.")
    if result.state == "error":
        return ungraded(
            "The autograder failed, through no fault of yours. Tell your course staff.", result.flags
        )
    # Until marks are shown, held work looks like any other: being held says something about the marks.
    receipt = "Your notebook was read."
    is_foreign = bool(result.other_id) and (result.state == "held" or not result.hub_id_trusted)
    if is_foreign:
        receipt += f" It uses the id '{result.other_id}', which is not yours. Mend that and hand it in again."
    if result.has_no_answers:
        receipt += f" {NO_ANSWERS}"
    status = "failed" if is_foreign or result.has_no_answers else "passed"
    tests = [_test("Submission", receipt, "visible", status=status)]
    parts, guides = list(_part_tests(handout, result, show)), list(_marking_guides(handout, result))
    undecided = [part.id for part in result.parts if part.score is None and not part.essay]
    if result.state != "held" and not undecided:
        notes = list(result.flags)
        if result.hub_id_trusted:  # an autograder cannot see whether a classmate used the same one
            notes.append(f"It was marked on the numbers for the JupyterHub login '{result.other_id}'.")
        return Outcome(_results(result.score, "", show, tests + parts), _staff_text(notes, guides))
    text = f"A person has to look at this submission first. {NOT_A_SCORE}"
    tests.append(_test("NOT GRADED: held for course staff", text, show, status="failed"))
    notes = [*result.flags, *(f"{row} could not be decided." for row in undecided)]
    notes.append(f"On the numbers for {result.numbers_for}, the decided parts earn {result.score:g}.")
    return Outcome(_results(NO_GRADE, "", show, tests), _staff_text(notes, [*map(_as_text, parts), *guides]))


def _results(score: float, text: str, visibility: str, tests: list[Json]) -> Json:
    plain = {"output": text, "output_format": "text"}
    return {"score": score, **plain, "visibility": visibility, "stdout_visibility": "hidden", "tests": tests}


def _test(name: str, text: str, visibility: str, **more: object) -> Json:
    plain = {"name_format": "text", "output_format": "text"}
    return {"name": name, "output": text, **plain, "visibility": visibility, **more}


def _staff_text(notes: Sequence[str], sections: Sequence[str] = ()) -> str:
    first = ["\n".join(["Notes for staff", *notes])] if notes else []
    return "\n\n".join(f"== {section}" for section in (*first, *sections))


def _as_text(test: Json) -> str:
    score = f" ({test['score']:g} of {test['max_score']:g})" if "score" in test else ""
    return f"{test['name']}{score}\n{test['output']}"


def _asked(handout: Handout, result: Result) -> list[tuple[Problem, Part, Variant]]:
    variants = handout.variants(result.numbers_for)
    return [(problem, part, variants[problem.id]) for problem in handout.problems for part in problem.parts]


def _part_tests(handout: Handout, result: Result, visibility: str) -> Iterator[Json]:
    marked = {part.id: part for part in result.parts}
    explainer = Explainer(handout, result)
    for problem, part, variant in _asked(handout, result):
        if part.is_essay:
            continue
        name, found = f"{problem.number_of(part)} {part.title}", marked[problem.row_of(part)]
        prompts = question_text(problem, part, variant).prompts
        text = "\n".join(line.as_text() for line in explainer.lines(problem, part, prompts))
        if found.score is None:
            yield _test(name, text, visibility, status="failed")
        else:
            scores = {"score": found.score, "max_score": part.points}
            status = "passed" if all(verdict.score for verdict in found.verdicts) else "failed"
            yield _test(name, text, visibility, **scores, status=status, tags=[problem.id])


def _marking_guides(handout: Handout, result: Result) -> Iterator[str]:
    for problem, part, variant in _asked(handout, result):
        if part.is_essay:
            rubric = rubric_text(problem, part, variant)
            model = staff_text(problem, f"worked {part.name}", variant)
            yield (
                f"{problem.number_of(part)} {part.title}: mark by hand, out of {part.points:g}\n"
                f"{numbers_text(problem, variant)}\n\nRubric:\n{rubric}\n\nModel answer:\n{model}"
            )
