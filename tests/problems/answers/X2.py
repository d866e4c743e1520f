# %% stack_networks: wrong, since equal networks share an output []
def stack_networks(networks):
    picks = [np.eye(len(networks))[networks.index(network)] for network in networks]
    rows = [networks[j].layers[-1][0] * pick[:, None] for j, pick in enumerate(picks)]
    biases = [network.layers[-1][1][0] for network in networks]
    return [*uat.Network.combine(networks).layers[:-1], (np.hstack(rows), biases)]


# %% vector_network: wrong, with the 2-norm's share for the 1-norm []
def vector_network(targets, eps, p):
    return stairs_within(targets, 0.9 * eps / (1 if p == math.inf else math.sqrt(len(targets))))


def stairs_within(targets, delta):
    a, b = targets[0].a, targets[0].b
    M = int(max(map(uat.slope_bound, targets)) * (b - a) / (2 * delta)) + 1
    e, w = np.linspace(a, b, M + 1), np.full(M - 1, 100 * M / (b - a))
    h = np.array([target((e[:-1] + e[1:]) / 2) for target in targets])
    return [(w[:, None], -w * e[1:-1]), (np.diff(h), h[:, 0])]


# %% vector_network: right, with the fewest hard stairs
def vector_network(targets, eps, p):
    a, b, delta = targets[0].a, targets[0].b, eps / len(targets) ** (1 / p)
    M = int(max(map(uat.slope_bound, targets)) * (b - a) / (2 * delta)) + 1
    e, w = np.linspace(a, b, M + 1), np.full(M - 1, 100 * M / (b - a))
    h = np.array([target((e[:-1] + e[1:]) / 2) for target in targets])
    return [(w[:, None], -w * e[1:-1]), (np.diff(h), h[:, 0])]
