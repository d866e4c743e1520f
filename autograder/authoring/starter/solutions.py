# %% NAME_steepest: solution
def NAME_steepest(alpha, w):
    """The slope at x = 0."""
    return alpha * w / 4


# %% NAME_steepest: mistake chain
def NAME_steepest(alpha, w):
    return alpha / 4
