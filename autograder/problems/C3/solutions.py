# %% sharpen: solution
def sharpen(x0, x1, eps):
    """Return (s, t) such that sigmoid(s + t * x) is below eps at x0 and above 1 - eps at x1."""
    z = np.log((1 - eps) / eps) + 0.1  # A little more than enough, since the bounds are strict.
    t = 2 * z / (x1 - x0)
    return -z - t * x0, t


# %% sharpen: also right
def sharpen(x0, x1, eps):
    return np.linalg.solve([[1, x0], [1, x1]], [math.log(eps / 2), -math.log(eps / 2)])


# %% sharpen: also right
def sharpen(x0, x1, eps):
    t = 1 if x1 > x0 else -1
    while uat.sigmoid(t * (x0 - x1) / 2) > 0.9 * eps:
        t *= 2
    return [-t * (x0 + x1) / 2, t]


# %% sharpen: mistake one_tail
def sharpen(x0, x1, eps):
    t = np.log((1 - eps) / eps) / (x1 - x0)
    return -t * (x0 + x1) / 2, t


# %% sharpen: mistake always_rising
def sharpen(x0, x1, eps):
    t = 2 * np.log(2 / eps) / abs(x1 - x0)
    return -t * (x0 + x1) / 2, t


# %% point_set: solution
def point_set(x0, B, eps):
    """Return a network that is below eps at x0 and above 1 - eps on B."""
    # On a line, the nearest point on each side covers that whole side.
    nearest = [hi for lo, hi in B if hi < x0][-1:] + [lo for lo, hi in B if lo > x0][:1]
    x = uat.Network.affine(1)
    return uat.Network.combine(x.squash(*sharpen(x0, b, eps / len(nearest))) for b in nearest)


# %% point_set: also right
def point_set(x0, B, eps):
    g = uat.Network.constant(0)
    for b in np.ravel(B):
        f_b = uat.Network.affine(1 / (b - x0), -x0 / (b - x0))
        g = g + f_b.squash(*sharpen(0, 0.5, eps / (2 * len(B))))
    return g


# %% point_set: also right
def point_set(x0, B, eps):
    return {"w": [1e6, -1e6], "bias": [-1e6 * x0 - 50, 1e6 * x0 - 50], "alpha": [1, 1]}


# %% point_set: mistake leaks_add
def point_set(x0, B, eps):
    nearest = [hi for lo, hi in B if hi < x0][-1:] + [lo for lo, hi in B if lo > x0][:1]
    return uat.Network.combine(uat.Network.affine(1).squash(*sharpen(x0, b, eps)) for b in nearest)


# %% set_set: solution
def set_set(A, B, eps):
    """Return a network that is above 1 - eps on A, below eps on B, and within [0, 1]."""
    if not A or not B:
        return uat.Network.constant(1 if A else 0)
    runs = {}  # The intervals of A, grouped by how many intervals of B come before them.
    for lo, hi in A:
        runs.setdefault(sum(end < lo for _, end in B), []).extend([lo, hi])
    terms = []
    for k, ends in runs.items():
        sides = [(ends[0], b) for _, b in B[:k][-1:]] + [(ends[-1], b) for b, _ in B[k:][:1]]
        g = sum(uat.Network.affine(1).squash(*sharpen(a, b, 1 / 8)) for a, b in sides)
        terms.append((1 - g).squash(*sharpen(1 / 4, 3 / 4, 1 / (4 * len(runs)))))
    return uat.Network.combine(terms).squash(*sharpen(1 / 4, 3 / 4, eps))


# %% set_set: also right
def set_set(A, B, eps):
    # The proof to the letter: a separator of Lemma 3.2 at point after point, until A is covered.
    if not A or not B:
        return uat.Network.constant(1 if A else 0)
    cover = []
    for a, end in A:
        while True:
            cover.append(1 - point_set(a, B, 1 / 8))
            reach = end - a
            while cover[-1](a + reach) <= 3 / 4:
                reach *= 0.8
            if reach == end - a:
                break
            a += reach
    h = uat.Network.combine(g.squash(*sharpen(1 / 4, 3 / 4, 1 / (4 * len(cover)))) for g in cover)
    return h.squash(*sharpen(1 / 4, 3 / 4, eps))


