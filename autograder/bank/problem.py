"""A problem: numbers to draw, parts to answer, and the mistakes that students make."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from random import Random
from typing import TYPE_CHECKING

from autograder.bank.blanks.base import AnswerBox, Blank, ShortAnswer
from autograder.bank.blanks.code import Code
from autograder.bank.variant import Variant
from autograder.errors import UatError, nearest

if TYPE_CHECKING:
    from autograder.bank.folder import Folder


@dataclass(frozen=True)
class Mistake:
    """A wrong method. Students read both fields, as Markdown, so neither gives a key away."""

    title: str
    hint: str


@dataclass(frozen=True)
class Part:
    """One question: a statement, an answer cell and a row in the gradebook."""

    name: str
    title: str
    blanks: Sequence[Blank]
    _: KW_ONLY
    paper: bool = True  # False where the numbers or choices cannot be found without a computer
    minutes: float | None = None  # the time that a typical student needs, reading included
    instead_of: str = ""  # for one of `exam_parts`: the part whose place it takes
    worth: float | None = None  # set from course.toml

    @property
    def natural_points(self) -> float:
        return sum(blank.points for blank in self.blanks)

    @property
    def points(self) -> float:
        return float(self.natural_points if self.worth is None else self.worth)

    @property
    def estimated_minutes(self) -> float:
        """The author's estimate or, without one, the usual time for its types of answer."""
        return sum(blank.usual_minutes for blank in self.blanks) if self.minutes is None else self.minutes

    def scaled(self, points: float) -> float:
        """Points of a blank or check, on the scale that the course gives this part."""
        return points * self.points / self.natural_points

    @property
    def is_essay(self) -> bool:
        return self.blanks[0].is_essay

    @property
    def suits_paper(self) -> bool:
        return self.paper and all(blank.suits("paper") for blank in self.blanks)

    @property
    def short_blanks(self) -> list[ShortAnswer]:
        return [blank for blank in self.blanks if isinstance(blank, ShortAnswer)]

    @property
    def code_blanks(self) -> list[Code]:
        return [blank for blank in self.blanks if isinstance(blank, Code)]

    @property
    def boxes(self) -> list[AnswerBox]:
        return [box for blank in self.blanks for box in blank.boxes]


@dataclass(frozen=True, eq=False)
class Problem:
    title: str
    draw: Callable[[Random], Variant]
    parts: Sequence[Part]
    mistakes: Mapping[str, Mistake] = field(default_factory=dict)
    _: KW_ONLY
    exam_parts: Sequence[Part] = ()  # which no homework sets, so that an exam can ask something new
    public: Sequence[str] = ()  # modules that the notebook carries: uatkit's, or "FILE.py"
    withheld: Sequence[str] = ()  # modules that would do one of this problem's tasks
    cpu_seconds: float = 5  # for a statement or call of the student's, unless its `Code` says otherwise
    min_variants: int = 1000  # how many distinct variants `uat check` asks for
    loaded_from: Folder | None = None

    @property
    def folder(self) -> Folder:
        if self.loaded_from is None:
            raise RuntimeError("Problems are loaded through a Bank.")
        return self.loaded_from

    @property
    def id(self) -> str:
        return self.folder.path.name

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def minutes(self) -> int:
        """The estimated time for the parts that are set. It is whole, so that printed times add up."""
        return max(1, round(sum(part.estimated_minutes for part in self.parts)))

    def call_seconds(self, function: str) -> float:
        """The CPU time for one call of a function."""
        own = (code.cpu_seconds for code in self.code_blanks if code.name == function)
        return next(own, None) or self.cpu_seconds

    @property
    def statement_seconds(self) -> float:
        """The CPU time for one statement of a cell. It does not depend on which parts are set."""
        whole = self.folder.module.problem.with_exam_parts()
        return max([self.cpu_seconds, *(code.cpu_seconds or 0 for code in whole.code_blanks)])

    @property
    def blanks(self) -> list[Blank]:
        return [blank for part in self.parts for blank in part.blanks]

    @property
    def short_blanks(self) -> list[ShortAnswer]:
        return [blank for part in self.parts for blank in part.short_blanks]

    @property
    def code_blanks(self) -> list[Code]:
        return [blank for part in self.parts for blank in part.code_blanks]

    @property
    def boxes(self) -> list[AnswerBox]:
        return [box for part in self.parts for box in part.boxes]

    def with_exam_parts(self) -> Problem:
        """This problem with every part that its author wrote."""
        return replace(self, parts=[*self.parts, *self.exam_parts], exam_parts=())

    def number_of(self, part: Part) -> str:
        """What students call the part, such as A.2."""
        return f"{self.id}.{[each.name for each in self.parts].index(part.name) + 1}"

    def row_of(self, part: Part) -> str:
        """The id of the part's grade cell."""
        return f"{self.id}-{part.name}"

    def only(self, points: Mapping[str, float | None]) -> Problem:
        """This problem with just the named parts, each worth the given points or, for None, its own."""
        written = [*self.parts, *self.exam_parts]
        known = [part.name for part in written]
        for name in points:
            if name not in known:
                raise UatError(f"Problem {self.id} has no part '{name}'. {nearest(name, known)}")
        parts = [replace(part, worth=points[part.name]) for part in written if part.name in points]
        return replace(self, parts=parts, exam_parts=())
