from autograder.bank import Case, Draw, Student, check, require_close


def units(draw: Draw) -> Case:
    return draw.number(-100, 100), draw.number(-100, 100)


@check("NAME_steepest", points=2, inputs=units)
def test_slope(student: Student, case: Case) -> None:
    """It gives the slope of any unit."""
    alpha, w = case
    require_close(student(alpha, w), alpha * w / 4)
