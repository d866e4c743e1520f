"""Marks a simulated class from degraded scans, and compares every page and box with what was written.

    python benchmarks/scans.py DIGITS FOLDER [--students 300] [--seed 1]

DIGITS holds real handwritten digits that the reader was not trained on. The course and its scans are kept in
FOLDER, so a second run with the same folder only reads them again. The simulated reviewer makes no mistakes.
"""

import argparse
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import psutil
import pypdfium2
import zxingcpp
from PIL import Image

from autograder.assignments.class_grading import mark_scans
from autograder.course.folder import Course
from autograder.course.progress import SILENT
from autograder.course.scaffold import new_course
from autograder.exams.building import BuildOptions, build_exam
from autograder.exams.copies import Exam
from autograder.exams.scans.awarding import for_marking, is_right
from autograder.exams.scans.codes import find_codes
from autograder.exams.scans.contact_sheets import SHEET_SIZE, confirm
from autograder.exams.scans.files import USUAL_SIDE, open_scan
from autograder.exams.scans.layout import EssayBox, Rect
from autograder.exams.scans.placing import Placing
from autograder.exams.scans.rereading import reread
from autograder.exams.scans.review import Review
from autograder.exams.scans.store import ScanStore
from autograder.exams.script_marking import Entry, ScriptMarker
from autograder.files.writing import write_file
from autograder.gradebook.database import EnrolledStudent, Gradebook
from autograder.gradebook.records import Records
from autograder.simulation.digit_images import DigitImages
from autograder.simulation.filling import fill_in
from autograder.simulation.hand import Hand
from autograder.simulation.scanning import DEVICES, careless
from autograder.simulation.sitting import ESSAY, Sitting, as_written, drawing_dpi, scan

NAME, RIGHT = "midterm", 0.7
DEVICE_SHARES = (0.3, 0.2, 0.1, 0.15, 0.1, 0.15)
STACK = 3  # students whose papers go through a device together
MISHAPS = {"missing": 0.004, "repeated": 0.005, "blank": 0.01, "loose": 0.002, "foreign": 0.002}  # by page
OTHER_EXAM = '\n[exams.other]\nquestions = [{ problem = "A", points = 10 }]\n'
CORES = len(os.sched_getaffinity(0))


@cache
def opened(folder, digits):
    course = Course(folder / "printed")
    return Sitting(Exam(course, NAME)), Sitting(Exam(course, "other")), DigitImages.load(digits)


def scan_stack(folder, digits, seed, number):
    """Returns what the stack's students wrote, and what each of its scans shows."""
    if (kept := folder / "truth" / f"{number}.json").exists():
        return json.loads(kept.read_text())
    cv2.setNumThreads(1)
    (sitting, other, images), rng = opened(folder, digits), np.random.default_rng([seed, number])
    device = DEVICES[rng.choice(len(DEVICES), p=DEVICE_SHARES)]
    dpi, written, shown = drawing_dpi(device), {}, []

    def sheets():
        for copy in sitting.exam.copies[number * STACK :][:STACK]:
            hand, written[copy.code] = Hand(rng, images), sitting.answers(copy, RIGHT, rng)
            pages = list(enumerate(sitting.sheets(copy, written[copy.code], hand, dpi), 1))
            for page, sheet in pages[:: rng.choice([1, -1])]:
                mishap = rng.choice([*MISHAPS, ""], p=[*MISHAPS.values(), 1 - sum(MISHAPS.values())])
                for _ in range({"missing": 0, "repeated": 2}.get(mishap, 1)):
                    shown.append([copy.code, page])
                    yield sheet, careless(rng)
                if mishap in ("blank", "loose", "foreign"):
                    shown.append([mishap, 0])
                    yield stray_sheet(mishap, sheet, other, hand, dpi), careless(rng)

    places = scan(sheets(), device, folder / "scans" / f"stack-{number:03}", rng)
    names = [f"scans/{path.name}, page {place}" for path, place in places]
    truth = written, {name: [*what, device.name] for name, what in zip(names, shown, strict=True)}
    write_file(kept, json.dumps(truth))
    return truth


def stray_sheet(kind, like, other, hand, dpi):
    if kind == "foreign":
        return list(other.sheets(other.exam.copies[0], {}, hand, dpi))[1]
    sheet = np.full_like(like, 255)
    if kind == "loose":
        fill_in(sheet, dpi / 72, [EssayBox("Q1.1", Rect(70, 90, 450, 300))], {"Q1.1": ESSAY[:60]}, hand)
    return sheet


