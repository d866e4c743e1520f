"""What grading found in one submission. The gradebook stores it, and every page is drawn from it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Part, Problem
from autograder.files.writing import digest
from uatkit.sketch import Sketch

AWAITS_REVIEW = "A person has still to check what was read on the scan."  # the reason of an undecided verdict


@dataclass
class Output:
    kind: Literal["text", "error", "image", "sketch"]
    text: str = ""  # for an image, a PNG in base64
    sketch: Sketch | None = None


@dataclass
class Work:
    """A cell that the student wrote, or a picture of their code, with the released cell it belongs at."""

    at: str
    kind: Literal["code", "prose", "picture"]
    source: str  # for the plot that a marked function draws, the call that drew it
    outputs: list[Output] = field(default_factory=list)


@dataclass
class PartResult:
    problem: str
    part: str
    points: float
    score: float | None  # None until a person marks it
    essay: bool = False
    verdicts: list[BlankVerdict] = field(default_factory=list)
    digest: str = ""  # of the answer, to notice a change under a hand mark
    note: str = ""  # for the student, where staff have changed the part's score

    @classmethod
    def of(
        cls, problem: Problem, part: Part, verdicts: list[BlankVerdict], written: Sequence[str] = ()
    ) -> "PartResult":
        """Add up a part. `written` is the code or the essay behind it."""
        score: float | None = min(round(part.scaled(sum(each.score for each in verdicts)), 6), part.points)
        if any(written) if part.is_essay else any(each.outcome == "undecided" for each in verdicts):
            score = None
        facts = list(written), [(each.given, each.outcome) for each in verdicts], part.points
        return cls(problem.id, part.name, part.points, score, part.is_essay, verdicts, digest(facts)[:16])

    @property
    def id(self) -> str:
        return f"{self.problem}-{self.part}"

    @property
    def awaits_review(self) -> bool:
        return self.score is None and any(verdict.reason == AWAITS_REVIEW for verdict in self.verdicts)

    @property
    def is_withheld(self) -> bool:
        return bool(self.verdicts) and all(verdict.outcome == "withheld" for verdict in self.verdicts)

    @property
    def is_unanswered(self) -> bool:
        """An essay is scored automatically only when nothing is written."""
        if self.essay and self.note:  # a person has marked it
            return False
        return self.score == 0 and all(verdict.outcome == "blank" for verdict in self.verdicts)


@dataclass
class Result:
    state: Literal["graded", "held", "unreadable", "error"]
    flags: list[str] = field(default_factory=list)
    numbers_for: str = ""  # the id whose variants were marked
    other_id: str = ""  # an id inside the notebook that is not the student's
    hub_id_trusted: bool = False  # marked on `other_id`, the student's second name on a JupyterHub
    parts: list[PartResult] = field(default_factory=list)
    fits: dict[str, list[int]] = field(default_factory=dict)  # other variants that a problem's numbers fit
    work: list[Work] = field(default_factory=list)

    def held_if_shared(self, classmates_ids: Container[str]) -> "Result":
        """Returns the result as held, if it was marked on a hub login that a classmate has too."""
        if not self.hub_id_trusted or self.other_id not in classmates_ids:
            return self
        flag = f"The notebook uses the id '{self.other_id}', and so does a classmate. One may be a copy."
        return replace(self, state="held", flags=[*self.flags, flag])

    @property
    def has_no_answers(self) -> bool:
        return all(part.is_unanswered for part in self.parts)

    @property
    def score(self) -> float:
        return round(sum(part.score or 0 for part in self.parts), 6)
