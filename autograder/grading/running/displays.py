"""What a cell printed and drew, taken from a child's reply, which may be forged."""

import base64
import re
from typing import Any, get_args

import numpy as np

from autograder.bank.results import Output
from autograder.grading import limits
from uatkit.sketch import Sketch, Style


def read_outputs(reply: Any, most: int) -> list[Output]:
    try:
        text = clean(reply["text"])
        if len(text) > limits.OUTPUT_CHARACTERS:
            text = f"{text[: limits.OUTPUT_CHARACTERS]}\n… (the rest is not shown)"
        pictures = [Output("sketch", sketch=_sketch(each)) for each in reply["sketches"][:most]]
        for image in reply["images"][:most]:
            png = base64.b64decode(image)
            if png.startswith(b"\x89PNG") and len(png) <= limits.IMAGE_BYTES:
                pictures.append(Output("image", base64.b64encode(png).decode()))
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError):  # forged
        return []
    return ([Output("text", text)] if text else []) + pictures[:most]


def clean(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;]*m", "", text).encode(errors="replace").decode()


def _sketch(data: Any) -> Sketch:
    sketch = Sketch(clean(data["title"])[:200])
    for series in data["series"][:20]:
        style = {name: name for name in get_args(Style)}[series["style"]]
        sketch.add(
            np.ravel(series["x"])[:2000], np.ravel(series["y"])[:2000], clean(series["label"])[:80], style
        )
    return sketch