def print_papers(folder, students, seed):
    new_course(folder / "printed")
    (folder / "printed/.uat/secret").write_text(f"benchmark {seed}")
    with (folder / "printed/course.toml").open("a") as settings:
        settings.write(OTHER_EXAM)
    course = Course(folder / "printed")
    with Gradebook(course, create=True) as gradebook:
        gradebook.save_students(
            EnrolledStudent(f"sim{n}", "Simulated", f"Student {n}") for n in range(students)
        )
    build_exam(course, NAME, BuildOptions(jobs=CORES), SILENT)
    build_exam(course, "other", BuildOptions(copies=1), SILENT)


def simulate(folder, digits, students, seed):
    if not (folder / "printed").exists():
        print_papers(folder, students, seed)
    truth, stacks = {"written": {}, "shown": {}}, math.ceil(students / STACK)
    with ProcessPoolExecutor(CORES) as pool:
        jobs = [pool.submit(scan_stack, folder, digits, seed, number) for number in range(stacks)]
        for done, job in enumerate(jobs, 1):
            for kind, found in zip(truth, job.result(), strict=True):
                truth[kind] |= found
            print(f"\rScanning: {done}/{stacks}", end="", file=sys.stderr)
    print(file=sys.stderr)
    return truth


def decode_in_full(path):
    """Each image at its own resolution, and ZXing asked for QR codes with its usual settings."""
    if path.suffix == ".pdf":
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            for image in (image for page in pdf for image in page.get_objects()):
                zxingcpp.read_barcodes(image.get_bitmap().to_numpy(), zxingcpp.BarcodeFormat.QRCode)
        return
    with Image.open(path) as image:
        for frame in range(getattr(image, "n_frames", 1)):
            image.seek(frame)
            zxingcpp.read_barcodes(np.asarray(image.convert("L")), zxingcpp.BarcodeFormat.QRCode)


def decode_shrunk(path):
    """The first two steps of our own reading, which work on a shrunken image."""
    cv2.setNumThreads(1)
    with closing(open_scan(path)) as file:
        for place in range(1, file.pages + 1):
            find_codes(file.page(place, USUAL_SIDE))


def timed(work):
    """Returns the seconds by the clock, and the processor's seconds in child processes."""
    before, start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
    work()
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def decode_all(decode, files):
    with ProcessPoolExecutor(CORES) as pool:
        list(pool.map(decode, files))


def fresh_course(folder):
    shutil.rmtree(folder / "marked", ignore_errors=True)
    return shutil.copytree(folder / "printed", folder / "marked", ignore=shutil.ignore_patterns("keys"))


def run_command(root, files, peaks):
    """Runs `uat exam mark`, and notes the most memory that its processes held together."""
    command = [sys.executable, "-m", "autograder.cli", "exam", "mark", NAME, *map(str, files)]
    with (root.parent / "output.txt").open("w") as output:
        process, peak = psutil.Popen(command, cwd=root, stdout=output, stderr=subprocess.STDOUT), 0
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
            except psutil.NoSuchProcess:
                continue
            time.sleep(0.2)
    assert process.returncode == 0, (root.parent / "output.txt").read_text()
    peaks.append(peak / 2**20)


def measure_reading(folder, files, with_baselines):
    """The baselines decode every fourth stack, and are compared with a run on the same files."""
    quarter, peaks = [file for file in files if int(file.name[6:9]) % 4 == 0], []
    if with_baselines:
        ours = timed(partial(run_command, fresh_course(folder), quarter, peaks))
        print(f"A quarter of the scans: {ours[0]:.0f} s by the clock, {ours[1]:.0f} CPU s, {peaks[0]:.0f} MB")
        for name, decode in (("at full size", decode_in_full), ("shrunken", decode_shrunk)):
            clock, cpu = timed(partial(decode_all, decode, quarter))
            ratios = f"{ours[0] / clock:.2f} by the clock, {ours[1] / cpu:.2f} in CPU time"
            print(f"  decoding alone, {name}: {clock:.0f} s, {cpu:.0f} CPU s. Ours is {ratios}")
    clock, cpu = timed(partial(run_command, fresh_course(folder), files, peaks))
    print(f"All the scans, on {CORES} cores: {clock:.0f} s by the clock, {cpu:.0f} CPU s, {peaks[-1]:.0f} MB")


