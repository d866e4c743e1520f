"""A draw is the same on every processor, to its last digit and the sign of its zeros."""

import json
import math
import os
import subprocess
import sys

import numpy as np
import pytest

from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank

INEXACT = ["exp", "expm1", "log", "log1p", "log2", "log10", "sin", "cos", "tan", "tanh"]


def pools():
    bank = Bank()
    sizes = dict.fromkeys(bank.paths, 100) | {"C2": 1500}  # its matrix product is seldom zero
    return {
        id: [json.dumps(vars(variant)) for variant in draw_pool(bank[id], "sample", size)]
        for id, size in sizes.items()
    }


@pytest.fixture(scope="module")
def here():
    return pools()


def test_draws_are_the_same_with_other_blas_and_numpy_kernels(here):
    found = np.show_config(mode="dicts")["SIMD Extensions"].get("found", [])
    machines = [{"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": " ".join(found)}]
    if {"X86_V4", "AVX512_SKX"} & set(found):
        machines.append({"OPENBLAS_CORETYPE": "SkylakeX"})
    for machine in machines:
        there = json.loads(subprocess.check_output([sys.executable, __file__], env=os.environ | machine))
        assert [id for id in here if there[id] != here[id]] == []


@pytest.mark.parametrize("towards", [-math.inf, math.inf])
def test_draws_are_the_same_where_inexact_functions_round_the_other_way(here, monkeypatch, towards):
    def nudged(function):
        def call(*args):
            value = function(*args)
            return np.where(value == np.round(value), value, np.nextafter(value, towards))[()]

        return call

    exact = np.exp(1)
    for module in (np, math):
        for name in INEXACT:
            monkeypatch.setattr(module, name, nudged(getattr(module, name)))
    assert np.exp(1) != exact
    there = pools()
    assert [id for id in here if there[id] != here[id]] == []


if __name__ == "__main__":
    print(json.dumps(pools()))
