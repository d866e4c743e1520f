"""The interactive figures are right, and give away no key. The tests read what a browser is sent."""

import html
import json
import re
from functools import cache
from itertools import product

import numpy as np
import pytest

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.variant import Variant
from autograder.render.play import FIGURES, figure_named
from autograder.render.play.browser import figure_html, figure_script
from autograder.render.play.sigmoids import STAIRCASE_TARGET
from uatkit import Target
from uatkit.theorem import approximate

X = np.linspace(0, 1, 4001)
POOL_SIZE = 300


def sigmoid(z):
    return (1 + np.tanh(z / 2)) / 2


def points_of(path):
    """Dots are written by position, and other shapes by their moves."""
    pairs = np.array(re.findall(r"(-?\d+) (-?\d+)", path), dtype=int)
    return pairs.cumsum(axis=0) if path[0] == "m" else pairs


class Sent:
    """A figure's data, decoded as its script decodes it."""

    def __init__(self, name):
        page = figure_html(figure_named(name))
        self.data = json.loads(html.unescape(re.search("data-figure='(.*?)'", page)[1]))
        self.values = {slider["label"]: slider["values"] for slider in self.data["sliders"]}
        self.frames = dict(zip(product(*self.values.values()), self.data["frames"], strict=True))

    def sentence(self, setting):
        return self.data["sentences"][self.frames[setting][0]]

    def stated(self, setting):
        return [
            float(number) for number in re.findall(r"(?<=[ (])\d[\d.]*?(?=[ ,]|\.$)", self.sentence(setting))
        ]

    def shapes(self, setting, plot, up, label=None, kind=None):
        """The x and y of each such shape. `up` gives the values of two of the plot's ticks, by label."""
        _, axis, *shapes = self.frames[setting][1 + plot]
        percent = {label: percent for percent, label in self.data["axes"][axis]}
        scale = np.polyfit([percent[label] for label in up], list(up.values()), 1)
        found = []
        for style, path in (self.data["shapes"][each] for each in shapes):
            if label == self.data["styles"][style]["label"] or kind == self.data["styles"][style]["kind"]:
                x, y = (points_of(path) / self.data["grid"]).T
                found.append((x, np.polyval(scale, 100 * (1 - y))))
        return found


sent = cache(Sent)


def follows(curve, values, within):
    """Whether the drawn line is near the true values on X everywhere, give or take a pixel sideways."""
    padded = np.pad(values, 4, mode="edge")
    near = np.array([padded[shift : shift + len(X)] for shift in range(9)])
    drawn = np.interp(X, *curve)
    return bool(np.all((near.min(axis=0) - within <= drawn) & (drawn <= near.max(axis=0) + within)))


def test_every_step_is_the_sigmoid_that_its_sliders_name():
    for setting in sent("step").frames:
        w, center = map(float, setting)
        (curve,) = sent("step").shapes(setting, 0, {"0": 0, "1": 1}, "the step")
        assert follows(curve, sigmoid(w * (X - center)), 0.005)
        assert not follows(curve, sigmoid(w * (X - center - 0.05)), 0.005)


def test_every_bump_is_the_difference_of_its_steps():
    for setting in sent("bump").frames:
        w, left, right = map(float, setting)
        first, second = sigmoid(w * (X - left)), sigmoid(w * (X - right))
        for plot, label, values in (
            (0, "first step", first),
            (0, "second step", second),
            (1, "first step − second step", first - second),
        ):
            assert follows(*sent("bump").shapes(setting, plot, {"0": 0, "1": 1}, label), values, 0.005)


def test_every_staircase_states_its_true_error():
    f, figure = STAIRCASE_TARGET, sent("staircase")
    for setting in figure.frames:
        M, w = map(int, setting)
        heights = f((np.arange(M) + 0.5) / M)
        stairs = heights[0] + sigmoid(w * (X[:, None] - np.arange(1, M) / M)) @ np.diff(heights)
        gap = stairs - f(X)
        assert follows(*figure.shapes(setting, 0, {"0": 0, "1": 1}, "staircase N"), stairs, 0.008)
        assert follows(*figure.shapes(setting, 1, {"0": 0, "0.5": 0.5}, kind="line"), gap, 0.01)
        assert figure.stated(setting) == pytest.approx([abs(gap).max()], abs=0.0015)


