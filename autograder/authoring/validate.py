"""`uat check`: does a problem draw well, and does it mark right and wrong answers as it should?"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from textwrap import indent

from autograder.assignments.working_ahead import Call, working_ahead
from autograder.authoring.generators import check_generators
from autograder.authoring.guessing import guessing_advice
from autograder.bank.drawing import draw_pool, identity
from autograder.bank.faults import rendering
from autograder.bank.finding import Bank
from autograder.bank.handout import Handout
from autograder.bank.problem import Problem
from autograder.bank.public import public_sources
from autograder.bank.questions import staff_text
from autograder.bank.results import Result
from autograder.bank.variant import Variant
from autograder.errors import UatError, nearest
from autograder.grading.jobs import Confinement, GradingSpec, Job, NoSandbox
from autograder.grading.notebook.submission import Submission
from autograder.grading.workers.pool import grade_all
from autograder.render.cells import notebook_cells, personal_text
from autograder.render.figures import figure
from autograder.render.markup import to_html
from autograder.render.notebook import Json, answered, notebook_text, plain_cell, right_answers
from autograder.unpack import unpack

FEWEST_SOLUTIONS = 3
GUESSING_SAMPLE = 200
SECONDS_PER_PROBLEM = 5
SOLUTION = "the solution"
WHERE_TO_LOOK = "Look at its lesson, self-checks and pictures in text.md."
BROKEN_LATEX = re.compile(r'<code class="latex">(.*?)</code>', re.DOTALL)
LEFT_OUT: dict[Confinement, str] = {
    "landlock": "",
    "none": "The sandbox does not start here, so your code ran without it. Not tested: that it needs no "
    "file, network or process that the sandbox forbids. Run `uat check` again where you grade.",
}
LEFT_OUT_IN_PROCESS = (
    "This system cannot run the grader, so your code ran inside this command. Not tested: the limits on time "
    "and memory, and that it needs no file, network or process that the sandbox forbids. Run `uat check` "
    "again where you grade."
)


@dataclass
class Findings:
    variants: int = 0
    draws: int = 0
    notebooks: int = 0
    mistakes_named: set[str] = field(default_factory=set)
    fewest_solutions: int | None = None
    faults: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    left_out: str = ""  # what could not be tested on this machine

    @property
    def summary(self) -> str:
        named = len(self.mistakes_named)
        mistakes = "mistake loses marks and is" if named == 1 else "mistakes lose marks and are"
        solutions = ""
        if self.fewest_solutions:
            solutions = f", and each code task passes {self.fewest_solutions} or more right solutions"
        return (
            f"{self.variants} distinct variants. On {self.draws} draw{'' if self.draws == 1 else 's'} "
            f"({self.notebooks} notebooks): the solution gets full marks, a blank gets 0, "
            f"{named} {mistakes} named{solutions}."
        )


@dataclass(frozen=True)
class Trial:
    """A student's answers, and the mistakes that they should be found to make."""

    student: str
    description: str
    written: dict[str, str]
    mistakes: dict[str, str] = field(default_factory=dict)  # by blank
    function: str = ""  # the one that is tried, if the trial is about one


def problems_with(bank: Bank, ids: Sequence[str], functions: Sequence[str]) -> list[str]:
    """Those of the problems that ask for one of the functions, or all of them if no function is named."""
    if not functions:
        return list(ids)
    asked = {id: [code.name for code in bank[id].code_blanks] for id in ids}
    known = [name for names in asked.values() for name in names]
    for name in functions:
        if name not in known:
            raise UatError(f"None of these problems asks for a function '{name}'. {nearest(name, known)}")
    return [id for id, names in asked.items() if set(names) & set(functions)]


