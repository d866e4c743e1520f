from random import Random
from typing import Any

from autograder.bank import Choice, Code, Follow, Mistake, Number, Part, Problem, Variant, between, require
from autograder.bank.text import show

THEOREMS = {
    "cybenko": "Cybenko (1989)",
    "hornik": "Hornik, Stinchcombe and White (1989)",
    "leshno": "Leshno, Lin, Pinkus and Schocken (1993)",
    "monico": "Monico (2024)",
}
CLAIMS = {
    "cybenko": "Cybenko (1989) applies.",
    "hornik": "Hornik, Stinchcombe and White (1989) applies.",
    "leshno": "Leshno and colleagues (1993) applies.",
    "monico": "Monico (2024) applies.",
    "later": "Hornik (1991) applies.",
    "squashing": "It is a squashing function.",
    "fails": "One hidden layer of it is not universal.",
}
# Hornik (1991) allows a jump for some kinds of approximation only, so it is asked of continuous activations.
WITHOUT_LATER = {name: claim for name, claim in CLAIMS.items() if name != "later"}
# Whether an unbounded or wavy activation is discriminatory takes a proof of its own, so it is never asked.
WITHOUT_CYBENKO = {name: claim for name, claim in CLAIMS.items() if name != "cybenko"}
ACTIVATIONS = {
    "smooth": [
        r"\frac{1}{1 + e^{-@z}}",
        r"\frac{1 + \tanh(@z)}{2}",
        r"\frac{1}{2} + \frac{\arctan(@z)}{\pi}",
        r"\min(\max(@z, 0), 1)",
    ],
    "jump": [
        r"\begin{cases} 1 & \quad z \ge @ \\ 0 & \quad z < @ \end{cases}",
        r"\begin{cases} 1 & \quad z > -@ \\ 0 & \quad z \le -@ \end{cases}",
    ],
    "unbounded": [r"\max(@z, 0)", r"\max(z - @, 0)", r"\max(@z, z)", r"\ln(1 + e^{@z})"],
    "wavy": [r"\sin(@z)", r"\cos(@z)", r"e^{-@z^2}", r"\frac{1}{1 + @z^2}"],
    "polynomial": [r"@z^2", r"z^2 + @z", r"z^3 + @z", r"(z - @)^2"],
}


def floor(A: float, r: float, d: int) -> float:
    """The least error of any polynomial of degree d against A·x^(d+1) on [−r, r], by Chebyshev."""
    return abs(A) * r ** (d + 1) / 2**d


def draw(rng: Random) -> Variant:
    kinds = [rng.sample(["smooth", "jump", "polynomial"], 3), rng.sample(["unbounded", "wavy"], 2)]
    formulas = [
        [rng.choice(ACTIVATIONS[kind]).replace("@", str(rng.randint(2, 9))) for kind in group]
        for group in kinds
    ]
    tools_of, hypothesis_of = rng.choice(list(TOOLS)), rng.choice(["cybenko", "leshno", "monico"])
    A, r, d = between(rng, 1.5, 6), rng.choice([0.8, 1.2, 1.5, 2.5, 3]), rng.randint(2, 4)
    layers = rng.randint(2, 11)
    require(d**layers < 300_000)
    require(d != 2 or layers % 2)  # an even power of 2 would share its answer with a power of 4
    return Variant(
        activations=formulas[0] + formulas[1],
        tools_of=THEOREMS[tools_of],
        hypothesis_of=THEOREMS[hypothesis_of],
        A=A,
        r=r,
        d=d,
        layers=layers,
        eps=between(rng, 0.01, 0.2, 0.01),
        power=f"{show(A)}x^{d + 1}",
        _kinds=kinds[0] + kinds[1],
        _tools_of=tools_of,
        _hypothesis_of=hypothesis_of,
    )


