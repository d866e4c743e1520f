"""A stepper through the rounds of Theorem 3.4, as uatkit carries them out on sin 2πx."""

from enum import IntEnum
from functools import cache

import numpy as np

from autograder.render.play.frames import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    UNIT_INTERVAL,
    Axis,
    Frame,
    InteractiveFigure,
    Plot,
    Shape,
    Slider,
    Style,
    numbered,
    rectangle,
)
from uatkit import Network, Target
from uatkit.levels import level_sets
from uatkit.theorem import Round, approximate

TARGET, TOLERANCE = Target("trigonometric", (1, 2 * np.pi)), 0.1
X = np.linspace(0, 1, 3001)
NOW, BEFORE = Style("line", BLUE, "now"), Style("dashed", GREY, "before")
TOO_HIGH, TOO_LOW = Style("area", ORANGE, "U₊"), Style("area", GREEN, "U₋")


class Stage(IntEnum):
    """The steps of a round. Each adds to what the one before it shows."""

    RESIDUAL = 1
    BAND = 2
    SETS = 3
    SEPARATOR = 4
    CORRECTION = 5
    ERROR = 6


SENTENCES = {
    Stage.RESIDUAL: "The residual is f − T, and its greatest size is the error, E = {E:.3g}.",
    Stage.BAND: "We take α = 3E/4 = {alpha:.3g}, and mark the band from −α/3 to α/3.",
    Stage.SETS: "U₊ is where the residual is above the band, and U₋ is where it is below the band.",
    Stage.SEPARATOR: "Lemma 3.3 gives a separator H that is above 5/6 on U₊ and below 1/6 on U₋.",
    Stage.CORRECTION: "We replace f by f − αH + α/2, which is lower on U₊ and higher on U₋.",
    Stage.ERROR: "The error has fallen from {E:.3g} to {after:.3g}, and the proof promised α = {alpha:.3g}.",
}
NEXT_RESIDUAL = "We zoom in on the new residual f − T, whose greatest size is the error, E = {E:.3g}."


@cache
def rounds() -> InteractiveFigure:
    steps = [(number, stage) for number in range(1, len(_trace()) + 1) for stage in Stage]
    return InteractiveFigure(
        "The proof, round by round",
        "One round of the proof on a sine wave. The separator H is high on U₊, where the residual is "
        "above a band, and low on U₋, where it is below. The correction then cuts the error by more than "
        "the quarter that the proof promises.",
        [Slider("Round", steps, steps[0], lambda step: f"{step[0]}, step {step[1]} of {len(Stage)}")],
        lambda step: _frame(*step),
        still=[(2, Stage.ERROR)],
        is_stepper=True,
    )


@cache
def _trace() -> tuple[Round, ...]:
    return approximate(TARGET, TOLERANCE).trace


@cache
def _network_after(count: int) -> Network:
    if not count:
        return Network.constant(0, depth=3)
    last = _trace()[count - 1]
    return _network_after(count - 1) - last.alpha * last.H + last.alpha / 2


def _frame(number: int, stage: Stage) -> Frame:
    this = _trace()[number - 1]
    plots = [plot(number, stage) for plot in (_residual, _separator, _fit, _errors)]
    sentence = NEXT_RESIDUAL if number > 1 and stage == Stage.RESIDUAL else SENTENCES[stage]
    return Frame(plots, sentence.format(E=this.before, alpha=this.alpha, after=this.after))


def _residual(number: int, stage: Stage) -> Plot:
    """Its axis reaches just past ±E, so each round is magnified more than the last."""
    this = _trace()[number - 1]
    E, alpha = this.before, this.alpha
    ticks, shapes = [(-E, "−E"), (0.0, "0"), (E, "E")], []
    if stage >= Stage.BAND:
        ticks += [(-alpha / 3, "−α/3"), (alpha / 3, "α/3")]
        shapes.append(rectangle(Style("area", GREY, "band"), 0, 1, -alpha / 3, alpha / 3))
    if stage >= Stage.SETS:
        shapes += _sets(number, high=(alpha / 3, E), low=(-E, -alpha / 3))
    if stage >= Stage.ERROR:
        ticks += [(-alpha, "−α"), (alpha, "α")]
        shapes += [Shape(Style("dashed", PINK), [0, 1], [level, level]) for level in (-alpha, alpha)]
    shapes += [Shape(style, X, f(X) - TARGET(X)) for style, f in _networks(number, stage)]
    return Plot("Residual f − T", 160, UNIT_INTERVAL, Axis(-1.06 * E, 1.06 * E, tuple(ticks)), shapes)


def _separator(number: int, stage: Stage) -> Plot:
    shapes = []
    if stage >= Stage.SEPARATOR:
        shapes = _sets(number, high=(5 / 6, 1), low=(0, 1 / 6))
        shapes.append(Shape(Style("line", PINK), X, _trace()[number - 1].H(X)))
    up = Axis(-0.05, 1.05, ((0, "0"), (1 / 6, "1/6"), (5 / 6, "5/6"), (1, "1")))
    return Plot("Separator H", 100, UNIT_INTERVAL, up, shapes)


def _fit(number: int, stage: Stage) -> Plot:
    shapes = [Shape(Style("dashed", ORANGE, "T = sin 2πx"), X, TARGET(X))]
    shapes += [Shape(style, X, f(X)) for style, f in _networks(number, stage)]
    return Plot("Network f", 160, UNIT_INTERVAL, numbered(-1.15, 1.15, -1, 0, 1), shapes)


def _errors(number: int, stage: Stage) -> Plot:
    errors = [_trace()[0].before, *(each.after for each in _trace())]
    counts = np.arange(len(errors))
    known = number + 1 if stage >= Stage.ERROR else number
    shapes = [
        Shape(Style("dashed", PINK, "promised"), counts, errors[0] * (3 / 4) ** counts),
        Shape(Style("dots", BLUE, "measured"), counts[:known], errors[:known]),
    ]
    across = numbered(-0.2, counts[-1] + 0.2, *counts.tolist())
    return Plot("Error by round", 100, across, numbered(-0.05, 1.1, 0, 0.5, 1), shapes)


def _networks(number: int, stage: Stage) -> list[tuple[Style, Network]]:
    """The network that the round starts from and, once it is made, the corrected one."""
    if stage < Stage.CORRECTION:
        return [(NOW, _network_after(number - 1))]
    return [(BEFORE, _network_after(number - 1)), (NOW, _network_after(number))]


def _sets(number: int, high: tuple[float, float], low: tuple[float, float]) -> list[Shape]:
    """A rectangle over each interval of U₊ and of U₋, between the heights given for that set."""
    too_high, too_low = level_sets(_network_after(number - 1), TARGET, _trace()[number - 1].alpha / 3)
    return [
        *(rectangle(TOO_HIGH, *interval, *high) for interval in too_high),
        *(rectangle(TOO_LOW, *interval, *low) for interval in too_low),
    ]
