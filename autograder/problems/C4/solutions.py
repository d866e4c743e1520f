# %% loss_gradient: solution
def loss_gradient(theta, x, y):
    """Return the gradient of the mean squared error, in the same order as theta."""
    w, bias, alpha = theta[:-1].reshape(3, -1)
    h = uat.sigmoid(np.outer(x, w) + bias)
    r = 2 * (h @ alpha + theta[-1] - y) / len(x)
    dz = np.outer(r, alpha) * h * (1 - h)
    return np.concatenate([x @ dz, dz.sum(axis=0), r @ h, [r.sum()]])


# %% loss_gradient: also right
def loss_gradient(theta, x, y):
    m, gradient = len(theta) // 3, [0.0] * len(theta)
    for xi, yi in zip(x, y, strict=True):
        h = [1 / (1 + math.exp(-theta[j] * xi - theta[m + j])) for j in range(m)]
        r = 2 * (theta[-1] + np.dot(theta[2 * m : -1], h) - yi) / len(x)
        gradient[-1] += r
        for j in range(m):
            dz = r * theta[2 * m + j] * h[j] * (1 - h[j])
            gradient[j] += dz * xi
            gradient[m + j] += dz
            gradient[2 * m + j] += r * h[j]
    return gradient


# %% loss_gradient: also right
def loss_gradient(theta, x, y):
    def loss(theta):
        w, bias, alpha = np.split(theta[:-1], 3)
        return np.mean((1 / (1 + np.exp(-np.outer(x, w) - bias)) @ alpha + theta[-1] - y) ** 2)

    return [loss(theta + 1e-20j * step).imag / 1e-20 for step in np.eye(len(theta))]


# %% loss_gradient: mistake divided_twice
def loss_gradient(theta, x, y):
    w, bias, alpha = theta[:-1].reshape(3, -1)
    h = uat.sigmoid(np.outer(x, w) + bias)
    r = 2 * (h @ alpha + theta[-1] - y) / len(x)
    dz = np.outer(r, alpha) * h * (1 - h)
    return np.concatenate([x @ dz / len(x), dz.mean(axis=0), r @ h, [r.sum()]])


# %% loss_gradient: mistake no_two
def loss_gradient(theta, x, y):
    w, bias, alpha = theta[:-1].reshape(3, -1)
    h = uat.sigmoid(np.outer(x, w) + bias)
    r = (h @ alpha + theta[-1] - y) / len(x)
    dz = np.outer(r, alpha) * h * (1 - h)
    return np.concatenate([x @ dz, dz.sum(axis=0), r @ h, [r.sum()]])


# %% train_network: solution
def train_network(target, eps, rng):
    """Return a network with one hidden layer of at most 10 neurons and an error below eps."""
    width, u = 8, np.linspace(-1, 1, 41)
    y = target((u + 1) / 2)
    w = rng.uniform(4, 6, width)
    theta = np.concatenate([w, -w * np.linspace(-1, 1, width), rng.normal(0, 0.1, width), [0]])
    mean = square = 0
    for step in range(1, 401):  # Adam
        gradient = loss_gradient(theta, u, y)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        theta = theta - 0.02 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)
        if step % 20 == 0:
            w, bias, _ = theta[:-1].reshape(3, -1)
            # The output weights enter linearly, so damped least squares finds them at once.
            h = np.c_[uat.sigmoid(np.outer(u, w) + bias), np.ones_like(u)]
            *alpha, c = np.linalg.solve(h.T @ h + 1e-6 * np.eye(width + 1), h.T @ y)
            network = uat.Network.shallow(2 * w, bias - w, alpha, c)  # Since u = 2x - 1.
            if uat.certify(network, target, eps):
                break
    return network


# %% train_network: also right
def train_network(target, eps, rng):
    x = np.linspace(0, 1, 50)
    for _ in range(20):  # A random search over hidden layers
        w, bias = rng.normal(0, 5, (2, 10))
        h = np.c_[uat.sigmoid(np.outer(x, w) + bias), np.ones_like(x)]
        *alpha, c = np.linalg.solve(h.T @ h + 1e-6 * np.eye(11), h.T @ target(x))
        weights = {"w": w, "bias": bias, "alpha": alpha, "c": c}
        if uat.certify(uat.Network.read(weights), target, eps):
            break
    return weights


# %% train_network: also right
def train_network(target, eps, rng):
    x, w = np.linspace(0, 1, 101), rng.uniform(6, 8, 10)
    bias = -w * np.linspace(0, 1, 10)
    h = np.c_[uat.sigmoid(np.outer(x, w) + bias), np.ones(101)]
    *alpha, c = np.linalg.lstsq(h, target(x), rcond=1e-4)[0]  # The cut-off keeps the weights small.
    return uat.Network.shallow(w, bias, alpha, c)


