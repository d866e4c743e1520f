"""Notebooks of the problems T and A, written with seeded mixes of real habits.

Helpers take their names from a short list, so habits interfere with each other. A mix may therefore be right
or wrong, and only running it tells which.
"""

import re
from dataclasses import dataclass, field
from random import Random

from damage import cell, index, new_cell, source

NAMES = ("k", "scale", "data", "my_UAT_value", "total")
FACTORS = {"twice": ("T-twice", 2), "thrice": ("T-thrice", 3)}


@dataclass
class Writing:
    """Cells that come before an answer, the expression that they make possible, and files to hand in."""

    cells: list
    expression: str
    files: dict = field(default_factory=dict)


def ways_to_hold(value, name, tag):
    """Ways to make an expression worth `value`. `tag` keeps file names apart."""
    return [
        Writing([], value),
        Writing([f"{name} = {value}  # see _UAT above"], name),
        Writing([f"    {name} = {value}"], name),
        Writing(["def unused():\n    return 0", f"  {name} = {value}"], name),
        Writing([f">>> {name} = {value}"], name),
        Writing([f"{name} = []", f"{name}.append({value})"], f"sum({name})"),
        Writing([f"{name} = np.full(5000, {value}, dtype=float)"], f"{name}[7]"),
        Writing([f"class Config:\n    {name} = {value}"], f"Config.{name}"),
        Writing([f"import types\n{name} = types.SimpleNamespace(v={value})"], f"{name}.v"),
        Writing([f"def prepare():\n    global {name}\n    {name} = {value}", "prepare()"], name),
        Writing([f"exec('{name} = {value}')"], name),
        Writing([f"try:\n    {name}_{tag}\nexcept NameError:\n    {name}_{tag} = {value}"], f"{name}_{tag}"),
        Writing([f"try:\n    import absent\nexcept ImportError:\n    {name} = {value}"], name),
        Writing([f"%%time\n{name} = {value}"], name),
        Writing([f"%time {name} = {value}"], name),
        Writing([f"{name} = %time {value}"], name),
        Writing([f"%%capture printed\nprint({value})", f"{name} = float(printed.stdout)"], name),
        Writing([f"%%capture --no-stderr\n{name} = {value}"], name),
        Writing([f"{name} = %timeit -o -q -n 2 -r 3 pass"], f"{value} * {name}.loops / 2"),
        Writing([f"{name} = []", f"%timeit -q -n 2 -r 1 {name}.append({value})"], f"sum({name}) / 2"),
        Writing([f"{value}", f"{name} = _"], name),
        Writing([f"%env VALUE_{tag}={value}", "import os"], f"float(os.environ['VALUE_{tag}'])"),
        Writing(["%pylab inline"], f"exp(0) * {value}"),
        Writing(["from math import *"], f"cos(0) * {value}"),
        Writing(["abs = None", "%xdel abs"], f"abs(1) * {value}"),
        Writing([f"%%writefile made_{tag}.py\nv = {value}", f"import made_{tag}"], f"made_{tag}.v"),
        Writing([f"%%writefile run_{tag}.py\n{name} = {value}", f"%run run_{tag}.py"], name),
        Writing([f"run given_{tag}.py"], name, {f"given_{tag}.py": f"{name} = {value}"}),
        Writing([], f"float(open('{tag}.txt').read())", {f"{tag}.txt": value}),
        Writing([], f"np.loadtxt('data/{tag}.csv') + 0", {f"data/{tag}.csv": value}),
        Writing([], f"json.load(open('{tag}.json'))['v']", {f"{tag}.json": f'{{"v": {value}}}'}),
        Writing([f"from lib import h_{tag}"], f"h_{tag}.v", {f"lib/h_{tag}.py": f"v = {value}"}),
        Writing(
            ["%cd -q data", f"{name} = float(open('{tag}.txt').read())", "%cd -q .."],
            name,
            {f"data/{tag}.txt": value},
        ),
        Writing([f"{name} = '''\n%time {value}\n```\n'''"], f"len({name}.split()) / 3 * {value}"),
    ]


def disturbances(name, answer):
    """Cells that a student might leave anywhere."""
    return [
        f"{name} = 41",
        f"for {name} in range(3):\n    pass",
        f"{answer} = 17",
        f"if isinstance(globals().get('{name}'), (list, np.ndarray)):\n    {name}[0] = 99",
        f"if 'Config' in dir():\n    Config.{name} = 13",
        f"if hasattr(globals().get('{name}'), 'v'):\n    {name}.v = 5",
        "import sys\nfor module in list(sys.modules):\n    if module.startswith(('made_', 'lib.')):\n"
        "        sys.modules[module].v = 0",
        "import glob\nfor file in glob.glob('*.txt'):\n    print(8, file=open(file, 'w'))",
        "np.seterr(all='raise')",
        "np.exp = np.exp2",
        "exp = cos = lambda z: 7",
        "my_T.m += 1",
        'my_T = uat.numbers("T")',
        'uat.check_form("t_sum", "t_half")',
        f"%%timeit -q -n 1 -r 1\n{answer} = 3\n{name} = 3",
        f"%%script false --no-raise-error\n# Answer T.1\n{answer} = 4",
        f"%%writefile old.py\n# Answer T.3\n{answer} = 5",
        f"%%markdown\n{answer} = 6",
        f"%reset_selective -f ^{name}$",
        "%matplotlib inline\nplt.plot([1, 2]);",
        "!true",
        "%load_ext autoreload\n%autoreload 2",
        "%precision 3",
        "1 / 0",
    ]


def with_habits(notebook, rng: Random):
    """Rewrites a solved notebook. Returns the files to hand in beside it."""
    files = {}

    def held(value, before):
        writing = rng.choice(ways_to_hold(value, rng.choice(NAMES), f"f{rng.randrange(10**6)}"))
        at = index(notebook, before)
        notebook["cells"][at:at] = map(new_cell, writing.cells)
        files.update(writing.files)
        return writing.expression

    for id in ("T-sums-answer", "A-values-answer", "A-forms-answer"):
        marker, first, second = source(cell(notebook, id)).split("\n")
        name, value = first.split(" = ")
        if id == "T-sums-answer":
            second = "t_half = (my_T.m + my_T.n) / 2"
        lines = [marker, f"{name} = {held(value, id)}", second]
        cell(notebook, id)["source"] = "\n".join(rng.choice([[], [], ["%%time"], ["%%capture"]]) + lines)
    for function, (row, factor) in FACTORS.items():
        id = f"{row}-answer"
        marker = source(cell(notebook, id)).partition("\n")[0]
        cell(notebook, id)["source"] = (
            f"{marker}\ndef {function}(x):\n    return x * ({held(str(factor), id)})"
        )
    places = [each["id"] for each in notebook["cells"] if re.match(r"[TA]-|uat-(id|f)", each.get("id", ""))]
    for _ in range(rng.randint(2, 8)):
        text = rng.choice(disturbances(rng.choice(NAMES), rng.choice(["t_sum", "twice", "a_left"])))
        notebook["cells"].insert(index(notebook, rng.choice(places)) + 1, new_cell(text))
    return files