def test_each_round_is_the_construction_and_does_what_its_sentences_say():
    figure, wave = sent("rounds"), np.sin(2 * np.pi * X)
    built = approximate(Target("trigonometric", (1, 2 * np.pi)), 0.1)
    assert len(figure.frames) == 6 * len(built.trace)
    f = np.zeros_like(X)
    for number, this in enumerate(built.trace, 1):
        step = {count: (f"{number}, step {count} of 6",) for count in range(1, 7)}
        residual, H = f - wave, this.H(X)
        E = abs(residual).max()
        alpha, up = 3 * E / 4, {"0": 0, "E": E}
        assert follows(*figure.shapes(step[1], 0, up, kind="line"), residual, E / 80)
        assert figure.stated(step[1]) == pytest.approx([E], rel=0.005)
        assert figure.stated(step[2]) == pytest.approx([alpha], rel=0.005)
        ((_, band),) = figure.shapes(step[2], 0, up, "band")
        assert (band.min(), band.max()) == pytest.approx((-alpha / 3, alpha / 3), abs=E / 100)
        for label, sign in (("U₊", 1), ("U₋", -1)):
            assert not figure.shapes(step[2], 0, up, label)
            drawn = [(x.min(), x.max()) for x, _ in figure.shapes(step[3], 0, up, label)]
            belongs = sign * residual >= alpha / 3
            assert all(any(lo - 0.001 <= x <= hi + 0.001 for lo, hi in drawn) for x in X[belongs])
            assert sum(hi - lo for lo, hi in drawn) == pytest.approx(belongs.mean(), abs=0.02)
            assert np.all(sign * (H[belongs] - 1 / 2) > 1 / 3)
        assert follows(*figure.shapes(step[4], 1, {"0": 0, "1": 1}, kind="line"), H, 0.006)
        f = f - this.alpha * H + this.alpha / 2
        assert follows(*figure.shapes(step[5], 2, {"0": 0, "1": 1}, kind="line"), f, 0.012)
        after = abs(f - wave).max()
        assert figure.stated(step[6]) == pytest.approx([E, after, alpha], rel=0.005) and after < alpha
        ((_, measured),) = figure.shapes(step[6], 3, {"0": 0, "1": 1}, "measured")
        assert measured[number:] == pytest.approx([after], abs=0.005)
    assert f == pytest.approx(built.network(X))


@pytest.mark.parametrize("name", FIGURES)
def test_no_shape_leaves_its_plot(name):
    width, height = sent(name).data["grid"]
    for _, path in sent(name).data["shapes"]:
        points = points_of(path)
        assert np.all((points >= 0) & (points <= (width, height)))


def on_slider(name, label, value):
    return any(abs(float(each) - abs(value)) < 0.01 for each in sent(name).values[label])


def shows_steepness(v):
    """Only w matters, since a student could move a curve sideways or mirror it."""
    return on_slider("step", "Steepness w", v.w) or on_slider("bump", "Steepness w", v.w)


def shows_edges(v):
    widths = {round(float(right) - float(left), 2) for _, left, right in sent("bump").frames}
    return round(v.right - v.left, 2) in widths


def shows_interval(v):
    return (v.a, v.b) == (STAIRCASE_TARGET.a, STAIRCASE_TARGET.b)


def states_alpha(v):
    """Whether a round of the figure has the student's α."""
    alphas = [sent("rounds").stated(each)[0] for each in sent("rounds").frames if "step 2" in each[0]]
    return any(abs(0.75 * v.E - alpha) < 0.002 for alpha in alphas)


# For each problem: whether a figure can be set to a variant's numbers, and numbers that it can be set to.
REACHES = {
    "A": (shows_steepness, Variant(w=4)),
    "B": (shows_steepness, Variant(w=-10)),
    "C": (lambda v: shows_steepness(Variant(w=getattr(v, "w", 0))), Variant(w=1)),
    "D": (lambda v: shows_steepness(v) or shows_edges(v), Variant(w=2, left=1, right=1.4)),
    "E": (shows_interval, Variant(a=0, b=1)),
    "F": (shows_interval, Variant(a=0, b=1)),
    "C3": (states_alpha, Variant(E=1)),
}


@pytest.mark.parametrize("id", REACHES)
def test_no_figure_can_be_set_to_a_students_numbers(id):
    reaches, reachable = REACHES[id]
    assert reaches(reachable)
    assert not any(map(reaches, draw_pool(Bank()[id], "play", POOL_SIZE)))


@pytest.mark.parametrize("name", ["step", "bump"])
def test_a_step_or_a_bump_is_no_calculator(name):
    """A student could rescale their numbers to the figure's, so it must show no value to within ±0.001."""
    for setting in sent(name).frames:
        assert set(re.findall(r"\d+(?:\.\d+)?", sent(name).sentence(setting))) <= set(setting)
    tolerance = Bank()["A"].short_blanks[0].tolerance
    assert all(1 / plot["height"] > 5 * tolerance for plot in sent(name).data["plots"])
    assert 1 / sent(name).data["grid"][1] > 2 * tolerance


def test_the_browser_gets_drawings_and_no_formula():
    assert not re.search(r"Math\b|\*\*|\beval\b|Function", figure_script())
    for name in FIGURES:
        assert all(re.fullmatch(r"[Mmlh\d -]+", path) for _, path in sent(name).data["shapes"])
        assert set(sent(name).data) == {
            *("title", "description", "isStepper", "grid", "sliders", "plots"),
            *("frames", "sentences", "shapes", "styles", "axes"),
        }
