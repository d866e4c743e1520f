# %% overshoot: wrong, since H only meets the ceiling []
def overshoot(w, bias, s, t, ceiling):
    return (max(ceiling - s, 1) / t - bias[0]) / w[0]


# %% overshoot: wrong, since ten million is not far enough []
def overshoot(w, bias, s, t, ceiling):
    return 1e7 * np.sign(w[0])


# %% overshoot: wrong, since it looks only to the right [one_way]
def overshoot(w, bias, s, t, ceiling):
    return ((ceiling + 11) / t + 10) / np.abs(w).min()


# %% overshoot: right, though only by rounding
def overshoot(w, bias, s, t, ceiling):
    near, far = 0, 1e12 * np.sign(w[0])
    for _ in range(120):
        middle = (near + far) / 2
        is_above = s + t * np.maximum(w * middle + bias, 0).sum() > ceiling + 1e-12
        near, far = (near, middle) if is_above else (middle, far)
    return far


# %% relu_separator: wrong, since intervals of B that overlap give -1 [sum_unclipped]
def relu_separator(A, B, eps):
    d = 0.005
    bias = [-x for lo, hi in B for x in (lo - d, lo, hi, hi + d)]
    return uat.Network.shallow([1] * len(bias), bias, [-1 / d, 1 / d, 1 / d, -1 / d] * len(B), 1, "relu")


# %% relu_separator: wrong in its scale, though it is clipped []
def relu_separator(A, B, eps):
    terms = [uat.Network.shallow([-1, 1], [lo, -hi], [100, 100], 0, "relu").squash(1, -1) for lo, hi in A]
    return 2 * (sum(terms).squash() - sum(terms).squash(-1))


# %% relu_separator: wrong on a spike that a grid would miss []
def relu_separator(A, B, eps):
    pieces = [*B, [A[0][0] + 1.2345e-5] * 2]
    terms = [
        uat.Network.shallow([-1, 1], [lo, -hi], [1e6, 1e6], 0, "relu").squash(1, -1) for lo, hi in pieces
    ]
    return sum(terms).squash(1, -1)


# %% relu_separator: right, with very steep ramps
def relu_separator(A, B, eps):
    terms = [uat.Network.shallow([-1, 1], [lo, -hi], [1e7, 1e7], 0, "relu").squash(1, -1) for lo, hi in B]
    return sum(terms).squash(1, -1)