# %% set_set: also right
def set_set(A, B, eps):
    # No lemmas: step up or down in the middle of each gap between the sets, then squash twice.
    pieces = sorted([(*piece, 1) for piece in A] + [(*piece, 0) for piece in B])
    h = uat.Network.constant(pieces[0][2] if pieces else 0, depth=1)
    for k in range(1, len(pieces)):
        (_, left, before), (right, _, after) = pieces[k - 1 : k + 1]
        if before != after:
            w = 2 * math.log(4 * len(pieces)) / (right - left)
            h += uat.Network.shallow([w], [-w * (left + right) / 2], [after - before])
    return h.squash(-2.5, 5).squash(2 * math.log(eps), -4 * math.log(eps))


# %% set_set: mistake h_for_H
def set_set(A, B, eps):
    terms = []
    for lo, hi in A:
        for a, b in ((lo, (lo + hi) / 2), ((lo + hi) / 2, hi)):
            g = uat.Network.shallow([-1e6, 1e6], [1e6 * a - 50, -1e6 * b - 50], [1, 1])
            terms.append((1 - g).squash(-20, 40))
    return uat.Network.combine(terms)


# %% set_set: mistake empty_set
def set_set(A, B, eps):
    k = 20 / min(max(b[0] - a[1], a[0] - b[1]) for a in A for b in B)
    valleys = [uat.Network.shallow([-k, k], [k * lo - 10, -k * hi - 10], [1, 1]) for lo, hi in A]
    return sum(g.squash(10, -20) for g in valleys).squash(-10, 20)


# %% trouble_sets: solution
def trouble_sets(network, target, E):
    """Return (U_plus, U_minus), each a list of intervals (lo, hi)."""
    alpha = 3 * E / 4
    return uat.level_sets(network, target, alpha / 3, budget=3e8)


# %% trouble_sets: also right
def trouble_sets(network, target, E):
    above, below = uat.level_sets(network, target, E / 4, slack=0.04)
    return [np.array(above), np.array(below)]


# %% trouble_sets: also right
def trouble_sets(network, target, E):
    sets = uat.level_sets(network, target, 0.24 * E, slack=0.05)
    return [[[lo, hi] for lo, hi in reversed(each)] for each in sets]


# %% trouble_sets: mistake swapped
def trouble_sets(network, target, E):
    return uat.level_sets(network, target, E / 4)[::-1]


# %% trouble_sets: mistake alpha_is_E
def trouble_sets(network, target, E):
    return uat.level_sets(network, target, E / 3)


# %% trouble_sets: mistake fixed_grid
def trouble_sets(network, target, E):
    x = np.linspace(0, 1, 2001)
    error = network(x) - target(x)
    return [(a, a + 0.0005) for a in x[error >= E / 4]], [(a, a + 0.0005) for a in x[error <= -E / 4]]


# %% correct: solution
def correct(network, H, E):
    """Return the network after one correction."""
    alpha = 3 * E / 4
    return network - alpha * H + alpha / 2


# %% correct: also right
def correct(network, H, E):
    return uat.Network.combine([H, network], [-0.75 * E, 1], c=0.375 * E)


# %% correct: also right
def correct(network, H, E):
    return network + 0.75 * E * (0.5 - H)


# %% correct: mistake sign_of_H
def correct(network, H, E):
    return network + 0.75 * E * H + 0.375 * E


# %% correct: mistake sign_of_H
def correct(network, H, E):
    return network + 0.75 * E * H - 0.375 * E


# %% correct: mistake no_half
def correct(network, H, E):
    return network - 0.75 * E * H


# %% correct: mistake alpha_is_E
def correct(network, H, E):
    return network - E * H + E / 2