def check_problems(own: Path, ids: Sequence[str], draws: int, jobs: int, seed: str) -> Iterator[Findings]:
    """The findings of each problem, in order. `own` is a course's problems/ folder.

    Problems are checked side by side, since much of a check runs on one core.
    """
    jobs_each = max(1, jobs // len(ids))
    calls = [Call(_check_problem, (own, id, draws, jobs_each, seed), SECONDS_PER_PROBLEM) for id in ids]
    with working_ahead(calls, jobs) as results:
        yield from map(results.of, calls)


def _check_problem(own: Path, id: str, draws: int, jobs: int, seed: str) -> Findings:
    try:
        with rendering(f"problem {id}", WHERE_TO_LOOK):
            return _findings(Bank(own)[id].with_exam_parts(), draws, jobs, seed)
    except UatError as error:
        return Findings(faults=[str(error)])


def _findings(problem: Problem, draws: int, jobs: int, seed: str) -> Findings:
    pool = draw_pool(problem, seed, problem.min_variants)
    for index, variant in enumerate(pool):
        check_text(problem, variant, typeset=index < draws)
        _check_follow_through(problem, variant)
    check_helpers(problem)
    check_generators(problem, pool[:draws])
    handout = sample_handout(problem, pool[:draws])
    variants = _variants_by_student(handout, problem.id)
    trials = [trial for student, variant in variants.items() for trial in _trials(problem, student, variant)]
    results, left_out = _graded(handout, trials, jobs, seed)

    findings = Findings(len(pool), len(variants), len(trials), left_out=left_out)
    findings.advice += guessing_advice(problem, pool[:GUESSING_SAMPLE])
    if len(pool) < problem.min_variants:
        findings.faults.append(f"only {len(pool)} distinct variants of {problem.min_variants}: widen draw()")
    for trial, result in zip(trials, results, strict=True):
        draw = identity(variants[trial.student])
        for fault in _faults(problem, trial, result):
            findings.faults.append(f"{trial.description}: {fault}\n    on the draw {draw}")
        findings.mistakes_named |= set(trial.mistakes.values())
        findings.advice += [line for line in _advice(problem, trial, result) if line not in findings.advice]
    for name in problem.mistakes.keys() - findings.mistakes_named:
        findings.advice.append(f"the mistake '{name}' applied to none of these draws: try more with --draws")
    counts = {code.name: 1 + len(code.solutions.also_right) for code in problem.code_blanks}
    findings.fewest_solutions = min(counts.values(), default=None)
    for name in counts:
        if counts[name] < FEWEST_SOLUTIONS:
            findings.advice.append(f"add '# %% {name}: also right' cells, to test other right answers")
    return findings


def sample_handout(problem: Problem, pool: list[Variant]) -> Handout:
    """An assignment of this problem alone."""
    pools = {problem.id: pool}
    return Handout("check", problem.title, [problem], pools, notebook_cells(problem.title, [problem], pools))


def check_text(problem: Problem, variant: Variant, typeset: bool = True) -> None:
    """Fill in the questions. With `typeset`, also try the figure, the worked solutions and all LaTeX."""
    try:
        texts = list(personal_text(problem, variant).values())
        if not typeset:
            return
        figure(problem, variant)
        for section in problem.folder.sections:
            if section.startswith(("worked ", "rubric ")):
                texts.append(staff_text(problem, section, variant))
    except Exception as error:
        raise UatError(
            f"The text of problem {problem.id} fails on the draw {identity(variant)}. "
            f"{type(error).__name__}: {error}"
        ) from error
    texts += [f"{mistake.title} {mistake.hint}" for mistake in problem.mistakes.values()]
    for text in texts:
        if broken := BROKEN_LATEX.search(to_html(text)):
            raise UatError(f"Problem {problem.id} has LaTeX that cannot be typeset: {broken[1]}")


def _check_follow_through(problem: Problem, variant: Variant) -> None:
    """A rule must lead from the earlier key to this one, or it would give marks to wrong answers."""
    blanks = {blank.name: blank for blank in problem.short_blanks}
    for blank in blanks.values():
        if follows := blank.follows:
            try:
                value = follows.rule(variant, blanks[follows.earlier].key_for(variant))
                expected = blank.by_box(blank.key_for(variant) if value is None else value)
                if not all(box.accepts(expected[box.name], box.key_for(variant)) for box in blank.boxes):
                    raise ValueError(f"it gives {value}, but the key is {blank.key_for(variant)}")
            except Exception as error:
                raise UatError(
                    f"The `follows` rule of {blank.name} fails on the key of {follows.earlier}: {error}\n"
                    f"    on the draw {identity(variant)}"
                ) from error


def check_helpers(problem: Problem) -> None:
    """Run the public modules as a notebook's setup cell does."""
    sources = public_sources([problem])
    try:
        unpack(sources)
    except Exception as error:
        raise UatError(
            f"A public module of problem {problem.id} fails in a notebook, which has none of your files. "
            f"{type(error).__name__}: {error}"
        ) from error


def _graded(handout: Handout, trials: list[Trial], jobs: int, seed: str) -> tuple[list[Result], str]:
    """Each trial's result, and what went untested. The code is the author's own, so it needs no sandbox."""
    notebooks = [_notebook(handout, trial) for trial in trials]
    work = [
        Job(trial.student, Submission({"check.ipynb": notebook_text(notebook).encode()}))
        for trial, notebook in zip(trials, notebooks, strict=True)
    ]
    for confinement, left_out in LEFT_OUT.items():
        spec = GradingSpec.of(handout, seed, confinement)
        with suppress(NoSandbox):
            results = dict(grade_all(((index, spec, job) for index, job in enumerate(work)), jobs))
            return [results[index] for index in range(len(work))], left_out
    from autograder.authoring.in_process import grade_in_process  # it is slow to import

    answers = [(trial.student, each, trial.written) for trial, each in zip(trials, notebooks, strict=True)]
    return grade_in_process(handout, seed, answers), LEFT_OUT_IN_PROCESS


def _variants_by_student(handout: Handout, id: str) -> dict[str, Variant]:
    """Simulated students, one for each variant of the pool."""
    students: dict[int, str] = {}
    for number in count():
        students.setdefault(handout.indexes(f"s{number}")[id], f"s{number}")
        if len(students) == len(handout.pools[id]):
            break
    return {student: handout.pools[id][index] for index, student in students.items()}


def _notebook(handout: Handout, trial: Trial) -> Json:
    notebook = answered(handout, trial.student, trial.written)
    for cell in handout.cells:
        # Grading skips self-checks, so they go in again as cells of the student's own.
        if cell.role == "check" and (trial.description == SOLUTION or f'("{trial.function}")' in cell.source):
            source = f"if True:\n{indent(cell.source, '    ')}"
            notebook["cells"].append(plain_cell(f"copy-{len(notebook['cells'])}", "code", source))
    return notebook


def _trials(problem: Problem, student: str, variant: Variant) -> Iterator[Trial]:
    yield Trial(student, SOLUTION, right_answers(problem, variant))
    yield Trial(student, "a blank notebook", {})
    for blank in problem.short_blanks:
        for mistake, value in blank.wrong_answers(variant).items():
            written = {blank.name: blank.as_code(value)}
            yield Trial(student, f"the mistake '{mistake}' in {blank.name}", written, {blank.name: mistake})
    for code in problem.code_blanks:
        for number, source in enumerate(code.solutions.also_right, 1):
            written = {code.name: source} | problem.folder.called_by(code.name, source)
            yield Trial(student, f"'also right' number {number} of {code.name}", written, function=code.name)
        for mistake, source in code.solutions.mistakes:
            written = {code.name: source} | problem.folder.called_by(code.name, source)
            description = f"the mistake '{mistake}' in {code.name}"
            yield Trial(student, description, written, {code.name: mistake}, code.name)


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
        should_be_right = verdict.blank not in trial.mistakes
        if verdict.blank not in trial.written:
            if verdict.outcome != "blank" and not trial.written:
                yield f"{verdict.blank} is marked {verdict.outcome}, not blank"
        elif verdict.outcome == "undecided" or (should_be_right and verdict.outcome != "right"):
            by_check = f' by the check "{verdict.line}"' if verdict.line else "."
            yield f"{verdict.blank} is marked {verdict.outcome}{by_check} {verdict.reason}"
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


def _advice(problem: Problem, trial: Trial, result: Result) -> Iterator[str]:
    """What would make a function's self-check or feedback more useful to students."""
    if not trial.function or result.state != "graded":
        return
    printed = "".join(output.text for piece in result.work for output in piece.outputs)
    has_self_check = f"self-check {trial.function}" in problem.folder.sections
    if has_self_check and (f"✓ {trial.function}:" in printed) == bool(trial.mistakes):
        yield f"the self-check {'passes' if trial.mistakes else 'fails'} {trial.description}"
    has_inputs = all(check.cases for check in problem.folder.checks_of(trial.function))
    own = [each for part in result.parts for each in part.verdicts if each.blank == trial.function]
    if has_inputs and any(each.outcome == "wrong" and not each.counterexample for each in own):
        yield f"no public input shows {trial.description}: let its generator draw that case more often"
