"""Grading a class: its notebooks, with or without saving the results, or an exam's answer sheet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from autograder.assignments.batch import Batch, Graders
from autograder.bank.results import Result
from autograder.course.folder import spelled
from autograder.course.progress import SILENT, Progress
from autograder.exams.marking import PaperMarking, SheetOptions, follow_mended_keys
from autograder.exams.scans.marking import ScanMarking
from autograder.gradebook.arrivals import Arrivals
from autograder.gradebook.groups import Groups
from autograder.gradebook.records import Records
from autograder.gradebook.status import Status
from autograder.gradebook.stored_results import Record
from autograder.gradebook.submissions import HandedIn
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
        self.run = run  # how many students' work was run; that of the others had not changed
        self.states: Counter[str] = Counter()
        self.unscored: dict[str, str] = {}  # why, by student

    def add(self, status: Status) -> None:
        self.states[status.state] += 1
        if status.state not in ("graded", "excused"):
            self.unscored[status.student.id] = status.description


def grade_class(records: Records, options: GradingOptions, progress: Progress) -> GradingSummary:
    """Grade the submissions that have changed, and bring everyone's feedback up to date."""
    with records.course.lock(records.name):
        arrivals, groups = Arrivals(records.course), Groups(records.gradebook, records.name)
        for arrival in arrivals.unfiled(records.name):  # the server stopped before it could
            arrivals.file(arrival, groups.members(arrival.student))
        batch, chosen, due = _prepare(records, options, progress)
        group_of = {id: tuple(batch.groups.members(id)) for id in (*chosen, *(each.owner for each in due))}
        to_come = Counter(group_of[attempt.owner] for attempt in due)
        summary, remaining = GradingSummary(sum(group_of[id] in to_come for id in chosen)), set(chosen)
        for student, record in _grade(batch, due, options, progress):
            batch.store(student, record)
            to_come[group_of[student]] -= 1
            if to_come[group_of[student]]:
                continue
            status = batch.refresh(student, record)
            # The state of work that was marked on a hub's login depends on classmates who are graded later.
            if student in remaining and not (status.record and status.record.result.hub_id_trusted):
                summary.add(status)
                remaining.remove(student)
        for student in sorted(remaining):
            summary.add(batch.refresh(student))
    return summary


def preview_grading(records: Records, options: GradingOptions, progress: Progress) -> dict[str, str]:
    """Grade without saving. For each student tried, returns how their marks would move, or ""."""
    with records.course.lock(records.name):
        batch, _, due = _prepare(records, options, progress)
        stored = {(each.owner, each.files.digests): each.record for each in due}
        moves: dict[str, list[str]] = defaultdict(list)
        for student, new in _grade(batch, due, options, progress):
            moves[student].append(
                _move(stored.get((student, new.files)) or records.record(student), new.result)
            )
        return {student: "; ".join(sorted(filter(None, own))) for student, own in moves.items()}


def mark_answer_sheet(records: Records, options: SheetOptions, progress: Progress) -> PaperMarking:
    """Mark an exam's papers into the gradebook. Rows that cannot be marked are in `.sheet.faults`."""
    with records.course.lock(records.name):
        batch = Batch(records)
        assert batch.handouts.exam
        marking = PaperMarking(batch.handouts.exam, batch.class_status, options, batch.save)
        marking.run(progress)
    return marking


def mark_scans(records: Records, progress: Progress = SILENT, everyone: bool = False) -> set[str]:
    """Mark the scanned copies that have changed, or `everyone`'s paper. Returns whose records changed."""
    with records.course.lock(records.name):
        return mark_scans_in(Batch(records), progress, everyone)


def mark_scans_in(batch: Batch, progress: Progress = SILENT, everyone: bool = False) -> set[str]:
    """The same, for a caller that holds the exam's lock."""
    assert batch.handouts.exam
    marking = ScanMarking(batch.handouts.exam, batch.records, batch.save)
    fresh = marking.run(progress)
    if everyone:
        progress.warn([*batch.handouts.exam.notes(), *follow_mended_keys(marking, fresh)])
    for student in marking.unchanged - marking.changed:  # their feedback shows their pages, which may be new
        batch.refresh(student)
    return marking.changed


def _prepare(
    records: Records, options: GradingOptions, progress: Progress
) -> tuple[Batch, list[str], list[HandedIn]]:
    """The batch, the students who are asked for with their partners, and the attempts that must be run."""
    batch = Batch(records, "none" if options.unconfined else "landlock")
    if batch.handouts.exam:
        progress.warn(batch.handouts.exam.notes())
    progress.warn(batch.class_status.warnings())
    submitters = records.course.submitters(records.name)
    with_work = sorted({member for id in submitters for member in batch.groups.members(id)})
    named = {spelled(id, with_work, "There is no submission by") for id in options.students}
    chosen = {member for id in named or with_work for member in batch.groups.members(id)}
    chosen &= set(batch.class_status.ids)
    # A student who has left may have handed in the work of their group.
    owners = {member for id in chosen for member in batch.groups.members(id)} & set(submitters)
    due = [
        attempt
        for id in sorted(owners - batch.class_status.removed)
        for attempt in batch.ungraded(id, options.force)
    ]
    return batch, sorted(chosen), due


def _grade(
    batch: Batch, attempts: list[HandedIn], options: GradingOptions, progress: Progress
) -> Iterable[tuple[str, Record]]:
    def on_slow(student: str, seconds: float) -> None:
        progress.tell(f"The code of {student} has run for {seconds:g} s. Each call stops at its time limit.")

    graders: Graders = partial(grade_all, jobs=options.jobs, on_slow=on_slow)
    if options.scheduler:
        from autograder.grading.workers.cluster import grade_on_cluster  # Dask is an optional extra

        graders = partial(grade_on_cluster, scheduler=options.scheduler)
    return progress.track(batch.grade(attempts, graders), len(attempts), f"Grading {batch.records.name}")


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
