# %% reciprocal_witness: wrong, since it ignores the weights []
def reciprocal_witness(net, eps):
    return 1 / (abs(net["c"]) + 1000)


# %% reciprocal_witness: wrong, since units add up []
def reciprocal_witness(net, eps):
    return 1 / (abs(net["c"]) + max(abs(a) for a in net["alpha"]) + eps + 1)


# %% reciprocal_witness: wrong, since it ignores the network []
def reciprocal_witness(net, eps):
    return np.random.uniform(1e-4, 1e-3)


# %% reciprocal_witness: wrong, though a tiny point is not 0 []
def reciprocal_witness(net, eps):
    return 1e-12


# %% reciprocal_witness: wrong, since a network can follow the target over the whole grid []
def reciprocal_witness(net, eps):
    x = np.geomspace(1e-9, 1, 100)
    values = net["c"] + (1 + np.tanh((np.outer(x, net["w"]) + net["bias"]) / 2)) @ net["alpha"] / 2
    return x[np.abs(values - 1 / x).argmax()]


# %% reciprocal_witness: right, by a search that trusts uat.roughly and starts near 0
def reciprocal_witness(net, eps):
    x = 1e-6
    while abs(uat.roughly(net)(x) - 1 / x) <= eps:
        x *= 0.9
    return x


# %% square_witness: wrong, since a constant network is missed by exactly eps []
def square_witness(net, eps):
    return math.sqrt(abs(net["c"]) + np.abs(net["alpha"]).sum() + eps)


# %% square_witness: wrong, since a grid can step over a spike []
def square_witness(net, eps):
    return math.sqrt(np.abs(uat.roughly(net)(np.linspace(-1000, 1000, 2001))).max() + 2 * eps + 0.5)


# %% square_witness: right, with very little to spare
def square_witness(net, eps):
    return math.sqrt(abs(net["c"]) + np.abs(net["alpha"]).sum() + eps + 1e-9)


# %% square_witness: right, by a search in whole steps
def square_witness(net, eps):
    x, values = 0, uat.roughly(net)
    while abs(values(x) - x * x) <= eps:
        x += 1
    return x
