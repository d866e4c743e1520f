# %% reciprocal_witness: solution
def reciprocal_witness(net, eps):
    """Return an x in (0, 1] at which the network misses 1/x by more than eps."""
    ceiling = np.abs(net["alpha"]).sum() + abs(net["c"])
    return 1 / (ceiling + eps + 1)


# %% reciprocal_witness: also right
def reciprocal_witness(net, eps):
    x = 1.0
    while abs(uat.roughly(net)(x) - 1 / x) < 1.1 * eps:
        x /= 2
    return x


# %% reciprocal_witness: also right
def reciprocal_witness(net, eps):
    highest = max(net["c"], 0) + sum(alpha for alpha in net["alpha"] if alpha > 0)
    return 0.001 / (highest + eps)


# %% reciprocal_witness: mistake signed_sum
def reciprocal_witness(net, eps):
    return 1 / (np.sum(net["alpha"]) + abs(net["c"]) + eps + 1)


# %% reciprocal_witness: mistake size_of_sum
def reciprocal_witness(net, eps):
    return 1 / (abs(np.sum(net["alpha"])) + abs(net["c"]) + eps + 1)


# %% reciprocal_witness: mistake no_bias
def reciprocal_witness(net, eps):
    return 1 / (np.abs(net["alpha"]).sum() + eps + 1)


# %% reciprocal_witness: mistake fixed_eps
def reciprocal_witness(net, eps):
    return 1 / (np.abs(net["alpha"]).sum() + abs(net["c"]) + 2)


# %% reciprocal_witness: mistake no_gap
def reciprocal_witness(net, eps):
    return 1 / (np.abs(net["alpha"]).sum() + abs(net["c"]))


# %% reciprocal_witness: mistake zero
def reciprocal_witness(net, eps):
    return 0


# %% square_witness: solution
def square_witness(net, eps):
    """Return a real x at which the network misses x**2 by more than eps."""
    ceiling = np.abs(net["alpha"]).sum() + abs(net["c"])
    return np.sqrt(ceiling + eps + 1)


# %% square_witness: also right
def square_witness(net, eps):
    x = -1.0
    while abs(uat.roughly(net)(x) - x**2) < 2 * eps:
        x *= -2
    return x


# %% square_witness: also right
def square_witness(net, eps):
    total = 2 + eps + abs(net["c"])
    for alpha in net["alpha"]:
        total += abs(alpha)
    return -total


# %% square_witness: mistake signed_sum
def square_witness(net, eps):
    return np.sqrt(np.sum(net["alpha"]) + abs(net["c"]) + eps + 1)


# %% square_witness: mistake size_of_sum
def square_witness(net, eps):
    return np.sqrt(abs(np.sum(net["alpha"])) + abs(net["c"]) + eps + 1)


# %% square_witness: mistake no_bias
def square_witness(net, eps):
    return np.sqrt(np.abs(net["alpha"]).sum() + eps + 1)


# %% square_witness: mistake fixed_eps
def square_witness(net, eps):
    return np.sqrt(np.abs(net["alpha"]).sum() + abs(net["c"]) + 2)


# %% square_witness: mistake no_gap
def square_witness(net, eps):
    return np.sqrt(np.abs(net["alpha"]).sum() + abs(net["c"]))
