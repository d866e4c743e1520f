# %% lifted_values: solution
def lifted_values(target, x):
    """The lift of the target at each number of the array x."""
    p = target(x)
    return np.log(p / (1 - p))


# %% lifted_values: also right
def lifted_values(target, x):
    return [-math.log(1 / target(point) - 1) for point in x]


# %% lifted_values: also right
def lifted_values(target, x):
    return 2 * np.arctanh(2 * target(x) - 1)


# %% lifted_values: mistake sigma_lift
def lifted_values(target, x):
    return uat.sigmoid(target(x))


# %% lifted_values: mistake log_lift
def lifted_values(target, x):
    return np.log(target(x))


# %% lifted_values: mistake reversed_logit
def lifted_values(target, x):
    return np.log(1 / target(x) - 1)


# %% probability_network: solution
def probability_network(target, eps):
    """A network that ends in a sigmoid, and is within eps of the target."""
    least, greatest = uat.value_range(target)
    lifted_slope = uat.slope_bound(target) / min(least * (1 - least), greatest * (1 - greatest))
    length = target.b - target.a
    M = math.ceil(0.7 * lifted_slope * length / (4 * eps)) + 1
    edges = np.linspace(target.a, target.b, M + 1)
    heights = lifted_values(target, (edges[:-1] + edges[1:]) / 2)
    w = np.full(M - 1, 10 * M / length)
    return uat.Network.shallow(w, -w * edges[1:-1], np.diff(heights), heights[0]).squash()


# %% probability_network: also right
def probability_network(target, eps):
    for M in (8, 16, 32, 64, 128, 256):
        dx = (target.b - target.a) / M
        p = target(target.a + dx * (np.arange(M) + 0.5))
        z = np.log(p / (1 - p))
        first = ([[1000 / dx]] * (M - 1), [-1000 * (target.a / dx + k) for k in range(1, M)])
        layers = [first, ([np.diff(z)], [z[0]]), ([[1]], [0])]
        if uat.certify(uat.Network.read(layers), target, 0.9 * eps):
            break
    return layers


# %% probability_network: also right
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, 400)
    centers = np.linspace(target.a, target.b, 60)
    w = np.full(60, 1.5 / (centers[1] - centers[0]))
    units = np.column_stack([uat.sigmoid(w * (x[:, None] - centers)), np.ones(400)])
    fit = np.linalg.lstsq(units, np.log(1 / target(x) - 1), rcond=1e-4)[0]
    return 1 - uat.Network.shallow(w, -w * centers, fit[:-1], fit[-1]).squash()


# %% probability_network: mistake sigma_lift
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, 150)
    p = target(x)
    z = uat.sigmoid(p)
    w = np.full(149, 10 / (x[1] - x[0]))
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(z), z[0]).squash()


# %% probability_network: mistake log_lift
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, 150)
    p = target(x)
    z = np.log(p)
    w = np.full(149, 10 / (x[1] - x[0]))
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(z), z[0]).squash()


# %% probability_network: mistake reversed_logit
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, 150)
    p = target(x)
    z = np.log((1 - p) / p)
    w = np.full(149, 10 / (x[1] - x[0]))
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(z), z[0]).squash()


# %% probability_network: mistake no_lift
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, 150)
    p = target(x)
    z = p
    w = np.full(149, 10 / (x[1] - x[0]))
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(z), z[0]).squash()


# %% probability_network: mistake no_squash
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, 150)
    p = target(x)
    z = np.log(p / (1 - p))
    w = np.full(149, 10 / (x[1] - x[0]))
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(z), z[0])
