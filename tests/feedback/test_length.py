"""A student with one slip reads under six phone screens, whichever part it is in."""

import tomllib
from itertools import islice

import pytest
from browsers import PHONE, overflow
from kit import ROOT

from autograder.bank.drawing import variants
from autograder.bank.finding import Bank
from autograder.bank.handout import Cell, Handout
from autograder.bank.marker import BlankVerdict, Counterexample
from autograder.bank.results import PartResult, Result, Work
from autograder.gradebook.marks import Mark, Marks
from autograder.render.feedback import feedback_page
from autograder.render.notebook import right_answers

ASSIGNMENTS = tomllib.loads((ROOT / "course.toml").read_text())["assignments"]


def handout_of(name):
    problems = [Bank()[id] for id in ASSIGNMENTS[name]["problems"]]
    pools = {problem.id: list(islice(variants(problem, "length"), 1)) for problem in problems}
    cells = [
        Cell(problem.row_of(part), "code", "answer", "", problem.id, part.name)
        for problem in problems
        for part in problem.parts
    ]
    return Handout(name, ASSIGNMENTS[name]["title"], problems, pools, cells)


def verdicts_of(problem, part, is_wrong, broken):
    """A function fails every check, each on a call of its own, if it is `broken` or calls one that is."""
    hints = list(problem.mistakes)[:1]
    outcome = "wrong" if is_wrong else "right"
    verdicts = [BlankVerdict(box.name, box.points, "right") for box in part.boxes]
    if verdicts:
        verdicts[0] = BlankVerdict(verdicts[0].blank, verdicts[0].points, outcome, given="1", mistakes=hints)
    for code in part.code_blanks:
        uses = list(problem.folder.called_by(code.name, code.solutions.reference))
        for check in problem.folder.checks_of(code.name):
            verdict = BlankVerdict(code.name, check.points, "right", check.line)
            if is_wrong or broken.intersection(uses):
                verdict.outcome, verdict.reason, verdict.uses = "wrong", "It is not right. " * 6, uses
                verdict.counterexample = Counterexample(f"{check.test}({[0.125] * 10})", str([0.25] * 10))
            verdicts.append(verdict)
    return verdicts


def page_with_slips(handout, numbers):
    result = Result("graded", numbers_for="ann")
    for problem in handout.problems:
        written = right_answers(problem, handout.pools[problem.id][0])
        slipped = [part for part in problem.parts if problem.number_of(part) in numbers]
        broken = {code.name for part in slipped for code in part.code_blanks}
        for part in problem.parts:
            source = "\n".join(written[blank.name] for blank in part.blanks)
            verdicts = verdicts_of(problem, part, part in slipped, broken)
            result.parts.append(PartResult.of(problem, part, verdicts, [] if part in slipped else [source]))
            result.work.append(Work(problem.row_of(part), "prose" if part.is_essay else "code", source))
    marks = Marks({part.id: Mark(part.score, points=part.points) for part in result.parts})
    return feedback_page(handout, "ann", result, marks)


@pytest.mark.parametrize("name", ASSIGNMENTS)
def test_one_slip_takes_under_six_screens(page, name):
    """Problems do not affect each other, so one page tries the nth part of every problem."""
    handout = handout_of(name)
    page.set_viewport_size(PHONE)
    for place in range(1, max(len(problem.parts) for problem in handout.problems) + 1):
        numbers = [f"{problem.id}.{place}" for problem in handout.problems if place <= len(problem.parts)]
        page.set_content(page_with_slips(handout, numbers))
        whole, blocks = page.evaluate(
            """() => [document.documentElement.scrollHeight,
                [...document.querySelectorAll(".lost")].map(each => [each.id, each.offsetHeight])]"""
        )
        assert set(numbers) <= {id for id, _ in blocks}
        for number in numbers:
            others = sum(height for id, height in blocks if id.split(".")[0] != number.split(".")[0])
            assert whole - others < 6 * PHONE["height"], number
        assert overflow(page) == 0
