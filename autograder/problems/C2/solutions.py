# %% unit_or_weights: solution
def unit_or_weights(x0, B, eps):
    """Return {"w": [w1, w2], "bias": b} for a separating unit, or {"weights": [...]} if there is none."""
    P = B - x0
    angles = np.sort(np.arctan2(P[:, 1], P[:, 0]))
    gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
    if gaps.max() > np.pi + 1e-9:  # Seen from x0, more than half of the horizon is empty. Face away from it.
        away = angles[gaps.argmax()] + gaps.max() / 2 + np.pi
        direction = np.array([np.cos(away), np.sin(away)])
        z = np.log(2 / eps)
        w = 2 * z * direction / (P @ direction).min()
        return {"w": w, "bias": -z - w @ x0}
    # The triangles that share the first point cover the hull.
    for i in range(1, len(B)):
        for j in range(1, i):
            weights = np.zeros(len(B))
            weights[[0, i, j]] = np.linalg.lstsq(np.vstack([P[[0, i, j]].T, np.ones(3)]), [0, 0, 1])[0]
            if weights.min() > -1e-9 and np.allclose([*weights @ P, weights.sum()], [0, 0, 1]):
                return {"weights": weights}
    raise ValueError("x0 is too close to the edge of the hull.")


# %% unit_or_weights: also right
def unit_or_weights(x0, B, eps):
    from itertools import combinations

    for angle in np.linspace(0, 2 * np.pi, 2000):
        direction = np.array([np.cos(angle), np.sin(angle)])
        if (margin := ((B - x0) @ direction).min()) > 1e-3:
            w = 20 * direction / margin
            return {"w": list(w), "bias": -10 - w @ x0}
    for corners in map(list, combinations(range(len(B)), 3)):
        system = np.vstack([B[corners].T, np.ones(3)])
        if abs(np.linalg.det(system)) > 1e-9 and (three := np.linalg.solve(system, [*x0, 1])).min() > -1e-9:
            return {"weights": three @ np.eye(len(B))[corners]}
    raise ValueError("x0 is too close to the edge of the hull.")


# %% unit_or_weights: also right
def unit_or_weights(x0, B, eps):
    # If x0 is outside the hull, the nearest point of any chord shows the way to a separating line.
    P = B - x0
    start, step = np.repeat(P, len(P), axis=0), (P - P[:, None]).reshape(-1, 2)
    share = -(start * step).sum(axis=1) / np.maximum((step**2).sum(axis=1), 1e-12)
    feet = start + np.clip(share, 0, 1)[:, None] * step
    near = feet[np.linalg.norm(feet, axis=1).argmin()]
    if (margin := (P @ near).min()) > 1e-9:
        return {"w": 14 * near / margin, "bias": -7 - 14 * near @ x0 / margin}
    # Each triangle round x0 gives each corner the area that lies opposite it.
    area = np.outer(P[:, 0], P[:, 1]) - np.outer(P[:, 1], P[:, 0])
    turns = area > -1e-12
    weights = np.einsum("ij,jk,ki->i", turns, turns * area, turns)
    return {"weights": (weights / weights.sum()).tolist()}


# %% unit_or_weights: mistake centroid
def unit_or_weights(x0, B, eps):
    w = 100 * (B.mean(axis=0) - x0)
    return {"w": w, "bias": -7 - w @ x0}


# %% unit_or_weights: mistake axes_only
def unit_or_weights(x0, B, eps):
    w = max(1000 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]]), key=lambda w: ((B - x0) @ w).min())
    return {"w": w, "bias": -7 - w @ x0}


# %% ring_separator: solution
def ring_separator(x0, B, eps):
    """Return a network with one hidden layer that is below eps at x0 and above 1 - eps on B."""
    P = B - x0
    z = np.log(2 * len(B) / eps)  # sigmoid(-z) is below eps / N.
    w = 2 * z * P / (P**2).sum(axis=1, keepdims=True)
    return uat.Network.shallow(w, -z - w @ x0, np.ones(len(B)))


# %% ring_separator: also right
def ring_separator(x0, B, eps):
    reach = np.abs(B - x0).max(axis=1).min()
    sides = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    return sum(uat.Network.affine(w, -w @ x0).squash(-9, 18 / reach) for w in sides)


# %% ring_separator: also right
def ring_separator(x0, B, eps):
    w = 200 * np.array([[math.cos(a), math.sin(a)] for a in (0, 2.1, 4.2)])
    return {"w": w, "bias": -10 - w @ x0, "alpha": [1, 1, 1]}


