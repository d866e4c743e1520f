"""Who needs a person, with the cause and the next step, and the notes that need no action."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

from autograder.errors import some
from autograder.gradebook.resubmissions import AFTER_FEEDBACK
from autograder.report.class_results import ClassResults, StudentResults
from autograder.report.copying import Copying
from autograder.report.fairness import Fairness
from autograder.report.flags import (
    BEFORE_CORRECTION,
    BETTER,
    EMPTY,
    OTHER_ANSWER,
    OTHER_NUMBERS,
    answers_named_in,
    explains,
    has_phrase,
    sorted_flags,
)

MOST_PARTS_NAMED = 12


class Topic(Enum):
    """The most urgent first: work with no score, then scores that may be wrong, then routine marking."""

    ERROR = "Grading failed"
    UNREADABLE = "The submission cannot be read"
    OTHER_ID = "Held for using another id"
    UNDECIDED = "Held until a part is marked by hand"
    HELD = "Held for another reason"
    UNGRADED = "Not graded yet"
    UNMARKED = "No paper or notebook is marked"
    UNCOUNTED = "Work or settings that are not counted"
    CHANGED = "A hand mark may be out of date"
    AFTER_FEEDBACK = "Handed in after the feedback"
    BETTER = "Another attempt is better"
    DOUBTFUL = "The score may be wrong"
    UNKNOWN_TIME = "The time of handing in is in doubt"
    UNFAIR = "Some variants were harder"
    EMPTY = "The notebook holds no answers"
    SIMILAR = "Unusually similar work"
    OTHER_NUMBERS = "The answers fit someone else's numbers"
    ESSAYS = "Essays to mark"
    # These need no action.
    MISSING = "Nothing handed in"
    LATE = "Handed in late"
    EXCUSED = "Excused"
    SETTLED = "Settled by a hand mark"
    ROUTINE = "Notes from the grader"


SECTIONS = {Topic.UNFAIR: "fairness", Topic.SIMILAR: "copying"}  # where the page has the evidence


@dataclass(frozen=True)
class Finding:
    topic: Topic
    cause: str
    step: str = ""  # may hold the fields {name} and {student}
    student: StudentResults | None = None
    place: str = ""  # the part or problem in question, as the student's feedback numbers it
    more: tuple[str, ...] = ()  # further causes, which the page folds away


@dataclass(frozen=True)
class Case:
    """The students who have one cause in common, each with the place in their feedback."""

    cause: str
    step: str
    more: tuple[str, ...]
    students: dict[StudentResults, str]


@dataclass(frozen=True)
class Group:
    title: str
    section: str
    cases: list[Case]

    @property
    def students(self) -> int:
        return len({student for case in self.cases for student in case.students})

    @property
    def shared_step(self) -> str:
        """The next step, if it is the same in every case."""
        steps = {case.step for case in self.cases}
        return steps.pop() if len(steps) == 1 else ""


def tasks(class_results: ClassResults, fairness: Fairness, copying: Copying) -> list[Group]:
    findings = [finding for student in class_results.students for finding in _needs(student)]
    if class_results.handouts.exam:  # a paper that nobody has typed in looks just like an absence
        cause = "They may have been absent, or their work may not have reached the gradebook."
        step = (
            "If they sat it, run `uat exam mark {name} SHEET` for a paper, or collect and grade a notebook."
        )
        findings += [Finding(Topic.UNMARKED, cause, step, each) for each in class_results.in_state("missing")]
    findings += _waiting_essays(class_results)
    findings += _about_the_class(class_results, fairness, copying)
    return _grouped(findings, class_results.records.name)


def notes(class_results: ClassResults) -> list[Group]:
    findings = [finding for student in class_results.students for finding in _notes(student)]
    if not class_results.handouts.exam:
        cause = "There is no submission and no score."
        findings += [
            Finding(Topic.MISSING, cause, student=each) for each in class_results.in_state("missing")
        ]
    return _grouped(findings, class_results.records.name)


def _grouped(findings: Iterable[Finding], name: str) -> list[Group]:
    places: dict[Finding, dict[StudentResults, str]] = {}
    for finding in findings:
        students = places.setdefault(replace(finding, student=None, place=""), {})
        if finding.student:
            students.setdefault(finding.student, finding.place)
    cases = defaultdict(list)
    for finding, students in places.items():
        id = shlex.quote(next(iter(students)).id) if len(students) == 1 else "ID"
        step = finding.step.format(name=name, student=id)
        cases[finding.topic].append(Case(finding.cause, step, finding.more, students))
    for topic in cases.keys() - {Topic.ESSAYS}:  # essays keep the order of the assignment
        cases[topic].sort(key=lambda case: -len(case.students))
    return [Group(topic.value, SECTIONS.get(topic, ""), cases[topic]) for topic in Topic if topic in cases]


def _needs(student: StudentResults) -> Iterator[Finding]:
    flags = sorted_flags(student).open
    if student.state == "graded":
        yield from (_doubt(student, flag) for flag in flags)
        yield from _changed_answers(student)
    elif student.state not in ("missing", "excused"):
        yield _no_score(student, flags)
    if student.lateness.doubt and student.state != "excused":
        step = 'Give the time with `uat collect {name} --student {student} --sent "DATE TIME"`.'
        yield Finding(
            Topic.UNKNOWN_TIME, student.lateness.doubt.partition(" Give the time")[0], step, student
        )


def _no_score(student: StudentResults, flags: list[str]) -> Finding:
    cause = " ".join(flags)
    if student.state == "ungraded":
        return Finding(Topic.UNGRADED, cause or "The submission is new.", "Run `uat grade {name}`.", student)
    if student.state == "error":
        return Finding(Topic.ERROR, cause, "Mend the cause, then run `uat grade {name}`.", student)
    if student.state == "unreadable":
        step = "Ask for the notebook again, collect it, and run `uat grade {name}`."
        return Finding(Topic.UNREADABLE, cause, step, student)
    if student.held_over_id:
        step = (
            "If it was a slip, run `uat decide {name} {student} --accept`. "
            "To mark it on the student's own numbers, use `--refuse`."
        )
        return Finding(Topic.OTHER_ID, cause, step, student)
    if any(answer.undecided and answer.is_waiting for _, answer in student.answers):
        return _undecided(student, flags)
    if has_phrase(cause, BEFORE_CORRECTION):
        return Finding(Topic.UNDECIDED, cause, student=student)
    if student.on_paper:
        step = "Find the student's paper, type it into a sheet, and run `uat exam mark {name} SHEET`."
        return Finding(Topic.HELD, cause, step, student)
    step = "If the assignment has gained a part since this was graded, run `uat grade {name}`."
    return Finding(Topic.HELD, " ".join(student.flags), step, student)


def _undecided(student: StudentResults, flags: list[str]) -> Finding:
    waiting = [(work, answer) for work, answer in student.answers if answer.undecided and answer.is_waiting]
    rows = list(dict.fromkeys(work.question or work.number_of(answer) for work, answer in waiting))
    verdicts = [verdict for _, answer in waiting for verdict in answer.undecided]
    reasons = [each.reason for each in verdicts if not any(explains(flag, each) for flag in flags)]
    explaining = [flag for flag in flags if any(explains(flag, each) for each in verdicts)]
    first, *more = dict.fromkeys([*explaining, *reasons, *flags])
    cause = f"{some(rows, MOST_PARTS_NAMED)} could not be decided. {first}"
    command = f"`uat mark {{name}} {{student}} {rows[0] if len(rows) == 1 else 'PART'} POINTS`"
    if student.on_paper:
        step = f"Correct the sheet and run `uat exam mark {{name}} SHEET` again, or run {command}."
    else:
        step = f"Read the work in `uat formgrader {{name}}`, and mark it there or with {command}."
    return Finding(Topic.UNDECIDED, cause, step, student, more=tuple(more))


def _doubt(student: StudentResults, flag: str) -> Finding:
    """A flag on work that has a score."""
    if flag.startswith(EMPTY):
        step = "Ask whether they handed in the wrong file. If so, collect the right one and grade again."
        return Finding(Topic.EMPTY, "It may not have been saved before it was handed in.", step, student)
    if has_phrase(flag, (*BETTER, AFTER_FEEDBACK)):
        topic = Topic.BETTER if has_phrase(flag, BETTER) else Topic.AFTER_FEEDBACK
        step = "Decide which should count. `uat status {name} --student {student}` lists the attempts."
        return Finding(topic, flag, step, student)
    if has_phrase(flag, OTHER_ANSWER):
        return _other_answer(student, flag)
    if has_phrase(flag, OTHER_NUMBERS):
        step = "Compare the paper with its row." if student.on_paper else "Ask the student about it."
        fitting = [id for id, work in student.problems.items() if work.fits]
        return Finding(Topic.OTHER_NUMBERS, flag, step, student, fitting[0] if fitting else "")
    places = [work.number_of(answer) for work, answer in answers_named_in(flag, student)]
    step = "Read the work in `uat formgrader {name}`, and change any mark that is wrong."
    return Finding(Topic.DOUBTFUL, flag, step, student, places[0] if places else "")


def _other_answer(student: StudentResults, flag: str) -> Finding:
    """The flag starts with the gradebook's row, or with the label of an exam's box."""
    row, _, rest = flag.partition(" ")
    numbers = {work.problem.row_of(answer.part): work.number_of(answer) for work, answer in student.answers}
    name = numbers.get(row, row)
    step = f"Read the new answer, and mark it with `uat mark {{name}} {{student}} {name} POINTS`."
    return Finding(Topic.CHANGED, f"{name} {rest}", step, student, numbers.get(row, ""))


def _changed_answers(student: StudentResults) -> Iterator[Finding]:
    for work, answer in student.answers:
        if answer.needs_review:
            row = work.question or work.number_of(answer)
            cause = f"The answer to {row}, or its marking, has changed since it was marked by hand."
            step = f"Read it again, and give the mark with `uat mark {{name}} {{student}} {row} POINTS`."
            yield Finding(Topic.CHANGED, cause, step, student, work.problem.id if work.question else row)


def _waiting_essays(class_results: ClassResults) -> Iterator[Finding]:
    waiting = defaultdict(list)
    for student in class_results.students:
        for work, answer in student.answers:
            if answer.part.is_essay and answer.is_waiting and not student.lateness.is_too_late:
                waiting[work.number_of(answer)].append(student)
    problems = [
        class_results.problems[id] for id in class_results.problem_ids if id in class_results.problems
    ]
    for number in (problem.number_of(part) for problem in problems for part in problem.parts):
        for student in waiting[number]:
            step = "Run `uat formgrader {name}`. A student has no final score until their essays are marked."
            yield Finding(Topic.ESSAYS, f"{number} waits for a mark.", step, student, number)


def _about_the_class(class_results: ClassResults, fairness: Fairness, copying: Copying) -> Iterator[Finding]:
    yield from (Finding(Topic.UNCOUNTED, warning) for warning in class_results.warnings)
    for group in fairness.hard:
        cause = f"Problem {group.problem} was harder for the {group.students} students with {group.group}."
        yield Finding(Topic.UNFAIR, cause, "Decide whether to make up the points that they lost.")
    pairs = "1 pair has" if len(copying.pairs) == 1 else f"{len(copying.pairs)} pairs have"
    for pair in copying.pairs:
        for student in (pair.first, pair.second):
            cause = f"{pairs} rare code, numbers or an id in common. No mark has changed for this."
            yield Finding(Topic.SIMILAR, cause, "Weigh the evidence for each pair.", student)


def _notes(student: StudentResults) -> Iterator[Finding]:
    if student.state == "excused":
        yield Finding(Topic.EXCUSED, "They get no grade for this assignment.", student=student)
    elif student.lateness.is_too_late:
        yield Finding(
            Topic.LATE, "It is too late to earn anything, and is left out of the figures.", student=student
        )
    elif student.lateness.sentence:
        share = student.lateness.share
        penalty = f"The penalty is {round(100 * share, 2):g}%." if share else "There is no penalty."
        yield Finding(Topic.LATE, penalty, student=student)
    flags = sorted_flags(student)
    yield from (Finding(Topic.ROUTINE, flag, student=student) for flag in flags.routine)
    for flag in flags.settled:
        work, answer = answers_named_in(flag, student)[0]
        yield Finding(Topic.SETTLED, flag, student=student, place=work.number_of(answer))
