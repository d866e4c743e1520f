"""Plain data across the sandbox wall: JSON, with arrays as raw bytes beside it. Never pickle."""

import dataclasses
import json
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

HEADER = struct.Struct("!II")  # the lengths of the text and of the arrays
SERIAL = struct.Struct("!I")  # stands before each reply, so that one out of step is noticed
MAX_VALUES = 1_500_000
SCALARS, NAMES = {type(None), bool, float, str}, {str}
_to_json = json.JSONEncoder(check_circular=False).encode
DTYPES = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}


@dataclasses.dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""


class TooLarge(Exception):
    pass


def pack(message: Any) -> bytes:
    packer = _Packer()
    text = _to_json(packer.plain(message)).encode()
    return HEADER.pack(len(text), len(packer.arrays)) + text + packer.arrays


class _Packer:
    def __init__(self) -> None:
        self.arrays = bytearray()
        self._left = MAX_VALUES

    def plain(self, value: Any) -> Any:
        """The value as JSON can write it. The commonest kinds come first."""
        kind = type(value)
        if kind in SCALARS:
            return value
        if kind is list:
            self._count(len(value))
            return value[:] if SCALARS.issuperset(map(type, value)) else list(map(self.plain, value))
        if kind is dict and "is" not in value and NAMES.issuperset(map(type, value)):
            self._count(len(value))
            return {key: self.plain(item) for key, item in value.items()}
        if isinstance(value, int | np.integer):
            return int(value) if int(value).bit_length() < 1000 else {"is": "opaque"}
        if isinstance(value, np.ndarray | np.generic):
            return self._array(np.asarray(value))
        if value is ...:
            return {"is": "ellipsis"}
        if isinstance(value, str):
            return "".join(value)
        if isinstance(value, Mapping):
            return {"is": "dict", "items": self.plain([list(pair) for pair in value.items()])}
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            fields = {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.init}
            return {"is": "object", "class": kind.__name__, "fields": self.plain(fields)}
        if isinstance(value, np.random.Generator):
            return {"is": "generator", "state": value.bit_generator.state}
        if isinstance(value, Iterable):
            items = self._items(value)
            return {"is": "tuple", "items": items} if isinstance(value, tuple) else items
        try:
            return float(value.real if isinstance(value, complex) and not value.imag else value)
        except (TypeError, ValueError, OverflowError):
            return {"is": "opaque"}

    def _items(self, values: Iterable[Any]) -> list[Any]:
        items = []
        for value in values:  # one at a time, since a generator may never end, or may reuse what it yields
            self._count(1)
            items.append(self.plain(value))
        return items

    def _array(self, array: NDArray[Any]) -> Any:
        if array.dtype.kind == "c":
            array = np.real_if_close(array)
        if array.ndim == 0 and array.dtype.kind == "f":
            return float(array)
        if array.ndim == 0 or array.dtype.kind not in DTYPES:
            return self.plain(array.tolist())
        if array.size > 2**24:
            raise TooLarge
        dtype, start = DTYPES[array.dtype.kind], len(self.arrays)
        self.arrays += array.astype(dtype, copy=False).tobytes()
        return {"is": "array", "dtype": dtype, "shape": array.shape, "start": start, "size": array.size}

    def _count(self, values: int) -> None:
        self._left -= values
        if self._left < 0:
            raise TooLarge


def request(command: str, /, **arguments: Any) -> bytes:
    return pack([command, arguments])


def unpack(frame: bytes, classes: Mapping[str, Callable[..., Any]] | None = None) -> Any:
    """Read a message. Objects are rebuilt only from `classes`, which is given only for a trusted sender."""
    text_size, _ = HEADER.unpack_from(frame)
    arrays = memoryview(frame)[HEADER.size + text_size :]
    unread = len(arrays)

    def revive(node: dict[str, Any]) -> Any:
        nonlocal unread
        match node.get("is"):
            case None:
                return node
            case "dict":
                return {
                    key if isinstance(key, str | int | float) else str(key): v for key, v in node["items"]
                }
            case "array" if node["dtype"] in DTYPES.values():
                array = np.frombuffer(arrays, node["dtype"], node["size"], node["start"])
                if (unread := unread - array.nbytes) < 0:  # or one small frame could fill our memory
                    raise TooLarge
                return array.reshape(node["shape"]).copy()
            case "tuple":
                return list(node["items"]) if classes is None else tuple(node["items"])
            case "object" if classes is None:
                return node["fields"]
            case "object" if classes is not None:
                return classes[node["class"]](**node["fields"])
            case "generator" if classes is not None:
                generator = np.random.default_rng(0)
                generator.bit_generator.state = node["state"]
                return generator
            case "ellipsis":
                return ...
        return Opaque() if classes is None else node

    text = frame[HEADER.size : HEADER.size + text_size].decode()
    return json.loads(text, object_hook=revive) if '"is"' in text else json.loads(text)
