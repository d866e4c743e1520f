# %% hat_network: wrong, since the rounded slopes do not cancel []
def hat_network(left, peak, right, height):
    up, down = height / (peak - left), height / (right - peak)
    return {"w": [1, 1, 1], "bias": [-left, -peak, -right], "alpha": np.round([up, -up - down, down], 8)}


# %% broken_line_network: wrong, since its first unit is off to the left of -100 []
def broken_line_network(xs, ys):
    slopes = np.diff(ys) / np.diff(xs)
    c = ys[0] - slopes[0] * (xs[0] + 100)
    return {"w": np.ones(len(slopes)), "bias": [100, *-xs[1:-1]], "alpha": np.diff(slopes, prepend=0), "c": c}


# %% broken_line_network: right, with one more unit to level it off
def broken_line_network(xs, ys):
    alpha = np.diff(np.diff(ys) / np.diff(xs), prepend=0, append=0)
    return {"w": np.ones(len(xs)), "bias": -xs, "alpha": alpha, "c": ys[0]}


# %% broken_line_network: wrong: writes the changes of slope into zeros_like(ys)
def broken_line_network(xs, ys):
    slopes = np.diff(ys) / np.diff(xs)
    alpha = np.zeros_like(ys[:-1])
    alpha[0], alpha[1:] = slopes[0], np.diff(slopes)
    return {"w": np.ones(len(alpha)), "bias": -xs[:-1], "alpha": alpha, "c": ys[0]}
