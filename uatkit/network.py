"""A feed-forward network as explicit weights, and the algebra that builds big ones from small ones."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .activations import ACTIVATIONS

Array = NDArray[np.float64]

# What `Network.read` accepts. Within these limits nothing overflows, and evaluation takes bounded time.
MAX_SIZE = 1e18
MAX_NEURONS = 10_000
MAX_WEIGHTS = 5_000_000
MAX_DEPTH = 8


class BadNetwork(ValueError):
    """The data is not a usable network. The message says what to change."""


@dataclass(frozen=True, eq=False)
class Network:
    """Layers (W, b), W of shape (outputs, inputs), with the activation after every layer but the last."""

    layers: tuple[tuple[Array, Array], ...]
    activation: str = "sigmoid"

    __array_ufunc__ = None  # So that `np.float64(2) * network` reaches __rmul__.

    def __post_init__(self) -> None:
        if not isinstance(self.activation, str) or self.activation not in ACTIVATIONS:
            raise BadNetwork('The activation must be "sigmoid" or "relu".')
        object.__setattr__(self, "layers", _layers(self.layers))

    @classmethod
    def shallow(
        cls, w: ArrayLike, bias: ArrayLike, alpha: ArrayLike, c: float = 0, activation: str = "sigmoid"
    ) -> Network:
        """c + Σ alpha[j]·act(w[j]·x + bias[j]). For points in d dimensions, w has shape (neurons, d)."""
        w, bias, alpha = (
            np.atleast_1d(_numbers(v, name)) for name, v in (("w", w), ("bias", bias), ("alpha", alpha))
        )
        constant = _numbers(c, "c").ravel()
        if w.ndim > 2 or bias.ndim > 1 or alpha.ndim > 1:
            raise BadNetwork("w, bias and alpha must be flat lists, with one number for each neuron.")
        if not len(w) == len(bias) == len(alpha):
            raise BadNetwork(
                "w, bias and alpha need one number for each neuron, but their lengths are "
                f"{len(w)}, {len(bias)} and {len(alpha)}."
            )
        if constant.size != 1:
            raise BadNetwork("c must be a single number.")
        return cls(((w[:, None] if w.ndim == 1 else w, bias), (alpha[None, :], constant)), activation)

    @classmethod
    def affine(cls, w: ArrayLike, bias: float = 0, activation: str = "sigmoid") -> Network:
        """w·x + bias, with no hidden layer."""
        return cls(((_numbers(w, "w").reshape(1, -1), _numbers(bias, "bias")),), activation)

    @classmethod
    def constant(cls, c: float, depth: int = 0, inputs: int = 1, activation: str = "sigmoid") -> Network:
        """The constant c, with `depth` hidden layers. On the line they are empty, so it adds to any depth."""
        # With more inputs, one dead unit records how many: an empty matrix written as a list would not.
        widths = [inputs, int(inputs > 1), *[0] * depth][: depth + 1]
        hidden = [(np.zeros((m, n)), np.zeros(m)) for n, m in pairwise(widths)]
        return cls((*hidden, (np.zeros((1, widths[-1])), np.array([c]))), activation)

    @classmethod
    def read(cls, data: Any, activation: str | None = None) -> Network:
        """Check untrusted weights: a Network, a dict of its fields, a one-layer dict, or (W, b) pairs.

        Data that names an activation must name `activation`. If neither names one, it is the sigmoid.
        """
        if isinstance(data, Network):
            data = {"layers": data.layers, "activation": data.activation}
        elif isinstance(data, list | tuple):
            data = {"layers": data}
        elif not isinstance(data, Mapping):
            raise BadNetwork(
                'A network is a dict with the keys "w", "bias", "alpha" and "c", or a list of (W, b) pairs, '
                f"but this is {'None' if data is None else 'of type ' + type(data).__name__}."
            )
        fields = {"activation": activation or "sigmoid", **data}
        needed, optional = (["layers"], []) if "layers" in fields else (["w", "bias", "alpha"], ["c"])
        for key in needed:
            if key not in fields:
                raise BadNetwork(f'The network has no "{key}". It needs "w", "bias" and "alpha".')
        known = {key: fields[key] for key in (*needed, *optional, "activation") if key in fields}
        # An extra key is harmless, unless it may be a misspelling of one that is left out.
        if (extra := [key for key in fields if key not in known]) and not known.keys() >= set(optional):
            raise BadNetwork(f'The network has an unknown key {extra[0]!r:.30}, and no "c".')
        network = cls(**known) if "layers" in known else cls.shallow(**known)
        if activation not in (None, network.activation):
            raise BadNetwork(f"This must be a {activation} network, but it uses {network.activation}.")
        _check_limits(network)
        return network

    def as_dict(self) -> dict[str, Any]:
        """The inverse of `shallow`: {"w", "bias", "alpha", "c"}, as plain lists and floats."""
        if self.depth != 1 or self.outputs != 1:
            raise BadNetwork("This needs a network with one hidden layer and one output.")
        (W, bias), (alpha, c) = self.layers
        w = W[:, 0] if self.inputs == 1 else W
        return {"w": w.tolist(), "bias": bias.tolist(), "alpha": alpha[0].tolist(), "c": float(c[0])}

    @property
    def inputs(self) -> int:
        return self.layers[0][0].shape[1]

    @property
    def outputs(self) -> int:
        return len(self.layers[-1][1])

    @property
    def depth(self) -> int:
        """The number of hidden layers."""
        return len(self.layers) - 1

    @property
    def widths(self) -> tuple[int, ...]:
        """The neurons in each hidden layer."""
        return tuple(len(b) for _, b in self.layers[:-1])

    @property
    def neurons(self) -> int:
        """The hidden neurons in all."""
        return sum(self.widths)

    def __call__(self, x: ArrayLike) -> Any:
        """Evaluate at a number, n numbers, a point (d,) or points (n, d). Several outputs add a last axis."""
        x = np.asarray(x, dtype=float)
        if self.inputs == 1 and x.shape[1:] != (1,):
            x = x[..., None]
        if x.shape[-1:] != (self.inputs,):
            raise BadNetwork(
                f"This network takes points with {self.inputs} coordinates, not shape {x.shape}."
            )
        points = x.reshape(-1, self.inputs)
        y = np.empty((len(points), self.outputs))
        rows = max(64, 2**16 // (self.neurons + 1))  # In blocks, so that a fine grid needs little memory.
        for start in range(0, len(points), rows):
            h = points[start : start + rows]
            for W, b in self.layers[:-1]:
                h = ACTIVATIONS[self.activation](h @ W.T + b)
            W, b = self.layers[-1]
            y[start : start + rows] = h @ W.T + b
        return y.reshape(x.shape[:-1] if self.outputs == 1 else (*x.shape[:-1], self.outputs))[()]

    def squash(self, s: float = 0, t: float = 1) -> Network:
        """act(s + t·self), one hidden layer deeper."""
        W, b = self.layers[-1]
        identity = (np.eye(self.outputs), np.zeros(self.outputs))
        return Network((*self.layers[:-1], (t * W, s + t * b), identity), self.activation)

    @staticmethod
    def combine(networks: Iterable[Network], weights: ArrayLike | None = None, c: float = 0) -> Network:
        """c + Σ weights[j]·networks[j], side by side, so widths add. The weights default to 1."""
        networks = list(networks)
        scales = np.ones(len(networks)) if weights is None else _numbers(weights, "weights")
        if scales.shape != (len(networks),):
            raise BadNetwork("Give one weight for each network.")
        if not networks:
            return Network.constant(c)
        offset = c + sum(k * net.layers[-1][1] for k, net in zip(scales, networks, strict=True))
        # A constant has no neurons and only moves the offset, so its depth need not match.
        live = [j for j, net in enumerate(networks) if net.neurons or net.layers[-1][0].any()]
        live = live or [max(range(len(networks)), key=lambda j: networks[j].depth)]
        parts = [networks[j] for j in live]
        if len({net.depth for net in parts}) > 1:
            depths = sorted({net.depth for net in parts})
            raise BadNetwork(f"Only networks of equal depth can be added. These have {depths} hidden layers.")
        if len({(net.inputs, net.outputs, net.activation if net.depth else "") for net in parts}) > 1:
            raise BadNetwork("Only networks with the same inputs, outputs and activation can be added.")
        hidden = []
        for i in range(parts[0].depth):
            Ws, bs = zip(*(net.layers[i] for net in parts), strict=True)
            hidden.append((_block_diagonal(Ws) if i else np.vstack(Ws), np.concatenate(bs)))
        last = [scales[j] * networks[j].layers[-1][0] for j in live]
        W = np.hstack(last) if hidden else np.sum(last, axis=0)
        return Network((*hidden, (W, np.asarray(offset))), parts[0].activation)

    def __add__(self, other: Network | float) -> Network:
        if isinstance(other, Network):
            return Network.combine([self, other])
        return Network.combine([self], c=other)

    def __mul__(self, k: float) -> Network:
        if isinstance(k, Network):
            raise BadNetwork("A product of two networks is not a network. Multiply by a number instead.")
        return Network.combine([self], [k])

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, k: float) -> Network:
        return self * (1 / k)

    def __neg__(self) -> Network:
        return self * -1

    def __sub__(self, other: Network | float) -> Network:
        return self + -other

    def __rsub__(self, other: float) -> Network:
        return -self + other

    def __eq__(self, other: object) -> bool:
        """The same weights in the same order, which is more than being the same function."""
        if not isinstance(other, Network) or (self.activation, self.depth) != (other.activation, other.depth):
            return False
        pairs = zip(self.layers, other.layers, strict=True)
        return all(np.array_equal(W, V) and np.array_equal(b, c) for (W, b), (V, c) in pairs)

    def __repr__(self) -> str:
        return (
            f"<{self.activation} Network {' → '.join(map(str, (self.inputs, *self.widths, self.outputs)))}>"
        )


def _numbers(data: Any, name: str) -> Array:
    """A read-only copy as finite floats."""
    try:
        raw = np.asarray(data)
        if raw.dtype.kind not in "biufO" or (raw.dtype.kind == "O" and any(v is None for v in raw.flat)):
            raise TypeError
        array = raw.astype(float)
    except OverflowError:
        raise BadNetwork(f"{name} holds a number that is too large. Stay below {MAX_SIZE:g}.") from None
    except (TypeError, ValueError):
        raise BadNetwork(f"{name} must hold only real numbers, in rows of equal length.") from None
    if not np.isfinite(array).all():
        if np.isnan(array).any():
            raise BadNetwork(f"{name} holds NaN. Look for 0/0, or the log or root of a negative number.")
        raise BadNetwork(f"{name} holds an infinite number. Look for a division by zero or an overflow.")
    array.flags.writeable = False
    return array


def _layers(data: Any) -> tuple[tuple[Array, Array], ...]:
    if not isinstance(data, list | tuple) or not data:
        raise BadNetwork("The layers must be a list of at least one (W, b) pair.")
    layers: list[tuple[Array, Array]] = []
    for i, pair in enumerate(data, 1):
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise BadNetwork(f"Layer {i} must be a pair (W, b).")
        W, b = _numbers(pair[0], f"W of layer {i}"), np.atleast_1d(_numbers(pair[1], f"b of layer {i}"))
        inputs = len(layers[-1][1]) if layers else None
        if W.shape == (0,):  # An empty matrix loses its shape when it is written as a list.
            W = W.reshape(0, 1 if inputs is None else inputs)
        if W.ndim != 2 or b.shape != W.shape[:1]:
            raise BadNetwork(
                f"Layer {i} needs W of shape (outputs, inputs) and b of shape (outputs,), "
                f"but they have shapes {W.shape} and {b.shape}."
            )
        if inputs not in (None, W.shape[1]):
            raise BadNetwork(f"W of layer {i} needs {inputs} columns, one per input, but has {W.shape[1]}.")
        layers.append((W, b))
    if not layers[0][0].shape[1] or not len(layers[-1][1]):
        raise BadNetwork("A network needs at least one input and one output.")
    return tuple(layers)


def _check_limits(network: Network) -> None:
    for count, limit, what in (
        (network.depth, MAX_DEPTH, "hidden layers"),
        (network.neurons, MAX_NEURONS, "neurons"),
        (sum(W.size for W, _ in network.layers), MAX_WEIGHTS, "weights"),
    ):
        if count > limit:
            raise BadNetwork(f"The network has {count:,} {what}. Use at most {limit:,}.")
    size = max(np.abs(array).max(initial=0) for layer in network.layers for array in layer)
    if size > MAX_SIZE:
        raise BadNetwork(
            f"A weight of size {size:.3g} is too large to compute with. Stay below {MAX_SIZE:g}."
        )


def _block_diagonal(blocks: tuple[Array, ...]) -> Array:
    matrix = np.zeros(np.sum([block.shape for block in blocks], axis=0))
    row = column = 0
    for block in blocks:
        matrix[row : row + block.shape[0], column : column + block.shape[1]] = block
        row, column = row + block.shape[0], column + block.shape[1]
    return matrix
