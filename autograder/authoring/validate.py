"""`uat check`: does a problem draw well, and does it mark right and wrong answers as it should?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from textwrap import indent

from autograder.bank.drawing import draw_pool, identity
from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.questions import staff_text
from autograder.bank.results import Result
from autograder.bank.variant import Variant
from autograder.errors import UatError
from autograder.grading.jobs import GradingSpec, Job
from autograder.grading.notebook.submission import Submission
from autograder.grading.workers.pool import grade_all
from autograder.render.cells import notebook_cells, personal_text
from autograder.render.figures import figure
from autograder.render.markup import to_html
from autograder.render.notebook import Json, answered, notebook_text, plain_cell, right_answers

FEWEST_SOLUTIONS = 3
SOLUTION = "the solution"


@dataclass
class Findings:
    problem: str
    variants: int = 0
    draws: int = 0
    notebooks: int = 0
    mistakes_named: set[str] = field(default_factory=set)
    fewest_solutions: int | None = None
    faults: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Trial:
    """A notebook, and what it should score."""

    description: str
    written: dict[str, str]
    mistakes: dict[str, str] = field(default_factory=dict)  # by blank


def check_problem(problem: Problem, draws: int, jobs: int, seed: str = "check") -> Findings:
    findings = Findings(problem.id)
    pool = draw_pool(problem, seed, problem.min_variants)
    findings.variants = len(pool)
    if len(pool) < problem.min_variants:
        findings.faults.append(
            f"only {len(pool)} distinct variants, not {problem.min_variants}: widen draw()"
        )
    for index, variant in enumerate(pool):
        _check_text(problem, variant, typeset=index < draws)
    cells = notebook_cells(problem.title, [problem], {problem.id: pool[:draws]})
    handout = Handout("check", problem.title, [problem], {problem.id: pool[:draws]}, cells)
    spec = GradingSpec.of(handout, seed)
    findings.draws = len(students := _one_student_each(handout))

    def tasks() -> Iterator[tuple[tuple[Trial, Variant], GradingSpec, Job]]:
        for student in students:
            variant = handout.variants(student)[problem.id]
            for trial in _trials(problem, variant):
                notebook = answered(handout, student, trial.written)
                if trial.description == SOLUTION:
                    notebook["cells"] += _self_check_copies(handout)
                yield (
                    (trial, variant),
                    spec,
                    Job(student, Submission({"check.ipynb": notebook_text(notebook).encode()})),
                )

    for (trial, variant), result in grade_all(tasks(), jobs):
        findings.notebooks += 1
        for fault in _faults(problem, trial, result):
            findings.faults.append(f"{trial.description}: {fault}\n    on the draw {identity(variant)}")
        findings.mistakes_named |= set(trial.mistakes.values())
    for name in problem.mistakes.keys() - findings.mistakes_named:
        findings.advice.append(f"the mistake '{name}' applied to none of these draws: try more with --draws")
    counts = {
        code.name: 1 + len(problem.folder.solutions[code.name].also_right) for code in problem.code_blanks
    }
    findings.fewest_solutions = min(counts.values(), default=None)
    for name in (name for name, count in counts.items() if count < FEWEST_SOLUTIONS):
        findings.advice.append(f"add '# %% {name}: also right' cells, to show that other right answers pass")
    return findings


def _check_text(problem: Problem, variant: Variant, typeset: bool) -> None:
    try:
        texts = list(personal_text(problem, variant).values())
        if typeset:
            figure(problem, variant)
        for section in problem.folder.sections:
            if section.startswith(("worked ", "rubric ")) and typeset:
                texts.append(staff_text(problem, section, variant))
    except Exception as error:
        raise UatError(
            f"The text of problem {problem.id} fails on the draw {identity(variant)}. "
            f"{type(error).__name__}: {error}"
        ) from error
    if typeset:
        texts += [f"{mistake.title} {mistake.hint}" for mistake in problem.mistakes.values()]
        for text in texts:
            if broken := re.search(
                r'<code class="latex">(.*?)</code>|<mi>(\\\w+)</mi>', to_html(text), re.DOTALL
            ):
                raise UatError(
                    f"Problem {problem.id} has LaTeX that cannot be typeset: {broken[1] or broken[2]}"
                )


def _one_student_each(handout: Handout) -> list[str]:
    ((id, pool),) = handout.pools.items()
    students: dict[int, str] = {}
    number = 0
    while len(students) < len(pool):
        students.setdefault(handout.indexes(f"s{number}")[id], f"s{number}")
        number += 1
    return list(students.values())


def _self_check_copies(handout: Handout) -> list[Json]:
    """Grading skips self-checks, so they go in again as cells of the student's own."""
    sources = [f"if True:\n{indent(cell.source, '    ')}" for cell in handout.cells if cell.role == "check"]
    return [plain_cell(f"copy-{number}", "code", source) for number, source in enumerate(sources)]


def _trials(problem: Problem, variant: Variant) -> Iterator[Trial]:
    right = right_answers(problem, variant)
    yield Trial(SOLUTION, right)
    yield Trial("a blank notebook", {})
    for blank in problem.short_blanks:
        for mistake, value in blank.wrong_answers(variant).items():
            written = {blank.name: blank.as_code(value)}
            yield Trial(f"the mistake '{mistake}' in {blank.name}", written, {blank.name: mistake})
    for code in problem.code_blanks:
        solutions = problem.folder.solutions[code.name]
        for number, source in enumerate(solutions.also_right, 1):
            yield Trial(
                f"'also right' number {number} of {code.name}",
                {code.name: source} | problem.folder.called_by(code.name, source),
            )
        for mistake, source in solutions.mistakes:
            written = {code.name: source} | problem.folder.called_by(code.name, source)
            yield Trial(f"the mistake '{mistake}' in {code.name}", written, {code.name: mistake})


def _faults(problem: Problem, trial: Trial, result: Result) -> Iterator[str]:
    if result.state != "graded":
        yield " ".join(result.flags)
        return
    owners = {box.name: blank.name for blank in problem.blanks for box in blank.boxes}
    verdicts = [
        replace(verdict, blank=owners.get(verdict.blank, verdict.blank))
        for part in result.parts
        for verdict in part.verdicts
    ]
    for verdict in verdicts:
        if verdict.blank not in trial.written:
            if verdict.outcome != "blank" and not trial.written:
                yield f"{verdict.blank} is marked {verdict.outcome}, not blank"
        elif verdict.outcome == "undecided" or (
            verdict.blank not in trial.mistakes and verdict.outcome != "right"
        ):
            yield f"{verdict.blank} is marked {verdict.outcome}. {verdict.line} {verdict.reason}"
    for blank, mistake in trial.mistakes.items():
        own = [verdict for verdict in verdicts if verdict.blank == blank]
        if all(verdict.score == verdict.points for verdict in own):
            yield "it earns full marks"
        elif not any(mistake in verdict.mistakes for verdict in own):
            yield f"it loses marks but is not named. {' '.join(verdict.reason for verdict in own)}"
    if trial.description == SOLUTION:
        for piece in result.work:
            if failed := [each.text for each in piece.outputs if each.kind == "error" or "✗" in each.text]:
                yield f"a cell fails: {failed[0]}"
            elif piece.kind == "picture" and not any(output.kind != "text" for output in piece.outputs):
                yield f"{piece.at} draws nothing"
