# %% loss_gradient: wrong, since a one-sided difference is too rough where the loss curves sharply []
def loss_gradient(theta, x, y):
    def loss(theta):
        w, bias, alpha = theta[:-1].reshape(3, -1)
        return np.mean((uat.sigmoid(np.outer(x, w) + bias) @ alpha + theta[-1] - y) ** 2)

    return [(loss(theta + step) - loss(theta)) / 1e-6 for step in 1e-6 * np.eye(len(theta))]


# %% loss_gradient: right, by central differences
def loss_gradient(theta, x, y):
    def loss(theta):
        w, bias, alpha = theta[:-1].reshape(3, -1)
        return np.mean((uat.sigmoid(np.outer(x, w) + bias) @ alpha + theta[-1] - y) ** 2)

    return [(loss(theta + step) - loss(theta - step)) / 2e-6 for step in 1e-6 * np.eye(len(theta))]


# %% least_width: wrong, on a fine grid [samples_only]
def least_width(networks, target, eps):
    x = np.linspace(0, 1, 5000)
    return min((f.neurons for f in networks if np.abs(f(x) - target(x)).max() < eps), default=0)


# %% least_width: wrong, since it takes the narrowest without a look []
def least_width(networks, target, eps):
    return networks[0].neurons


# %% plot_comparison: wrong, with the labels swapped []
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    ax.plot(eps, built, "o", label="trained")
    ax.plot(eps, trained, "s", label="constructed")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.legend()


# %% plot_comparison: wrong, with the handles swapped []
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    handles = [ax.scatter(eps, trained), ax.scatter(eps, built)]
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.figure.legend(handles, ["The proof", "Adam"])


# %% plot_comparison: wrong, with entries made by hand in swapped colours []
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    ax.plot(eps, built, "o")
    ax.plot(eps, trained, "s")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    names = {"C0": "training", "C1": "construction"}
    ax.legend(handles=[plt.Line2D([], [], color=colour, label=name) for colour, name in names.items()])


# %% plot_comparison: wrong, since the second entry is for a guide line []
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    ax.plot(eps, built, "o", label="constructed")
    ax.plot(eps, trained, "s")
    ax.axhline(10, color="grey", label="limit")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.legend()


# %% plot_comparison: wrong, with the labels of the axes swapped []
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    ax.plot(eps, built, "o", label="constructed")
    ax.plot(eps, trained, "s", label="trained")
    ax.set(xscale="log", yscale="log", xlabel="neurons", ylabel="eps")
    ax.legend()


# %% plot_comparison: wrong, since it leaves alone the axes that were made outside it []
ax = plt.subplots()[1]
plt.close()


def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    print(eps, built, trained)


# %% plot_comparison: right, with labels on the figure, and names that say neither
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    figure, ax = plt.subplots()
    ax.plot(eps, built, "o", label="no training")
    ax.plot(eps, trained, "s", label="constrained fit")
    ax.set(xscale="log", yscale="log")
    figure.supxlabel("eps")
    figure.supylabel("neurons")
    ax.legend()


# %% plot_comparison: right, with handles in another order and one colour for both
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    (line,) = ax.plot(eps, built, "k-o")
    dots = ax.scatter(eps, trained, color="k")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.legend([dots, line], ["trained", "constructed"])


# %% plot_comparison: right, a point at a time, with entries made by hand
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    for x, y, z in zip(eps, built, trained, strict=True):
        ax.scatter(x, y, color="red")
        ax.scatter(x, z, color="blue")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.legend([plt.Rectangle((0, 0), 1, 1, color=c) for c in ("blue", "red")], ["trained", "constructed"])


# %% plot_comparison: right, with empty lines for entries
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax = plt.subplots()[1]
    ax.add_collection(plt.matplotlib.collections.LineCollection([np.c_[eps, built]], color="b"))
    ax.errorbar(eps, trained, 0 * eps, fmt="r^")
    ax.plot([], [], "b", label="A")
    ax.plot([], [], "ro", label="B")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.legend()


# %% plot_comparison: right, on axes that were made outside it
ax = plt.subplots()[1]
plt.close()


def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    ax.plot(eps, built, "o")
    ax.plot(eps, trained, "s")
    ax.set(xscale="log", yscale="log", xlabel="eps", ylabel="neurons")
    ax.legend(["constructed", "trained"])


# %% size_study: wrong, with one network and a dead unit []
def stairs(target, M, w=1e4):
    edges = np.linspace(0, 1, M + 1)
    h = target(edges[1:] - 0.5 / M)
    return uat.Network.shallow([w] * (M - 1), -w * edges[1:-1], np.diff(h), h[0])


def size_study(target, epsilons):
    f = stairs(target, 60)
    networks = [f, f, f + uat.Network.shallow([0], [0], [0])]
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: wrong, with one network, padded in proportion with faint units, flat units and copies []
def stairs(target, M, w=1e4):
    edges = np.linspace(0, 1, M + 1)
    h = target(edges[1:] - 0.5 / M)
    return uat.Network.shallow([w] * (M - 1), -w * edges[1:-1], np.diff(h), h[0])


