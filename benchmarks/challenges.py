"""Do honest methods earn full marks? Grade two optimisers on C4, and three constructions on C3.

OPENBLAS_NUM_THREADS=1 .venv/bin/python benchmarks/challenges.py [C4_VARIANTS [C3_VARIANTS]]
"""

import inspect
import sys
import time
from contextlib import closing

from autograder.bank import Problem, Variant
from autograder.bank.drawing import draw_pool
from autograder.bank.finding import Bank
from autograder.bank.handout import Handout
from autograder.bank.marker import BlankVerdict
from autograder.grading.jobs import GradingSpec, Job
from autograder.grading.notebook.submission import Submission
from autograder.grading.workers.pool import Worker
from autograder.render.cells import notebook_cells
from autograder.render.notebook import answered, notebook_text
from uatkit import lemmas, steps

# The number of steps and the size of each, as C4's hint gives them.
OPTIMISERS = {
    "Adam": (5000, "0.02 * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.999**step)) + 1e-8)"),
    "gradient descent": (20_000, "0.2 * gradient"),
}


def grade(
    worker: Worker, problem: Problem, v: Variant, written: dict[str, str], seed: str
) -> list[BlankVerdict]:
    """The verdicts on the written functions, in a notebook graded like any other."""
    pools = {problem.id: [v]}
    handout = Handout("trial", "Trial", [problem], pools, notebook_cells("Trial", [problem], pools, "s"))
    notebook = notebook_text(answered(handout, "s", written)).encode()
    result = worker.grade(GradingSpec.of(handout, seed), Job("s", Submission({"trial.ipynb": notebook})))
    if result.state != "graded":
        raise RuntimeError(" ".join(result.flags))
    return [verdict for part in result.parts for verdict in part.verdicts if verdict.blank in written]


def references(problem: Problem) -> dict[str, str]:
    return {name: solutions.reference for name, solutions in problem.folder.solutions.items()}


def construction(method: str) -> str:
    """A student's `set_set` that is one of the library's constructions."""
    library = inspect.getsource(lemmas).replace("from .steps import logit", inspect.getsource(steps.logit))
    library = "from numpy.typing import ArrayLike\nfrom typing import Any\n" + library
    return (
        f"library = {{}}\nexec({library.replace('from .', 'from uat.')!r}, library)\n"
        f"def set_set(A, B, eps):\n    return library['separate_sets_bounded'](A, B, eps, {method!r})"
    )


def as_hinted(optimiser: str) -> str:
    """A student's `train_network` that only runs the optimiser, and never solves for the output weights."""
    count, change = OPTIMISERS[optimiser]
    return f"""
def train_network(target, eps, rng):
    u, w = np.linspace(-1, 1, 41), rng.uniform(4, 6, 8)
    y = target((u + 1) / 2)
    theta = np.concatenate([w, -w * np.linspace(-1, 1, 8), rng.normal(0, 0.1, 8), [0]])
    mean = square = 0
    for step in range(1, {count} + 1):
        gradient = loss_gradient(theta, u, y)
        mean, square = 0.9 * mean + 0.1 * gradient, 0.999 * square + 0.001 * gradient**2
        theta = theta - {change}
        if step % 500 == 0:
            w, bias, alpha = theta[:-1].reshape(3, -1)
            network = uat.Network.shallow(2 * w, bias - w, alpha, theta[-1])
            if uat.certify(network, target, eps):
                break
    return network"""


def trial(worker: Worker, name: str, problem: Problem, written: dict[str, str], count: int) -> int:
    """How many variants get full marks, each with hidden inputs of its own."""
    passed, slowest = 0, 0.0
    for number, v in enumerate(draw_pool(problem, "trial", count), 1):
        start = time.perf_counter()
        lost = [each for each in grade(worker, problem, v, written, str(number)) if each.outcome != "right"]
        passed, slowest = passed + (not lost), max(slowest, time.perf_counter() - start)
        for verdict in lost:
            print(f"\n{name}, target {v.wave}: {verdict.line} {verdict.reason}")
        print(f"\r{name}: {number}/{count}", end="", file=sys.stderr, flush=True)
    print(
        f"\r{name}: full marks on {passed} of {count} variants. The slowest took {slowest:.1f} s.", flush=True
    )
    return passed


def main(trainings: int = 100, constructions: int = 6) -> bool:
    bank, fine = Bank(), True
    c3, c4 = bank["C3"], bank["C4"].only({"gradient": None, "train": None})
    cells = {method: construction(method) for method in lemmas.METHODS}
    cells["literal, as a student writes it"] = c3.folder.solutions["set_set"].also_right[0]
    with closing(Worker()) as worker:
        for name, cell in cells.items():
            fine &= (
                trial(worker, name, c3, references(c3) | {"set_set": cell}, constructions) == constructions
            )
        for name in OPTIMISERS:
            written = {"loss_gradient": references(c4)["loss_gradient"], "train_network": as_hinted(name)}
            fine &= trial(worker, name, c4, written, trainings) >= 0.99 * trainings
    return fine


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
