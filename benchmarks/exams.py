"""Time the starter course's midterm against a bare Typst compile of the same papers and keys.

.venv/bin/python benchmarks/exams.py [COPIES]
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from autograder.course.scaffold import new_course
from autograder.exams.copies import Exam
from autograder.exams.papers import PaperBuilder
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.render.typeset import to_pdf


def uat(root: Path, *words: str) -> tuple[float, float]:
    """Run a command, print its costs, and return its seconds on the clock and of CPU."""
    start, before, peak = time.perf_counter(), os.times(), 0
    command = [sys.executable, "-m", "autograder.cli", *words]
    process = psutil.Popen(command, cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.1)
    if process.returncode:
        sys.exit(process.stderr.read().decode())
    clock, after = time.perf_counter() - start, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"uat {' '.join(words)}: {clock:.1f} s, {cpu:.1f} s of CPU, {peak / 2**20:.0f} MB")
    return clock, cpu


def bare_compile(exam: Exam) -> tuple[float, float]:
    sources = [source for pair in PaperBuilder(exam).sources(exam.copies) for source in pair]
    start, before = time.perf_counter(), time.process_time()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        size = sum(map(len, threads.map(to_pdf, sources)))
    clock, cpu = time.perf_counter() - start, time.process_time() - before
    print(
        f"Typst alone, {len(sources)} documents of {size / 2**20:.0f} MB: {clock:.1f} s, {cpu:.1f} s of CPU"
    )
    return clock, cpu


def main(copies: int) -> None:
    with TemporaryDirectory() as folder:
        course = new_course(Path(folder) / "course")
        with Gradebook(course, create=True) as gradebook:
            gradebook.save_students(
                EnrolledStudent(f"sim{n}", "Simulated", f"Student {n}") for n in range(copies)
            )
        clock, cpu = uat(course.root, "exam", "build", "midterm")
        bare_clock, bare_cpu = bare_compile(Exam(course, "midterm"))
        print(f"Build over Typst alone: {clock / bare_clock:.2f} by the clock, {cpu / bare_cpu:.2f} by CPU")
        print("With nothing changed:", end=" ")
        uat(course.root, "exam", "build", "midterm")
        uat(course.root, "exam", "mark", "midterm", "exams/midterm/keys.csv")
        uat(course.root, "return", "midterm", "--solutions", "--out", "returned.zip")
        uat(course.root, "exam", "build", "midterm", "--format", "notebook")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 400)
