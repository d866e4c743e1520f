# %% lagging_point: solution
def lagging_point(w, center, d):
    """Return an x other than the center at which the step is more than d from its limit."""
    return center + np.log((1 - d) / d) / (2 * abs(w))


# %% lagging_point: also right
def lagging_point(w, center, d):
    offset = 1 / abs(w)
    while 1 / (1 + math.exp(abs(w) * offset)) < (d + 0.5) / 2:
        offset /= 2
    return center - offset


# %% lagging_point: also right
def lagging_point(w, center, d):
    return np.nextafter(center, np.inf)


# %% lagging_point: mistake at_center
def lagging_point(w, center, d):
    return center


# %% lagging_point: mistake too_far
def lagging_point(w, center, d):
    return center + 0.001


# %% budget_network: solution
def budget_network(f, a, b, L, eps):
    """Return a small network that is within eps of f on all of [a, b]."""
    M = math.ceil(L * (b - a) / (2 * 0.8 * eps))  # the cells take 80% of eps, and the soft edges 7%
    edges, w = np.linspace(a, b, M + 1), 20 * L / eps
    h = f((edges[:-1] + edges[1:]) / 2)
    return {"w": np.full(M - 1, w), "bias": -w * edges[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% budget_network: also right
def budget_network(f, a, b, L, eps):
    n = int(0.66 * L * (b - a) / eps)
    dx = (b - a) / n
    net = {"w": [], "bias": [], "alpha": [], "c": f(a)}
    for k in range(n):
        net["w"].append(6 / dx)
        net["bias"].append(-6 / dx * (a + (k + 0.5) * dx))
        net["alpha"].append(f(a + (k + 1) * dx) - f(a + k * dx))
    return net


# %% budget_network: also right
def budget_network(f, a, b, L, eps):
    n = min(int(0.6 * L * (b - a) / eps), 30)
    w, centers, x = 2 * n / (b - a), np.linspace(a, b, n), np.linspace(a, b, 400)
    columns = np.column_stack([(1 + np.tanh(w * (x[:, None] - centers) / 2)) / 2, np.ones(len(x))])
    *alpha, c = np.linalg.lstsq(columns, f(x), rcond=1e-4)[0]
    return {"w": [w] * n, "bias": -w * centers, "alpha": alpha, "c": c}


# %% budget_network: mistake other_bound
def budget_network(f, a, b, L, eps):
    M = math.ceil(L * (b - a) / eps)
    edges, w = np.linspace(a, b, M + 1), 20 * L / eps
    h = f((edges[:-1] + edges[1:]) / 2)
    return {"w": np.full(M - 1, w), "bias": -w * edges[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% budget_network: mistake no_length
def budget_network(f, a, b, L, eps):
    M = math.ceil(L / (2 * 0.8 * eps))
    edges, w = np.linspace(a, b, M + 1), 20 * L / eps
    h = f((edges[:-1] + edges[1:]) / 2)
    return {"w": np.full(M - 1, w), "bias": -w * edges[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% budget_network: mistake half_at_ends
def budget_network(f, a, b, L, eps):
    M = math.ceil(L * (b - a) / eps)
    edges, w = np.linspace(a, b, M + 1), 20 * L / eps
    jumps = np.diff(f((edges[:-1] + edges[1:]) / 2), prepend=0, append=0)
    return {"w": np.full(M + 1, w), "bias": -w * edges, "alpha": jumps, "c": 0}
