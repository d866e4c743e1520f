"""Results before the deadline: when work uses a try, and what a try shows."""

from dataclasses import replace

from autograder.assignments.batch import Batch
from autograder.assignments.own_work import tries_for
from autograder.bank.handout import Handout
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Part, Problem
from autograder.bank.results import PartResult, Result
from autograder.files.writing import write_file
from autograder.gradebook.arrivals import Arrival, Arrivals
from autograder.gradebook.dates import shown_time
from autograder.gradebook.marks import Mark, Marks
from autograder.render.feedback import feedback_page

WITHHELD = "This is marked after the deadline."
NO_TRY_USED = "It has no results, and used no try."


def give_results(batch: Batch, arrival: Arrival, result: Result | None) -> None:
    """Write the arrival's page of results, or note why it has none. The caller holds the assignment's lock.

    `result` is None for work that cannot count, and so was not graded.
    """
    arrivals, tries = Arrivals(batch.course), tries_for(batch.records)
    arrival.is_our_fault = result is not None and result.state == "error"
    if not tries:
        return
    earlier = arrivals.of(arrival.name, batch.groups.members(arrival.student))
    used = sum(each.try_number > 0 for each in earlier if each.id != arrival.id)
    result = result and batch.class_status.held_if_shared(arrival.student, result)
    if not batch.class_status.deadlines.is_on_time(arrival.student, arrival.sent):
        arrival.note = "Results are given only for work that comes before the deadline."
    elif arrival.is_from_stranger:
        arrival.note = f"It has no results, since {arrival.student} is not on the roster. Tell the staff."
    elif used >= tries:
        arrival.note = "You have no tries left, so its results come with the feedback. It is still handed in."
    elif arrival.is_our_fault:
        arrival.note = f"Grading failed through a fault of ours, which staff can see. {NO_TRY_USED}"
    elif not result or not _may_be_shown(arrival, result):
        arrival.note = NO_TRY_USED
    else:
        handout = batch.handouts.given_to(arrival.student, None).handout
        shown = without_choices(handout, result)
        marks = Marks({part.id: Mark(part.score, points=part.points) for part in shown.parts})
        arrival.try_number, arrival.score = used + 1, (marks.raw, round(marks.points - marks.waiting, 4))
        withheld = round(sum(part.points for part in result.parts) - marks.points, 4)
        time = shown_time(batch.course, arrival.sent)
        facts = {"arrival": arrival, "tries": tries, "withheld": withheld, "time": time}
        page = feedback_page(handout, arrival.student, shown, marks, (), "try.html", **facts)
        write_file(arrivals.results_path(arrival), page)


def _may_be_shown(arrival: Arrival, result: Result) -> bool:
    """Work under another id gets none, held or not. Being held would tell that its answers fit that id."""
    has_other_id = arrival.inspection is not None and bool(arrival.inspection.other_id)
    return result.state == "graded" and not result.has_no_answers and not has_other_id


def without_choices(handout: Handout, result: Result) -> Result:
    """The result with no trace of which choices are right, since a few tries would exhaust their options."""
    found = {part.id: part for part in result.parts}
    parts = [
        _without_choices(problem, part, found[problem.row_of(part)])
        for problem in handout.problems
        for part in problem.parts
    ]
    return replace(result, parts=parts)


def _without_choices(problem: Problem, part: Part, found: PartResult) -> PartResult:
    choices = {box.name for box in problem.boxes if not box.is_numeric}
    # Whether a number follows from a choice would tell whether that choice is right.
    following = {
        box.name
        for blank in part.short_blanks
        if blank.follows and blank.follows.earlier in choices
        for box in blank.boxes
    }
    secret = choices | following
    verdicts = [
        BlankVerdict(each.blank, 0, "withheld", given=each.given, reason=WITHHELD)
        if each.blank in secret and each.given
        else each
        for each in found.verdicts
    ]
    if verdicts == found.verdicts:
        return found
    points = round(part.scaled(sum(each.points for each in verdicts)), 6)
    return replace(PartResult.of(problem, part, verdicts), points=points)
