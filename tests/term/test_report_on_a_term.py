"""The class report, where there are pairs, several attempts, excuses and corrections."""

from autograder.gradebook.database import Gradebook
from autograder.gradebook.records import Records
from autograder.report.attention import notes, tasks
from autograder.report.class_results import ClassResults
from autograder.report.copying import copying
from autograder.report.fairness import fairness
from autograder.report.scores import distribution, part_scores


def report_on(term, name):
    term.uat("grade", name)
    term.uat("report", name)
    with Gradebook(term.loaded) as gradebook:
        return ClassResults(Records(gradebook, name))


def headings(results):
    groups = tasks(results, fairness(results), copying(results)) + notes(results)
    return {
        each.title: sorted(student.id for case in each.cases for student in case.students) for each in groups
    }


def test_partners_are_not_reported_as_copying(term):
    for student in ("sim1", "sim2"):
        term.hand_in("week1", student, typed_id="sim1")
    assert headings(report_on(term, "week1"))["Unusually similar work"] == ["sim1", "sim2"]
    term.uat("group", "week1", "sim1", "sim2")
    assert headings(report_on(term, "week1")) == {"Nothing handed in": ["sim3"]}


def test_better_attempts_excuses_and_work_that_is_too_late(term):
    term.set_late("max_days = 1")
    term.hand_in("essay", "sim1", days_late=-1, essay="")
    term.hand_in("essay", "sim1", right=False, essay="")
    term.hand_in("essay", "sim2", days_late=2)
    term.uat("excuse", "essay", "sim3")
    results = report_on(term, "essay")
    assert headings(results) == {
        "Another attempt is better": ["sim1"],
        "Handed in late": ["sim2"],
        "Excused": ["sim3"],
    }
    assert distribution(results).with_essays


def test_a_dropped_part_is_not_what_the_class_did_worst_on(term):
    term.hand_in("essay", "sim1", essay="")
    assert [each.earned for each in part_scores(report_on(term, "essay"))] == [1, 0]
    term.uat("correct", "essay", "Q.why", "--drop")
    results = report_on(term, "essay")
    assert [each.earned for each in part_scores(results)] == [1]
    assert (distribution(results).mean, distribution(results).most) == (10, 10)
