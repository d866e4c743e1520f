"""Drawing, shrinking and printing the inputs of code tasks."""

import math
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import uatkit
from autograder.bank import require
from autograder.bank.cases import NUDGE, Cases
from autograder.bank.inputs import replay, stream
from autograder.grading.checks.python_text import python_text, result_text
from autograder.grading.checks.shrinking import shrink
from autograder.grading.sandbox import wire
from uatkit import Network, Target

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


def everything(draw):
    low = draw.number(-50, 20)
    pairs = draw.several(0, 30, lambda: (draw.size(1e-6, 0.2), draw.several(1, 3, draw.sign)))
    return low, draw.number(low, 20), draw.count(2, 1000), draw.choice("a", "b", "c"), pairs


def is_in_range(case):
    low, high, count, letter, pairs = case
    return (
        -50 <= low <= high <= 20
        and count in range(2, 1001)
        and letter in ("a", "b", "c")
        and len(pairs) <= 30
        and all(1e-6 <= size <= 0.2 and signs and set(signs) <= {1, -1} for size, signs in pairs)
    )


def drawn(generator, count, seed="seed"):
    return [each.case for each in islice(stream(generator, seed), count)]


@seeded
@given(st.text())
def test_draws_stay_in_range_and_can_be_replayed(seed):
    for each in islice(stream(everything, seed), 12):
        assert is_in_range(each.case)
        assert repr(replay(everything, each.choices).case) == repr(each.case)


@seeded
@given(st.lists(st.recursive(st.integers() | st.floats(-1e9, 1e9), lambda each: st.lists(st.lists(each)))))
def test_any_choices_give_an_input_in_range(choices):
    assert is_in_range(replay(everything, choices).case)


@pytest.mark.parametrize("seed", "abcde")
def test_a_small_sample_has_both_ends_whole_numbers_and_every_option(seed):
    lows, _, counts, letters, pairs = zip(*drawn(everything, 8, seed), strict=True)
    assert {-50, 20} <= set(lows) and {2, 1000} <= set(counts) and set(letters) == set("abc")
    assert {0, 30} <= set(map(len, pairs))
    assert {int, float} == set(map(type, lows))


def test_sizes_cover_every_power_of_ten_and_numbers_come_near_zero():
    sizes, numbers = zip(
        *drawn(lambda draw: (draw.size(1e-6, 1e3), draw.number(-1e3, 1e3)), 200), strict=True
    )
    assert {math.floor(math.log10(size)) for size in sizes} >= set(range(-6, 4))
    assert 0 in numbers and any(0 < abs(number) < 1 for number in numbers)


def test_a_rejected_draw_is_replaced_and_a_hopeless_generator_is_an_error():
    def unequal(draw, possible=True):
        a, b = draw.number(0, 1), draw.number(0, 1)
        require(possible and a != b)
        return a, b

    assert all(a != b for a, b in drawn(unequal, 30)) and replay(unequal, []) is None
    with pytest.raises(ValueError, match="threw away"):
        drawn(lambda draw: unequal(draw, possible=False), 1)


def test_the_secret_changes_some_inputs_and_only_slightly():
    cases = Cases(lambda draw: (draw.number(1, 9), draw.count(1, 99)), 8, [], None)
    one, other = (np.array(cases.for_marking(secret, None)) for secret in ("one", "other"))
    assert (one != other).any() and np.allclose(one, other, rtol=2.1 * NUDGE, atol=0)
    assert not set(one[(one != other)]) & {each.case[0] for each in cases.public}
    assert list(cases.public) == list(cases.public) != []


@pytest.mark.parametrize(
    ("fails", "simplest"),
    [
        (lambda low, high, count, letter, pairs: True, (0, 0, 2, "a", [])),
        (lambda low, high, count, letter, pairs: low < 0 and letter == "c", (-1, 0, 2, "c", [])),
        (lambda *case: any(-1 in signs for _, signs in case[-1]), (0, 0, 2, "a", [(0.1, [-1])])),
    ],
)
def test_shrinking_finds_the_simplest_failure(fails, simplest):
    failing = next(each for each in stream(everything, "s") if fails(*each.case) and len(each.case[-1]) > 5)
    *found, pairs = shrink(everything, failing, lambda case: fails(*case), 200).case
    assert (*found, [(0.1 if size in (0.1, 0.2) else size, signs) for size, signs in pairs]) == simplest


def test_shrinking_keeps_to_its_budget_and_to_the_range():
    tried = []
    failing = next(each for each in stream(everything, "s") if len(each.case[-1]) > 5)
    assert shrink(everything, failing, lambda case: tried.append(case), 25) is failing
    assert len(tried) == 25 and all(map(is_in_range, tried))


VALUES = [
    (1, 0.1 + 0.2, -math.inf, None, "it's", (2,), {"w": [], "c": np.float64(1e-300)}),
    [np.arange(3), np.zeros((0, 2)), np.array([[0.5, 1e22]]), np.random.default_rng(7)],
    Target("trigonometric", (1, 2 * math.pi), -1, 3),
    Network.shallow([1.5], [2], [3], 4, "relu"),
    Network.shallow([[1, 2]], [2], [3]).squash(-1, 2),
    Network.constant(2, depth=3),
]


@pytest.mark.parametrize("value", VALUES, ids=range(len(VALUES)))
def test_a_printed_value_is_exactly_that_value(value):
    assert wire.pack(eval(python_text(value), {"np": np, "math": math, "uat": uatkit})) == wire.pack(value)


def test_a_huge_result_is_cut_short():
    assert result_text([1, 2]) == "[1, 2]"
    assert result_text(np.ones((2000, 2000))) == "<an array of shape (2000, 2000)>"
    for huge in ([[0.5] * 1000] * 1000, "x" * 10**6):
        assert len(result_text(huge)) < 700 and result_text(huge).endswith("(the rest is not shown)")


def test_a_large_network_is_described_and_a_small_one_is_written_out():
    small, large = (Network.shallow(*np.ones((3, width))) for width in (1, 40))
    assert result_text(small.as_dict()) == "{'w': [1.0], 'bias': [1.0], 'alpha': [1.0], 'c': 0.0}"
    assert result_text(wire.unpack(wire.pack([large.as_dict(), large.squash()]))) == (
        "[<a network with one hidden layer, of width 40>, <a network with 2 hidden layers, of width 40, 1>]"
    )
