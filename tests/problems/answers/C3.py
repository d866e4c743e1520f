# %% sharpen: wrong, since it only touches both limits []
def sharpen(x0, x1, eps):
    z = np.log((1 - eps) / eps)
    t = 2 * z / (x1 - x0)
    return -z - t * x0, t


# %% sharpen: right, by a very small margin
def sharpen(x0, x1, eps):
    z = np.log((1 - eps) / eps) + 1e-12
    t = 2 * z / (x1 - x0)
    return -z - t * x0, t


# %% sharpen: right, with an enormous slope
def sharpen(x0, x1, eps):
    t = math.copysign(1e30, x1 - x0)
    return -t * (x0 + x1) / 2, t


# %% point_set: wrong, since only the nearer side is covered []
def point_set(x0, B, eps):
    b = min(np.ravel(B), key=lambda b: abs(b - x0), default=2)
    return uat.Network.affine(1).squash(*sharpen(x0, b, eps))


# %% point_set: wrong, since a side may hold many intervals
def point_set(x0, B, eps):
    ends = [hi if hi < x0 else lo for lo, hi in B]
    return uat.Network.combine(uat.Network.affine(1).squash(*sharpen(x0, b, eps / 10)) for b in ends)


# %% set_set: wrong, since it dips below 0, which a missing squash would not cause []
def set_set(A, B, eps):
    H = uat.Network.constant(0)
    for lo, hi in A:
        H += uat.Network.shallow([1e8, 1e8], [20 - 1e8 * lo, -20 - 1e8 * hi], [1, -1])
    return H - eps / 2


# %% set_set: wrong, since it skips single points []
def set_set(A, B, eps):
    H = uat.Network.constant(0, depth=1)
    for lo, hi in A:
        if lo < hi:
            H += uat.Network.shallow([1e6, 1e6], [20 - 1e6 * lo, -20 - 1e6 * hi], [1, -1])
    return H.squash(-10, 20)


# %% trouble_sets: wrong, since its level is 2% too high []
def trouble_sets(network, target, E):
    return uat.level_sets(network, target, 0.255 * E)


# %% trouble_sets: wrong, since it closes narrow gaps []
def trouble_sets(network, target, E):
    sets = uat.level_sets(network, target, E / 4)
    widened = [uat.merge([(lo, hi + 1e-8) for lo, hi in each]) for each in sets]
    return [[(lo, hi - 1e-8) for lo, hi in each] for each in widened]


# %% trouble_sets: wrong, however fine its grid is [fixed_grid]
def trouble_sets(network, target, E):
    x = np.linspace(0, 1, 20001)
    error = network(x) - target(x)
    changes = [np.diff(np.r_[0, sign * error >= 0.24 * E, 0]) for sign in (1, -1)]
    return [list(zip(x[each[:-1] > 0], x[each[1:] < 0], strict=True)) for each in changes]


# %% trouble_sets: right, with its own measurement of E
def trouble_sets(network, target, E):
    return uat.level_sets(network, target, uat.worst_point(network, target).bound / 4)


# %% correct: wrong, since a constant H still moves the network []
def correct(network, H, E):
    return network + 0.75 * E * (0.5 - H) if H.neurons else network


# %% run_rounds: wrong, since a grid decides each alpha
def run_rounds(target, separators):
    f, x, rows = uat.Network.constant(0), np.linspace(0, 1, 10001), []
    for H in separators:
        f = correct(f, H, np.abs(f(x) - target(x)).max())
        rows.append((uat.worst_point(f, target).error, f.neurons))
    return rows


# %% run_rounds: right, with a rough measurement
def run_rounds(target, separators):
    f, rows = uat.Network.constant(0), []
    E = uat.worst_point(f, target, rtol=0.01).bound
    for H in separators:
        f = correct(f, H, E)
        E = uat.worst_point(f, target, rtol=0.01).bound
        rows.append((E, f.neurons))
    return rows


# %% build: wrong, since it records E in place of alpha, though it corrects rightly []
def build(target, eps):
    f, trace = uat.Network.constant(0), []
    while (E := uat.worst_point(f, target).bound) >= eps:
        H = set_set(*trouble_sets(f, target, E), 1 / 6)
        f = correct(f, H, E)
        trace.append((E, H))
    return f, trace
