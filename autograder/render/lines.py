"""The lines of feedback on a part, for the student's page, the formgrader and Gradescope alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from autograder.bank.marker import BlankVerdict
from autograder.bank.problem import Mistake, Part, Problem
from autograder.bank.questions import Prompt

SIGNS = {"right": "✓", "follows": "✓", "wrong": "✗", "blank": "○", "undecided": "?"}


@dataclass(frozen=True)
class FeedbackLine:
    """What is said of one box or one check."""

    verdict: BlankVerdict
    label: str  # Markdown; empty where only the answer's name is known
    chosen: list[str]  # the text of each option that was picked
    mistakes: list[Mistake]
    repeats: bool  # whether an earlier line has the same counterexample and reason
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
        if verdict.reason and not self.repeats:
            lines.append(verdict.reason)
        return "\n    ".join(lines + [f"{mistake.title}. {mistake.hint}" for mistake in self.mistakes])


def feedback_lines(
    problem: Problem, part: Part, verdicts: Sequence[BlankVerdict], prompts: Sequence[Prompt] = ()
) -> list[FeedbackLine]:
    """Returns a line for each verdict. Without `prompts`, an answer is labelled with its Python name."""
    by_name = {each.blank.name: each for prompt in prompts for each in (prompt, *prompt.boxes)}
    lines: list[FeedbackLine] = []
    for verdict in verdicts:
        prompt = by_name.get(verdict.blank)
        options = prompt.options if prompt else {}
        lines.append(
            FeedbackLine(
                verdict,
                label=prompt.label if prompt else verdict.line,
                chosen=[text for letter, text in options.items() if letter in verdict.given.split(", ")],
                mistakes=[problem.mistakes[name] for name in verdict.mistakes if name in problem.mistakes],
                repeats=any(_same_failure(verdict, line.verdict) for line in lines),
                score=part.scaled(verdict.score),
                points=part.scaled(verdict.points),
            )
        )
    return lines


def _same_failure(one: BlankVerdict, other: BlankVerdict) -> bool:
    is_same_call = one.counterexample is not None and one.counterexample == other.counterexample
    return is_same_call and one.reason == other.reason
