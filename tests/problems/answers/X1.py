# %% lifted_values: wrong, since it clips inside the allowed range []
def lifted_values(target, x):
    p = np.clip(target(x), 0.06, 0.94)
    return np.log(p / (1 - p))


# %% probability_network: wrong, since it allows for the lift but has too few cells []
def probability_network(target, eps):
    x = np.linspace(target.a, target.b, math.ceil(1 / eps))
    z, w = lifted_values(target, x), np.full(len(x) - 1, 20 / (x[1] - x[0]))
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(z), z[0]).squash()


# %% probability_network: right, with the fewest hard stairs, and none for a constant
def probability_network(target, eps):
    M = int(uat.slope_bound(target) * (target.b - target.a) / (2 * eps)) + 1
    e = np.linspace(target.a, target.b, M + 1)
    z, w = lifted_values(target, (e[:-1] + e[1:]) / 2), np.full(M - 1, 1e4 / (e[1] - e[0]))
    return uat.Network.shallow(w, -w * e[1:-1], np.diff(z), z[0]).squash()


# %% lifted_values: wrong: fills an array like x
def lifted_values(target, x):
    out = np.zeros_like(x)
    for i, v in enumerate(target(x)):
        out[i] = math.log(v / (1 - v))
    return out
