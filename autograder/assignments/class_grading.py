"""Grading a class: its notebooks, with or without saving the results, or an exam's answer sheet."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from autograder.assignments.batch import Batch, Graders
from autograder.bank.results import Result
from autograder.course.folder import spelled
from autograder.course.progress import Progress
from autograder.exams.marking import PaperMarking, SheetOptions
from autograder.gradebook.records import Record, Records
from autograder.gradebook.status import Status
from autograder.grading.workers.pool import grade_all


@dataclass(frozen=True)
class GradingOptions:
    students: Sequence[str] = ()  # by default, everyone with a submission
    force: bool = False
    jobs: int = 1
    scheduler: str | None = None  # the address of a Dask cluster
    unconfined: bool = False


class GradingSummary:
    def __init__(self, run: int) -> None:
        self.run = run  # how many notebooks were run; the others had not changed
        self.states: Counter[str] = Counter()
        self.unscored: dict[str, str] = {}  # why, by student

    def add(self, status: Status) -> None:
        self.states[status.state] += 1
        if status.state != "graded":
            self.unscored[status.student.id] = status.description


def grade_class(records: Records, options: GradingOptions, progress: Progress) -> GradingSummary:
    """Grade the submissions that have changed, and bring everyone's feedback up to date."""
    with records.course.lock(records.name):
        batch, chosen, due = _prepare(records, options, progress)
        summary, remaining = GradingSummary(len(due)), set(chosen)
        for student, record in _grade(batch, due, options, progress):
            status = batch.save(student, record)
            if not record.result.hub_id_trusted:  # that state depends on classmates who are graded later
                summary.add(status)
                remaining.remove(student)
        for student in sorted(remaining):
            summary.add(batch.refresh(student))
    return summary


def preview_grading(records: Records, options: GradingOptions, progress: Progress) -> dict[str, str]:
    """Grade without saving. For each student tried, returns how their marks would move, or ""."""
    with records.course.lock(records.name):
        batch, _, due = _prepare(records, options, progress)
        graded = _grade(batch, due, options, progress)
        return {student: _move(records.record(student), new.result) for student, new in graded}


def mark_answer_sheet(records: Records, options: SheetOptions, progress: Progress) -> PaperMarking:
    """Mark an exam's papers into the gradebook. Rows that cannot be marked are in `.sheet.faults`."""
    with records.course.lock(records.name):
        batch = Batch(records)
        assert batch.handouts.exam
        marking = PaperMarking(batch.handouts.exam, batch.class_status, options, batch.save)
        marking.run(progress)
    return marking


def _prepare(
    records: Records, options: GradingOptions, progress: Progress
) -> tuple[Batch, list[str], list[str]]:
    """The batch, the students who are asked for, and those of them whose notebooks must be run."""
    batch = Batch(records, "none" if options.unconfined else "landlock")
    if batch.handouts.exam:
        progress.warn(batch.handouts.exam.notes())
    progress.warn(batch.class_status.warnings())
    submitters = records.course.submitters(records.name)
    named = {spelled(id, submitters, "There is no submission by") for id in options.students}
    chosen = sorted(set(named or submitters) - batch.class_status.removed)
    return batch, chosen, [id for id in chosen if batch.needs_grading(id, options.force)]


def _grade(
    batch: Batch, students: list[str], options: GradingOptions, progress: Progress
) -> Iterable[tuple[str, Record]]:
    graders: Graders = partial(grade_all, jobs=options.jobs)
    if options.scheduler:
        from autograder.grading.workers.cluster import grade_on_cluster  # Dask is an optional extra

        graders = partial(grade_on_cluster, scheduler=options.scheduler)
    return progress.track(batch.grade(students, graders), len(students), f"Grading {batch.records.name}")


def _move(old: Record | None, new: Result) -> str:
    if not old:
        return f"ungraded → {_outcome(new)}"
    before = {part.id: part.score for part in old.result.parts}
    moved = [part.id for part in new.parts if before.get(part.id, part.score) != part.score]
    change = f"{_outcome(old.result)} → {_outcome(new)}"
    if moved:
        return f"{change} ({', '.join(moved)})"
    return change if old.result.state != new.state else ""


def _outcome(result: Result) -> str:
    return f"{result.score:g}" if result.state == "graded" else result.state
