"""For tasks that take "a number or a numpy array"."""

from typing import Any

import numpy as np

from autograder.bank import Draw


def number_or_array(draw: Draw, reach: float) -> Any:
    values = draw.several(1, 12, lambda: draw.number(-reach, reach))
    return draw.choice(values[0], np.array(values), np.array(values))
