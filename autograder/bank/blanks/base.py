"""What every answer type can do. Notebooks, papers, quizzes and the marker use only these methods."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from autograder.bank.variant import Variant

if TYPE_CHECKING:
    from autograder.bank.folder import Folder

# A short answer that suits paper also suits a quiz and the practice page.
Medium = Literal["paper", "notebook", "quiz"]


@dataclass(frozen=True)
class Blank:
    """Something that a student fills in. Its name is the Python name that holds the answer."""

    name: str
    _: KW_ONLY
    points: float = 1

    is_essay: ClassVar[bool] = False

    @property
    def usual_minutes(self) -> float:
        """The time that a blank of this type takes, for parts whose author gives none."""
        return 2

    def suits(self, medium: Medium) -> bool:
        return medium == "notebook"

    @property
    def boxes(self) -> Sequence[AnswerBox]:
        """The places where it is written on paper. Each is marked by itself."""
        return ()

    def loaded(self, folder: Folder) -> Self:
        """Returns the blank with whatever it takes from its problem's other files."""
        return self

    def starter(self, is_first: bool) -> str:
        """What stands in the answer cell until the student answers."""
        return ""

    def structure(self) -> list[Any]:
        """What must stay the same for an issued exam to be marked."""
        return [self.name, type(self).__name__]

    def wording(self) -> list[Any]:
        """What students read of it, with its points."""
        return []

    def argument_faults(self) -> Iterator[str]:
        """Yields a part of a sentence for each argument of the wrong kind."""
        if not isinstance(self.points, int | float):
            yield f"the points of {self.name} must be a number"

    def faults(self, others: Sequence[Blank]) -> Iterator[str]:
        """Yields a part of a sentence for each other slip. `others` are the problem's other blanks."""
        if not self.points > 0:
            yield f"{self.name} has no points (a function gets them from a @check in checks.py)"


@dataclass(frozen=True)
class Follow:
    """How an answer follows from an earlier one. `rule` gives None where a slip makes the step trivial."""

    earlier: str
    rule: Callable[[Variant, Any], Any]


@dataclass(frozen=True)
class ShortAnswer(Blank, ABC):
    """A blank that is marked against a key. `wrong` maps a mistake's name to the answer that it gives."""

    label: str
    _: KW_ONLY
    wrong: Mapping[str, Any] = field(default_factory=dict)
    follows: Follow | None = None
    tolerance: float = 0

    is_numeric: ClassVar[bool] = False

    def suits(self, medium: Medium) -> bool:
        return True

    @property
    @abstractmethod
    def rows(self) -> Sequence[Sequence[AnswerBox]]:
        """Its boxes, as they are laid out."""

    @property
    def boxes(self) -> Sequence[AnswerBox]:
        return [box for row in self.rows for box in row]

    @property
    @abstractmethod
    def demand(self) -> str:
        """What is asked for, such as "a whole number"."""

    @property
    @abstractmethod
    def form(self) -> tuple[Any, ...]:
        """The name of its reader in `reading.READERS`, then that reader's arguments."""

    def options_for(self, variant: Variant) -> dict[str, str]:
        """The text of each option, by its letter."""
        return {}

    @abstractmethod
    def key_for(self, variant: Variant) -> Any: ...

    @abstractmethod
    def wrong_answers(self, variant: Variant) -> dict[str, Any]:
        """What each mistake that applies to this variant gives."""

    @abstractmethod
    def by_box(self, value: Any) -> dict[str, Any]:
        """A notebook's value, dealt out to the boxes. A ValueError says why it cannot be."""

    def readable(self, answers: Mapping[str, Any]) -> dict[str, Any]:
        """The answers that its boxes can read, by box."""
        read = {}
        for box in self.boxes:
            with suppress(ValueError):
                read[box.name] = box.read(answers.get(box.name))
        return read

    @abstractmethod
    def joined(self, answers: Sequence[Any]) -> Any:
        """The boxes' answers as one value, which a `Follow` rule is given."""

    @abstractmethod
    def as_code(self, answer: Any) -> str:
        """The line of Python that gives this answer."""

    def arrange(self, variant: Variant, ordered: Callable[[tuple[str, ...], bool], list[str]]) -> None:
        """Store in a new variant whatever else is drawn for this blank."""

    @abstractmethod
    def require_fair(self, variant: Variant) -> None:
        """Raise `Redraw` unless the key can be asked for, and told from every listed mistake."""

    def fits(self, stored: Variant) -> bool:
        """Whether a variant that was drawn earlier can still be asked with this blank."""
        return True

    def starter(self, is_first: bool) -> str:
        return f"{self.name} = ..."

    def argument_faults(self) -> Iterator[str]:
        yield from super().argument_faults()
        if not isinstance(self.label, str):
            yield f"the label of {self.name} must be text in quotes"
        if not isinstance(self.wrong, Mapping):
            yield f"`wrong` of {self.name} must map each mistake's name to the answer that it gives"
        if not isinstance(self.follows, Follow | None):
            yield f"`follows` of {self.name} must be a Follow(earlier, rule)"


@dataclass(frozen=True)
class AnswerBox(ShortAnswer):
    """A short answer that fills one box."""

    @property
    def rows(self) -> Sequence[Sequence[AnswerBox]]:
        return [[self]]

    @property
    @abstractmethod
    def widget(self) -> str:
        """How a quiz asks for it: as a typed "number", as "one" option, or as "several"."""

    def by_box(self, value: Any) -> dict[str, Any]:
        return {self.name: value}

    def joined(self, answers: Sequence[Any]) -> Any:
        return answers[0]

    @abstractmethod
    def read(self, value: Any) -> Any:
        """The answer that a value or text holds. A ValueError says what it is instead."""

    @abstractmethod
    def accepts(self, given: Any, expected: Any) -> bool: ...

    @abstractmethod
    def printed(self, answer: Any) -> str:
        """An answer as the key to a paper shows it."""

    @abstractmethod
    def symptom(self, given: str, variant: Variant) -> tuple[str, str]:
        """A wrong answer in words that fit every variant: plain text, then any Markdown of the problem's."""

    @abstractmethod
    def varies(self, pool: Sequence[Variant]) -> bool:
        """Whether these variants have different keys."""

    def why_wrong(self, given: str) -> str:
        """What a student is told of a wrong answer, as it was stored. It tells nothing about the key."""
        return "This is not the right answer."

    def unshown_fault(self, given: Any) -> str:
        """A sentence about what is wrong with an answer, if it cannot be seen once the answer is stored."""
        return ""

    def is_rounded_key(self, given: Any, variant: Variant) -> bool:
        """Whether a wrong answer looks like the key with too few digits."""
        return False

    def is_too_close_to_call(self, given: str, variant: Variant) -> bool:
        """Whether an answer was stored too coarsely to be marked again."""
        return False
