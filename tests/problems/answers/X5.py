# %% defeating_points: wrong, since it does not keep to the interval []
def defeating_points(target):
    return (target.b - target.a) * np.array([0, 0.25, 0.75])


# %% defeating_points: right, with a miss of exactly the least allowed
def defeating_points(target):
    share = math.asin(0.1) / (2 * math.pi)
    return target.a + (target.b - target.a) * np.array([share, 0.25, 0.75])


# %% overfit_network: wrong, since its bump is no higher than 1 []
def overfit_network(target, xs, tol):
    ys, gap = target(xs), xs[1] - xs[0]
    centers = np.append((xs[:-1] + xs[1:]) / 2, [xs[0] + gap / 3, xs[1] - gap / 3])
    w = np.full(len(centers), 1e5)
    return uat.Network.shallow(w, -w * centers, np.append(np.diff(ys), [1, -1]), ys[0])


# %% overfit_network: wrong, since the target may be as high as its spike []
def overfit_network(target, xs, tol):
    x, y = np.insert(xs, 1, (xs[0] + xs[1]) / 2), np.insert(target(xs), 1, 3)
    w = np.full(len(xs), 1e5)
    return uat.Network.shallow(w, -w * (x[:-1] + x[1:]) / 2, np.diff(y), y[0])


# %% stuck_network: wrong, since its units wake near the end of the range
def stuck_network(xs, ys, width):
    return {"w": [1] * width, "bias": [-20] * width, "alpha": [0] * width, "c": np.mean(ys)}


# %% stuck_network: right, with dead units that add to the constant
def stuck_network(xs, ys, width):
    return {"w": [0] * width, "bias": [0] * width, "alpha": [1e-9] * width, "c": np.mean(ys) - width * 5e-10}


# %% overfit_network: wrong: a staircase through the samples, and a spike of height 1.5 in the widest gap
def overfit_network(target, xs, tol):
    y, gaps = target(xs), np.diff(xs)
    j = gaps.argmax()
    edges = np.r_[xs[:-1] + gaps / 2, xs[j] + gaps[j] * np.array([0.25, 0.75])]
    w = 120 / gaps.min()
    return uat.Network.shallow(np.full(len(edges), w), -w * edges, np.r_[np.diff(y), 1.5, -1.5], y[0])
