"""The whole example in the authors' guide works as it is printed."""

import re

import numpy as np
import pytest
from kit import ROOT
from mpmath import diff, exp, log

from autograder.bank.finding import Bank
from autograder.bank.variant import Variant


@pytest.fixture
def softmax(course):
    guide = (ROOT / "docs/authors.md").read_text()
    folder = course.root / "problems/Softmax"
    folder.mkdir(parents=True)
    for name, _, text in re.findall(r"(?ms)^### Softmax/(\S+)\n\n(`+)\w+\n(.*?)^\2$", guide):
        (folder / name).write_text(text)
    return course


def test_it_passes_its_check_with_no_advice(softmax):
    said = softmax.uat("check", "Softmax", "--draws", 1, "--deep", "-j", 1)
    assert re.fullmatch(
        "✓ Softmax: .* 3 mistakes .*\n(Changes .*\n)*✓ Softmax: .* marking catches .*\n", said
    )


def test_its_gradient_is_the_derivative_of_the_loss(softmax):
    _, gradient = Bank(softmax.root / "problems")["Softmax"].short_blanks
    z, y = [1.5, -0.3, 0.7], 2
    slopes = [
        diff(lambda *z: log(sum(map(exp, z))) - z[y], z, order) for order in np.eye(3, dtype=int).tolist()
    ]
    assert gradient.key_for(Variant(z=z, y=y)) == pytest.approx(list(map(float, slopes)))


@pytest.mark.parametrize("rule", ["p + one_hot(v.y, 3)", "p[::-1] - one_hot(v.y, 3)", "p[:2]", "1 / 0"])
def test_a_follow_through_rule_that_misses_the_key_is_a_fault(softmax, rule):
    softmax.edit("problems/Softmax/problem.py", "p - one_hot(v.y, 3)", rule)
    assert "`follows` rule of softmax_g" in softmax.uat("check", "Softmax", "--draws", 1, ok=False)
