"""Functions that have fooled the checks, or lost marks unfairly. answers/ has a file for each problem.

A cell there starts with `# %% FUNCTION: wrong…` or `# %% FUNCTION: right…`. A wrong one may end that line
with `[MISTAKE]`, or with `[]` if no mistake may be named.
"""

import re
from pathlib import Path

import pytest

from autograder.authoring.local import LocalFunction, with_checks
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank

FILES = sorted(Path(__file__).with_name("answers").glob("*.py"))


def judged(runner, problem, name, source, secret):
    code = next(each for each in problem.code_blanks if each.name == name)
    function = LocalFunction.written(problem, draw_pool(problem, secret, 1)[0], name, source)
    verdicts = runner.judge(function, code, secret, function.names["uat"])
    runner.explain(function, verdicts)
    return verdicts


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_each_answer_gets_its_verdict(file):
    problem = Bank()[file.stem]
    cells = re.findall(r"(?ms)^# %% (\w+): (right|wrong)([^\n]*)\n(.*?)(?=^# %%|\Z)", file.read_text("utf-8"))
    assert len(cells) == file.read_text("utf-8").count("# %%")
    results = with_checks(
        lambda runner: [judged(runner, problem, each[0], each[3], "a secret") for each in cells]
    )
    for (name, kind, note, _), verdicts in zip(cells, results, strict=True):
        lost = [each for each in verdicts if each.outcome != "right"]
        title = f"{name}: {kind}{note}"
        assert bool(lost) == (kind == "wrong"), (title, lost)
        assert not lost or any(each.counterexample for each in lost), title
        if named := re.search(r"\[(\w*)\]$", note):
            assert {mistake for each in lost for mistake in each.mistakes} == set(named[1].split()), title
