from numpy.random import Generator

from autograder.bank import Student, check, require_close


@check("NAME_steepest", points=2)
def test_slope(student: Student, rng: Generator) -> None:
    """It gives the slope of any unit."""
    alpha, w = rng.uniform(2, 9, 2).tolist()
    require_close(student(alpha, w), alpha * w / 4)
