"""Opening an assignment by its name, whether it is one of ours or an ordinary nbgrader one."""

from autograder.errors import UatError
from autograder.gradebook.database import Gradebook
from autograder.gradebook.ordinary.records import OrdinaryRecords
from autograder.gradebook.records import Records

AnyRecords = Records | OrdinaryRecords


def records_of(gradebook: Gradebook, name: str) -> AnyRecords:
    return Records(gradebook, name) if name in gradebook.course.names else OrdinaryRecords(gradebook, name)


def built_names(gradebook: Gradebook) -> list[str]:
    """The assignments that can have grades, with ours first."""
    return [name for name in gradebook.course.all_names if gradebook.is_registered(name)]


def built_assignments(gradebook: Gradebook, name: str | None) -> list[AnyRecords]:
    """The records of the named assignment, or of all that have been built."""
    names = [gradebook.course.any_name(name)] if name else built_names(gradebook)
    if not names:
        raise UatError("Nothing has been built, so there are no grades. Run `uat build` first.")
    return [records_of(gradebook, each) for each in names]
