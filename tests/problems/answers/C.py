# %% fold_dead_units: wrong, since a small w is not dead []
def fold_dead_units(net):
    w, b, a = (np.array(net[k]) for k in ("w", "bias", "alpha"))
    d = abs(w) < 1e-6
    return {"w": w[~d], "bias": b[~d], "alpha": a[~d], "c": net["c"] + np.sum(a[d] / (1 + np.exp(-b[d])))}


# %% fold_dead_units: wrong, since it removes the first equal number from each list []
def fold_dead_units(net):
    for w, bias, alpha in list(zip(net["w"], net["bias"], net["alpha"], strict=True)):
        if w == 0:
            net["c"] += alpha / (1 + math.exp(-bias))
            net["w"].remove(w), net["bias"].remove(bias), net["alpha"].remove(alpha)
    return net


# %% fold_dead_units: right, with live units that add nothing left out too
def fold_dead_units(net):
    w, b, a = (np.array(net[k]) for k in ("w", "bias", "alpha"))
    kept = (w != 0) & (a != 0)
    return {
        "w": w[kept],
        "bias": b[kept],
        "alpha": a[kept],
        "c": net["c"] + a[~kept] @ (1 / (1 + np.exp(-b[~kept]))),
    }


# %% bias_for_level: wrong, since it clips the share []
def bias_for_level(alpha, level):
    share = np.clip(level / alpha, 1e-9, 1 - 1e-9)
    return np.log(share / (1 - share))
