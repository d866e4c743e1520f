"""Our checks in the form that stock nbgrader and Otter use: called inside the student's own kernel."""

import hashlib
import os
import time
import warnings
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from autograder.assignments.pools import stored_pools
from autograder.bank import Code
from autograder.bank.checks import Wrong
from autograder.bank.handout import Handout
from autograder.bank.marker import Marker
from autograder.course.folder import Course
from autograder.grading.sandbox import figures, wire


class InProcess:
    """The `student` fixture with no sandbox."""

    seconds = 0.0  # of CPU, spent in students' functions

    def __init__(self, function, uat):
        self.function, self.uat, self.overflowed = function, uat, False

    def __call__(self, *args):
        return wire.unpack(wire.pack(self._call(args)))

    def figure(self, *args):
        plt.close("all")
        show, plt.show = plt.show, lambda: None  # Jupyter's own would close the figure before it is read
        try:
            returned = self._call(args)
        finally:
            plt.show = show
        return wire.unpack(wire.pack(figures.describe(returned, list(map(plt.figure, plt.get_fignums())))))

    def _call(self, args):
        args, overflows, started = wire.unpack(wire.pack(args), vars(self.uat)), [], time.process_time()
        try:
            with np.errstate(over="call", invalid="call", call=lambda kind, _: overflows.append(kind)):
                return self.function(*args)
        except Exception as error:
            raise Wrong(repr(error)) from None
        finally:
            InProcess.seconds += time.process_time() - started
            self.overflowed = bool(overflows)


@cache
def _assignment(name):
    course = Course(Path(os.environ["UAT_BENCH_COURSE"]))
    handout = Handout(name, "", course.problems(name), stored_pools(course, name), [])
    markers = {problem.id: Marker(problem, handout.pools[problem.id]) for problem in handout.problems}
    return handout, markers, course.seed("hidden inputs", name)


def earned(name, row, names):
    """What each blank or check of a part earns, given the notebook's global names."""
    handout, markers, seed = _assignment(name)
    id, _, part_name = row.partition("-")
    problem, variant = markers[id].problem, handout.variants(names["STUDENT_ID"])[id]
    part = next(part for part in problem.parts if part.name == part_name)
    for blank in part.blanks:
        if not isinstance(blank, Code):
            yield markers[id].mark(variant, names)[blank.name].score
            continue
        for check in problem.folder.checks_of(blank.name):
            test = getattr(problem.folder.checks_module, check.test)
            rng = np.random.default_rng(list(hashlib.sha256(f"{seed}/{id}/{check.test}".encode()).digest()))
            fixtures = {"student": InProcess(names.get(blank.name), names["uat"]), "v": variant, "rng": rng}
            try:
                with warnings.catch_warnings(action="ignore"):
                    test(*map(fixtures.get, test.__code__.co_varnames[: test.__code__.co_argcount]))
                yield check.points
            except AssertionError:
                yield 0


def score(name, row, names):
    return float(sum(earned(name, row, names)))
