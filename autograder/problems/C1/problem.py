from random import Random

from autograder.bank import Choice, Code, Mistake, Number, Part, Problem, Variant, between, require
from uatkit import Network


def draw(rng: Random) -> Variant:
    p = between(rng, 1, 3, 0.5)
    q = p + between(rng, 1, 2.5, 0.5)
    k, m = between(rng, 1.5, 4, 0.5), between(rng, 0.5, 3, 0.5)
    s, t = between(rng, -0.8, -0.2), between(rng, 1.5, 3, 0.5)
    lo, hi = between(rng, -4, 3), between(rng, 1.5, 7)
    require(k != m and lo not in (0, -hi) and hi - lo > 1)
    end = q + between(rng, 1, 2, 0.5)
    return Variant(
        p=p,
        q=q,
        k=k,
        m=m,
        s=s,
        t=t,
        probe=end,
        lo=lo,
        hi=hi,
        A=[[q, end], [9.5, 10]],
        B=[[0, p], [end + between(rng, 0.2, 0.9), 8.8]],
        eps=rng.choice([0.02, 0.05, 0.1]),
    )


def two_ramps(k: float, p: float, m: float, q: float) -> Network:
    return Network.shallow([k, m], [-k * p, -m * q], [1, 1], activation="relu")


mistakes = {
    "blames_sharing": Mistake(
        r"Blaming the $\varepsilon/N$ step",
        r"That step asks each term to be small on one set and large on another. How small can $\rho$ be?",
    ),
    "still_capped": Mistake(
        "ReLU treated as if it levelled off", r"Sketch $\rho$ next to $\sigma$, and look far to the right."
    ),
    "one_term": Mistake("A term of the sum left out", "Check which of the ReLUs are positive at this $x$."),
    "no_shift": Mistake("The shift $s$ left out", r"The last unit receives $s + t\,h$, not $t\,h$."),
    "one_way": Mistake(
        "Looking only to the right", "A ReLU with a negative weight grows as $x$ moves to the left."
    ),
    "kink_mirrored": Mistake(
        r"The second kink on the wrong side, as in $\rho(z) - \rho(z + 1)$",
        r"$\rho(z + b)$ bends where $z + b = 0$. Where should your clip stop climbing?",
    ),
    "unit_mirrored": Mistake(
        r"The second unit reversed, as in $\rho(z) - \rho(1 - z)$",
        "To cancel a climb, the second unit must be positive for large $z$.",
    ),
    "no_floor": Mistake(
        "The lower limit not added", "Far to the left both units are $0$. What should the clip give there?"
    ),
    "sum_unclipped": Mistake(
        "The sum is not clipped",
        "Even if every term is at most $1$, two that are positive at the same point can add up to more.",
    ),
    "clip_forbidden": Mistake(
        "A clip rejected as not being ReLU", "Sketch a difference of two ReLUs whose kinks are apart."
    ),
    "flip_missed": Mistake(
        "The repair with a single unit missed",
        r"ReLU is never negative. If $u \ge 0$, which values can $\rho(1 - u)$ take?",
    ),
    "blames_kink": Mistake("Blaming the kink", "Does any step of the proof take a derivative?"),
}