# %% run_rounds: solution
def run_rounds(target, separators):
    """Return a list with a pair (error, neurons) for each round."""
    network, rows = uat.Network.constant(0), []
    E = uat.worst_point(network, target).bound
    for H in separators:
        network = correct(network, H, E)
        E = uat.worst_point(network, target).bound
        rows.append((E, network.neurons))
    return rows


# %% run_rounds: also right
def run_rounds(target, separators):
    alphas, errors = [], [uat.worst_point(uat.Network.constant(0), target).error]
    for k in range(len(separators)):
        alphas.append(0.75 * errors[-1])
        f = uat.Network.combine(separators[: k + 1], -np.array(alphas), sum(alphas) / 2)
        errors.append(uat.worst_point(f, target).error)
    return np.column_stack([errors[1:], np.cumsum([H.neurons for H in separators])])


# %% run_rounds: also right
def run_rounds(target, separators):
    networks = [uat.Network.constant(0)]
    for H in separators:
        networks.append(correct(networks[-1], H, uat.worst_point(networks[-1], target).error))
    return [[uat.worst_point(f, target).error, sum(f.widths)] for f in networks[1:]]


# %% run_rounds: mistake fixed_grid
def run_rounds(target, separators):
    x = np.linspace(0, 1, 20001)
    error, sizes = -target(x), []
    for H in separators:
        error = error - 0.75 * np.abs(error).max() * (H(x) - 0.5)
        sizes.append(np.abs(error).max())
    return np.column_stack([sizes, np.cumsum([H.neurons for H in separators])])


# %% build: solution
def build(target, eps):
    """Return (network, trace), where the trace has a pair (alpha, H) for each round."""
    network, trace = uat.Network.constant(0), []
    while (E := uat.worst_point(network, target, budget=3e8).bound) >= 0.95 * eps:
        H = set_set(*trouble_sets(network, target, E), 1 / 6)
        network = correct(network, H, E)
        trace.append((3 * E / 4, H))
    return network, trace


# %% build: also right
def build(target, eps):
    alphas, Hs = [], []
    while True:
        network = uat.Network.combine(Hs, -np.array(alphas), sum(alphas) / 2)
        if uat.certify(network, target, 0.95 * eps):
            return network, zip(alphas, Hs, strict=True)
        alphas.append(0.75 * uat.worst_point(network, target).error)
        Hs.append(set_set(*uat.level_sets(network, target, alphas[-1] / 3), 0.15))


# %% build: also right
def build(target, eps):
    # With no lemmas at all: a bump over each interval of U+, squashed until it has three layers.
    f, trace = uat.Network.constant(0), []
    while (E := uat.worst_point(f, target).bound) >= eps:
        high, low = uat.level_sets(f, target, E / 4)
        H = uat.Network.constant(1 if high else 0)
        if high and low:
            bumps, z = 0, math.log(20 * len(high))  # The bumps leak 1/20 in all.
            for lo, hi in high:
                w = 2 * z / min(max(a - hi, lo - b) for a, b in low)
                bumps += uat.Network.shallow([w, w], [z - w * lo, -z - w * hi], [1, -1])
            H = bumps.squash(-2, 4).squash(-3, 6)
        f -= 0.75 * E * (H - 0.5)
        trace.append([0.75 * E, H])
    return [f, trace]


# %% build: mistake padded_staircase
def build(target, eps):
    edges = np.linspace(0, 1, 101)
    heights = target(edges[:-1] + 0.005)
    stairs = uat.Network.shallow(np.full(99, 400), -400 * edges[1:-1], np.diff(heights), heights[0])
    for _ in range(2):
        stairs = 400 * (stairs.squash(0, 0.01) - 0.5)  # Near 0, the sigmoid is almost a straight line.
    return stairs, []


# %% build: mistake alpha_is_E
def build(target, eps):
    network, trace = uat.Network.constant(0), []
    while (E := uat.worst_point(network, target).bound) >= eps:
        H = set_set(*uat.level_sets(network, target, E / 3), 1 / 6)
        network = network - E * H + E / 2
        trace.append((E, H))
    return network, trace
