"""Our checks in the form that stock nbgrader and Otter use: called inside the student's own kernel."""

import os
import time
import warnings
from functools import cache
from pathlib import Path

import matplotlib.pyplot as plt

from autograder.assignments.pools import stored_pools
from autograder.bank import Code
from autograder.bank.checks import Wrong
from autograder.bank.handout import Handout
from autograder.bank.marker import Marker
from autograder.course.folder import Course
from autograder.grading.sandbox import figures, wire
from autograder.grading.sandbox.watching import watched_call


class InProcess:
    """The `student` fixture with no sandbox."""

    seconds = 0.0  # of CPU, spent in students' functions

    def __init__(self, function, uat):
        self.function, self.uat = function, uat
        self.overflowed = self.used_other_chance = False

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
        args, started = wire.unpack(wire.pack(args), vars(self.uat)), time.process_time()
        try:
            returned, self.overflowed, self.used_other_chance = watched_call(self.function, args)
            return returned
        except Exception as error:
            raise Wrong(repr(error)) from None
        finally:
            InProcess.seconds += time.process_time() - started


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
            fixtures = {"student": InProcess(names.get(blank.name), names["uat"]), "v": variant}
            try:
                with warnings.catch_warnings(action="ignore"):
                    for fixtures["case"] in check.cases.for_marking(seed, variant):
                        test(*map(fixtures.get, test.__code__.co_varnames[: test.__code__.co_argcount]))
                yield check.points
            except AssertionError:
                yield 0


def score(name, row, names):
    return float(sum(earned(name, row, names)))
