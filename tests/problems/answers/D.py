# %% soft_bump: wrong, since a negative w gives a dip []
def soft_bump(x, w, left, right):
    return np.abs(1 / (1 + np.exp(-w * (x - left))) - 1 / (1 + np.exp(-w * (x - right))))


# %% window_network: wrong, since each edge is given all of eps [too_gentle]
def window_network(left, right, margin, eps):
    w = 2 * math.log(1 / eps) / margin
    return {"w": [w, w], "bias": [-w * (left - margin / 2), -w * (right + margin / 2)], "alpha": [1, -1]}


# %% window_network: wrong, since the steps are a whole margin out, however steep they are []
def window_network(left, right, margin, eps):
    w = 100 / margin
    return {"w": [w, w], "bias": [-w * (left - margin), -w * (right + margin)], "alpha": [1, -1]}


# %% window_network: right, with steps that are all but hard
def window_network(left, right, margin, eps):
    w = 1e15
    return {"w": [w, w], "bias": [-w * (left - 1e-6), -w * (right + 1e-6)], "alpha": [1, -1]}
