from random import Random

from autograder.bank import Code, Mistake, Number, Part, Problem, Variant, between


def draw(rng: Random) -> Variant:
    return Variant(w=between(rng, 1.5, 9), alpha=between(rng, 2, 9))


mistakes = {
    "half": Mistake("The height in place of the slope", r"$\sigma(0) = 1/2$, but what is $\sigma'(0)$?"),
    "chain": Mistake("The chain rule left out", "The inner function $wx$ has a slope of its own."),
}
wrong = {"half": lambda v: v.alpha * v.w / 2, "chain": lambda v: v.alpha / 4}
slope = Number("NAME_slope", "$s'(0)$", lambda v: v.alpha * v.w / 4, wrong=wrong)
parts = [Part("slope", "The slope", [slope]), Part("code", "In code", [Code("NAME_steepest")], minutes=5)]
problem = Problem("The steepest point", draw, parts, mistakes)
