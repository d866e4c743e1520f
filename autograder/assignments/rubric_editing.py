"""An essay's rubric as the markers have it: choosing from its items, and editing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.assignments.answers import Answer
from autograder.assignments.batch import Batch
from autograder.bank.problem import Part, Problem
from autograder.bank.rubric import MOST_ITEMS, RubricItem, authors_items
from autograder.errors import UatError
from autograder.files.writing import digest
from autograder.gradebook.hand_marks import read_points
from autograder.gradebook.marks import Ticks
from autograder.gradebook.rubrics import Rubrics, score_of

LONGEST_ITEM = 2000  # characters
ROUNDING = 0.005  # of points, as pages show them


class StaleRubric(UatError):
    """The rubric is no longer what the marker saw."""


@dataclass(frozen=True)
class Rubric:
    part: str  # its id
    items: list[RubricItem]  # with those that were removed

    @property
    def in_use(self) -> list[RubricItem]:
        return [item for item in self.items if not item.is_removed]

    @property
    def version(self) -> str:
        return digest(self.items)[:16]


@dataclass(frozen=True)
class Selection:
    """The items that a marker chose, which may be none, and the version of the rubric that they saw."""

    items: Sequence[int]
    version: str


@dataclass(frozen=True)
class ItemEdit:
    """One item as it was typed. A new one has no id."""

    id: int | None
    points: str
    text: str
    for_students: str
    is_removed: bool = False


def rubric_of(batch: Batch, problem: Problem, part: Part) -> Rubric:
    id = problem.row_of(part)
    stored = Rubrics(batch.records).stored(id)
    return Rubric(id, authors_items(problem, part) if stored is None else stored)


def rubric_for(batch: Batch, answer: Answer) -> Rubric:
    """Only a whole part has a rubric, so that of a box or of an exam's question is empty."""
    handout = batch.handouts.given_to(answer.attempt.owner, answer.record).handout
    for problem in handout.problems:
        for part in problem.parts:
            if problem.row_of(part) == answer.target.key:
                return rubric_of(batch, problem, part)
    return Rubric(answer.target.key, [])


def ticked(batch: Batch, answer: Answer, selection: Selection, typed: float | None) -> tuple[float, Ticks]:
    """The score and the ticks of a selection. Where other points are `typed`, the difference is kept."""
    rubric = rubric_for(batch, answer)
    _require_unchanged(rubric, selection.version)
    if not rubric.in_use or not set(selection.items) <= {item.id for item in rubric.in_use}:
        raise UatError("The rubric has no such item. Reload the page.")
    Rubrics(batch.records).store(rubric.part, rubric.items)
    ticks = Ticks(tuple(sorted(set(selection.items))), answer.points)
    if typed is not None and abs(typed - score_of(ticks, rubric.items)) > ROUNDING:
        from_items = answer.points * sum(item.share for item in rubric.in_use if item.id in ticks.items)
        ticks = replace(ticks, adjustment=round(typed - from_items, 6))
    return score_of(ticks, rubric.items), ticks


def edit_rubric(
    batch: Batch, problem: Problem, part: Part, edits: Sequence[ItemEdit], *, marker: str, version: str
) -> set[str]:
    """Apply the edits, whose points are on the scale of `part`. Returns whose marks moved.

    The caller holds the assignment's lock, and then calls `Batch.settle` for those students, since another
    attempt may now be the best and a penalty follows the marks. Feedback files wait for `Batch.refresh`.
    """
    with batch.records.gradebook.transaction():
        rubric, rubrics = rubric_of(batch, problem, part), Rubrics(batch.records)
        _require_unchanged(rubric, version)
        items = {item.id: item for item in rubric.items}
        for edit in edits:
            if edit.id is not None and edit.id not in items:
                raise UatError("The rubric has no such item. Reload the page.")
            id = edit.id or max(items, default=0) + 1
            items[id] = _edited(items.get(id, RubricItem(id, 0, "", "")), edit, part.points)
        if len(items) > MOST_ITEMS:
            raise UatError(f"A rubric can have at most {MOST_ITEMS} items. Reword one that is not in use.")
        rubrics.store(rubric.part, list(items.values()))
        return rubrics.mark_again(rubric.part, list(items.values()), marker)


def _edited(item: RubricItem, edit: ItemEdit, out_of: float) -> RubricItem:
    text, for_students = " ".join(edit.text.split()), " ".join(edit.for_students.split())
    if not text or not for_students:
        raise UatError("Each item needs words for markers, and words for students.")
    if max(len(text), len(for_students)) > LONGEST_ITEM:
        raise UatError(f"An item can have at most {LONGEST_ITEM:,} characters. Shorten it.")
    if item.is_template and text != item.text and "<<" in item.text and "<<" in text:
        raise UatError("Only a problem's text.md can use a student's values. Reword the item without << >>.")
    typed = edit.points.strip()
    size = read_points(typed[1:] if typed.startswith(("-", "−")) else typed)
    if size is None or size > out_of + ROUNDING:
        raise UatError(f"Give each item between -{out_of:g} and {out_of:g} points.")
    points = -size if typed.startswith(("-", "−")) else size
    # A third is shown as 0.33, and must stay a third.
    share = item.share if points == round(item.share * out_of, 2) else points / out_of
    # What staff type in a browser is never run as a template.
    return RubricItem(
        item.id, share, text, for_students, item.is_template and text == item.text, edit.is_removed
    )


def _require_unchanged(rubric: Rubric, version: str) -> None:
    if version != rubric.version:
        raise StaleRubric("The rubric has been edited since this page was opened. Look at it again.")
