"""One table of numbers as people write them, for notebooks, paper and practice. Null is no number."""

import json
import math
from pathlib import Path

import pytest
from kit import ROOT

from autograder.bank import Number
from autograder.exams.entries import read_entry

CASES = json.loads(Path(__file__).with_name("numbers.json").read_text("utf-8"))
EXPECTED = {text: None if value is None else pytest.approx(value, rel=1e-12) for text, value in CASES.items()}
BOX = Number("x", "x", float)


def read_or_none(read, text):
    try:
        return read(text)
    except ValueError:
        return None


@pytest.mark.parametrize("read", [BOX.read, lambda text: read_entry(BOX, text)], ids=["notebook", "paper"])
def test_in_python(read):
    assert {text: read_or_none(read, text) for text in CASES} == EXPECTED


def test_on_the_practice_page(page):
    page.add_script_tag(path=ROOT / "autograder/render/templates/practice.js")
    numbers = page.evaluate("texts => texts.map(readNumber)", list(CASES))
    read = {
        text: number if math.isfinite(number) else None for text, number in zip(CASES, numbers, strict=True)
    }
    assert read == EXPECTED
