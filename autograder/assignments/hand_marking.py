"""Giving, clearing and undoing a hand mark. `uat mark` and the server both come here."""

from dataclasses import dataclass, replace

from autograder.assignments.answers import Answer, find_answer
from autograder.assignments.batch import Batch
from autograder.assignments.rubric_editing import Selection, rubric_for, ticked
from autograder.course.accounts import own_name
from autograder.errors import UatError
from autograder.gradebook.corrections import BoxMark, answer_in, marks_that_count
from autograder.gradebook.hand_marks import read_points
from autograder.gradebook.mark_log import Change, MarkLog, Route
from autograder.gradebook.marks import Mark
from autograder.gradebook.records import Records
from autograder.gradebook.rubrics import score_of
from autograder.gradebook.saved_comments import note_comment

LONGEST_COMMENT = 20_000  # characters


class StaleMark(UatError):
    """The answer or its mark is no longer what the marker saw."""


@dataclass(frozen=True)
class Marked:
    """One row, part or box, before and after."""

    student: str
    label: str
    points: float
    automatic: float | None
    before: float | None  # by hand
    after: float | None
    version: str  # that it now has


def mark_by_hand(
    records: Records, typed_id: str, typed: str, points: str | None, comment: str | None = None
) -> Marked:
    """`uat mark`. With None for `points`, the hand mark is cleared."""
    score = read_points(points)
    if points is not None and score is None:
        raise UatError("The mark is empty. Type a number that is 0 or more, such as 2 or 1.5.")
    with records.course.lock(records.name), records.gradebook.transaction():
        batch, student = Batch(records), records.gradebook.student(typed_id)
        answer = find_answer(batch, student, typed)
        if score is not None and answer.is_corrected:
            raise UatError(f"{answer.hindrance} `uat correct {records.name} --help` says how to undo that.")
        if score is not None and answer.wider:
            command = f"uat mark {records.name} {student} {answer.wider.replace('-', '.')} --clear"
            raise UatError(f"{answer.hindrance} Take it away first with `{command}`.")
        return set_mark(
            batch, student, typed, score, comment, marker=own_name(), version=answer.version, route="command"
        )


def set_mark(
    batch: Batch,
    student: str,
    typed: str,
    score: float | None,
    comment: str | None = None,
    *,
    marker: str,
    version: str,
    selection: Selection | None = None,
    route: Route = "server",
) -> Marked:
    """Give a hand mark, or clear it with None. The caller holds the assignment's lock.

    A `selection` of rubric items gives the score, and a `score` beside it is kept as an adjustment of that.
    With None for `comment`, the comment stays as it is.
    """
    if comment and len(comment) > LONGEST_COMMENT:
        raise UatError(f"A comment can have at most {LONGEST_COMMENT:,} characters. Shorten it.")
    with batch.records.gradebook.transaction():
        answer = find_answer(batch, student, typed, version)
        if score is not None:
            score = _at_most(score, answer)
        ticks = None
        if selection:
            score, ticks = ticked(batch, answer, selection, score)
        comment = answer.given.comment if comment is None else comment
        is_new_comment = comment not in ("", answer.given.comment)
        if route == "server" and answer.target.part and score is None and is_new_comment:
            # It would replace the whole question's comment, which this marker cannot see.
            raise UatError("In an exam, a comment on a part or a box needs a mark. Type the points too.")
        wanted = replace(answer.given, manual=score, comment=comment, ticks=ticks, needs_review=False)
        if answer.version != version and _is_repeat(answer, wanted, marker, version):
            return _marked(answer, answer)
        _require_unchanged(answer, version)
        if answer.digest != find_answer(batch, student, typed).digest:
            raise StaleMark("Another attempt now counts, and it has another answer. Read that one.")
        return _write(batch, answer, wanted, marker, route)


def undo_mark(batch: Batch, student: str, typed: str, *, marker: str, version: str) -> Marked:
    """Put back what the answer had before it was last marked, even if another attempt has come to count."""
    with batch.records.gradebook.transaction():
        answer = find_answer(batch, student, typed, version)
        _require_unchanged(answer, version)
        if not (change := change_to_undo(answer)):
            raise UatError("There is no change of this mark to undo.")
        before, score = change.before, change.before.manual
        if before.ticks:  # the rubric may have changed since
            score = score_of(before.ticks, rubric_for(batch, answer).items)
        score = None if score is None else min(score, answer.points)
        return _write(batch, answer, replace(before, manual=score, extra=answer.given.extra), marker, "undo")


