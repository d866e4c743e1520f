"""An essay on paper. No machine marks it: it has the points that a person gave, or it waits for them."""

from dataclasses import replace

from autograder.bank.problem import Part, Problem
from autograder.bank.reading import number_from_text, plain_signs
from autograder.bank.results import PartResult
from autograder.exams.entries import LEFT_BLANK, WRONG
from autograder.render.paper import EssaySpace

WRITTEN = "written"  # the entry for an essay that is still to be marked


def essay_result(
    essay: EssaySpace, entry: str, earlier: PartResult | None, decimal_comma: bool
) -> PartResult:
    """The result for an entry of a sheet or a scan. A ValueError says what is wrong, and what to type.

    An empty entry is not a blank essay, since a TA who types the boxes may leave the essays to someone else.
    """
    text, waiting = plain_signs(entry), waiting_essay(essay.problem, essay.part)
    if not text:
        return earlier or waiting
    if text == WRITTEN:
        return earlier if earlier and not earlier.is_unanswered else waiting
    if text in LEFT_BLANK:
        return PartResult.of(essay.problem, essay.part, [])
    most = essay.part.points
    advice = f"Type its points, from 0 to {round(most, 2):g}, or '-' if nothing is written"
    try:
        # To a marker, 2/3 means two points of three.
        points = 0.0 if text == WRONG else number_from_text(text.replace("/", "?"), decimal_comma)
    except ValueError:
        raise ValueError(f"is not a mark for an essay. {advice}") from None
    if not 0 <= points <= max(most, round(most, 2)):
        raise ValueError(f"is not within what the essay is worth. {advice}")
    note = f"A marker gave {points:g} of {round(most, 2):g} points for {essay.label}."
    return replace(waiting, score=most if points >= round(most, 2) else min(points, most), note=note)


def waiting_essay(problem: Problem, part: Part) -> PartResult:
    return PartResult.of(problem, part, [], written=["on paper"])
