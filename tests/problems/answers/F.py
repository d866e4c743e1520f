# %% lagging_point: wrong, but only over the strict inequality []
def lagging_point(w, center, d):
    return center + np.log((1 - d) / d) / w


# %% lagging_point: wrong over d, and not over w []
def lagging_point(w, center, d):
    return center + 1 / w


# %% lagging_point: wrong, since it ignores w [too_far]
def lagging_point(w, center, d):
    return center - 0.002


# %% lagging_point: right, with little room
def lagging_point(w, center, d):
    return center + 0.9999 * np.log((1 - d) / d) / w


# %% budget_network: wrong, since its error can be exactly eps []
def budget_network(f, a, b, L, eps):
    M = math.ceil(L * (b - a) / eps / 2)
    e, w = np.linspace(a, b, M + 1), 1e4 * L / eps
    h = f((e[1:] + e[:-1]) / 2)
    return {"w": [w] * (M - 1), "bias": -w * e[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% budget_network: right, with the fewest cells that the hint's bound allows
def budget_network(f, a, b, L, eps):
    M = int(L * (b - a) / eps / 2) + 1
    e, w = np.linspace(a, b, M + 1), 2 * L / (eps - L * (b - a) / M / 2)
    h = f((e[1:] + e[:-1]) / 2)
    return {"w": [w] * (M - 1), "bias": -w * e[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% budget_network: wrong, with the sharp bound but two units a cell []
def budget_network(f, a, b, L, eps):
    M = int(L * (b - a) / eps / 2) + 1
    e, w = np.linspace(a, b, M + 1), 1e4 * L / eps
    h = f((e[1:] + e[:-1]) / 2)
    e[0], e[-1] = 2 * a - b, 2 * b - a
    return {"w": [w] * 2 * M, "bias": -w * np.append(e[:-1], e[1:]), "alpha": np.append(h, -h), "c": 0}


# %% lagging_point: wrong, since it forgets the center []
def lagging_point(w, center, d):
    return np.log((1 - d) / d) / (2 * w)