# %% least_width: solution
def least_width(networks, target, eps):
    """Return the fewest neurons of any network whose error is below eps, or 0 if there is none."""
    return next((f.neurons for f in networks if uat.certify(f, target, eps)), 0)


# %% least_width: also right
def least_width(networks, target, eps):
    for network in networks:
        if uat.worst_point(network, target).bound < eps:
            return network.widths[0]
    return 0


# %% least_width: also right
def least_width(networks, target, eps):
    widths = np.array([len(f.as_dict()["w"]) for f in networks])
    good = np.array([uat.level_sets(f, target, eps) == ([], []) for f in networks])
    return widths[good].min() if good.any() else 0


# %% least_width: mistake rms
def least_width(networks, target, eps):
    x = np.linspace(0, 1, 1001)
    return min((f.neurons for f in networks if np.sqrt(np.mean((f(x) - target(x)) ** 2)) < eps), default=0)


# %% least_width: mistake samples_only
def least_width(networks, target, eps):
    x = np.linspace(0, 1, 101)
    return min((f.neurons for f in networks if np.abs(f(x) - target(x)).max() < eps), default=0)


# %% least_width: mistake parameters
def least_width(networks, target, eps):
    return min((3 * f.neurons + 1 for f in networks if uat.certify(f, target, eps)), default=0)


# %% least_width: mistake bisection
def least_width(networks, target, eps):
    from bisect import bisect_left

    first = bisect_left(networks, True, key=lambda f: bool(uat.certify(f, target, eps)))
    return networks[first].neurons if first < len(networks) else 0


# %% plot_comparison: solution
def plot_comparison(table):
    """Plot neurons against eps for the construction and for training."""
    _, axes = plt.subplots()
    axes.loglog([eps for eps, _, _ in table], [n for _, n, _ in table], "o-", label="construction")
    axes.loglog([eps for eps, _, n in table if n], [n for _, _, n in table if n], "s-", label="training")
    axes.set(xlabel="tolerance", ylabel="hidden neurons")
    axes.legend()


# %% plot_comparison: also right
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    plt.scatter(eps, built)
    plt.scatter(eps, trained)
    plt.xscale("log")
    plt.yscale("log")
    plt.xlabel("eps")
    plt.ylabel("neurons")
    plt.legend(["proof", "Adam"])
    plt.show()


# %% plot_comparison: also right
def plot_comparison(table):
    figure, axes = plt.subplots()
    eps, *columns = zip(*reversed(table), strict=True)
    for column, name in zip(columns, ("built", "trained"), strict=True):
        axes.plot(eps, column, "x", label=name)
    axes.axhline(10, linestyle=":")
    axes.set(xscale="log", yscale="log", xlabel="eps", ylabel="size")
    figure.legend()
    return figure


# %% plot_comparison: mistake semilog
def plot_comparison(table):
    eps, built, trained = np.array(table, dtype=float).T
    plt.semilogx(eps, built, "o", eps, trained, "s")
    plt.gca().set(xlabel="eps", ylabel="neurons")
    plt.legend(["constructed", "trained"])


# %% fit_power_law: solution
def fit_power_law(epsilons, neurons):
    """Return (C, p) for which neurons is close to C * (1 / eps) ** p."""
    p, log_C = np.polyfit(-np.log(epsilons), np.log(neurons), 1)
    return np.exp(log_C), p


# %% fit_power_law: also right
def fit_power_law(epsilons, neurons):
    x, y = np.log10(1 / epsilons), np.log10(neurons)
    p = np.cov(x, y)[0, 1] / np.var(x, ddof=1)
    return [10 ** (y.mean() - p * x.mean()), p]


# %% fit_power_law: also right
def fit_power_law(epsilons, neurons):
    from statistics import linear_regression

    slope, intercept = linear_regression([math.log(e) for e in epsilons], [math.log(n) for n in neurons])
    return math.exp(intercept), -slope


# %% fit_power_law: mistake exponent_sign
def fit_power_law(epsilons, neurons):
    p, log_C = np.polyfit(np.log(epsilons), np.log(neurons), 1)
    return np.exp(log_C), p


# %% fit_power_law: mistake semilog
def fit_power_law(epsilons, neurons):
    p, C = np.polyfit(-np.log(epsilons), neurons, 1)
    return C, p