# %% ring_separator: mistake leaks_add
def ring_separator(x0, B, eps):
    z = np.log(1 / eps)
    w = 2 * z * (B - x0) / ((B - x0) ** 2).sum(axis=1, keepdims=True)
    return uat.Network.shallow(w, -z - w @ x0, np.ones(len(B)))


# %% ring_separator: mistake always_one
def ring_separator(x0, B, eps):
    w = B[0] - x0
    return uat.Network.affine(w, -w @ x0).squash(-10, 1000)


# %% and_gate: solution
def and_gate(lo, hi, margin, eps):
    """Return a two-layer network that is above 1 - eps on the box and below eps beyond the margin."""
    w = np.array([[-1, 0], [0, -1], [1, 0], [0, 1]])
    past = np.concatenate([lo, np.negative(hi)])  # w @ x + past is how far x is past each side.
    alarms = uat.Network.shallow(8 * w / margin, 8 * past / margin - 4, np.ones(4))
    z = np.log(2 / eps)
    return alarms.squash(2 * z, -4 * z)  # The alarms add up to under 1/4 on the box, and over 3/4 beyond.


# %% and_gate: also right
def and_gate(lo, hi, margin, eps):
    votes = 0
    for k, axis in enumerate(np.eye(2)):
        votes += uat.Network.affine(axis, margin / 2 - lo[k]).squash(0, 1e4 / margin)
        votes += uat.Network.affine(-axis, margin / 2 + hi[k]).squash(0, 1e4 / margin)
    return votes.squash(-350, 100)


# %% and_gate: also right
def and_gate(lo, hi, margin, eps):
    k, t = 6 / margin, 5 * math.log(1 / eps)
    W = [[k, 0], [k, 0], [0, k], [0, k]]
    b = [3 - k * lo[0], -3 - k * hi[0], 3 - k * lo[1], -3 - k * hi[1]]
    return [(W, b), ([[t, -t, t, -t]], [-1.45 * t]), ([[1]], [0])]


# %% and_gate: mistake or_gate
def and_gate(lo, hi, margin, eps):
    w = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    votes = uat.Network.shallow(20 * w / margin, 20 * np.concatenate([-lo, hi]) / margin + 10, np.ones(4))
    return votes.squash(-100, 40)


# %% gate_separator: solution
def gate_separator(A, B, gap, eps):
    """Return a two-layer network above 1 - eps on A, below eps on B, and within [-1, 5]."""
    side = 0.6 * gap  # A cell that meets A, with a margin of half a side, still misses B.
    cells = set()
    for (i0, j0), (i1, j1) in np.floor(A / side).astype(int):
        cells |= {(i, j) for i in range(i0, i1 + 1) for j in range(j0, j1 + 1)}
    corners = side * np.array(sorted(cells))
    return uat.Network.combine(and_gate(c, c + side, side / 2, eps / len(cells)) for c in corners)


# %% gate_separator: also right
def gate_separator(A, B, gap, eps):
    n = math.ceil(3 / gap)
    cells = [np.array([[i, j], [i + 1, j + 1]]) / n for i in range(n) for j in range(n)]
    used = [(lo, hi) for lo, hi in cells if ((lo <= A[:, 1]) & (A[:, 0] <= hi)).all(axis=1).any()]
    return uat.Network.combine([and_gate(lo, hi, 0.1 / n, 1e-6) for lo, hi in used])


# %% gate_separator: also right
def gate_separator(A, B, gap, eps):
    # Cut A into columns, and merge its pieces within each.
    side, gates = gap / 2, []
    for left in np.arange(0, 1, side):
        spans = [(lo[1], hi[1] + gap / 2) for lo, hi in A if lo[0] <= left + side and left <= hi[0]]
        for bottom, top in uat.merge(spans):
            gates.append(and_gate([left, bottom], [left + side, top - gap / 2], side / 4, eps / 100))
    return sum(gates)


# %% gate_separator: mistake piled_up
def gate_separator(A, B, gap, eps):
    return sum(and_gate(lo, hi, gap, eps / len(A)) for lo, hi in A)


# %% gate_separator: mistake three_needed
def gate_separator(A, B, gap, eps):
    return sum(and_gate(lo, hi, gap, eps / len(A)) for lo, hi in A).squash(-10, 20)
