# %% without_negative_w: wrong, since it erases units with w = 0 []
def without_negative_w(net):
    w, b, a = (np.array(net[k]) for k in ("w", "bias", "alpha"))
    s = np.sign(w)
    return {"w": s * w, "bias": s * b, "alpha": s * a, "c": net["c"] + a[w < 0].sum()}


# %% without_negative_w: wrong, since a tiny negative w only loses its sign []
def without_negative_w(net):
    w, b, a = (np.array(net[k]) for k in ("w", "bias", "alpha"))
    s = np.where(w < -1e-15, -1, 1)
    return {"w": abs(w), "bias": s * b, "alpha": s * a, "c": net["c"] + a[s < 0].sum()}


# %% without_negative_w: right, with an extra key, and with the units that have w = 0 turned too
def without_negative_w(net):
    w, b, a = (np.array(net[k]) for k in ("w", "bias", "alpha"))
    s = np.where(w > 0, 1, -1)
    return {"w": s * w, "bias": s * b, "alpha": s * a, "c": net["c"] + a[s < 0].sum(), "turned": s < 0}


# %% falling_step: right, with nothing to spare
def falling_step(x0, x1, eps):
    w = -2 * np.log((1 - eps) / eps) / (x1 - x0)
    return w, -w * (x0 + x1) / 2


# %% falling_step: wrong, since it is not quite steep enough at the limits [too_gentle]
def falling_step(x0, x1, eps):
    return -27000, 27000 * (x0 + x1) / 2


# %% falling_step: wrong, since the pair is in the other order []
def falling_step(x0, x1, eps):
    return 1e5 * (x0 + x1) / 2, -1e5
