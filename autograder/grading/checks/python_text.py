"""Writing a call as Python that a student can paste into their notebook."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.grading.sandbox.wire import Opaque
from uatkit.network import BadNetwork, Network

LONGEST_RESULT = 600  # characters
MOST_NEURONS_LISTED = 6


def call_text(name: str, args: Sequence[Any]) -> str:
    return f"{name}({', '.join(map(python_text, args))})"


def python_text(value: Any) -> str:
    """An expression for exactly this value, where `np`, `math` and `uat` are defined."""
    match value:
        case np.ndarray() if not value.size:
            return f"np.zeros({value.shape}{'' if value.dtype == float else ', dtype=int'})"
        case np.ndarray():
            return f"np.array({python_text(value.tolist())})"
        case np.generic():
            return python_text(value.item())
        case float() if not math.isfinite(value):
            return repr(value).replace("inf", "math.inf").replace("nan", "math.nan")
        case list():
            return f"[{', '.join(map(python_text, value))}]"
        case tuple():
            return f"({', '.join(map(python_text, value))}{',' if len(value) == 1 else ''})"
        case dict():
            return f"{{{', '.join(f'{key!r}: {python_text(item)}' for key, item in value.items())}}}"
        case np.random.Generator():
            return (
                f"np.random.default_rng({python_text(getattr(value.bit_generator.seed_seq, 'entropy', 0))})"
            )
        case Network():
            return _network_text(value)
        case Opaque():
            return "<something that is not a real number, text or container>"
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, each.name) for each in dataclasses.fields(value) if each.init]
        return call_text(f"uat.{type(value).__name__}", fields)
    return repr(value)


def result_text(value: Any) -> str:
    """The start of what a function returned. It may be huge, so no more is written out than is shown."""
    text = python_text(_start_of(value, [LONGEST_RESULT // 2]))
    return text if len(text) <= LONGEST_RESULT else f"{text[:LONGEST_RESULT]} … (the rest is not shown)"


def _start_of(value: Any, left: list[int]) -> Any:
    left[0] -= 1
    if isinstance(value, np.ndarray):
        return value if value.size <= LONGEST_RESULT else _Summary(f"an array of shape {value.shape}")
    if isinstance(value, dict):
        if summary := _summary(value):
            return summary
        return {key: _start_of(item, left) for key, item in value.items() if left[0] > 0}
    if isinstance(value, list):
        return [_start_of(item, left) for item in value if left[0] > 0]
    return value


class _Summary(str):
    def __repr__(self) -> str:
        return f"<{self}>"


def _summary(fields: dict[Any, Any]) -> _Summary | None:
    """Words for a network whose weights are too many to be worth reading."""
    try:
        network = Network.read(fields)
    except BadNetwork:
        return None
    if "layers" not in fields and network.neurons <= MOST_NEURONS_LISTED:
        return None
    layers = "one hidden layer" if network.depth == 1 else f"{network.depth} hidden layers"
    widths = f", of width {', '.join(map(str, network.widths))}" if network.depth else ""
    return _Summary(f"a network with {layers}{widths}")


def _network_text(network: Network) -> str:
    activation = [] if network.activation == "sigmoid" else [network.activation]
    if network.depth == network.outputs == 1 and network.neurons:
        return call_text("uat.Network.shallow", [*network.as_dict().values(), *activation])
    layers = [(W.tolist() if W.size else W, b.tolist()) for W, b in network.layers]
    return call_text("uat.Network", [layers, *activation])
