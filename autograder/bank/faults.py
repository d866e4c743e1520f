"""Authors' slips, put into words. Each fault that is yielded is part of a sentence."""

import keyword
import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from autograder.bank.blanks.base import Blank
from autograder.bank.problem import Mistake, Part, Problem
from autograder.bank.public import public_faults
from autograder.bank.rubric import rubric_faults
from autograder.errors import UatError

SETUP_NAMES = ("uat", "np", "plt", "math")  # which a notebook's setup cell defines
LONGEST_ID = 28  # of a problem or a part: both go into a cell's id, which holds 64 characters
LONGEST_BLANK_NAME = 48


def type_faults(problem: Problem) -> Iterator[str]:
    """Arguments of the wrong kind, which would otherwise fail far from their cause."""
    if not isinstance(problem.title, str) or not callable(problem.draw):
        yield "Problem takes a title in quotes and then the function draw"
    for name in ("public", "withheld"):
        if not _is_list_of(getattr(problem, name), str):
            yield f'`{name}` must be a list of names, such as ["network"]'
    if not isinstance(problem.cpu_seconds, int | float) or not problem.cpu_seconds > 0:
        yield "`cpu_seconds` must be a number above 0"
    if not isinstance(problem.min_variants, int) or problem.min_variants < 1:
        yield "`min_variants` must be a whole number above 0"
    if not isinstance(problem.mistakes, Mapping) or not _is_list_of(problem.mistakes.values(), Mistake):
        yield "`mistakes` must map each name to a Mistake(title, hint)"
    if not problem.parts or not _is_list_of(problem.parts, Part):
        yield "`parts` must be a list of one or more Part(name, title, blanks)"
        return
    if not _is_list_of(problem.exam_parts, Part):
        yield "`exam_parts` must be a list of Part(name, title, blanks)"
        return
    for part in (*problem.parts, *problem.exam_parts):
        if not _is_list_of([part.name, part.title], str):
            yield f"the part {part.name} needs a name and a title in quotes"
        if part.minutes is not None and not _is_positive(part.minutes):
            yield f"`minutes` of the part {part.name} must be a number above 0"
        if part.blanks and _is_list_of(part.blanks, Blank):
            yield from (fault for blank in part.blanks for fault in blank.argument_faults())
        else:
            yield f"the part {part.name} needs a list of one or more blanks"


def problem_faults(problem: Problem) -> Iterator[str]:
    for part in problem.exam_parts:
        if part.instead_of not in ["", *(each.name for each in problem.parts)]:
            yield f"the part {part.name} is asked instead of '{part.instead_of}', which is not in `parts`"
    for part in problem.parts:
        if part.instead_of:
            yield f"the part {part.name} has `instead_of`, so it belongs in `exam_parts`"
    problem = problem.with_exam_parts()
    yield from _name_faults(problem)
    yield from _text_faults(problem)
    yield from _mistake_faults(problem)
    yield from public_faults(problem)
    for part in problem.parts:
        if len(part.blanks) > 1 and any(blank.is_essay for blank in part.blanks):
            yield f"the essay in the part {part.name} needs a part of its own"
        yield from rubric_faults(problem, part)
    for blank in problem.blanks:
        yield from blank.faults([other for other in problem.blanks if other is not blank])
    functions = [code.name for code in problem.code_blanks]
    for check in problem.folder.checks:
        if check.function not in functions:
            yield f"{check.test} checks {check.function}, which no part asks for"


def _name_faults(problem: Problem) -> Iterator[str]:
    blanks, parts = [blank.name for blank in problem.blanks], [part.name for part in problem.parts]
    for kind, names in (("blanks", blanks), ("parts", parts)):
        yield from (f"two {kind} are called {name}" for name, times in Counter(names).items() if times > 1)
    limits = dict.fromkeys(blanks, LONGEST_BLANK_NAME) | dict.fromkeys([problem.id, *parts], LONGEST_ID)
    for name, longest in limits.items():
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name) or len(name) > longest:
            yield f"'{name}' must be a letter and up to {longest - 1} more letters, digits or underscores"
    if problem.id == "uat":
        yield "the id 'uat' is taken by a notebook's own cells, so the folder needs another name"
    for blank in problem.blanks:
        if not blank.is_essay and (keyword.iskeyword(blank.name) or blank.name in SETUP_NAMES):
            yield f"a blank cannot be called {blank.name}, which already has a meaning in a notebook"


def _text_faults(problem: Problem) -> Iterator[str]:
    needed = ["lesson", "numbers"]
    for part in problem.parts:
        kinds = ("question", "rubric", "worked") if part.is_essay else ("question",)
        needed += [f"{kind} {part.name}" for kind in kinds]
    for section in needed:
        if section not in problem.folder.sections:
            yield f"text.md has no <!-- {section} --> section"


def _mistake_faults(problem: Problem) -> Iterator[str]:
    used = {name for blank in problem.short_blanks for name in blank.wrong}
    used |= {name for solutions in problem.folder.solutions.values() for name, _ in solutions.mistakes}
    for name in sorted(used - set(problem.mistakes)):
        yield f"the mistake '{name}' is used but not listed"
    for name in sorted(set(problem.mistakes) - used):
        yield f"the mistake '{name}' is listed but not used"


@contextmanager
def rendering(what: str, advice: str = "Run `uat check`.") -> Iterator[None]:
    """Turn any failure of an author's text or figures into a sentence."""
    try:
        yield
    except (UatError, OSError):
        raise
    except Exception as error:
        raise UatError(f"The text of {what} fails ({type(error).__name__}: {error}). {advice}") from error


def _is_positive(value: object) -> bool:
    return isinstance(value, int | float) and 0 < value < math.inf


def _is_list_of(value: object, kind: type) -> bool:
    if isinstance(value, str) or not isinstance(value, Collection):
        return False
    return all(isinstance(each, kind) for each in value)
