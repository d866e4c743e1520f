"""Whether an answer may have lost its marks because the grader differs from the student's own machine."""

import re
import sys

from autograder.grading.checks.functions import StudentFunction
from autograder.grading.notebook.notebook_file import Notebook
from autograder.grading.notebook.program import Dependencies, Step
from autograder.grading.notebook.statements import split
from autograder.grading.running.run import NotebookRun, Trouble

LACKING = re.compile(
    r"No module named|cannot import name|module '[\w.]+' has no attribute|removed in the NumPy"
)


class Doubts:
    def __init__(self, run: NotebookRun, notebook: Notebook) -> None:
        self.run, self.notebook = run, notebook
        self.flags: dict[str, None] = {}  # an ordered set

    def about(self, problem: str, name: str, function: StudentFunction | None = None) -> str:
        """Why a person should mark an answer that lost marks. It is empty where there is no such reason."""
        if name in self.run.rivalled:
            return "This answer is given again, outside the problem or after an error in its cell."
        troubles = self._troubles_behind(problem, name)
        for step, trouble in troubles.items():
            if self._ran_for_the_student(step, trouble):
                return self._hold(name, f"A statement ran for you, but fails for the grader: {trouble.text}")
        if function and name in self.notebook.saved.passed and not function.passes(self._self_check(name)):
            cause = "".join(f" ({each.kind}{self.run.place(each)})" for each in function.failures[:1])
            return self._hold(name, f"Its self-check passed for you, but fails for the grader{cause}.")
        self._flag_likely_causes(troubles, function)
        return ""

    def _self_check(self, function: str) -> str:
        """The self-check that the student ran, which is not today's in a notebook released earlier."""
        theirs = split(self.notebook.saved.passed[function])
        return next(
            (each for each in theirs if each.source.startswith(f'with uat.self_check("{function}")')),
            self.run.program.self_checks[function],
        ).source

    def _hold(self, name: str, reason: str) -> str:
        self.flags[
            f"{name}: {reason.replace('for you', 'for the student')} The cause may be another version of "
            "Python or numpy, a missing package or file, or a cell that was changed after it ran."
        ] = None
        return reason

    def _troubles_behind(self, problem: str, name: str) -> dict[Step, Trouble]:
        run, steps = self.run, self.run.steps_until(problem)
        dependencies = Dependencies(steps)
        behind, names = dependencies.behind([name], with_changes=True)
        indexes = {step.index for step in behind}
        lacks_a_name = name not in dependencies.setters or any(
            run.troubles[step].kind == "NameError" for step in behind if step in run.troubles
        )
        unsteady = {command.arguments.get("index") for command in run.session.failed_in_replay}
        troubles = {}
        for step in steps:
            trouble = run.troubles.get(step)
            missing = [each for each in run.missing_packages.get(step, []) if _is_used(each, step, names)]
            if not trouble and missing:
                trouble = Trouble("ModuleNotFoundError", f"No module named '{missing[0]}'")
            if not trouble and step.index in unsteady:
                trouble = Trouble(
                    "Unsteady", f"it worked only the first time, in: {step.statement.source[:120]}"
                )
            may_set_it = (lacks_a_name and step.statement.hides_its_names) or (
                step.statement.error and not names.isdisjoint(re.findall(r"\w+", step.statement.source))
            )
            if trouble and (step.index in indexes or trouble.inside in indexes or may_set_it):
                troubles[step] = trouble
        return troubles

    def _ran_for_the_student(self, step: Step, trouble: Trouble) -> bool:
        # The student's run of a cell ended at its first error, so only ours can be compared with it.
        follows_an_error = any(
            each.work == step.work and each.index < step.index for each in self.run.troubles
        )
        if step.saved.error and follows_an_error:
            return False
        return trouble.kind == "Unsteady" or step.saved.got_past(trouble.kind)

    def _flag_likely_causes(self, troubles: dict[Step, Trouble], function: StudentFunction | None) -> None:
        """With no saved output as evidence the mark stands, and staff are told what to look at."""
        causes = [trouble.text for trouble in troubles.values() if LACKING.search(trouble.text)]
        failures = function.failures if function else []
        causes += [f"{each.kind}{self.run.place(each)}" for each in failures if LACKING.search(each.message)]
        if any(each.kind == "NameError" for each in failures):  # perhaps after `from package import *`
            causes += [f"No module named '{own[0]}'" for own in self.run.missing_packages.values()]
        if causes:
            self.flags[
                f"A missing package, or another version of one, may have cost marks ({causes[0]}). To allow "
                "it, install it and grade with --force."
            ] = None
        is_newer = self.notebook.python > sys.version_info[:2]
        for trouble in troubles.values():
            if is_newer and trouble.kind == "SyntaxError":
                self.flags[
                    f"The student's newer Python may accept this, which cost marks: {trouble.text}"
                ] = None


def _is_used(package: str, step: Step, names: set[str]) -> bool:
    """Whether a package that the step imports is among these names, or may be under another."""
    return package in names or bool(
        re.search(rf"from +{package}\b|{package}[\w.]* +as ", step.statement.source)
    )
