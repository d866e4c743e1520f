"""Telling the neurons that shape a network from those that only add to its size."""

import numpy as np

from uatkit import Network, sigmoid

LEAST_EFFECT = 1e-4  # on the output; most steps of a staircase with 4000 neurons are taller


def working_neurons(network: Network) -> int:
    """How many hidden neurons can move the output on [0, 1]. Copies of one neuron count once."""
    values, W = np.linspace(0, 1, 201)[:, None], network.layers[0][0]
    swings, outgoing = [], []
    for (_, bias), (W_next, _) in zip(network.layers, network.layers[1:], strict=False):
        distinct, copy_of = np.unique(np.column_stack([W, bias]).round(9), axis=0, return_inverse=True)
        values = sigmoid(values @ distinct[:, :-1].T + distinct[:, -1])
        W = np.zeros((len(W_next), len(distinct)))
        np.add.at(W.T, copy_of.ravel(), W_next.T)
        swings.append(np.ptp(values, axis=0))
        outgoing.append(np.abs(W))
    count, gain = 0, np.ones(1)  # the most that the output moves for each unit of the next layer's input
    for swing, weights in zip(reversed(swings), reversed(outgoing), strict=True):
        gain = gain @ weights
        works = swing * gain > LEAST_EFFECT
        count, gain = count + int(works.sum()), works * gain / 4
    return count
