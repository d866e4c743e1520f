"""Judging the plot of C4.4 from its description."""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from autograder.bank import Wrong

from .inputs import Table

Axes = dict[str, Any]
Line = dict[str, Any]
Points = list[tuple[float, float]]

# How the words begin that plainly name a series, or an axis.
SERIES = {
    "constructed": r"construct|built|proof|staircase",
    "trained": r"train|learn|adam|gradient|s?gd\b|levenberg",
}
QUANTITIES = {"eps": r"(var)?eps|ε|ϵ|toleran|error", "neurons": r"neuron|width|size|units"}
NEGATION = r"\b(no|not|non|without|free|before|instead|than|vs|versus|w/o)\b"


def require_comparison(drawn: list[Axes], table: Table) -> None:
    """One of the axes must be right. If none is, the failure is that of the first that shows the data."""
    series: dict[str, Points] = {
        "constructed": sorted((eps, size) for eps, size, _ in table),
        "trained": sorted((eps, size) for eps, _, size in table if size is not None),
    }
    for name, points in series.items():
        assert any(lines_showing(axes, points) for axes in drawn), (
            f"No series has just the {name} sizes, which are the points {', '.join(map(str, points))}."
        )
    failures = []
    for axes in drawn:
        lines = {name: lines_showing(axes, points) for name, points in series.items()}
        if all(lines.values()):
            try:
                require_axes(axes)
                return require_legend(axes, lines)
            except AssertionError as failure:
                failures.append(failure)
    raise failures[0] if failures else Wrong("Both series should be on one pair of axes.")


def lines_showing(axes: Axes, points: Points) -> list[Line]:
    """The lines that show just these points, alone or with others that look the same."""
    alike = defaultdict(list)
    for line in axes["lines"]:
        alike[line["look"]].append(line)
    groups = [*([line] for line in axes["lines"]), *alike.values()]
    return [line for group in groups if shows(group, points) for line in group]


def shows(lines: list[Line], points: Points) -> bool:
    xy = np.vstack([np.array([line["x"], line["y"]], dtype=float).T for line in lines])
    found = np.unique(xy[np.isfinite(xy).all(axis=1)], axis=0)
    return found.shape == np.shape(points) and np.allclose(found, points, rtol=1e-6, atol=0)


def require_axes(axes: Axes) -> None:
    across, up = axes["xscale"], axes["yscale"]
    if (across, up) != ("log", "log"):
        reason = f"Both axes should be logarithmic, but the scales are {across:.20} across and {up:.20} up."
        raise Wrong(reason, "semilog" if {across, up} == {"log", "linear"} else None)
    assert axes["xlabel"].strip(), "The horizontal axis has no label."
    assert axes["ylabel"].strip(), "The vertical axis has no label."
    said = meaning(axes["xlabel"], QUANTITIES), meaning(axes["ylabel"], QUANTITIES)
    assert said != ("neurons", "eps"), "The labels of the axes are swapped: eps goes across, and neurons up."


def require_legend(axes: Axes, lines: dict[str, list[Line]]) -> None:
    entries = {text for text in axes["legend"] if text.strip()}
    assert len(entries) >= 2, "A legend should give each series a name of its own."
    unmatched = entries - {text for line in axes["lines"] for text in line["legend"]}
    for name, own in lines.items():
        labels = sorted(entries & {text for line in own for text in line["legend"]})
        said = {meaning(text, SERIES): text for text in labels}
        for other in SERIES.keys() - {name}:
            if other in said and name not in said:
                raise Wrong(f'The legend calls the {name} sizes "{said[other]:.60}".')
        # An entry that was made by hand may look like no line, and still be meant for this one.
        is_named = labels or unmatched or any(meaning(text, SERIES) == name for text in entries)
        assert is_named, f"The legend has no entry for the {name} sizes."


def meaning(label: str, vocabulary: dict[str, str]) -> str | None:
    """The one thing that a label plainly names, if there is one."""
    text = label.casefold()
    named = [name for name, words in vocabulary.items() if re.search(rf"(?<![a-z])({words})", text)]
    return named[0] if len(named) == 1 and not re.search(NEGATION, text) else None
