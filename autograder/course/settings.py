"""course.toml. Keys may be in any letter case, and an unknown one is named with the nearest that exists."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, inspect

from autograder.errors import UatError, nearest

FORMAT = 1
Points = Annotated[float, Meta(ge=0, le=10_000)]
Days = Annotated[int, Meta(ge=0, le=1000)]
Name = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,99}$")]
CourseId = Annotated[str, Meta(pattern=r"^[^./\\][^/\\]{0,99}$")]  # any one folder name, as in nbgrader
REQUIRED = {"problems", "questions"}  # an assignment has the one, and an exam the other


@dataclass(frozen=True)
class CourseSettings:
    id: CourseId = "uat"
    title: str = "Universal approximation"
    timezone: str = ""
    exchange: str = ""
    pool_size: Annotated[int, Meta(ge=1, le=5000)] = 500
    sample_seed: str = ""  # makes the homework pools public, so it is for samples only


@dataclass(frozen=True)
class LateSettings:
    """The table `late`, of the course or of one assignment. None stands for a key that it leaves out."""

    percent_per_day: Annotated[float, Meta(ge=0, le=100)] | None = None
    grace_minutes: Annotated[float, Meta(ge=0, le=10**6)] | None = None
    max_days: Days | None = None
    slip_days: Days | None = None
    count: Literal["latest", "best"] | None = None


@dataclass(frozen=True)
class StudentSettings:
    extra_days: Annotated[float, Meta(ge=0, le=1000)] = 0


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """When work is due, and what lateness costs."""

    title: str = ""
    due: Any = None
    due_by_section: dict[str, Any] = field(default_factory=dict)
    extensions: dict[str, Any] = field(default_factory=dict)
    late: LateSettings | None = None


@dataclass(frozen=True, kw_only=True)
class Coursework(Schedule):
    parts: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class AssignmentSettings(Coursework):
    problems: Annotated[list[str], Meta(min_length=1)]
    points: dict[str, dict[str, Points]] = field(default_factory=dict)


@dataclass(frozen=True)
class QuestionSettings:
    problem: str = ""
    of: list[str] = field(default_factory=list)
    pick: Annotated[int, Meta(ge=1)] = 1
    points: Annotated[float, Meta(gt=0, le=10_000)] = 10


@dataclass(frozen=True, kw_only=True)
class ExamSettings(Coursework):
    questions: Annotated[list[QuestionSettings], Meta(min_length=1)]
    minutes: Annotated[int, Meta(ge=1)] | None = None
    instructions: str = ""
    paper: str = "A4"
    shuffle: bool = False
    practice: list[str] = field(default_factory=list)  # the practice page's problems; by default the exam's


@dataclass(frozen=True)
class Settings:
    format: Annotated[int, Meta(ge=1, le=FORMAT)] = FORMAT
    course: CourseSettings = CourseSettings()
    late: LateSettings = LateSettings()
    students: dict[str, StudentSettings] = field(default_factory=dict)
    assignments: dict[Name, AssignmentSettings] = field(default_factory=dict)
    exams: dict[Name, ExamSettings] = field(default_factory=dict)
    nbgrader: dict[str, Schedule] = field(default_factory=dict)  # ordinary assignments that follow `late`


def read_settings(path: Path) -> Settings:
    try:
        text = path.read_text("utf-8-sig")
        data = tomllib.loads(text)
    except UnicodeDecodeError:
        raise UatError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UatError(f"{path} is not valid TOML: {error}. {_advice(text, str(error))}") from None
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise UatError(f"{path} was written for a newer uatkit. Upgrade uatkit to use it.")
    settings = msgspec.convert(_tidy(data, inspect.type_info(Settings), ""), Settings)
    names = [name.casefold() for name in (*settings.assignments, *settings.exams, *settings.nbgrader)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UatError(f"course.toml has more than one assignment or exam called '{twice[0]}'. Rename one.")
    return settings


def _advice(text: str, error: str) -> str:
    number = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(number[1]) - 1] if number else text.rstrip().rpartition("\n")[2]
    if re.search(r"[^\S \t]", line):
        advice = "It holds a special space, as pasted text can. Type it again."
    elif re.match(r" *\[(assignments|exams)\.[^\]]*\w \w", line, re.IGNORECASE):
        advice = "A name cannot hold a space. Use one such as week-2, and put the words in its `title`."
    elif re.search(r"= *\d+,\d", line):
        advice = "Write decimals with a point."
    elif "overwrite" in error or "twice" in error:
        advice = "That is set earlier too. Keep one."
    else:
        advice = 'A setting is key = value, text needs "straight quotes", and a remark starts with #.'
    return f"The line is {line.strip()[:100]!r}. {advice}"


def _tidy(value: Any, kind: inspect.Type, where: str) -> Any:
    """The value as the schema spells it. One that does not fit the schema is refused here, in a sentence."""
    match kind, value:
        case inspect.AnyType(), _:
            return value
        case inspect.UnionType(types), _:
            return _tidy(value, types[0], where)
        case inspect.DataclassType(), dict():
            return _tidy_table(value, kind, where)
        case inspect.DataclassType(cls=cls), str() if cls is QuestionSettings:
            return {"problem": value}
        case inspect.DictType(), dict():
            for key in value:
                _require_name(key, kind.key_type, where)
            return {
                key: _tidy(item, kind.value_type, f"{where}.{key}")
                for key, item in _nested(value, kind, where).items()
            }
        case inspect.ListType(), str():
            return _tidy([item for item in re.split(r"[\s,;]+", value) if item], kind, where)
        case inspect.ListType(), list() if len(value) >= (kind.min_length or 0):
            return [_tidy(item, kind.item_type, f"{where}[{place}]") for place, item in enumerate(value, 1)]
        case inspect.StrType(), str() | int() if re.search(kind.pattern or "", str(value).strip()):
            return str(value).strip()
        case inspect.LiteralType(values), str() if value.strip().lower() in values:
            return value.strip().lower()
        case inspect.BoolType(), _:
            with suppress(msgspec.ValidationError):
                return msgspec.convert(value, bool, strict=False)
        case inspect.IntType() | inspect.FloatType(), _:
            number = int if isinstance(kind, inspect.IntType) else float
            bounded: Any = Annotated[number, Meta(ge=kind.ge, le=kind.le), Meta(gt=kind.gt)]
            with suppress(msgspec.ValidationError):
                return msgspec.convert(value, bounded, strict=False)
    raise UatError(f"In course.toml, {where} is {_found(value)}, but it must be {_expected(kind, where)}.")


def _tidy_table(table: dict[str, Any], kind: inspect.DataclassType, where: str) -> dict[str, Any]:
    fields = {each.name: each for each in kind.fields}
    place = f"[{where}]" if where else "the top level"
    tidy = {}
    for key, item in table.items():
        name = re.sub(r"[\s-]+", "_", key.strip().lower())
        if name not in fields:
            advice = nearest(name, list(fields))
            if issubclass(kind.cls, Coursework) and isinstance(item, dict) and REQUIRED & item.keys():
                section, _, start = where.partition(".")
                advice = f'A name with a dot needs quotes: [{section}."{start}.{key}"].'
            raise UatError(f"course.toml has an unknown key '{key}' in {place}. {advice}")
        if name in tidy:
            raise UatError(f"course.toml sets '{name}' twice in {place}. Keep one.")
        tidy[name] = _tidy(item, fields[name].type, f"{where}.{name}".lstrip("."))
    for name, each in fields.items():
        if each.required and name not in tidy:
            raise UatError(f"In course.toml, {place} needs {name}, which is {_expected(each.type, name)}.")
    return tidy


def _require_name(name: str, kind: inspect.Type, section: str) -> None:
    if isinstance(kind, inspect.StrType) and kind.pattern and not re.fullmatch(kind.pattern, name):
        usable = "-".join(re.findall(r"\w+", name.lower()))[:100] or "week1"
        raise UatError(
            f"In course.toml, the name {name!r} cannot be used, since it names folders and files. Use up to "
            f"100 letters, digits, dots, hyphens and underscores, as in [{section}.{usable}], and put what "
            "students should read in its `title`."
        )


def _found(value: Any) -> str:
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, list):
        return "a list" if value else "empty"
    return repr(value[:100]) if isinstance(value, str) else str(value).lower()


def _expected(kind: inspect.Type, where: str) -> str:
    match kind:
        case inspect.BoolType():
            return "true or false"
        case inspect.LiteralType(values):
            return " or ".join(f'"{each}"' for each in values)
        case inspect.IntType() | inspect.FloatType():
            limits = {"at least": kind.ge, "above": kind.gt, "at most": kind.le}
            bounds = " and ".join(f"{words} {limit}" for words, limit in limits.items() if limit is not None)
            number = "a whole number" if isinstance(kind, inspect.IntType) else "a number"
            return f"{number} that is {bounds}" if bounds else number
        case inspect.StrType():
            return (
                "a folder's name, with no slash and no dot at its start" if kind.pattern else "text in quotes"
            )
        case inspect.ListType(inspect.DataclassType()):
            return 'a list, such as [{ problem = "A", points = 10 }]'
        case inspect.ListType():
            return 'a list of names, such as ["A", "B"]'
        case inspect.DataclassType(cls=cls) if cls is QuestionSettings:
            return 'a question, such as { problem = "A", points = 10 }'
        case inspect.DataclassType():
            return f"a table, headed [{where}], with keys such as {kind.fields[0].name}"
    return f"a table with an entry for each name, written as {where}.NAME"


def _nested(table: dict[str, Any], kind: inspect.DictType, where: str) -> dict[str, Any]:
    """`"A.values" = 4` means what `A.values = 4` does."""
    if not isinstance(kind.value_type, inspect.DictType):
        return table
    nested: dict[str, Any] = {key: item for key, item in table.items() if "." not in key}
    for key in table.keys() - nested.keys():
        outer, _, inner = key.partition(".")
        others = _tidy(nested.get(outer, {}), kind.value_type, f"{where}.{outer}")
        nested[outer] = {**others, inner: table[key]}
    return nested