def check_pages(exam, store, shown):
    """Compares each page with what it shows, and then settles the listed ones as a person would."""
    pages, outcomes = store.pages(), Counter()
    assert sorted(page.source for page in pages) == sorted(shown), "a page was dropped or counted twice"
    for page in pages:
        what, number, device = shown[page.source]
        is_wrong = (page.layout and (page.copy, page.number) != (what, number)) or (
            page.state in ("blank", "foreign") and page.state != what
        )
        outcomes[what if not number else "page", "WRONGLY " * bool(is_wrong) + page.state] += 1
        if number and not page.layout:
            print(f"  not placed: {page.source} ({device}). {page.note}")
    for (what, state), count in sorted(outcomes.items()):
        print(f"  {what}: {count} {state}")
    placing = Placing(exam, store.gradebook, "ta1")
    for page in pages:
        what, number, _ = shown[page.source]
        if page.state == "unplaced" and number:
            placing.place(reread(exam, page, what, number)[0])
        elif page.state == "unplaced":
            placing.discard(page)
    for copy in {page.copy for page in store.in_state("disputed")}:
        own = [page for page in store.pages(copy) if page.layout]
        chosen = {page.number: page.id for page in own}.values()
        versions = {page.id: page.version for page in store.pages(copy)}
        placing.share_out(copy, dict.fromkeys(chosen, exam.copy(copy).student), versions)


def review_boxes(exam, gradebook, written):
    review, seen, typed, mistyped = Review(exam, gradebook), 0, 0, 0
    total = sum(len(review.boxes_on(page)) for page in review.store.placed())
    while waiting := review.to_review():  # a sample that fails brings more
        decisions = as_written(waiting, written)
        for box, decision in zip(waiting, decisions, strict=True):
            if not is_same(box.box.blank, box.entry, decision.entry):
                typed += 1
                mistyped += is_right(box.box.blank, box.box.variant, decision.entry)
        seen += len(waiting)
        confirm(review, decisions, "ta1")
    print(f"Boxes: {total}. Reviewed: {seen}, on {math.ceil(seen / SHEET_SIZE)} screens")
    print(f"Typed: {typed} ({typed / total:.2%}), of which {mistyped} were right answers")
    print(f"Sample: {review.sample.mismarked} of {review.sample.checked} mismarked")


def is_same(blank, read, written):
    if blank.is_numeric and read not in ("", "?") and written:
        return float(read) == float(written)
    return read == written


def check_marks(exam, records, truth):
    """Each box's mark against the one that it gets if exactly what was written is typed."""
    marker, found = ScriptMarker(exam), Counter()
    scanned = {(what, number) for what, number, _ in truth["shown"].values()}
    layouts = Sitting(exam).layouts
    for copy in map(exam.copy, truth["written"]):
        result = records.record(copy.student).result
        needed = [page.number for page in layouts.latest(copy.code).pages if not page.is_padding]
        if any((copy.code, number) not in scanned for number in needed):
            found["scripts with a missing page"] += 1
            found["of those, with marks"] += result.state != "held"
            continue
        entries = {
            label: Entry("" if text == ESSAY else for_marking(text), "")
            for label, text in truth["written"][copy.code].items()
        }
        expected = marker.mark(copy, copy.student, entries).result
        for part, right in zip(result.parts, expected.parts, strict=True):
            for verdict, due in zip(part.verdicts, right.verdicts, strict=True):
                found["boxes marked"] += 1
                found["right answers"] += due.score > 0
                found["still undecided"] += verdict.outcome == "undecided"
                found["wrongly denied"] += verdict.score < due.score
                found["wrongly awarded"] += verdict.score > due.score
                if verdict.score != due.score:
                    print(f"  {copy.code} {verdict.blank}: wrote '{due.given}', marked as '{verdict.given}'")
    print(", ".join(f"{name}: {count}" for name, count in found.items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("digits", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-baselines", action="store_true", help="skip the comparisons of time and memory")
    options = parser.parse_args()
    folder = options.folder.resolve()
    truth = simulate(folder, options.digits, options.students, options.seed)
    print(f"{len(truth['written'])} students, {len(truth['shown'])} scans")
    files = sorted({folder / source.partition(",")[0] for source in truth["shown"]})
    measure_reading(folder, files, not options.no_baselines)
    course = Course(folder / "marked")
    with Gradebook(course) as gradebook:
        exam, records = Exam(course, NAME), Records(gradebook, NAME)
        check_pages(exam, ScanStore(gradebook, NAME), truth["shown"])
        review_boxes(exam, gradebook, truth["written"])
        mark_scans(records)
        check_marks(exam, records, truth)


if __name__ == "__main__":
    main()
