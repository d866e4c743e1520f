"""course.toml. Keys may be in any letter case, and an unknown one is named with the nearest that exists."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, inspect

from autograder.course.settings_advice import EXAMPLES, Where, dotted, expected, found, quotes_advice
from autograder.course.settings_file import SettingsFile, plain_key
from autograder.errors import nearest

FORMAT = 1
Points = Annotated[float, Meta(ge=0, le=10_000)]
Days = Annotated[int, Meta(ge=0, le=1000)]
Name = Annotated[str, Meta(pattern=r"^\w[\w.-]{0,99}$")]
CourseId = Annotated[str, Meta(pattern=r"^[^./\\][^/\\]{0,99}$")]  # any one folder name, as in nbgrader


@dataclass(frozen=True)
class CourseSettings:
    id: CourseId = "uat"
    title: str = "Universal approximation"
    timezone: str = ""
    exchange: str = ""
    pool_size: Annotated[int, Meta(ge=1, le=5000)] = 500
    sample_seed: str = ""  # makes the homework pools public, so it is for samples only


@dataclass(frozen=True)
class ServerSettings:
    url: str = ""  # of the https proxy through which other machines reach it
    host: str = "127.0.0.1"
    port: Annotated[int, Meta(ge=1, le=65535)] = 8000


@dataclass(frozen=True)
class LtiSettings:
    """What an LMS shows about a tool that has been registered with it."""

    platform_id: str
    client_id: str
    keyset_url: str
    token_url: str
    authentication_url: str
    token_audience: str = ""  # for an LMS that wants another than `token_url`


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
    tries: Annotated[int, Meta(ge=0, le=1000)] = 0  # how often the server gives results before the deadline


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
    calculator: bool = True
    exam_parts: bool = False  # whether to ask the parts that problems keep for exams
    practice: list[str] = field(default_factory=list)  # the practice page's problems; by default the exam's


@dataclass(frozen=True)
class Settings:
    format: Annotated[int, Meta(ge=1, le=FORMAT)] = FORMAT
    course: CourseSettings = CourseSettings()
    late: LateSettings = LateSettings()
    server: ServerSettings = ServerSettings()
    lti: LtiSettings | None = None
    students: dict[str, StudentSettings] = field(default_factory=dict)
    assignments: dict[Name, AssignmentSettings] = field(default_factory=dict)
    exams: dict[Name, ExamSettings] = field(default_factory=dict)
    nbgrader: dict[str, Schedule] = field(default_factory=dict)  # ordinary assignments that follow `late`

    @property
    def schedules(self) -> dict[str, dict[str, Schedule]]:
        """Everything that can have a due date, by its table and its name."""
        return {"assignments": {**self.assignments}, "exams": {**self.exams}, "nbgrader": self.nbgrader}

    def place(self, name: str) -> Where:
        """The keys that lead to the table of an assignment or exam."""
        places = ((table, key) for table, named in self.schedules.items() for key in named)
        return next(((table, key) for table, key in places if key.casefold() == name.casefold()), ())


# Where each key belongs, for one that is typed under the wrong heading.
HOMES: dict[str, type] = {
    "[course]": CourseSettings,
    "[late]": LateSettings,
    "[server]": ServerSettings,
    "[lti]": LtiSettings,
    "[students.ID]": StudentSettings,
    "[assignments.NAME]": AssignmentSettings,
    "[exams.NAME]": ExamSettings,
}


def read_settings(path: Path) -> Settings:
    return settings_in(SettingsFile(path))


def settings_in(file: SettingsFile) -> Settings:
    if isinstance(format := file.data.get("format"), int) and format > FORMAT:
        raise file.refusal(f"{file.path} was written for a newer uatkit. Upgrade uatkit to use it.", "format")
    settings = msgspec.convert(_Reader(file).tidy(file.data, inspect.type_info(Settings), ()), Settings)
    seen = set()
    for table, named in settings.schedules.items():
        for name in named:
            if name.casefold() in seen:
                complaint = f"course.toml has more than one assignment or exam called '{name}'. Rename one."
                raise file.refusal(complaint, table, name)
            seen.add(name.casefold())
    return settings


def doubts(settings: Settings, file: SettingsFile, name: str) -> list[str]:
    """A warning for each rule on late work that is valid, but is surely not what was meant."""
    if not (place := settings.place(name)):
        return []  # an ordinary assignment, whose lateness is left to nbgrader
    table, key = map(str, place)
    own, warnings = settings.schedules[table][key].late or LateSettings(), []
    if own.slip_days and not settings.late.slip_days:
        warning = (
            f"Nobody has slip days to spend on {name}. Its `late.slip_days` only limits those of the term, "
            "which `slip_days` under [late] gives."
        )
        warnings.append(file.with_line(warning, *place, "late", "slip_days"))
    late, where = (settings.late, ()) if own.percent_per_day is None else (own, place)
    if 0 < (percent := late.percent_per_day or 0) < 1:
        warning = (
            f"A late day of {name} costs only {percent:g}%. For {100 * percent:g}%, write {100 * percent:g}."
        )
        warnings.append(file.with_line(warning, *where, "late", "percent_per_day"))
    return warnings


class _Reader:
    """Spells each value as the schema does. One that does not fit is refused here, in a sentence."""

    def __init__(self, file: SettingsFile) -> None:
        self.file = file

    def tidy(self, value: Any, kind: inspect.Type, where: Where) -> Any:
        match kind, value:
            case inspect.AnyType(), _:
                return value
            case inspect.UnionType(types), _:
                return self.tidy(value, types[0], where)
            case inspect.DataclassType(), dict():
                return self._table(value, kind, where)
            case inspect.DataclassType(cls=cls), str() if cls is QuestionSettings:
                return {"problem": value}
            case inspect.DictType(), dict():
                for key in value:
                    self._require_name(key, value[key], kind, where)
                entries = self._nested(value, kind, where)
                return {key: self.tidy(item, kind.value_type, (*where, key)) for key, item in entries.items()}
            case inspect.ListType(), str():
                return self.tidy([item for item in re.split(r"[\s,;]+", value) if item], kind, where)
            case inspect.ListType(), list() if len(value) >= (kind.min_length or 0):
                return [self.tidy(item, kind.item_type, (*where, place)) for place, item in enumerate(value)]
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
        complaint = (
            f"In course.toml, {dotted(where)} is {found(value)}, but it must be {expected(kind, where)}."
        )
        example = EXAMPLES.get(plain_key(str(where[-1])), "")
        raise self.file.refusal(f"{complaint} {example}".strip(), *where)

    def _table(self, table: dict[str, Any], kind: inspect.DataclassType, where: Where) -> dict[str, Any]:
        known = {each.name: each for each in kind.fields}
        place = f"[{dotted(where)}]" if where else "the top level"
        tidy = {}
        for key, item in table.items():
            if (name := plain_key(key)) not in known:
                complaint = f"course.toml has an unknown key '{key}' in {place}."
                raise self.file.refusal(f"{complaint} {_advice(key, item, kind.cls, where)}", *where, key)
            if name in tidy:
                raise self.file.refusal(f"course.toml sets '{name}' twice in {place}. Keep one.", *where, key)
            tidy[name] = self.tidy(item, known[name].type, (*where, key))
        for name, each in known.items():
            if each.required and name not in tidy:
                complaint = f"In course.toml, {place} needs {name}, which is {expected(each.type, (name,))}."
                raise self.file.refusal(complaint, *where)
        return tidy

    def _require_name(self, name: str, value: Any, kind: inspect.DictType, where: Where) -> None:
        entry, pattern = kind.value_type, getattr(kind.key_type, "pattern", None)
        is_a_key = isinstance(entry, inspect.DataclassType) and plain_key(name) in _keys(entry.cls)
        if is_a_key and not isinstance(value, dict):
            complaint = f"In course.toml, '{name}' needs a heading that has a name: [{dotted(where)}.NAME]."
            raise self.file.refusal(complaint, *where, name)
        if pattern and not re.fullmatch(pattern, name):
            usable = "-".join(re.findall(r"\w+", name.lower()))[:100] or "week1"
            raise self.file.refusal(
                f"In course.toml, the name {name!r} cannot be used, since it names folders and files. Use up "
                f"to 100 letters, digits, dots, hyphens and underscores, as in [{dotted((*where, usable))}], "
                "and put what students should read in its `title`.",
                *where,
                name,
            )

    def _nested(self, table: dict[str, Any], kind: inspect.DictType, where: Where) -> dict[str, Any]:
        """`"A.values" = 4` means what `A.values = 4` does."""
        if not isinstance(kind.value_type, inspect.DictType):
            return table
        nested: dict[str, Any] = {key: item for key, item in table.items() if "." not in key}
        for key in [key for key in table if "." in key]:
            outer, _, inner = key.partition(".")
            others = self.tidy(nested.get(outer, {}), kind.value_type, (*where, outer))
            nested[outer] = {**others, inner: table[key]}
        return nested


def _keys(table: type) -> list[str]:
    return [each.name for each in fields(table)]


def _advice(key: str, value: Any, table: type, where: Where) -> str:
    """What to do about a key that this table does not have."""
    name, known = plain_key(key), _keys(table)
    if issubclass(table, Schedule | StudentSettings) and _leads_to(value, known):
        return quotes_advice(where, {key: value}, is_heading=True, keys=frozenset(known))
    if issubclass(table, Schedule) and name in _keys(LateSettings):
        return f"Write late.{name} here, or put it under [late] for the whole course."
    if table is ExamSettings and name == "problems":
        return 'An exam lists them as questions = [{ problem = "A", points = 10 }].'
    if table is not QuestionSettings and (homes := [at for at, home in HOMES.items() if name in _keys(home)]):
        return f"It belongs under {' or '.join(homes)}."
    return nearest(name, known)


def _leads_to(value: Any, keys: list[str]) -> bool:
    """Whether it is a table that has one of these keys, at any depth."""
    return isinstance(value, dict) and any(
        plain_key(key) in keys or _leads_to(item, keys) for key, item in value.items()
    )
