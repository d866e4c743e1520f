# %% midpoint_heights: wrong, since rounding can add a cell []
def midpoint_heights(f, a, b, M):
    return f(np.arange(a, b, (b - a) / M) + (b - a) / M / 2)


# %% bump_failure: wrong, since half of an end a little above 2 eps need not miss by eps [one_end]
def bump_failure(f, a, b, M, w, eps):
    return a if abs(f(a)) > 2 * eps else b


# %% bump_failure: wrong, since steep bumps have risen by then []
def bump_failure(f, a, b, M, w, eps):
    inset = (b - a) / M / 100
    return a + inset if abs(f(a)) > abs(f(b)) else b - inset


# %% bump_failure: right, with the first end that is as large as promised
def bump_failure(f, a, b, M, w, eps):
    return a if abs(f(a)) > 3 * eps else b


# %% staircase_network: wrong, since the steps are soft beside narrow cells []
def staircase_network(f, a, b, M):
    e = np.linspace(a, b, M + 1)
    h, w = f((e[1:] + e[:-1]) / 2), 10
    return {"w": [w] * (M - 1), "bias": -w * e[1:-1], "alpha": np.diff(h), "c": h[0]}


# %% staircase_network: right, with steps far softer than the hint's bound allows
def staircase_network(f, a, b, M):
    e = np.linspace(a, b, M + 1)
    h, w = f((e[1:] + e[:-1]) / 2), 5 * M / (b - a)
    return {"w": [w] * (M - 1), "bias": -w * e[1:-1], "alpha": np.diff(h), "c": h[0]}