steps = Choice(
    "c1_steps",
    r"Which claims can be made true with $\rho$ in place of $\sigma$, whatever the sets $A$ and $B$ are?",
    {
        "points": r"One unit is below $\varepsilon$ at one number and above $1 - \varepsilon$ at another.",
        "sharing": r"Each term of $h$ is below $\varepsilon/N$ on $B$, "
        r"and above $1 - \varepsilon$ on its own piece of $A$.",
        "sum": r"$h$ is above $1 - \varepsilon$ on $A$ and below $\varepsilon$ on $B$.",
        "floor": r"$H$ is at least $0$ everywhere.",
        "cap": r"$H$, with $t' > 0$, is at most $1$ everywhere, however large $h$ gets.",
        "negative": "Each term of $h$ is strictly below $0$ on $B$.",
        "line": "One unit that is not constant stays within $[0, 1]$ on the whole real line.",
    },
    ("points", "sharing", "sum", "floor"),
    multiple=True,
    points=2,
    wrong={
        "blames_sharing": ("points", "sum", "floor"),
        "still_capped": ("points", "sharing", "sum", "floor", "cap"),
    },
)
height = Number(
    "c1_height",
    "$H(<< probe >>)$",
    lambda v: two_ramps(v.k, v.p, v.m, v.q).squash(v.s, v.t)(v.probe),
    wrong={
        "still_capped": lambda v: 1,
        "one_term": lambda v: v.s + v.t * v.k * (v.probe - v.p),
        "no_shift": lambda v: v.t * two_ramps(v.k, v.p, v.m, v.q)(v.probe),
    },
)
crossing = Number(
    "c1_crossing",
    "the $x$ at which $H(x)$ rises past $1$",
    lambda v: v.p + (1 - v.s) / (v.t * v.k),  # The ranges in draw() put this before the second kink.
    wrong={"no_shift": lambda v: v.p + 1 / (v.t * v.k)},
)
floor = Number("c1_floor", "$c$", lambda v: v.lo, wrong={"no_floor": lambda v: 0})
kink = Number("c1_kink", "$b_2$", lambda v: -v.hi, wrong={"kink_mirrored": lambda v: v.hi})
repairs = Choice(
    "c1_repairs",
    "We want a ReLU network that is $1$ on $A$, $0$ on $B$ and within $[0, 1]$ everywhere. "
    "Which of these formulas always give one?",
    {
        "clip": r"$\min(u, 1)$",
        "flip": r"$\rho(1 - v)$",
        "terms": r"$\min(u_1, 1) + \dots + \min(u_N, 1)$",
        "kink": r"$\rho(u) - \rho(u + 1)$",
        "unit": r"$\rho(u) - \rho(1 - u)$",
        "twice": r"$1 - \rho(1 - u)$",
        "bare": "$1 - v$",
    },
    ("clip", "flip", "twice"),
    multiple=True,
    points=2,
    wrong={
        "clip_forbidden": ("flip", "twice"),
        "flip_missed": ("clip",),
        "sum_unclipped": ("clip", "flip", "twice", "terms"),
        "kink_mirrored": ("clip", "flip", "twice", "kink"),
        "unit_mirrored": ("clip", "flip", "twice", "unit"),
    },
)
blame = Choice(
    "c1_blame",
    "Which property of ReLU makes Lemma 3.3 need a repair?",
    {
        "unbounded": "It has no upper bound.",
        "kink": "It has no derivative at $0$.",
        "flat": "It is constant on a half-line, so it is not strictly increasing.",
        "sharing": r"It cannot be pushed below $\varepsilon/N$ when $N$ is large.",
        "positive": "It never takes a negative value.",
        "low": "It never reaches $1$.",
        "no_floor": "It has no lower bound.",
        "jump": "It is not continuous at $0$.",
    },
    "unbounded",
    wrong={"blames_kink": "kink", "blames_sharing": "sharing"},
)
exam_recall = Choice(
    "c1_exam_recall",
    r"Which of these facts about $\varphi$ is enough, on its own, to keep $H$ at most $1$ everywhere?",
    {
        "levels_off": r"It never falls, and it tends to $1$ at $+\infty$.",
        "limit": r"It is continuous, and it tends to $1$ at $+\infty$.",
        "smooth": r"It is differentiable, and it tends to $0$ at $-\infty$.",
        "bounded": r"It is bounded, and it tends to $0$ at $-\infty$.",
        "left": r"It never falls, and it tends to $0$ at $-\infty$.",
        "slope": "It is continuous, and its slope is at most $1$.",
        "one": "It never falls, and it equals $1$ at $1$.",
        "positive": "It is never negative, and it equals $0$ at $0$.",
    },
    "levels_off",
    wrong={"blames_kink": "smooth"},
)

problem = Problem(
    "ReLU in Lemma 3.3 ★",
    draw,
    [
        Part("steps", "(a) Which steps survive?", [steps], minutes=23),
        Part("values", "(a) A ReLU separator by hand", [height, crossing], minutes=4),
        Part("overshoot", "(a) No ceiling", [Code("overshoot")], minutes=10),
        Part("repairs", "(b) Choose a repair", [repairs], minutes=15),
        Part("weights", "(b) A clip by hand", [floor, kink], minutes=4),
        Part("clip", "(b) A clip as weights", [Code("clip_network")], minutes=8),
        Part("separator", "(b) The repaired separator", [Code("relu_separator", compare=False)], minutes=35),
        Part("blame", "(c) Recall: what is to blame?", [blame], minutes=1),
    ],
    mistakes,
    exam_parts=[Part("exam_recall", "Recall", [exam_recall], minutes=2, instead_of="blame")],
    public=["activations", "network", "targets", "bounds", "certify", "levels"],
    withheld=["lemmas", "relu_separators", "ramps"],
    min_variants=200,
)