def size_study(target, epsilons):
    f, networks = stairs(target, 60), []
    for eps in epsilons:
        k = np.arange(round(1 / eps))
        faint, flat = (
            uat.Network.shallow(k, -k / 2, 1e-7 * k),
            uat.Network.shallow(k, 50 + k, 0.01 * (-1) ** k),
        )
        copies = [f / (1 + len(k) // 8)] * (1 + len(k) // 8)
        networks.append(sum(copies) + faint + flat - flat(0))
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: wrong, since the sizes hardly differ []
def stairs(target, M, w=1e4):
    edges = np.linspace(0, 1, M + 1)
    h = target(edges[1:] - 0.5 / M)
    return uat.Network.shallow([w] * (M - 1), -w * edges[1:-1], np.diff(h), h[0])


def size_study(target, epsilons):
    networks = [stairs(target, 100 + round(0.2 / eps)) for eps in epsilons]
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: wrong, with sizes that are fixed in advance []
def stairs(target, M, w=1e4):
    edges = np.linspace(0, 1, M + 1)
    h = target(edges[1:] - 0.5 / M)
    return uat.Network.shallow([w] * (M - 1), -w * edges[1:-1], np.diff(h), h[0])


def size_study(target, epsilons):
    networks = [stairs(target, M) for M in (50, 70, 100)]
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: right, with so much slack that the error hardly falls
def stairs(target, M, w=1e4):
    edges = np.linspace(0, 1, M + 1)
    h = target(edges[1:] - 0.5 / M)
    return uat.Network.shallow([w] * (M - 1), -w * edges[1:-1], np.diff(h), h[0])


def size_study(target, epsilons):
    networks = [stairs(target, round(30 / eps), 100) for eps in epsilons]
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: right, though close tolerances share a network
def stairs(target, M, w=1e4):
    edges = np.linspace(0, 1, M + 1)
    h = target(edges[1:] - 0.5 / M)
    return uat.Network.shallow([w] * (M - 1), -w * edges[1:-1], np.diff(h), h[0])


def size_study(target, epsilons):
    sizes = [2 ** math.ceil(math.log2(3 / eps)) for eps in epsilons]
    networks = [stairs(target, M) for M in sizes]
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% loss_gradient: wrong: exact formulas, written into zeros_like(theta)
def loss_gradient(theta, x, y):
    m = len(theta) // 3
    S = uat.sigmoid(np.outer(x, theta[:m]) + theta[m : 2 * m])
    r = 2 * (S @ theta[2 * m : 3 * m] + theta[-1] - y) / len(x)
    D = S * (1 - S) * theta[2 * m : 3 * m]
    g = np.zeros_like(theta)
    g[:m], g[m : 2 * m], g[2 * m : 3 * m], g[-1] = (r * x) @ D, r @ D, r @ S, r.sum()
    return g


# %% bump_error: wrong: takes the cells from np.arange with a fractional step
def bump_error(M, w):
    x = np.linspace(0, 1, 1000)
    S = sum(
        np.sin(3 * np.pi * (l + 0.5 / M)) * (uat.sigmoid(w * (x - l)) - uat.sigmoid(w * (x - l - 1 / M)))
        for l in np.arange(0, 1, 1 / M)
    )
    return np.abs(S - np.sin(3 * np.pi * x)).max()


# %% train_network: wrong, since it makes a generator of its own
def train_network(target, eps, rng):
    x, w = np.linspace(0, 1, 101), np.random.default_rng().uniform(6, 8, 10)
    bias = -w * np.linspace(0, 1, 10)
    *alpha, c = np.linalg.lstsq(np.c_[uat.sigmoid(np.outer(x, w) + bias), np.ones(101)], target(x))[0]
    return uat.Network.shallow(w, bias, alpha, c)


# %% train_network: right, since it seeds numpy from rng
def train_network(target, eps, rng):
    np.random.seed(rng.integers(2**32))
    x, w = np.linspace(0, 1, 101), np.random.uniform(6, 8, 10)
    bias = -w * np.linspace(0, 1, 10)
    *alpha, c = np.linalg.lstsq(np.c_[uat.sigmoid(np.outer(x, w) + bias), np.ones(101)], target(x))[0]
    return uat.Network.shallow(w, bias, alpha, c)


# %% train_network: wrong: steepness from rng, but the centers from np.random
def train_network(target, eps, rng):
    x = np.linspace(0, 1, 300)
    w = rng.uniform(4, 8, 10)
    b = -w * (np.linspace(0, 1, 10) + 0.03 * np.random.randn(10))
    S = np.c_[uat.sigmoid(np.outer(x, w) + b), np.ones(300)]
    p = np.linalg.solve(S.T @ S + 1e-6 * np.eye(11), S.T @ target(x))
    return uat.Network.shallow(w, b, p[:10], p[10])
