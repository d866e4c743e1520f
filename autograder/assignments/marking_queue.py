"""Handing a part's answers out to markers, so that no two of them have the same one."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from autograder.assignments.batch import Batch
from autograder.bank.problem import Part, Problem
from autograder.errors import UatError
from autograder.gradebook.claims import Claims
from autograder.gradebook.queue import State


class Taken(UatError):
    """Another marker has claimed the answer."""


@dataclass(frozen=True)
class PartProgress:
    problem: Problem
    part: Part
    waiting: int
    marked: int  # by hand
    lost: int  # how many lost marks automatically

    @property
    def id(self) -> str:
        return self.problem.row_of(self.part)

    @property
    def title(self) -> str:
        return f"{self.problem.number_of(self.part)} {self.part.title}"


def asked_parts(batch: Batch) -> Iterator[tuple[Problem, Part]]:
    """Every part that any student may have been asked, in order."""
    if exam := batch.handouts.exam:
        points = {id: group.points for group in exam.groups for id in group.problems}
        media = batch.records.media() or ["notebook"]  # only paper has essays, and only notebooks have code
        problems = [exam.problem(id, each, medium) for medium in media for id, each in points.items()]
    else:
        problems = batch.handouts.given_to("", None).handout.problems
    parts: dict[str, tuple[Problem, Part]] = {}
    for problem in problems:
        for part in problem.parts:
            parts.setdefault(problem.row_of(part), (problem, part))
    return iter(parts.values())


def progress(batch: Batch, only: str = "") -> list[PartProgress]:
    """That of each part, or of the one whose id is `only`."""
    states: tuple[State, ...] = "waiting", "marked", "lost"
    return [
        PartProgress(problem, part, *(batch.queue.count(problem.row_of(part), state) for state in states))
        for problem, part in asked_parts(batch)
        if only in ("", problem.row_of(part))
    ]


def enter_again(batch: Batch, student: str) -> None:
    """Take in one student of the queue's backlog."""
    if batch.handouts.exam and batch.records.has_result(student):
        batch.with_questions(student)  # an earlier release did not store which question a part is in
    batch.queue.look_again(student)


def next_answer(
    batch: Batch, part: str, state: State, marker: str, after: str = "", but: Collection[str] = ()
) -> str | None:
    """The pseudonym of the next answer in this state. A waiting one is claimed for the marker.

    Waiting answers go round, so those that were skipped come back at the end.
    """
    queue, passed = batch.queue, set(but)
    with batch.records.gradebook.transaction():
        for start in [after, ""] if state == "waiting" else [after]:
            while pseudonym := queue.first_free(part, state, marker, start, passed):
                queue.look_again(queue.student(pseudonym))
                if queue.state(pseudonym, part) == state:
                    claim(batch, part, pseudonym, marker)
                    return pseudonym
                passed.add(pseudonym)
    return None


def claim(batch: Batch, part: str, pseudonym: str, marker: str, take_over: bool = False) -> None:
    """Take or renew the claim on an answer, if it is waiting. One that has lapsed is anybody's."""
    with batch.records.gradebook.transaction():
        if batch.queue.state(pseudonym, part) != "waiting":
            return
        claims = Claims(batch.records, part)
        if (holder := claims.holder(pseudonym)) not in (None, marker) and not take_over:
            raise Taken(f"{holder} is marking this answer now.")
        claims.take(pseudonym, marker)


def pseudonym_of(batch: Batch, student: str) -> str:
    """That under which the student's work is marked. A group has one for all of its members."""
    student = batch.class_status.spelling(student)
    marked = batch.queue.look_again(student)
    return batch.queue.pseudonym(marked.student.id if marked else student)
