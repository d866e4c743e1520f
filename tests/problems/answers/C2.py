# %% unit_or_weights: wrong, since 720 directions miss a point beside a long side []
def unit_or_weights(x0, B, eps):
    angles = np.radians(np.arange(720) / 2)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    margins = ((B - x0) @ directions.T).min(axis=0)
    if margins.max() > 0:
        w = 20 * directions[margins.argmax()] / margins.max()
        return {"w": w, "bias": -10 - w @ x0}
    area = np.outer(*(B - x0).T) - np.outer(*(B - x0).T).T
    weights = np.einsum("ij,jk,ki->i", area > -1e-12, area.clip(0), area > -1e-12)
    return {"weights": weights / weights.sum()}


# %% unit_or_weights: right, with extra keys
def unit_or_weights(x0, B, eps):
    angles = np.radians(np.arange(3600) / 10)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    margins = ((B - x0) @ directions.T).min(axis=0)
    if margins.max() > 1e-6:
        w = 20 * directions[margins.argmax()] / margins.max()
        return {"w": w, "bias": -10 - w @ x0, "margin": margins.max(), "weights": None}
    area = np.outer(*(B - x0).T) - np.outer(*(B - x0).T).T
    weights = np.einsum("ij,jk,ki->i", area > -1e-12, area.clip(0), area > -1e-12)
    return {"weights": weights / weights.sum(), "inside": True}


# %% ring_separator: wrong, since it is not below eps but at it []
def ring_separator(x0, B, eps):
    w = 1000 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    return uat.Network.shallow(w, -100 - w @ x0, [1] * 4, eps)


# %% ring_separator: right, though only just below eps
def ring_separator(x0, B, eps):
    w = 1000 * np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
    return uat.Network.shallow(w, -100 - w @ x0, [1] * 4, eps - 1e-12)


# %% and_gate: wrong, since it opens when three sides agree [or_gate]
def and_gate(lo, hi, margin, eps):
    w = 1e4 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    return uat.Network.shallow(w, 1e4 * np.concatenate([-lo, hi]) + 20, [1] * 4).squash(-300, 100)


# %% and_gate: right, though only just within its limits
def and_gate(lo, hi, margin, eps):
    w = 1e4 * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
    t = 2 * math.log(1 / eps - 1) + 1e-6
    return uat.Network.shallow(w, 1e4 * np.concatenate([-lo, hi]) + 50, [1] * 4).squash(-3.5 * t, t)


# %% gate_separator: wrong, since the box round an L covers some of B []
def gate_separator(A, B, gap, eps):
    merged = []
    for lo, hi in A:
        for box in merged:
            if np.all(lo <= box[1] + gap / 2) and np.all(box[0] <= hi + gap / 2):
                box[:] = np.minimum(box[0], lo), np.maximum(box[1], hi)
                break
        else:
            merged.append([lo, hi])
    return sum(and_gate(lo, hi, gap / 4, eps / 20) for lo, hi in merged)


# %% gate_separator: wrong, since the gates of B pile up [piled_up]
def gate_separator(A, B, gap, eps):
    return 1 - 0.999 * sum(and_gate(*box, gap, 1e-4) for box in B)


# %% gate_separator: wrong in its scale, though its gates do not pile up []
def gate_separator(A, B, gap, eps):
    cells = {
        (i, j) for (a, b), (c, d) in (A * 8).astype(int) for i in range(a, c + 1) for j in range(b, d + 1)
    }
    return sum(6 * and_gate(corner / 8, (corner + 1) / 8, 0.02, 1e-6) for corner in np.array(sorted(cells)))


# %% gate_separator: right, with gates for quadrants that cancel each other
def gate_separator(A, B, gap, eps):
    edges = np.arange(-1, 22) / 20
    used = np.zeros((23, 23))
    for (a, b), (c, d) in (A * 20).astype(int):
        used[a : c + 3, b : d + 3] = 1
    signs = np.diff(np.diff(used, axis=0, prepend=0), axis=1, prepend=0)
    corners = np.argwhere(signs)
    gates = [
        uat.Network.shallow(400 * np.eye(2), -400 * edges[corner], [1, 1]).squash(-45, 30)
        for corner in corners
    ]
    return uat.Network.combine(gates, signs[signs != 0])


# %% unit_or_weights: wrong: tests triangles, and otherwise aims at the best vertex, midpoint or centroid
def unit_or_weights(x0, B, eps):
    from itertools import combinations

    x0, B = np.array(x0, float), np.array(B, float)
    for rows in map(list, combinations(range(len(B)), 3)):
        M = np.vstack([B[rows].T, np.ones(3)])
        if abs(np.linalg.det(M)) > 1e-9:
            lam = np.linalg.solve(M, [*x0, 1])
            if lam.min() >= -1e-9:
                weights = np.zeros(len(B))
                weights[rows] = lam
                return {"weights": list(weights)}
    ends = list(B) + [(p + q) / 2 for p, q in combinations(B, 2)] + [B.mean(0)]
    u = max(((p - x0) / np.linalg.norm(p - x0) for p in ends), key=lambda v: ((B - x0) @ v).min())
    gap = ((B - x0) @ u).min()
    k = 4 * math.log(1 / eps) / gap
    return {"w": list(k * u), "bias": -k * (u @ x0 + gap / 2)}
