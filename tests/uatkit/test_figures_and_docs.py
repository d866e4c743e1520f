import ast
import re
import sys
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

import uatkit
from uatkit import Target, plots, staircases, steps
from uatkit.study import Row

SQUARE = Target("polynomial", (0, 0, 1))
FIGURES = {
    "growing_network": (),
    "step_bump_staircase": (),
    "step_bump_ramp": (),
    "step_family": (),
    "two_steps": (),
    "staircase_fit": (Target("kinked", (1, 0.5, 2)),),
    "ramp_against_bump": (),
    "against_target": (staircases.separate_bumps(SQUARE, 4, 100), SQUARE, 0.3),
    "comparison": ([Row(0.3, 15, 2), Row(0.1, 45, 3), Row(0.01, 217, None)],),
    "layer_budget": (),
}
# Modules that notebooks carry, and what each may import of ours.
PUBLIC = {
    "activations": set(),
    "targets": set(),
    "network": {"activations"},
    "bounds": {"network", "targets"},
    "certify": {"bounds", "network", "targets"},
    "levels": {"bounds", "certify", "network", "targets"},
}


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def logistic(z):
    return 1 / (1 + np.exp(-z))


@pytest.mark.parametrize("name", FIGURES)
def test_figure_renders(name):
    """Each panel shows its curves: the picture changes when they are taken out."""
    figure = getattr(plots, name)(*FIGURES[name])
    figure.set_dpi(40)
    drawn = pixels(figure)
    figure.set_layout_engine("none")
    assert figure.axes
    for axes in figure.axes:
        for line in axes.lines:
            assert np.isfinite(line.get_xydata()).all()
            line.set_visible(False)
        before, drawn = drawn, pixels(figure)
        assert (before != drawn).any(axis=2).sum() > 50


def test_figures_show_the_functions_that_they_name():
    step, bump, ramp = (axes.lines[0].get_xydata().T for axes in plots.step_bump_ramp().axes)
    x = step[0]
    assert step[1] == pytest.approx(logistic(4 * (x - 2)))
    assert bump[1] == pytest.approx(logistic(10 * (x - 1)) - logistic(10 * (x - 3)))
    assert ramp[1] == pytest.approx(np.clip((x - 1) / 2, 0, 1))
    first, second, difference = (line.get_ydata() for axes in plots.two_steps().axes for line in axes.lines)
    assert difference == pytest.approx(first - second)
    target, _, heights = plots.staircase_fit(SQUARE, M=2).axes[0].lines
    assert target.get_ydata() == pytest.approx(target.get_xdata() ** 2)
    assert heights.get_xydata().tolist() == [[1 / 4, 1 / 16], [3 / 4, 9 / 16]]


def test_a_narrow_spike_is_drawn():
    network = staircases.staircase(SQUARE, 20, 500) + steps.bump(1e12, 0.3141, 0.3141 + 1e-10, height=5)
    assert plots.against_target(network, SQUARE).axes[0].lines[0].get_ydata().max() > 5


@pytest.mark.parametrize("name", PUBLIC)
def test_public_modules_stand_alone(name):
    source = Path(uatkit.__file__).with_name(f"{name}.py").read_text(encoding="utf-8")
    outside = {"numpy", *sys.stdlib_module_names}
    for node in ast.walk(ast.parse(source, feature_version=(3, 10))):
        if isinstance(node, ast.ImportFrom):
            assert node.module.split(".")[0] in (PUBLIC[name] if node.level else outside)
        elif isinstance(node, ast.Import):
            assert {alias.name.split(".")[0] for alias in node.names} <= outside


def test_the_documented_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/library.md").read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks), {})
    assert (tmp_path / "comparison.png").exists()