# %% size_study: solution
def size_study(target, epsilons):
    """Return (networks, p): a certified network for each eps, and the exponent of their sizes."""
    networks = []
    for eps in epsilons:
        M, network = 1, uat.Network.constant(0)
        while not uat.certify(network, target, 0.9 * eps):
            M += 1 + M // 8
            edges = np.linspace(0, 1, M + 1)
            h = target((edges[:-1] + edges[1:]) / 2)
            network = uat.Network.shallow(np.full(M - 1, 20 * M), -20 * M * edges[1:-1], np.diff(h), h[0])
        networks.append(network)
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: also right
def size_study(target, epsilons):
    slope = target.params[0] * target.params[1]
    counts, networks = [math.ceil(slope / eps) for eps in epsilons], []
    for M in counts:
        x = np.linspace(0, 1, M + 1)
        bias = -1e4 * (x[1:] - 0.5 / M)
        networks.append({"w": [1e4] * M, "bias": bias, "alpha": np.diff(target(x)), "c": target(0)})
    return networks, -np.polyfit(np.log(epsilons), np.log(counts), 1)[0]


# %% size_study: also right
def size_study(target, epsilons):
    # A step wherever the target has moved by the tolerance, padded to three hidden layers.
    x, networks = np.linspace(0, 1, 2001), []
    for eps in epsilons:
        levels = np.round(target(x) / eps) * eps
        k = np.flatnonzero(np.diff(levels))
        f = uat.Network.shallow(np.full(len(k), 500), -500 * x[k], np.diff(levels)[k], levels[0])
        for _ in range(2):
            f = 400 * (f.squash(0, 0.01) - 0.5)
        networks.append(f)
    return networks, fit_power_law(epsilons, [f.neurons for f in networks])[1]


# %% size_study: mistake inverse_square
def size_study(target, epsilons):
    networks = []
    for M in (math.ceil(5 / eps) for eps in epsilons):
        x = np.linspace(0, 1, M + 1)
        networks.append(
            uat.Network.shallow([1e4] * M, -1e4 * (x[1:] - 0.5 / M), np.diff(target(x)), target(0))
        )
    return networks, 2


# %% crossover: solution
def crossover(table):
    """Return "always", "never", or the largest eps at which the winner has changed."""
    rows = sorted([(eps, trained < built) for eps, built, trained in table if trained], reverse=True)
    for eps, wins in rows:
        if wins != rows[0][1]:
            return eps
    return "always" if rows and rows[0][1] else "never"


# %% crossover: also right
def crossover(table):
    eps, built, trained = np.array(table, dtype=float).T
    wins, losses = eps[trained < built], eps[trained >= built]
    if not len(wins):
        return "never"
    return min(wins.max(), losses.max()) if len(losses) else "always"


# %% crossover: also right
def crossover(table):
    loosest = {}
    for eps, built, trained in sorted(table):
        if trained is not None:
            loosest["always" if trained < built else "never"] = eps
    return min(loosest.values()) if len(loosest) == 2 else next(iter(loosest), "never")


# %% crossover: mistake expects_crossover
def crossover(table):
    return max((eps for eps, built, trained in table if not trained or trained >= built), default="always")


# %% bump_error: solution
def bump_error(M, w):
    """Return the greatest error of M separate bumps on 1000 even points of [0, 1]."""
    x, edges = np.linspace(0, 1, 1000), np.linspace(0, 1, M + 1)
    steps = uat.sigmoid(w * (x[:, None] - edges))
    heights = np.sin(3 * np.pi * (edges[:-1] + edges[1:]) / 2)
    return np.abs((steps[:, :-1] - steps[:, 1:]) @ heights - np.sin(3 * np.pi * x)).max()


# %% bump_error: also right
def bump_error(M, w):
    x = np.linspace(0, 1, 1000)
    error = -np.sin(3 * np.pi * x)
    for k in range(M):
        bump = (np.tanh(w * (x - k / M) / 2) - np.tanh(w * (x - (k + 1) / M) / 2)) / 2
        error += math.sin(3 * math.pi * (k + 0.5) / M) * bump
    return max(abs(error))


# %% bump_error: also right
def bump_error(M, w):
    target, x = uat.Target("trigonometric", (1, 3 * np.pi)), np.arange(1000) / 999
    jumps = np.diff(target((np.arange(M) + 0.5) / M), prepend=0, append=0)
    network = uat.Network.shallow([w] * (M + 1), -w * np.arange(M + 1) / M, jumps)
    return np.linalg.norm(network(x) - target(x), np.inf)


# %% bump_error: mistake rms
def bump_error(M, w):
    x, edges = np.linspace(0, 1, 1000), np.linspace(0, 1, M + 1)
    steps = uat.sigmoid(w * (x[:, None] - edges))
    heights = np.sin(3 * np.pi * (edges[:-1] + edges[1:]) / 2)
    return np.sqrt(np.mean(((steps[:, :-1] - steps[:, 1:]) @ heights - np.sin(3 * np.pi * x)) ** 2))
