"""A case that can be neither proved nor refuted does not hide a sure failure on a later one."""

from damage import write

CHECKS = '''
from autograder.bank import Undecided, check, require_close


@check("twice", inputs=lambda draw: (draw.number(10, 20),), edges=[(1,), (0,)])
def test_twice(student, case):
    """It doubles."""
    if case == (1,):
        raise Undecided("Too steep to tell.")
    require_close(student(*case), 2 * case[0])


@check("thrice")
def test_thrice(student):
    """It triples."""
    require_close(student(5), 15)
'''


def test_only_work_with_no_sure_failure_is_held(t_course):
    (t_course.root / "problems/T/checks.py").write_text(CHECKS)
    for student, value in (("right", "2 * x"), ("wrong", "2 * x * x / x")):
        notebook = t_course.solved(student)
        write(notebook, "T-twice-answer", f"def twice(x):\n    return {value}")
        t_course.submit(student, notebook)
    t_course.uat("grade", "hw")
    assert {id: row["state"] for id, row in t_course.status().items()} == {"right": "held", "wrong": "graded"}
    assert "ZeroDivisionError" in t_course.feedback("wrong")
