# %% sigmoid: wrong, since whole numbers give an array of whole numbers
def sigmoid(z):
    z = np.asarray(z)
    out = np.zeros_like(z)
    p = z >= 0
    out[p] = 1 / (1 + np.exp(-z[p]))
    e = np.exp(z[~p])
    out[~p] = e / (1 + e)
    return out


# %% sigmoid: wrong, since it gives exactly 0 and 1 too soon []
def sigmoid(z):
    return np.where(np.abs(z) > 18, np.asarray(z) > 0, (1 + np.tanh(z / 2)) / 2)


# %% sigmoid: right, since numpy is told that the overflow does no harm
def sigmoid(z):
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


# %% unit_through: wrong, since it guards the division []
def unit_through(x0, p0, x1, p1):
    z0, z1 = np.log(p0 / (1 - p0)), np.log(p1 / (1 - p1))
    w = (z1 - z0) / (x1 - x0 + 1e-12)
    return w, z0 - w * x0


# %% soft_step: wrong: shifts x in place, after asarray
def soft_step(x, w, center):
    z = np.array(x)
    z -= center
    return 0.5 * (1 + np.tanh(w * z / 2))
