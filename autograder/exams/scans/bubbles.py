"""Reading bubbles. Only one that is plainly filled, or plainly empty, is read without doubt."""

from typing import Literal

import numpy as np

from autograder.exams.scans.ink import SPECK, Mask, Patch, largest_mark
from autograder.exams.scans.layout import NONE, ChoiceBox, Rect
from autograder.exams.scans.readings import UNREADABLE, Reading

State = Literal["empty", "filled", "faint", "marked", "cancelled"]

# In points, from a bubble's outline.
INSIDE = -1.5
OVERSHOOT = 2  # how far a careful filling strays
NEARBY = 6

FULL = 0.85  # the share of a filled bubble that has ink on it
DARK = 0.3  # a lighter filling may have been rubbed out
DOUBTS: dict[State, str] = {
    "faint": "A bubble is faint, and may have been rubbed out.",
    "marked": "A bubble is marked but not filled.",
    "cancelled": "A bubble looks crossed out.",
}


def read_choice(patch: Patch, box: ChoiceBox) -> Reading:
    stray = stray_ink(patch, list(box.bubbles.values()), box.captions)
    states = {name: state_of(patch, bubble, stray) for name, bubble in box.bubbles.items()}
    chosen = [name for name, state in states.items() if state in ("filled", "marked")]
    chosen = chosen or [name for name, state in states.items() if state == "faint"]
    doubts = [DOUBTS[state] for state in states.values() if state in DOUBTS]
    if len(chosen) > 1 and (NONE in chosen or not box.multiple):
        return Reading(UNREADABLE, 0.0, "More than one bubble is marked.")
    if largest_mark(stray) > SPECK:
        doubts.append("There is writing beside the bubbles.")
    entry = "".join(chosen)
    return Reading(entry or UNREADABLE, 0.5, doubts[0]) if doubts else Reading(entry, 1.0)


def stray_ink(patch: Patch, bubbles: list[Rect], printed: list[Rect]) -> Mask:
    """The ink that is neither on a bubble nor printed."""
    stray = (patch.ink > patch.faintest) & ~patch.covering(printed, 1.5)
    for bubble in bubbles:
        around = patch.around(bubble, OVERSHOOT + 1)
        stray[around.window] &= around.distances > OVERSHOOT
    return stray


def state_of(patch: Patch, bubble: Rect, stray: Mask) -> State:
    around = patch.around(bubble, NEARBY)
    ink = patch.ink[around.window]
    inside = ink[around.distances < INSIDE]
    darkness = float(np.quantile(inside, 0.8))
    has_strokes_around = np.count_nonzero(stray[around.window] & (around.distances < NEARBY)) > 2 * SPECK
    if np.mean(inside > max(patch.faintest, darkness / 2)) > FULL:
        return "faint" if darkness < DARK else "cancelled" if has_strokes_around else "filled"
    is_touched = np.count_nonzero(inside > 1.5 * patch.faintest) > SPECK / 2
    is_circled = (
        np.mean(stray[around.window][(around.distances > OVERSHOOT) & (around.distances < NEARBY)]) > 0.2
    )
    return "marked" if is_touched or is_circled else "empty"
