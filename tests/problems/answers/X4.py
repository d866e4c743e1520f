# %% sharpen_and_sum: wrong, since it adds before it sharpens []
def sharpen_and_sum(gates, eps):
    return uat.Network.combine(gates).squash(-25 * (len(gates) + 1), 100)


# %% sharpen_and_sum: wrong, since it counts on a margin that the question does not give []
def sharpen_and_sum(gates, eps):
    t = math.log(len(gates) / eps) / 0.26
    return sum(gate.squash(-t / 2, t) for gate in gates)


# %% sharpen_and_sum: wrong, since each term leaks almost eps [leaks_add]
def sharpen_and_sum(gates, eps):
    t = 4 * math.log(1 / eps)
    return sum(gate.squash(-t / 2, t) for gate in gates)


# %% sharpen_and_sum: right, with the least steepness
def sharpen_and_sum(gates, eps):
    t = 4 * math.log(len(gates) / eps - 1)
    return sum(gate.squash(-t / 2, t) for gate in gates)


# %% sharpen_and_sum: right, with a steep step just above 1/4
def sharpen_and_sum(gates, eps):
    return sum((gate - 0.250001).squash(0, 1e9) for gate in gates)
