"""`python benchmarks/server.py [rush] [surge] [pages]`: a deadline rush, and the pages of two sizes of class.

The simulated students and markers run on the same machine as the server, so they use some of its CPU.
"""

import hashlib
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from timing import SCRIPTS, timed

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from serving import Visitor, hand_in

from autograder.assignments.lookup import built_handout
from autograder.assignments.sign_in_links import link_for
from autograder.course.folder import Course
from autograder.files.writing import write_file
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.gradebook.links import Person
from autograder.render.notebook import answered, notebook_text, right_answers
from autograder.simulation.students import KINDS, simulated_notebook

STUDENTS, SECONDS = (int(os.environ.get(*each)) for each in (("STUDENTS", 400), ("RUSH_SECONDS", 300)))
SETTINGS = """
[course]
timezone = "UTC"

[assignments.scenarios]
problems = ["A", "B", "C", "D", "E", "F", "G", "H"]
due = "2999-01-01"
tries = 3

[assignments.essay]
problems = ["X1"]
parts.X1 = ["lift", "ends"]
"""
LOOP = "def {}(*args):\n    while True:\n        pass"
ESSAY = "/staff/marking/essay/parts/X1-ends"
JSON = {"Accept": "application/json"}


def ids(size):
    return [f"sim{number:04}" for number in range(size)]


def new_class(root, size):
    """A class that has handed in `essay`, which is graded and returned, and has `scenarios` to do."""
    timed([f"uat init {root.name}"], root.parent)
    (root / "course.toml").write_text(SETTINGS)
    timed(["uat build && uat release essay && uat release scenarios"], root)
    with Gradebook(Course(root)) as gradebook:
        gradebook.save_students(EnrolledStudent(id, "Simulated", id) for id in ids(size))
    handout = built_handout(Course(root), "essay")
    for number, id in enumerate(ids(size)):
        written = right_answers(handout.problems[0], handout.variants(id)["X1"])
        notebook = answered(handout, id, written | {"x1_ends": f"Reason {number}: {written['x1_ends']}"})
        write_file(root / f"submitted/{id}/essay/essay.ipynb", notebook_text(notebook))
    timed(["uat grade essay && uat return essay"], root)
    return root


@contextmanager
def served(root):
    """Yields a function that signs a person in."""
    command = [f"{SCRIPTS}/uat", "serve", "--port", "0"]
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
        url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]

        def sign_in(*people):
            with Gradebook(Course(root)) as gradebook, gradebook.transaction():
                links = [link_for(gradebook, person) for person in people]
            return [Visitor(url, link) for link in links]

        try:
            yield sign_in
        finally:
            server.terminate()


def wait_for_counts(staff):
    while "data-busy" in staff.get("/staff/").text:
        time.sleep(0.5)


def mark_next(staff):
    """Returns whether there was an essay to mark."""
    if card := staff.post(f"{ESSAY}/next", json={}).json()["card"]:
        mark = {"version": card["version"], "points": "1", "comment": "Say why."}
        staff.post(f"{ESSAY}/answers/{card['pseudonym']}/mark", json=mark).raise_for_status()
    return bool(card)


def clock(action, *arguments):
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def spread(times):
    return (
        f"median {statistics.median(times):.2f} s, 95% {percentile_95(times):.2f} s, worst {max(times):.2f} s"
    )


def percentile_95(times):
    return statistics.quantiles(times, n=20)[-1]


def surge(folder):
    """Uploads come faster and faster, and end at twice the rate of the rush."""
    rush(folder, skew=0.5)


