"""Bringing a paper's stored marks into line with a mended key, without the sheet that they came from."""

from autograder.bank.blanks import Number, Short, key_of
from autograder.bank.marker import BlankVerdict, Marker, read_answer
from autograder.bank.results import PartResult
from autograder.bank.variant import Variant

ROUNDING = 1e-7  # relative: a stored answer has 8 significant digits


def remarked(marker: Marker, variant: Variant, stored: list[PartResult]) -> list[PartResult]:
    """One question's stored parts, marked again if today's keys contradict them."""
    problem = marker.problem
    before = {verdict.blank: verdict for part in stored for verdict in part.verdicts}
    given = [blank for blank in problem.short_blanks if blank.name in before and before[blank.name].given]
    if not any(_contradicts(blank, variant, before[blank.name]) for blank in given):
        return stored
    answers = {blank.name: before[blank.name].given for blank in given}
    verdicts = {
        name: verdict if name in answers else before.get(name, verdict)
        for name, verdict in marker.mark(variant, answers).items()
    }
    return [
        PartResult.of(problem, part, [verdicts[blank.name] for blank in part.blanks])
        for part in problem.parts
    ]


def _contradicts(blank: Short, variant: Variant, verdict: BlankVerdict) -> bool:
    """Only by more than the rounding of the stored answer could explain."""
    answer, key, was_right = (
        read_answer(blank, verdict.given),
        key_of(blank, variant),
        verdict.outcome == "right",
    )
    if not isinstance(blank, Number):
        return (answer == key) != was_right
    miss, doubt = abs(float(answer) - key), ROUNDING * max(abs(key), 1)
    if was_right:
        return miss > blank.tolerance + doubt
    return miss < blank.tolerance - doubt if blank.tolerance else miss == 0 and doubt < 1
