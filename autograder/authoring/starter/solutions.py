# %% NAME_steepest: solution
def NAME_steepest(alpha, w):
    """The slope at x = 0."""
    return alpha * w / 4


# %% NAME_steepest: also right
def NAME_steepest(alpha, w):
    return 0.25 * w * alpha


# %% NAME_steepest: also right
def NAME_steepest(alpha, w):
    return np.prod([alpha, w, 0.5, 1 - 0.5])


# %% NAME_steepest: mistake chain
def NAME_steepest(alpha, w):
    return alpha / 4
