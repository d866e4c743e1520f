"""The lines of feedback on a part, for the student's page, the formgrader and Gradescope alike.

What follows from the question or from other verdicts is worded here, so that older results gain it too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from autograder.bank.blanks.base import AnswerBox
from autograder.bank.handout import Handout
from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Mistake, Part, Problem
from autograder.bank.questions import Prompt
from autograder.bank.results import Result

SIGNS = {"right": "✓", "follows": "✓", "wrong": "✗", "blank": "○", "undecided": "?", "withheld": "·"}
NO_ANSWERS = "It holds no answers. Did you hand in an empty copy, or forget to save it first?"
UNDEFINED_HELPER = re.compile(r"Your code uses (\w+), which is not defined\.")
NAME_ERROR = re.compile(r"NameError: name '(\w+)' is not defined")


@dataclass
class FeedbackLine:
    """What is said of one box or one check."""

    verdict: BlankVerdict
    label: str  # Markdown; empty where only the answer's name is known
    chosen: list[str]  # the text of each option that was picked
    reason: str  # never empty for a wrong answer
    causes: list[str]  # sentences about what lies behind it, which no earlier line of the part has
    mistakes: list[Mistake]
    repeats: bool  # whether the last counterexample above it is the same, with the same reason
    score: float
    points: float

    @property
    def sign(self) -> str:
        return SIGNS[self.verdict.outcome]

    def as_text(self) -> str:
        verdict = self.verdict
        lines = [f"{self.sign} {self.label or verdict.blank}"]
        if verdict.outcome == "blank":
            lines.append("Not answered.")
        if verdict.given:
            lines.append(f"You gave {verdict.given}.")
        if self.repeats:
            lines.append("It fails on the same call as above.")
        elif example := verdict.counterexample:
            lines.append(f"Try: {example.call}")
            if example.returned:
                lines.append(f"It returned: {example.returned}")
        if self.reason and not self.repeats:
            lines.append(self.reason)
        hints = [f"{mistake.title}. {mistake.hint}" for mistake in self.mistakes]
        return "\n    ".join([*lines, *self.causes, *hints])


class Explainer:
    """Words the verdicts of one result. On paper, `box_labels` holds what each box was called there."""

    def __init__(self, handout: Handout, result: Result, box_labels: Mapping[str, str] | None = None) -> None:
        self._verdicts = {part.id: part.verdicts for part in result.parts}
        self._box_labels = box_labels
        self._unanswered: dict[str, str] = {}  # the number of the part, by the answer's name
        self._wrong: dict[str, str] = {}
        for problem in handout.problems:
            for part in problem.parts:
                self._note_losses(problem, part)

    def lines(self, problem: Problem, part: Part, prompts: Sequence[Prompt] = ()) -> list[FeedbackLine]:
        """Returns a line for each verdict. Without `prompts`, an answer is labelled with its Python name."""
        by_name = {each.blank.name: each for prompt in prompts for each in (prompt, *prompt.boxes)}
        boxes = {box.name: box for box in part.boxes}
        lines: list[FeedbackLine] = []
        said: set[str] = set()
        last_failure = None
        scale = part.scaled(1)
        for verdict in self._verdicts[problem.row_of(part)]:
            prompt = by_name.get(verdict.blank)
            options = prompt.options if prompt else {}
            reason, causes = "", []
            if verdict.outcome != "right":
                reason = self._reason(problem, verdict, boxes.get(verdict.blank))
                causes = [cause for cause in self._causes(verdict, reason) if cause not in said]
                said.update(causes)
            lines.append(
                FeedbackLine(
                    verdict,
                    label=prompt.label if prompt else verdict.line,
                    chosen=[text for letter, text in options.items() if letter in verdict.given.split(", ")],
                    reason=reason,
                    causes=causes,
                    mistakes=[
                        problem.mistakes[name] for name in verdict.mistakes if name in problem.mistakes
                    ],
                    repeats=(verdict.counterexample, reason) == last_failure,
                    score=scale * verdict.score,
                    points=scale * verdict.points,
                )
            )
            if verdict.counterexample:
                last_failure = verdict.counterexample, reason
        return lines

    def lost_helpers(self, problem: Problem, part: Part) -> list[str]:
        """A sentence on each lost answer that the part uses, if one lies behind every cross of the part."""
        own = {blank.name for blank in part.blanks}
        helpers = [
            [name for name in verdict.uses if self._is_lost(name) and name not in own]
            for verdict in self._verdicts[problem.row_of(part)]
            if not verdict.score
        ]
        return list(map(self._about_helper, dict.fromkeys(chain(*helpers)))) if all(helpers) else []

    def error_text(self, text: str) -> str:
        """The grader leaves an unanswered function out, so Python takes its name for an unknown one."""

        def reworded(found: re.Match[str], wording: str) -> str:
            number = self._unanswered.get(found[1])
            return wording.format(name=found[1], number=number) if number else found[0]

        text = NAME_ERROR.sub(lambda found: reworded(found, "`{name}` ({number}) is unanswered"), text)
        helper = "Your code uses `{name}` ({number}), which is unanswered."
        return UNDEFINED_HELPER.sub(lambda found: reworded(found, helper), text)

    def _note_losses(self, problem: Problem, part: Part) -> None:
        verdicts = self._verdicts[problem.row_of(part)]
        if all(verdict.outcome == "right" for verdict in verdicts):
            return
        for blank in part.blanks:
            names = {blank.name, *(box.name for box in blank.boxes)}
            outcomes = {verdict.outcome for verdict in verdicts if verdict.blank in names}
            if outcomes == {"blank"}:
                self._unanswered[blank.name] = problem.number_of(part)
            elif outcomes & {"wrong", "blank"}:
                self._wrong[blank.name] = problem.number_of(part)

    def _reason(self, problem: Problem, verdict: BlankVerdict, box: AnswerBox | None) -> str:
        reason = verdict.reason and self.error_text(verdict.reason)
        if self._box_labels is not None:
            reason = self._on_paper(problem, verdict, self._box_labels)
        if verdict.outcome != "wrong":
            return reason
        if box and verdict.given:
            return f"{box.why_wrong(verdict.given)} {reason}".strip()
        return reason or "Its result does not pass this check."  # an author's bare `assert`

    @staticmethod
    def _on_paper(problem: Problem, verdict: BlankVerdict, labels: Mapping[str, str]) -> str:
        """A paper has no Python names, and what went wrong with its answer sheet is for staff."""
        if verdict.outcome == "undecided":
            return "This box could not be marked automatically."
        reason = verdict.reason
        for blank in problem.short_blanks if reason else []:
            first, last = (labels[box.name] for box in (blank.boxes[0], blank.boxes[-1]))
            called = f"answer {first}" if first == last else f"answers {first} to {last}"
            reason = re.sub(rf"(?<=from your ){blank.name}\b", called, reason)
        return reason

    def _causes(self, verdict: BlankVerdict, reason: str) -> Iterator[str]:
        told = reason
        if verdict.failed_statement and (error := self.error_text(verdict.failed_statement)) not in reason:
            told += error
            yield f"It relies on a statement that did not finish. {error}"
        for name in verdict.uses:
            is_told = f"`{name}` ({self._unanswered.get(name)})" in told
            if self._is_lost(name) and not is_told:
                yield self._about_helper(name)

    def _is_lost(self, name: str) -> bool:
        return name in self._unanswered or name in self._wrong

    def _about_helper(self, name: str) -> str:
        if number := self._unanswered.get(name):
            return f"It uses `{name}` ({number}), which is unanswered. Answer that first."
        return f"It uses `{name}` ({self._wrong[name]}), which was marked wrong. The fault may lie there."
