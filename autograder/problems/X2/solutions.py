# %% stack_networks: solution
def stack_networks(networks):
    """One network whose output j is the output of networks[j]."""
    layers = []
    for pairs in zip(*(network.layers for network in networks), strict=True):
        blocks = [W for W, _ in pairs]
        if layers:
            W = np.zeros(np.sum([block.shape for block in blocks], axis=0))
            row = column = 0
            for block in blocks:
                rows, columns = block.shape
                W[row : row + rows, column : column + columns] = block
                row, column = row + rows, column + columns
        else:
            W = np.vstack(blocks)  # They all read the same input.
        layers.append((W, np.concatenate([b for _, b in pairs])))
    return uat.Network.read(layers)


# %% stack_networks: also right
def stack_networks(networks):
    total = uat.Network.combine(networks)
    rows = [uat.Network.combine(networks, pick).layers[-1] for pick in np.eye(len(networks))]
    return [*total.layers[:-1], ([W[0] for W, _ in rows], [b[0] for _, b in rows])]


# %% stack_networks: also right
def stack_networks(networks):
    placed = []
    for axis, network in zip(np.eye(len(networks)), networks, strict=True):
        *hidden, (W, b) = network.layers
        placed.append(uat.Network.read([*hidden, (np.outer(axis, W), axis * b)]))
    return sum(placed[::-1])


# %% stack_networks: mistake summed
def stack_networks(networks):
    return uat.Network.combine(networks)


# %% stack_networks: mistake no_output_bias
def stack_networks(networks):
    rows = [uat.Network.combine(networks, pick).layers[-1][0][0] for pick in np.eye(len(networks))]
    return uat.Network.read([*uat.Network.combine(networks).layers[:-1], (rows, np.zeros(len(rows)))])


# %% vector_network: solution
def vector_network(targets, eps, p):
    """One hidden layer and an output for each target, with the p-norm of the error below eps."""
    delta = eps / len(targets) ** (1 / p)
    a, b = targets[0].a, targets[0].b
    M = math.ceil(0.7 * max(map(uat.slope_bound, targets)) * (b - a) / delta) + 1
    edges = np.linspace(a, b, M + 1)
    heights = np.array([target((edges[:-1] + edges[1:]) / 2) for target in targets])
    w = np.full(M - 1, 10 * M / (b - a))
    return uat.Network.read([(w[:, None], -w * edges[1:-1]), (np.diff(heights), heights[:, 0])])


# %% vector_network: also right
def vector_network(targets, eps, p):
    x = np.linspace(targets[0].a, targets[0].b, math.ceil(2 * len(targets) / eps) + 1)
    w, bias = np.full(len(x) - 1, 1e9), -5e8 * (x[:-1] + x[1:])
    return stack_networks([uat.Network.shallow(w, bias, np.diff(T(x)), T(x[0])) for T in targets])


# %% vector_network: also right
def vector_network(targets, eps, p):
    x = np.linspace(targets[0].a, targets[0].b, 300)
    centers = np.linspace(x[0], x[-1], 80)
    w = 1.5 / (centers[1] - centers[0])
    units = np.column_stack([uat.sigmoid(w * (x[:, None] - centers)), np.ones(300)])
    fit = np.linalg.lstsq(units, np.column_stack([target(x) for target in targets]), rcond=1e-4)[0]
    return [([[w]] * 80, -w * centers), (fit[:-1].T, fit[-1])]


# %% vector_network: mistake not_shared
def vector_network(targets, eps, p):
    rise = max(uat.slope_bound(target) for target in targets) * (targets[0].b - targets[0].a)
    x = np.linspace(targets[0].a, targets[0].b, math.ceil(0.55 * rise / eps) + 1)
    heights = np.array([target(x) for target in targets])
    w = np.full(len(x) - 1, 100 / (x[1] - x[0]))
    return [(w[:, None], -w * (x[:-1] + x[1:]) / 2), (np.diff(heights), heights[:, 0])]
