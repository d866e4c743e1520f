from autograder.bank import Case, Student, check, require_close


@check("NAME_steepest", points=2, inputs=lambda draw: (draw.number(-100, 100), draw.number(-100, 100)))
def test_slope(student: Student, case: Case) -> None:
    """It gives the slope of any unit."""
    alpha, w = case
    require_close(student(alpha, w), alpha * w / 4)
