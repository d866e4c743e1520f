"""nbgrader with the course's own config. Importing this takes seconds."""

import contextlib
import logging
from functools import lru_cache
from pathlib import Path

from nbgrader.apps.baseapp import NbGrader

from autograder.course.folder import Course
from autograder.course.hooks import is_configured
from autograder.errors import UatError


@lru_cache(maxsize=1)
def configured_app(course: Course) -> NbGrader:
    app = NbGrader(log_level=logging.ERROR)
    # The server works in the course's folder throughout, since its threads share one working folder.
    with contextlib.nullcontext() if Path.cwd() == course.root else contextlib.chdir(course.root):
        app.initialize([], root=str(course.root))
    app.log.setLevel(logging.CRITICAL + 1)  # whatever fails is raised as well
    if not is_configured(app.config):
        raise UatError(
            f"{course.root / 'nbgrader_config.py'} does not load, or no longer calls configure(). Mend it."
        )
    return app
