# %% sigmoid: wrong, since whole numbers give an array of whole numbers
def sigmoid(z):
    z = np.asarray(z)
    out = np.zeros_like(z)
    p = z >= 0
    out[p] = 1 / (1 + np.exp(-z[p]))
    e = np.exp(z[~p])
    out[~p] = e / (1 + e)
    return out
