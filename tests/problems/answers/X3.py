# %% power_witness: wrong, since it leaves out c []
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 1001)
    values = (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: wrong, with a grid of 5 points []
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 5)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: wrong, with a grid of 7 points []
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 7)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: wrong, with a grid of 8 points []
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 8)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: right, with a grid of 9 points
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 9)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: wrong, since its grid stops short of r []
def power_witness(network, d, A, r):
    x = np.arange(-r, r, 0.05)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: wrong, since it looks only below the target [signed_error]
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 200)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(A * x ** (d + 1) - values)]


# %% power_witness: wrong, since it searches only half of the interval []
def power_witness(network, d, A, r):
    x = np.linspace(0, r, 200)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.argmax(np.abs(values - A * x ** (d + 1)))]


# %% power_witness: wrong, since its threshold keeps the sign of A []
def power_witness(network, d, A, r):
    x = np.linspace(-r, r, 200)
    values = network["c"] + (np.outer(x, network["w"]) + network["bias"]) ** d @ network["alpha"]
    return x[np.abs(values - A * x ** (d + 1)) >= 0.9 * A * r ** (d + 1) / 2**d][0]