mistakes = {
    "hornik_1991": Mistake(
        "The 1989 theorem confused with Hornik's of 1991",
        "“Bounded and non-constant” comes from the later paper. The 1989 theorem asks for more than that.",
    ),
    "continuity": Mistake(
        "Continuity asked of the wrong theorems", "Two of the four allow the activation to jump. Which two?"
    ),
    "unbounded": Mistake(
        "An unbounded activation taken for a squashing one", "A squashing function levels off at both ends."
    ),
    "nonlinear": Mistake(
        "Nonlinear taken to be enough", "What kind of function is a sum of polynomials of one fixed degree?"
    ),
    "only_silent": Mistake(
        "No conclusion drawn when no theorem applies",
        "Most theorems say nothing when their condition fails. But one of these is an “if and only if”.",
    ),
    "all_shallow": Mistake(
        "One hidden layer credited to every theorem",
        "One of the four has a simpler proof than the others, but uses more hidden layers.",
    ),
    "tools_swapped": Mistake(
        "The two proofs of 1989 swapped",
        "One proof uses measures. Which theorem has a condition that is defined with measures?",
    ),
    "width_bound": Mistake(
        "Existence taken for a bound on the size",
        "A proof can show that a network exists without saying how large it is.",
    ),
    "unit_interval": Mistake(
        r"The bound for $[-1, 1]$ used unscaled", "Substitute $x = ru$. What factor comes out of the target?"
    ),
    "wrong_power": Mistake("The wrong power of 2", "Try your formula on the best constant fit to $x$."),
    "degrees_add": Mistake("Degrees added", "What is the degree of a square of a square of a square?"),
    "ends_only": Mistake(
        "Only the ends tried", "A polynomial can match the target at both ends of the interval."
    ),
    "signed_error": Mistake("No absolute value taken", "A network can be too low as well as too high."),
}

TOOLS = {
    "cybenko": "The Hahn–Banach theorem and the Riesz representation theorem",
    "hornik": "The Stone–Weierstrass theorem",
    "monico": "Only compactness and continuity",
}
HYPOTHESES = {
    "cybenko": "continuous and discriminatory",
    "hornik": "non-decreasing with limits $0$ and $1$, and jumps are allowed",
    "leshno": "locally bounded, piecewise continuous and not a polynomial almost everywhere",
    "monico": "non-decreasing with limits $0$ and $1$, and continuous",
    "later": "bounded and non-constant",
    "strict": "strictly increasing with limits $0$ and $1$, and differentiable everywhere",
    "nonlinear": "locally bounded, piecewise continuous and not a straight line almost everywhere",
    "convex": "convex and non-decreasing",
    "periodic": "continuous, periodic and non-constant",
    "odd": "odd, with a bounded slope",
    "continuous": "continuous, with no other condition",
}
APPLY = {
    "smooth": [*THEOREMS, "squashing"],
    "jump": ["hornik", "leshno", "squashing"],
    "polynomial": ["fails"],
    "unbounded": ["leshno"],
    "wavy": ["leshno", "later"],
}
MISAPPLY: dict[str, dict[str, list[str]]] = {
    "continuity": {"jump": ["leshno", "squashing"]},
    "only_silent": {"polynomial": []},
    "nonlinear": {"polynomial": ["leshno"]},
    "unbounded": {"unbounded": ["hornik", "leshno", "monico", "squashing"]},
    "hornik_1991": {"wavy": ["hornik", "leshno", "later"]},
}


def which_apply(index: int, options: dict[str, str]) -> Choice:
    def picked(by_kind: dict[str, list[str]]) -> Any:
        return lambda v: by_kind.get(v._kinds[index])

    return Choice(
        f"x3_apply_{index + 1}",
        rf"$\varphi(z) = << activations[{index}] >>$",
        options,
        picked(APPLY),
        multiple=True,
        wrong={name: picked(by_kind) for name, by_kind in MISAPPLY.items()},
    )


