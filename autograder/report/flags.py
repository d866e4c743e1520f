"""What each of a student's flags asks of staff.

A flag is a sentence, and older ones are stored in gradebooks, so it is known here by a phrase. A flag with
none of these phrases is taken to need a person.
"""

import re
from dataclasses import dataclass, field

from autograder.bank.marker import BlankVerdict
from autograder.report.class_results import Answer, ProblemWork, StudentResults

EMPTY = "The notebook holds no answers"
OTHER_NUMBERS = ("are right for another variant", "questions fit copy")
BETTER = ("Another attempt is better",)
OTHER_ANSWER = ("by hand for another answer",)
BEFORE_CORRECTION = ("before a part of it was corrected",)
# The report works these out from the marks, and says them in its own words.
RESTATED = ("wait for hand marks", "Decide with `uat", "could not be decided. Mark", "since it was marked by")
ROUTINE = (
    "which a TA ",
    "It was marked on the student's own numbers",
    "has most answers and was graded",
    "The notebook graded is",
    "Answers were found by name",
    "It was run as code",
    "inside the problem counts",
    "The last one that runs counts",
    "was not in a code cell of problem",
    "Its marks stand",
    "came too late to count",
    "holds no answers, so it does not count",
)


@dataclass
class SortedFlags:
    """A student's flags, without those on lateness and those that the report restates."""

    open: list[str] = field(default_factory=list)  # a person should look
    routine: list[str] = field(default_factory=list)
    settled: list[str] = field(default_factory=list)  # about a part that has since been marked by hand


def sorted_flags(student: StudentResults) -> SortedFlags:
    flags = SortedFlags()
    for flag in student.flags:
        if flag == student.lateness.flag or has_phrase(flag, RESTATED):
            continue
        if has_phrase(flag, ROUTINE):
            flags.routine.append(flag)
        elif (about := answers_named_in(flag, student)) and all(answer.by_hand for _, answer in about):
            flags.settled.append(flag)
        else:
            flags.open.append(flag)
    return flags


def has_phrase(flag: str, phrases: tuple[str, ...]) -> bool:
    """Text in quotes may be the student's own, so it is not searched."""
    ours = re.sub(r"(?<!\w)'.*'(?!\w)", "", flag)
    return any(phrase in ours for phrase in phrases)


def answers_named_in(flag: str, student: StudentResults) -> list[tuple[ProblemWork, Answer]]:
    """The parts that the flag numbers, that it explains, or that lost marks to the error that it names."""
    numbers, errors = re.findall(r"\w+\.\d+", flag), re.findall(r"\w+Error", flag)
    undecided = [
        (work, answer)
        for work, answer in student.answers
        if any(explains(flag, verdict) for verdict in answer.undecided)
    ]
    return undecided or [
        (work, answer)
        for work, answer in student.answers
        if work.number_of(answer) in numbers
        or any(
            error in verdict.reason + verdict.failed_statement for error in errors for verdict in answer.wrong
        )
    ]


def explains(flag: str, verdict: BlankVerdict) -> bool:
    """Whether the flag tells staff why the verdict is undecided."""
    blank = verdict.blank.partition("-")[0]  # an array has boxes such as w-1
    return flag == verdict.reason or flag.startswith(f"{blank}: ")
