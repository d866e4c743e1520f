# %% midpoint_heights: solution
def midpoint_heights(f, a, b, M):
    """The values of f at the midpoints of M equal cells of [a, b], from left to right."""
    return f(a + (np.arange(M) + 0.5) * (b - a) / M)


# %% midpoint_heights: also right
def midpoint_heights(f, a, b, M):
    return [f(a + (2 * k + 1) * (b - a) / (2 * M)) for k in range(M)]


# %% midpoint_heights: also right
def midpoint_heights(f, a, b, M):
    return f(np.linspace(a, b, 2 * M + 1))[1::2]


# %% midpoint_heights: mistake left_ends
def midpoint_heights(f, a, b, M):
    return f(np.linspace(a, b, M + 1)[:-1])


# %% midpoint_heights: mistake right_ends
def midpoint_heights(f, a, b, M):
    return f(np.linspace(a, b, M + 1)[1:])


# %% midpoint_heights: mistake mean_of_ends
def midpoint_heights(f, a, b, M):
    values = f(np.linspace(a, b, M + 1))
    return (values[:-1] + values[1:]) / 2


# %% midpoint_heights: mistake unit_interval
def midpoint_heights(f, a, b, M):
    return f((np.arange(M) + 0.5) / M)


# %% midpoint_heights: mistake linspace
def midpoint_heights(f, a, b, M):
    return f(np.linspace(a, b, M))


# %% bump_failure: solution
def bump_failure(f, a, b, M, w, eps):
    """Return an x in [a, b] at which the sum of separate bumps misses f by more than eps."""
    return a if abs(f(a)) > abs(f(b)) else b


# %% bump_failure: also right
def bump_failure(f, a, b, M, w, eps):
    x, edges = np.linspace(a, b, 201), np.linspace(a, b, M + 1)
    steps = (1 + np.tanh(w * (x[:, None] - edges) / 2)) / 2
    total = (steps[:, :-1] - steps[:, 1:]) @ f((edges[:-1] + edges[1:]) / 2)
    return x[np.argmax(np.abs(total - f(x)))]


# %% bump_failure: also right
def bump_failure(f, a, b, M, w, eps):
    for x in (a + 0.1 / w, b - 0.1 / w):
        if abs(f(x)) > 2.5 * eps:
            break
    return x


# %% bump_failure: mistake one_end
def bump_failure(f, a, b, M, w, eps):
    return b


# %% bump_failure: mistake inner_edge
def bump_failure(f, a, b, M, w, eps):
    return a + (M // 2) * (b - a) / M


# %% staircase_network: solution
def staircase_network(f, a, b, M):
    """Return a network of at most 2M units that stays close to f on all of [a, b]."""
    edges = np.linspace(a, b, M + 1)
    h = f((edges[:-1] + edges[1:]) / 2)
    w = 40 * M / (b - a)
    return {"w": np.full(M - 1, w), "bias": -w * edges[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% staircase_network: also right
def staircase_network(f, a, b, M):
    dx = (b - a) / M
    w = 100 / dx
    net = {"w": [], "bias": [], "alpha": [], "c": 0}
    for k, h in enumerate(midpoint_heights(f, a, b, M)):
        left = a - dx if k == 0 else a + k * dx
        right = b + dx if k == M - 1 else a + (k + 1) * dx
        net["w"] += [w, w]
        net["bias"] += [-w * left, -w * right]
        net["alpha"] += [h, -h]
    return net


# %% staircase_network: also right
def staircase_network(f, a, b, M):
    knots = np.linspace(a, b, 2 * M + 1)
    w = -500 * M / (b - a)
    return {
        "w": [w] * 2 * M,
        "bias": -w * (knots[:-1] + knots[1:]) / 2,
        "alpha": -np.diff(f(knots)),
        "c": f(b),
    }


# %% staircase_network: mistake half_at_ends
def staircase_network(f, a, b, M):
    w = 40 * M / (b - a)
    jumps = np.diff(midpoint_heights(f, a, b, M), prepend=0, append=0)
    return {"w": np.full(M + 1, w), "bias": -w * np.linspace(a, b, M + 1), "alpha": jumps, "c": 0}


# %% staircase_network: mistake no_differences
def staircase_network(f, a, b, M):
    h, w = midpoint_heights(f, a, b, M), 40 * M / (b - a)
    return {"w": np.full(M - 1, w), "bias": -w * np.linspace(a, b, M + 1)[1:-1], "alpha": h[1:], "c": h[0]}


# %% staircase_network: mistake left_ends
def staircase_network(f, a, b, M):
    edges, w = np.linspace(a, b, M + 1), 40 * M / (b - a)
    return {"w": np.full(M - 1, w), "bias": -w * edges[1:-1], "alpha": np.diff(f(edges[:-1])), "c": f(a)}