hypotheses = [
    Choice(
        "x3_hornik",
        THEOREMS["hornik"],
        HYPOTHESES,
        "hornik",
        wrong={"hornik_1991": "later", "continuity": "monico"},
    ),
    Choice("x3_hypothesis", "<< hypothesis_of >>", HYPOTHESES, lambda v: v._hypothesis_of),
]
shallow = Choice(
    "x3_shallow",
    "Which theorems promise that one hidden layer is enough?",
    {
        **THEOREMS,
        "monico": "The elementary theorem of Monico (2024)",
        "later": "Hornik (1991)",
        "sung": "The construction of Sung (2026)",
    },
    ["cybenko", "hornik", "leshno", "later"],
    multiple=True,
    wrong={"all_shallow": [*THEOREMS, "later"]},
)
tools = Choice(
    "x3_tools",
    "What does the proof of << tools_of >> rest on?",
    {
        **TOOLS,
        "descent": "The convergence of gradient descent",
        "kolmogorov": "The Kolmogorov–Arnold representation theorem and Baire's theorem",
        "taylor": "Taylor's theorem",
        "chebyshev": "Chebyshev's best polynomial fits",
        "brouwer": "Brouwer's fixed-point theorem",
        "chance": "Random weights and the law of large numbers",
        "implicit": "The implicit function theorem",
    },
    lambda v: v._tools_of,
    wrong={"tools_swapped": lambda v: {"cybenko": "hornik", "hornik": "cybenko"}.get(v._tools_of)},
)
least = Number(
    "x3_floor",
    "the least possible error with one hidden layer, of any width",
    lambda v: floor(v.A, v.r, v.d),
    wrong={"unit_interval": lambda v: floor(v.A, 1, v.d), "wrong_power": lambda v: floor(v.A, v.r, v.d) / 2},
)
radius = Number(
    "x3_radius",
    r"the $s$ such that, on $[-s, s]$, the least possible error with one hidden layer is exactly $<< eps >>$",
    lambda v: v.r * (v.eps / floor(v.A, v.r, v.d)) ** (1 / (v.d + 1)),
    follows=Follow("x3_floor", lambda v, error: v.r * (v.eps / error) ** (1 / (v.d + 1))),
)
degree = Number(
    "x3_degree",
    "the highest degree of polynomial that a network with $<< layers >>$ hidden layers can compute",
    lambda v: v.d**v.layers,
    tolerance=0,
    wrong={"degrees_add": lambda v: v.d * v.layers},
)
recall = Choice(
    "x3_recall",
    "How constructive is the proof of Monico (2024)?",
    {
        "steps": "It is by contradiction, but its improving step is explicit.",
        "formula": r"It gives a formula for the number of neurons, in terms of $\varepsilon$ alone.",
        "training": "It shows that training finds the weights.",
        "measure": "It builds nothing: it shows that a certain measure must be zero.",
        "closed_form": "It gives every weight by one formula, with no rounds of correction.",
        "smallest": "It builds the network with the fewest neurons that reach the tolerance.",
        "chance": "It draws weights at random, and shows that they sometimes work.",
        "polynomial": "It builds a polynomial first, and then copies it unit by unit.",
        "no_steps": "It is by contradiction, and none of its steps can be carried out.",
    },
    "steps",
    wrong={"width_bound": "formula"},
)
exam_recall = Choice(
    "x3_exam_recall",
    r"From these facts alone, what can you work out from $\varepsilon$ before you start?",
    {
        "steps": "A bound on the number of steps, but none on the neurons.",
        "neurons": "A bound on the number of neurons, but none on the steps.",
        "both": "A bound on the number of steps, and one on the neurons.",
        "neither": "No bound on the number of steps, and none on the neurons.",
        "exact": "The exact number of steps that you will need.",
        "smallest": "The least number of neurons with which any network succeeds.",
        "training": "A bound on the time that gradient descent would need.",
        "zero": "A number of steps after which the error is exactly $0$.",
    },
    "steps",
    wrong={"width_bound": "both"},
)

problem = Problem(
    "Four theorems compared",
    draw,
    [
        Part("hypotheses", "The condition of each theorem", hypotheses, minutes=12),
        Part("proofs", "Layers and tools", [shallow, tools], minutes=3),
        Part(
            "apply",
            "Which theorems apply?",
            [which_apply(index, WITHOUT_LATER) for index in (0, 1, 2)],
            minutes=8,
        ),
        Part(
            "beyond",
            "Two more activations",
            [which_apply(index, WITHOUT_CYBENKO) for index in (3, 4)],
            minutes=5,
        ),
        Part("floor", "What a polynomial activation cannot do", [least, radius, degree], minutes=15),
        Part("witness", "Find a point where the error is large", [Code("power_witness")], minutes=15),
        Part("recall", "Recall", [recall], minutes=2),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="recall")],
    min_variants=500,
)
