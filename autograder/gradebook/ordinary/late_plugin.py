"""Asking the course's nbgrader late plugin for a penalty. Importing this takes seconds."""

from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.preprocessors import AssignLatePenalties
from traitlets import import_item

from autograder.course.nbgrader_app import configured_app
from autograder.errors import UatError
from autograder.gradebook.ordinary.records import OrdinaryRecords


def late_penalty(
    records: OrdinaryRecords, student: str, notebook: str, score: float, seconds: float
) -> float:
    """The penalty that autograding would have stored for a notebook with this score and lateness."""
    app = configured_app(records.course)
    converter = Autograde(coursedir=app.coursedir, parent=app)
    kinds = (
        import_item(each) if isinstance(each, str) else each for each in converter.autograde_preprocessors
    )
    penalty = None
    try:
        for kind in kinds:
            if isinstance(kind, type) and issubclass(kind, AssignLatePenalties):
                step = kind(parent=converter)
                # A plugin may read any of these from its parent.
                step.assignment_id, step.notebook_id, step.student_id = records.name, notebook, student
                step.db_url = app.coursedir.db_url
                with Gradebook(step.db_url) as step.gradebook:
                    step.init_plugin()
                    if step.enabled:
                        penalty = step.plugin_inst.late_submission_penalty(student, score, seconds)
        return min(max(penalty or 0, 0), score)
    except Exception as error:
        raise UatError(f"nbgrader's late plugin failed ({error!r}). Mend it.") from error
