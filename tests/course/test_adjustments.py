"""Hand marks and other ids, through the functions that the commands call."""

import pytest

from autograder.assignments.hand_marking import mark_by_hand
from autograder.assignments.lookup import Handouts, worked_solution
from autograder.bank.results import PartResult, Result
from autograder.errors import UatError
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.gradebook.records import Records
from autograder.gradebook.status import ClassStatus
from autograder.gradebook.stored_results import Record


@pytest.fixture
def records(course):
    with Gradebook(course.loaded) as gradebook:
        yield Records(gradebook, "hw")


def save_right_answers(records, student, **details):
    handout = Handouts(records).given_to(student, None).handout
    parts = [PartResult("A", part.name, part.points, part.points) for part in handout.problems[0].parts]
    records.save(student, Record(Result("graded", parts=parts, **details)).with_rows({}))


@pytest.mark.parametrize(
    ("submitter", "state"),
    [
        (EnrolledStudent("eve", "Eve"), "held"),
        (EnrolledStudent("eve", email="eve@example.edu"), "held"),
        (EnrolledStudent("x7k2"), "graded"),
    ],
)
def test_a_hub_user_on_the_roster_cannot_take_an_absent_classmates_id(records, submitter, state):
    records.gradebook.save_students([EnrolledStudent("ann", "Ann"), submitter])
    save_right_answers(records, submitter.id, numbers_for="ann", other_id="ann", hub_id_trusted=True)
    assert ClassStatus(records).of(submitter.id).state == state


def test_a_hub_login_that_only_grading_enrolled_is_no_classmate(records):
    records.gradebook.save_students([EnrolledStudent("ann", "Ann"), EnrolledStudent("x7k2")])
    save_right_answers(records, "ann", numbers_for="x7k2", other_id="x7k2", hub_id_trusted=True)
    assert ClassStatus(records).of("ann").state == "graded"


def test_a_solution_has_the_numbers_that_the_work_was_marked_on(records):
    anns = worked_solution(Handouts(records), "ann")
    assert worked_solution(Handouts(records), "bob") != anns
    save_right_answers(records, "bob", numbers_for="ann", other_id="ann")
    assert worked_solution(Handouts(records), "bob") == anns


def test_a_hand_mark_is_read_and_checked_as_in_the_formgrader(records):
    save_right_answers(records, "ann", numbers_for="ann")
    row = mark_by_hand(records, "ANN", "a.1", "1,5", "Check the sign.").label
    marks = records.marks("ann")
    assert (marks[row].score, marks[row].comment) == (1.5, "Check the sign.")
    for points, cause in {
        "99": "is more than",
        "nan": "not a mark",
        "-1": "not a mark",
        " ": "empty",
    }.items():
        with pytest.raises(UatError, match=cause):
            mark_by_hand(records, "ann", row, points, "Lost.")
    assert records.marks("ann") == marks
