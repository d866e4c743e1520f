import pytest
from ordinary_course import LATE, OrdinaryCourse


@pytest.fixture(scope="session")
def generated(built, tmp_path_factory):
    """Do not change it: use `fresh`."""
    course = OrdinaryCourse(built.root).copy(tmp_path_factory.mktemp("generated") / "course")
    course.generate()
    course.enrol("ann", "bob", "cy")
    return course


@pytest.fixture
def fresh(generated, tmp_path):
    return generated.copy(tmp_path / "fresh")


@pytest.fixture(scope="session")
def handed_in(generated, tmp_path_factory):
    """ann is right and late. bob is right and on time, but has only p2. cy has nothing."""
    course = generated.copy(tmp_path_factory.mktemp("handed-in") / "course")
    course.hand_in("ann", "p1", "p2", sent=LATE)
    course.hand_in("bob", "p2")
    return course


@pytest.fixture(scope="session")
def graded_once(handed_in, tmp_path_factory):
    course = handed_in.copy(tmp_path_factory.mktemp("graded") / "course")
    assert "2 graded. 2 run now" in course.uat("grade", "ps1")
    return course


@pytest.fixture
def graded(graded_once, tmp_path):
    return graded_once.copy(tmp_path / "graded")


@pytest.fixture
def marked(graded):
    """ann has 9.5 of 10 before her penalty."""
    graded.mark("ann", why=2, tidy=1, extra=0.5)
    return graded
