"""Authors' slips, put into words. Each fault that is yielded is part of a sentence."""

import keyword
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase
from types import UnionType

import uatkit
from autograder.bank.blanks import Blank, Choice, Code, Essay, Follow, Number
from autograder.bank.problem import Mistake, Part, Problem
from autograder.errors import UatError, nearest

SETUP_NAMES = ("uat", "np", "plt", "math")  # which a notebook's setup cell defines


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
    if not _is_dict_of(problem.mistakes, Mistake):
        yield "`mistakes` must map each name to a Mistake(title, hint)"
    if not problem.parts or not _is_list_of(problem.parts, Part):
        yield "`parts` must be a list of one or more Part(name, title, blanks)"
        return
    for part in problem.parts:
        if not _is_list_of([part.name, part.title], str):
            yield f"the part {part.name} needs a name and a title in quotes"
        if part.blanks and _is_list_of(part.blanks, Blank):
            yield from (fault for blank in part.blanks for fault in _blank_type_faults(blank))
        else:
            yield f"the part {part.name} needs a list of one or more blanks"


def _blank_type_faults(blank: Blank) -> Iterator[str]:
    if not isinstance(blank.points, int | float):
        yield f"the points of {blank.name} must be a number"
    if isinstance(blank, Number):
        if not callable(blank.key):
            yield f"the key of {blank.name} must be a function of the variant, such as `lambda v: 2 * v.w`"
        if not isinstance(blank.tolerance, int | float) or not 0 <= blank.tolerance < float("inf"):
            yield f"the tolerance of {blank.name} must be a number, 0 or more"
        if not isinstance(blank.follows, Follow | None):
            yield f"`follows` of {blank.name} must be a Follow(earlier, rule)"
    if isinstance(blank, Choice) and not _is_dict_of(blank.options, str):
        yield f'the options of {blank.name} must map names to text, as in {{"up": "It rises."}}'
    if isinstance(blank, Number | Choice) and not isinstance(blank.label, str):
        yield f"the label of {blank.name} must be text in quotes"
    if isinstance(blank, Number | Choice) and not isinstance(blank.wrong, Mapping):
        yield f"`wrong` of {blank.name} must map each mistake's name to the answer that it gives"


def problem_faults(problem: Problem) -> Iterator[str]:
    yield from _name_faults(problem)
    yield from _text_faults(problem)
    yield from _code_faults(problem)
    yield from _mistake_faults(problem)
    modules = sorted(path.stem for path in Path(uatkit.__file__).parent.glob("[a-z]*.py"))
    for field in ("public", "withheld"):
        for name in sorted(set(getattr(problem, field)) - set(modules)):
            yield f"`{field}` lists '{name}', which is no module of uatkit ({nearest(name, modules)})"
    for part in problem.parts:
        if len(part.blanks) > 1 and any(isinstance(blank, Essay) for blank in part.blanks):
            yield f"the essay in the part {part.name} needs a part of its own"
    numbers = [blank.name for blank in problem.blanks if isinstance(blank, Number)]
    for blank in problem.blanks:
        if not blank.points > 0:
            yield f"{blank.name} has no points (a function gets them from a @check in checks.py)"
        if isinstance(blank, Choice):
            yield from _choice_faults(blank)
        elif isinstance(blank, Number) and blank.follows:
            others, earlier = [name for name in numbers if name != blank.name], blank.follows.earlier
            if earlier not in others:
                yield f"{blank.name} follows '{earlier}', not another Number ({nearest(earlier, others)})"


def _name_faults(problem: Problem) -> Iterator[str]:
    blanks, parts = [blank.name for blank in problem.blanks], [part.name for part in problem.parts]
    yield from (f"two blanks are called {name}" for name in _repeated(blanks))
    yield from (f"two parts are called {name}" for name in _repeated(parts))
    for name in (problem.id, *blanks, *parts):
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,27}", name):
            yield f"'{name}' must be a letter and up to 27 more letters, digits or underscores"
    if problem.id == "uat":
        yield "the id 'uat' is taken by a notebook's own cells, so the folder needs another name"
    for blank in problem.blanks:
        if not isinstance(blank, Essay) and (keyword.iskeyword(blank.name) or blank.name in SETUP_NAMES):
            yield f"a blank cannot be called {blank.name}, which already has a meaning in a notebook"


def _text_faults(problem: Problem) -> Iterator[str]:
    needed = ["lesson", "numbers", *(f"question {part.name}" for part in problem.parts)]
    needed += [
        f"{kind} {part.name}" for part in problem.parts if part.is_essay for kind in ("rubric", "worked")
    ]
    for section in needed:
        if section not in problem.folder.sections:
            yield f"text.md has no <!-- {section} --> section"


def _code_faults(problem: Problem) -> Iterator[str]:
    folder, names = problem.folder, [blank.name for blank in problem.blanks if isinstance(blank, Code)]
    for name in names:
        solutions = folder.solutions.get(name)
        try:
            if not (solutions and solutions.reference and solutions.starter):
                yield f"solutions.py has no '# %% {name}: solution' cell"
        except SyntaxError as error:
            yield f"line {error.lineno} of the solution of {name} is not Python ({error.msg})"
    for check in folder.checks:
        if check.function not in names:
            yield f"{check.test} checks {check.function}, which no part asks for"


def _mistake_faults(problem: Problem) -> Iterator[str]:
    used = {name for blank in problem.short_blanks for name in blank.wrong}
    used |= {name for solutions in problem.folder.solutions.values() for name, _ in solutions.mistakes}
    yield from (
        f"the mistake '{name}' is used but not listed" for name in sorted(used - set(problem.mistakes))
    )
    yield from (
        f"the mistake '{name}' is listed but not used" for name in sorted(set(problem.mistakes) - used)
    )


def _choice_faults(choice: Choice) -> Iterator[str]:
    options = list(choice.options)
    if len(options) > len(ascii_lowercase):
        yield f"{choice.name} has more options than there are letters"
    for picked in (choice.key, *choice.wrong.values()):
        if picked is None or callable(picked):
            continue
        names = [picked] if isinstance(picked, str) or not isinstance(picked, Iterable) else list(picked)
        for name in names:
            if name not in options:
                yield f"{choice.name} has no option named {name!r} ({nearest(str(name), options)})"
        if picked is choice.key and len(names) != 1 and not choice.multiple:
            yield f"the key of {choice.name} is not one option, so it needs multiple=True"


@contextmanager
def rendering(what: str, advice: str = "Run `uat check`.") -> Iterator[None]:
    """Text and figures run an author's code, which may fail in any way."""
    try:
        yield
    except (UatError, OSError):
        raise
    except Exception as error:
        raise UatError(f"The text of {what} fails ({type(error).__name__}: {error}). {advice}") from error


def _is_list_of(value: object, kind: type | UnionType) -> bool:
    return (
        isinstance(value, Collection)
        and not isinstance(value, str)
        and all(isinstance(each, kind) for each in value)
    )


def _is_dict_of(value: object, kind: type) -> bool:
    return isinstance(value, Mapping) and _is_list_of(value.keys(), str) and _is_list_of(value.values(), kind)


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, times in Counter(names).items() if times > 1]