def rush(folder, skew=1):
    """Uploads come at random times. In the first, every function loops."""
    root, rng = new_class(folder / f"rush{skew}", STUDENTS), random.Random(int(os.environ.get("SEED", 1)))
    handout = built_handout(Course(root), "scenarios")
    looping = {code.name: LOOP.format(code.name) for each in handout.problems for code in each.code_blanks}
    first, *others = ids(STUDENTS)
    notebooks = {first: answered(handout, first, looping)}
    notebooks |= {id: simulated_notebook(handout, id, rng.choice(KINDS)) for id in others}
    uploads = {id: notebook_text(notebook).encode() for id, notebook in notebooks.items()}
    lone = statistics.median(lone_grade(root, id, uploads[id]) for id in others[:5])
    times = sorted(SECONDS * rng.random() ** skew for _ in uploads)
    receipts, results, marks, is_over = [], [], [], threading.Event()

    def student(id, visitor, at):
        time.sleep(max(0, started + at - time.perf_counter()))
        for path in ("/assignments/", "/assignments/scenarios/"):
            visitor.get(path).raise_for_status()
        sent = time.perf_counter()
        (receipt := hand_in(visitor, uploads[id], "scenarios")).raise_for_status()
        receipts.append(time.perf_counter() - sent)
        if id != first:
            pause = 0.25  # as in the page's own script
            while visitor.get(receipt.url, headers=JSON).json()["state"] != "done":
                time.sleep(pause)
                pause = min(1.15 * pause, 15)
            if "Try 1 of 3" in (page := visitor.get(receipt.url).text):
                visitor.get(f"{receipt.url}/results").raise_for_status()
            else:
                assert "It holds no answers" in page, id
            results.append(time.perf_counter() - sent)
        visitor.close()

    def marker(visitor):
        while not is_over.wait(2):
            marks.append(clock(mark_next, visitor))
            if len(marks) % 10 == 0:
                visitor.get("/staff/assignments/scenarios/").raise_for_status()

    with served(root) as sign_in, ThreadPoolExecutor(STUDENTS + 2) as threads:
        visitors = dict(zip(uploads, sign_in(*map(Person, uploads)), strict=True))
        staff = sign_in(Person("ta1", True), Person("ta2", True))
        for visitor in visitors.values():
            visitor.close()  # as a browser drops an idle connection
        wait_for_counts(staff[0])
        started, marking = time.perf_counter(), [threads.submit(marker, each) for each in staff]
        try:
            list(threads.map(student, visitors, visitors.values(), times))
        finally:
            is_over.set()
        for each in marking:
            each.result()
    stored = (root / f"submitted/{id}/scenarios/scenarios.ipynb" for id in uploads)
    assert [sha(path.read_bytes()) for path in stored] == list(map(sha, uploads.values()))
    print(f"{len(uploads)} uploads in {SECONDS} s: none refused, and each is stored as it was sent.")
    print(f"A lone `uat grade`: {lone:.2f} s\nReceipts: {spread(receipts)}\nResults: {spread(results)}")
    print(f"95% of results: {percentile_95(results) / lone:.2f}× the lone grade")
    print(f"{len(marks)} essays fetched and marked meanwhile: {spread(marks)}")


def sha(content):
    return hashlib.sha256(content).digest()


def lone_grade(root, id, upload):
    copy = root.with_name("lone")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(
        root, copy, ignore=shutil.ignore_patterns("submitted", "autograded", "feedback", "returns")
    )
    write_file(copy / f"submitted/{id}/scenarios/scenarios.ipynb", upload)
    return timed(["uat grade scenarios"], copy).wall


def pages(folder):
    """Both servers run at once, and take turns to answer."""
    sizes = STUDENTS, 10 * STUDENTS
    small, large = (new_class(folder / f"class{size}", size) for size in sizes)
    paths = {
        "/assignments/": False,
        "/assignments/essay/": False,
        "/assignments/essay/feedback": False,
        "/assignments/essay/requests": False,
        "/assignments/scenarios/notebook": False,
        "/staff/": True,
        "/staff/assignments/essay/": True,
        "/staff/assignments/essay/?page=3": True,
        "/staff/assignments/essay/?search=sim002": True,
        "/staff/assignments/essay/students/sim0007/": True,
        "/staff/students/sim0007/": True,
        "/staff/assignments/essay/return": True,
        "/staff/marking/essay/": True,
        f"{ESSAY}/": True,
        f"{ESSAY}/list": True,
        "/staff/lms/": True,
    }
    with served(small) as into_small, served(large) as into_large:
        people = [each(Person("sim0007"), Person("ta1", True)) for each in (into_small, into_large)]
        for _, staff in people:
            wait_for_counts(staff)
        actions = {
            path: lambda pair, path=path: pair[paths[path]].get(path).raise_for_status() for path in paths
        } | {"fetch and mark an essay": lambda pair: mark_next(pair[1])}
        print(f"| Page | {sizes[0]} students | {sizes[1]} students | Ratio |")
        for label, action in actions.items():
            rounds = [[clock(action, pair) for pair in people] for _ in range(21)]
            few, many = (1000 * statistics.median(each) for each in zip(*rounds, strict=True))
            print(f"| {label} | {few:.1f} ms | {many:.1f} ms | {many / few:.2f} |")
        for size, root, (student, staff) in zip(sizes, (small, large), people, strict=True):
            timed(["uat excuse essay sim0001"], root)
            first, counted = clock(student.get, "/assignments/"), clock(wait_for_counts, staff)
            print(f"After a command, {size} students: first page {first:.2f} s, totals {counted:.2f} s later")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for section in sys.argv[1:] or ["rush", "surge", "pages"]:
            {"rush": rush, "surge": surge, "pages": pages}[section](Path(scratch))
