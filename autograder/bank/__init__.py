"""What a problem is. Everything that a problem's folder needs is importable from here."""

from autograder.bank.blanks.array import Array
from autograder.bank.blanks.base import Follow
from autograder.bank.blanks.choice import Choice
from autograder.bank.blanks.code import Code
from autograder.bank.blanks.essay import Essay
from autograder.bank.blanks.number import Number
from autograder.bank.checks import (
    Student,
    Undecided,
    Wrong,
    as_array,
    as_network,
    as_number,
    check,
    require_close,
    require_fit,
    require_range,
    sketch_of,
)
from autograder.bank.inputs import Case, Draw
from autograder.bank.problem import Mistake, Part, Problem
from autograder.bank.variant import Redraw, Variant, between, require