def change_to_undo(answer: Answer) -> Change | None:
    """The latest change that has not been undone. None if the log cannot account for the mark."""
    standing: list[Change] = []
    for change in reversed(answer.own_changes):
        if change.route == "undo":
            del standing[-1:]
        elif change.route != "rubric":
            standing.append(change)
    return standing[-1] if standing and not is_marked_elsewhere(answer) else None


def is_marked_elsewhere(answer: Answer) -> bool:
    """Whether its mark came by a route that keeps no log, such as the stock formgrader."""
    given, changes = answer.given, answer.own_changes
    if given.ticks:
        return False
    if not changes and given.manual is not None:  # regrading gives the same answer another digest
        changes = [each for each in answer.changes if each.target == answer.target.key]
    last = next((each.after.manual for each in changes if each.route != "rubric"), None)
    return given.manual not in (last, last and min(last, given.points))


def _is_repeat(answer: Answer, wanted: Mark, marker: str, version: str) -> bool:
    """A page sends a mark again if it never heard that the mark was saved."""
    last = answer.own_changes[:1]
    return (
        version.startswith(answer.digest) and answer.given == wanted and [marker] == [c.marker for c in last]
    )


def _require_unchanged(answer: Answer, version: str) -> None:
    if version.partition(".")[0] != answer.digest:
        raise StaleMark("The answer, or its grading, has changed since this page was opened. Read it again.")
    if version != answer.version:
        changes = [] if is_marked_elsewhere(answer) else answer.own_changes
        cause = changes[0].sentence if changes else "its mark has changed."
        raise StaleMark(f"Since this answer was opened, {cause}")


def _at_most(score: float, answer: Answer) -> float:
    """A box's share may be a third, which is typed as 0.67."""
    points, label = answer.points, answer.target.label
    if score > max(points, round(points, 2)) and not answer.hindrance:
        advice = "" if answer.target.part else " Put anything above that in the formgrader's extra credit."
        raise UatError(f"{score:g} is more than the {round(points, 2):g} that {label} is worth.{advice}")
    return score if answer.target.part else min(score, points)


def _write(batch: Batch, answer: Answer, wanted: Mark, marker: str, route: Route) -> Marked:
    if wanted.manual is not None and answer.hindrance:
        raise UatError(answer.hindrance)
    records, owner, target = batch.records, answer.attempt.owner, answer.target
    batch.history.open(owner, answer.record.files, batch.groups.partners(owner))
    (_write_box if target.part else _write_row)(batch, answer, wanted)
    student = answer.status.student.id
    now = find_answer(batch, student, target.key, answer.version)
    change = Change(target.key, answer.digest, marker, route, answer.given, now.given)
    if now.version != answer.version or wanted.manual is not None or route == "undo":
        MarkLog(records.gradebook, records.name).add(owner, target.row, change)
    note_comment(records, target.key, answer.given.comment, now.given.comment)
    batch.refresh(student)
    return _marked(answer, now)


def _marked(before: Answer, after: Answer) -> Marked:
    student, label, hand_marks = after.status.student.id, after.target.label, (before.given, after.given)
    old, new = (mark.manual for mark in hand_marks)
    return Marked(student, label, after.points, after.automatic, old, new, after.version)


def _write_row(batch: Batch, answer: Answer, wanted: Mark) -> None:
    owner, row = answer.attempt.owner, answer.target.row
    if wanted.manual is None:
        members = answer.status.decision.members
        batch.history.forget_hand_mark(members, row, answer.record.answers.get(row, ""))
        batch.records.save_comment(owner, row, wanted.comment)
    else:
        extra = batch.records.marks(owner)[row].extra
        batch.records.put_hand_mark(owner, row, replace(wanted, extra=extra))


def _write_box(batch: Batch, answer: Answer, wanted: Mark) -> None:
    corrections, owner, target = (
        batch.class_status.submissions.corrections,
        answer.attempt.owner,
        answer.target,
    )
    part = target.part
    assert part
    if wanted.manual is not None:
        place = part.problem, part.part, target.box, target.label, answer_in(answer.record, part, target.box)
        corrections.save_box_mark(owner, BoxMark(*place, wanted.manual, wanted.comment, wanted.ticks))
        return
    stored = corrections.box_marks(owner)
    own = marks_that_count(stored, answer.record, part).get(target.box)
    # Where this answer has no hand mark, those of the box's other answers are meant.
    for mark in [own] if own else [each for each in stored if each.is_in(part) and each.box == target.box]:
        corrections.clear_box_mark(owner, mark)
    if wanted.comment not in ("", answer.given.comment):  # with no mark to go with, it is the question's
        batch.records.save_comment(owner, target.row, wanted.comment)
