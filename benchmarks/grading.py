"""`make bench`: uatkit, stock nbgrader and Otter on the same simulated submissions, in one run.

Name sections to run only those: scenarios, otter, challenges, troubled, loops, commands, scale.
"""

import compileall
import contextlib
import csv
import io
import json
import os
import re
import shutil
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

import peer_checks
import peers
from timing import extrapolated, timed

from autograder.assignments.lookup import built_handout
from autograder.course.folder import Course
from autograder.files.writing import write_file
from autograder.render.notebook import notebook_text, plain_cell
from autograder.simulation.students import KINDS, simulated_notebook

CORES = len(os.sched_getaffinity(0))
OWN_FIGURE = "x = np.linspace(-4, {}, 200)\nplt.plot(x, np.tanh(x), label='a try')\nplt.legend()\nplt.show()"
SECTIONS = ("scenarios", "otter", "challenges", "troubled", "loops", "commands", "scale")
LOOP, CRASH = "while True: pass", "__import__('os')._exit(1)"
# As sitecustomize.py, this has the workers judge every reply in full, as if no two students' were the same.
NO_REPLY_REMEMBERED = """
import sys
if "autograder.grading.workers.process" in sys.orig_argv:
    from autograder.grading.checks import shortcuts
    shortcuts.MOST_REPLIES = 0
"""


def report(work, ours, against, ratio):
    print(f"| {work} | {ours} | {against} | {ratio} |", flush=True)


def compare(work, ours, peer, theirs):
    report(work, f"{ours:.3g} s", f"{peer}: {theirs:,.{0 if theirs > 99 else 1}f} s", f"{theirs / ours:.1f}×")


def students(size):
    return [f"sim{number:04}" for number in range(size)]


def require_agreement(ours, theirs):
    if differing := {id: (ours[id], score) for id, score in theirs.items() if abs(ours[id] - score) > 1e-3}:
        raise SystemExit(f"The scores differ: {differing}")


