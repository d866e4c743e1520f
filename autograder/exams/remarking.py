"""Marking a paper again from its stored answers, so that a mended key reaches it without its sheet."""

from autograder.bank.marker import Marker
from autograder.bank.results import PartResult
from autograder.bank.variant import Variant


def remarked(marker: Marker, variant: Variant, stored: list[PartResult]) -> list[PartResult]:
    """One question's parts under today's keys and rules. They are the stored ones if no outcome changes."""
    problem = marker.problem
    before = {verdict.blank: verdict for part in stored for verdict in part.verdicts}
    answers = {name: verdict.given for name, verdict in before.items() if verdict.given}
    now = marker.mark(variant, answers)
    for box in problem.boxes:
        if box.name not in answers or box.is_too_close_to_call(answers[box.name], variant):
            now[box.name] = before.get(box.name, now[box.name])
    if all(now[name].outcome == verdict.outcome for name, verdict in before.items()):
        return stored
    return [PartResult.of(problem, part, [now[box.name] for box in part.boxes]) for part in problem.parts]