class Bench:
    def __init__(self, folder):
        self.folder, self.built = folder, folder / "built"
        timed(["uat init built"], folder)
        self.build, self.build_again = (timed(["uat build"], self.built) for _ in range(2))
        self.count = 0

    def fresh(self):
        self.count += 1
        return self.folder / str(self.count)

    def handout(self, name):
        return built_handout(Course(self.built), name)

    def course(self, name, size):
        """A course with that many submissions. One student in four also draws a figure of their own."""
        root, handout = shutil.copytree(self.built, self.fresh()), self.handout(name)
        for number, student in enumerate(students(size)):
            notebook = simulated_notebook(handout, student, KINDS[number % len(KINDS)])
            if number % 4 == 0:
                notebook["cells"].insert(9, plain_cell("mine", "code", OWN_FIGURE.format(4 + number / 100)))
            write_file(root / "submitted" / student / name / f"{name}.ipynb", notebook_text(notebook))
        return root

    def spoil(self, root, name, student, functions, statement):
        """Make the student's work right, except that each of these functions starts with the statement."""
        notebook = simulated_notebook(self.handout(name), student)
        for cell in (each for each in notebook["cells"] if each["id"].endswith("-answer")):
            source = "".join(cell["source"])
            cell["source"] = source + "".join(
                f"\n\ndef {function}(*args):\n    {statement}"
                for function in functions
                if re.search(rf"(?m)^(def )?{function}\b", source)
            )
        write_file(root / "submitted" / student / name / f"{name}.ipynb", notebook_text(notebook))

    def ours(self, name, root, steps="uat grade {0} && uat export {0} --out grades.csv", environment=None):
        cost = timed([steps.format(name)], root, environment)
        rows = csv.DictReader((root / "grades.csv").read_text("utf-8-sig").splitlines())
        return cost, {row["student_id"]: float(row["raw_score"]) for row in rows if row["assignment"] == name}

    def stock(self, name, root, size, scores, processes=1):
        cost, theirs = peers.stock(root, self.handout(name), students(size), self.fresh(), processes)
        require_agreement(scores, theirs)
        return size, cost.wall

    def with_no_reply_remembered(self, name, size, scores):
        write_file((folder := self.fresh()) / "sitecustomize.py", NO_REPLY_REMEMBERED)
        cost, same = self.ours(name, self.course(name, size), environment={"PYTHONPATH": str(folder)})
        require_agreement(scores, same)
        return cost.wall

    @cached_property
    def class_of_400(self):
        root = self.course("scenarios", 400)
        return root, *self.ours("scenarios", root)

    def scenarios(self):
        root, cost, scores = self.class_of_400
        one, forty = (self.stock("scenarios", root, size, scores) for size in (1, 40))
        spread = [self.stock("scenarios", root, size * CORES, scores, CORES) for size in (1, 8)]
        compare(
            "`scenarios`, 40 students",
            self.ours("scenarios", self.course("scenarios", 40))[0].wall,
            "stock",
            forty[1],
        )
        compare("`scenarios`, 400 students", cost.wall, "stock†", extrapolated(one, forty, 400))
        compare("the same", cost.wall, "stock on every core†", extrapolated(*spread, 400))
        slower = self.with_no_reply_remembered("scenarios", 400, scores)
        compare("the same, with no reply remembered", slower, "stock†", extrapolated(one, forty, 400))
        again = self.ours("scenarios", root)[0].wall
        report(
            "again, with nothing changed", f"{again:.3g} s", "the first run", f"{again / cost.wall:.1%} of it"
        )
        plain = "nbgrader autograde {0} && nbgrader generate_feedback {0} && nbgrader export"
        through, same = self.ours("scenarios", self.course("scenarios", 40), plain)
        require_agreement(scores, same)
        compare("40 students by plain `nbgrader` with our config", through.wall, "stock", forty[1])
        compare(
            "one submission", self.ours("scenarios", self.course("scenarios", 1))[0].wall, "stock", one[1]
        )
        ours, theirs = (
            min(timed([each], root).wall for _ in range(3)) for each in ("uat --help", "nbgrader --version")
        )
        compare("`uat --help`", ours, "`nbgrader --version`", theirs)

    def otter(self):
        if not (python := peers.install_otter(self.fresh())):
            return report("`scenarios`, 400 students", "", "Otter did not install", "")
        root, cost, scores = self.class_of_400
        points = []
        for size in (1, 6):
            theirs, totals = peers.otter(
                python, root, self.handout("scenarios"), students(size), self.fresh()
            )
            require_agreement(scores, totals)
            points.append((size, theirs.wall))
        return compare(
            "`scenarios`, 400 students", cost.wall, "Otter, scores only†", extrapolated(*points, 400)
        )

    def challenges(self):
        root = self.course("challenges", 40)
        cost, scores = self.ours("challenges", root)
        own = self._own_cpu(root, "challenges", students(40))
        report(
            "`challenges`, 40 students",
            f"{cost.cpu:.3g} CPU s",
            f"the students' own code: {own:.3g} CPU s",
            f"{cost.cpu / own:.2f}× the CPU",
        )
        points = [self.stock("challenges", root, size, scores) for size in (1, 7)]
        compare("the same", cost.wall, "stock†", extrapolated(*points, 40))
        slower = self.with_no_reply_remembered("challenges", 40, scores)
        compare("the same, with no reply remembered", slower, "stock†", extrapolated(*points, 40))

    def troubled(self):
        """Stock gets our limit of 5 s. It gives no score to a notebook that ends its kernel."""
        root, handout, ids = self.course("scenarios", 8), self.handout("scenarios"), students(8)
        last_functions = [problem.code_blanks[-1].name for problem in handout.problems]
        for student, function, statement in zip(ids, last_functions, [LOOP, CRASH] * 4, strict=True):
            self.spoil(root, "scenarios", student, [function], statement)
        cost, scores = self.ours("scenarios", root)
        stock, theirs = peers.stock(root, handout, ids, self.fresh(), seconds=5, may_fail=True)
        require_agreement(scores, {id: theirs[id] for id in ids[::2]})
        compare("`scenarios`, 4 students who loop and 4 who crash", cost.wall, "stock", stock.wall)

    def loops(self):
        """The notebook comes first in a class, whose own cost is taken off."""
        problems = self.handout("challenges").problems
        limits = {code.name: each.call_seconds(code.name) for each in problems for code in each.code_blanks}
        root = self.course("challenges", 40)
        usual = self.ours("challenges", shutil.copytree(root, self.fresh()))[0]
        self.spoil(root, "challenges", "sim0000", limits, LOOP)
        started, cost = time.time(), self.ours("challenges", root)[0]
        *_, others, _ = sorted(page.stat().st_mtime - started for page in root.glob("feedback/*/*/*.html"))
        own, allowed = cost.cpu - usual.cpu * 39 / 40, sum(limits.values())
        work = f"a `challenges` notebook whose {len(limits)} functions all loop"
        report(work, f"{own:.0f} CPU s", f"their limits: {allowed:g} s", f"{own / allowed:.2f}× the CPU")
        times = f"{others:.3g} s", f"without it: {usual.wall:.3g} s", f"{others / usual.wall:.1f}× the time"
        report("its 39 classmates' feedback", *times)

    def _own_cpu(self, root, name, ids):
        """Their answer and picture cells, and their functions when the checks call them. Nothing is drawn."""
        os.environ["UAT_BENCH_COURSE"] = str(root)
        handout, seconds = self.handout(name), 0.0
        setup = next(cell.source for cell in handout.cells if cell.role == "setup")
        for student in ids:
            names = {}
            exec(setup, names)
            sys.modules["uat.student_api"]._draw = lambda sketch: None
            cells = json.loads((root / "submitted" / student / name / f"{name}.ipynb").read_text())["cells"]
            for cell in cells:
                role, started = cell["metadata"].get("uat", {}).get("role", "answer"), time.process_time()
                with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(Exception):
                    if cell["cell_type"] == "code" and role in ("id", "numbers", "answer", "picture"):
                        exec("".join(cell["source"]), names)
                seconds += time.process_time() - started
                if role == "check":
                    peer_checks.score(name, cell["id"], names)
            names["plt"].close("all")
        return seconds + peer_checks.InProcess.seconds

    def commands(self):
        report("`uat build`, three assignments", f"{self.build.wall:.3g} s", "", "")
        report("again, with nothing changed", f"{self.build_again.wall:.3g} s", "", "")
        report("`uat check A`", f"{timed(['uat check A'], self.built).wall:.3g} s", "", "")
        small = self.course("scenarios", 10)
        self.ours("scenarios", small)
        roots = small, self.class_of_400[0]
        for command in (
            "status scenarios",
            "export --out grades.csv",
            "report scenarios",
            "return scenarios",
        ):
            few, many = (timed([f"uat {command}"], root).wall for root in roots)
            report(f"`uat {command}`, 400 students", f"{many:.3g} s", f"10 students: {few:.3g} s", "")
        few, many = (self._collect(root) for root in roots)
        report("`uat collect scenarios ZIP`, 400 students", f"{many:.3g} s", f"10 students: {few:.3g} s", "")

    def _collect(self, root):
        target, download = shutil.copytree(self.built, self.fresh()), self.fresh()
        download.mkdir()
        for notebook in root.glob("submitted/*/scenarios/scenarios.ipynb"):
            shutil.copy(notebook, download / f"{notebook.parents[1].name}.ipynb")
        (target / "roster.csv").write_text("\n".join(["id", *(path.stem for path in download.iterdir())]))
        timed(["uat roster roster.csv"], target)
        return timed(
            [f"uat collect scenarios {shutil.make_archive(str(download), 'zip', download)}"], target
        ).wall

    def scale(self):
        usual, large = self.class_of_400[1], self.ours("scenarios", self.course("scenarios", 4000))[0]
        each = large.wall / 4000, usual.wall / 400
        report(
            "4,000 students",
            f"{each[0] * 1000:.0f} ms each",
            f"400: {each[1] * 1000:.0f} ms each",
            f"{each[0] / each[1]:.2f}× the time",
        )
        report("their largest process", f"{large.megabytes:.0f} MB", f"400: {usual.megabytes:.0f} MB", "")


def main():
    for package in ("uatkit", "autograder"):
        compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)
    with tempfile.TemporaryDirectory(prefix="bench-") as folder:
        print(f"{CORES} cores. † is extrapolated from two class sizes. A full run takes about 30 minutes.\n")
        print("| Work | uatkit | Against | Ratio |\n|---|---|---|---|", flush=True)
        bench = Bench(Path(folder))
        for section in sys.argv[1:] or SECTIONS:
            getattr(bench, section)()


if __name__ == "__main__":
    main()
